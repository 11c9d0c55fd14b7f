"""Spaces of text. Gymnasium's `Text` has a fixed alphabet, and a pack or a player may write any character."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium.spaces import Text

_SAMPLE_LENGTH = 40


class Observation(str):
    """A turn's text. It is a `str`, with the `dtype` of its space, as PettingZoo expects of every observation."""

    __slots__ = ()
    dtype = np.dtype(str)


class AnyText(Text):
    """Every string."""

    def __init__(self) -> None:
        super().__init__(max_length=sys.maxsize, min_length=0)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        return super().sample((_SAMPLE_LENGTH, None))

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class Moves(AnyText):
    """A move as JSON text. A sample is a legal move where `draw` has one for a seed, since no random text is."""

    def __init__(self, draw: Callable[[str], str | None]) -> None:
        super().__init__()
        self._draw = draw

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        return self._draw(str(self.np_random.integers(2**63))) or super().sample()
