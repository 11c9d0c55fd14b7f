"""With the bowl in view, a person reads slips that a dictionary alone would not: "spunge", "tasa", "umbre"."""

import re
from collections.abc import Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

from app.judge.notes.grammar import Grammar

# On the Zipf scale, where 3 is once in a million words.
RARE = 2.6
FREQUENT = 4.0
_SHORTEST = 4
_LONG = 6
_VOWELS = re.compile(r"(?<=.)[aeiouy]")


class Slips:
    """The words that name or describe something in one bowl."""

    def __init__(self, words: Iterable[str], grammar: Grammar) -> None:
        self._grammar = grammar
        self._words = [word for word in words if len(word) >= _SHORTEST]

    def _near(self, typed: str, most: int) -> list[str]:
        found = process.extract(typed, self._words, scorer=OSA.distance, score_cutoff=most, limit=8)
        return [word for word, _, _ in found]

    def by_ear(self, typed: str) -> list[str]:
        sound = self._grammar.sound(typed)
        return [word for word in self._near(typed, 3) if self._grammar.sound(word) == sound]

    def one_away(self, typed: str) -> list[str]:
        return [word for word in self._near(typed, 1) if word[0] == typed[0]]

    def swapped(self, typed: str) -> list[str]:
        return [word for word in self.one_away(typed) if len(word) > _SHORTEST and sorted(word) == sorted(typed)]

    def dropped(self, typed: str) -> list[str]:
        """A short word less a letter is too often another: "crow" is no crown."""
        return [word for word in self.one_away(typed) if len(word) >= max(_LONG, len(typed) + 1)]

    def within_name(self, typed: str) -> list[str]:
        """Beside the rest of a name, a wider slip is plain to see: "fortune cooky"."""
        return self.one_away(typed) or [word for word in self._near(typed, 2) if word[:_SHORTEST] == typed[:_SHORTEST]]

    def far_away(self, typed: str) -> list[str]:
        """For what is no word at all: cut short, with the wrong vowels, or with two slips in seven letters."""
        if len(typed) < _SHORTEST:
            return []
        if found := self.by_ear(typed) or [word for word in self._words if word.startswith(typed)]:
            return found
        consonants = self._consonants(typed)
        return [
            word
            for word in self._near(typed, 3)
            if word[0] == typed[0]
            and len(word) >= _LONG
            and (
                (len(consonants) >= _SHORTEST and self._consonants(word) == consonants)
                or (len(word) > _LONG and len(typed) >= _LONG and OSA.distance(typed, word) <= 2)
            )
        ]

    def _consonants(self, word: str) -> str:
        return _VOWELS.sub("", self._grammar.sound(word))
