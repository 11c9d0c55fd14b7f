"""Connections to SQLite."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event

from app.server.kit.database.deadline import Deadline, thread_deadline

BUSY_SECONDS = 10
_CHECKPOINT_WAIT_MS = 250
_PRAGMAS = (
    "synchronous = FULL",
    "fullfsync = ON",  # on macOS a plain fsync stops at the drive's cache; elsewhere this does nothing
    "foreign_keys = ON",
    "secure_delete = ON",
    f"journal_size_limit = {32 * 2**20}",  # or the log would keep the size that its longest reader made it grow to
)


def connect_sqlite(path: Path) -> sqlite3.Connection:
    """A connection that begins no transaction by itself, and whose commits reach the disk."""
    connection = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
    return connection


def busy_timeout(deadline: Deadline | None) -> str:
    """The statement that ends a wait for another process's lock at the deadline."""
    return f"PRAGMA busy_timeout = {round(1000 * (deadline.seconds_left if deadline else BUSY_SECONDS))}"


def sqlite_engine(path: Path, pool_size: int) -> Engine:
    url = URL.create("sqlite", database=str(path))
    engine = create_engine(url, creator=lambda: connect_sqlite(path), pool_size=pool_size, hide_parameters=True)

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        connection.connection.cursor().execute(busy_timeout(thread_deadline.get()))
        connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writing") else "BEGIN")

    return engine


def copy_write_ahead_log(path: Path) -> None:
    """Copy the log into the database while moves go on, so that they wait little for its emptying."""
    with suppress(sqlite3.OperationalError), closing(connect_sqlite(path)) as connection:
        connection.execute("PRAGMA wal_checkpoint(PASSIVE)")


def empty_write_ahead_log(path: Path) -> None:
    """Truncate the log. Moves wait for this, so it gives way to a long reader, such as a backup."""
    with suppress(sqlite3.OperationalError), closing(connect_sqlite(path)) as connection:
        connection.execute(f"PRAGMA busy_timeout = {_CHECKPOINT_WAIT_MS}")
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
