"""What a match measures of a player in each role, beside the game's score."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from app.engine.context import Scene
from app.engine.seats import PlayerId


class Count(NamedTuple):
    """So many `out_of` so many chances, in one game. With no chances, the game tells nothing of this measure."""

    amount: float
    out_of: float = 1


@dataclass(frozen=True, slots=True)
class RoleMeasure:
    """A figure that a match reports with an interval: the sum of the amounts, over the sum of the chances."""

    role: str
    name: str
    count: Callable[[Any, PlayerId, Scene[Any]], Count]
    """A function of a finished game's state, a player and the scene."""
    is_share: bool = True
    """False for a mean, such as points a game, which may be above 1."""

    @property
    def key(self) -> str:
        return f"{self.role}.{self.name}"
