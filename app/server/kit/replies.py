"""The bodies of replies, which services build without HTTP."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import aclosing
from typing import NamedTuple, TypeVar

import msgspec
from pydantic import BaseModel

T = TypeVar("T")
_PAGE_BYTES = 2 * 1024 * 1024


def to_json(model: BaseModel) -> bytes:
    return model.__pydantic_serializer__.to_json(model)


def cut_page(found: Sequence[T], limit: int, cursor: Callable[[T], object]) -> tuple[list[T], str | None]:
    """Give a page's items and its `next`, from a query that asked for one more than `limit`."""
    items = list(found[:limit])
    return items, str(cursor(items[-1])) if len(found) > limit else None


async def page_json(
    found: Sequence[str], limit: int, describe: Callable[[Sequence[str]], AsyncGenerator[tuple[str, bytes]]]
) -> bytes:
    """Give the JSON of a page, which ends early once it is large. `found` is as for `cut_page`.

    `describe` yields the id and the JSON of each item, and may leave some out.
    """
    ids, following = cut_page(found, limit, str)
    items, size = [], 0
    async with aclosing(describe(ids)) as described:
        async for item_id, item in described:
            items.append(msgspec.Raw(item))
            if (size := size + len(item)) >= _PAGE_BYTES and item_id != ids[-1]:
                following = item_id
                break
    return msgspec.json.encode({"items": items, "next": following})


class EventSender(NamedTuple):
    """Sends a stream's events. `send_at_once` needs no task, and gives False where `send` would wait for the reader."""

    send: Callable[[bytes], Awaitable[None]]
    send_at_once: Callable[[bytes], bool]
