"""`parlour serve` when something in it is stuck: the deadline for stopping, and the supervisor of workers."""

import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
from subprocess import PIPE, STDOUT
from types import SimpleNamespace

import pytest

from app.cli import serve
from app.cli.errors import CommandError
from tests.support.paths import ROOT
from tests.support.servers import ProcessServer, eventually
from tests.support.table import Table, ok

FAULTY_PARLOUR = [sys.executable, "-m", "tests.cli.faulty_parlour"]


class FaultyServer(ProcessServer):
    _first_request = "/healthz"

    def __init__(self, folder, workers=1, **faults):
        self._faults = {name.upper(): str(value) for name, value in faults.items()}
        super().__init__(f"sqlite:///{folder}/parlour.db", "--workers", str(workers))
        self.http.headers["Connection"] = "close"

    def _start(self, arguments, environment):
        command = [*FAULTY_PARLOUR, *arguments]
        return subprocess.Popen(command, env=environment | self._faults, stdout=self._log, stderr=STDOUT)

    def workers(self, count):
        """The ids of all the workers that ever came up, once they are so many."""
        eventually(lambda: self.output().count(" is up\n") >= count, 120)
        return [int(pid) for pid in re.findall(r"worker (\d+) is up", self.output())]

    def set_off_fault(self, pid):
        os.kill(pid, signal.SIGUSR1)
        eventually(lambda: "stuck\n" in self.output())


def logged(output, words):
    return [json.loads(line) for line in output.splitlines() if line.startswith("{") and words in line]


def is_gone(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    return False


@pytest.mark.parametrize(
    ("fault", "stop"),
    [
        ("loop in a driver", signal.SIGTERM),
        ("loop holding the GIL", signal.SIGTERM),
        ("database thread", signal.SIGINT),
        ("lifespan", signal.SIGTERM),
    ],
)
def test_a_stop_signal_ends_the_process_whatever_is_stuck(tmp_path, fault, stop):
    with FaultyServer(tmp_path, fault=fault, limit_seconds=1.5) as server:
        server.set_off_fault(server.process.pid)
        server.process.send_signal(stop)
        assert server.process.wait(15) == 1
        assert "GIL" in fault or logged(server.output(), "exiting by force")


def test_frozen_workers_are_replaced_and_at_the_end_killed(tmp_path):
    with FaultyServer(tmp_path, 2, fault="loop holding the write lock", frozen_seconds=4) as server:
        assert bool(logged(server.output(), "WAL-reset")) == serve._has_wal_reset_bug(sqlite3.sqlite_version_info)
        stuck, healthy = server.workers(2)
        table = Table(server, "one-word", 3)
        server.set_off_fault(stuck)
        eventually(lambda: is_gone(stuck))
        ok(table.post("pause"))

        replacement = server.workers(3)[2]
        os.kill(healthy, signal.SIGSTOP)
        ok(table.post("resume"))  # by the replacement, which has therefore begun to serve
        server.process.terminate()
        assert server.process.wait(15) == 1
        assert is_gone(healthy) and is_gone(replacement)
        assert [line["worker"] for line in logged(server.output(), "no sign of life")] == [stuck, healthy]
        assert [line["pid"] for line in logged(server.output(), '"stopped"')] == [replacement]


SLOW_STARTERS = """
import os, time
from app.cli import supervisor

def work(heartbeat):
    time.sleep(1.5)
    heartbeat()
    os.write(1, b"%d\\n" % os.getpid())
    while True:
        time.sleep(0.05)
        heartbeat()

if __name__ == "__main__":
    supervisor.FROZEN_SECONDS = 1
    pool = supervisor.Supervisor(work, 1, on_end=lambda pid: None)
    pool.run()
    pool.stop(10)
"""


def test_no_worker_is_killed_for_starting_slowly_or_for_a_pause_of_the_machine(tmp_path):
    (script := tmp_path / "slow_starters.py").write_text(SLOW_STARTERS)
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    with subprocess.Popen([sys.executable, script], env=environment, stdout=PIPE, stderr=STDOUT) as supervisor:
        try:
            everyone = [supervisor.pid, int(supervisor.stdout.readline())]
            for pid in everyone:
                os.kill(pid, signal.SIGSTOP)
            time.sleep(1.5)
            for pid in everyone:
                os.kill(pid, signal.SIGCONT)
                time.sleep(0.2)
        finally:
            supervisor.terminate()
        assert supervisor.stdout.read() == b""


def test_the_supervisor_backs_off_and_exits_once_no_worker_serves_or_can_start(tmp_path):
    with FaultyServer(tmp_path, 2, no_start=tmp_path / "broken") as server:
        workers = server.workers(2)
        (tmp_path / "broken").touch()
        os.kill(workers[0], signal.SIGKILL)
        eventually(lambda: logged(server.output(), "could not start"), 120)
        ok(server.http.get("/healthz"))
        os.kill(workers[1], signal.SIGKILL)
        assert server.process.wait(120) == 1
        assert server.output().endswith("parlour: No worker could start in 3 tries. The log above says why.\n")
        waits = [line["retry_in_seconds"] for line in logged(server.output(), "could not start")]
        assert sorted(waits)[:6] == [0.1, 0.1, 0.2, 0.2, 0.4, 0.4]


@pytest.mark.parametrize(
    ("versions", "affected"),
    [("3.40.1 3.44.5 3.45.0 3.49.9 3.50.6 3.51.2", True), ("3.44.6 3.50.7 3.51.3 3.53.0", False)],
)
def test_the_versions_of_sqlite_with_the_wal_reset_bug(versions, affected):
    assert {serve._has_wal_reset_bug(tuple(map(int, each.split(".")))) for each in versions.split()} == {affected}


@pytest.mark.parametrize(
    ("url", "workers", "refusal"),
    [("sqlite:///{}/no/such.db", 2, "--workers does not work"), ("postgresql:///none?host={}", 1, "PostgreSQL")],
)
def test_what_windows_cannot_do_is_refused_at_the_start(monkeypatch, tmp_path, url, workers, refusal):
    monkeypatch.setattr(serve, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setenv("PARLOUR_DATABASE_URL", url.format(tmp_path))
    with pytest.raises(CommandError, match=f"{refusal} on Windows"):
        serve.serve(workers=workers)
