"""What a word is a form of, and what it is built from."""

from collections.abc import Iterator
from functools import lru_cache

import Stemmer  # type: ignore[import-not-found]

from app.judge.words.letters import bare
from app.judge.words.lexicon import CACHE_SIZE, COMMON, Lexicon
from app.judge.words.tables import Endings, Tables

# nation > national > nationalise > nationalisation
_GENERATIONS = 3
_SHORTEST_PREFIXED = 4
_SHORTEST_PART = 3
_RAREST_BASE = 2.4
# Almost any three letters are a rare word or an abbreviation.
_COMMON_IF_SHORT = 3.5
_FAR_COMMONER = 1.0


class Morphology:
    """Finds the lemmas, bases and compound parts of single folded words."""

    def __init__(self, language: str, lexicon: Lexicon, tables: Tables) -> None:
        self._lexicon = lexicon
        self._tables = tables
        self._language = language
        self.lemmas = lru_cache(maxsize=CACHE_SIZE)(self._lemmas)
        self._one_step = lru_cache(maxsize=CACHE_SIZE)(self._uninflect)
        self.bases = lru_cache(maxsize=CACHE_SIZE)(self._bases)
        self.ancestors = lru_cache(maxsize=CACHE_SIZE)(self._ancestors)
        self.parts = lru_cache(maxsize=CACHE_SIZE)(self._parts)

    def stem(self, word: str) -> str:
        """The Snowball stem. A stemmer is cheap to make, and one cannot be shared between threads."""
        try:
            return str(Stemmer.Stemmer(self._language, 0).stemWord(word))
        except KeyError:
            return word

    def are_false_friends(self, a: str, b: str) -> bool:
        """Are these two listed as different words, or forms of two such words?"""
        friends = self._tables.false_friends
        if not (of_a := {a} if a in friends else friends.keys() & self.lemmas(a)):
            return False
        of_b = {b} if b in friends else friends.keys() & self.lemmas(b)
        return of_a.isdisjoint(of_b) and any(not of_b.isdisjoint(friends[word]) for word in of_a)

    def is_regular_form_of(self, form: str, word: str) -> bool:
        """Does an ending rule lead from the form to the word? Unlike `lemmas`, this needs no list to know either."""
        if self._is_headword(form) or form in self._tables.roots or self._lexicon.lemma(word) not in (word, None):
            return False
        return any(
            bare(stem + new) == bare(word) and self._can_join(stem + new, ending)
            for stem, ending, replacements in self._tables.inflections.cuts(form)
            for new in replacements
        )

    def is_compound_of(self, compound: str, word: str) -> bool:
        """Is it the word joined to another? Looser than `parts`, since one half is known to be in play."""
        if len(word) < _SHORTEST_PART + (not self._tables.free_compounds) or self._is_listed(compound):
            return False
        rests = {compound.removeprefix(word), compound.removesuffix(word)} - {compound}
        # Where compounds are few, an inflected rest is there by chance: "presidente" holds no "dente".
        is_part = self._lexicon.in_use if self._tables.free_compounds else self._is_common_headword
        return any(len(rest) > _SHORTEST_PART and is_part(rest) for rest in rests)

    def _lemmas(self, word: str) -> frozenset[str]:
        """The word, and every word that it may be an inflection of."""
        friends = self._tables.false_friends
        strangers = friends.get(word) or friends.get(self._lexicon.lemma(word) or word, ())
        if strangers and word not in friends:
            strangers = tuple(set(strangers).difference(self._likelier_lemmas(word)))
        nearest = self._one_step(word).difference(strangers)
        # A second step leads from a plural through its singular to the masculine or the infinitive.
        further = (self._one_step(form) for form in nearest if form not in friends)
        return nearest.union(*further).difference(strangers) | {word}

    def _likelier_lemmas(self, word: str) -> list[str]:
        """The regular lemmas that are far commoner than the dictionary's, which files "singing" under "singe"."""
        least = self._lexicon.frequency(self._lexicon.lemma(word) or word) + _FAR_COMMONER
        regular = self._strip(word, self._tables.inflections, loosely=False)
        return [lemma for lemma in regular if self._lexicon.frequency(lemma) >= least]

    def _uninflect(self, word: str) -> frozenset[str]:
        tables = self._tables
        found = {self._lexicon.lemma(word) or word, *tables.lemmas.get(word, ())}
        if word not in tables.roots:
            found.update(self._strip(word, tables.inflections, loosely=False))
            found.update(self._strip(word, tables.short_inflections, loosely=False))
            if not self._is_headword(word):
                found.update(self._strip(word, tables.weak_inflections, loosely=False))
        return frozenset(found)

    def _ancestors(self, word: str) -> frozenset[str]:
        """The word's lemmas, the words that they derive from, and so on."""
        found = {word} if word in self._tables.roots else set(self.lemmas(word))
        found.update(self._tables.lemmas.get(word, ()))
        # An inflection derives through its lemma: its own ending is no suffix.
        latest = found - {word} if self._is_inflected(word) and len(found) > 1 else found
        for _ in range(_GENERATIONS):
            latest = {base for member in latest for base in self.bases(member)} - found
            found |= latest
        return frozenset(found)

    def _bases(self, word: str) -> frozenset[str]:
        """The words that this one is one affix away from. The tables overrule the rules."""
        tables = self._tables
        if self._is_listed(word):
            return frozenset(tables.bases.get(word, ()))
        found = {
            *self._strip(word, tables.suffixes, loosely=True),
            *self._strip(word, tables.long_stem_suffixes, loosely=True),
        }
        # "reporter" and "reports" come from "report", not from "porter" and "ports".
        is_derived = any(map(self._is_headword, found)) or self._is_inflected(word)
        if not is_derived and word.startswith(tables.prefixes):
            rests = (word[len(prefix) :] for prefix in tables.prefixes if word.startswith(prefix))
            found.update(filter(self._takes_prefix, rests))
        return frozenset(found.difference(tables.false_friends.get(word, ()), [word]))

    def _parts(self, word: str) -> frozenset[str]:
        """The lemmas of the two words that a compound joins."""
        tables = self._tables
        found: set[str] = set()
        if self._is_listed(word):
            return frozenset()
        for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):
            start, end = word[:cut], word[cut:]
            if not self._lexicon.frequency(end):
                continue
            if start in tables.compound_starts:
                is_compound = len(end) > _SHORTEST_PART and self._lexicon.in_use(end)
            else:
                is_compound = tables.free_compounds and self._is_part(start) and self._is_part(end)
            if is_compound:
                found |= self.lemmas(start) | self.lemmas(end)
        return frozenset(found - tables.small_words)

    def _is_listed(self, word: str) -> bool:
        tables = self._tables
        return any(form in tables.roots or form in tables.bases for form in (word, self._lexicon.lemma(word)))

    def _is_part(self, word: str) -> bool:
        rarest = _COMMON_IF_SHORT if len(word) == _SHORTEST_PART else COMMON
        return self._lexicon.frequency(word) >= rarest and self._lexicon.in_use(word)

    def _is_base(self, word: str) -> bool:
        frequency = self._lexicon.frequency(word)
        if frequency < _RAREST_BASE or word in self._tables.small_words:
            return False
        if len(word) <= _SHORTEST_PART:
            return frequency >= _COMMON_IF_SHORT and self._is_headword(word)
        # The dictionary files some nouns under a verb, so a common form may be a base too.
        return self._is_headword(word) or (frequency >= COMMON and self._lexicon.in_use(word))

    def _takes_prefix(self, word: str) -> bool:
        shortest = _SHORTEST_PREFIXED if self._is_headword(word) else _SHORTEST_PREFIXED + 2
        return len(word) >= shortest and self._is_base(word)

    def _is_inflected(self, word: str) -> bool:
        return self._lexicon.lemma(word) not in (word, None) and word not in self._tables.bases

    def _is_headword(self, word: str) -> bool:
        """The dictionary files some nouns and adjectives under a verb, so the tables' lemmas count too."""
        return self._lexicon.lemma(word) == word or word in self._tables.headwords

    def _is_common_headword(self, word: str) -> bool:
        return self._lexicon.frequency(word) >= COMMON and self._is_headword(word)

    def _can_join(self, base: str, ending: str) -> bool:
        return not any(join.search(f"{base}+{ending}") for join in self._tables.impossible_joins)

    def _strip(self, word: str, endings: Endings, *, loosely: bool) -> Iterator[str]:
        """The words left by replacing an ending. `loosely` lets the stem's letters and accents change."""
        for stem, ending, replacements in endings.cuts(word):
            found = [
                stem + new for new in replacements if self._is_base(stem + new) and self._can_join(stem + new, ending)
            ]
            if loosely and not any(base != word and self._is_common_headword(base) for base in found):
                found += self._with_changed_stem(stem, replacements)
            yield from found

    def _with_changed_stem(self, stem: str, replacements: list[str]) -> list[str]:
        """The bases whose stem is spelt differently: "infernal" is from "infierno"."""
        return [
            base
            for changed in (stem, *self._tables.stem_changes.apply_each(bare(stem)))
            for new in replacements
            for base in self._lexicon.with_accents(changed + new)
            if base != stem + new and self._is_base(base) and self._is_headword(base)
        ]
