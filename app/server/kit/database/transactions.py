"""The database, and transactions that run off the event loop. One rolls back unless it ends normally."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from concurrent import futures
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar

from sqlalchemy import Connection, exc, select

from app.server.kit.budget import Activity, TimeBudget
from app.server.kit.database import deadline as deadlines
from app.server.kit.database.deadline import Deadline, server_timeouts_ms, set_timeouts, thread_deadline
from app.server.kit.database.faults import Faults, Locked, timed_out
from app.server.kit.database.locks import LockRetries, WriteLock
from app.server.kit.database.sqlite import copy_write_ahead_log, empty_write_ahead_log, sqlite_engine
from app.server.kit.database.urls import parse_url

T = TypeVar("T")

ABANDONED_SECONDS = 15
_THREADS = 8
_GRACE_SECONDS = 0.25  # for a thread to notice its deadline by itself


Rows = Mapping[str, Sequence[Mapping[str, Any]]]
"""New rows by the name of their table. One table's rows all have the same columns."""


class FastSql(Protocol):
    """Runs one small, frequent statement on the driver itself. Its parameters are written `?`, and it gives rows."""

    async def poll(self, statement: str, *parameters: object) -> list[Any]:
        """Run a read."""

    async def write(self, statement: str, *parameters: object) -> list[Any]:
        """Run a write as one transaction, in order with the others. A wait for a lock soon gives `Locked`."""

    async def insert(self, rows: Rows) -> bool:
        """Insert rows in one transaction, table by table. Gives False if a constraint or a row's lock refuses."""


class Database:
    """Runs transactions in a pool of threads.

    `read` and `write` raise `Unavailable` once they have waited for `DEADLINE_SECONDS` in all.
    On PostgreSQL their `work` is run again after it has met a lock, so it must change nothing but the database.
    """

    def __init__(self, url: str, budget: TimeBudget | None = None) -> None:
        self._budget = budget or TimeBudget(Activity())
        self.url = parse_url(url)
        self.path = self.url.path
        self.faults = Faults()
        if self.path:
            self.engine = sqlite_engine(self.path, _THREADS)
        else:
            from app.server.kit.database.postgres import (
                postgres_engine,  # the driver takes a tenth of a second to import
            )

            self.engine = postgres_engine(self.url.parameters, self.faults, _THREADS)
        self.write_lock = WriteLock()  # taken on SQLite alone
        self._lock_retries = LockRetries()
        self._threads = futures.ThreadPoolExecutor(_THREADS, thread_name_prefix="database")
        # Every move waits for whoever holds SQLite's write lock, so that write must not queue behind reads.
        self._write_threads = futures.ThreadPoolExecutor(1, "database-write") if self.path else self._threads
        self._unfinished: set[futures.Future[Any]] = set()

    @contextmanager
    def transaction(self, *, writing: bool) -> Iterator[Connection]:
        """A blocking transaction, which may wait and run long. One that only reads sees a single snapshot."""
        options: dict[str, Any] = {"writing": writing}
        if not self.path and not writing:
            options["isolation_level"] = "REPEATABLE READ"
        with self._our_errors(), self.engine.connect() as connection, connection.execution_options(**options).begin():
            if not self.path:
                self._set_timeouts(connection, writing)
            yield connection

    @contextmanager
    def savepoint(self, connection: Connection) -> Iterator[None]:
        """A part of a transaction that can fail alone. It raises as a transaction does, such as `Locked` for a lock."""
        with self._our_errors(), connection.begin_nested():
            yield

    @contextmanager
    def _our_errors(self) -> Iterator[None]:
        try:
            yield
        except (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError) as error:
            raise self.faults.unavailable(error) from error

    def _set_timeouts(self, connection: Connection, writing: bool) -> None:
        timeouts_ms = server_timeouts_ms(self._lock_retries.lock_timeout_ms) if thread_deadline.get() else {}
        if writing:  # or a node that froze or lost power would keep its locks for hours
            timeouts_ms["idle_in_transaction_session_timeout"] = round(1000 * ABANDONED_SECONDS)
        if timeouts_ms:
            connection.exec_driver_sql(set_timeouts(timeouts_ms))

    async def read(self, work: Callable[[Connection], T]) -> T:
        deadline = Deadline()
        return await self._lock_retries.run(lambda: self._in_thread(work, False, deadline), deadline)

    async def write(self, work: Callable[[Connection], T], *, wait_for_locks: bool = True) -> T:
        """Run a write. Without `wait_for_locks`, a lock on PostgreSQL gives `Locked` after one short try."""
        deadline = Deadline()

        def attempt() -> Awaitable[T]:
            return self._in_thread(work, True, deadline)

        if not self.path:
            return await (self._lock_retries.run(attempt, deadline) if wait_for_locks else attempt())
        await self.write_lock.acquire(deadline)
        try:
            return await attempt()
        finally:
            self.write_lock.release()

    async def read_paced(self, tenant: str | None, work: Callable[[Connection], T]) -> T:
        """Run one read of a long job, as a slice of the time budget."""
        async with self._budget.slice(tenant):
            return await self.read(work)

    async def write_paced(self, tenant: str | None, work: Callable[[Connection], T]) -> T:
        """Run one write of a long job, as a slice of the time budget. A wait for a lock happens outside it."""
        try:
            async with self._budget.slice(tenant):
                return await self.write(work, wait_for_locks=False)
        except Locked:
            return await self.write(work)

    async def ping(self) -> None:
        await self.read(lambda connection: connection.scalar(select(1)))

    async def clear_old_pages(self) -> None:
        """Empty SQLite's write-ahead log, so that what was deleted is gone from the files too."""
        if self.path:
            await asyncio.to_thread(copy_write_ahead_log, self.path)
            async with self.write_lock:
                await asyncio.to_thread(empty_write_ahead_log, self.path)

    async def _in_thread(self, work: Callable[[Connection], T], writing: bool, deadline: Deadline) -> T:
        """Run a transaction in a thread. The caller is freed at the deadline even if the thread is stuck in a call."""
        job = (self._write_threads if writing else self._threads).submit(self._run, work, writing, deadline)
        self._unfinished.add(job)
        job.add_done_callback(self._unfinished.discard)
        result = asyncio.wrap_future(job)
        try:
            while not result.done():
                await asyncio.wait([result], timeout=deadline.seconds_left + _GRACE_SECONDS)
                if not job.done() and not deadline.seconds_left:
                    raise timed_out("a transaction" if job.running() else "a thread")
            return result.result()
        finally:
            result.cancel()  # and with it a job that has not begun

    def _run(self, work: Callable[[Connection], T], writing: bool, deadline: Deadline) -> T:
        thread_deadline.set(deadline)
        if not deadline.seconds_left:
            raise timed_out("a thread")
        with self.transaction(writing=writing) as connection:
            if not deadline.seconds_left:  # its caller may have been told so already
                raise timed_out("a connection")
            deadline.pause()
            try:
                return work(connection)
            finally:
                deadline.resume()

    def close(self) -> None:
        for threads in (self._threads, self._write_threads):
            threads.shutdown(wait=False, cancel_futures=True)
        futures.wait(self._unfinished.copy(), timeout=deadlines.DEADLINE_SECONDS)
        self.engine.dispose()
