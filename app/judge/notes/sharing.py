"""Shares a list's closing traits among its names: "sock and glove, both red", "llave y botón rojos"."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, pairwise, takewhile

from app.judge.notes.chunks import Chunk, Kind
from app.judge.notes.grammar import Grammar, Role
from app.judge.notes.lexicon import PATTERN
from app.judge.notes.raw_entry import RawEntry


def share_traits(entries: Sequence[RawEntry], grammar: Grammar, dimensions: Mapping[str, str]) -> None:
    for place, entry in enumerate(entries):
        if entry.name is None or entry.is_several:
            continue
        tail = [each for each in entry.chunks if each.start >= entry.name.end]
        listed = _listed_before(entries, place)
        if shared := _traits_after(grammar.both, tail):
            others = list(islice(listed, 1))
        elif shared := _traits_after(grammar.all, tail):
            others = list(listed)
        elif entry.opened_by is Role.JOINER:
            shared = _traits_after(grammar.plural_verbs, tail) or _plural_traits(entry.name, tail, grammar, dimensions)
            others = list(takewhile(lambda other: not other.traits, listed)) if shared else []
        else:
            continue
        for other in others:
            other.add_traits(shared)


def _listed_before(entries: Sequence[RawEntry], place: int) -> Iterator[RawEntry]:
    """The earlier entries of the same line or sentence, the nearest first."""
    while place and entries[place].opened_by is not Role.STOP:
        place -= 1
        yield entries[place]


def _traits(chunks: Sequence[Chunk]) -> list[frozenset[str]]:
    return [each.traits for each in chunks if each.kind is Kind.TRAIT]


def _traits_after(words: frozenset[str], tail: Sequence[Chunk]) -> list[frozenset[str]]:
    """Return the traits after a word such as "both". In "con dos agujeros", that word only counts holes."""
    for place, (before, each) in enumerate(pairwise([None, *tail])):
        if each and each.word in words and not (before and before.role in (Role.LINK, Role.WITH)):
            return _traits(tail[place:])
    return []


def _plural_traits(
    name: Chunk, tail: Sequence[Chunk], grammar: Grammar, dimensions: Mapping[str, str]
) -> list[frozenset[str]]:
    """Return the plural adjectives that follow a singular name."""

    def is_shared(each: Chunk) -> bool:
        # "Taza rayas" has a noun for its pattern, which agrees with nothing.
        is_noun = PATTERN in map(dimensions.get, each.traits) and not grammar.describes(each.word)
        return each.kind is Kind.TRAIT and not is_noun and grammar.is_plural_beside(each.word, name.word)

    return _traits(list(takewhile(is_shared, tail)))
