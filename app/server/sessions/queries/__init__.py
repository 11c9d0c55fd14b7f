"""The SQL of sessions, their seats and their logs."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import starmap
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import asdict
from sqlalchemy import ARRAY, Connection, Text, bindparam, delete, func, insert, literal, or_, select, union, update

from app.engine import codec
from app.engine.commands import Command
from app.engine.context import Event
from app.server.access.service import Usage
from app.server.access.tables import RECEIPTS
from app.server.kit.database import Rows
from app.server.kit.database.statements import fetch_one, insert_new
from app.server.packs.tables import CONTENTS, PACKS, SESSION_CONTENTS
from app.server.sessions.queries.fast_store import Change, LoggedMove, StoredSeat, StoredSession
from app.server.sessions.tables import MOVES, OUTBOX, PLAYERS, SESSIONS

CHANNEL = "parlour_changes"
DELETED_VERSION = 2**62  # announced for a deleted session, so that every copy of it is out of date
FINISH_EVENT = "player_finished"
BEING_DELETED = 0  # as `ended_at`: nobody sees the session, and the purge takes it if its deletion is cut short

# Besides the logs and the content: a session's own row with its seats, and a move's row with its receipt.
_BYTES_PER_SESSION = 4096
_BYTES_PER_MOVE = 200


class SeatAddress(NamedTuple):
    session_id: str
    id: str
    lesson_id: str | None


LAST_MOVED_AT = (
    select(MOVES.c.at)
    .where(MOVES.c.session_id == SESSIONS.c.id, MOVES.c.seq == SESSIONS.c.move_count)
    .correlate(SESSIONS)
    .scalar_subquery()
)
_VISIBLE = func.coalesce(SESSIONS.c.ended_at, 1) != BEING_DELETED
_SESSION = select(*SESSIONS.c[StoredSession._fields]).where(SESSIONS.c.id == bindparam("id"), _VISIBLE)
_PLAYERS = (
    select(*PLAYERS.c[StoredSeat._fields])
    .where(PLAYERS.c.session_id == bindparam("id"), PLAYERS.c.version > bindparam("since"))
    .order_by(PLAYERS.c.position)
)
_LOCK = (
    select(SESSIONS.c.id, SESSIONS.c.version)
    .where(SESSIONS.c.id.in_(bindparam("ids", expanding=True)), _VISIBLE)
    .order_by(SESSIONS.c.id)
    .with_for_update(key_share=True)
)
_LOCK_IF_FREE = _LOCK.with_for_update(key_share=True, skip_locked=True)
_MOVES = select(*MOVES.c[LoggedMove.__struct_fields__]).order_by(MOVES.c.seq)
_BY_CODE = select(SESSIONS.c.id).where(SESSIONS.c.code == bindparam("code"))
_UPDATE = update(SESSIONS).where(SESSIONS.c.id == bindparam("session"))
_UPDATE_SEAT = update(PLAYERS).where(PLAYERS.c.session_id == bindparam("session"), PLAYERS.c.id == bindparam("player"))


def read_session(connection: Connection, session_id: str) -> StoredSession | None:
    return fetch_one(connection, StoredSession, _SESSION, {"id": session_id})


def read_players(connection: Connection, session_id: str, since: int = -1) -> list[StoredSeat]:
    """The seats that changed after a version, in order of joining."""
    return list(map(StoredSeat._make, connection.execute(_PLAYERS, {"id": session_id, "since": since})))


def lock_sessions(connection: Connection, session_ids: Collection[str], *, skip_locked: bool = False) -> dict[str, int]:
    """Lock sessions until the transaction ends, and give their versions."""
    rows = connection.execute(_LOCK_IF_FREE if skip_locked else _LOCK, {"ids": list(session_ids)})
    return {row.id: row.version for row in rows}


def id_by_code(connection: Connection, code: str) -> str | None:
    found: str | None = connection.scalar(_BY_CODE, {"code": code})
    return found


def config_by_code(connection: Connection, code: str) -> str | None:
    found: str | None = connection.scalar(select(SESSIONS.c.config).where(SESSIONS.c.code == code))
    return found


def newest_creation(connection: Connection) -> int | None:
    found: int | None = connection.scalar(select(SESSIONS.c.created_at).order_by(SESSIONS.c.id.desc()).limit(1))
    return found


def last_moved_after(connection: Connection, at: int) -> Sequence[str]:
    """The sessions that are not over, and whose last move bears a time after `at`."""
    return connection.scalars(select(SESSIONS.c.id).where(SESSIONS.c.due_at > at, at < LAST_MOVED_AT)).all()


def newest_seat(connection: Connection, token_hash: str, session_id: str | None = None) -> SeatAddress | None:
    """Find where a token sits. A rematch or a match seats one token in several sessions."""
    query = (
        select(PLAYERS.c.session_id, PLAYERS.c.id, SESSIONS.c.lesson_id)
        .join(SESSIONS)
        .where(PLAYERS.c.token_hash == token_hash)
    )
    if session_id is not None:
        query = query.where(PLAYERS.c.session_id == session_id)
    return fetch_one(connection, SeatAddress, query.order_by(PLAYERS.c.session_id.desc()).limit(1))


def is_seat_token(connection: Connection, token_hash: str) -> bool:
    return newest_seat(connection, token_hash) is not None


def insert_rows(connection: Connection, rows: Rows) -> None:
    for table, new in rows.items():
        if new:
            connection.execute(insert(SESSIONS.metadata.tables[table]), new)


def update_session(connection: Connection, session_id: str, **values: Any) -> None:
    connection.execute(_UPDATE, {"session": session_id, **values})


def reschedule(connection: Connection, session_id: str, due_at: int | None, version: int | None = None) -> None:
    statement = update(SESSIONS).where(SESSIONS.c.id == session_id).values(due_at=due_at)
    connection.execute(statement if version is None else statement.where(SESSIONS.c.version == version))


def update_players(connection: Connection, rows: Iterable[dict[str, Any]]) -> None:
    """Change the same columns of some seats. Each row names its seat by `session_id` and `id`."""
    if named := [{"session": row.pop("session_id"), "player": row.pop("id"), **row} for row in rows]:
        connection.execute(_UPDATE_SEAT, named)


def link_contents(connection: Connection, hashes: Mapping[str, Iterable[str]]) -> None:
    """Note what each of these sessions is dealt from."""
    if rows := [{"session_id": session_id, "hash": each} for session_id in hashes for each in set(hashes[session_id])]:
        connection.execute(insert_new(connection, SESSION_CONTENTS), rows)


def unlink_contents(connection: Connection, session_id: str, hashes: Collection[str]) -> None:
    linked = (SESSION_CONTENTS.c.session_id == session_id, SESSION_CONTENTS.c.hash.in_(hashes))
    connection.execute(delete(SESSION_CONTENTS).where(*linked))


def appended_rows(changes: Sequence[Change]) -> Rows:
    """Give changes' moves, receipts and notices."""
    return {
        table.name: [asdict(row) for change in changes for row in getattr(change, field)]
        for table, field in ((MOVES, "moves"), (RECEIPTS, "receipts"), (OUTBOX, "notices"))
    }


def write(connection: Connection, changes: Sequence[Change]) -> None:
    """Write changes to sessions that this transaction has locked."""
    if rows := [{"session": each.session_id, **asdict(each.update)} for each in changes if each.update]:
        connection.execute(_UPDATE, rows)
    if ended := [row["session"] for row in rows if row["ended_at"] is not None]:
        connection.execute(update(SESSIONS).where(SESSIONS.c.id.in_(ended)).values(code=None))
    update_players(connection, (asdict(seat) for change in changes for seat in change.seats))
    insert_rows(connection, appended_rows(changes))


def revoke_elsewhere(connection: Connection, token_hash: str, successor: str | None, session_id: str) -> None:
    """End a token in the sessions before and after this one, which share it as rematches.

    A game that is still on must not wait for someone who cannot move. There the seat takes the `successor` or,
    without one, keeps its token.
    """
    seated = PLAYERS.c.token_hash == token_hash
    query = select(PLAYERS.c.session_id).where(seated, PLAYERS.c.session_id != session_id)
    seen: set[str] = set()
    # Whoever holds a lock that this waits for may be seating the token in one more rematch.
    while others := set(connection.scalars(query)) - seen:
        seen |= others
        for other, version in lock_sessions(connection, others).items():
            is_over = connection.scalar(select(SESSIONS.c.ended_at).where(SESSIONS.c.id == other)) is not None
            if is_over or successor:
                update_session(connection, other, version=version + 1)
                seat = update(PLAYERS).where(seated, PLAYERS.c.session_id == other)
                connection.execute(seat.values(token_hash=None if is_over else successor, version=version + 1))
                announce(connection, {other: version + 1})


def read_moves(
    connection: Connection, session_id: str, after: int = 0, last: int | None = None
) -> Sequence[LoggedMove]:
    query = _MOVES.where(MOVES.c.session_id == session_id, MOVES.c.seq > after)
    return list(starmap(LoggedMove, connection.execute(query if last is None else query.where(MOVES.c.seq <= last))))


def read_commands(connection: Connection, session_id: str, kind: str) -> list[Command]:
    """Read the logged commands of one type, such as `settings`. A row from version 1.0 must be parsed to tell."""
    maybe = (MOVES.c.session_id == session_id, or_(MOVES.c.kind == kind, MOVES.c.kind.is_(None)))
    texts = connection.scalars(select(MOVES.c.move).where(*maybe).order_by(MOVES.c.seq))
    return [each for text in texts if (each := codec.read_move(text).command).__struct_config__.tag == kind]


def read_finishers(connection: Connection, session_id: str) -> set[str | None]:
    """List the players whose finish a session's events have announced."""
    maybe = (MOVES.c.session_id == session_id, MOVES.c.has_finisher.is_not(False), MOVES.c.events.is_not(None))
    logged = (
        msgspec.json.decode(each, type=list[Event]) for each in connection.scalars(select(MOVES.c.events).where(*maybe))
    )
    return {event.player_id for events in logged for event in events if event.type == FINISH_EVENT}


def read_events(connection: Connection, session_id: str, after: int, limit: int) -> Sequence[LoggedMove]:
    """The log rows that hold the events after one. Each holds one at least, so `limit` rows are enough."""
    query = _MOVES.where(MOVES.c.session_id == session_id, MOVES.c.last_event > after, MOVES.c.events.is_not(None))
    return list(starmap(LoggedMove, connection.execute(query.limit(limit))))


def announce(connection: Connection, versions: Mapping[str, int], process_id: str = "") -> None:
    """Wake other nodes' listeners once this transaction commits. On SQLite they watch the file."""
    if versions and connection.dialect.name == "postgresql":
        payloads = [f"{process_id} {session_id} {version}" for session_id, version in versions.items()]
        connection.execute(select(func.pg_notify(CHANNEL, func.unnest(literal(payloads, ARRAY(Text))))))


def ended_by(connection: Connection, time: int, limit: int) -> Sequence[str]:
    query = select(SESSIONS.c.id).where(SESSIONS.c.ended_at <= time)
    return connection.scalars(query.order_by(SESSIONS.c.ended_at).limit(limit)).all()


def session_usage(connection: Connection, owner: str) -> Usage:
    """Count a key's sessions. Content counts once, for as long as any of its packs or sessions holds it."""
    size = SESSIONS.c.log_bytes + _BYTES_PER_MOVE * SESSIONS.c.move_count + _BYTES_PER_SESSION
    # A lesson's waiting room never ends, and counts as open for as long as it has a join code.
    is_open = SESSIONS.c.ended_at.is_(None) & (~SESSIONS.c.is_waiting_room | SESSIONS.c.code.is_not(None))
    of_sessions = select(func.count().filter(is_open), func.sum(size))
    open_sessions, session_bytes = connection.execute(of_sessions.where(SESSIONS.c.owner == owner)).one()
    held = union(
        select(PACKS.c.content_hash).where(PACKS.c.owner == owner),
        select(SESSION_CONTENTS.c.hash).join(SESSIONS).where(SESSIONS.c.owner == owner),
    )
    content_bytes = connection.scalar(select(func.sum(CONTENTS.c.size)).where(CONTENTS.c.hash.in_(held)))
    return Usage(open_sessions, stored_bytes=int(session_bytes or 0) + int(content_bytes or 0))
