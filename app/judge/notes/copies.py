"""Finds the lines of a note that copy names and traits letter for letter, whatever those are made of."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from app.engine.judge import Thing

_LINE = re.compile(r"[^\n]+")
_BULLET = re.compile(r"\s*(?:[-–—•·*]|\d{1,2}[.)])\s*")
_GAP = re.compile(r"[\s,;:/().\-–—]*")
_SEPARATES = re.compile(r"[,;/.)]|\s[-–—]")
_MAX_STARTS = 150
"""Places of one note at which a copy is looked for."""
_MAX_STEPS = 2000
"""Places of one note at which one thing's name or trait is looked for."""


class Reading(NamedTuple):
    thing: int
    label: str
    """The name or alias."""
    traits: tuple[int, ...]


class Copy(NamedTuple):
    start: int
    end: int
    readings: list[Reading]


def _lower(text: str) -> str:
    """Lower the case and keep the length, so that places in the result are places in the text."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


def _stands_at(line: str, label: str, place: int) -> bool:
    end = place + len(label)
    return line.startswith(label, place) and not (label[-1].isalnum() and line[end : end + 1].isalnum())


def _gaps(line: str, place: int) -> range:
    """Where the next name or trait may begin, furthest first: it may itself begin with punctuation."""
    gap = _GAP.match(line, place, place + 8)
    return range(gap.end() if gap else place, place - 1, -1)


class Copies:
    def __init__(self, things: Sequence[Thing], *, traits_lead: bool) -> None:
        self.traits_lead = traits_lead
        self.names = [_lower(thing.name).strip() for thing in things]
        self.labels = [
            tuple(dict.fromkeys(filter(None, (name, *(_lower(alias).strip() for alias in thing.aliases)))))
            for name, thing in zip(self.names, things, strict=True)
        ]
        self.traits = [
            sorted(
                ((_lower(trait).strip(), number) for number, trait in enumerate(thing.traits) if trait.strip()),
                key=lambda pair: -len(pair[0]),
            )
            for thing in things
        ]
        self.openings = [
            (*labels, *(trait for trait, _ in traits)) for labels, traits in zip(self.labels, self.traits, strict=True)
        ]

    def find(self, text: str) -> list[Copy]:
        """The entries of each line that holds nothing but copies."""
        copies: list[Copy] = []
        search = _CopySearch(self)
        one_line = "\n" not in text.strip()
        for found in islice(_LINE.finditer(_lower(text)), _MAX_STARTS):
            offset, line = found.start(), found.group().rstrip()
            for start, end, readings in search.read_line(line, alone=one_line):
                copies.append(Copy(offset + start, offset + end, readings))
        return self._settled(copies)

    def _settled(self, copies: list[Copy]) -> list[Copy]:
        """Keep one reading of each copy.

        "Red ball" is the thing of that name, unless another entry names it and a ball is red.
        """
        taken: set[int] = set()
        for copy in sorted(copies, key=lambda copy: len(copy.readings)):
            best = max(
                copy.readings,
                key=lambda each: (each.thing not in taken, len(each.label), each.label == self.names[each.thing]),
            )
            taken.add(best.thing)
            copy.readings[:] = [best]
        return copies


class _CopySearch:
    """The search for copies in one note. Once it has used up its starts or steps, it finds no more."""

    def __init__(self, copies: Copies) -> None:
        self._copies = copies
        self._starts = 0
        self._steps = 0

    def read_line(self, line: str, *, alone: bool) -> list[Copy]:
        bullet = _BULLET.match(line)
        for start in (len(line) - len(line.lstrip()), *([bullet.end()] if bullet else ())):
            # In a list of bare names, "orange" is the fruit, though the ball before it is orange.
            listed = (alone and self._read_from(line, start, {}, bare=True)) or []
            if len({line[copy.start : copy.end] for copy in listed}) == len(listed) > 2:
                return listed
            if copies := self._read_from(line, start, {}, bare=False):
                return copies
        return []

    def _read_from(
        self, line: str, start: int, known: dict[int, list[Copy] | None], *, bare: bool
    ) -> list[Copy] | None:
        """The rest of the line as copies, each as long as it can be; None if it holds anything else."""
        if start in known or self._starts >= _MAX_STARTS or self._steps >= _MAX_STEPS:
            return known.get(start)
        self._starts += 1
        known[start] = None
        by_end: dict[int, list[Reading]] = {}
        for thing, openings in enumerate(self._copies.openings):
            if line.startswith(openings, start) and self._mentions(line, thing):
                for end, reading in self._readings(line, start, thing):
                    if not (bare and reading.traits):
                        by_end.setdefault(end, []).append(reading)
        for end in sorted(by_end, reverse=True):
            copy = Copy(start, end, by_end[end])
            for place in _gaps(line, end):
                rest: list[Copy] | None = [] if place == len(line) else None
                if rest is None and _SEPARATES.search(line, end, place):
                    rest = self._read_from(line, place, known, bare=bare)
                if rest is not None:
                    known[start] = [copy, *rest]
                    return known[start]
        return None

    def _readings(self, line: str, start: int, thing: int) -> Iterator[tuple[int, Reading]]:
        """Each way to read the thing from `start`, with where it ends."""
        labels = self._copies.labels[thing]
        for after, before in self._runs(line, start, thing, ()):
            for place in _gaps(line, after) if before else (start,):
                # In "torch, small, eraser" the size is not the eraser's.
                if start and _SEPARATES.search(line, after if self._copies.traits_lead else start, place):
                    continue
                # In "red: key, cup" it is not the key's alone.
                if ":" in line[after:place]:
                    continue
                for label in labels if self._opens(line, labels, place) else ():
                    if _stands_at(line, label, place):
                        for end, traits in self._runs(line, place + len(label), thing, before):
                            yield end, Reading(thing, label, traits)

    def _runs(self, line: str, end: int, thing: int, used: tuple[int, ...]) -> Iterator[tuple[int, tuple[int, ...]]]:
        """Yield ever longer runs of the thing's traits from here, the empty one first, each with where it ends."""
        while self._steps < _MAX_STEPS:
            yield end, used
            following = (
                (place + len(trait), (*used, number))
                for place in _gaps(line, end)
                if self._opens(line, self._copies.openings[thing], place)
                for trait, number in self._copies.traits[thing]
                if number not in used and _stands_at(line, trait, place)
            )
            if (found := next(following, None)) is None:
                return
            end, used = found

    def _mentions(self, line: str, thing: int) -> bool:
        """Is one of the thing's names in the line? Many things share a trait, so the others are passed over."""
        labels = self._copies.labels[thing]
        self._steps += len(labels)
        return any(label in line for label in labels)

    def _opens(self, line: str, labels: tuple[str, ...], place: int) -> bool:
        """Does any of the labels begin here?"""
        self._steps += 1
        return line.startswith(labels, place)
