"""A server of any release, in a process of that release's own environment, with a clock that the caller moves.

An earlier release runs this file too, so it uses only what `tests/support/servers.py` has had since 1.0.0.
"""

import importlib
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import weakref
from pathlib import Path
from typing import NamedTuple

from app.games.registry import GAMES
from tests.support.servers import Clock, ManualClock, ThreadServer, _Reachable


class Checkout(NamedTuple):
    """A release's source, and the Python that has it installed."""

    folder: Path
    python: Path


class SharedClock(ManualClock):
    """A manual clock whose time is in a file, so that another process can follow it."""

    def __init__(self, now=None, path=None):
        self.path = path
        if path is None:
            self.path = Path(tempfile.mkdtemp(), "now")
            weakref.finalize(self, shutil.rmtree, self.path.parent)
            super().__init__(now)

    @property
    def _now(self):
        return int(self.path.read_text())

    @_now.setter
    def _now(self, now):
        (written := self.path.with_suffix(".new")).write_text(str(now))
        written.replace(self.path)


class RemoteServer(_Reachable):
    """Takes the arguments of `ThreadServer`, after the checkout that is to serve.

    With `with_example` it also serves that checkout's example plug-in, if it has one.
    """

    def __init__(self, checkout, database_url, *, clock=None, with_example=False, **arguments):
        self.checkout, self.database_url, self.clock = checkout, database_url, clock or SharedClock()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        example = checkout.folder / "examples/lowest-number"
        environment = os.environ | {"PYTHONPATH": f"{checkout.folder}{os.pathsep}{example}"}
        self.process = subprocess.Popen([checkout.python, "-P", __file__], env=environment, **pipes)
        clock_path = getattr(self.clock, "path", None)  # the real clock has none
        pickle.dump((database_url, clock_path, with_example and example.exists(), arguments), self.process.stdin)
        self.process.stdin.flush()
        self.url = self.process.stdout.readline().decode().strip()
        assert self.url, "the server did not start"
        self._connect()

    def parlour(self, *arguments):
        """Run that release's command on the server's database, and give what it printed."""
        environment = os.environ | {"PARLOUR_DATABASE_URL": self.database_url, "PARLOUR_PUBLIC_URL": self.url}
        command = [self.checkout.python, "-m", "app", *arguments]
        done = subprocess.run(command, cwd=self.checkout.folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def stop(self):
        if self.process.returncode is None:
            self._disconnect()
            self.process.communicate(timeout=60)


def serve_until_input_ends():
    database_url, clock_path, with_example, arguments = pickle.load(sys.stdin.buffer)
    if with_example:
        arguments["games"] = (*GAMES, importlib.import_module("lowest_number").GAME)
    clock = SharedClock(path=clock_path) if clock_path else Clock()
    with ThreadServer(database_url, clock=clock, **arguments) as server:
        print(server.url, flush=True)
        sys.stdin.read()


if __name__ == "__main__":
    serve_until_input_ends()
