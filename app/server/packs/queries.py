"""The SQL of packs, of the content that packs and sessions share, and of its pictures."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, exists, func, insert, select, update

from app.server.access.service import Usage
from app.server.kit.database.statements import fetch_all, fetch_one, insert_new
from app.server.packs.tables import (
    CONTENT_MEDIA,
    CONTENTS,
    MEDIA,
    MEDIA_FILES,
    PACKS,
    SESSION_CONTENTS,
    MediaRow,
    PackRow,
)

_BYTES_PER_PACK = 400  # besides its content
_JUST_RELEASED = 0  # as a picture's `unused_since`, until the next purge puts the time there
_EDITABLE = {"language", "title", "size", "content_hash", "edits"}
_HOLD = select(CONTENTS.c.hash).where(CONTENTS.c.hash == bindparam("hash")).with_for_update(read=True, key_share=True)


class MediaFile(NamedTuple):
    media_type: str
    data: bytes


def keep_content(connection: Connection, content_hash: str, body: str, media_ids: Collection[str]) -> None:
    """Store content unless it is there, and keep it from deletion until this transaction has referred to it."""
    while connection.scalar(_HOLD, {"hash": content_hash}) is None:
        connection.execute(insert_new(connection, CONTENTS), {"hash": content_hash, "body": body, "size": len(body)})
        if holds := [{"hash": content_hash, "media_id": each} for each in lock_media(connection, media_ids)]:
            connection.execute(insert_new(connection, CONTENT_MEDIA), holds)


def read_body(connection: Connection, content_hash: str) -> str | None:
    body: str | None = connection.scalar(select(CONTENTS.c.body).where(CONTENTS.c.hash == content_hash))
    return body


def delete_unused_content(connection: Connection, hashes: Collection[str]) -> None:
    unused = (
        ~exists().where(PACKS.c.content_hash == CONTENTS.c.hash),
        ~exists().where(SESSION_CONTENTS.c.hash == CONTENTS.c.hash),
    )
    # Content that another transaction holds is about to be used again.
    free = select(CONTENTS.c.hash).where(CONTENTS.c.hash.in_(hashes), *unused).with_for_update(skip_locked=True)
    if found := connection.scalars(free).all():
        shown = select(CONTENT_MEDIA.c.media_id).where(CONTENT_MEDIA.c.hash.in_(found))
        connection.execute(update(MEDIA).where(MEDIA.c.id.in_(shown)).values(unused_since=_JUST_RELEASED))
        connection.execute(delete(CONTENTS).where(CONTENTS.c.hash.in_(found), *unused))


def insert_pack(connection: Connection, pack: PackRow) -> None:
    connection.execute(insert(PACKS), pack.model_dump())


def replace_pack(connection: Connection, old: PackRow, new: PackRow) -> bool:
    """Store an edit, unless the pack has been edited or deleted since `old` was read."""
    unchanged = update(PACKS).where(PACKS.c.id == old.id, PACKS.c.edits == old.edits)
    if not connection.execute(unchanged.values(new.model_dump(include=_EDITABLE))).rowcount:
        return False
    delete_unused_content(connection, [old.content_hash])
    return True


def read_pack(connection: Connection, pack_id: str) -> PackRow | None:
    return fetch_one(connection, PackRow, select(PACKS).where(PACKS.c.id == pack_id))


def is_pack_token(connection: Connection, token_hash: str) -> bool:
    return connection.scalar(select(PACKS.c.id).where(PACKS.c.token_hash == token_hash)) is not None


def packs_of_owner(connection: Connection, owner: str, after: str, limit: int) -> Sequence[PackRow]:
    query = select(PACKS).where(PACKS.c.owner == owner, PACKS.c.id > after).order_by(PACKS.c.id).limit(limit)
    return fetch_all(connection, PackRow, query)


def delete_pack(connection: Connection, pack: PackRow) -> None:
    held = connection.scalars(delete(PACKS).where(PACKS.c.id == pack.id).returning(PACKS.c.content_hash)).all()
    delete_unused_content(connection, held)


def pack_usage(connection: Connection, owner: str) -> Usage:
    """Count a key's packs and pictures. Their content is counted with its sessions', since the two share it."""
    packs = connection.scalars(select(func.count()).where(PACKS.c.owner == owner)).one()
    media_bytes = connection.scalar(select(func.sum(MEDIA.c.size)).where(MEDIA.c.owner == owner))
    return Usage(stored_bytes=_BYTES_PER_PACK * packs + int(media_bytes or 0))


def insert_media(connection: Connection, media: MediaRow, media_type: str, data: bytes) -> None:
    connection.execute(insert(MEDIA), media.model_dump())
    connection.execute(insert(MEDIA_FILES), {"media_id": media.id, "media_type": media_type, "data": data})


def renew_media(connection: Connection, owner: str | None, digest: str, now: int) -> str | None:
    """Give the id of a picture that this owner has already, and start its day afresh."""
    renew = update(MEDIA).where(MEDIA.c.owner == owner, MEDIA.c.digest == digest).values(unused_since=now)
    return min(connection.scalars(renew.returning(MEDIA.c.id)), default=None)


def lock_media(connection: Connection, media_ids: Collection[str]) -> set[str]:
    """Give those of these pictures that exist, and keep them from the purge until this transaction ends."""
    query = select(MEDIA.c.id).where(MEDIA.c.id.in_(media_ids)).with_for_update(read=True, key_share=True)
    return set(connection.scalars(query)) if media_ids else set()


def read_media_file(connection: Connection, media_id: str) -> MediaFile | None:
    query = select(MEDIA_FILES.c.media_type, MEDIA_FILES.c.data).where(MEDIA_FILES.c.media_id == media_id)
    return fetch_one(connection, MediaFile, query)


def has_media_due(connection: Connection, due_by: int) -> bool:
    return connection.scalar(select(MEDIA.c.id).where(MEDIA.c.unused_since <= due_by).limit(1)) is not None


def purge_media(connection: Connection, now: int, due_by: int, limit: int) -> bool:
    """Settle some of the pictures that may have been unused since `due_by`. Gives whether there were any."""
    due = select(MEDIA.c.id).where(MEDIA.c.unused_since <= due_by).limit(limit).with_for_update(skip_locked=True)
    found = connection.scalars(due).all()
    settle, is_held = update(MEDIA).where(MEDIA.c.id.in_(found)), exists().where(CONTENT_MEDIA.c.media_id == MEDIA.c.id)
    connection.execute(settle.where(is_held).values(unused_since=None))
    connection.execute(settle.where(MEDIA.c.unused_since == _JUST_RELEASED).values(unused_since=now))
    connection.execute(delete(MEDIA).where(MEDIA.c.id.in_(found), MEDIA.c.unused_since <= due_by))
    return bool(found)
