"""Matches a written answer to an option: by its letter, its number from 1, or its text."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Literal

from app.content.importers.lexicon import keys, phrases, plain_words
from app.content.importers.result import SkippedItem, excerpt, several_answers
from app.content.importers.tables import MAX_CELL
from app.engine.messages import Message
from app.engine.text import fold

MatchKind = Literal["letter", "number", "text"]
LETTERS = "abcdefghij"
_NUMERAL = re.compile(r"[+-]?[0-9]{1,15}(?:[.,][0-9]{1,2})?")
_LABEL = re.compile(r"(?:([^\W\d]{2,20}?)[ _]?)?\(?(?:([a-j])|([0-9]{1,2})(?:[.,]0++)?)[.):]?")
_LABEL_AND_TEXT = re.compile(r"\(?([a-j])[.):] ?(.+)")


def matches(answer: str, options: Sequence[str]) -> dict[MatchKind, int]:
    """The option that the answer names, by each way of reading it that names one."""
    found: dict[MatchKind, int] = {}
    answer, options = answer[:MAX_CELL], [option[:MAX_CELL] for option in options]
    written = _comparable(answer)
    if label := _LABEL.fullmatch(written):
        word, letter, number = label.groups()
        index = LETTERS.index(letter) if letter else int(number) - 1
        named = not word or "".join(plain_words(word)) in keys("option") | keys("answer")
        if named and 0 <= index < len(options) and options[index]:
            found["letter" if letter else "number"] = index
    if same := _with_text(answer, options):
        if len({options[index] for index in same}) == 1:
            found["text"] = same[0]
    elif both := _LABEL_AND_TEXT.fullmatch(written):
        index = LETTERS.index(both.group(1))
        if index in _with_text(both.group(2), options):
            found["letter"] = index
    return found


def no_match_error(answer: str, options: Sequence[str]) -> SkippedItem:
    """Return the error that says why an answer names no option."""
    if not answer:
        return SkippedItem(
            "no_answer",
            Message("The answer is missing; write the letter of the right option.", reason="answer_missing"),
        )
    labels = [word for word in plain_words(answer[:MAX_CELL]) if word not in phrases("around_labels")]
    if len(labels) == 1 and answer.isupper() and list(labels[0]) == sorted(set(labels[0])):
        labels = list(labels[0])
    valid = {*LETTERS[: len(options)], *map(str, range(1, len(options) + 1))}
    if len(valid.intersection(labels)) > 1 and set(labels) <= valid | {"e"}:
        return several_answers()
    return SkippedItem(
        "unknown_answer",
        Message(
            'The answer "{answer}" does not name one of the options; write the letter of the right one.',
            reason="answer_unknown",
            answer=excerpt(answer),
        ),
    )


def _comparable(text: str) -> str:
    return " ".join(fold(text).split())


def _with_text(answer: str, options: Sequence[str]) -> list[int]:
    """Return the options whose text is the answer.

    The closest kind of match wins, so that options which differ only in case stay apart.
    """
    if not answer:
        return []
    if answer in options:
        return [index for index, option in enumerate(options) if option == answer]
    written = _loose(answer)
    return [index for index, option in enumerate(options) if option and _loose(option) == written]


def _loose(text: str) -> str | Decimal:
    if _NUMERAL.fullmatch(text):
        return Decimal(text.replace(",", "."))
    # Not `fold`, under which 2² is 22.
    return " ".join(text.casefold().split()).removesuffix(".")
