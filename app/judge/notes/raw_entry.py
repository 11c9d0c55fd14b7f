"""An entry of a note, as it was written."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from app.judge.notes.chunks import Chunk, Kind
from app.judge.notes.grammar import Role
from app.judge.notes.lexicon import Fit

_MAX_TRAITS = 24
"""Of one entry. A thing has six at most."""


@dataclass(slots=True)
class RawEntry:
    """One entry, before it is marked."""

    name: Chunk | None
    start: int
    end: int
    traits: list[frozenset[str]] = field(default_factory=list)
    implied: list[frozenset[str]] = field(default_factory=list)
    count: int = 1
    ruled_out: frozenset[int] = frozenset()
    opened_by: Role | None = None
    """The separator before it, if it has one."""
    chunks: list[Chunk] = field(default_factory=list)

    @property
    def is_several(self) -> bool:
        """Does the entry name several things, as "two buttons" does, or "buttons" where the bowl has two?"""
        return self.count > 1 or bool(self.name and self.name.inflected and len(self.things()) > 1)

    def take(self, chunks: Sequence[Chunk]) -> None:
        self.chunks += chunks
        for each in chunks:
            self.start, self.end = min(self.start, each.start), max(self.end, each.end)
            if each.kind is Kind.TRAIT:
                self.add_traits([each.traits])
            self.traits.extend(each.inside)
            self.implied.extend(each.implied)

    def add_traits(self, traits: Iterable[frozenset[str]]) -> None:
        self.traits += islice(traits, max(0, _MAX_TRAITS - len(self.traits)))

    def things(self) -> dict[int, Fit]:
        things = self.name.things if self.name else {}
        things = {thing: fit for thing, fit in things.items() if thing not in self.ruled_out}
        if Fit.EXACT in things.values():
            return {thing: fit for thing, fit in things.items() if fit is not Fit.BORROWED}
        return things
