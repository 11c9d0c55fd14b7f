"""How two single words are related. The first rule that applies gives the verdict."""

from functools import lru_cache

from rapidfuzz.distance import LCSseq, Prefix

from app.engine.judge import Verdict
from app.judge.words.letters import bare
from app.judge.words.lexicon import CACHE_SIZE, Lexicon
from app.judge.words.morphology import Morphology
from app.judge.words.spelling import LIKELY_TYPO, SURE_TYPO, Spelling
from app.judge.words.tables import Tables

INFLECTION = Verdict(same=True, sure=True, reason="inflection")
LIKELY_INFLECTION = Verdict(same=True, sure=False, reason="inflection")
SURE_FAMILY = Verdict(same=True, sure=True, reason="family")
LIKELY_FAMILY = Verdict(same=True, sure=False, reason="family")
DIFFERENT = Verdict(same=False, sure=True, reason="different")
LIKELY_DIFFERENT = Verdict(same=False, sure=False, reason="different")

# Shorter stems collide by chance, so they count only in a language that has no suffix rules.
_TELLING_STEM = 6


def _may_be_related(a: str, b: str) -> bool:
    """Do two words start alike or share three letters in a row?

    Relatives do, so this spares the costly step of deriving them.
    """
    return a[0] == b[0] or any(a[start : start + 3] in b for start in range(len(a) - 2))


class Comparison:
    """Compares two folded words that differ."""

    def __init__(self, lexicon: Lexicon, morphology: Morphology, spelling: Spelling, tables: Tables) -> None:
        self._lexicon = lexicon
        self._morphology = morphology
        self._spelling = spelling
        self._tables = tables
        self.lemmas = lru_cache(maxsize=CACHE_SIZE)(self._lemmas)

    def _lemmas(self, word: str) -> frozenset[str]:
        return frozenset({word}).union(*map(self._morphology.lemmas, self._spelling.readings(word)))

    def compare(self, a: str, b: str, *, b_is_right: bool = False) -> Verdict:
        """Return how two words are related. `b_is_right` marks `b` as a card's word, and so no typo for `a`."""
        if b in self._tables.spellings.get(a, ()):
            return SURE_TYPO
        if not (a.isalpha() and b.isalpha()):
            return DIFFERENT
        if self._spelling.drops_accents(a, b, on_card=b_is_right):
            return LIKELY_TYPO
        if self._spelling.drops_accents(b, a, on_card=False):
            return LIKELY_TYPO
        if self._morphology.are_false_friends(a, b):
            return DIFFERENT
        if bare(a) == bare(b) and (typo := self._typo(a, b, b_is_right=False)):
            return typo
        if not self.lemmas(a).isdisjoint(self.lemmas(b)):
            return INFLECTION
        if self._morphology.is_regular_form_of(a, b) or self._morphology.is_regular_form_of(b, a):
            return LIKELY_INFLECTION
        if self._is_clipping(a, b) or self._is_clipping(b, a):
            return LIKELY_TYPO
        typo = self._typo(a, b, b_is_right=b_is_right)
        if typo and (typo.sure or not (self._spelling.is_word(a) or self._spelling.is_word(b))):
            return typo
        return self._family(a, b) or typo or self._different(a, b)

    def _is_clipping(self, short: str, long: str) -> bool:
        """Is one word a listed short form of the other, in the singular or plural: chimps, chimpanzee?"""
        clippings = self._tables.clippings
        listed = clippings.keys() & self.lemmas(short)
        return bool(listed) and any(not self.lemmas(long).isdisjoint(clippings[lemma]) for lemma in listed)

    def _typo(self, a: str, b: str, *, b_is_right: bool) -> Verdict | None:
        for typed, meant in [(a, b)] if b_is_right else sorted([(a, b), (b, a)]):
            if verdict := self._spelling.typo(typed, meant):
                return verdict
        spellings = self._tables.spellings
        variants = {other for lemma in self.lemmas(a) for other in spellings.get(lemma, ())}
        return None if variants.isdisjoint(self.lemmas(b)) else LIKELY_TYPO

    def _family(self, a: str, b: str) -> Verdict | None:
        for x in self._spelling.readings(a):
            for y in self._spelling.readings(b):
                if not self._morphology.are_false_friends(x, y) and (verdict := self._kinship(x, y)):
                    return verdict
        return None

    def _kinship(self, a: str, b: str) -> Verdict | None:
        morphology, tables = self._morphology, self._tables
        of_a, of_b = morphology.lemmas(a), morphology.lemmas(b)
        for these, those in ((of_a, of_b), (of_b, of_a)):
            if any(not those.isdisjoint(tables.bases.get(lemma, ())) for lemma in these):
                return SURE_FAMILY
        if not _may_be_related(bare(a), bare(b)):
            return None
        from_a, from_b = morphology.ancestors(a), morphology.ancestors(b)
        if not from_a.isdisjoint(from_b):
            return LIKELY_FAMILY
        for these, those in ((of_a, of_b), (of_b, of_a)):
            if any(not those.isdisjoint(morphology.parts(lemma)) for lemma in these):
                return LIKELY_FAMILY
        if a[:2] == b[:2] and tables.roots.isdisjoint(from_a | from_b):
            stem = morphology.stem(a)
            if stem == morphology.stem(b) and (len(stem) >= _TELLING_STEM or not tables.suffixes):
                return LIKELY_FAMILY
        return None

    def _different(self, a: str, b: str) -> Verdict:
        """Return the verdict for unrelated words.

        It is sure, unless the two look alike enough to be relatives that the rules miss, or a wild typo.
        """
        plain_a, plain_b = bare(a), bare(b)
        shorter = min(len(a), len(b))
        if Prefix.similarity(plain_a, plain_b) >= min(4, max(2, shorter - 1)):
            return LIKELY_DIFFERENT
        if shorter > 2 and (plain_a[:4] in plain_b or plain_b[:4] in plain_a):
            return LIKELY_DIFFERENT
        if LCSseq.similarity(plain_a, plain_b) < 0.65 * max(len(a), len(b)):
            return DIFFERENT
        return DIFFERENT if self._lexicon.in_use(a) and self._lexicon.in_use(b) else LIKELY_DIFFERENT
