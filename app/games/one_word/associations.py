"""What the bots know about words: listed associations, looked up from either end, and how near any two words are.

Every figure is a whole number, so a bot makes the same move on every machine.
"""

import heapq
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import getitem
from typing import NamedTuple

import Stemmer  # type: ignore[import-not-found]

from app.engine import Vocabulary, WordFacts, fold
from app.games.one_word.rules import is_one_word

# What a listed association says for a word, on top of their vectors: as many points as that many agreeing bits.
LISTED, SAME_STEM, LISTED_BACKWARDS = 65, 60, 40
CLUES_PER_WORD = 8  # with fewer, bots cancel each other; with more, the last are weak
_FAINT_LINK, _CLEAR_LINK = 20, 70  # bits that agree beyond chance
_LONGEST_LINK_WORD = 3  # "of", "del", "di"
_SAME_START = 4  # letters, with which a clue may well be of the word's family
_SAMPLE = 200
_SHORTLIST = 550  # so that the built-in deck is compared whole
_PARTS = re.compile(r"[^\W_]+")
_ACCENTS = re.compile("[\u0300-\u036f]")


def bare(word: str) -> str:
    """Strip a word's case and accents, which people leave out."""
    return word.lower() if word.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", fold(word)))


def _look_related(clue: str, word: str) -> bool:
    """Tell whether the judge might cancel a clue as the word's family. A bot cannot ask it."""
    clue = bare(clue)
    return any(
        clue[:_SAME_START] in part or part[:_SAME_START] in clue or clue[:-1] == part[:-1]
        for part in _PARTS.findall(bare(word))
        if len(part) > 2
    )


class Meaning(NamedTuple):
    """What some text is taken for: the form under which it is listed, and its vector."""

    form: str
    vector: int | None  # a word that was added to a table after the vectors were made has none


class Pack(NamedTuple):
    """Those of a pack's words that are known, with their vectors, and where each listed form is among them."""

    words: list[str]
    vectors: list[int]
    scales: list[list[int]]  # each word's points, by its distance from a clue
    places: dict[str, list[int]]
    by_folded: dict[str, str]


class Associations:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.deck = tuple(facts.word for facts in vocabulary.words)
        self.words = list(filter(is_one_word, self.deck))
        self._stemmer = Stemmer.Stemmer(vocabulary.language, 0)
        self._read_vectors(vocabulary)
        self._checked_clues = {fold(facts.word): facts.associations for facts in vocabulary.words}
        self._clues: dict[str, list[str]] = defaultdict(list)
        self._by_spelling: dict[str, dict[str, int]] = defaultdict(dict)
        self._by_stem: dict[str, dict[str, int]] = defaultdict(dict)
        self._read_tables((*vocabulary.words, *vocabulary.wider_words))
        self.pack = lru_cache(maxsize=8)(self._pack)

    def _read_vectors(self, vocabulary: Vocabulary) -> None:
        """Index the vectors. Where words share a spelling or a stem, the commonest, which comes first, has it."""
        words, bits = vocabulary.vectors.words, vocabulary.vectors.bits
        size = len(bits) // max(1, len(words))
        self._width = 8 * size
        self._scale = [_points(self._width // 2 - distance) for distance in range(self._width + 1)]
        # A word that no table lists would lose to any that one does, so for it nearness stands in for a listed link.
        self._unlisted_scale = [points + max(0, points - _FAINT_LINK) for points in self._scale]
        self._vectors = {word: int.from_bytes(bits[n * size : (n + 1) * size]) for n, word in enumerate(words)}
        self._forms_by_spelling = {bare(word): word for word in reversed(words)}
        self._forms_by_stem = {stem: word for word in reversed(words) for stem in self._stems(word)}

    def _read_tables(self, tables: Sequence[WordFacts]) -> None:
        links = [(fold(facts.word), fold(clue)) for facts in tables for clue in facts.associations]
        for word, clue in links:
            self._learn(clue, word, LISTED, SAME_STEM)
            self._learn(word, clue, LISTED_BACKWARDS, LISTED_BACKWARDS)
            self._clues[word].append(clue)
        # The commonest words of a language are not all fit for a classroom, so a bot says only those of the tables.
        listed = dict.fromkeys(word for link in links for word in link)
        self._sayable = [word for word in listed if word in self._vectors and is_one_word(word)]
        self._sayable_vectors = [self._vectors[word] for word in self._sayable]

    def _stems(self, word: str) -> tuple[str, str]:
        """Stem a word with its accents and without. A stemmer's endings have accents, so the two may differ."""
        return bare(self._stemmer.stemWord(word)), self._stemmer.stemWord(bare(word))

    def _learn(self, clue: str, word: str, as_spelt: int, by_stem: int) -> None:
        entries = [(self._by_spelling[bare(clue)], as_spelt)]
        entries += [(self._by_stem[stem], by_stem) for stem in self._stems(clue)]
        for words, weight in entries:
            words[word] = max(weight, words.get(word, 0))

    def _form(self, word: str) -> str | None:
        """Find the known form of one folded word, whatever its accents or its ending."""
        if word in self._vectors:
            return word
        if form := self._forms_by_spelling.get(bare(word)):
            return form
        first, second = self._stems(word)
        return self._forms_by_stem.get(first) or self._forms_by_stem.get(second)

    def meaning(self, text: str) -> Meaning | None:
        """Look up a word, or a term such as "solar system", which is a blend of its parts if half of them are known."""
        if (text := fold(text)) in self._clues:
            return Meaning(text, self._vectors.get(text))
        if form := self._form(text):
            return Meaning(form, self._vectors[form])
        parts = _PARTS.findall(text)
        parts = [part for part in parts if len(part) > _LONGEST_LINK_WORD] or parts
        forms = [form for part in parts if (form := self._form(part))]
        if not forms or 2 * len(forms) < len(parts):
            return None
        return Meaning(forms[0] if len(forms) == 1 else text, self._blend([self._vectors[form] for form in forms]))

    def _blend(self, vectors: Sequence[int]) -> int:
        """Take a run of bits from each vector. A word is as near to the blend as it is to them on average."""
        run = self._width // len(vectors)
        return sum(vector & (((1 << run) - 1) << n * run) for n, vector in enumerate(vectors))

    def percent_known(self, words: Sequence[str]) -> int:
        """Say how much of a pack is known. A long one is sampled evenly, since every new session asks."""
        sample = words[:: 1 + len(words) // _SAMPLE]
        return 100 * sum(self.meaning(word) is not None for word in sample) // len(sample)

    def _pack(self, words: tuple[str, ...]) -> Pack:
        pack = Pack([], [], [], {}, {fold(word): word for word in words})
        for word in words:
            if meaning := self.meaning(word):
                pack.places.setdefault(meaning.form, []).append(len(pack.words))
                pack.words.append(word)
                pack.vectors.append(meaning.vector or 0)  # all bits clear is no nearer to a clue than chance
                pack.scales.append(self._scale if meaning.form in self._clues else self._unlisted_scale)
        return pack

    def _nearest(self, vector: int) -> list[str]:
        distances = zip(_distances(vector, self._sayable_vectors), self._sayable, strict=True)
        return [word for _, word in heapq.nsmallest(3 * CLUES_PER_WORD, distances)]

    def clues_for(self, word: str) -> Sequence[str]:
        """List the clues worth giving for a word. There are none for a word that is not known."""
        if checked := self._checked_clues.get(fold(word)):
            return list(filter(is_one_word, checked))[1:]  # somebody else will write the most obvious
        if (meaning := self.meaning(word)) is None:
            return ()
        nearest = self._nearest(meaning.vector) if meaning.vector else ()
        by_stem: dict[str, str] = {}  # two forms of one word would cancel each other
        for clue in (*self._clues.get(meaning.form, ()), *nearest):
            if is_one_word(clue) and not _look_related(clue, word):
                by_stem.setdefault(self._stems(clue)[0], clue)
        return list(by_stem.values())[:CLUES_PER_WORD]

    def _shortlist(self, clues: Sequence[int], pack: Pack) -> Iterable[int]:
        """Give the places in the pack that are worth comparing with each clue. A long pack is sifted in one pass."""
        places = range(len(pack.words))
        if len(places) <= _SHORTLIST or not clues:
            return places[:_SHORTLIST]
        distances = list(_distances(self._blend(clues), pack.vectors))
        return sorted(places, key=distances.__getitem__)[:_SHORTLIST]

    def evidence(self, clues: Sequence[str], pack: Pack) -> dict[str, int]:
        """Give the pack's likelier words the points that the clues say for each. Unrelated clues say about 0."""
        listed: Counter[int] = Counter()
        for clue in map(fold, clues):
            first, second = self._stems(clue)
            by_stem = self._by_stem.get(first, {}) | self._by_stem.get(second, {})
            for form, weight in (by_stem | self._by_spelling.get(bare(clue), {})).items():
                listed.update(dict.fromkeys(pack.places.get(form, ()), weight))
        vectors = [meaning.vector for meaning in map(self.meaning, clues) if meaning and meaning.vector]
        points = dict.fromkeys(self._shortlist(vectors, pack), 0) | listed
        candidates, scales = [pack.vectors[place] for place in points], [pack.scales[place] for place in points]
        by_clue = [map(getitem, scales, _distances(vector, candidates)) for vector in vectors]
        totals = map(sum, zip(points.values(), *by_clue, strict=True))
        return {pack.words[place]: total for place, total in zip(points, totals, strict=True)}


def _points(agreeing: int) -> int:
    """Score the bits that agree beyond chance. Past a clear link they add little, so that all the clues must fit."""
    return min(agreeing, _CLEAR_LINK + (agreeing - _CLEAR_LINK) // 5)


def _distances(vector: int, others: Iterable[int]) -> Iterable[int]:
    """Count the bits in which a vector differs from each other one."""
    return map(int.bit_count, map(vector.__xor__, others))


_BY_LANGUAGE: dict[str, Associations] = {}


def associations(vocabulary: Vocabulary) -> Associations:
    """Return a language's associations. They are cached by its code, since a vocabulary is slow to hash."""
    known = _BY_LANGUAGE.get(vocabulary.language)
    if known is None or known.vocabulary is not vocabulary:
        known = _BY_LANGUAGE[vocabulary.language] = Associations(vocabulary)
    return known
