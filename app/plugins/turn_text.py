"""Put any game's turn into plain text: the game's `TurnWriter`, with its phrases in the session's language."""

from collections.abc import Iterable, Iterator
from functools import cache

from app.content.wording import Wording, read_wording, wording
from app.engine.game import AnyGame
from app.engine.seats import HOST, PlayerId
from app.engine.sight import TurnView
from app.engine.table import Table
from app.engine.turn_text import TextTurn
from app.plugins.files import folder_of, game_text


@cache
def turn_phrases(game: AnyGame, language: str) -> Wording:
    shared = wording("turns", language)
    own = read_wording(folder, "text/turns/{}.toml", language) if (folder := folder_of(game)) else {}
    return {table: shared.get(table, {}) | own.get(table, {}) for table in shared | own}


def turn_text(table: Table, viewer: PlayerId, seen: TurnView, language: str) -> str:
    """Write a caller's turn as three paragraphs: the rules, the situation, and the moves on offer."""
    game, options = table.rules.game, table.rules.options
    text = game_text(game, language)
    packs = {ref.field: None for ref in game.packs(options) if ref.id and ref.field}
    turn = TextTurn(
        player_id=viewer,
        players=table.roster.active,
        view=seen.view,
        options=options.model_copy(update=packs) if packs else options,
        general_rules=text.rules or [game.rules],
        phrases=turn_phrases(game, language),
    )
    rules = (turn.say("turn.game", title=text.title or game.title), *game.turn_writer.rules(turn))
    return "\n\n".join(map(_paragraph, (rules, _situation(table, turn), _moves(game, seen, turn))))


def _paragraph(lines: Iterable[str]) -> str:
    return "\n".join(filter(str.strip, "\n".join(lines).splitlines()))


def _situation(table: Table, turn: TextTurn) -> Iterator[str]:
    who = "host" if turn.player_id == HOST else "player" if turn.player_id in table.roster.players else "spectator"
    yield turn.say(f"turn.{who}", you=turn.player_id, players=", ".join(turn.players) or "-")
    if table.head.status != "playing":
        yield turn.say(f"status.{table.head.status}")
    if table.state is not None and table.head.status != "paused":
        yield from table.rules.game.turn_writer.situation(turn)


def _moves(game: AnyGame, seen: TurnView, turn: TextTurn) -> Iterator[str]:
    yield turn.say("turn.moves" if seen.actions else "turn.no_moves")
    by_type = {action.model_fields["type"].default: action for action in game.action_types} if seen.actions else {}
    for kind in seen.actions:
        yield f"- {game.turn_writer.move(by_type[kind], turn)}"
