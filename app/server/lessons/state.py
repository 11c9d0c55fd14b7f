"""A lesson as it stood at one moment, and the questions that can be asked of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from app.contract.lessons import Grading, LessonStatus, PupilStatus
from app.engine.errors import NotFound
from app.engine.game import AnyGame
from app.engine.model import Record
from app.engine.seats import HOST, PlayerId
from app.engine.shapes import SeatStatus, Status
from app.server.sessions.service import SessionState

_PRESENT_MS = 45_000


def no_such_lesson() -> NotFound:
    return NotFound("There is no such lesson.", reason="no_such_lesson")


class LessonConfig(Record, frozen=True):
    """A lesson's own settings, stored as JSON. The game, options, joining and metadata are its waiting room's."""

    table_size: int
    title: str | None = None
    opens_at: int | None = None
    closes_at: int | None = None
    attempts: int = 1
    grading: Grading = "best"
    closed_by_time: bool = False  # and not by the host, so a later time opens it again
    warnings: tuple[str, ...] = ()  # the reasons of those that this round has given


class LessonHead(NamedTuple):
    """A `LessonRow`, with its settings parsed."""

    id: str
    owner: str | None
    game: str
    status: LessonStatus
    round: int
    version: int
    created_at: int
    changed_at: int
    ended_at: int | None
    due_at: int | None
    unread_notices: int
    config: LessonConfig


class Pupil(NamedTuple):
    id: PlayerId
    group_name: str | None = None
    percent: float | None = None
    percent_override: float | None = None


class TableEntry(NamedTuple):
    """A `TableRow`."""

    session_id: str
    position: int
    round: int
    is_shared: bool
    bots: int
    status: Status
    recorded_version: int
    shows_answers: bool


class Attempt(NamedTuple):
    """An `AttemptRow`, but for its answers and the items seen."""

    player_id: PlayerId
    session_id: str
    number: int
    round: int
    by_host: bool = False
    status: SeatStatus = "playing"
    grade: float | None = None
    out_of: float | None = None
    offered: float | None = None

    @property
    def percent(self) -> float | None:
        if self.grade is None or not self.offered:
            return None
        return min(100.0, max(0.0, 100 * self.grade / self.offered))


class Sightings(NamedTuple):
    """When each pupil was last seen, as it was read at `now`."""

    last_seen: Mapping[PlayerId, int] = {}
    now: int = 0

    def is_present(self, player: PlayerId) -> bool:
        return player in self.last_seen and self.last_seen[player] >= self.now - _PRESENT_MS


def bot_id(number: int) -> PlayerId:
    return f"b{number}"


@dataclass(frozen=True)
class LessonState:
    head: LessonHead
    room: SessionState
    """The waiting room. It seats the whole class, and a seat's `rematch` is the table at which that pupil is."""
    pupils: Mapping[PlayerId, Pupil]
    tables: Mapping[str, TableEntry]
    attempts: Mapping[PlayerId, Sequence[Attempt]]
    live: Mapping[str, SessionState] = field(default_factory=dict)
    """The sessions of the open tables."""

    @property
    def id(self) -> str:
        return self.head.id

    @property
    def game(self) -> AnyGame:
        return self.room.table.rules.game

    @property
    def is_homework(self) -> bool:
        return self.head.config.closes_at is not None

    @property
    def is_running(self) -> bool:
        return self.head.status in ("playing", "paused")

    @property
    def can_be_played_alone(self) -> bool:
        return self.game.min_players == 1

    @property
    def round(self) -> int:
        """The round that a new table belongs to. An attempt before the start is a part of the first."""
        return max(1, self.head.round)

    @property
    def open_tables(self) -> list[str]:
        return [table.session_id for table in self.tables.values() if table.status == "playing"]

    @property
    def is_final(self) -> bool:
        return self.head.status == "finished" and not self.open_tables

    @property
    def listed(self) -> list[PlayerId]:
        """The class in order of joining, with those who have been removed since they played."""
        seats = self.room.table.roster.seats.values()
        return [seat.id for seat in seats if seat.id != HOST and (not seat.left or seat.id in self.attempts)]

    def table_of(self, player: PlayerId) -> str | None:
        return self.room.people.by_id[player].rematch

    def awaited_phase(self, player: PlayerId) -> str | None:
        """Give the phase of the move that a pupil's table awaits from them, also through a pause."""
        session = self.live.get(self.table_of(player) or "")
        if session is None or session.table.over or player not in session.table.roster.seats:
            return None
        step = session.table.step(player)
        return step.phase if player in step.waiting else None

    def has_yet_to_begin(self, player: PlayerId) -> bool:
        """Say whether a pupil is seated in a self-paced game, and has not yet said that they are ready."""
        return self.room.table.rules.apart and self.awaited_phase(player) == "briefing"

    def attempts_in_round(self, player: PlayerId) -> list[Attempt]:
        return [each for each in self.attempts.get(player, ()) if each.round == self.round]

    def attempt_under_way(self, player: PlayerId) -> Attempt | None:
        return next((each for each in self.attempts.get(player, ()) if each.status == "playing"), None)

    def leavers_like(self, player: PlayerId) -> list[PlayerId]:
        """List those who met this round's items and then left, and who could have come back as this pupil."""
        if self.room.people.by_id[player].external_id is not None or not self.can_be_played_alone:
            return []
        seats, apart = self.room.table.roster.seats, self.room.table.rules.apart
        return [
            each.player_id
            for other in self.attempts
            for each in self.attempts_in_round(other)
            if (each.status == "left" or seats[other].left) and (each.grade is not None or not apart)
        ]

    def attempts_left(self, player: PlayerId) -> int:
        """Count what a pupil may still start. Their seat in the round is one attempt, unless they never came to it."""
        if not self.can_be_played_alone or self.head.status == "finished" or self.room.table.roster.seats[player].left:
            return 0
        tried = [each for each in self.attempts_in_round(player) if each.status != "absent"]
        used = max(sum(not each.by_host for each in tried), bool(tried))
        return max(0, self.head.config.attempts - used)

    def status_in_round(self, player: PlayerId) -> PupilStatus:
        attempts, table = self.attempts_in_round(player), self.table_of(player)
        if self.room.table.roster.seats[player].left:
            return "left"
        if table in self.live and all(each.session_id != table for each in attempts):
            return "watching"
        if attempts:
            return attempts[-1].status
        return "absent" if self.head.status == "finished" else "waiting"

    def status_over_all(self, player: PlayerId) -> PupilStatus:
        if self.room.table.roster.seats[player].left:
            return "left"
        had = {each.status for each in self.attempts.get(player, ())}
        ranked: tuple[PupilStatus, ...] = ("playing", "completed", "left")
        return next((each for each in ranked if each in had), "waiting" if self.head.status == "lobby" else "absent")
