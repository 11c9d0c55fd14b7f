"""A SQLite database with a long past, cloned by SQL from games that were really played."""

import asyncio
import os
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from app.server.access.tokens import hash_token, new_token
from bench import processes
from bench.playing import Games
from bench.tables import ParlourTable
from bench.wire import Http, require

_ORIGINALS = 20
_MOST_MOVES_A_GAME = 13 * 12
_HOUR = 3_600_000
# Both are inside what is kept by default, so no purge runs beside the rounds.
_SPAN = 60 * 24 * _HOUR
_RECEIPTS_SPAN = 20 * _HOUR
_BYTES_A_SESSION = 60_000

# For each table: the column that names the session, and what a clone has of its own.
_CLONED = {
    "sessions": ("id", {"created_at": "created_at - age", "ended_at": "ended_at - age"}),
    "session_contents": ("session_id", {}),
    "players": ("session_id", {"token_hash": "lower(hex(randomblob(32)))"}),
    "moves": ("session_id", {"at": "at - age"}),
    "receipts": ("scope", {"created_at": "created_at - age"}),
}


async def fill(path: Path, sessions: int) -> str:
    """Store so many finished sessions, and say what they come to."""
    needed = sessions * _BYTES_A_SESSION
    require(shutil.disk_usage(path.parent).free > needed, f"The stored sessions need {needed / 1e9:.0f} GB in TMPDIR.")
    async with processes.parlour(f"sqlite:///{path}") as server:
        with closing(Games(server, ParlourTable, min(_ORIGINALS, sessions // 10))) as games:
            await games.advance(lambda _: _MOST_MOVES_A_GAME)
            await games.check()
    token = new_token()
    oldest, summary = await asyncio.to_thread(_clone, path, sessions, hash_token(token))
    async with processes.parlour(f"sqlite:///{path}") as server:
        with closing(Http(server.port)) as http:
            turn = await http.get(f"/v1/sessions/{oldest}/turn", token)
    require(turn["status"] == "finished" and turn["view"]["history"], "A cloned session is not a finished game.")
    return summary


def _clone(path: Path, sessions: int, host_token_hash: str) -> tuple[str, str]:
    """Gives the id of the oldest clone, whose host has that token, and a summary."""
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        run = database.execute
        run("PRAGMA foreign_keys = ON")
        run("DELETE FROM sessions WHERE ended_at IS NULL")
        for pragma in ("foreign_keys = OFF", "journal_mode = OFF", "synchronous = OFF", "cache_size = -200000"):
            run(f"PRAGMA {pragma}")
        originals = [session_id for (session_id,) in run("SELECT id FROM sessions")]
        count, now = sessions - len(originals), int(time.time() * 1000)
        ages = [_SPAN * (count - n) // count for n in range(count)]
        # Ids sort by age, as real ones do.
        clones = [
            (f"ses_{now - age:011x}{os.urandom(12).hex()}", originals[n % len(originals)], age)
            for n, age in enumerate(ages)
        ]
        run("BEGIN")
        run("CREATE TEMP TABLE clones (clone TEXT, original TEXT, age INTEGER)")
        database.executemany("INSERT INTO clones VALUES (?, ?, ?)", clones)
        rows = {}
        for table, (key, changed) in _CLONED.items():
            columns = [name for _, name, *_ in run(f"PRAGMA table_info({table})")]
            values = ", ".join({key: "clone", **changed}.get(name, f't."{name}"') for name in columns)
            # The originals go in again after their clones, since rows that arrive in order are the quickest to store.
            run(f"CREATE TEMP TABLE originals AS SELECT * FROM {table}")
            run(f"CREATE INDEX temp.by_session ON originals ({key})")
            run(f"DELETE FROM {table}")
            select = f"SELECT {values} FROM clones CROSS JOIN originals t ON t.{key} = original WHERE age <= ?"
            rows[table] = run(
                f"INSERT INTO {table} {select}", [_RECEIPTS_SPAN if table == "receipts" else _SPAN]
            ).rowcount
            rows[table] += run(f"INSERT INTO {table} SELECT * FROM originals").rowcount
            run("DROP TABLE originals")
        run("UPDATE players SET token_hash = ? WHERE session_id = ? AND id = 'host'", (host_token_hash, clones[0][0]))
        run("COMMIT")
        run("PRAGMA journal_mode = WAL")
    with path.open("rb") as file:
        os.fsync(file.fileno())  # or the kernel would be writing it out during the rounds
    return clones[0][0], (
        f"{rows['sessions']:,} finished sessions cloned from {len(originals)} played games: "
        f"{rows['moves']:,} log rows, {rows['players']:,} seats, {rows['receipts']:,} receipts, "
        f"{path.stat().st_size / 1e9:.2f} GB"
    )
