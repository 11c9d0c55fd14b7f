"""One table of the demo: scripted players in real seats, and the account of their game."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from app.client import Client, Seat, Turn
from app.content import builtin
from app.engine.bot import Bot, BotTurn, default_bot
from app.engine.game import AnyGame
from app.engine.narration import Narrator
from app.engine.random import Stream
from app.engine.seats import HOST
from app.engine.shapes import Action, Scores
from app.server.replays.verifying import verify

_NAMES = ("Ana", "Bruno", "Chiara", "Dan", "Elena", "Femi")
_PLAYERS = 3


class Played(NamedTuple):
    seen: Turn
    action: Action


def play_and_tell(client: Client, game: AnyGame, language: str, seed: str, console: Console) -> None:
    players = _NAMES[: min(max(game.min_players, _PLAYERS), game.max_players)]
    new = client.create_session(game.id, players, language=language, seed=seed)
    names = {each.player_id: each.name for each in new.session.players}
    console.print()
    console.rule(Text(game.title, "bold"))
    console.print(game.rules, style="italic")
    bot = game.bots[default_bot(game.bots)]
    console.print(f"\nAt the table: {', '.join(players)}. Each {bot.description[0].lower()}{bot.description[1:]}")
    seats = {HOST: new.host, **{str(seat.player_id): seat for seat in new.seats}}
    narrator, last_heading = game.narrator, None
    for _, moves in groupby(_play(bot, seats, language, seed), lambda played: played.seen.step):
        step = [(played.seen, played.action) for played in moves]
        heading = narrator.heading(step[0][0].view.model_dump(mode="json"), names)
        if heading and heading != last_heading:
            console.print(Text(f"\n{heading}", "bold"))
            last_heading = heading
        if lines := _tell(narrator, step, names):
            row = Table.grid()
            row.add_column(width=16, style="cyan")
            row.add_column(overflow="fold")
            row.add_row(f"  {narrator.label(str(step[0][0].phase))}", Text("\n").join(lines))
            console.print(row)
    _print_scores(narrator, new.host.scores(), console)
    checked = verify(new.host.replay(), published_hash=new.session.seed_hash).replay
    console.print(f"The replay verifies: the seed, the deal, {len(checked.moves)} moves and the scores.", style="dim")


def _tell(narrator: Narrator, step: Sequence[tuple[Turn, Action]], names: Mapping[str, str]) -> list[Text]:
    """Tell what the first to move in a step saw, and then what each did. A short step is one line."""
    lines = [Text.assemble(*each) for each in narrator.sights(step[0][0].view.model_dump(mode="json"), names)]
    for turn, action in step:
        if action.type != "ready":
            verb, what = narrator.deed(action.model_dump(mode="json"), turn.view.model_dump(mode="json"))
            lines.append(Text.assemble(f"{turn.you.name or 'The host'} {verb}", (f" {what}".rstrip(), "yellow"), "."))
    return [Text(" ").join(lines)] if 0 < sum(map(len, lines)) < 80 else lines


def _play(bot: Bot, seats: Mapping[str, Seat], language: str, seed: str) -> Iterator[Played]:
    """Play each seat with a bot over HTTP, one move at a time so that a seed repeats."""
    vocabulary = builtin.vocabulary(language)
    memories: dict[str, dict[str, Any]] = {player: {} for player in seats}
    turn = seats[HOST].start()
    while not turn.over:
        player = (turn.waiting_for or next(w for seat in seats.values() if (w := seat.turn().waiting_for)))[0]
        seen = turn if (turn.you.player_id or HOST) == player else seats[player].turn()
        luck = Stream(seed, "demo", player, str(seen.step))
        action = bot.play(BotTurn(player, tuple(seen.actions), seen.view, luck, vocabulary, memories[player]))
        turn = seats[player].submit(seen, action)
        yield Played(seen, action)


def _print_scores(narrator: Narrator, scores: Scores, console: Console) -> None:
    shown = scores.model_dump(mode="json", exclude={"game", "final"})
    rows = shown.pop("rows")
    figures = [field for field in rows[0] if field not in ("player_id", "name", "left", "rank")]
    board = Table("#", "player", box=box.ROUNDED)
    for field in figures:
        board.add_column(narrator.label(field), justify="right")
    for row in rows:
        board.add_row(*(Text(str(row[field])) for field in ("rank", "name", *figures)))
    console.print()
    console.print(board)
    for field, shared in shown.items():
        console.print(f"{narrator.label(field).capitalize()}: {narrator.total(shared)}", style="bold")
