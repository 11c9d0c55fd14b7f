"""Decides whether one word is a misspelling of another. Two words that people use are not."""

from functools import lru_cache

from rapidfuzz.distance import OSA, Prefix

from app.engine.judge import Verdict
from app.judge.words.letters import bare
from app.judge.words.lexicon import CACHE_SIZE, COMMON, Lexicon
from app.judge.words.tables import Tables

SURE_TYPO = Verdict(same=True, sure=True, reason="misspelling")
LIKELY_TYPO = Verdict(same=True, sure=False, reason="misspelling")

# A typo is far rarer than the word that was meant: by this many steps of the Zipf scale.
_RARER = 1.0
_MUCH_RARER = 1.7
# Different words this long are seldom one letter apart.
_LONG = 8
_SHORTEST_BY_EAR = 3
_SHORTEST_CUT = 5


class Spelling:
    """Recognises typos and missing accents in single folded words."""

    def __init__(self, lexicon: Lexicon, tables: Tables) -> None:
        self._lexicon = lexicon
        self._tables = tables
        self._skeleton = lru_cache(maxsize=CACHE_SIZE)(self._without_confusions)
        self._sound = lru_cache(maxsize=CACHE_SIZE)(self._by_ear)

    def is_word(self, word: str) -> bool:
        """Is this a dictionary word, or a name or loan that is common and no other word without its accents?"""
        lexicon = self._lexicon
        if lexicon.lemma(word):
            return True
        return not lexicon.with_accents(word) and (lexicon.frequency(word) >= COMMON or lexicon.is_name(word))

    def readings(self, word: str) -> list[str]:
        """The word, or the words that it would be with the right accents."""
        return [word] if self._lexicon.lemma(word) else self._lexicon.with_accents(word) or [word]

    def drops_accents(self, typed: str, meant: str, *, on_card: bool) -> bool:
        """Is `typed` the other word without its accents, though it is a word too (numero, número)?"""
        if typed != bare(meant) or not (lemma := self._lexicon.lemma(typed)) or lemma == meant:
            return False
        if on_card:
            return lemma != typed or self._tables.accents_optional
        return lemma != typed and self._gap(typed, meant) >= _RARER / 2

    def typo(self, typed: str, meant: str) -> Verdict | None:
        """The verdict if `typed` is a misspelling of `meant`."""
        return self._slip(typed, meant) or (LIKELY_TYPO if self._is_by_ear_or_cut_short(typed, meant) else None)

    def _is_by_ear_or_cut_short(self, typed: str, meant: str) -> bool:
        """Does `typed` sound like `meant` (skool) or begin it (eleph), and is it no word that people mean?"""
        if min(len(typed), len(meant)) < _SHORTEST_BY_EAR:
            return False
        if self.is_word(typed) or self._lexicon.with_accents(typed):
            return self._is_rare_homophone(typed, meant)
        if self._lexicon.frequency(typed) and self._gap(typed, meant) < _RARER / 2:
            return False
        is_cut = len(typed) >= _SHORTEST_CUT and bare(meant).startswith(bare(typed)) and self.is_word(meant)
        readings = (meant, *self._tables.other_sounds.apply_each(meant))
        return is_cut or self._sound(typed) in map(self._sound, readings)

    def _is_rare_homophone(self, typed: str, meant: str) -> bool:
        """Is a listed word only a rare spelling of the same sounds? The dictionary holds "laff" and "tuff"."""
        sounds = self._tables.sounds
        is_rare = self._lexicon.frequency(typed) < COMMON and self._gap(typed, meant) >= _MUCH_RARER
        return is_rare and sounds.apply_all(typed) == sounds.apply_all(meant)

    def _slip(self, typed: str, meant: str) -> Verdict | None:
        distance = OSA.distance(bare(typed), bare(meant), score_cutoff=4)
        if distance > min(4, len(meant) // 2 + 1):
            return None
        if distance == 0 and not self._lexicon.lemma(typed):
            return SURE_TYPO
        if self.is_word(typed) or self._lexicon.with_accents(typed):
            return LIKELY_TYPO if self._only_looks_like_a_word(typed, meant, distance) else None
        is_plain = len(meant) > 4 and self.is_word(meant)
        if self._are_confused(typed, meant):
            return SURE_TYPO if is_plain else LIKELY_TYPO
        if self._lexicon.frequency(typed) and not self._is_well_worn_slip(typed, meant):
            return None
        if not self.is_word(meant):
            return LIKELY_TYPO if distance == 1 and len(meant) > 5 else None
        if distance > 1:
            return LIKELY_TYPO if self._is_double_typo(typed, meant, distance) else None
        if is_plain:
            return SURE_TYPO
        return LIKELY_TYPO if min(len(typed), len(meant)) > 2 else None

    def _only_looks_like_a_word(self, typed: str, meant: str, distance: int) -> bool:
        """Is a listed word still likely to be a typo?

        The word lists hold well-worn misspellings (teh), and forms so rare that nobody means them.
        """
        lexicon, gap = self._lexicon, self._gap(typed, meant)
        confused = self._are_confused(typed, meant)
        is_long = len(typed) > _LONG
        if lexicon.lemma(typed):
            is_close = confused or (distance == 1 and is_long)
            return is_close and lexicon.frequency(typed) < COMMON and gap >= (_RARER if is_long else _MUCH_RARER)
        if confused:
            return gap >= (_MUCH_RARER if lexicon.is_name(typed) else _RARER)
        if distance > 1 or lexicon.with_accents(typed):
            return False
        return gap >= _MUCH_RARER if is_long else sorted(typed) == sorted(meant) and gap >= 2 * _MUCH_RARER

    def _is_well_worn_slip(self, typed: str, meant: str) -> bool:
        """Is something that many people write a typo, and no word that the dictionary lacks (aorta, torta)?

        A typo that they share is rarer than the word, keeps its first sound, and is one unusual edit from it.
        """
        one, other = self._skeleton(typed), self._skeleton(meant)
        if self._gap(typed, meant) < _RARER / 2:
            return False
        return sorted(one) == sorted(other) or (one[:1] == other[:1] and OSA.distance(one, other) <= 1)

    def _gap(self, typed: str, meant: str) -> float:
        return self._lexicon.frequency(meant) - self._lexicon.frequency(typed)

    def _are_confused(self, a: str, b: str) -> bool:
        return self._skeleton(a) == self._skeleton(b)

    def _is_double_typo(self, typed: str, meant: str, distance: int) -> bool:
        """Is a word that is several edits away still a typo?

        Long words get more room, and a usual confusion or a shuffle of the right letters costs less.
        """
        length = max(len(typed), len(meant))
        unusual = min(distance, OSA.distance(self._skeleton(typed), self._skeleton(meant)))
        if self._lexicon.frequency(typed) and self._gap(typed, meant) < _MUCH_RARER:
            return False
        if distance > 2 and unusual > 1 and Prefix.similarity(bare(typed), bare(meant)) < 3:
            return False
        if distance == 2 and length > 4 and sorted(bare(typed)) == sorted(bare(meant)):
            return True
        return (unusual == 1 and length > 4) or (unusual == 2 and length > 6) or (unusual == 3 and length > 9)

    def _without_confusions(self, word: str) -> str:
        return bare(self._tables.confusions.apply_all(word))

    def _by_ear(self, word: str) -> str:
        """Return a phonetic key. It is too coarse to tell two real words apart."""
        return self._without_confusions(self._tables.by_ear.apply_all(word))
