"""`parlour games`."""

import sys

import typer


def games() -> None:
    """List the games that a server here would serve, and name each plug-in that fails to load."""
    from app.games.registry import BUILT_IN, installed

    served = installed().games
    width = max(len(game.id) for game in served)
    for game in served:
        print(f"{game.id:<{width}}  {game.title} ({'built in' if game in BUILT_IN else type(game).__module__})")
    warn_of_failed_plugins()
    if installed().failures:
        raise typer.Exit(1)


def warn_of_failed_plugins() -> None:
    from app.games.registry import installed

    for failure in installed().failures:
        print(f"parlour: {failure}", file=sys.stderr)
