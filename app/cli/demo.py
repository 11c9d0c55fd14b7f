"""`parlour demo`."""

import io
import secrets
import sys
from typing import Annotated

import typer

from app.cli.errors import CommandError
from app.cli.own_server import own_server


def demo(
    language: Annotated[str, typer.Option(help="The language of the cards and questions: en, es, it or ro.")] = "en",
    seed: Annotated[str | None, typer.Option(help="Plays the same games again.")] = None,
) -> None:
    """Watch scripted players play every game over HTTP, on a temporary server."""
    from rich.console import Console

    from app.cli.demo_table import play_and_tell
    from app.client import Client, ParlourError
    from app.content.languages import LANGUAGES
    from app.games.registry import GAMES

    if language not in LANGUAGES:
        raise CommandError(f"--language must be one of {', '.join(LANGUAGES)}.")
    seed = secrets.token_hex(3) if seed is None else seed
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every terminal or pipe has every letter
    console = Console(highlight=False, markup=False, emoji=False)
    console.width = min(console.width, 110)
    try:
        with own_server() as url, Client(url) as client:
            console.print(f"A temporary server is at {url}. Each player sees only their own turns.", style="dim")
            for game in GAMES:
                if game.bots:
                    play_and_tell(client, game, language, seed, console)
                else:
                    console.print(f"\n{game.title} has no house bot to play it.")
    except ParlourError as error:
        raise CommandError(str(error)) from None
    console.print(f"\nThe seed was {seed}. To play yourself, run `parlour serve` and open /play.")
