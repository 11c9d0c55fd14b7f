"""Seeded randomness: SHA-256 in counter mode, so that one seed gives one deal on every Python version."""

import hashlib
import struct
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")
_WORD = 1 << 32


def seed_hash(salt: str, seed: str) -> str:
    """Return the public commitment to a seed."""
    return hashlib.sha256((salt + seed).encode()).hexdigest()


class Stream:
    """The draws for one purpose. It keeps a key derived from the seed, and never the seed itself."""

    __slots__ = ("_blocks", "_key", "_words")

    def __init__(self, seed: str, *purpose: str | int) -> None:
        self._key = hashlib.sha256("\0".join((seed, *map(str, purpose))).encode()).digest()
        self._blocks = 0
        self._words: list[int] = []

    def _word(self) -> int:
        if not self._words:
            block = hashlib.sha256(self._key + self._blocks.to_bytes(8)).digest()
            self._words = list(struct.unpack(">8I", block))
            self._blocks += 1
        return self._words.pop()

    def below(self, bound: int) -> int:
        """Draw a whole number from 0 to `bound - 1`, by rejection sampling, so that it has no bias."""
        if bound < 1:
            raise ValueError(f"the bound of a draw must be 1 or more, not {bound}")
        while True:
            draw, span = self._word(), _WORD
            while span < bound:
                draw, span = draw * _WORD + self._word(), span * _WORD
            if draw < span - span % bound:
                return draw % bound

    def chance(self, probability: float) -> bool:
        return self._word() < probability * _WORD

    def choice(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def sample(self, items: Sequence[T], count: int) -> list[T]:
        """Draw the first `count` of a Fisher-Yates shuffle: a longer sample starts with the shorter one."""
        pool = list(items)
        for place in range(min(count, len(pool))):
            other = place + self.below(len(pool) - place)
            pool[place], pool[other] = pool[other], pool[place]
        return pool[:count]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return self.sample(items, len(items))

    def label(self) -> str:
        """Draw an id that says nothing about what it names."""
        return f"{self._word():08x}{self._word() >> 16:04x}"
