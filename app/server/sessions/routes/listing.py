"""A page of something about each of a key's sessions."""

from collections.abc import Callable
from contextlib import aclosing

import msgspec
from fastapi import Response
from pydantic import BaseModel

from app.server.kit.http import paging
from app.server.kit.http.bodies import reply, to_json
from app.server.runtime import Runtime
from app.server.sessions.queries import sessions as stored
from app.server.sessions.state import SessionState
from app.server.sessions.storage.records import map_sessions

_PAGE_BYTES = 2 * 1024 * 1024


async def page_of_sessions(
    runtime: Runtime, key: str, after: str, limit: int, describe: Callable[[SessionState], BaseModel]
) -> Response:
    """The page ends early once it is large."""
    found = await runtime.database.read(lambda connection: stored.ids_of_owner(connection, key, after, limit + 1))
    ids, following = paging.cut(found, limit, str)
    items, size = [], 0
    async with aclosing(
        map_sessions(runtime, key, ids, lambda session: (session.id, to_json(describe(session))))
    ) as described:
        async for session_id, item in described:
            items.append(msgspec.Raw(item))
            if (size := size + len(item)) >= _PAGE_BYTES and session_id != ids[-1]:
                following = session_id
                break
    return reply(msgspec.json.encode({"items": items, "next": following}))
