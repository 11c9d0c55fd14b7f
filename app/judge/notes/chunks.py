"""Groups a note's words into names, traits, small words and the unknown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from app.judge.notes.bowl import Bowl, OwnMeaning
from app.judge.notes.copies import Copy
from app.judge.notes.grammar import Role
from app.judge.notes.lexicon import Fit, Lexicon, Meaning
from app.judge.notes.phrases import Word

_SEPARATORS = (Role.STOP, Role.PAUSE, Role.JOINER)


class Kind(Enum):
    NAME = auto()
    TRAIT = auto()
    NAME_OR_TRAIT = auto()
    """Such as "cork", until its neighbours settle it."""
    UNKNOWN = auto()
    DESCRIPTION = auto()
    """Harmless, and worth nothing."""
    SMALL = auto()


@dataclass(slots=True)
class Chunk:
    kind: Kind
    role: Role
    word: str
    readings: tuple[str, ...]
    """Of its first word."""
    start: int
    end: int
    things: dict[int, Fit] = field(default_factory=dict)
    """What it can name in the bowl."""
    traits: frozenset[str] = frozenset()
    """The keys of the traits that it can mean."""
    inside: list[frozenset[str]] = field(default_factory=list)
    """Traits that interrupt a name."""
    implied: list[frozenset[str]] = field(default_factory=list)
    """Traits that are part of a name, as in "rubber duck". They contradict nothing."""
    one_word: bool = True
    inflected: bool = False
    """It is a thing's name, but perhaps in the plural."""
    later_words: tuple[str, ...] = ()
    holders: frozenset[int] = frozenset()
    """The things whose names have its words, as "Petri dish" has "petri"."""

    @property
    def is_separator(self) -> bool:
        return self.kind is Kind.SMALL and self.role in _SEPARATORS


def chunk(words: Sequence[Word], lexicon: Lexicon, bowl: Bowl) -> Iterator[Chunk]:
    """Group words into chunks from the left, taking the longest phrase: "key ring" is not "key"."""
    place = 0
    while place < len(words):
        found, place = _chunk_at(words, place, lexicon, bowl)
        yield found


def copied(copy: Copy, bowl: Bowl) -> list[Chunk]:
    """Return the chunks of an exact copy: the whole entry as one name, between two stops."""
    thing, label, numbers = copy.readings[0]
    things = {
        other: Fit.EXACT if label == bowl.copies.names[other] else Fit.SYNONYM
        for other, labels in enumerate(bowl.copies.labels)
        if label in labels
    }
    name = Chunk(Kind.NAME, Role.CONTENT, label, (), copy.start, copy.end, things, one_word=False)
    name.inside = [frozenset([key]) for number in numbers for key in sorted(bowl.traits[thing][number].parts)]
    name.implied = [bowl.traits_in_name(label)]
    before, after = (Chunk(Kind.SMALL, Role.STOP, "", (), place, place) for place in (copy.start, copy.end))
    return [before, name, after]


def _chunk_at(words: Sequence[Word], place: int, lexicon: Lexicon, bowl: Bowl) -> tuple[Chunk, int]:
    word = words[place]
    token = word.token
    built_in = list(lexicon.phrases.find(words, place))
    own = list(bowl.phrases.find(words, place))
    ends = {found.end for found in built_in} | {found.end for found in own}
    if not ends or (ends == {place + 1} and _is_verb(words, place)):
        if word.role is not Role.CONTENT:
            kind = Kind.SMALL
        elif lexicon.grammar.describes(token.plain) or len(token.plain) == 1 or token.opens_aside:
            kind = Kind.DESCRIPTION
        else:
            kind = Kind.UNKNOWN
        holders = frozenset() if kind is Kind.SMALL else bowl.holders([word])
        return Chunk(kind, word.role, token.plain, word.in_phrase, token.start, token.end, holders=holders), place + 1

    spans = [(found.end, found.skipped) for found in built_in] + [(found.end, found.skipped) for found in own]
    end, skipped = max(spans, key=lambda span: (span[0], -len(span[1])))
    meanings = [found.sense for found in built_in if found.end == end]
    own_meanings = [found.sense for found in own if found.end == end]
    one_word = end == place + 1
    things = _things(meanings, own_meanings, bowl, word if one_word else None)
    traits = _traits(meanings, own_meanings)
    if things or any(meaning.objects for meaning in meanings):
        kind = Kind.NAME_OR_TRAIT if traits else Kind.NAME
    else:
        kind = Kind.TRAIT
    role = word.role if one_word else Role.CONTENT
    found = Chunk(
        kind,
        role,
        token.plain,
        word.in_phrase,
        token.start,
        words[end - 1].token.end,
        things,
        traits,
        one_word=one_word,
        later_words=tuple(each.token.plain for each in words[place + 1 : end]),
        holders=frozenset() if traits else bowl.holders(words[place:end]),
    )
    own_words = bowl.phrases.words
    found.inflected = token.plain not in own_words and not own_words.isdisjoint(word.in_phrase)
    joined = all(each.joined for each in built_in if each.end == end)
    if not one_word and not (joined and all(each.joined for each in own if each.end == end)):
        for inner in range(place, end):
            if words[inner].is_trait:
                listed = found.inside if inner in skipped else found.implied
                listed.append(_traits_of_word(words[inner], lexicon, bowl))
    return found, end


def _is_verb(words: Sequence[Word], place: int) -> bool:
    """Is a word that is both a filler and a name a filler here, as in "I saw a key"?

    It is among other fillers, and before an article.
    """
    if words[place].role is not Role.FILLER:
        return False
    before = words[place - 1] if place else None
    if before and (before.role is Role.ARTICLE or before.is_trait):
        return False
    after = words[place + 1].role if place + 1 < len(words) else None
    return after is Role.ARTICLE or (before is not None and before.role is Role.FILLER and after is not None)


def _traits(meanings: Sequence[Meaning], own_meanings: Sequence[OwnMeaning]) -> frozenset[str]:
    return frozenset().union(*(each.traits for each in meanings), *(each.traits for each in own_meanings))


def _traits_of_word(word: Word, lexicon: Lexicon, bowl: Bowl) -> frozenset[str]:
    return _traits(
        [meaning for reading in word.readings if (meaning := lexicon.phrases.get([reading]))],
        [own for reading in word.readings if (own := bowl.phrases.get([reading]))],
    )


def _things(
    meanings: Sequence[Meaning], own_meanings: Sequence[OwnMeaning], bowl: Bowl, only_word: Word | None
) -> dict[int, Fit]:
    fits = [pair for own in own_meanings for pair in own.things.items()]
    for meaning in meanings:
        for key, fit in meaning.objects.items():
            for index, kinship in bowl.by_object.get(key, {}).items():
                # A house key is a key, but "car key" does not name it.
                if kinship is Fit.SYNONYM or (fit >= Fit.SYNONYM and (only_word or fit is Fit.EXACT)):
                    # "Bottle" is only part of "water bottle", which leaves room for "bottle of wine".
                    name = bowl.name_words[index]
                    partial = only_word and len(name) > 1 and not name.isdisjoint(only_word.readings)
                    fits.append((index, min(fit, Fit.LOOSE if partial else kinship)))
    return dict(sorted(fits))
