"""The things of one bowl, indexed by every way to write their names and traits."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from app.engine.judge import Thing
from app.judge.notes.amounts import Amount
from app.judge.notes.copies import Copies
from app.judge.notes.grammar import Role
from app.judge.notes.lexicon import SHADE, SIZE, Fit, Lexicon
from app.judge.notes.other_names import other_names, without_origin
from app.judge.notes.phrases import MAX_WORDS, PhraseTrie, Word, essential
from app.judge.notes.tokens import Token, TokenType
from app.judge.notes.typos import SHORTEST

_POSSESSIVE = re.compile(r"['’]s\b")
_LONGEST_KNOWN_PHRASE = 3
# These keep the largest bowl that a pack can hold quick to index and to search.
_LONGEST_ANALYSED_ALIAS = 5
_MAX_ALIAS_LETTERS = 2000
_MAX_WORDS_FOR_TYPOS = 400
_MAX_WORDS_WITH_SYNONYMS = 1200
# A rough measure of the memory that an index holds, fitted to what tracemalloc reports.
_BYTES_PER_BOWL = 80_000
_BYTES_PER_NODE = 900
_BYTES_PER_CHARACTER = 10


@dataclass(slots=True)
class OwnMeaning:
    """What a phrase means in this bowl: things by their index, and traits that the lexicon lacks."""

    things: dict[int, Fit] = field(default_factory=dict)
    traits: set[str] = field(default_factory=set)


class Trait(NamedTuple):
    """A thing's trait. Any of its `parts` earns it: "red and white" has two. A shade alone does not."""

    text: str
    parts: frozenset[str]
    shades: frozenset[str]


class Bowl:
    def __init__(self, things: Sequence[Thing], lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._grammar = lexicon.grammar
        self.phrases = PhraseTrie(lexicon.grammar, OwnMeaning)
        self.by_object: dict[str, dict[int, Fit]] = {}
        """For each built-in object, the things that are one (`SYNONYM`) or a kind of one (`LOOSE`)."""
        self.name_words: list[set[str]] = [set() for _ in things]
        self.numbers: list[set[str]] = [set() for _ in things]
        self.amounts: dict[int, list[Amount]] = {}
        """What the things that are money are worth."""
        self.numbered: set[str] = set()
        """The words that a number follows in a name, as in "box 12"."""
        self.copies = Copies(things, traits_lead=not lexicon.grammar.head_first)
        self.spellings: dict[str, str] = {}
        self.trait_stems: dict[str, str] = {}
        for index, thing in enumerate(things):
            # People leave out the apostrophe of "Rubik's cube".
            for name in dict.fromkeys((thing.name, _POSSESSIVE.sub("s", thing.name))):
                self._add_name(index, name, Fit.EXACT)
        self.traits = [tuple(map(self._add_trait, thing.traits)) for thing in things]
        self._add_aliases(things)
        self.keys = [frozenset(key for trait in own for key in trait.parts | trait.shades) for own in self.traits]
        """Each thing's trait keys."""
        self.words = list(self.spellings)[:_MAX_WORDS_FOR_TYPOS]
        """Those that a typo may stand for: names first, then traits, then aliases."""
        self.estimated_bytes = (
            _BYTES_PER_BOWL
            + _BYTES_PER_NODE * self.phrases.node_count
            + _BYTES_PER_CHARACTER * sum(len("".join((each.name, *each.traits, *each.aliases))) for each in things)
        )

    @cached_property
    def typo_words(self) -> list[str]:
        """The words that a typo may stand for: the bowl's own, and built-in synonyms of its things and traits."""
        words = dict.fromkeys(self.words)
        for key in self.by_object:
            words.update(self._lexicon.words_of_object[key])
        for key in sorted(frozenset[str]().union(*self.keys)):
            words.update(self._lexicon.words_of_trait.get(key, {}))
        return [word for word in words if len(word) >= SHORTEST][:_MAX_WORDS_WITH_SYNONYMS]

    def traits_in_name(self, name: str) -> frozenset[str]:
        """Return the traits that a name implies. Whoever writes "rubber duck" has said what it is made of."""
        words = essential(self._grammar.tokenise(name, most=MAX_WORDS), self._grammar)
        senses = [phrases.get([word]) for word in words for phrases in (self._lexicon.phrases, self.phrases)]
        return frozenset(key for sense in senses if sense and len(words) > 1 for key in sense.traits)

    def name_holds(self, thing: int, readings: Sequence[str]) -> bool:
        """Is a word in one of the thing's names? Beside the rest of the name, a typo is plain to see."""
        words = self.name_words[thing]
        return not words.isdisjoint(readings) or any(
            len(typed) > 3 and process.extractOne(typed, words, scorer=OSA.distance, score_cutoff=1)
            for typed in readings[:1]
        )

    def holders(self, words: Sequence[Word]) -> frozenset[int]:
        """Return the things whose names have all these words, small words aside."""
        found = [
            frozenset[int]().union(*[self._things_by_word.get(reading, ()) for reading in word.readings])
            for word in words
            if word.role is Role.CONTENT
        ]
        return frozenset.intersection(*found) if found else frozenset()

    @cached_property
    def _things_by_word(self) -> dict[str, list[int]]:
        things: dict[str, list[int]] = {}
        for thing, words in enumerate(self.name_words):
            for word in words:
                things.setdefault(word, []).append(thing)
        return things

    def _tokens(self, text: str) -> list[Token]:
        tokens = self._grammar.tokenise(text, most=MAX_WORDS)
        words = (token for token in tokens if token.type is TokenType.WORD and not Amount.of(token.plain))
        self.spellings.update((token.plain, token.spelt) for token in words)
        return tokens

    def _add_aliases(self, things: Sequence[Thing]) -> None:
        """Index aliases, the shortest first, as those are what people write. Any left over count only as copies."""
        aliases = [(alias, index) for index, thing in enumerate(things) for alias in thing.aliases]
        letters = 0
        for alias, index in sorted(aliases, key=lambda pair: len(pair[0])):
            if (letters := letters + len(alias)) > _MAX_ALIAS_LETTERS:
                return
            if alias.count(" ") < _LONGEST_ANALYSED_ALIAS:
                self._add_name(index, alias, Fit.SYNONYM)
            else:
                self._add_phrase(essential(self._tokens(alias), self._grammar), index, Fit.SYNONYM)

    def _add_name(self, index: int, name: str, fit: Fit) -> None:
        written = self._tokens(name)
        tokens = [token for token in written if token.type in (TokenType.WORD, TokenType.NUMBER)] or written
        phrase = essential(tokens, self._grammar)
        if not phrase:
            return
        self.name_words[index].update(phrase)
        for word, number in pairwise(tokens):
            if number.type is TokenType.NUMBER:
                self.numbered.add(word.plain)
                self.numbers[index].add(number.plain)
        for variant in {phrase, essential(written, self._grammar), ("".join(phrase),)}:
            self._add_phrase(variant, index, fit)
        self._add_amounts(phrase, index)
        is_listed = self._link_to_objects(phrase, index, Fit.SYNONYM)
        if is_listed and (len(phrase) == 1 or phrase in self._lexicon.dealt_names):
            return  # its other names are all listed too
        if len(phrase) == 1:
            # Aliases are many, and are taken as they are written.
            for base in self._lexicon.bases(self.spellings.get(phrase[0], "")) if fit is Fit.EXACT else ():
                self._add_phrase([base], index, Fit.LOOSE)
                self._link_to_objects([base], index, Fit.LOOSE)
            return
        if len(phrase) == 2:
            self._add_phrase(phrase[::-1], index, Fit.SYNONYM)
        self._link_to_objects(without_origin(name, tokens, self._grammar), index, Fit.SYNONYM)
        for other, closeness in other_names(name, tokens, self._lexicon, is_listed):
            self._add_phrase(other, index, closeness)
            self._link_to_objects(other, index, closeness)

    def _add_amounts(self, phrase: Sequence[str], index: int) -> None:
        """Let a "£1 coin" answer to "£1", and to any word for a coin."""
        for word in phrase:
            if amount := Amount.of(word):
                self.amounts.setdefault(index, []).append(amount)
                self.numbers[index].add(amount.figure)
                self.name_words[index].update(self._grammar.amounts.words_for(amount))
                self._add_phrase([word], index, Fit.SYNONYM)
                self._link_to_objects([other for other in phrase if other != word], index, Fit.SYNONYM)

    def _add_phrase(self, phrase: Sequence[str], index: int, fit: Fit) -> None:
        things = self.phrases.add(phrase).things
        things[index] = max(fit, things.get(index, fit))

    def _link_to_objects(self, phrase: Sequence[str], index: int, fit: Fit) -> bool:
        meaning = self._lexicon.phrases.get(phrase)
        if not meaning or not meaning.objects:
            return False
        built_in = self._lexicon.spellings.get(phrase[0], "")
        if len(phrase) == 1 and self._lexicon.accents_matter(self.spellings.get(phrase[0], built_in), built_in):
            return False
        for key in meaning.own_objects():
            # A clothes brush is no kind of toothbrush, though both are a "brush".
            if fit is Fit.LOOSE and meaning.objects[key] < Fit.SYNONYM:
                continue
            things = self.by_object.setdefault(key, {})
            things[index] = max(fit, things.get(index, fit))
        return True

    def _add_trait(self, text: str) -> Trait:
        """Index a trait, whose pieces may be joined: "small and fluffy"."""
        tokens = self._tokens(text)
        runs = groupby(tokens, lambda token: self._grammar.role(token) in (Role.JOINER, Role.PAUSE))
        pieces = [list(run) for joins, run in runs if not joins]
        if not pieces or Role.NEGATION in map(self._grammar.role, tokens):
            pieces = [tokens]
        keys = frozenset[str]().union(*(self._add_piece(piece, text) for piece in pieces))
        shades = frozenset(key for key in keys if self._lexicon.dimensions.get(key) == SHADE)
        return Trait(text, keys - shades, shades) if keys - shades else Trait(text, keys, frozenset())

    def _add_piece(self, tokens: Sequence[Token], text: str) -> frozenset[str]:
        """Index one piece of a trait, and return its keys."""
        roles = list(map(self._grammar.role, tokens))
        whole = essential(tokens, self._grammar)
        negated = Role.NEGATION in roles
        telling = tuple(
            token.plain for token, role in zip(tokens, roles, strict=True) if role in (Role.CONTENT, Role.NUMBER)
        )
        keys, unknown = self._known_traits(whole if negated else telling)
        if unknown and not negated and len(keys) == 1 and self._lexicon.dimensions[min(keys)] not in (SHADE, SIZE):
            # "Neon green" is green, and a "chewed cap" is chewed; but "small holes" make nothing small.
            self.phrases.add(telling).traits.update(keys)
        elif unknown or not keys:
            # It is matched as a whole, by its own words.
            phrase = whole if negated else telling or whole
            key = "=" + (" ".join(phrase) or text)
            for variant in filter(None, (phrase, phrase[::-1], whole)):
                self.phrases.add(variant).traits.add(key)
            self.trait_stems.update((self._grammar.trait_stem(word), word) for word in phrase)
            return frozenset([key])
        return keys

    def _known_traits(self, words: Sequence[str]) -> tuple[frozenset[str], bool]:
        """The built-in traits among the words, and whether any other word is left over."""
        keys, unknown, place = set(), False, 0
        while place < len(words):
            if words[place] not in self._lexicon.phrases.words:
                unknown, place = True, place + 1
                continue
            for length in range(_LONGEST_KNOWN_PHRASE, 0, -1):
                meaning = self._lexicon.phrases.get(words[place : place + length])
                if meaning and meaning.traits:
                    keys.add(min(meaning.traits, key=meaning.traits.__getitem__))
                    break
            else:
                unknown = True
            place += length
        return frozenset(keys), unknown
