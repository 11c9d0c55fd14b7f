"""Shapes that many routes share."""

import re
from typing import Annotated, Any, Generic, TypeVar

from pydantic import AfterValidator, ConfigDict, Field, SerializerFunctionWrapHandler, WithJsonSchema, model_serializer

from app.content.languages import LANGUAGES
from app.engine.examples import example
from app.engine.messages import Message
from app.engine.model import Model

ItemT = TypeVar("ItemT")


def _spoken(language: str) -> str:
    if language not in LANGUAGES:
        raise ValueError(Message("must be one of {choices}", reason="not_one_of", choices=list(LANGUAGES)))
    return language


GivenLanguage = Annotated[str, AfterValidator(_spoken), WithJsonSchema({"type": "string", "enum": list(LANGUAGES)})]


def _language_tag(language: str) -> str:
    if not re.fullmatch("[a-z]{2,3}(-[A-Za-z0-9]{2,8}){0,3}", language):
        raise ValueError(Message("must be a language tag, such as fr or pt-BR", reason="not_a_language_tag"))
    return language


AnyLanguage = Annotated[str, AfterValidator(_language_tag)]


class Sparse(Model):
    """A reply that leaves out the fields that do not apply, or that its reader may not know."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=False)

    @model_serializer(mode="wrap")
    def _without_unset(self, serialize: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        # A return type here would replace the model's schema.
        return {name: value for name, value in serialize(self).items() if name in self.model_fields_set}


class Page(Model, Generic[ItemT]):
    # `Page[Item]` has no source, and pydantic's vain search for it would slow every start.
    model_config = ConfigDict(use_attribute_docstrings=False) | example(next=None)

    items: list[ItemT]
    next: str | None = Field(description="Pass it as `after` for the next page. Null on the last.")


class FieldError(Model):
    """One thing that is wrong with a request."""

    model_config = example(field="action.words", message="A clue is one word.", reason="clue_not_one_word", params={})

    field: str
    """Its path, such as `players.0.name`, or the name of a parameter or a header."""
    message: str
    """In the language of `Accept-Language`."""
    reason: str = ""
    """The stable name of the rule that it breaks. Expect new ones."""
    params: dict[str, Any] = {}
    """The values in `message`, by name."""


class Problem(Sparse):
    """An error, as in RFC 9457. With a status below 500, nothing was changed."""

    model_config = example(
        type="about:blank",
        title="Conflict",
        status=409,
        code="step_closed",
        reason="step_closed",
        params={},
        detail="That step has closed. Read your turn for the present one.",
    )

    type: str
    title: str
    status: int
    code: str
    """Stable: branch on this."""
    reason: str = ""
    """The stable name of the rule that was broken, finer than `code`. With `errors`, it is the first one's. Expect new
    ones."""
    params: dict[str, Any] = {}
    """The values in `detail`, by name: strings, numbers and lists of them."""
    detail: str
    """What went wrong, and what to do, in the language of `Accept-Language`."""
    errors: list[FieldError] | None = None
    """Where the fault lies in particular fields."""
