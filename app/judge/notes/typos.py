"""Finds the typos that only the bowl's words make readable: "spunge", "tasa", "umbre"."""

import re
from collections.abc import Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA, Prefix

from app.judge.notes.grammar import Grammar

# On the Zipf scale, where 3 is once in a million words.
RARE = 2.6
FREQUENT = 4.0
SHORTEST = 4
_LONG = 6
_VOWELS = re.compile(r"(?<=.)[aeiouy]")


class TypoCandidates:
    """What one typed word may be a typo for, among the words that name or describe something in a bowl."""

    def __init__(self, typed: str, words: Sequence[str], grammar: Grammar) -> None:
        self._typed = typed
        self._words = words
        self._grammar = grammar
        self._nearest = process.extract(typed, words, scorer=OSA.distance, score_cutoff=3, limit=8)

    def _near(self, most: int) -> list[str]:
        return [word for word, distance, _ in self._nearest if distance <= most]

    def by_ear(self) -> list[str]:
        return [word for word in self._near(3) if self._grammar.sound(word) == self._grammar.sound(self._typed)]

    def one_away(self) -> list[str]:
        return [word for word in self._near(1) if word[0] == self._typed[0]]

    def swapped(self) -> list[str]:
        return [word for word in self.one_away() if len(word) > SHORTEST and sorted(word) == sorted(self._typed)]

    def dropped(self) -> list[str]:
        """Return the long words that have one letter more. A short one is too often another: "crow" is no crown."""
        return [word for word in self.one_away() if len(word) >= max(_LONG, len(self._typed) + 1)]

    def within_name(self) -> list[str]:
        """Return the candidates beside the rest of a name, where a wider typo is plain to see: "fortune cooky"."""
        return self.one_away() or [word for word in self._near(2) if word[:SHORTEST] == self._typed[:SHORTEST]]

    def far_away(self) -> list[str]:
        """Return the candidates for a non-word: cut short, with wrong vowels, or with two typos in seven letters."""
        typed = self._typed
        if len(typed) < SHORTEST:
            return []
        if longer := process.extract(typed, self._words, scorer=Prefix.similarity, score_cutoff=len(typed), limit=None):
            return [word for word, _, _ in longer]
        consonants = self._consonants(typed)
        return [
            word
            for word in self._near(3)
            if word[0] == typed[0]
            and len(word) >= _LONG
            and (
                (len(consonants) >= SHORTEST and self._consonants(word) == consonants)
                or (len(word) > _LONG and len(typed) >= _LONG and OSA.distance(typed, word) <= 2)
            )
        ]

    def _consonants(self, word: str) -> str:
        return _VOWELS.sub("", self._grammar.sound(word))
