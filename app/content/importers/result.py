"""What an import gives back: the content and what was left out, or one of two errors."""

from collections.abc import Iterable
from typing import Literal

from pydantic import SkipValidation

from app.content.packs import Objects, Questions, Words
from app.engine.messages import Message
from app.engine.model import Model

Kind = Literal["questions", "words", "objects"]
Code = Literal[
    "other_type",
    "no_question",
    "too_few_options",
    "too_many_options",
    "no_answer",
    "several_answers",
    "unknown_answer",
    "ambiguous_answer",
    "needs_media",
    "too_long",
    "bad_cell",
    "malformed",
    "duplicate",
    "invalid",
]


_Sentence = SkipValidation[str]  # a `Message`, of which validation would leave only the text


class Skipped(Model):
    """A question, word or object that was left out."""

    line: int
    """Where it starts, from 1. In a workbook, the row."""
    reason: _Sentence
    """What is wrong, and what to do about it."""
    code: Code
    """The kind of reason, for programs."""


class Imported(Model):
    """The usable part of a file."""

    format: str
    content: Questions | Words | Objects
    skipped: list[Skipped]
    warnings: list[_Sentence]


class UnusableFile(Exception):
    """Nothing in the file can be played."""

    def __init__(self, detail: str, skipped: Iterable[Skipped] = ()) -> None:
        super().__init__(detail)
        self.detail = detail
        self.skipped = list(skipped)


class FileTooLarge(Exception):
    """The file holds, or unpacks to, more than a pack can take."""

    def __init__(self, detail: str) -> None:
        super().__init__(detail)
        self.detail = detail


class SkippedItem(Exception):
    """Raised when one item cannot be used. The reader records it and goes on to the next."""

    def __init__(self, code: Code, reason: Message) -> None:
        super().__init__(code, reason)
        self.code = code
        self.reason = reason


def excerpt(text: str) -> str:
    """A short, printable piece of users' text, for a message to quote."""
    line = "".join(char for char in " ".join(text[:200].split()) if char.isprintable())
    return line if len(line) <= 40 else f"{line[:39]}…"


def other_type(name: str) -> SkippedItem:
    return SkippedItem(
        "other_type",
        Message(
            'This question is of the type "{type}"; rewrite it as multiple choice with one right option.',
            reason="other_question_type",
            type=excerpt(name),
        ),
    )


def several_answers() -> SkippedItem:
    return SkippedItem(
        "several_answers",
        Message("Several options are marked as right; keep one right option.", reason="several_right_options"),
    )


def needs_media() -> SkippedItem:
    return SkippedItem(
        "needs_media",
        Message(
            "This question needs a picture, sound or video; rewrite it so that text is enough.", reason="needs_media"
        ),
    )
