"""Validating what callers send, with errors that name each field."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from app.engine.errors import InvalidRequest

ModelT = TypeVar("ModelT", bound=BaseModel)
_MAX_ERRORS = 20
_MAX_ERRORS_READ = 20_000  # pydantic gives all or none, and holds up every thread while it does


class InvalidFields(InvalidRequest):
    """Validation errors, each naming its field. The value itself is never echoed."""

    def __init__(self, errors: Sequence[Mapping[str, Any]], within: str = "", tags: Sequence[str] = ()) -> None:
        self.errors = [_describe(error, within, tags) for error in errors[:_MAX_ERRORS]]
        super().__init__("; ".join(f"{each['field']}: {each['message']}" for each in self.errors[:3]))

    @classmethod
    def of(cls, error: ValidationError, within: str = "", tags: Sequence[str] = ()) -> "InvalidFields":
        if (count := error.error_count()) > _MAX_ERRORS_READ:
            return cls([{"loc": (), "msg": f"has {count} faults; send a part of it to see them", "type": ""}], within)
        return cls(error.errors(include_url=False, include_input=False), within, tags)


def union_tags(body: object) -> list[str]:
    """The tag by which a body chose its member of a union."""
    kind = body.get("kind") if isinstance(body, dict) else None
    return [kind] if isinstance(kind, str) else []


def _describe(error: Mapping[str, Any], within: str, tags: Sequence[str]) -> dict[str, str]:
    path = [str(part)[:60] for part in error["loc"]]
    if len(path) > 1 and path[0] in tags:  # a union puts its member's tag in the path, and it is no field
        del path[0]
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] in ("union_tag_invalid", "union_tag_not_found"):
        path.append(error["ctx"]["discriminator"].strip("'"))
        expected = error["ctx"].get("expected_tags")
        message = f"must be one of {expected}" if expected else "Field required"
    elif error["type"] == "extra_forbidden":
        message = "is not a known field"
    return {"field": ".".join(filter(None, [within, *path])) or "body", "message": message}


def validated(model: type[ModelT], value: Any, within: str = "") -> ModelT:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise InvalidFields.of(error, within) from None
