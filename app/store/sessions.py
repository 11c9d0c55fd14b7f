"""The SQL of sessions, their seats and their logs."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, insert, select, update

from app.store import contents
from app.store.changes import Change, Receipt
from app.store.database import DELETED, announce, insert_new
from app.store.tables import MOVES, OUTBOX, PLAYERS, RECEIPTS, SESSION_CONTENTS, SESSIONS

AnyRow = Row[Any]

_SESSION = select(SESSIONS).where(SESSIONS.c.id == bindparam("id"))
_PLAYERS = (
    select(PLAYERS)
    .where(PLAYERS.c.session_id == bindparam("id"), PLAYERS.c.version > bindparam("since"))
    .order_by(PLAYERS.c.position)
)
_LOCK = (
    select(SESSIONS.c.id, SESSIONS.c.version)
    .where(SESSIONS.c.id.in_(bindparam("ids", expanding=True)))
    .order_by(SESSIONS.c.id)
    .with_for_update(key_share=True)
)
_BY_CODE = select(SESSIONS.c.id).where(SESSIONS.c.code == bindparam("code"))
_UPDATE = update(SESSIONS).where(SESSIONS.c.id == bindparam("session"))
_UPDATE_SEAT = update(PLAYERS).where(PLAYERS.c.session_id == bindparam("session"), PLAYERS.c.id == bindparam("player"))


def read(connection: Connection, session_id: str) -> AnyRow | None:
    return connection.execute(_SESSION, {"id": session_id}).first()


def read_players(connection: Connection, session_id: str, since: int = -1) -> Sequence[AnyRow]:
    """The seats that changed after a version, in order of joining."""
    return connection.execute(_PLAYERS, {"id": session_id, "since": since}).all()


def lock(connection: Connection, session_ids: Collection[str]) -> dict[str, int]:
    """Lock sessions until the transaction ends, and give their versions."""
    return {row.id: row.version for row in connection.execute(_LOCK, {"ids": list(session_ids)})}


def id_by_code(connection: Connection, code: str) -> str | None:
    found: str | None = connection.scalar(_BY_CODE, {"code": code})
    return found


def ids_of_owner(connection: Connection, owner: str, after: str, limit: int) -> Sequence[str]:
    query = select(SESSIONS.c.id).where(SESSIONS.c.owner == owner, SESSIONS.c.id > after)
    return connection.scalars(query.order_by(SESSIONS.c.id).limit(limit)).all()


def newest_seat(connection: Connection, token_hash: str, session_id: str | None = None) -> AnyRow | None:
    """Where a token sits. A rematch or a match seats one token in several sessions."""
    query = select(PLAYERS.c.session_id, PLAYERS.c.id).where(PLAYERS.c.token_hash == token_hash)
    if session_id is not None:
        query = query.where(PLAYERS.c.session_id == session_id)
    return connection.execute(query.order_by(PLAYERS.c.session_id.desc()).limit(1)).first()


def insert_session(connection: Connection, values: dict[str, Any]) -> None:
    connection.execute(insert(SESSIONS), values)


def update_session(connection: Connection, session_id: str, **values: Any) -> None:
    connection.execute(_UPDATE, {"session": session_id, **values})


def reschedule(connection: Connection, session_id: str, due_at: int | None, version: int | None = None) -> None:
    statement = update(SESSIONS).where(SESSIONS.c.id == session_id).values(due_at=due_at)
    connection.execute(statement if version is None else statement.where(SESSIONS.c.version == version))


def insert_players(connection: Connection, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        connection.execute(insert(PLAYERS), rows)


def update_player(connection: Connection, session_id: str, player_id: str, **values: Any) -> None:
    connection.execute(_UPDATE_SEAT, {"session": session_id, "player": player_id, **values})


def link_contents(connection: Connection, session_id: str, hashes: Iterable[str]) -> None:
    if rows := [{"session_id": session_id, "hash": each} for each in set(hashes)]:
        connection.execute(insert_new(connection, SESSION_CONTENTS), rows)


def append(connection: Connection, change: Change) -> None:
    """Add a change's moves, receipts and notices."""
    for table, rows in ((MOVES, change.moves), (RECEIPTS, change.receipts), (OUTBOX, change.notices)):
        if rows:
            connection.execute(insert(table), [row._asdict() for row in rows])


def write(connection: Connection, change: Change) -> None:
    """Write a change to a session that this transaction has locked."""
    if change.update is not None:
        freed = {} if change.update.ended_at is None else {"code": None}
        update_session(connection, change.session_id, **change.update._asdict(), **freed)
    if change.seats:
        rows = [seat._asdict() for seat in change.seats]
        for row in rows:
            row.update(session=row.pop("session_id"), player=row.pop("id"))
        connection.execute(_UPDATE_SEAT, rows)
    append(connection, change)


def revoke_elsewhere(connection: Connection, token_hash: str, session_id: str) -> None:
    """A token that dies in one session dies in those before and after it, which share it as rematches."""
    seated = PLAYERS.c.token_hash == token_hash
    query = select(PLAYERS.c.session_id).where(seated, PLAYERS.c.session_id != session_id)
    # Whoever holds a lock that this waits for may be seating the token in one more rematch.
    while others := connection.scalars(query).all():
        versions = {each: version + 1 for each, version in lock(connection, others).items()}
        if not versions:
            return
        for other, version in versions.items():
            update_session(connection, other, version=version)
            seat = update(PLAYERS).where(seated, PLAYERS.c.session_id == other)
            connection.execute(seat.values(token_hash=None, version=version))
        announce(connection, versions)


def delete_sessions(connection: Connection, session_ids: Collection[str]) -> None:
    """Delete sessions with all that refers to them, and the content that nothing else needs."""
    lock(connection, session_ids)
    dealt = select(SESSION_CONTENTS.c.hash).where(SESSION_CONTENTS.c.session_id.in_(session_ids)).distinct()
    hashes = connection.scalars(dealt).all()
    connection.execute(delete(RECEIPTS).where(RECEIPTS.c.scope.in_(session_ids)))
    connection.execute(delete(SESSIONS).where(SESSIONS.c.id.in_(session_ids)))
    contents.delete_unused(connection, hashes)
    announce(connection, dict.fromkeys(session_ids, DELETED))


def read_moves(connection: Connection, session_id: str) -> Sequence[AnyRow]:
    return connection.execute(select(MOVES).where(MOVES.c.session_id == session_id).order_by(MOVES.c.seq)).all()


def read_events(connection: Connection, session_id: str, after: int, limit: int) -> Sequence[AnyRow]:
    """The log rows that hold the events after one. Each holds one at least, so `limit` rows are enough."""
    query = select(MOVES.c.at, MOVES.c.last_event, MOVES.c.events).where(
        MOVES.c.session_id == session_id, MOVES.c.last_event > after, MOVES.c.events.is_not(None)
    )
    return connection.execute(query.order_by(MOVES.c.seq).limit(limit)).all()


def read_receipts(connection: Connection, keys: Collection[tuple[str, str]]) -> dict[tuple[str, str], Receipt]:
    if not keys:
        return {}
    # The two plain lists let SQLite use the primary key, which it does not do for a list of pairs.
    query = select(*(RECEIPTS.c[name] for name in Receipt._fields)).where(
        RECEIPTS.c.scope.in_({scope for scope, _ in keys}), RECEIPTS.c.key.in_({key for _, key in keys})
    )
    return {(row.scope, row.key): Receipt(*row) for row in connection.execute(query)}


def insert_receipt(connection: Connection, receipt: Receipt) -> None:
    connection.execute(insert(RECEIPTS), receipt._asdict())
