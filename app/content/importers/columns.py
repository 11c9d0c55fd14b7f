"""Which column of a question table holds what, from its header row."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from app.content.importers.answers import LETTERS
from app.content.importers.lexicon import key, keys
from app.engine.text import fold

_ASIDE = re.compile(r"\([^()]{2,}\)|\(s\)|\s[-–—]\s.{3,}", re.DOTALL | re.IGNORECASE)
_LONGEST_HEADING = 150
MAX_COLUMNS = 64


@dataclass(frozen=True)
class Columns:
    question: int
    answer: int
    options: Sequence[int | None]
    """By letter, or the wrong options where `answer_is_option`."""
    answer_is_option: bool = False
    tool: str = "template"
    type: int | None = None
    media: Sequence[int] = ()
    unknown: dict[int, str] = field(default_factory=dict)
    width: int = 0

    def read(self) -> list[int]:
        return [self.question, self.answer, *(column for column in self.options if column is not None)]


def heading(cell: str) -> str:
    """The key of a header cell, without asides such as `(optional)` and `- max 75 characters`."""
    return key(_ASIDE.sub("", fold(cell)).replace("#", " number")) if len(cell) <= _LONGEST_HEADING else ""


@cache
def _roles() -> dict[str, tuple[str, int | None]]:
    """What each heading means, and the place from 0 of the option that it labels."""
    topics = ("unused", "media", "type", "option", "wrong", "answer", "right", "question")
    roles: dict[str, tuple[str, int | None]] = {word: (topic, None) for topic in topics for word in keys(topic)}
    for place, letter in enumerate(LETTERS):
        for label in (letter, str(place + 1)):
            for word in {"", *keys("option"), *keys("answer")}:
                roles[word + label] = roles[label + word] = roles[f"{word}number{label}"] = ("option", place)
            for word in keys("wrong"):
                roles[word + label] = ("wrong", place)
    return roles


def find_columns(cells: Sequence[str]) -> Columns | None:
    """Return the columns that a header row names, or None if it lacks a question, an answer or options."""
    headings = [heading(cell) if cell else "" for cell in cells[:MAX_COLUMNS]]
    if keys("question").isdisjoint(headings):
        return None
    by_role: defaultdict[str, list[int]] = defaultdict(list)
    labelled: dict[int, int] = {}
    for column, name in enumerate(headings):
        role, place = _roles().get(name, ("unknown" if name else "unused", None))
        if role != "option" or place is None:
            by_role[role].append(column)
        elif labelled.setdefault(place, column) != column:
            by_role["unknown"].append(column)
    answers = by_role["right"] + by_role["answer"]
    options: Sequence[int | None] = [labelled.get(place) for place in range(max(labelled, default=-1) + 1)]
    if not options and not by_role["wrong"]:
        options = by_role["option"] or answers[1:]
    if not answers or not (len(options) > 1 or by_role["wrong"]):
        return None
    # Of "Question" and "Question text", the first is a number or a title.
    *titles, question = by_role["question"]
    columns = Columns(
        question=question,
        answer=answers[0],
        options=sorted(by_role["wrong"], key=lambda column: _roles()[headings[column]][1] or 0) or options,
        answer_is_option=bool(by_role["wrong"]),
        tool=_tool(cells, headings, by_role),
        type=next(iter(by_role["type"]), None),
        media=by_role["media"],
        width=len(cells),
    )
    others = {*titles, *answers, *labelled.values(), *by_role["option"], *by_role["unknown"]}
    columns.unknown.update({column: cells[column] for column in sorted(others - set(columns.read()))})
    return columns


def missing_column(cells: Sequence[str]) -> str | None:
    """What a row lacks to be a header, if it has two of the three parts."""
    roles = [_roles().get(heading(cell), ("", None))[0] for cell in cells[:MAX_COLUMNS]]
    present = {
        "question": "question" in roles,
        "options": roles.count("option") > 1 or "wrong" in roles,
        "answer": "answer" in roles or "right" in roles,
    }
    lacking = [part for part, is_there in present.items() if not is_there]
    return lacking[0] if len(lacking) == 1 else None


def _tool(cells: Sequence[str], headings: list[str], by_role: dict[str, list[int]]) -> str:
    """The tool whose import template this is. Those with numbered options always answer by number."""
    if by_role["wrong"]:
        return "gimkit"
    if {"questiontext", "questiontype", "option1", "timeinseconds"} <= set(headings):
        return "quizizz"
    if {"questionnumber", "questiontext", "answer1", "timelimit"} <= set(headings):
        return "blooket"
    if {"question", "answer1"} <= set(headings) and (
        "timelimit" in headings or any(key(cell).endswith("characters") for cell in cells[:MAX_COLUMNS])
    ):
        return "kahoot"
    return "template"
