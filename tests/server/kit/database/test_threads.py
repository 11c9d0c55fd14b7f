"""Moves wait for SQLite's write lock, so its holder must wait for no read."""

import asyncio
import threading
from contextlib import closing

from sqlalchemy import text

from app.server.kit.database import Database
from tests.server.kit.database.support import run


def test_a_write_on_sqlite_passes_reads_that_fill_every_thread(tmp_path):
    released = threading.Event()

    async def steps(database):
        await database.write(lambda connection: connection.execute(text("PRAGMA user_version = 1")))
        reads = [asyncio.create_task(database.read(lambda _: released.wait(30))) for _ in range(40)]
        await asyncio.sleep(0)
        try:
            return await database.write(lambda connection: connection.scalar(text("PRAGMA user_version")))
        finally:
            released.set()
            await asyncio.gather(*reads, return_exceptions=True)

    with closing(Database(f"sqlite:///{tmp_path}/parlour.db")) as database:
        assert run(steps(database)) == 1
