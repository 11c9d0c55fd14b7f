"""`parlour match` and `parlour cross-play`."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from app.cli.errors import CommandError

_PLAYER = "a house bot's id, or an agent as FILE.py:FUNCTION. NAME=... names it."
_OPTION = "A game's option as NAME=VALUE. The value @FILE.json uploads a pack."
_SEATS = "The players in each game. By default the fewest that the game takes, and two at least."

Game = Annotated[str, typer.Argument(help="The game's id, such as one-word.")]
Seed = Annotated[str | None, Option(help="Fixes the deals. By default a new one, which is printed.")]
Language = Annotated[str, Option(help="The language of the games.")]
Options = Annotated[list[str] | None, Option(help=_OPTION, show_default=False)]
MoveLimit = Annotated[float, Option(min=0.1, max=600, help="Seconds for an agent's move.")]
Parallel = Annotated[int, Option(min=1, max=32, help="Games at once, each with its own copy of each agent.")]
RepeatDeals = Annotated[bool, Option("--repeat-deals", help="Play each deal in every rotation.")]
Url = Annotated[str | None, Option(help="A server. By default the command starts one of its own.")]
Key = Annotated[str | None, Option(envvar="PARLOUR_KEY", help="An API key of that server.")]
Store = Annotated[Path | None, Option(help="A folder from which the same command goes on where it stopped.")]
Export = Annotated[Path | None, Option(help="Write every move to this file as games end, as JSON Lines.")]
ExportViews = Annotated[bool, Option("--export-views", help="Add what each mover saw to the export.")]
AsJson = Annotated[bool, Option("--json", help="Print the results alone, as JSON.")]


def match(
    game: Game,
    player: Annotated[list[str] | None, Option(help=f"Once for each seat: {_PLAYER}", show_default=False)] = None,
    games: Annotated[int, Option(min=1, help="How many games to play.")] = 100,
    seed: Seed = None,
    language: Language = "en",
    option: Options = None,
    move_limit: MoveLimit = 30,
    parallel: Parallel = 1,
    repeat_deals: RepeatDeals = False,
    url: Url = None,
    key: Key = None,
    store: Store = None,
    export: Export = None,
    export_views: ExportViews = False,
    as_json: AsJson = False,
) -> None:
    """Play many seeded games between house bots and your agents, and print the standings."""
    from app.cli.match_agents import Player
    from app.cli.match_run import Arguments, running, what_a_player_is
    from app.cli.match_table import print_standings

    players = [Player.of(given) for given in player or ()]
    terms = (game, games, players, seed, language, option or (), move_limit, parallel, repeat_deals)
    with running(Arguments(*terms, url, key, store, export, export_views), {"the command": "match"}) as runner:
        info = runner.game()
        if not info.min_players <= len(players) <= info.max_players:
            raise CommandError(
                f"{game} needs {info.min_players} to {info.max_players} players, and you gave {len(players)}. "
                f"Give --player once for each seat. {what_a_player_is(info)}"
            )
        standings = runner.play(players).standings
        if as_json:
            print(json.dumps(standings.model_dump(mode="json"), indent=2))
        else:
            print_standings(standings)


def cross_play(
    game: Game,
    player: Annotated[list[str] | None, Option(help=f"Once for each entrant: {_PLAYER}", show_default=False)] = None,
    games: Annotated[int, Option(min=1, help="How many games each line-up plays.")] = 100,
    seats: Annotated[int | None, Option(min=2, help=_SEATS)] = None,
    bot: Annotated[str | None, Option(help="The house bot of the other seats.", show_default="skilled")] = None,
    self_play: Annotated[bool, Option(help="Also play each entrant with copies of itself.")] = True,
    seed: Seed = None,
    language: Language = "en",
    option: Options = None,
    move_limit: MoveLimit = 30,
    parallel: Parallel = 1,
    repeat_deals: RepeatDeals = False,
    url: Url = None,
    key: Key = None,
    store: Store = None,
    export: Export = None,
    export_views: ExportViews = False,
    as_json: AsJson = False,
) -> None:
    """Play each agent with every other and with house bots, on the same deals. Self-play is shown apart."""
    from app.cli.cross_play import play_all
    from app.cli.cross_play_table import print_cross_play
    from app.cli.match_agents import Player
    from app.cli.match_run import Arguments, running

    players = [Player.of(given) for given in player or ()]
    terms = (game, games, players, seed, language, option or (), move_limit, parallel, repeat_deals)
    own_terms = {"the command": "cross-play", "--seats": seats, "--bot": bot, "--self-play": self_play}
    with running(Arguments(*terms, url, key, store, export, export_views), own_terms) as runner:
        results = play_all(runner, players, seats, bot, self_play)
        if as_json:
            print(json.dumps(results.model_dump(mode="json"), indent=2))
        else:
            print_cross_play(results)
