"""What comes of importing a file."""

from pydantic import Field

from app.content.importers import Skipped
from app.content.packs import PackObject, Question
from app.contract.common import Problem, Sparse
from app.contract.packs import PackCreated, PackKind
from app.engine.examples import example


class _Reading(Sparse):
    model_config = example(warnings=[])

    format: str = Field(examples=["gift"])
    """What the file was recognised as."""
    skipped: list[Skipped]
    """What was left out, and why. Show it to whoever sent the file."""
    warnings: list[str]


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
        detail="No question in the file can be used. Line 7: Several options are marked as right.",
        skipped=[Skipped],
    )

    skipped: list[Skipped] | None = None
    """Where the file was read but nothing in it can be used: what was left out, and why."""
