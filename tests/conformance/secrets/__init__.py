"""What each game keeps secret, and from whom: a module a game, named after its id, with `secrets(table)`."""

from collections.abc import Collection
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple


class Secret(NamedTuple):
    name: str
    value: Any
    """No marker in it may reach a caller who is not among the knowers."""
    knowers: Collection[str]
    twin: Any
    """The game's state with this secret changed, and nothing else."""


def declared_for(game):
    module = f"{__name__}.{game.id.replace('-', '_')}"
    return import_module(module).secrets if find_spec(module) else None
