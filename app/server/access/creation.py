"""Creating something that counts against a key's quota."""

from collections.abc import Callable

from sqlalchemy import Connection

from app.engine.errors import Conflict
from app.server.access.idempotency import CreatedReply, IdempotencyClaim, create_once, earlier_reply
from app.server.access.usage import Usage
from app.server.runtime import Runtime


async def create_within_quota(
    runtime: Runtime,
    owner: str | None,
    wanted: Usage,
    claim: IdempotencyClaim | None,
    create: Callable[[Connection], CreatedReply],
) -> bytes:
    """As `create_once`. A retry succeeds although what it made has filled the quota."""
    try:
        async with runtime.quotas.room_for(owner, wanted):
            return await create_once(runtime.database, claim, runtime.clock.now(), create)
    except Conflict:
        if earlier := await earlier_reply(runtime.database, claim):
            return earlier
        raise
