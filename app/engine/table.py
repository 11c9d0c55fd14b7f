"""A table: one game's seats, clock and state, and the questions that can be asked of it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from app.engine.commands import EndReason
from app.engine.context import Outline, Scene
from app.engine.game import AnyGame, Step
from app.engine.model import Record
from app.engine.seats import HOST, PlayerId, Roster
from app.engine.shapes import Options, Status

NO_PARTS: Mapping[PlayerId, Any] = {}


@dataclass(frozen=True)
class Rules:
    """What a session is played by. `content` and `outlines` grow when a seat is given a pack of its own."""

    game: AnyGame
    options: Options
    seed: str
    content: Mapping[str, Any]
    move_limit_ms: int | None = None
    """Milliseconds after which a step with no timer gets its default move. Scores never depend on it."""
    version: int | None = None
    """The `rules_version` that the session began with. By default, the game's newest."""
    outlines: Mapping[str, Outline] | None = None
    hides_answers: bool = False
    """As in `Scene`. It changes no move, so a replay does without it."""
    max_players: int | None = None
    """In place of the game's limit, for a lobby in which a whole class waits."""

    @cached_property
    def apart(self) -> bool:
        return self.game.apart(self.options)

    def bot_packs(self) -> tuple[Any, ...]:
        return tuple(ref.whole(self.content) for ref in self.game.bot_packs(self.options))

    @cached_property
    def timers(self) -> dict[str | None, int]:
        return {phase: round(seconds * 1000) for phase, seconds in self.options.timers if seconds is not None}


class TableStatus(Record, frozen=True):
    """The engine's own state: the status, the clock and the referee.

    Times are Unix milliseconds; `origin` is when game time was 0.
    """

    status: Status = "lobby"
    at: int = 0
    origin: int = 0
    paused_at: int = 0
    referee: PlayerId = HOST
    end_reason: EndReason | None = None
    skips: int = 0
    movers: tuple[PlayerId, ...] = ()
    lapsed_step: str = ""
    lapsed: tuple[PlayerId, ...] = ()  # whose time ran out in that step, while others still have some


Head = TableStatus  # its name in 1.0


class Table(Struct, frozen=True):
    rules: Rules
    head: TableStatus = TableStatus()
    roster: Roster = Roster()
    state: Any = None
    deadlines: Mapping[PlayerId, int] = {}
    """Each player's deadline, in game time. `timed` caches them, so a move costs no more in a large class."""

    @property
    def over(self) -> bool:
        return self.head.status in ("finished", "aborted")

    @property
    def parts(self) -> Mapping[PlayerId, Any]:
        return self.state.parts if self.state is not None and self.rules.game.part_type else NO_PARTS

    @property
    def shared(self) -> Any:
        """The state without the players' own parts."""
        return replace(self.state, parts=NO_PARTS) if self.parts else self.state

    def scene(self) -> Scene[Any]:
        rules, head = self.rules, self.head
        version = rules.version or rules.game.rules_version
        return Scene(
            rules.options,
            rules.content,
            self.roster,
            head.referee,
            head.status,
            version,
            rules.outlines,
            rules.hides_answers,
        )

    def step(self, viewer: PlayerId, scene: Scene[Any] | None = None) -> Step:
        """Return the viewer's step. Only for a game that is playing or paused."""
        step = self.rules.game.step(self.state, viewer, scene or self.scene())
        if self.rules.apart and viewer not in self.parts:
            # Nothing else closes a watcher's step here, and a double click must not skip anyone twice.
            return replace(step, key=f"{step.key}.{self.head.skips}")
        return step

    def awaits(self, actor: PlayerId) -> bool:
        return self.head.status == "playing" and actor in self.step(actor).waiting

    def awaited(self) -> tuple[PlayerId, ...]:
        """Return everyone whose move is open."""
        if self.head.status != "playing":
            return ()
        return tuple(filter(self.awaits, self.roster.players)) if self.rules.apart else self.step(HOST).waiting

    def deadline(self, step: Step, viewer: PlayerId) -> int | None:
        """Return when the step ends for this viewer, in game time. Nobody is shown another's time factor."""
        # A house bot is late only when the server is, and that must not change a match's result.
        limited = self.rules.move_limit_ms and step.waiting and not self.roster.seats[viewer].bot
        limit = self.rules.timers.get(step.timer, self.rules.move_limit_ms if limited else None)
        if limit is None:
            return None
        factor = self.roster.seats[viewer].time_factor if viewer in step.waiting else 1
        return step.since + round(limit * factor)

    def next_deadline(self) -> int | None:
        """Return the earliest deadline, in Unix milliseconds."""
        return self.head.origin + min(self.deadlines.values()) if self.deadlines else None

    def overdue(self, at: int) -> tuple[PlayerId, ...]:
        now = at - self.head.origin
        due = {actor for actor, deadline in self.deadlines.items() if deadline <= now}
        return tuple(actor for actor in self.roster.seats if actor in due)

    def timed(self, only: Collection[PlayerId] | None = None) -> "Table":
        """Return this table with its deadlines worked out: all of them, or those of some players who play apart."""
        if self.head.status != "playing":
            return replace(self, deadlines={})
        scene = self.scene()
        if not self.rules.apart:
            step = self.step(HOST, scene)
            deadlines, steps = {}, dict.fromkeys(step.waiting, step)
        else:
            deadlines = {} if only is None else dict(self.deadlines)
            steps = {player: self.step(player, scene) for player in (self.parts if only is None else only)}
        for actor, step in steps.items():
            deadline = self.deadline(step, actor) if actor in step.waiting else None
            if deadline is None:
                deadlines.pop(actor, None)
            else:
                deadlines[actor] = deadline
        return replace(self, deadlines=deadlines)


def changed_players(before: Table, after: Table) -> list[PlayerId]:
    """List the players whose seat or own part has changed. State is immutable, so identity is enough to tell."""
    old_parts = before.parts
    changed = [player for player, part in after.parts.items() if old_parts.get(player) is not part]
    if after.roster is not before.roster:
        old_seats = before.roster.seats
        changed += [
            seat.id
            for seat in after.roster.seats.values()
            if old_seats.get(seat.id) is not seat and seat.id not in changed
        ]
    return changed


def only_parts_changed(before: Table, after: Table) -> bool:
    """Tell whether players play apart, and every turn is as it was but for the changed players' and the watchers'."""
    old, new = before.head, after.head
    return (
        after.rules.apart
        and (old.status, old.origin) == (new.status, new.origin)
        and new.status == "playing"
        and before.shared == after.shared
    )
