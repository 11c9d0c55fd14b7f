"""The SQL of packs, and of the content that packs and sessions share."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, bindparam, delete, exists, insert, select

from app.server.kit.database.transactions import insert_new
from app.server.sessions.tables import CONTENTS, PACKS, SESSION_CONTENTS, PackRow

_HOLD = select(CONTENTS.c.hash).where(CONTENTS.c.hash == bindparam("hash")).with_for_update(read=True, key_share=True)


def keep(connection: Connection, content_hash: str, body: str) -> None:
    """See that content is stored, and stays so until this transaction has referred to it."""
    while connection.scalar(_HOLD, {"hash": content_hash}) is None:
        connection.execute(insert_new(connection, CONTENTS), {"hash": content_hash, "body": body, "size": len(body)})


def read_body(connection: Connection, content_hash: str) -> str | None:
    body: str | None = connection.scalar(select(CONTENTS.c.body).where(CONTENTS.c.hash == content_hash))
    return body


def delete_unused(connection: Connection, hashes: Collection[str]) -> None:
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
    row = connection.execute(select(PACKS).where(PACKS.c.id == pack_id)).first()
    return PackRow(**row._mapping) if row else None


def is_pack_token(connection: Connection, token_hash: str) -> bool:
    return connection.scalar(select(PACKS.c.id).where(PACKS.c.token_hash == token_hash)) is not None


def packs_of_owner(connection: Connection, owner: str, after: str, limit: int) -> Sequence[PackRow]:
    query = select(PACKS).where(PACKS.c.owner == owner, PACKS.c.id > after).order_by(PACKS.c.id).limit(limit)
    return [PackRow(**row._mapping) for row in connection.execute(query)]


def delete_pack(connection: Connection, pack: PackRow) -> None:
    connection.execute(delete(PACKS).where(PACKS.c.id == pack.id))
    delete_unused(connection, [pack.content_hash])
