"""Making packs."""

from typing import Any

import msgspec
from sqlalchemy import Connection

from app.content.packs import Content
from app.contract.packs import PackSummary
from app.contract.times import timestamp
from app.server.access import tokens
from app.server.access.creation import create_within_quota
from app.server.access.idempotency import CreatedReply, IdempotencyClaim
from app.server.access.usage import Usage
from app.server.packs import queries as contents
from app.server.packs.content_cache import Snapshot
from app.server.runtime import Runtime
from app.server.sessions.tables import PackRow


class NewPack:
    """A pack that is ready to be stored. Making one reads all its content, so do that off the event loop."""

    def __init__(self, content: Content, *, language: str, title: str, owner: str | None, now: int) -> None:
        self.snapshot = snapshot = Snapshot.of(content)
        self.token = tokens.new_token(tokens.PACK_PREFIX)
        self.row = PackRow(
            id=tokens.new_id("pak", now),
            owner=owner,
            token_hash=tokens.hash_token(self.token),
            kind=content.kind,
            language=language,
            title=title,
            size=snapshot.outline["size"],
            content_hash=snapshot.hash,
            created_at=now,
        )


async def store_pack(runtime: Runtime, pack: NewPack, claim: IdempotencyClaim | None, reply: bytes) -> bytes:
    """Store a pack once, and give the reply that its first request got."""

    def create(connection: Connection) -> CreatedReply:
        pack.snapshot.keep(connection)
        contents.insert_pack(connection, pack.row)
        return CreatedReply(reply)

    runtime.content_cache.remember(pack.snapshot)  # a new pack is seldom left unused
    return await create_within_quota(
        runtime, pack.row.owner, Usage(stored_bytes=len(pack.snapshot.body)), claim, create
    )


def summary(pack: PackRow) -> PackSummary:
    return PackSummary.model_validate({**pack.model_dump(), "created_at": timestamp(pack.created_at)})


def items_of(content: Content) -> dict[str, Any]:
    """A pack's content, in the field that its kind names."""
    return {content.kind: getattr(content, content.kind)}


def with_items(pack_json: bytes, snapshot: Snapshot) -> bytes:
    """Add a pack's items to its JSON. They are copied from the stored text, since encoding them holds up every move."""
    kind = snapshot.content.kind
    items = msgspec.json.decode(snapshot.body, type=dict[str, msgspec.Raw])[kind]
    return msgspec.json.encode({**msgspec.json.decode(pack_json), kind: items})
