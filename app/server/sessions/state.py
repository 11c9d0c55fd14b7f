"""A session as it stands at one version. Immutable, so that it can be cached and shared."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct

from app.engine.model import Record
from app.engine.seats import PlayerId
from app.engine.table import Table
from app.engine.text import fold_name
from app.server.sessions.policy import SessionPolicy


class SessionConfig(Record, frozen=True):
    """What is set at creation, and the little that the host may change.

    It is stored as JSON in `sessions.config`, so a new field needs a default and no migration.
    """

    game: str
    rules_version: int
    language: str
    options: dict[str, Any]
    content: dict[str, str]  # the hash of each pack that it is dealt from
    seed: str
    salt: str
    seeded: bool = False
    joining: Literal["open", "closed"] = "open"
    closes_at: int | None = None
    reopened_at: int = 0  # when the host last changed `closes_at`; idle time is counted from then
    metadata: dict[str, Any] = {}
    move_limit_ms: int | None = msgspec.field(default=None, name="patience")  # its stored name
    rematch: str | None = None
    host_warning: str | None = None  # from outside the game, such as a roster that could not be read
    outlines: dict[str, dict[str, int]] = {}  # of each pack; version 1.0 stored none
    spectating: Literal["open", "closed"] = "open"
    naming: Literal["anyone", "host"] = "anyone"
    seats_before_code: int = 0  # how many had been taken when the join code was last replaced
    lost_closing_time: bool = False  # it is the rematch of a session whose `closes_at` had passed
    host_warning_reason: str | None = None  # version 1.0 stored the sentence alone
    host_warning_params: dict[str, Any] = {}
    claiming: bool = False  # in a waiting room: a seat that the host makes has no token until its pupil claims it
    seen: str = ""  # in a rematch, the keys of the items that earlier games showed, with spaces between
    known_to_bots: int = 100  # how much of its packs, in percent


class Person(Record, frozen=True):
    name: str
    external_id: str | None = None
    token_hash: str | None = None
    name_locked: bool = False
    rematch: str | None = None  # in a lesson, where each pupil moves on by themselves


class People:
    """Who is in each seat. Immutable."""

    def __init__(self, by_id: Mapping[PlayerId, Person]) -> None:
        self.by_id = by_id

    def with_changes(self, changed: Mapping[PlayerId, Person]) -> "People":
        people = People({**self.by_id, **changed})
        if "folded_names" in vars(self):  # or seating a class would fold every name again for each seat
            people.folded_names = self.folded_names | People(changed).folded_names
        return people

    @cached_property
    def folded_names(self) -> dict[PlayerId, str]:
        return {player: fold_name(person.name) for player, person in self.by_id.items()}

    @cached_property
    def names(self) -> dict[PlayerId, str]:
        return {player: person.name for player, person in self.by_id.items()}

    @cached_property
    def by_token(self) -> dict[str, PlayerId]:
        return {person.token_hash: player for player, person in self.by_id.items() if person.token_hash}


def waiting_room_id(lesson_id: str) -> str:
    """Give the id of the session that seats a lesson's whole class. The two ids differ only in their prefix."""
    return f"ses_{lesson_id.removeprefix('les_')}"


class IdleLimit(NamedTuple):
    """How long a session with no closing time may be idle, and from when the clock is trusted to end any."""

    milliseconds: int
    not_before: int


class SessionState(Struct, frozen=True):
    """The engine's table, with what the server keeps beside it: the settings, the people and the counters."""

    id: str
    config: SessionConfig
    table: Table
    people: People
    created_at: int
    version: int = 0
    move_count: int = 0
    event_count: int = 0
    log_bytes: int = 0
    code: str | None = None
    owner: str | None = None
    match_id: str | None = None
    origin_id: str | None = None
    lesson_id: str | None = None
    policy: SessionPolicy = SessionPolicy()
    memories: Mapping[PlayerId, str] = {}  # the house bots', as JSON
    budgets_spent: Mapping[PlayerId, int] = {}

    @property
    def ended_at(self) -> int | None:
        return self.table.head.at if self.table.over else None

    @property
    def tenant(self) -> str:
        """Whose share of the server's time it uses."""
        return self.owner or self.match_id or self.lesson_id or self.id

    def rematch_for(self, viewer: PlayerId) -> str | None:
        return self.config.rematch or self.people.by_id[viewer].rematch

    def closing_time(self, idle: IdleLimit) -> int:
        if self.config.closes_at is not None:
            return max(self.config.closes_at, idle.not_before)
        changed_at = max(self.created_at, self.config.reopened_at, self.table.head.at)
        # A match's game is not idle while an agent may still move.
        return max(changed_at + idle.milliseconds + (self.config.move_limit_ms or 0), idle.not_before)

    def clock_due_at(self, idle: IdleLimit) -> int | None:
        """When time alone will next change this session."""
        if self.table.over or self.policy.is_waiting_room:
            return None
        deadline, closing = self.table.next_deadline(), self.closing_time(idle)
        return closing if deadline is None else min(deadline, closing)

    def is_overdue(self, idle: IdleLimit, now: int) -> bool:
        due = self.clock_due_at(idle)
        return due is not None and due <= now

    def awaited_bot(self) -> PlayerId | None:
        return next(filter(self.table.awaits, self.table.roster.bots), None)

    def due_at(self, idle: IdleLimit) -> int | None:
        """When some process must next look at this session. A house bot's move is due at once."""
        return self.table.head.at if self.awaited_bot() else self.clock_due_at(idle)
