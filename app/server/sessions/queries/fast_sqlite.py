"""The fast store on SQLite.

Statements run on the event loop, where each takes microseconds, and only what can wait goes to a thread:
the commit's fsync, and another process's write lock. A thread would queue for the GIL after every row.
"""

import asyncio
import json
import sqlite3
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from msgspec.structs import asdict, astuple

from app.server.access.service import Receipt
from app.server.kit.database import Database, Rows
from app.server.kit.database.deadline import Deadline
from app.server.kit.database.faults import timed_out
from app.server.kit.database.sqlite import busy_timeout, connect_sqlite
from app.server.sessions.queries import BEING_DELETED
from app.server.sessions.queries.fast_store import (
    Change,
    DueSession,
    LoggedMove,
    Newer,
    Notice,
    OnChange,
    StoredSeat,
    StoredSession,
)

T = TypeVar("T")

_READER_BUSY_MS = 100  # it waits on the event loop
_GRACE_SECONDS = 0.25  # for SQLite to end its own wait, and say why
_WATCH_SECONDS = 0.025


def _insert(table: str, columns: Sequence[str]) -> str:
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


_VERSION = "SELECT version FROM sessions WHERE id = ?"
_VERSIONS = "SELECT id, version FROM sessions WHERE id IN (SELECT value FROM json_each(?))"
_NEWER = (
    f"SELECT {', '.join(StoredSession._fields)} FROM sessions "
    f"WHERE id = ? AND version > ? AND ended_at IS NOT {BEING_DELETED}"
)
_NEWER_SEATS = (
    f"SELECT {', '.join(StoredSeat._fields)} FROM players WHERE session_id = ? AND version > ? ORDER BY position"
)
_DUE = "SELECT id, version, due_at FROM sessions WHERE due_at <= ? ORDER BY due_at DESC LIMIT ?"
_RECEIPT = "SELECT 1 FROM receipts WHERE scope = ? AND key = ?"
_UPDATE = (
    "UPDATE sessions SET version = ?, move_count = ?, event_count = ?, log_bytes = ?, due_at = ?, state = ? "
    "WHERE id = ? AND version = ?"
)
_UPDATE_STATUS = (
    "UPDATE sessions SET ended_at = :ended_at, status = :status, changed_at = :changed_at, "
    "code = CASE WHEN :ended_at IS NULL THEN code END WHERE id = :id"
)
_UPDATE_SEAT = "UPDATE players SET version = ?, memory = ?, budget_spent = ?, state = ? WHERE session_id = ? AND id = ?"
_INSERT_MOVE = _insert("moves", LoggedMove.__struct_fields__)
_INSERT_RECEIPT = _insert("receipts", Receipt.__struct_fields__)
_INSERT_NOTICE = _insert("outbox", Notice.__struct_fields__)


class SqliteFastStore:
    def __init__(self, database: Database) -> None:
        assert database.path is not None
        self._lock = database.write_lock
        self._faults = database.faults
        self._reader = connect_sqlite(database.path)
        self._reader.execute(f"PRAGMA busy_timeout = {_READER_BUSY_MS}")
        self._writer = connect_sqlite(database.path)
        self._writer.execute("PRAGMA busy_timeout = 0")
        self._writer.execute("PRAGMA cache_size = -16384")
        # Each move dirties the same few pages of its session, so a longer log copies fewer of them into the file.
        self._writer.execute("PRAGMA wal_autocheckpoint = 4000")
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="commit")
        self._job: Future[None] | None = None  # the thread's latest
        self._committing = False
        self._data_version = 0
        self._changed_elsewhere = False

    async def commit(self, changes: Sequence[Change]) -> Collection[str]:
        try:
            return await self._transact(lambda: self._write(changes))
        except sqlite3.IntegrityError:
            return ()  # two sessions of the batch were sent one key

    async def probe(self, padding: str) -> None:
        def write() -> None:
            self._writer.execute(_INSERT_RECEIPT, astuple(Receipt("probe", "", padding, 0, None, None)))
            self._writer.execute("DELETE FROM receipts WHERE scope = 'probe'")

        await self._transact(write)

    async def _transact(self, write: Callable[[], T]) -> T:
        deadline = Deadline()
        await self._lock.acquire(deadline)
        self._committing = True
        try:
            try:
                self._writer.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError:
                await self._in_thread(lambda: self._wait_to_begin(deadline), deadline)
            self._look_for_other_writers()
            written = write()
            await self._in_thread(self._writer.commit, deadline)
        except sqlite3.IntegrityError:
            raise
        except sqlite3.DatabaseError as error:
            raise self._faults.unavailable(error) from error
        else:
            return written
        finally:
            if self._job is None or self._job.done():
                self._end_transaction()
            else:  # the connection is the thread's until it returns, and to touch it would block the event loop
                asyncio.wrap_future(self._job).add_done_callback(self._end_transaction)

    async def _in_thread(self, call: Callable[[], None], deadline: Deadline) -> None:
        self._job = job = self._thread.submit(call)
        try:
            async with asyncio.timeout(deadline.seconds_left + _GRACE_SECONDS):
                await asyncio.wrap_future(job)
        except TimeoutError:
            if job.cancelled() or not job.done():
                raise timed_out("SQLite's lock or disk") from None
            job.result()  # it was the event loop that was late

    def _end_transaction(self, abandoned: asyncio.Future[None] | None = None) -> None:
        try:
            if abandoned is not None:
                abandoned.exception()  # its caller has had an error already
            self._writer.rollback()
        finally:
            self._committing = False
            self._lock.release()

    def _wait_to_begin(self, deadline: Deadline) -> None:
        self._writer.execute(busy_timeout(deadline))
        try:
            self._writer.execute("BEGIN IMMEDIATE")
        finally:
            self._writer.execute("PRAGMA busy_timeout = 0")

    def _write(self, changes: Sequence[Change]) -> set[str]:
        held = list(filter(self._update_session, changes))
        for statement, rows in (
            (_UPDATE_SEAT, [astuple(row) for change in held for row in change.seats]),
            (_INSERT_MOVE, [astuple(row) for change in held for row in change.moves]),
            (_INSERT_RECEIPT, [astuple(row) for change in held for row in change.receipts]),
            (_INSERT_NOTICE, [astuple(row) for change in held for row in change.notices]),
        ):
            if rows:
                self._writer.executemany(statement, rows)
        return {change.session_id for change in held}

    def _update_session(self, change: Change) -> bool:
        """Write a session's own row, and say whether its optimistic lock held."""
        execute, update = self._writer.execute, change.update
        for key in change.keys_presumed_new:
            if execute(_RECEIPT, key).fetchone():
                return False
        if update is None:
            if execute(_VERSION, (change.session_id,)).fetchone() != (change.expected,):
                return False
        elif not execute(_UPDATE, (*astuple(update)[:-3], change.session_id, change.expected)).rowcount:
            return False
        elif change.has_new_status or update.ended_at is not None:
            execute(_UPDATE_STATUS, {**asdict(update), "id": change.session_id})
        return True

    def _read(self, statement: str, *parameters: object) -> list[Any]:
        try:
            return self._reader.execute(statement, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            raise self._faults.unavailable(error) from error

    async def versions(self, session_ids: Sequence[str]) -> Mapping[str, int]:
        return dict(self._read(_VERSIONS, json.dumps(session_ids)))

    async def newer(self, known: Mapping[str, int]) -> Sequence[Newer]:
        found = []
        self._read("BEGIN")
        try:
            for session_id, version in known.items():
                for row in map(StoredSession._make, self._read(_NEWER, session_id, version)):
                    row = row._replace(is_waiting_room=bool(row.is_waiting_room), hides_answers=bool(row.hides_answers))
                    seats = map(StoredSeat._make, self._read(_NEWER_SEATS, session_id, version))
                    found.append(Newer(session_id, row, [s._replace(name_locked=bool(s.name_locked)) for s in seats]))
        finally:
            self._reader.rollback()
        return found

    async def due(self, now: int, limit: int) -> Sequence[DueSession]:
        return list(map(DueSession._make, self._read(_DUE, now, limit)))

    async def poll(self, statement: str, *parameters: object) -> list[Any]:
        return self._read(statement, *parameters)

    async def write(self, statement: str, *parameters: object) -> list[Any]:
        return await self._transact(lambda: self._writer.execute(statement, parameters).fetchall())

    async def insert(self, rows: Rows) -> bool:
        def write() -> None:
            for table, new in rows.items():
                if new:
                    self._writer.executemany(_insert(table, [*new[0]]), [[*each.values()] for each in new])

        try:
            await self._transact(write)
        except sqlite3.IntegrityError:
            return False
        return True

    async def time(self) -> None:
        return None

    def _look_for_other_writers(self) -> None:
        """Note whether another connection has committed. `data_version` ignores our own moves."""
        (seen,) = self._writer.execute("PRAGMA data_version").fetchone()
        self._changed_elsewhere |= seen != self._data_version
        self._data_version = seen

    async def watch(self, on_change: OnChange) -> None:
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            if not self._committing:
                try:
                    self._look_for_other_writers()
                except sqlite3.DatabaseError:
                    continue  # busy for a moment; the next look sees the change
            if self._changed_elsewhere:
                self._changed_elsewhere = False
                on_change(None)

    async def close(self) -> None:
        self._thread.shutdown(wait=False)
        self._reader.close()
        if not self._committing:  # or this would wait for the thread; the connection then closes when it is collected
            self._writer.close()
