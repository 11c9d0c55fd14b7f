"""What a game keeps secret, and from whom. Only its author knows, so they declare it in `secrets(state, scene)`."""

from collections.abc import Callable, Collection, Iterable
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

from app.engine import AnyGame, PlayerId, Scene


class Secret(NamedTuple):
    name: str
    value: Any
    """No marker in it may reach a caller who is not among the knowers."""
    knowers: Collection[PlayerId]
    twin: Any
    """The game's state with this secret changed, and nothing else."""


def declared_for(game: AnyGame) -> Callable[[Any, Scene[Any]], Iterable[Secret]] | None:
    """Find the function `secrets`: in `secrets.py` of the game's package, or else in the module of its class."""
    own = f"{game.package}.secrets"
    found = getattr(import_module(own if game.package and find_spec(own) else type(game).__module__), "secrets", None)
    return found if callable(found) else None
