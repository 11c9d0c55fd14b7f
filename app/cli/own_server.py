"""A server of a command's own: a real process on loopback, with a temporary database."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from app.cli.errors import CommandError


@contextmanager
def own_server() -> Iterator[str]:
    """Run a server within the block, and give its URL. The user's `PARLOUR_*` settings are not passed on."""
    with tempfile.TemporaryDirectory(prefix="parlour-") as folder:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PARLOUR_")}
        environment.update(
            PARLOUR_DATABASE_URL=f"sqlite:///{folder}/parlour.db",
            PARLOUR_RATE_LIMITS="off",
            PARLOUR_LOG_LEVEL="warning",
        )
        # -P: a folder named `app` where the user stands must not be taken for ours.
        command = [sys.executable, "-P", "-m", "app", "serve", "--port", "0"]
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout is not None
                if not (found := re.search(r"http://\S+", server.stdout.readline())):
                    raise CommandError("The server did not start.")
                yield found.group()
            finally:
                server.terminate()
