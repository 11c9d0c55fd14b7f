"""Is one text a misspelling of another? Never, where both are words in their own right."""

from functools import lru_cache

from rapidfuzz.distance import OSA

from app.engine.judge import Verdict
from app.judge.words.letters import bare
from app.judge.words.lexicon import CACHE_SIZE, COMMON, Lexicon
from app.judge.words.tables import Tables

SURE_SLIP = Verdict(same=True, sure=True, reason="misspelling")
LIKELY_SLIP = Verdict(same=True, sure=False, reason="misspelling")

# A slip is far rarer than the word that was meant: by this many steps of the Zipf scale.
_RARER = 1.0
_MUCH_RARER = 1.7


class Spelling:
    """Takes single folded words."""

    def __init__(self, lexicon: Lexicon, tables: Tables) -> None:
        self._lexicon = lexicon
        self._tables = tables
        self._skeleton = lru_cache(maxsize=CACHE_SIZE)(self._without_confusions)

    def is_word(self, word: str) -> bool:
        """In the dictionary; or a name or a loan, which is common and no other word without its accents."""
        lexicon = self._lexicon
        if lexicon.lemma(word):
            return True
        return not lexicon.with_accents(word) and (lexicon.frequency(word) >= COMMON or lexicon.is_name(word))

    def readings(self, word: str) -> list[str]:
        """The word, or the words that it would be with the right accents."""
        return [word] if self._lexicon.lemma(word) else self._lexicon.with_accents(word) or [word]

    def slip(self, typed: str, meant: str) -> Verdict | None:
        """The verdict if `typed` is a misspelling of `meant`."""
        plain, plain_meant = bare(typed), bare(meant)
        distance = OSA.distance(plain, plain_meant, score_cutoff=4)
        if distance > min(4, len(meant) // 2 + 1):
            return None
        lexicon = self._lexicon
        frequency = lexicon.frequency(typed)
        gap = lexicon.frequency(meant) - frequency
        confused = self._skeleton(typed) == self._skeleton(meant)
        if lexicon.lemma(typed):
            # The dictionary holds forms so rare that nobody means them.
            return LIKELY_SLIP if confused and frequency < COMMON - 0.3 and gap >= _MUCH_RARER else None
        if distance == 0:
            return SURE_SLIP
        if lexicon.with_accents(typed):
            return LIKELY_SLIP if confused and gap >= _RARER else None
        if self.is_word(typed):
            is_slip = gap >= _RARER if confused else gap >= _MUCH_RARER and distance == 1 and len(typed) > 5
            return LIKELY_SLIP if is_slip or (frequency < COMMON and gap >= 2.5 and distance == 1) else None
        if confused:
            return SURE_SLIP if len(meant) > 4 and self.is_word(meant) else LIKELY_SLIP
        if frequency and gap < _RARER / 2:
            return None
        if not self.is_word(meant):
            return LIKELY_SLIP if distance == 1 and len(meant) > 5 else None
        if distance == 1:
            return SURE_SLIP if len(meant) > 4 else LIKELY_SLIP if min(len(typed), len(meant)) > 2 else None
        return LIKELY_SLIP if self._is_double_slip(typed, meant, distance) else None

    def _is_double_slip(self, typed: str, meant: str, distance: int) -> bool:
        """Long words get more room, and a usual confusion or a shuffle of the right letters costs less."""
        length = max(len(typed), len(meant))
        unusual = min(distance, OSA.distance(self._skeleton(typed), self._skeleton(meant)))
        if distance == 2 and length > 4 and sorted(bare(typed)) == sorted(bare(meant)):
            return True
        return (unusual == 1 and length > 4) or (unusual == 2 and length > 6) or (unusual == 3 and length > 9)

    def _without_confusions(self, word: str) -> str:
        return bare(self._tables.confusions.apply_all(word))
