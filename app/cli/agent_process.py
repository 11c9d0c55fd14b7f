"""An agent in a process of its own, so that nothing it does can stop the match or the other agents."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any

from app.client.errors import AgentError
from app.client.matches import NotAnAction, OutOfTime
from app.client.reading import Turn

_GRACE_SECONDS = 1
_MAX_DEATHS = 3  # in a row: starting a process for every move would take all day
# Ctrl-C reaches the whole process group. It is the command that ends a worker, even one that is still importing.
_WORKER = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); from app.cli.agent_worker import main; main()"


class Stopped(BaseException):
    """The command is ending. It is no `Exception`, so the turn is left open and no fault is counted."""


def _pass_on(lines: IO[str], answers: SimpleQueue[tuple[str, Any]]) -> None:
    with lines, suppress(ValueError):  # half a line, from a process that died writing it
        for line in lines:
            kind, value = json.loads(line)
            answers.put((kind, value))
    answers.put(("died", None))


class AgentProcess:
    """An agent in a process of its own. Call it as the agent itself; `ready` waits until it has loaded."""

    def __init__(
        self, spec: str, seed: str, move_limit: float, draws: Path | None, is_stopping: Callable[[], bool]
    ) -> None:
        self.spec = spec
        self.takes_refusal = False
        self._is_stopping = is_stopping
        self._command = [sys.executable, "-P", "-c", _WORKER, spec, seed, str(move_limit), str(draws or "")]
        self._move_limit = move_limit
        self._deaths = 0
        self._closed = False
        self._lock = threading.Lock()
        self._start()

    def _start(self) -> None:
        # Otherwise the order of a set of strings would differ from run to run.
        environment = {"PYTHONHASHSEED": "0", **os.environ}
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(self._command, env=environment, stdin=pipe, stdout=pipe, encoding="utf-8")
        self._answers: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        threading.Thread(target=_pass_on, args=(self._process.stdout, self._answers), daemon=True).start()

    def ready(self) -> None:
        kind, value = self._answers.get()
        if kind != "ready":
            raise AgentError(value or f"its process ended with status {self._process.wait()}")
        self.takes_refusal = value

    def _require_running(self) -> None:
        if self._closed or self._is_stopping():
            raise Stopped

    def __call__(self, turn: Turn, refusal: str | None = None) -> dict[str, Any]:
        self._require_running()
        if self._deaths >= _MAX_DEATHS:
            raise AgentError("keeps losing its process, and is not started again")
        kind, value = self._ask(turn, refusal)
        late = f"gave no move within {self._move_limit:g} s"
        if kind in ("died", "stuck"):
            self._require_running()
            status = self._restart()
            if self._is_stopping():  # a signal to the process group may have reached the agent first
                raise Stopped
            if kind == "stuck":
                raise OutOfTime(f"{late} and could not be interrupted, so its process was ended")
            raise AgentError(f"crashed: its process ended with status {status}")
        self._deaths = 0
        if kind == "late":
            raise OutOfTime(late)
        if kind == "nonsense":
            raise NotAnAction(value)
        if kind == "crash":
            raise AgentError(f"crashed with {value}")
        return dict(value)

    def _ask(self, turn: Turn, refusal: str | None) -> tuple[str, Any]:
        request = [turn.model_dump(mode="json", by_alias=True), refusal]
        with suppress(OSError, ValueError):  # it has died, and its last answer says so
            print(json.dumps(request), file=self._process.stdin, flush=True)
        try:
            return self._answers.get(timeout=self._move_limit + _GRACE_SECONDS)
        except Empty:
            return "stuck", None

    def _restart(self) -> int:
        """Replace the agent's process, and give the exit status of the one that is gone."""
        with self._lock:
            status = self._stop(_GRACE_SECONDS)
            self._deaths = _MAX_DEATHS if self._closed else self._deaths + 1
            if self._deaths >= _MAX_DEATHS:
                return status
            self._start()
        try:
            self.ready()
        except AgentError:
            self._deaths = _MAX_DEATHS
        return status

    def _stop(self, timeout_seconds: float) -> int:
        assert self._process.stdin is not None
        with suppress(OSError):
            self._process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(timeout_seconds)
        self._process.kill()
        return self._process.wait()

    def close(self) -> None:
        """Stop the agent's process, after a moment for it to flush its own files."""
        with self._lock:
            self._closed = True
            self._stop(_GRACE_SECONDS)
