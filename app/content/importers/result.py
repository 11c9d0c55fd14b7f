"""What an import gives back: the content and what was left out, or one of two errors."""

from collections.abc import Iterable, Sequence
from typing import Literal

from pydantic import ConfigDict, SkipValidation

from app.content.packs import Objects, Questions, Words
from app.engine.examples import example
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
Role = Literal["skip", "question", "option", "answer", "wrong", "explanation", "tags", "image", "type"]


_Sentence = SkipValidation[str]  # a `Message`, of which validation would leave only the text


class Skipped(Model):
    """A question, word or object that was left out."""

    line: int
    """Where it starts, from 1. In a workbook, the row."""
    reason: _Sentence
    """What is wrong, and what to do about it."""
    code: Code
    """The kind of reason, for programs."""


class Column(Model):
    """A column of a table of questions, and what it was taken to hold."""

    model_config = example(index=0, header="Question", samples=["Which planet is the largest?"], role="question")

    index: int
    """From 0."""
    header: str
    """Empty where the table has none."""
    samples: list[str]
    """The start of its first few cells."""
    role: Role
    """`wrong` is a wrong option, in a table whose `answer` is the right option itself. `skip` is not read."""


class EmbeddedPicture(Model):
    """A question's picture, as the file has it. Nothing has decoded it yet."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    question: int
    """An index into the questions."""
    line: int
    data: bytes


class Imported(Model):
    """The usable part of a file."""

    format: str
    content: Questions | Words | Objects
    skipped: list[Skipped]
    warnings: list[_Sentence]
    columns: list[Column] = []
    """Those of the first table of questions, if the file has one."""
    pictures: list[EmbeddedPicture] = []
    """Their questions have no `image` until `with_images` gives them one."""

    def with_images(self, outcomes: Sequence[str | Message]) -> "Imported":
        """Take for each picture its address, or a `Message` that says why it has none and leaves its question out."""
        assert isinstance(self.content, Questions)
        questions, skipped = dict(enumerate(self.content.questions)), [*self.skipped]
        for picture, outcome in zip(self.pictures, outcomes, strict=True):
            if isinstance(outcome, Message):
                del questions[picture.question]
                before = next((at for at, each in enumerate(skipped) if each.line > picture.line), len(skipped))
                skipped.insert(before, Skipped(line=picture.line, reason=outcome, code="needs_media"))
            else:
                questions[picture.question] = questions[picture.question].model_copy(update={"image": outcome})
        if not questions:
            raise no_usable_question(skipped, self.columns)
        content = Questions.model_construct(questions=[*questions.values()])
        return self.model_copy(update={"content": content, "skipped": skipped, "pictures": []})


class UnusableFile(Exception):
    """Nothing in the file can be played."""

    def __init__(self, detail: str, skipped: Iterable[Skipped] = (), columns: Iterable[Column] = ()) -> None:
        super().__init__(detail)
        self.detail = detail
        self.skipped = list(skipped)
        self.columns = list(columns)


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


def no_usable_question(skipped: Sequence[Skipped], columns: Sequence[Column]) -> UnusableFile:
    if not skipped:
        detail = Message("The file holds no questions; add some and save it again.", reason="no_questions")
    else:
        detail = Message(
            "No question in the file can be used. Line {line}: {cause}",
            reason="no_usable_question",
            line=skipped[0].line,
            cause=skipped[0].reason,
        )
    return UnusableFile(detail, skipped, columns)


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
