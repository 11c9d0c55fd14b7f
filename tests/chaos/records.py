"""What the clients saw. The checker trusts this, and nothing that a server says afterwards."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple


class Sighting(NamedTuple):
    """A reply that held a version, with the moments at which it was asked for and received."""

    asked: float
    received: float
    version: int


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
    surprises: list[str] = field(default_factory=list)  # answers that no client should ever get
    happenings: list[str] = field(default_factory=list)  # a list, since threads can append to one safely

    def counts(self):
        return Counter(self.happenings)
