"""What the engine hands a game: a `Scene` to look at, and a `Context` to move in."""

from collections.abc import Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from app.engine.judge import Judge
from app.engine.model import Record
from app.engine.random import Stream
from app.engine.seats import PlayerId, Roster
from app.engine.shapes import Options, Status

OptionsT = TypeVar("OptionsT", bound=Options)
ContentT = TypeVar("ContentT")
Outline = Mapping[str, int]


class PackRef(NamedTuple):
    """Content that a session needs: a pack by `id`, as given in the option `field`, or the built-in one."""

    kind: str
    id: str | None = None
    field: str | None = None
    at_least: int = 0
    tags: tuple[str, ...] = ()
    """The session is given only the questions that have one of these, as if they were the whole pack."""

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.id or ''}"

    @property
    def whole_key(self) -> str:
        """Where a table that was dealt only a share of this pack keeps all of it."""
        return f"whole {self.key}"

    def whole(self, content: Mapping[str, ContentT]) -> ContentT:
        """Find all of this pack in a table's content, whether or not the table was dealt a share of it."""
        return content[self.whole_key if self.whole_key in content else self.key]


class Event(Record, frozen=True):
    """A line of the public log. It holds only what everyone may know and keep."""

    type: str
    player_id: PlayerId | None = None
    action: str | None = None
    phase: str | None = None
    reason: str | None = None
    outcome: str | None = None
    points: int | None = None


class Scene(Generic[OptionsT]):
    """All that a view may depend on, besides the state. It has no clock, seed or judge.

    `rules_version` is the one that the session began with. A mended rule branches on it, so that old logs replay.
    `hides_answers` is true while others in a lesson may still face the same items. Only views may depend on it.
    """

    __slots__ = ("_content", "_outlines", "hides_answers", "options", "referee", "roster", "rules_version", "status")

    def __init__(
        self,
        options: OptionsT,
        content: Mapping[str, Any],
        roster: Roster,
        referee: PlayerId,
        status: Status,
        rules_version: int = 1,
        outlines: Mapping[str, Outline] | None = None,
        hides_answers: bool = False,
    ) -> None:
        self.hides_answers = hides_answers
        self.options = options
        self.roster = roster
        self.referee = referee
        self.status = status
        self.rules_version = rules_version
        self._content = content
        self._outlines = outlines

    @property
    def over(self) -> bool:
        return self.status in ("finished", "aborted")

    def content(self, ref: PackRef, expected: type[ContentT]) -> ContentT:
        content = self._content[ref.key]
        assert isinstance(content, expected)
        return content

    def outline(self, ref: PackRef) -> Outline:
        """Return a pack's counts. They are stored with the session, so that describing it need not load the pack."""
        stored = self._outlines.get(ref.key) if self._outlines else None
        return self._content[ref.key].outline() if stored is None else stored

    def seat_of(self, player: PlayerId, names: Mapping[PlayerId, str]) -> dict[str, Any]:
        """Return the fields that every score row starts with."""
        return {"player_id": player, "name": names[player], "left": self.roster.seats[player].left}


class Context(Scene[OptionsT]):
    """A scene with the time, the random streams and the judge.

    `now` is game time: milliseconds of play since the start, which stand still in a pause.
    """

    __slots__ = ("_seed", "events", "judge", "now")

    def __init__(self, scene: Scene[OptionsT], now: int, seed: str, judge: Judge) -> None:
        options, roster, version = scene.options, scene.roster, scene.rules_version
        super().__init__(options, scene._content, roster, scene.referee, scene.status, version, scene._outlines)
        self.now = now
        self.judge = judge
        self.events: list[Event] = []
        self._seed = seed

    def random(self, *purpose: str | int) -> Stream:
        """Return a random stream for this purpose alone, so that one draw never shifts another."""
        return Stream(self._seed, *purpose)

    def time_left(self, player: PlayerId, timer: str, since: int) -> int:
        """Return a timer's unused milliseconds, divided by the player's time factor; 0 where there is no limit."""
        seconds: float | None = getattr(self.options.timers, timer)
        if seconds is None:
            return 0
        return max(0, round(seconds * 1000 - (self.now - since) / self.roster.seats[player].time_factor))
