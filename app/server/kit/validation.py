"""Validating what callers send, with errors that name each field."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from app.engine.errors import InvalidRequest
from app.engine.messages import Message

ModelT = TypeVar("ModelT", bound=BaseModel)
_MAX_ERRORS = 20
_MAX_ERRORS_READ = 20_000  # pydantic gives all or none, and holds up every thread while it does
_ERRORS_IN_DETAIL = 3
_GENERAL_REASON = "invalid_value"
_CHOICE = re.compile(r"'([^']*)'|([^\s,]+)")  # in pydantic's "'a', 'b' or 3"

# Our reason for each type of pydantic's errors, and our names for its context. The English is pydantic's.
PYDANTIC_REASONS: dict[str, tuple[str, dict[str, str]]] = {
    "missing": ("required", {}),
    "string_type": ("not_a_string", {}),
    "string_too_short": ("text_too_short", {"min_length": "min_length"}),
    "string_too_long": ("text_too_long", {"max_length": "max_length"}),
    "string_pattern_mismatch": ("pattern_mismatch", {"pattern": "pattern"}),
    "too_short": ("too_few_items", {"min_length": "min_length", "count": "actual_length"}),
    "too_long": ("too_many_items", {"max_length": "max_length"}),
    "greater_than": ("not_above", {"limit": "gt"}),
    "greater_than_equal": ("below_minimum", {"min": "ge"}),
    "less_than": ("not_below", {"limit": "lt"}),
    "less_than_equal": ("above_maximum", {"max": "le"}),
    "multiple_of": ("not_a_multiple", {"factor": "multiple_of"}),
    **dict.fromkeys(("literal_error", "enum"), ("not_one_of", {"choices": "expected"})),
    **dict.fromkeys(("int_type", "int_parsing", "int_parsing_size", "int_from_float"), ("not_an_integer", {})),
    **dict.fromkeys(("float_type", "float_parsing", "finite_number"), ("not_a_number", {})),
    **dict.fromkeys(("bool_type", "bool_parsing"), ("not_a_boolean", {})),
    **dict.fromkeys(("list_type", "tuple_type", "set_type"), ("not_a_list", {})),
    **dict.fromkeys(("dict_type", "model_type", "model_attributes_type"), ("not_an_object", {})),
    **dict.fromkeys(
        ("datetime_type", "datetime_parsing", "datetime_from_date_parsing", "timezone_aware"), ("not_a_time", {})
    ),
}


class Fault(NamedTuple):
    field: str
    message: Message


def summary(faults: Iterable[tuple[str, str]]) -> str:
    return "; ".join(f"{field}: {message}" for field, message in islice(faults, _ERRORS_IN_DETAIL))


class InvalidFields(InvalidRequest):
    """Validation errors, each naming its field. The value itself is never echoed."""

    def __init__(self, faults: Sequence[Fault]) -> None:
        self.faults = faults
        super().__init__(summary(faults))

    @classmethod
    def at(cls, path: Sequence[str | int], message: Message) -> "InvalidFields":
        return cls([Fault(_field(path), message)])

    @classmethod
    def from_errors(
        cls, errors: Sequence[Mapping[str, Any]], within: str = "", tags: Sequence[str] = ()
    ) -> "InvalidFields":
        return cls([_fault(error, within, tags) for error in errors[:_MAX_ERRORS]])

    @classmethod
    def of(
        cls, error: ValidationError, within: str = "", tags: Sequence[str] = (), package: str | None = None
    ) -> "InvalidFields":
        """Describe pydantic's error. `package` is that of the game whose model it was, if any."""
        if (count := error.error_count()) > _MAX_ERRORS_READ:
            return cls.at(
                [within],
                Message("has {count} faults; send a part of it to see them", reason="too_many_faults", count=count),
            )
        refusal = cls.from_errors(error.errors(include_url=False, include_input=False), within, tags)
        refusal.package = package
        return refusal


def union_tags(body: object) -> list[str]:
    """The tag by which a body chose its member of a union."""
    kind = body.get("kind") if isinstance(body, dict) else None
    return [kind] if isinstance(kind, str) else []


def _field(path: Sequence[str | int]) -> str:
    return ".".join(filter(None, (str(part)[:60] for part in path))) or "body"


def _fault(error: Mapping[str, Any], within: str, tags: Sequence[str]) -> Fault:
    path = list(error["loc"])
    if len(path) > 1 and path[0] in tags:  # a union puts its member's tag in the path, and it is no field
        del path[0]
    if error["type"] in ("union_tag_invalid", "union_tag_not_found"):
        path.append(error["ctx"]["discriminator"].strip("'"))
    return Fault(_field([within, *path]), _message(error["type"], error["msg"], error.get("ctx", {})))


def _message(kind: str, english: str, context: Mapping[str, Any]) -> Message:
    if kind == "extra_forbidden":
        return Message("is not a known field", reason="unknown_field")
    if kind == "union_tag_not_found":
        return Message("Field required", reason="required")
    if kind == "union_tag_invalid":
        tags = context["expected_tags"]
        return Message.verbatim(f"must be one of {tags}", "not_one_of", {"choices": _choices(tags)})
    if kind in PYDANTIC_REASONS:
        reason, names = PYDANTIC_REASONS[kind]
        params = {ours: context[theirs] for ours, theirs in names.items()}
        return Message.verbatim(english, reason, {name: _param(name, value) for name, value in params.items()})
    raised = getattr(context.get("error"), "args", ())  # by a validator of ours, or of a game's
    if raised and isinstance(raised[0], Message):
        return raised[0]
    return Message.verbatim(english.removeprefix("Value error, "), _GENERAL_REASON)


def _param(name: str, value: Any) -> Any:
    if name == "choices":
        return _choices(value)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _choices(listed: str) -> list[str]:
    return [quoted or bare for quoted, bare in _CHOICE.findall(listed) if bare != "or"]


def validated(model: type[ModelT], value: Any, within: str = "", package: str | None = None) -> ModelT:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise InvalidFields.of(error, within, package=package) from None
