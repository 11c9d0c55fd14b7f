"""What the clients saw. The checker trusts this, and nothing that a server says afterwards."""

import json
import zlib
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from app.engine.seats import HOST


class Sighting(NamedTuple):
    """A reply that held a version, with the moments at which it was asked for and received."""

    asked: float
    received: float
    version: int


class Turn(NamedTuple):
    """A turn as it was shown, without the server's time. Its view is kept as a checksum, since a run sees very many."""

    viewer: str
    version: int
    cursor: str
    rematch: str | None
    fields: str
    view: int

    @classmethod
    def of(cls, turn):
        fields = [turn[name] for name in ("status", "phase", "step", "you", "waiting_for", "deadline", "actions")]
        return cls(
            turn["you"]["player_id"] or HOST,
            turn["version"],
            turn["cursor"],
            turn["rematch"],
            json.dumps(fields, sort_keys=True),
            zlib.crc32(json.dumps(turn["view"], sort_keys=True).encode()),
        )


class CatchUp(NamedTuple):
    """A turn that a reply held, and the one that the same seat's stream showed once it had been waited for."""

    wanted: Turn
    showing: Turn | None

    @property
    def has_arrived(self):
        wanted, showing = self
        return showing is not None and (showing.version > wanted.version or showing.cursor == wanted.cursor)


class Rename(NamedTuple):
    """A player's new name, and versions that were seen before it was asked for and after it was acknowledged."""

    player: str
    old: str
    new: str
    version_before: int
    version_after: int


class Stall(NamedTuple):
    """A freeze or a lock, and what became of requests while it lasted."""

    kind: str
    seconds: float
    held_up: int  # requests that needed what it held, and were seen waiting
    refused: int  # answers of 503 to any request
    got_through: int  # writes that were sent and acknowledged while it lasted
    lock_waits: int | None  # for locked rows: the transactions that PostgreSQL showed waiting for them

    @property
    def has_bitten(self):
        return bool(self.held_up if self.lock_waits is None else self.lock_waits)


class Sent(NamedTuple):
    """A request that was retried until it was accepted or refused. `command` is how the log should hold it."""

    command: dict
    accepted: bool


@dataclass
class SessionRecord:
    game: str
    bots: set[str] = field(default_factory=set)
    sent: list[Sent] = field(default_factory=list)
    sightings: list[Sighting] = field(default_factory=list)
    turns: set[Turn] = field(default_factory=set)
    streams: list[list[int]] = field(default_factory=list)  # the versions that each one sent
    catch_ups: list[CatchUp] = field(default_factory=list)
    rename: Rename | None = None
    scores: dict | None = None


@dataclass
class LessonRecord:
    rounds: int = 0
    half_done: list[dict] = field(default_factory=list)  # descriptions that showed a change at only some tables
    rows: list[dict] | None = None  # of its gradebook, after the bell


@dataclass
class Records:
    lessons: dict[str, LessonRecord] = field(default_factory=dict)
    sessions: dict[str, SessionRecord] = field(default_factory=dict)
    stalls: list[Stall] = field(default_factory=list)
    surprises: list[str] = field(default_factory=list)  # answers that no client should ever get
    happenings: list[str] = field(default_factory=list)  # a list, since threads can append to one safely

    def counts(self):
        return Counter(self.happenings)
