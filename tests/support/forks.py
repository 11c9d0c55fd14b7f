"""The `parlour` command in a process of its own, forked from one that has loaded the code and the dictionaries.

That saves seconds a start, but would hide a missing import, so each command also has a test that starts it cold.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.support.preloading", __name__])


def _main(arguments, environment, folder, stdin, stdout, stderr):
    from app.cli.main import main

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for stream, path in ((1, stdout), (2, stderr)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND), stream)
    sys.argv = ["parlour", *arguments]
    with Path(stdin).open() as sys.stdin:
        main()


class Forked:
    """As much of `subprocess.Popen` as the tests use. The streams are the paths of files that exist."""

    def __init__(self, arguments, *, env=None, cwd=".", stdin=os.devnull, stdout=os.devnull, stderr=os.devnull):
        self.args = list(map(str, arguments))
        given = (self.args, dict(env or os.environ), Path(cwd).resolve(), stdin, stdout, stderr)
        self._process = _FORKS.Process(target=_main, args=given)
        self._process.start()
        self.pid, self.kill, self.terminate = self._process.pid, self._process.kill, self._process.terminate

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()


def run_parlour(*arguments, cold=False, input="", env=None, cwd="."):
    """As `subprocess.run`, with the output captured as text. `cold` starts a new Python, as a user does."""
    if cold:
        command = [sys.executable, "-m", "app", *arguments]
        return subprocess.run(command, input=input, env=env, cwd=cwd, capture_output=True, text=True, timeout=300)
    with tempfile.TemporaryDirectory() as folder:
        stdin, stdout, stderr = (Path(folder, name) for name in ("in", "out", "err"))
        stdin.write_text(input)
        stdout.touch()
        stderr.touch()
        process = Forked(arguments, env=env, cwd=cwd, stdin=stdin, stdout=stdout, stderr=stderr)
        try:
            process.wait(300)
        finally:
            process.kill()
        return subprocess.CompletedProcess(process.args, process.poll(), stdout.read_text(), stderr.read_text())
