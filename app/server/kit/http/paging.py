"""Lists are `{items, next}`, paged by `?after=NEXT&limit=`."""

from collections.abc import Callable, Sequence
from typing import Annotated, TypeVar

from fastapi import Query

T = TypeVar("T")
DEFAULT_LIMIT = 100

After = Annotated[str, Query(max_length=200, description="The `next` of the page before.")]
Limit = Annotated[int, Query(ge=1, le=1000, description="The most items to give.")]


def cut(found: Sequence[T], limit: int, cursor: Callable[[T], object]) -> tuple[list[T], str | None]:
    """A page's items and its `next`, from a query that asked for one more than `limit`."""
    items = list(found[:limit])
    return items, str(cursor(items[-1])) if len(found) > limit else None
