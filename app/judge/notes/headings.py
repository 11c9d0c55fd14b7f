"""Finds the traits that open a list: "red: key, cup", "two blue things, a lolly and a tack"."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from app.judge.notes.chunks import Chunk, Kind
from app.judge.notes.grammar import Grammar, Role

_COLON = re.compile(r"\s*:\s*")
_DASH = re.compile(r" *[-–—=]+ ")
_END_OF_LIST = re.compile(r"[\n;.]")
_END_OF_BLOCK = re.compile(r"\n\s*\n")


class Heading(NamedTuple):
    """Traits that go to the first `most` entries between two places, or to all of them."""

    traits: list[frozenset[str]]
    start: int
    end: int
    most: int | None = None


def take_headings(chunks: Sequence[Chunk], text: str, grammar: Grammar) -> tuple[list[Chunk], list[Heading]]:
    """Take the headings out of the chunks, and return the chunks that are left with the headings."""
    clauses = _clauses(chunks, text, grammar)
    kept: list[Chunk] = []
    headings: list[Heading] = []
    for place, clause in enumerate(clauses):
        following = next((each[0] for each in clauses[place + 1 : place + 3] if not each[0].is_separator), None)
        if heading := _heading(clause, following, text, grammar):
            if headings:
                headings[-1] = headings[-1]._replace(end=min(headings[-1].end, clause[0].start))
            headings.append(heading)
        else:
            kept += clause
    return kept, headings


def _clauses(chunks: Sequence[Chunk], text: str, grammar: Grammar) -> list[list[Chunk]]:
    clauses: list[list[Chunk]] = []
    for _, group in groupby(chunks, lambda chunk: chunk.is_separator):
        run = list(group)
        clauses.append(run[:1])
        for before, each in pairwise(run):
            if ":" in text[before.end : each.start] or _is_predicate(clauses[-1], grammar):
                clauses.append([])
            clauses[-1].append(each)
    return clauses


def _has_traits_and_no_name(clause: Sequence[Chunk]) -> bool:
    return any(each.traits for each in clause) and not any(each.kind in (Kind.NAME, Kind.UNKNOWN) for each in clause)


def _is_predicate(clause: Sequence[Chunk], grammar: Grammar) -> bool:
    """Is the clause traits and a plural verb, as at the start of "rojos eran el jabón y la taza"?"""
    return clause[-1].word in grammar.plural_verbs and _has_traits_and_no_name(clause)


def _heading(clause: Sequence[Chunk], following: Chunk | None, text: str, grammar: Grammar) -> Heading | None:
    if not _has_traits_and_no_name(clause):
        return None
    traits = [each.traits for each in clause if each.traits]
    end = clause[-1].end
    if colon := _COLON.match(text, end):
        # "Cork: small" is an entry.
        if any(each.things for each in clause) or (
            len(clause) == 1
            and clause[0].kind is not Kind.TRAIT
            and (following is None or following.kind is Kind.TRAIT)
        ):
            return None
        close = (_END_OF_BLOCK if "\n" in colon.group() else _END_OF_LIST).search(text, colon.end())
        return Heading(traits, end, close.start() if close else len(text))
    count = next((grammar.counts[each.word] for each in clause if each.word in grammar.counts), None)
    has_placeholder = any(each.role is Role.PLACEHOLDER for each in clause)
    is_label = (has_placeholder or clause[-1].word in grammar.another) and _DASH.match(text, end)
    if following and ((count and has_placeholder) or is_label or _is_predicate(clause, grammar)):
        close = _END_OF_LIST.search(text, end)
        return Heading(traits, end, close.start() if close else len(text), count)
    return None
