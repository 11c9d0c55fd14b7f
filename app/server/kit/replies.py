"""The bodies of replies, which services build without HTTP."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from pydantic import BaseModel

T = TypeVar("T")


def to_json(model: BaseModel) -> bytes:
    return model.__pydantic_serializer__.to_json(model)


def cut_page(found: Sequence[T], limit: int, cursor: Callable[[T], object]) -> tuple[list[T], str | None]:
    """Give a page's items and its `next`, from a query that asked for one more than `limit`."""
    items = list(found[:limit])
    return items, str(cursor(items[-1])) if len(found) > limit else None
