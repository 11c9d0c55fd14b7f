"""Connections to PostgreSQL that give up at a deadline.

The server's timeouts cannot help when it is frozen, nor TCP's when a proxy keeps the socket open. So the deadline
is checked in `wait`, through which psycopg passes every exchange with the server.
"""

import asyncio
import time
from collections.abc import Mapping
from typing import Any, TypeVar

import psycopg
from cachetools import LRUCache
from psycopg import waiting
from psycopg.abc import PQGen
from sqlalchemy import Engine, create_engine, event, exc

from app.server.kit.database.deadline import Deadline, server_timeouts_ms, set_timeouts, thread_deadline
from app.server.kit.database.faults import Faults, RolledBack, timed_out
from app.server.kit.database.locks import LOCK_TIMEOUT_MS

T = TypeVar("T")

BACKEND_PID = "SELECT pg_backend_pid()"  # a pooler gives its clients another, made-up one when they connect
_CHECK_SECONDS = 0.1
_REPLAN_SECONDS = 1
_CURSORS_KEPT = 32
_DEFAULTS = {
    "target_session_attrs": "read-write",
    # For migrations and commands, which have no deadline: a server may vanish without closing its socket.
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "20000",
}


def _options(parameters: Mapping[str, str]) -> dict[str, Any]:
    """Give libpq's options. Hosts are tried in turn, so a silent one must leave time for the next."""
    seconds_per_host = 2 if "," in parameters.get("host", "") else 5
    return {**_DEFAULTS, "connect_timeout": seconds_per_host, **parameters, "client_encoding": "utf8"}


class _Stalled(psycopg.OperationalError):
    def __init__(self) -> None:
        super().__init__("timed out waiting for the server's answer")


def _until(deadline: Deadline | None, exchange: PQGen[T]) -> PQGen[T]:
    """Pass on an exchange's waits for the socket, and raise once one of them ends in silence after the deadline."""
    if deadline is None:
        return (yield from exchange)
    paused = deadline.paused
    try:
        wanted = next(exchange)
        while True:
            deadline.resume()
            ready = yield wanted
            if paused:
                deadline.pause()
            if not ready and not deadline.seconds_left:
                raise _Stalled
            wanted = exchange.send(ready)
    except StopIteration as finished:
        result: T = finished.value
        return result


class _PoolConnection(psycopg.Connection[Any]):
    faults: Faults
    generation: int
    used = False

    def wait(self, gen: PQGen[T], *arguments: Any, **options: Any) -> T:
        try:
            return super().wait(_until(thread_deadline.get(), gen), *arguments, **options)
        except _Stalled:
            self.pgconn.finish()
            self.faults.drop_connections()  # or each of the others would take a deadline to find its server dead
            raise


def postgres_engine(parameters: Mapping[str, str], faults: Faults, pool_size: int) -> Engine:
    def connect() -> _PoolConnection:
        if (deadline := thread_deadline.get()) and not deadline.seconds_left:
            raise _Stalled
        generation = faults.generation
        new = _PoolConnection.connect(**_options(parameters))
        new.faults, new.generation = faults, generation
        if new.execute(BACKEND_PID).fetchone() != (new.info.backend_pid,):
            new.prepare_threshold = None
        new.rollback()
        return new

    engine = create_engine("postgresql+psycopg://", creator=connect, pool_size=pool_size, hide_parameters=True)

    @event.listens_for(engine, "checkout")
    def pre_ping(connection: Any, record: object, proxy: object) -> None:
        """Check a pooled connection. SQLAlchemy's own check would wait even on one that is to be dropped."""
        if connection.used:
            if connection.generation != faults.generation:
                raise exc.DisconnectionError
            try:
                engine.dialect.do_ping(connection)
            except psycopg.Error as error:
                raise exc.DisconnectionError from error
        connection.used = True

    return engine


class _LinkConnection(psycopg.AsyncConnection[Any]):
    deadline: Deadline | None
    generation: int
    cursors: LRUCache[str, psycopg.AsyncCursor[Any]]

    def cursor_for(self, statement: str) -> psycopg.AsyncCursor[Any]:
        """Give a statement's own cursor, since setting up a new one is a fifth of a small query's cost."""
        if statement not in self.cursors:
            self.cursors[statement] = self.cursor()
        return self.cursors[statement]

    async def wait(self, gen: PQGen[T], *arguments: Any, **options: Any) -> T:
        """Wait for an exchange. Unlike psycopg's wait, it ends at once when its task is cancelled."""
        options["interval"] = _CHECK_SECONDS
        try:
            return await waiting.wait_async(_until(self.deadline, gen), self.pgconn.socket, **options)
        except (asyncio.CancelledError, _Stalled):
            self.pgconn.finish()  # the answer may yet come, and must not pass for the next statement's
            raise

    def is_open(self) -> bool:
        """Say whether the server is still there. A hang-up is noticed now, while surely nothing has been sent."""
        try:
            self.pgconn.consume_input()  # its last words
            self.pgconn.consume_input()
        except psycopg.OperationalError:
            return False
        return True


class AsyncLink:
    """One connection on the event loop, opened when it is first needed and again after it fails."""

    def __init__(self, parameters: Mapping[str, str], faults: Faults) -> None:
        self._options = _options(parameters)
        self._faults = faults
        self._connection: _LinkConnection | None = None
        self._connecting: asyncio.Task[_LinkConnection] | None = None
        self._lock = asyncio.Lock()  # it needs no timeout: those ahead in its queue have deadlines of their own
        self._planned_at = 0.0
        self.pooled = False

    async def connection(self, deadline: Deadline) -> _LinkConnection:
        """Give the open connection. Connecting is one shared task, so that hurried callers do not each begin it."""
        current = self._connection
        if current is None or current.generation != self._faults.generation or not current.is_open():
            if self._connecting is None or self._connecting.done():
                await self.close()
                self._connecting = asyncio.create_task(self._connect())
                self._connecting.add_done_callback(lambda task: task.cancelled() or task.exception())
            connecting = self._connecting
            await asyncio.wait([connecting], timeout=deadline.seconds_left)
            if not connecting.done() or connecting.cancelled():
                raise timed_out("a connection")
            current = connecting.result()
        current.deadline = deadline
        return current

    async def _connect(self) -> _LinkConnection:
        generation = self._faults.generation
        new = await _LinkConnection.connect(autocommit=True, **self._options)
        new.generation, new.deadline, new.cursors = generation, Deadline(), LRUCache(_CURSORS_KEPT)
        try:
            self.pooled = await (await new.execute(BACKEND_PID)).fetchone() != (new.info.backend_pid,)
            if self.pooled:
                new.prepare_threshold = None
            else:
                await new.execute(set_timeouts(server_timeouts_ms(LOCK_TIMEOUT_MS), local=False))
        except BaseException:
            await new.close()
            raise
        self._connection = new
        return new

    async def fetch(self, deadline: Deadline, statement: str, parameters: Any = None) -> list[Any]:
        """Run one statement as a transaction, in one round trip. A wait for a lock soon ends in `Locked`."""
        async with self._lock:
            try:
                if not deadline.seconds_left:
                    raise timed_out("a connection")
                cursor = await self._execute(await self.connection(deadline), statement, parameters)
                return await cursor.fetchall() if cursor.rownumber is not None else []
            except (psycopg.OperationalError, psycopg.InterfaceError, psycopg.InternalError) as error:
                if isinstance(error, _Stalled):
                    self._faults.drop_connections()
                if not isinstance(failure := self._faults.unavailable(error), RolledBack):
                    await self._disconnect()
                raise failure from error

    async def _execute(self, connection: _LinkConnection, statement: str, parameters: Any) -> psycopg.AsyncCursor[Any]:
        if self.pooled:
            # Nothing may be set for the session. Nor inside the statement, which locks its tables before it runs.
            async with connection.pipeline():
                await connection.execute(set_timeouts(server_timeouts_ms(LOCK_TIMEOUT_MS)))
                return await connection.execute(statement, parameters)
        # A plan made for a small table scans all of it, and is kept however much the table grows.
        if time.monotonic() > self._planned_at + _REPLAN_SECONDS:
            await connection.execute("DISCARD PLANS")
            self._planned_at = time.monotonic()
        return await connection.cursor_for(statement).execute(statement, parameters)

    async def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection is not None:
            await connection.close()

    async def close(self) -> None:
        if self._connecting is not None and self._connecting.cancel():
            await asyncio.wait([self._connecting])
        await self._disconnect()
