"""Cuts a note at its separators, and settles which words of each fragment name something."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, takewhile

from app.judge.notes.amounts import Amount
from app.judge.notes.bowl import Bowl
from app.judge.notes.chunks import Chunk, Kind
from app.judge.notes.grammar import Grammar, Role
from app.judge.notes.tokens import is_emoji

_OPENERS = (Role.ARTICLE, Role.NUMBER)
_MAX_WORDS_IN_A_NAME = 3
_LONGEST_COMPLEMENT = 6


@dataclass(slots=True)
class Fragment:
    opened_by: Role
    chunks: list[Chunk] = field(default_factory=list)

    def of_kind(self, *kinds: Kind) -> list[int]:
        return [place for place, each in enumerate(self.chunks) if each.kind in kinds]

    def describes_something(self) -> bool:
        """Has it a trait, or else a description that goes on from the words before it?"""
        return bool(self.of_kind(Kind.TRAIT) or (self.of_kind(Kind.DESCRIPTION) and self.opened_by is not Role.STOP))

    def before(self, place: int) -> Chunk | None:
        """The chunk before this one, fillers aside."""
        for earlier in range(place - 1, max(place - 5, -1), -1):
            if self.chunks[earlier].role is not Role.FILLER or self.chunks[earlier].kind is not Kind.SMALL:
                return self.chunks[earlier]
        return None

    def follows(self, place: int, *roles: Role) -> bool:
        before = self.before(place)
        return before is not None and before.kind is Kind.SMALL and before.role in roles


def _is_content(chunk: Chunk) -> bool:
    return chunk.kind is not Kind.SMALL


def _is_trait(chunk: Chunk) -> bool:
    return chunk.kind is Kind.TRAIT


def split(chunks: Sequence[Chunk]) -> list[Fragment]:
    fragments = [Fragment(Role.STOP)]
    for each in chunks:
        last = fragments[-1]
        if not each.is_separator:
            last.chunks.append(each)
        elif last.chunks:
            fragments.append(Fragment(each.role))
        elif last.opened_by is not Role.STOP:
            last.opened_by = each.role
    return [fragment for fragment in fragments if fragment.chunks]


class NameFinder:
    """Decides which chunks are names, so that a fragment has one `NAME` for each entry and nothing undecided."""

    def __init__(self, grammar: Grammar, bowl: Bowl, colours: frozenset[str], fragments: Sequence[Fragment]) -> None:
        self._grammar = grammar
        self._bowl = bowl
        self._colours = colours
        names = [len(fragment.of_kind(Kind.NAME)) for fragment in fragments]
        self._separated = names.count(1) >= 2
        """Whether this writer puts separators between entries."""
        self._runs_on = not self._separated and max(names, default=0) > 1
        self._governed = False
        """Whether the last name followed a link of its own, as in "me acuerdo del coche, de la pera"."""

    def settle(self, fragment: Fragment, previous: Chunk | None) -> None:
        """Decide the kind of each chunk of a fragment. `previous` is the last name before it."""
        self._drop_negated(fragment)
        self._drop_portions(fragment)
        self._drop_complements(fragment, previous)
        self._settle_ambiguous(fragment, previous)
        self._merge_repeats(fragment)
        self._settle_unknown(fragment, previous)
        if names := fragment.of_kind(Kind.NAME):
            self._governed = any(
                each.role is Role.LINK for each in fragment.chunks[: names[0]] if not _is_content(each)
            )

    def _drop_negated(self, fragment: Fragment) -> None:
        for place, each in enumerate(fragment.chunks):
            if each.kind is Kind.SMALL and each.role is Role.NEGATION:
                denied = next((c for c in fragment.chunks[place + 1 : place + 5] if c.kind is not Kind.SMALL), None)
                # "Not sure" and "no sé" deny nothing.
                if denied and not (fragment.chunks[place + 1].role is Role.FILLER and denied.kind is Kind.NAME):
                    denied.kind = Kind.DESCRIPTION

    def _drop_portions(self, fragment: Fragment) -> None:
        """Reads "a piece of chalk" as chalk."""
        chunks = fragment.chunks
        for place, each in enumerate(chunks):
            if each.word not in self._grammar.portions or not each.one_word or each.things:
                continue
            link = next((c for c in chunks[place + 1 : place + 4] if c.kind is not Kind.TRAIT), None)
            if link and link.role is Role.LINK:
                after = chunks[place + 2 : place + 6]
                content = next((c for c in after if c.start > link.start and c.kind is not Kind.SMALL), None)
                if content and (content.kind is not Kind.TRAIT or not self._grammar.head_first):
                    each.kind, link.role = Kind.DESCRIPTION, Role.FILLER
            elif each.kind is Kind.UNKNOWN and any(c.kind is Kind.NAME for c in chunks[max(place - 1, 0) : place + 2]):
                each.kind = Kind.DESCRIPTION

    def _drop_complements(self, fragment: Fragment, previous: Chunk | None) -> None:
        """Turn a word after "of" or "with" into a description of the name before it: "funda de gafas", "de corcho"."""
        named = previous is not None and fragment.opened_by is not Role.STOP
        named = named and not (self._governed and fragment.chunks[0].role is Role.LINK)
        named = named and fragment.chunks[0].word not in self._grammar.partitives
        for place, each in enumerate(fragment.chunks):
            if each.kind is Kind.NAME_OR_TRAIT and fragment.follows(place, Role.LINK):
                each.kind = Kind.TRAIT
            elif named and each.kind is Kind.SMALL and each.role in (Role.LINK, Role.WITH):
                self._drop_complement(fragment.chunks[place + 1 : place + _LONGEST_COMPLEMENT], each.role)
            named = named or each.kind in (Kind.NAME, Kind.UNKNOWN, Kind.NAME_OR_TRAIT)

    def _drop_complement(self, following: Sequence[Chunk], opener: Role) -> None:
        """Turn one complement into a description, with its colour: "with a red tag", "con llavero rojo"."""
        has_article = bool(following) and following[0].role in _OPENERS
        words = list(takewhile(_is_content, dropwhile(lambda each: not _is_content(each), following)))
        if self._grammar.head_first:
            noun, traits = words[:1], list(takewhile(_is_trait, words[1:2])) if opener is Role.WITH else []
        else:
            traits = list(takewhile(_is_trait, words))
            noun = words[len(traits) : len(traits) + 1]
        if not noun or noun[0].kind not in (Kind.NAME, Kind.UNKNOWN):
            return
        known = noun[0].kind is Kind.NAME
        is_part = not self._grammar.parts.isdisjoint(noun[0].readings)
        if known and traits and not is_part and not has_article and not self._grammar.head_first:
            # "Ball with stripes key" is a list without separators.
            return
        noun[0].kind, noun[0].role = Kind.DESCRIPTION, Role.CONTENT if is_part else Role.LINK
        for each in traits:
            each.kind = Kind.DESCRIPTION
            if is_part:
                # A knife with a red handle is a red knife.
                each.implied.append(each.traits)

    def _has_trait(self, name: Chunk | None, trait: Chunk) -> bool:
        return name is not None and any(trait.traits & self._bowl.keys[thing] for thing in name.things)

    def _settle_ambiguous(self, fragment: Fragment, previous: Chunk | None) -> None:
        """Decide whether each ambiguous word is a name or a trait: "rubber" is an eraser, or a ball's material."""
        places = fragment.of_kind(Kind.NAME_OR_TRAIT)
        if not places:
            return
        chunks, head_first = fragment.chunks, self._grammar.head_first
        names, unknown = fragment.of_kind(Kind.NAME), fragment.of_kind(Kind.UNKNOWN)
        head_side_first = places if head_first else places[::-1]
        for place in sorted(head_side_first, key=lambda place: not chunks[place].things):
            each = chunks[place]
            rank = bisect(names, place)
            earlier = names[rank - 1] if rank else None
            later = names[rank] if rank < len(names) else None
            one_entry = len(names) == 1 and not self._runs_on
            noun = earlier if head_first else later
            one_entry = one_entry and (self._separated or noun in (place - 1, place + 1))
            if head_first and fragment.follows(place, Role.ARTICLE):
                is_name = True
            elif not names:
                is_name = self._names_alone(fragment, place, unknown, previous)
            elif noun is not None and one_entry and not self._opener_between(fragment, place, noun):
                is_name = False
            else:
                other = noun if noun is not None else later if head_first else earlier
                is_name = bool(each.things) and not self._has_trait(None if other is None else chunks[other], each)
            each.kind = Kind.NAME if is_name else Kind.TRAIT
            if is_name:
                names.insert(rank, place)

    @staticmethod
    def _opener_between(fragment: Fragment, one: int, other: int) -> bool:
        return any(each.role in _OPENERS for each in fragment.chunks[min(one, other) : max(one, other)])

    def _names_alone(self, fragment: Fragment, place: int, unknown: Sequence[int], previous: Chunk | None) -> bool:
        each = fragment.chunks[place]
        if unknown and (unknown[0] < place if self._grammar.head_first else unknown[-1] > place):
            return False
        if each.traits & self._colours and not each.things:
            return len(fragment.chunks) == place + 1 and fragment.follows(place, Role.ARTICLE)
        if fragment.chunks[0].role is Role.ARTICLE or not self._has_trait(previous, each):
            return True
        return bool(each.things) and (fragment.opened_by is Role.STOP or len(fragment.chunks) > 1)

    def _merge_repeats(self, fragment: Fragment) -> None:
        """Merge two adjacent names that are one: "mobile cellphone", "toy dinosaur", "pencil eraser"."""
        names = fragment.of_kind(Kind.NAME)
        if len(names) != 2 or names[1] != names[0] + 1:
            return
        head, modifier = (fragment.chunks[place] for place in (names if self._grammar.head_first else names[::-1]))
        if Amount.of(head.word) and Amount.of(modifier.word):
            return
        repeats = head.things.keys() & modifier.things.keys() and head.word != modifier.word
        if repeats or (modifier.one_word and modifier.word in self._grammar.modifiers):
            modifier.kind = Kind.DESCRIPTION
        elif head.one_word and head.word in self._grammar.modifiers and not head.things:
            head.kind = Kind.DESCRIPTION
        elif is_emoji(head.word) or is_emoji(modifier.word):
            return
        elif self._separated and not (head.things and modifier.things):
            modifier.kind, modifier.role = Kind.DESCRIPTION, Role.LINK

    def _settle_unknown(self, fragment: Fragment, previous: Chunk | None) -> None:
        chunks = fragment.chunks
        names, unknown = fragment.of_kind(Kind.NAME), fragment.of_kind(Kind.UNKNOWN)
        if len(names) > 1 or len(names) + len(unknown) > _MAX_WORDS_IN_A_NAME:
            # A list without separators. Each unknown word is an entry, or it would cost no place.
            for place in unknown:
                chunks[place].kind = Kind.NAME
        elif names:
            for place in unknown:
                self._settle_beside_name(fragment, place, names[0])
        elif unknown:
            for place in unknown:
                chunks[place].kind = Kind.DESCRIPTION
            chunks[unknown[0 if self._grammar.head_first else -1]].kind = Kind.NAME
        else:
            self._name_the_nameless(fragment, previous)

    def _settle_beside_name(self, fragment: Fragment, place: int, name: int) -> None:
        each = fragment.chunks[place]
        each.kind = Kind.DESCRIPTION
        if self._opener_between(fragment, place, name):
            if fragment.follows(place, *_OPENERS):
                each.kind = Kind.NAME
        elif self._grammar.head_first:
            in_sentence = any(other.role is Role.FILLER for other in fragment.chunks[:name])
            if place < name and not in_sentence:
                each.kind = Kind.NAME
            elif place == name + 1:
                each.role = Role.LINK
        elif place == name + 1:
            # A "pencil holder" is a holder.
            fragment.chunks[name].things = {}
        elif place < name and not any(other.kind is Kind.SMALL for other in fragment.chunks[place:name]):
            each.role = Role.LINK

    @staticmethod
    def _name_the_nameless(fragment: Fragment, previous: Chunk | None) -> None:
        """Makes an entry of "something red", and of "a pony", though it looks like an adjective."""
        for each in fragment.chunks:
            if each.role is Role.PLACEHOLDER:
                each.kind = Kind.NAME
                return
        alone = previous is None or fragment.opened_by is Role.STOP or fragment.chunks[0].role is Role.ARTICLE
        if alone and not any(each.role is Role.NEGATION for each in fragment.chunks):
            for each in fragment.chunks:
                if each.kind is Kind.DESCRIPTION and len(each.word) > 1:
                    each.kind = Kind.NAME
                    return
