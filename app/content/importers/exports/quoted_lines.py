"""Reads the files of Spanish classroom games: one value a line, in single quotes."""

import re
from collections.abc import Iterator

from app.content.importers import answers
from app.content.importers.bank import Bank
from app.content.importers.decoding import filled_lines
from app.content.importers.result import SkippedItem
from app.engine.messages import Message

_QUESTION = re.compile(r"^[^\S\n]*+['‘’]PREGUNTA ?\d++ ?['‘’][^\S\n]*+$", re.IGNORECASE | re.MULTILINE)
_ABOUT_THE_FILE = re.compile(r"AUTOR/A:|TEMA:|Compatibilidad\b", re.IGNORECASE)
_STEM_LINES = 3
_VALUES = _STEM_LINES + 4 + 1


def is_quoted(text: str) -> bool:
    return bool(_QUESTION.search(text))


def read(text: str, bank: Bank) -> None:
    for line, values in _questions(text):
        with bank.item(line):
            # Some games put the author and topic after the last question.
            closing = values[_VALUES:]
            if len(values) < _VALUES or (closing and not _ABOUT_THE_FILE.match(closing[0])):
                raise SkippedItem(
                    "malformed",
                    Message(
                        "Give the question three lines of text ('' if empty), four options and the right letter.",
                        reason="quoted_lines_incomplete",
                    ),
                )
            *options, answer = values[_STEM_LINES:_VALUES]
            matches = answers.matches(answer, options)
            right = matches.get("letter", matches.get("number"))
            if right is None:
                raise answers.no_match_error(answer, options)
            bank.add(" ".join(filter(None, values[:_STEM_LINES])), options, [right])


def _questions(text: str) -> Iterator[tuple[int, list[str]]]:
    first = 0
    values: list[str] = []
    for number, line in filled_lines(text):
        if _QUESTION.match(line):
            if first:
                yield first, values
            first, values = number, []
        else:
            line = line.strip()
            is_enclosed = len(line) > 1 and line[0] in "'‘’" and line[-1] in "'‘’"
            values.append(line[1:-1].strip() if is_enclosed else line)
    if first:
        yield first, values
