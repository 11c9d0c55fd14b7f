"""Making packs."""

from typing import Any

from sqlalchemy import Connection

from app.content.packs import Content
from app.contract.packs import PackSummary
from app.contract.times import timestamp
from app.runtime import tokens
from app.runtime.library import Snapshot
from app.store import contents
from app.store.tables import PackRow


def store_pack(
    connection: Connection, snapshot: Snapshot, *, language: str, title: str, owner: str | None, now: int
) -> tuple[PackSummary, str]:
    """Store a pack, and give it with its token."""
    token, content = tokens.new_token(tokens.PACK_PREFIX), snapshot.content
    pack = PackRow(
        id=tokens.new_id("pak", now),
        owner=owner,
        token_hash=tokens.hash_token(token),
        kind=content.kind,
        language=language,
        title=title,
        size=len(getattr(content, content.kind)),
        content_hash=snapshot.hash,
        created_at=now,
    )
    snapshot.keep(connection)
    contents.insert_pack(connection, pack)
    return summary(pack), token


def summary(pack: PackRow) -> PackSummary:
    return PackSummary.model_validate({**pack.model_dump(), "created_at": timestamp(pack.created_at)})


def items_of(content: Content) -> dict[str, Any]:
    """A pack's content, in the field that its kind names."""
    return {content.kind: getattr(content, content.kind)}
