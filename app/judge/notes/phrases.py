"""A trie of known phrases, and the search for them in a note."""

from collections.abc import Callable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from app.judge.notes.grammar import Grammar, Role
from app.judge.notes.tokens import Token

Sense = TypeVar("Sense")

MAX_WORDS = 12
"""A longer name is known by its first words."""
_MAX_SKIPPED = 6
# Small words that a phrase may hold unlisted, each after certain others: "senza IL tappo", "no TENÍA pilas".
_MAY_FOLLOW = {Role.ARTICLE: (Role.WITH, Role.NEGATION, Role.FILLER), Role.FILLER: (Role.NEGATION, Role.FILLER)}


class Word(NamedTuple):
    """A token of a note, with the known words that it may stand for."""

    token: Token
    role: Role
    readings: tuple[str, ...]
    """As a name or trait on its own."""
    in_phrase: tuple[str, ...]
    """Within a longer name, where its lemmas are safe too."""
    is_trait: bool


class PhraseMatch(NamedTuple, Generic[Sense]):
    sense: Sense
    end: int
    skipped: tuple[int, ...]
    """Where traits interrupt the name, as in "caja roja de cerillas"."""
    joined: bool = False
    """It is one word, typed as two."""


class _Node(Generic[Sense]):
    __slots__ = ("next", "sense")

    def __init__(self) -> None:
        self.next: dict[str, _Node[Sense]] = {}
        self.sense: Sense | None = None


def essential(tokens: Sequence[Token], grammar: Grammar) -> tuple[str, ...]:
    """A phrase without its links and articles, which people leave out or swap."""
    kept = [token for token in tokens if grammar.role(token) not in (Role.LINK, Role.ARTICLE)]
    return tuple(token.plain for token in (kept or tokens)[:MAX_WORDS])


class PhraseTrie(Generic[Sense]):
    def __init__(self, grammar: Grammar, blank: Callable[[], Sense]) -> None:
        self._head_first = grammar.head_first
        self._blank = blank
        self._root: _Node[Sense] = _Node()
        self.words: set[str] = set()
        self.node_count = 0

    def add(self, phrase: Sequence[str]) -> Sense:
        """Add a phrase, and return its sense for the caller to fill in."""
        node = self._root
        for word in phrase:
            if word not in node.next:
                node.next[word] = _Node()
                self.node_count += 1
            node = node.next[word]
        self.words.update(phrase)
        if node.sense is None:
            node.sense = self._blank()
        return node.sense

    def get(self, phrase: Sequence[str]) -> Sense | None:
        node = self._root
        for word in phrase:
            if word not in node.next:
                return None
            node = node.next[word]
        return node.sense

    def find(self, words: Sequence[Word], start: int) -> Iterator[PhraseMatch[Sense]]:
        """Every phrase that begins at `start`."""
        first = words[start]
        for reading in first.in_phrase:
            if node := self._root.next.get(reading):
                if node.sense is not None and reading in first.readings:
                    yield PhraseMatch(node.sense, start + 1, ())
                yield from self._extend(node, words, start + 1, ())
        if start + 1 < len(words) and first.role is Role.CONTENT:
            second = words[start + 1]
            # "tooth brush" for "toothbrush"; but "pen e" or "sal a" are two words.
            if second.role is Role.CONTENT or len(second.token.plain) > 2:
                is_noun = second.role is Role.CONTENT and not second.is_trait
                for reading in second.in_phrase if is_noun else second.readings[:1]:
                    node = self._root.next.get(first.token.plain + reading)
                    if node and node.sense is not None:
                        yield PhraseMatch(node.sense, start + 2, (), joined=True)

    def _extend(
        self, node: _Node[Sense], words: Sequence[Word], start: int, skipped: tuple[int, ...], was_linked: bool = False
    ) -> Iterator[PhraseMatch[Sense]]:
        if not node.next:
            return
        linked = False
        for place in range(start, min(start + _MAX_SKIPPED, len(words))):
            word = words[place]
            followed = False
            if linked or self._head_first or place == start:
                for reading in word.in_phrase:
                    if child := node.next.get(reading):
                        followed = True
                        if child.sense is not None:
                            yield PhraseMatch(child.sense, place + 1, skipped)
                        yield from self._extend(child, words, place + 1, skipped, was_linked or linked)
            if followed:
                return
            if word.role is Role.LINK or words[place - 1].role in _MAY_FOLLOW.get(word.role, ()):
                linked = True
            elif word.is_trait or (word.role is Role.JOINER and self._between_traits(words, place)):
                skipped += (place,)
            elif not ((linked or was_linked) and word.role is Role.ARTICLE):
                return

    @staticmethod
    def _between_traits(words: Sequence[Word], place: int) -> bool:
        return place + 1 < len(words) and words[place - 1].is_trait and words[place + 1].is_trait
