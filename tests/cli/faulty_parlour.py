"""The `parlour` command with shorter limits, and with faults that tests can set off.

SIGUSR1 sets off the fault that `FAULT` names. While the file that `NO_START` names exists, no server can start.
Workers import this module again, so all of it holds in them too.
"""

import asyncio
import os
import re
import signal
import sqlite3
import threading
import time
from contextlib import asynccontextmanager, closing
from pathlib import Path

from app.cli import supervisor
from app.cli.loading import lasting_imports
from app.server.kit.serving import shutdown

if Path(os.environ.get("NO_START", "")).is_file():
    raise OSError("no start")

with lasting_imports():
    from app.cli.main import main
    from app.server import process

shutdown.LIMIT_SECONDS = float(os.environ.get("LIMIT_SECONDS", shutdown.LIMIT_SECONDS))
supervisor.FROZEN_SECONDS = float(os.environ.get("FROZEN_SECONDS", supervisor.FROZEN_SECONDS))
supervisor.FIRST_RETRY_SECONDS = 0.1
supervisor.MAX_FAILED_STARTS = 3
_create_app = process.create_app


def announce():
    os.write(1, b"stuck\n")


def query_for_ever():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.create_function("announce", 0, announce, deterministic=True)
        connection.execute(
            "WITH RECURSIVE r(n) AS (SELECT announce() UNION ALL SELECT n FROM r) SELECT count(*) FROM r"
        )


def hold_the_gil():
    announce()
    re.match(r"(a+)+$", "a" * 60 + "b")


def hold_the_write_lock():
    with closing(sqlite3.connect(os.environ["PARLOUR_DATABASE_URL"].removeprefix("sqlite:///"))) as connection:
        connection.execute("BEGIN IMMEDIATE")
        announce()
        time.sleep(120)


FAULTS = {
    "loop in a driver": query_for_ever,
    "loop holding the GIL": hold_the_gil,
    "loop holding the write lock": hold_the_write_lock,
    "database thread": lambda: threading.Thread(target=query_for_ever).start(),
    "lifespan": announce,
}


def create_app(*arguments, **options):
    app = _create_app(*arguments, **options)
    lifespan = app.router.lifespan_context

    @asynccontextmanager
    async def faulty_lifespan(app):
        async with lifespan(app):
            os.write(1, b"worker %d is up\n" % os.getpid())
            yield
            if os.environ.get("FAULT") == "lifespan":
                await asyncio.sleep(120)  # a wait that nothing refers to would end when it is collected

    app.router.lifespan_context = faulty_lifespan
    return app


process.create_app = create_app
signal.signal(signal.SIGUSR1, lambda *_: FAULTS[os.environ["FAULT"]]())

if __name__ == "__main__":
    main()
