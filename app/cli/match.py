"""`parlour match`."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

_PLAYER = "Once for each seat: a house bot's id, or an agent as FILE.py:FUNCTION. NAME=... names it."
_OPTION = "A game's option as NAME=VALUE. The value @FILE.json uploads a pack."


def match(
    game: Annotated[str, typer.Argument(help="The game's id, such as one-word.")],
    player: Annotated[list[str] | None, Option(help=_PLAYER, show_default=False)] = None,
    games: Annotated[int, Option(min=1, help="How many games to play.")] = 100,
    seed: Annotated[str | None, Option(help="Fixes the deals. By default a new one, which is printed.")] = None,
    language: Annotated[str, Option(help="The language of the games.")] = "en",
    option: Annotated[list[str] | None, Option(help=_OPTION, show_default=False)] = None,
    move_limit: Annotated[float, Option(min=0.1, max=600, help="Seconds for an agent's move.")] = 30,
    parallel: Annotated[int, Option(min=1, max=32, help="Games at once, each with its own copy of each agent.")] = 1,
    repeat_deals: Annotated[bool, Option("--repeat-deals", help="Play each deal in every rotation.")] = False,
    url: Annotated[str | None, Option(help="A server. By default the command starts one of its own.")] = None,
    key: Annotated[str | None, Option(envvar="PARLOUR_KEY", help="An API key of that server.")] = None,
    export: Annotated[Path | None, Option(help="Write every move to this file, as JSON Lines.")] = None,
    export_views: Annotated[bool, Option("--export-views", help="Add what each mover saw to the export.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the standings alone, as JSON.")] = False,
) -> None:
    """Play many seeded games between house bots and your agents, and print the standings."""
    from app.cli.match_run import Arguments, run
    from app.cli.match_table import print_standings

    standings = run(
        Arguments(
            game=game,
            games=games,
            players=player or (),
            seed=seed,
            language=language,
            options=option or (),
            move_limit=move_limit,
            parallel=parallel,
            repeat_deals=repeat_deals,
            url=url,
            key=key,
            export=export,
            export_views=export_views,
        )
    )
    if as_json:
        print(json.dumps(standings.model_dump(mode="json"), indent=2))
    else:
        print_standings(standings)
