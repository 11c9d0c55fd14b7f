"""A server of a command's own: a real process on loopback, which ends with the command, however that ends."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from app.cli.errors import CommandError


@contextmanager
def own_server(database: Path | None = None) -> Iterator[str]:
    """Run a server within the block, and give its URL. The user's `PARLOUR_*` settings are not passed on.

    Without a `database`, it has a temporary one. Ctrl-C does not reach it, so the command can still read its results.
    """
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PARLOUR_")}
    environment.update(PARLOUR_RATE_LIMITS="off", PARLOUR_LOG_LEVEL="warning", PARLOUR_RETENTION_DAYS="forever")
    # -P: a folder named `app` where the user stands must not be taken for ours.
    command = [sys.executable, "-P", "-m", __name__, *([str(database.resolve())] if database else [])]
    with subprocess.Popen(
        command,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    ) as server:
        assert server.stdin is not None and server.stdout is not None
        try:
            if not (found := re.search(r"http://\S+", server.stdout.readline())):
                raise CommandError("The server did not start.")
            yield found.group()
        finally:
            server.stdin.close()
            server.stdout.read()  # until it has ended


def _stop_with_command() -> None:
    """Stop when the input ends: the command has closed it, or has been killed."""
    os.read(0, 1)
    signal.raise_signal(signal.SIGTERM)


def _serve(database: str | None = None) -> None:
    from sqlalchemy import URL

    from app.cli.errors import explained
    from app.cli.serve import serve

    with explained(), tempfile.TemporaryDirectory(prefix="parlour-") as folder:
        url = URL.create("sqlite", database=database or f"{folder}/parlour.db")
        os.environ["PARLOUR_DATABASE_URL"] = url.render_as_string()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that the folder is removed
        threading.Thread(target=_stop_with_command, daemon=True).start()
        serve(port=0)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
