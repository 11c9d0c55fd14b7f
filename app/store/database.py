"""The database, and transactions that run off the event loop. One rolls back unless it ends normally."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Engine, Insert, create_engine, event, exc, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite

from app.engine.errors import Unavailable

T = TypeVar("T")
log = logging.getLogger("parlour.store")

CHANNEL = "parlour_changes"
DELETED = 2**62  # announced as a deleted session's version, so that every copy of it is out of date
BUSY_SECONDS = 10
ABANDONED_SECONDS = 15
_THREADS = 8


class BadDatabaseUrl(ValueError):
    pass


class RolledBack(Unavailable):
    """The transaction was surely not committed, as after a deadlock, so it is safe to run again."""


class Locked(RolledBack):
    """A wait for a lock ran out."""


def unavailable(error: BaseException) -> Unavailable:
    """Logged by its first line alone: the rest of a driver's message can quote a row."""
    cause = getattr(error, "orig", None) or error
    log.warning("database unavailable: %s: %s", type(cause).__name__, str(cause).partition("\n")[0])
    kind = RolledBack if getattr(cause, "sqlstate", None) == "40P01" else Unavailable
    return kind("The database is unavailable. Retry with the same Idempotency-Key.")


def parse_url(text: str) -> URL:
    hint = "Set PARLOUR_DATABASE_URL to sqlite:///PATH or postgresql://USER:PASSWORD@HOST/NAME."
    try:
        url = make_url(text)
    except (exc.ArgumentError, ValueError):
        raise BadDatabaseUrl(f"The database URL cannot be read. {hint}") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite":
        raise BadDatabaseUrl(f"{url.get_backend_name()!r} is not a supported database. {hint}")
    if url.database in (None, "", ":memory:"):
        raise BadDatabaseUrl(f"SQLite needs a file, so that no move is lost. {hint}")
    return url.set(drivername="sqlite")


def connect_sqlite(path: Path) -> sqlite3.Connection:
    """A connection that begins no transaction by itself, and whose commits reach the disk."""
    connection = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    for pragma in ("synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")
    return connection


POSTGRES_OPTIONS: dict[str, Any] = {
    "connect_timeout": 5,
    # A server that vanishes without closing its socket must not hold a request for ever.
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 20_000,
    "client_encoding": "utf8",
}
BACKEND_PID = "SELECT pg_backend_pid()"  # a pooler gives its clients another, made-up one when they connect


class Database:
    def __init__(self, url: str) -> None:
        self.url = parse_url(url)
        self.path = Path(str(self.url.database)).resolve() if self.url.drivername == "sqlite" else None
        self.engine = self._sqlite_engine(self.path) if self.path else self._postgres_engine()
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="database")
        # SQLite has one writer. Queueing here is fair, where its own busy handler sleeps and polls.
        self.write_lock: AbstractAsyncContextManager[None] = asyncio.Lock() if self.path else nullcontext()

    def _sqlite_engine(self, path: Path) -> Engine:
        engine = create_engine(self.url, creator=lambda: connect_sqlite(path), pool_size=_THREADS, hide_parameters=True)

        @event.listens_for(engine, "begin")
        def begin(connection: Connection) -> None:
            writing = connection.get_execution_options().get("writing")
            connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")

        return engine

    def _postgres_engine(self) -> Engine:
        engine = create_engine(
            self.url, connect_args=POSTGRES_OPTIONS, pool_size=_THREADS, pool_pre_ping=True, hide_parameters=True
        )

        @event.listens_for(engine, "connect")
        def prepare_nothing_behind_a_pooler(driver: Any, record: object) -> None:
            if driver.execute(BACKEND_PID).fetchone() != (driver.info.backend_pid,):
                driver.prepare_threshold = None
            driver.rollback()

        return engine

    @contextmanager
    def transaction(self, *, writing: bool) -> Iterator[Connection]:
        """A blocking transaction. One that only reads sees a single snapshot."""
        options: dict[str, Any] = {"writing": writing}
        if not self.path and not writing:
            options["isolation_level"] = "REPEATABLE READ"
        try:
            with self.engine.connect() as connection, connection.execution_options(**options).begin():
                if writing and not self.path:  # or a node that froze or lost power would keep its locks for hours
                    connection.exec_driver_sql(
                        f"SET LOCAL idle_in_transaction_session_timeout = '{ABANDONED_SECONDS}s'"
                    )
                yield connection
        except (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError) as error:
            raise unavailable(error) from error

    def _run(self, work: Callable[[Connection], T], writing: bool) -> T:
        with self.transaction(writing=writing) as connection:
            return work(connection)

    async def read(self, work: Callable[[Connection], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, self._run, work, False)

    async def write(self, work: Callable[[Connection], T], *, wait_for_locks: bool = True) -> T:
        async with self.write_lock:
            return await asyncio.get_running_loop().run_in_executor(self._threads, self._run, work, True)

    def close(self) -> None:
        self._threads.shutdown()
        self.engine.dispose()


def insert_new(connection: Connection, table: Any) -> Insert:
    """An INSERT that passes over the rows that are there already."""
    dialect = sqlite if connection.dialect.name == "sqlite" else postgresql
    statement: Insert = dialect.insert(table).on_conflict_do_nothing()
    return statement


def announce(connection: Connection, versions: Mapping[str, int], node: str = "") -> None:
    """Wake other nodes' listeners once this transaction commits. On SQLite they watch the file."""
    if connection.dialect.name == "postgresql":
        for session_id, version in versions.items():
            connection.execute(select(func.pg_notify(CHANNEL, f"{node} {session_id} {version}")))
