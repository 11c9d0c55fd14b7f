"""The SQL of packs, and of the content that packs and sessions share."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, bindparam, delete, exists, func, insert, select

from app.server.access.service import Usage
from app.server.kit.database.statements import fetch_all, fetch_one, insert_new
from app.server.packs.tables import CONTENTS, PACKS, SESSION_CONTENTS, PackRow

_BYTES_PER_PACK = 400  # besides its content
_HOLD = select(CONTENTS.c.hash).where(CONTENTS.c.hash == bindparam("hash")).with_for_update(read=True, key_share=True)


def keep_content(connection: Connection, content_hash: str, body: str) -> None:
    """Store content unless it is there, and keep it from deletion until this transaction has referred to it."""
    while connection.scalar(_HOLD, {"hash": content_hash}) is None:
        connection.execute(insert_new(connection, CONTENTS), {"hash": content_hash, "body": body, "size": len(body)})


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
        connection.execute(delete(CONTENTS).where(CONTENTS.c.hash.in_(found), *unused))


def insert_pack(connection: Connection, pack: PackRow) -> None:
    connection.execute(insert(PACKS), pack.model_dump())


def read_pack(connection: Connection, pack_id: str) -> PackRow | None:
    return fetch_one(connection, PackRow, select(PACKS).where(PACKS.c.id == pack_id))


def is_pack_token(connection: Connection, token_hash: str) -> bool:
    return connection.scalar(select(PACKS.c.id).where(PACKS.c.token_hash == token_hash)) is not None


def packs_of_owner(connection: Connection, owner: str, after: str, limit: int) -> Sequence[PackRow]:
    query = select(PACKS).where(PACKS.c.owner == owner, PACKS.c.id > after).order_by(PACKS.c.id).limit(limit)
    return fetch_all(connection, PackRow, query)


def delete_pack(connection: Connection, pack: PackRow) -> None:
    connection.execute(delete(PACKS).where(PACKS.c.id == pack.id))
    delete_unused_content(connection, [pack.content_hash])


def pack_usage(connection: Connection, owner: str) -> Usage:
    """Count a key's packs. Their content is counted with its sessions', since the two share it."""
    return Usage(
        stored_bytes=_BYTES_PER_PACK * connection.scalars(select(func.count()).where(PACKS.c.owner == owner)).one()
    )
