"""What the bots know about words: the built-in associations, looked up from either end."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

import Stemmer  # type: ignore[import-not-found]

from app.engine import Vocabulary, fold
from app.games.one_word.rules import is_one_word

# What one clue says for a word. An association loses a point for each that is listed before it.
LISTED, SAME_STEM, LISTED_BACKWARDS = 100, 70, 40


def _bare(word: str) -> str:
    """Strip a word's case and accents, which people leave out."""
    return "".join(char for char in unicodedata.normalize("NFD", fold(word)) if not unicodedata.combining(char))


class Associations:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.words = [facts.word for facts in vocabulary.words if is_one_word(facts.word)]
        self._stemmer = Stemmer.Stemmer(vocabulary.language, 0)
        self._clues: dict[str, list[str]] = {}
        self._by_spelling: dict[str, dict[str, int]] = defaultdict(dict)
        self._by_stem: dict[str, dict[str, int]] = defaultdict(dict)
        in_deck = {fold(facts.word): facts.word for facts in vocabulary.words}
        for facts in vocabulary.words:
            self._clues[fold(facts.word)] = list(filter(is_one_word, facts.associations))
            for place, clue in enumerate(facts.associations):
                self._learn(clue, facts.word, LISTED - place, SAME_STEM - place)
                if other := in_deck.get(fold(clue)):
                    self._learn(facts.word, other, LISTED_BACKWARDS, LISTED_BACKWARDS)
                elif is_one_word(facts.word):  # a pack's word may be known only as a clue to others
                    self._clues.setdefault(fold(clue), []).append(facts.word)

    def _stems(self, word: str) -> tuple[str, str]:
        """Stem a word with its accents and without. A stemmer's endings have accents, so the two may differ."""
        return _bare(self._stemmer.stemWord(fold(word))), self._stemmer.stemWord(_bare(word))

    def _learn(self, clue: str, word: str, as_spelt: int, by_stem: int) -> None:
        entries = [(self._by_spelling[_bare(clue)], as_spelt)]
        entries += [(self._by_stem[stem], by_stem) for stem in self._stems(clue)]
        for words, weight in entries:
            words[word] = max(weight, words.get(word, 0))

    def clues_for(self, word: str) -> list[str]:
        """List a word's clues, the most obvious first. There are none for a word that is not known."""
        return self._clues.get(fold(word), [])

    def candidates(self, clues: Iterable[str]) -> Counter[str]:
        """Return the words that the clues point to, each with the weight of its evidence."""
        evidence: Counter[str] = Counter()
        for clue in clues:
            first, second = self._stems(clue)
            found = self._by_stem.get(first, {}) | self._by_stem.get(second, {})
            evidence.update(found | self._by_spelling.get(_bare(clue), {}))
        return evidence


_BY_LANGUAGE: dict[str, Associations] = {}


def associations(vocabulary: Vocabulary) -> Associations:
    """Return a language's associations. They are cached by its code, since a vocabulary is slow to hash."""
    known = _BY_LANGUAGE.get(vocabulary.language)
    if known is None or known.vocabulary is not vocabulary:
        known = _BY_LANGUAGE[vocabulary.language] = Associations(vocabulary)
    return known
