"""A table to play at in tests: the pure machine, with a clock that moves only when it is told to."""

from collections.abc import Mapping
from functools import cache
from typing import Any, Literal, Self

from app.content import builtin
from app.content.packs import Content
from app.engine import HOST, Action, AnyGame, Event, Judge, PlayerId, Results, Scores, machine, sight
from app.engine import commands as c
from app.engine.replay import Move, RecordingJudge
from app.engine.shapes import Status
from app.engine.table import Rules, Table
from app.judge.language import LanguageJudge

NOON = 1_767_268_800_000
_MOST_MOVES = 10_000  # ends a game that would go on for ever


@cache
def judge_of(language: str) -> Judge:
    return LanguageJudge(builtin.vocabulary(language))


@cache
def built_in(kind: str, language: str) -> Content:
    return builtin.content(kind, language)


class Names(dict[PlayerId, str]):
    """Calls each player by their id, in capitals."""

    def __missing__(self, player: PlayerId) -> str:
        return player.upper()


class Play:
    """Seats p1, p2... and starts the game. `packs` maps a pack's id to its content; other keywords are options."""

    def __init__(
        self,
        game: AnyGame,
        players: int,
        *,
        seed: str = "seed",
        language: str = "en",
        packs: Mapping[str, Content] | None = None,
        move_limit_ms: int | None = None,
        start: bool = True,
        **options: Any,
    ) -> None:
        chosen = game.options_type.model_validate(options)
        content = {f"{pack.kind}:{pack_id}": pack for pack_id, pack in (packs or {}).items()}
        content |= {ref.key: built_in(ref.kind, language) for ref in game.packs(chosen) if ref.id is None}
        self.game, self.language, self.judge = game, language, judge_of(language)
        self.table = Table(Rules(game, chosen, seed, content, move_limit_ms))
        self.now = NOON
        self.log: list[Move] = []
        self.events: list[Event] = []
        self.memories: dict[PlayerId, dict[str, Any]] = {}
        for _ in range(players):
            self.join()
        if start:
            self.do(c.Start())

    # Commands

    def do(self, command: c.Command) -> list[Event]:
        """Apply a command, log it, and return the events that it caused."""
        assert len(self.log) < _MOST_MOVES, f"the game is not over after {_MOST_MOVES} moves"
        judge = RecordingJudge(self.judge)
        self.table, events = machine.apply(self.table, command, self.now, judge)
        self.log.append(Move(self.now, command, judge.verdicts))
        self.events += events
        return events

    def join(self, role: Literal["player", "spectator"] = "player") -> PlayerId:
        player = self.table.roster.next_id(role)
        self.do(c.Join(player, role))
        return player

    def move(self, player: PlayerId, type: str, /, step: str | None = None, **fields: Any) -> list[Event]:
        action = self.game.action_adapter.validate_python({"type": type, **fields})
        return self.do(c.Submit(player, step or self.step(player), action))

    def all_ready(self) -> None:
        for player in self.table.awaited():
            self.move(player, "ready")

    def leave(self, player: PlayerId) -> list[Event]:
        return self.do(c.Leave(player))

    def skip(self, player: PlayerId | None = None) -> list[Event]:
        return self.do(c.Skip(self.step(), player))

    def skip_to(self, phase: str, viewer: PlayerId = HOST) -> None:
        while self.turn(viewer).phase != phase:
            self.skip()

    def wait(self, seconds: float) -> None:
        """Let time pass, and apply each deadline as it falls due."""
        until = self.now + round(seconds * 1000)
        while (due := self.table.next_deadline()) is not None and due <= until:
            self.now = max(self.now, due)
            self.do(c.Timeout(self.table.overdue(self.now)))
        self.now = until

    # Bots, called as the server calls them

    def bot_action(self, player: PlayerId, bot: str) -> Action:
        memory = self.memories.setdefault(player, {})
        return self.game.bots[bot].play(sight.bot_turn(self.table, player, builtin.vocabulary(self.language), memory))

    def bot_move(self, player: PlayerId, bot: str) -> list[Event]:
        return self.do(c.Submit(player, self.step(player), self.bot_action(player, bot)))

    def play_out(self, *bots: str) -> Self:
        """Play to the end with a bot in each seat, in order. The first also moves for the host."""
        seats = dict(zip(self.table.roster.players, bots, strict=True))
        while not self.table.over:
            player = self.table.awaited()[0]
            self.bot_move(player, seats.get(player, bots[0]))
        return self

    # What callers see

    def turn(self, viewer: PlayerId = HOST) -> sight.TurnView:
        return sight.turn_view(self.table, viewer, Names())

    def step(self, viewer: PlayerId = HOST) -> str:
        """Return the key of the viewer's open step, or "" where there is none."""
        return self.turn(viewer).step or ""

    def view(self, viewer: PlayerId = HOST) -> Any:
        return self.turn(viewer).view

    def scores(self, viewer: PlayerId = HOST) -> Scores:
        return sight.scores(self.table, viewer, Names())

    def rows(self, *fields: str, viewer: PlayerId = HOST) -> list[tuple[Any, ...]]:
        return [tuple(getattr(row, field) for field in ("player_id", *fields)) for row in self.scores(viewer).rows]

    def results(self) -> Results:
        return sight.results(self.table, Names())

    def seconds_left(self, viewer: PlayerId = HOST) -> float | None:
        deadline = self.turn(viewer).deadline
        return None if deadline is None else (deadline - self.now) / 1000

    @property
    def phase(self) -> str | None:
        return self.turn().phase

    @property
    def status(self) -> Status:
        return self.table.head.status
