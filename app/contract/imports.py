"""What comes of importing a file."""

from pydantic import Field

from app.content import importers
from app.content.packs import PackObject, Question
from app.contract.common import Problem, Sparse
from app.contract.packs import PackCreated, PackKind
from app.engine.examples import example
from app.engine.messages import Explanation

_SEVERAL_RIGHT = "Several options are marked as right; keep one right option."


class Skipped(importers.Skipped):
    """A question, word or object that was left out."""

    model_config = example(
        line=7,
        reason=_SEVERAL_RIGHT,
        code="several_answers",
        reason_details={"reason": "several_right_options", "params": {}, "detail": _SEVERAL_RIGHT, "language": "en"},
    )

    reason_details: Explanation
    """The sentence in `reason`, with the stable name of the rule and the values in it."""


class _Reading(Sparse):
    model_config = example(warnings=[], warning_details=[], columns=[])

    format: str = Field(examples=["gift"])
    """What the file was recognised as."""
    enough_for_players: int = Field(default=0, examples=[8])
    """The most players that the pack serves with the default options, with no question repeated. 0 means that it is too
    small for those options."""
    skipped: list[Skipped]
    """What was left out, and why. Show it to whoever sent the file."""
    warnings: list[str]
    """What to check, in the language of `Accept-Language`."""
    warning_details: list[Explanation] = []
    """The same warnings, in the same order, each with its reason."""
    columns: list[importers.Column] = []
    """For a table of questions: what each column was taken to hold. To correct the roles, send them as `columns=`."""


class PackPreview(_Reading):
    """What an import would store. Its content is in the field that `kind` names."""

    model_config = example(kind="questions", language="en", title="The solar system", questions=[Question])

    kind: PackKind
    language: str
    title: str
    size: int
    words: list[str] | None = None
    questions: list[Question] | None = None
    objects: list[PackObject] | None = None


class PackImported(_Reading, PackCreated):
    """A new pack, made from a file. The token is shown only here."""


class ImportProblem(Problem):
    """An import's error. Nothing was stored."""

    model_config = example(
        title="Unprocessable Content",
        status=422,
        code="invalid_request",
        reason="no_usable_question",
        params={"line": 7, "cause": "several_right_options"},
        detail="No question in the file can be used. Line 7: Several options are marked as right.",
        skipped=[Skipped],
    )

    skipped: list[Skipped] | None = None
    """Where the file was read but nothing in it can be used: what was left out, and why."""
    columns: list[importers.Column] | None = None
    """For a table of questions: its columns. Send their roles as `columns=` to import it."""
