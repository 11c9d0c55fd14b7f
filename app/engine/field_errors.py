"""Give each of pydantic's errors a reason of our own, which stays the same whatever pydantic calls it."""

import re
from collections.abc import Mapping
from typing import Any

from app.engine.messages import Message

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


def message_of(error: Mapping[str, Any]) -> Message:
    """Describe one of `ValidationError.errors()`, with nothing of the value that was refused."""
    kind, english, context = error["type"], error["msg"], error.get("ctx", {})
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
