"""Build what one caller sees of a table: their turn, the scores, and the host's results."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from app.engine.bot import BotTurn
from app.engine.model import Model
from app.engine.random import Stream
from app.engine.seats import PlayerId
from app.engine.shapes import LobbyPlayer, LobbyView, Results, Scores, SeatResult
from app.engine.table import Table
from app.engine.vocabulary import Vocabulary


class TurnView(Struct, frozen=True):
    """One caller's turn: their view, the open step and the actions that they may submit."""

    view: Model
    phase: str | None = None
    step: str | None = None
    waiting_for: tuple[PlayerId, ...] = ()
    deadline: int | None = None  # Unix milliseconds
    actions: tuple[str, ...] = ()


class Turns:
    """Gives the turns of one table. Its scene and its lobby are worked out once, but a step can differ by viewer."""

    __slots__ = ("_lobby", "_scene", "_table")

    def __init__(self, table: Table, names: Mapping[PlayerId, str]) -> None:
        self._table = table
        self._scene = table.scene()
        self._lobby = TurnView(_lobby_view(table, names)) if table.state is None else None

    def of(self, viewer: PlayerId) -> TurnView:
        if self._lobby is not None:
            return self._lobby
        table, scene = self._table, self._scene
        game, state = table.rules.game, table.state
        if table.over:
            return TurnView(game.view(state, viewer, scene))
        step = table.step(viewer, scene)
        if table.head.status == "paused":
            return TurnView(game.paused_view(state, scene), step.phase, step.key, step.waiting)
        deadline = table.deadline(step, viewer)
        return TurnView(
            game.view(state, viewer, scene),
            step.phase,
            step.key,
            step.waiting,
            None if deadline is None else table.head.origin + deadline,
            game.actions(state, viewer, scene) if viewer in step.waiting else (),
        )


def _lobby_view(table: Table, names: Mapping[PlayerId, str]) -> LobbyView:
    seats = [table.roster.seats[player] for player in table.roster.active]
    return LobbyView(players=[LobbyPlayer(player_id=seat.id, name=names[seat.id], bot=seat.bot) for seat in seats])


def turn_view(table: Table, viewer: PlayerId, names: Mapping[PlayerId, str]) -> TurnView:
    return Turns(table, names).of(viewer)


def bot_turn(table: Table, player: PlayerId, vocabulary: Vocabulary, memory: dict[str, Any]) -> BotTurn:
    """Give a house bot its turn. Whatever plays one does so through this, so that a seed gives one game everywhere."""
    rules, scene = table.rules, table.scene()
    return BotTurn(
        player_id=player,
        actions=rules.game.actions(table.state, player, scene),
        view=rules.game.view(table.state, player, scene),
        random=Stream(rules.seed, "bot", player, table.step(player, scene).key),
        vocabulary=vocabulary,
        memory=memory,
        packs=rules.bot_packs(),
    )


# Their names in 1.0.
Sight = TurnView
sight = turn_view


def scores(table: Table, viewer: PlayerId, names: Mapping[PlayerId, str]) -> Scores:
    game = table.rules.game
    if table.state is None:
        return game.scores_type(final=table.over)
    return game.scores(table.state, viewer, table.scene(), names)


def results(table: Table, names: Mapping[PlayerId, str]) -> Results:
    """Return a result for every player. Someone who never made a move is absent, and has no grade."""
    if table.state is None:
        idle = SeatResult(status="absent" if table.over else "playing")
        return Results(columns=[], seats=dict.fromkeys(table.roster.players, idle))
    reported = table.rules.game.results(table.state, table.scene(), names)
    seats = {}
    for player, result in reported.seats.items():
        left = table.roster.seats[player].left
        if not table.rules.apart and player not in table.head.movers and (table.over or left):
            result = SeatResult(status="absent")
        seats[player] = result.model_copy(update={"status": "left"}) if left else result
    return Results(columns=reported.columns, seats=seats)
