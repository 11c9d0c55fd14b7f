"""Validating what callers send, with errors that name each field."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from app.engine.errors import InvalidRequest
from app.engine.field_errors import message_of
from app.engine.messages import Message

ModelT = TypeVar("ModelT", bound=BaseModel)
_MAX_ERRORS = 20
_MAX_ERRORS_READ = 20_000  # pydantic gives all or none, and holds up every thread while it does
_ERRORS_IN_DETAIL = 3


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
    return Fault(_field([within, *path]), message_of(error))


def validated(model: type[ModelT], value: Any, within: str = "", package: str | None = None) -> ModelT:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise InvalidFields.of(error, within, package=package) from None
