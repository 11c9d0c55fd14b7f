"""Gathers each name of a note with the traits that were written with it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, takewhile, zip_longest

from app.judge.notes.bowl import Bowl
from app.judge.notes.chunks import Chunk, Kind
from app.judge.notes.fragments import Fragment, NameFinder, split
from app.judge.notes.grammar import Role
from app.judge.notes.lexicon import COLOUR, Fit, Lexicon
from app.judge.notes.raw_entry import RawEntry
from app.judge.notes.sharing import share_traits

_ATTACHING = (Role.LINK, Role.WITH)
_WORDS_OF_A_NAME = (Kind.NAME, Kind.DESCRIPTION)


class EntryReader:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._grammar = lexicon.grammar
        self._dimensions = lexicon.dimensions
        self._colours = frozenset(key for key, each in lexicon.dimensions.items() if each == COLOUR)

    def read(self, chunks: Sequence[Chunk], bowl: Bowl) -> list[RawEntry]:
        fragments = split(chunks)
        finder = NameFinder(self._grammar, bowl, self._colours, fragments)
        previous = None
        for fragment in fragments:
            finder.settle(fragment, previous)
            previous = next((each for each in reversed(fragment.chunks) if each.kind is Kind.NAME), previous)

        for fragment, following in pairwise(fragments):
            self._rejoin_colours(fragment, following)
        entries = self._gather(fragments, bowl)
        share_traits(entries, self._grammar, self._dimensions)
        return [each for entry in entries for each in self._spread(entry)]

    def _gather(self, fragments: Sequence[Fragment], bowl: Bowl) -> list[RawEntry]:
        entries: list[RawEntry] = []
        waiting: list[Chunk] = []
        opened_by = Role.STOP  # the separator before what is waiting
        looking_ahead = self._looking_ahead(fragments)
        for fragment, ahead, following in zip_longest(fragments, looking_ahead, fragments[1:]):
            if fragment.of_kind(Kind.NAME):
                found = self._entries_of(fragment, bowl)
                found[0].take(waiting)
                found[0].opened_by = opened_by if waiting else fragment.opened_by
                entries += found
                waiting = []
            elif not fragment.describes_something():
                continue
            elif len(entries) > 1 and not entries[-1].is_several and self._closes_a_list(fragment):
                entries[-1].take(fragment.chunks)
            elif entries and self._is_another(fragment, entries[-1]):
                entries.append(RawEntry(entries[-1].name, fragment.chunks[0].start, fragment.chunks[-1].end))
                entries[-1].take(fragment.chunks)
            elif ahead or waiting or not entries or self._suits_next(fragment, entries[-1], following):
                opened_by = opened_by if waiting else fragment.opened_by
                waiting += fragment.chunks
            else:
                entries[-1].take(fragment.chunks)
        if waiting:
            entries.append(RawEntry(None, waiting[0].start, waiting[-1].end))
        return entries

    def _rejoin_colours(self, fragment: Fragment, following: Fragment) -> None:
        """Move a colour to the next fragment where it opens a pair.

        In "green button red and white ball", the red is the ball's.
        """
        if following.opened_by is not Role.JOINER or not following.of_kind(Kind.NAME):
            return
        colours = [*fragment.chunks[-3:], following.chunks[0]]
        shape = [Kind.TRAIT, Kind.NAME, Kind.TRAIT, Kind.TRAIT]
        if [each.kind for each in colours] == shape and all(each.traits & self._colours for each in colours[2:]):
            following.chunks.insert(0, fragment.chunks.pop())

    def _suits_next(self, fragment: Fragment, last: RawEntry, following: Fragment | None) -> bool:
        """Do these traits belong to the next name?

        In "large torch, small, pink eraser", the torch has its size already.
        """
        if self._grammar.head_first or following is None or following.opened_by is not Role.PAUSE:
            return False
        if following.chunks[0].kind is not Kind.TRAIT or not following.of_kind(Kind.NAME):
            return False
        own = self._dimensions_of(fragment) - {COLOUR}
        return bool(own & set(map(self._dimension, last.traits)) - self._dimensions_of(following))

    def _dimensions_of(self, fragment: Fragment) -> set[str]:
        return {self._dimension(fragment.chunks[place].traits) for place in fragment.of_kind(Kind.TRAIT)}

    def _looking_ahead(self, fragments: Sequence[Fragment]) -> list[bool]:
        """Which fragments without a name begin the next entry, as in "red and white striped ball"?"""
        ahead = [False] * len(fragments)
        reaches_name = False
        for place in reversed(range(len(fragments))):
            fragment = fragments[place]
            names = fragment.of_kind(Kind.NAME)
            opener = fragment.chunks[0]
            if names:
                leading = fragment.chunks[: names[0]]
                reaches_name = any(each.kind in (Kind.TRAIT, Kind.DESCRIPTION) for each in leading)
                joined = fragment.opened_by is Role.JOINER and not self._grammar.head_first
            elif reaches_name and opener.role not in _ATTACHING:
                starts_entry = fragment.opened_by is Role.STOP or opener.role is Role.ARTICLE
                ahead[place] = starts_entry or joined
                joined = joined and fragment.opened_by is Role.JOINER
            else:
                reaches_name = False
            if fragment.opened_by is Role.STOP or opener.role is Role.ARTICLE:
                reaches_name = False
        return ahead

    def _closes_a_list(self, fragment: Fragment) -> bool:
        """Does the fragment describe the names before it, as in "a sock and a glove, both orange"?"""
        return any(each.word in self._grammar.both or each.word in self._grammar.all for each in fragment.chunks)

    def _is_another(self, fragment: Fragment, last: RawEntry) -> bool:
        """Does the fragment stand for a second of the last thing, as in "a red button and a green one"?"""
        if last.count > 1 or not any(each.word in self._grammar.another for each in fragment.chunks):
            return False
        return not self._dimensions_of(fragment).isdisjoint(map(self._dimension, last.traits))

    def _dimension(self, trait: frozenset[str]) -> str:
        return min((self._dimensions.get(key, "") for key in trait), default="")

    def _entries_of(self, fragment: Fragment, bowl: Bowl) -> list[RawEntry]:
        chunks = fragment.chunks
        names = fragment.of_kind(Kind.NAME)
        leading = self._traits_lead(fragment, names)
        cuts = [0, *(self._cut(chunks, left, right, leading) for left, right in pairwise(names)), len(chunks)]
        entries = []
        for place, (start, end) in zip(names, pairwise(cuts), strict=True):
            entry = RawEntry(chunks[place], chunks[place].start, chunks[place].end)
            entry.take(chunks[start:end])
            chunks[place].things = chunks[place].things or self._named_in_part(chunks[start:end])
            entry.ruled_out = self._ruled_out(chunks[place], chunks[start:end], bowl)
            entry.ruled_out |= self._misnumbered(chunks[place : place + 2], bowl)
            entry.ruled_out |= self._of_other_amounts(chunks[place], chunks[start:end], bowl)
            entry.count = self._count(chunks[start:place], chunks[place], bowl)
            entries.append(entry)
        return entries

    def _named_in_part(self, chunks: Sequence[Chunk]) -> dict[int, Fit]:
        """Return the one thing whose name has all of an entry's words, unless they name another object.

        "Birthday" is the birthday candle, and "birthday card" is not. A "pencil" is no pencil pot.
        """
        words = [each for each in chunks if each.kind in _WORDS_OF_A_NAME and each.role is not Role.PLACEHOLDER]
        if all(each.one_word and self._lexicon.is_common_object(each.readings) for each in words):
            return {}
        holders = frozenset.intersection(*(each.holders for each in words))
        return dict.fromkeys(holders, Fit.LOOSE) if len(holders) == 1 else {}

    def _count(self, leading: Sequence[Chunk], name: Chunk, bowl: Bowl) -> int:
        number = next((each.word for each in reversed(leading) if each.role is Role.NUMBER), "")
        # In "1 key 2 button" the digits number the list.
        if number.isdigit() and name.word in bowl.phrases.words:
            return 1
        return self._grammar.counts.get(number, 1)

    def _ruled_out(self, name: Chunk, chunks: Sequence[Chunk], bowl: Bowl) -> frozenset[int]:
        """Return the things that a qualifier excludes: "ticket" may be the bus ticket, but "train ticket" is not."""
        kinds = [
            each.readings
            for each in takewhile(lambda each: each.role is not Role.WITH, chunks)
            if each.kind is Kind.DESCRIPTION and each.role is Role.LINK and each.word not in self._grammar.modifiers
        ]
        return frozenset(
            thing
            for thing, fit in name.things.items()
            if fit < Fit.SYNONYM and not all(bowl.name_holds(thing, kind) for kind in kinds)
        )

    @staticmethod
    def _misnumbered(chunks: Sequence[Chunk], bowl: Bowl) -> frozenset[int]:
        """Return the things that have another number. A "box 13" is not "box 12", though a "box" may be."""
        name, after = chunks[0], chunks[-1]
        if not name.one_word or not after.word.isdigit():
            return frozenset()
        return frozenset(
            thing for thing in name.things if bowl.numbers[thing] and after.word not in bowl.numbers[thing]
        )

    def _of_other_amounts(self, name: Chunk, chunks: Sequence[Chunk], bowl: Bowl) -> frozenset[int]:
        """Return the things that are worth another sum. "10 euro" is no "£1 coin", though a "coin" may be."""
        words = [word for each in chunks for word in (each.word, *each.later_words)]
        priced = name.things.keys() & bowl.amounts.keys()
        return frozenset(thing for thing in priced if self._grammar.amounts.contradict(words, bowl.amounts[thing]))

    def _traits_lead(self, fragment: Fragment, names: Sequence[int]) -> bool:
        """In a list without separators, does this writer put traits before their names?"""
        traits = [place for place in fragment.of_kind(Kind.TRAIT) if not fragment.follows(place, *_ATTACHING)]
        opens = bool(traits) and traits[0] < names[0]
        closes = bool(traits) and traits[-1] > names[-1]
        return opens if opens != closes else not self._grammar.head_first

    @staticmethod
    def _cut(chunks: Sequence[Chunk], left: int, right: int, leading: bool) -> int:
        """Return where, between two names, the second entry begins."""
        cut = left + 1
        for place in range(left + 1, right):
            if chunks[place].role in (Role.ARTICLE, Role.NUMBER) and chunks[place - 1].role not in _ATTACHING:
                return place
            if chunks[place].role in _ATTACHING:
                cut = min(place + 2, right)
        return cut if leading else right

    def _spread(self, entry: RawEntry) -> list[RawEntry]:
        """Split a plural entry: "two buttons, red and green" is a red one and a green one, if the bowl has two."""
        if entry.name is None or len(entry.things()) < 2:
            return [entry]
        by_dimension: dict[str, list[frozenset[str]]] = {}
        for trait in entry.traits:
            by_dimension.setdefault(self._dimension(trait), []).append(trait)
        count = entry.count
        if count == 1 and entry.name.inflected and any(len(traits) == 2 for traits in by_dimension.values()):
            count = 2
        shared = [trait for traits in by_dimension.values() if len(traits) != count for trait in traits]
        dealt = [traits for traits in by_dimension.values() if len(traits) == count]
        return [
            replace(entry, traits=shared + [traits[turn] for traits in dealt])
            for turn in range(min(count, len(entry.things())))
        ]
