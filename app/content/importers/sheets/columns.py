"""Which column of a question table holds what, as its header or the caller says."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import get_args

from app.content.importers.lexicon import key, keys
from app.content.importers.options import LETTERS
from app.content.importers.result import Role, excerpt
from app.content.importers.sheets.rows import MAX_COLUMNS
from app.engine.messages import Message
from app.engine.text import fold

_ASIDE = re.compile(r"\([^()]{2,}\)|\(s\)|\s[-–—]\s.{3,}|^\d{1,2}\.\s(?=\w{3})|(?<![\d])0(?=\d)", re.DOTALL | re.I)
_LONGEST_HEADING = 150
_ROLES_OF_TOPICS: dict[str, Role] = {
    "unused": "skip",
    "aside": "skip",
    "media": "image",
    "type": "type",
    "tags": "tags",
    "explanation": "explanation",
    "option": "option",
    "options": "option",
    "wrong": "wrong",
    "answer": "answer",
    "right": "answer",
    "question": "question",
}


@dataclass
class Columns:
    """The role of each column that is known. One that is absent here is unknown, and is not read."""

    roles: dict[int, Role]
    header: Sequence[str] = ()
    places: dict[int, int] = field(default_factory=dict)
    """By column: the place, from 0, of the option that its heading labels."""
    tool: str = "template"
    is_truth_grid: bool = False
    """Whether the options are the columns True and False, and a cross in one is the answer."""

    def having(self, role: Role) -> list[int]:
        return sorted(column for column, each in self.roles.items() if each == role)

    def options(self) -> list[int | None]:
        """The options' columns by letter. A letter that no column has is None."""
        columns = self.having("option") or self.having("wrong")
        by_place = {self.places[column]: column for column in columns if column in self.places}
        if columns and len(by_place) == len(columns):
            return [by_place.get(place) for place in range(max(by_place) + 1)]
        return [*columns]

    def read(self) -> list[int]:
        return [column for role in ("question", "answer", "option", "wrong") for column in self.having(role)]

    def is_header(self) -> bool:
        """Does the row name two of a question's three parts?"""
        parts = (self.having("question"), len(self.having("option")) > 1 or self.having("wrong"), self.having("answer"))
        return sum(map(bool, parts)) > 1

    def unknown(self) -> list[int]:
        return [column for column, cell in enumerate(self.header[:MAX_COLUMNS]) if cell and column not in self.roles]


def check_roles(written: str) -> list[Role]:
    """Read `columns=`, such as `skip,question,option,option,answer`. Raises ValueError for roles that cannot work."""
    known: dict[str, Role] = {role: role for role in get_args(Role)}
    names = [name.strip().lower() or "skip" for name in written.split(",")]
    if unknown := [name for name in names if name not in known]:
        raise ValueError(
            Message(
                '"{role}" is not a role of a column; use {roles}.',
                reason="column_role_unknown",
                role=excerpt(unknown[0]),
                roles=list(known),
            )
        )
    is_mixed = "wrong" in names and ("option" in names or names.count("answer") != 1)
    if names.count("question") != 1 or is_mixed or len(names) > MAX_COLUMNS:
        raise ValueError(
            Message(
                "Name one column as question. Name the options as option, or the right one as answer and the "
                "others as wrong.",
                reason="column_roles_unusable",
            )
        )
    return [known[name] for name in names]


def heading(cell: str) -> str:
    """The key of a header cell, without asides such as `(optional)` and `- max 75 characters`."""
    return key(_ASIDE.sub("", fold(cell)).replace("#", " number")) if len(cell) <= _LONGEST_HEADING else ""


@cache
def _meanings() -> dict[str, tuple[str, int | None]]:
    """Each heading's topic, and the place from 0 of the option that it labels."""
    meanings: dict[str, tuple[str, int | None]] = {
        word: (topic, None) for topic in _ROLES_OF_TOPICS for word in keys(topic)
    }
    for place, letter in enumerate(LETTERS):
        for label in (letter, str(place + 1)):
            for word in {"", *keys("option"), *keys("answer"), *keys("answer_label")}:
                for name in (word + label, label + word, f"{word}number{label}"):
                    meanings.setdefault(name, ("option", place))
            for word in keys("wrong"):
                meanings[word + label] = ("wrong", place)
    return meanings


def named_columns(cells: Sequence[str]) -> Columns:
    """Return the roles that a row's cells name, as if it were a header."""
    headings = [heading(cell) if cell else "" for cell in cells[:MAX_COLUMNS]]
    columns = Columns({}, cells)
    by_topic: defaultdict[str, list[int]] = defaultdict(list)
    for column, name in enumerate(headings):
        topic, place = _meanings().get(name, ("", None))
        if topic and not (topic == "option" and place in columns.places.values()):
            by_topic[topic].append(column)
            columns.roles[column] = _ROLES_OF_TOPICS[topic]
            if place is not None:
                columns.places[column] = place
    if not columns.roles:
        return columns
    if not columns.having("answer") and (truths := _truth_columns(headings)):
        by_topic["option"], columns.places = truths, {}
        columns.roles = {at: role for at, role in columns.roles.items() if role != "option"}
        columns.roles |= dict.fromkeys(truths, "option")
        columns.is_truth_grid = True
    answers = by_topic["right"] + by_topic["answer"]
    options = [column for column in by_topic["option"] if column in columns.places] or by_topic["option"]
    if by_topic["wrong"] and len(options) < 2:
        options = []
    elif not options and by_topic["right"] and len(by_topic["answer"]) > 1:
        options = by_topic["answer"]
    # Of "Question" and "Question text", the first is a number or a title.
    for column in (*by_topic["question"][:-1], *answers[1:], *by_topic["option"], *by_topic["wrong"] * bool(options)):
        del columns.roles[column]
    columns.roles |= dict.fromkeys(options, "option")
    columns.tool = _tool(columns, headings)
    return columns


def _truth_columns(headings: list[str]) -> list[int]:
    for at, (first, second) in enumerate(pairwise(headings)):
        if first in {*keys("true"), "a"} and second in keys("false"):
            return [at, at + 1]
    return []


def _tool(columns: Columns, headings: list[str]) -> str:
    """The tool whose import template this is. Those with numbered options always answer by number."""
    if columns.having("wrong"):
        return "gimkit"
    if {"questiontext", "questiontype", "option1", "timeinseconds"} <= set(headings):
        return "quizizz"
    if {"questionnumber", "questiontext", "answer1", "timelimit"} <= set(headings):
        return "blooket"
    if {"question", "answer1"} <= set(headings) and (
        "timelimit" in headings or any(key(cell).endswith("characters") for cell in columns.header[:MAX_COLUMNS])
    ):
        return "kahoot"
    return "template"
