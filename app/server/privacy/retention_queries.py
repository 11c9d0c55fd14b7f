"""The SQL that finds what is past its time, and that clears SQLite's log of it."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from sqlalchemy import Connection, delete, select

from app.server.kit.database.transactions import connect_sqlite
from app.server.sessions.tables import RECEIPTS, SESSIONS

_CHECKPOINT_WAIT_MS = 250


def ended_by(connection: Connection, time: int, limit: int) -> Sequence[str]:
    query = select(SESSIONS.c.id).where(SESSIONS.c.ended_at <= time)
    return connection.scalars(query.order_by(SESSIONS.c.ended_at).limit(limit)).all()


def last_of_oldest_receipts(connection: Connection, time: int, limit: int) -> int | None:
    """Of the oldest `limit` receipts that were made before `time`, when the newest was made."""
    query = select(RECEIPTS.c.created_at).where(RECEIPTS.c.created_at < time)
    return max(connection.scalars(query.order_by(RECEIPTS.c.created_at).limit(limit)), default=None)


def delete_receipts(connection: Connection, made_by: int) -> None:
    connection.execute(delete(RECEIPTS).where(RECEIPTS.c.created_at <= made_by))


def copy_write_ahead_log(path: Path) -> None:
    """Copy it into the file beside the moves, so that they wait little for its emptying."""
    with suppress(sqlite3.OperationalError), closing(connect_sqlite(path)) as connection:
        connection.execute("PRAGMA wal_checkpoint(PASSIVE)")


def empty_write_ahead_log(path: Path) -> None:
    """It holds pages as they were. Moves wait for this, so it gives way to a long reader, such as a backup."""
    with suppress(sqlite3.OperationalError), closing(connect_sqlite(path)) as connection:
        connection.execute(f"PRAGMA busy_timeout = {_CHECKPOINT_WAIT_MS}")
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
