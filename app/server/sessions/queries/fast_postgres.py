"""The fast store on PostgreSQL: a whole batch is one statement, and so one round trip."""

import asyncio
import re
import secrets
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec
import psycopg
from msgspec.structs import asdict

from app.engine.errors import Unavailable
from app.server.kit.database import Database, RolledBack, Rows
from app.server.kit.database.deadline import Deadline
from app.server.kit.database.locks import LockRetries
from app.server.kit.database.postgres import AsyncLink
from app.server.sessions.queries import BEING_DELETED, CHANNEL
from app.server.sessions.queries.fast_store import Change, DueSession, Newer, OnChange, StoredSeat, StoredSession

_RECONNECT_SECONDS = 0.25
_POOLED_POLL_SECONDS = 0.1
_LISTEN_AGAIN_SECONDS = 2
_SESSIONS_PER_NOTICE = 100  # a notice holds 8,000 bytes

# A session whose row is locked is passed over, so that it holds up no other in its batch.
_COMMIT = f"""
WITH change AS MATERIALIZED (
    SELECT * FROM json_to_recordset(%(changes)s::json) AS c(
        id text COLLATE "C", expected bigint, version bigint, move_count bigint, event_count bigint,
        log_bytes bigint, due_at bigint, state text, ended_at bigint, status text, changed_at bigint)
), used AS MATERIALIZED (
    SELECT k.id FROM json_to_recordset(%(keys)s::json) AS k(id text, scope text, key text),
    LATERAL (SELECT FROM receipts r WHERE r.scope = k.scope AND r.key = k.key LIMIT 1) found
), held AS MATERIALIZED (
    SELECT c.* FROM (SELECT * FROM change WHERE id NOT IN (SELECT id FROM used)) c,
    LATERAL (SELECT FROM sessions s WHERE s.id = c.id AND s.version = c.expected FOR NO KEY UPDATE SKIP LOCKED) locked
), updated AS (
    UPDATE sessions s SET version = c.version, move_count = c.move_count, event_count = c.event_count,
        log_bytes = c.log_bytes, due_at = c.due_at, state = c.state, ended_at = c.ended_at, status = c.status,
        changed_at = CASE WHEN c.status = s.status AND c.ended_at IS NULL THEN s.changed_at ELSE c.changed_at END,
        code = CASE WHEN c.ended_at IS NULL THEN s.code END
    FROM held c WHERE s.id = c.id AND c.version IS NOT NULL
), seats AS (
    UPDATE players p SET version = c.version, memory = c.memory, budget_spent = c.budget_spent, state = c.state
    FROM json_populate_recordset(NULL::players, %(seats)s::json) c
    WHERE p.session_id = c.session_id AND p.id = c.id AND c.session_id IN (SELECT id FROM held)
), logged AS (
    INSERT INTO moves SELECT * FROM json_populate_recordset(NULL::moves, %(moves)s::json)
    WHERE session_id IN (SELECT id FROM held)
), receipted AS (
    INSERT INTO receipts (scope, key, fingerprint, created_at, session_id, reply)
    SELECT scope, key, fingerprint, created_at, session_id, reply FROM json_to_recordset(%(receipts)s::json) AS r(
        id text, scope text, key text, fingerprint text, created_at bigint, session_id text, reply text)
    WHERE id IN (SELECT id FROM held)
), noticed AS (
    INSERT INTO outbox SELECT * FROM json_populate_recordset(NULL::outbox, %(notices)s::json)
    WHERE session_id IN (SELECT id FROM held)
)
SELECT string_agg(id, ' '), CASE WHEN count(version) > 0
    THEN pg_notify('{CHANNEL}', %(node)s || string_agg(' ' || id || ' ' || version, '')) END
FROM (SELECT id, version, row_number() OVER () AS place FROM held) numbered GROUP BY place / {_SESSIONS_PER_NOTICE}
"""
# One JSON value, since that is decoded several times faster than the driver's rows.
_NEWER = f"""
SELECT coalesce(json_agg(json_build_array(s.id, json_build_array({", ".join(StoredSession._fields)}), (
    SELECT coalesce(json_agg(json_build_array({", ".join(StoredSeat._fields)}) ORDER BY position), '[]')
    FROM players p WHERE p.session_id = s.id AND p.version > k.value::bigint
))), '[]')::text
FROM json_each_text(%s::json) k, LATERAL (SELECT * FROM sessions WHERE id = k.key COLLATE "C" LIMIT 1) s
WHERE s.version > k.value::bigint AND s.ended_at IS DISTINCT FROM {BEING_DELETED}
"""
_read_newer = msgspec.json.Decoder(list[Newer]).decode
_read_notice = re.compile(r"(\S+) ([0-9]{1,19})").findall  # after the sender come sessions, each with its version
# It notifies as a move does, since that takes a lock which all notifying transactions share.
_PROBE = f"""
INSERT INTO receipts (scope, key, fingerprint, created_at) VALUES ('probe', %s, %s, 0)
RETURNING pg_notify('{CHANNEL}', '')
"""


def _json(rows: object) -> str:
    return msgspec.json.encode(rows).decode()


class PostgresFastStore:
    def __init__(self, database: Database, process_id: str) -> None:
        self._process_id = process_id
        self._writer, self._reader, self._listener = (
            AsyncLink(database.url.parameters, database.faults) for _ in range(3)
        )
        self._lock_retries = LockRetries()
        self._asked: set[str] = set()
        self._next_answer: asyncio.Task[Mapping[str, int]] | None = None
        self._asking = asyncio.Lock()

    async def commit(self, changes: Sequence[Change]) -> Collection[str]:
        parameters = {
            "node": self._process_id,
            "changes": _json(
                [
                    {"id": c.session_id, "expected": c.expected, **(asdict(c.update) if c.update else {})}
                    for c in changes
                ]
            ),
            "keys": _json(
                [{"id": c.session_id, "scope": s, "key": k} for c in changes for s, k in c.keys_presumed_new]
            ),
            "seats": _json([seat for c in changes for seat in c.seats]),
            "moves": _json([move for c in changes for move in c.moves]),
            "receipts": _json([{"id": c.session_id, **asdict(each)} for c in changes for each in c.receipts]),
            "notices": _json([notice for c in changes for notice in c.notices]),
        }
        try:
            return {
                each for ids, _ in await self._writer.fetch(Deadline(), _COMMIT, parameters) for each in ids.split()
            }
        except psycopg.IntegrityError:
            return ()  # another node stored one of these keys after this statement's snapshot

    async def probe(self, padding: str) -> None:
        await self.commit([])
        deadline, key = Deadline(), secrets.token_hex(16)
        await self._writer.fetch(deadline, _PROBE, [key, padding])
        await self._writer.fetch(deadline, "DELETE FROM receipts WHERE scope = 'probe' AND key = %s", [key])

    async def _read(self, statement: str, parameters: Any = None, deadline: Deadline | None = None) -> list[Any]:
        until = deadline or Deadline()
        return await self._lock_retries.run(lambda: self._reader.fetch(until, statement, parameters), until)

    async def versions(self, session_ids: Sequence[str]) -> Mapping[str, int]:
        """Read versions. Callers share the next query, since one under way could miss a commit that they know of."""
        self._asked.update(session_ids)
        if self._next_answer is None:
            self._next_answer = asyncio.create_task(self._ask_versions(Deadline()))
            self._next_answer.add_done_callback(lambda task: task.cancelled() or task.exception())
        return await asyncio.shield(self._next_answer)

    async def _ask_versions(self, deadline: Deadline) -> Mapping[str, int]:
        async with self._asking:
            asked, self._asked, self._next_answer = list(self._asked), set(), None
            return dict(await self._read("SELECT id, version FROM sessions WHERE id = ANY(%s)", [asked], deadline))

    async def newer(self, known: Mapping[str, int]) -> Sequence[Newer]:
        return _read_newer((await self._read(_NEWER, [_json(known)]))[0][0])

    async def due(self, now: int, limit: int) -> Sequence[DueSession]:
        rows = await self._read(
            "SELECT id, version, due_at FROM sessions WHERE due_at <= %s ORDER BY due_at DESC LIMIT %s", [now, limit]
        )
        return list(map(DueSession._make, rows))

    async def poll(self, statement: str, *parameters: object) -> list[Any]:
        return await self._read(statement.replace("?", "%s"), parameters)

    async def write(self, statement: str, *parameters: object) -> list[Any]:
        return await self._writer.fetch(Deadline(), statement.replace("?", "%s"), parameters)

    async def insert(self, rows: Rows) -> bool:
        tables = {table: ", ".join(new[0]) for table, new in rows.items() if new}
        inserts = (
            f"new_{table} AS (INSERT INTO {table} ({columns}) "
            f"SELECT {columns} FROM json_populate_recordset(NULL::{table}, %s::json))"
            for table, columns in tables.items()
        )
        try:
            await self._writer.fetch(Deadline(), f"WITH {', '.join(inserts)} SELECT", [_json(rows[t]) for t in tables])
        except (psycopg.IntegrityError, RolledBack):
            return False
        return True

    async def time(self) -> float:
        return float((await self._read("SELECT extract(epoch FROM clock_timestamp())"))[0][0])

    async def watch(self, on_change: OnChange) -> None:
        while True:
            with suppress(psycopg.Error, Unavailable):
                await self._listen(on_change)
            await self._listener.close()
            await asyncio.sleep(_RECONNECT_SECONDS)

    async def _listen(self, on_change: OnChange) -> None:
        """Listen until the connection fails or is replaced. LISTEN is repeated, to tell silence from a stall."""
        connection = await self._listener.connection(Deadline())
        while self._listener.pooled:  # LISTEN would stay behind on a connection that others then use
            on_change(None)
            await asyncio.sleep(_POOLED_POLL_SECONDS)
        await connection.execute(f"LISTEN {CHANNEL}")
        on_change(None)  # for whatever was announced while nobody listened
        while True:
            connection.deadline = None
            async for notice in connection.notifies(timeout=_LISTEN_AGAIN_SECONDS):
                process_id, _, changed = notice.payload.partition(" ")
                if process_id != self._process_id:
                    on_change({session_id: int(version) for session_id, version in _read_notice(changed)})
            if await self._listener.connection(Deadline()) is not connection:
                return
            await connection.execute(f"LISTEN {CHANNEL}")

    async def close(self) -> None:
        for link in (self._writer, self._reader, self._listener):
            await link.close()
