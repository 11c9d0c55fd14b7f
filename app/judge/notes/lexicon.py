"""The built-in names and traits of one language, as phrases to look for."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from app.engine.vocabulary import ObjectTerms, Vocabulary
from app.judge.notes.amounts import Amount
from app.judge.notes.grammar import Grammar
from app.judge.notes.phrases import PhraseTrie, essential
from app.judge.notes.tokens import plain
from app.judge.words import WordJudge

# The dimensions that the rules of marking know by name.
COLOUR, SHADE, PATTERN, SIZE = "colour", "shade", "pattern", "size"


class Fit(IntEnum):
    """How closely some words name an object."""

    BORROWED = 1
    """Another object's own name: "cup" for a trophy."""
    LOOSE = 2
    """One word of a longer name: "ball" for a ping-pong ball."""
    SYNONYM = 3
    EXACT = 4


@dataclass(slots=True)
class Meaning:
    """The keys of what a phrase can mean. Each trait's rank is lower, the more usual the phrase is for it."""

    objects: dict[str, Fit] = field(default_factory=dict)
    traits: dict[str, int] = field(default_factory=dict)

    def own_objects(self) -> list[str]:
        """Return the keys of the objects that the phrase names best."""
        best = max(self.objects.values(), default=Fit.EXACT)
        return [key for key, fit in self.objects.items() if fit is best]


class Lexicon:
    def __init__(self, vocabulary: Vocabulary, grammar: Grammar, words: WordJudge) -> None:
        self._words = words
        self.spellings: dict[str, str] = {}
        self.grammar = grammar
        self.phrases = PhraseTrie(grammar, Meaning)
        self.dimensions = {trait.key: trait.dimension for trait in vocabulary.traits}
        self.trait_words: set[str] = set()
        self.object_words: set[str] = set()
        self.words_of_object: dict[str, dict[str, None]] = {}
        self.words_of_trait: dict[str, dict[str, None]] = {}
        self.concrete = frozenset(plain(facts.word) for facts in vocabulary.words)
        """The word game's words: things in their own right, and so never a typo for another."""
        self.familiar = frozenset(plain(word) for facts in vocabulary.words for word in facts.associations)
        names = {self._phrase(terms.name) for terms in vocabulary.objects}
        self.dealt_names = frozenset(self._phrase(terms.name) for terms in vocabulary.objects if terms.dealt)
        self._name_of = {terms.key: terms.name for terms in vocabulary.objects}
        for terms in vocabulary.objects:
            self._add_object(terms, names)
        for trait in vocabulary.traits:
            for rank, form in enumerate(trait.forms):
                phrase = self._phrase(form)
                self.phrases.add(phrase).traits.setdefault(trait.key, rank)
                if len(phrase) == 1:
                    self.trait_words.add(phrase[0])
                    self.words_of_trait.setdefault(trait.key, {})[phrase[0]] = None

    def stands_for(self, word: str) -> tuple[str, ...]:
        """Return what an emoji shows, or what an amount is paid with. Each name is joined into one word."""
        amount = Amount.of(word)
        names = [self._name_of.get(key, "") for key in amount.objects] if amount else self.grammar.emoji.get(word, [])
        return tuple("".join(essential(self.grammar.tokenise(name), self.grammar)) for name in names if name)

    def is_common_object(self, readings: Sequence[str]) -> bool:
        """Is a word an object in its own right, and no brand? "Pencil" is, and "petri" and "airpods" are not."""
        names = [self.spellings.get(word, word) for word in readings if word in self.object_words]
        return any(map(self._words.is_in_dictionary, names))

    def bases(self, spelt: str, besides: Container[str] = ()) -> list[str]:
        """What a word is a plural or diminutive of. A real word must be related: "biglietto" is no "biglia"."""
        bases = [base for base in self.grammar.bases(plain(spelt)) if base not in besides]
        if not bases or not self._words.is_word(spelt):
            return bases
        return [base for base in bases if self._is_related(spelt, self.spellings.get(base, base))]

    def name_one_object(self, word: str, lemma: str) -> bool:
        """Do a word and its lemma name the same object?

        If so, the word has the lemma's other senses too: "tapones" are corks or earplugs.
        """
        one, other = self.phrases.get([word]), self.phrases.get([lemma])
        return bool(one and other and not other.traits and one.objects.keys() & other.objects.keys())

    def accents_matter(self, one: str, other: str) -> bool:
        """Are two spellings of the same letters different words, as "moño" and "mono" are?"""
        return (
            one != other
            and self._words.is_word(one)
            and self._words.is_word(other)
            and not self._words.check_guess(one, other).same
        )

    def _is_related(self, spelt: str, base: str) -> bool:
        verdict = self._words.compare(spelt, base)
        return verdict.same and verdict.reason != "misspelling"

    def _phrase(self, text: str) -> tuple[str, ...]:
        tokens = self.grammar.tokenise(text)
        for token in tokens:
            self.spellings.setdefault(token.plain, token.spelt)
        return essential(tokens, self.grammar)

    def _add_object(self, terms: ObjectTerms, names: set[tuple[str, ...]]) -> None:
        name = self._phrase(terms.name)
        for phrase in (name, *map(self._phrase, terms.forms)):
            if phrase == name:
                fit = Fit.EXACT
            elif len(phrase) == 1 and phrase[0] in name:
                fit = Fit.LOOSE
            else:
                fit = Fit.BORROWED if phrase in names else Fit.SYNONYM
            self.phrases.add(phrase).objects.setdefault(terms.key, fit)
            self.phrases.add(["".join(phrase)]).objects.setdefault(terms.key, fit)
            self.words_of_object.setdefault(terms.key, {}).update(dict.fromkeys(phrase))
            if len(phrase) == 1:
                self.object_words.add(phrase[0])
