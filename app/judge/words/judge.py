"""The verdicts on clues and guesses, for any text that a player or a pack may hold."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import product

from app.engine.judge import ClueFault, ClueVerdict, Verdict
from app.engine.text import fold
from app.engine.vocabulary import WordFacts
from app.judge.words.comparison import LIKELY_DIFFERENT, LIKELY_FAMILY, Comparison
from app.judge.words.disguise import Disguise
from app.judge.words.invention import Invention
from app.judge.words.letters import bare, split_words
from app.judge.words.lexicon import CACHE_SIZE, Lexicon
from app.judge.words.morphology import Morphology
from app.judge.words.spelling import LIKELY_TYPO, SURE_TYPO, Spelling
from app.judge.words.tables import Tables

_IDENTICAL = Verdict(same=True, sure=True, reason="identical")
# These bound the work on one pair, and the size of what is cached. A clue has 60 characters, but one may fold to 18.
_LONGEST_FOLDED = 80
_MAX_DIFFERING_WORDS = 3
_MAX_LOOKUPS = 6
_DISTANCES = ("inflection", "misspelling", "family", "different")


@lru_cache(maxsize=CACHE_SIZE)
def _joined(text: str) -> str:
    return "".join(split_words(text))


def _is_too_long(*texts: str) -> bool:
    return max(map(len, map(fold, texts))) > _LONGEST_FOLDED


def _invalid(reason: ClueFault, *, sure: bool) -> ClueVerdict:
    return ClueVerdict(invalid=True, sure=sure, reason=reason)


class WordJudge:
    """Judges the words of one language. The constructor does all the loading."""

    def __init__(self, language: str, words: Sequence[WordFacts] = ()) -> None:
        self.language = language
        self._facts = {fold(facts.word): facts for facts in words}
        self._tables = tables = Tables(language)
        listed = list(tables.words())
        for facts in words:
            listed += map(fold, (facts.word, *facts.associations))
        self._lexicon = Lexicon(language, listed)
        self._morphology = Morphology(language, self._lexicon, tables)
        self._spelling = Spelling(self._lexicon, tables)
        self._comparison = Comparison(self._lexicon, self._morphology, self._spelling, tables)
        self._invention = Invention(self._lexicon, self._spelling, self._comparison, tables)
        self._sound = lru_cache(maxsize=CACHE_SIZE)(tables.sounds.apply_all)
        self._disguise = Disguise(self._spelling, self._comparison, self._invention)

    def is_word(self, token: str) -> bool:
        """Is the token a word or a well-known name, as it is spelt, accents included?"""
        word = fold(token)
        return word.isalpha() and self._spelling.is_word(word)

    def is_in_dictionary(self, token: str) -> bool:
        """Is the token in the dictionary in lower case, as names and brands are not?"""
        return self._lexicon.in_dictionary(fold(token))

    def frequency(self, token: str) -> float:
        """Return how common a token is on the Zipf scale, where 3 is once in a million words; 0 for the very rare."""
        return self._lexicon.frequency(fold(token))

    def lemmas(self, token: str) -> frozenset[str]:
        """The folded token, and every word that it may be an inflection of, missing accents restored."""
        return self._comparison.lemmas(fold(token)) if token else frozenset()

    def compare(self, a: str, b: str) -> Verdict:
        """Are two clues the same: identical, inflected, of one family or misspelt?"""
        verdict = self._compare(a, b, b_is_right=False)
        if not verdict.same and (self._in_family(a, b) or self._in_family(b, a)):
            return LIKELY_FAMILY
        return verdict

    def check_guess(self, guess: str, word: str) -> Verdict:
        """Is the guess the word, an inflection, a misspelling or a homophone? A relative is wrong, as `family`."""
        verdict = self._compare(guess, word, b_is_right=True)
        if verdict.reason in ("family", "different") and self._is_homophone(guess, word):
            return LIKELY_TYPO
        if verdict.reason == "family":
            return Verdict(same=False, sure=verdict.sure, reason="family")
        return verdict

    def check_clue(self, clue: str, word: str) -> ClueVerdict:
        """Is the clue the word, a respelling, of its family, its translation or its homophone?"""
        verdict = self._compare(clue, word, b_is_right=True)
        if verdict.reason == "identical":
            return _invalid("the_word", sure=True)
        if _is_too_long(clue, word):
            return ClueVerdict(invalid=False, sure=False, reason="invented" if _is_too_long(clue) else None)
        facts = self._facts.get(fold(word)) or WordFacts(word)
        written = _joined(clue)
        if written in map(_joined, facts.homophones):
            return _invalid("homophone", sure=True)
        if verdict.reason == "inflection" or self._in_family(clue, word):
            return _invalid("word_family", sure=True)
        if bare(written) in (bare(_joined(translation)) for translation in facts.translations):
            # "pan" is Spanish for bread, but an English writer may have meant the pan.
            return _invalid("translation", sure=verdict.same or not self._lexicon.in_use(written))
        if verdict.same:
            return _invalid("word_family" if verdict.reason == "family" else "respelling", sure=verdict.sure)
        if self._is_homophone(clue, word):
            return _invalid("homophone", sure=False)
        if self._share_a_word(clue, word) or self._morphology.is_compound_of(written, _joined(word)):
            return _invalid("word_family", sure=False)
        if self._disguise.hides(clue, word):
            return _invalid("respelling", sure=False)
        if self._invention.is_invented(clue):
            return ClueVerdict(invalid=False, sure=False, reason="invented")
        return ClueVerdict(invalid=False, sure=verdict.sure)

    def _compare(self, a: str, b: str, *, b_is_right: bool) -> Verdict:
        if (folded_a := fold(a)) == (folded_b := fold(b)):
            return _IDENTICAL
        if _is_too_long(a, b):
            return LIKELY_DIFFERENT
        if folded_a.isalpha() and folded_b.isalpha():  # two single words, as nearly always
            return self._comparison.compare(folded_a, folded_b, b_is_right=b_is_right)
        words_a, words_b = split_words(a), split_words(b)
        if "".join(words_a) == "".join(words_b):
            return SURE_TYPO
        words_a, words_b = self._without_article(words_a), self._without_article(words_b)
        if len(words_a) == len(words_b):
            pairs = list(zip(words_a, words_b, strict=True))
        else:
            pairs = [("".join(words_a), "".join(words_b))]
        return self._most_distant([(x, y) for x, y in pairs if x != y], b_is_right=b_is_right)

    def _most_distant(self, pairs: list[tuple[str, str]], *, b_is_right: bool) -> Verdict:
        """Return the verdict of a phrase's most distant pair of words. Only a few may differ in more than accents."""
        if len(pairs) > _MAX_DIFFERING_WORDS:
            pairs = [(x, y) for x, y in pairs if bare(x) != bare(y)]
        if len(pairs) > _MAX_DIFFERING_WORDS:
            return LIKELY_DIFFERENT
        verdicts = [self._comparison.compare(x, y, b_is_right=b_is_right) for x, y in pairs]
        return max(verdicts, key=lambda one: (_DISTANCES.index(one.reason), not one.sure), default=SURE_TYPO)

    def _without_article(self, words: tuple[str, ...]) -> tuple[str, ...]:
        return words[1:] if len(words) > 1 and words[0] in self._tables.articles else words

    def _in_family(self, text: str, word: str) -> bool:
        """Is the text, or its lemma, in the family that the built-in content lists for the word?"""
        if not (facts := self._facts.get(fold(word))) or _is_too_long(text):
            return False
        return not self._comparison.lemmas(_joined(text)).isdisjoint(map(_joined, facts.family))

    def _is_homophone(self, text: str, word: str) -> bool:
        if _is_too_long(text, word):
            return False
        written, meant = _joined(text), _joined(word)
        facts = self._facts.get(fold(word)) or WordFacts(word)
        listed = (*self._tables.homophones.get(meant, ()), *map(_joined, facts.homophones))
        return written in listed or self._sound(written) == self._sound(meant)

    def _share_a_word(self, clue: str, word: str) -> bool:
        """Do two phrases share a word? "Cream" gives away "ice cream", and "sun-dried" gives away "sun"."""
        of_clue, of_word = split_words(clue), split_words(word)
        if len(of_clue) + len(of_word) <= 2:
            return False
        pairs = list(product(self._content_words(of_clue), self._content_words(of_word)))
        return any(x == y for x, y in pairs) or any(
            self._comparison.compare(x, y, b_is_right=True).same for x, y in pairs[:_MAX_LOOKUPS]
        )

    def _content_words(self, words: Iterable[str]) -> list[str]:
        return [word for word in words if len(word) > 1 and word not in self._tables.small_words]
