"""Keeps the processes of `parlour serve --workers` running. uvicorn's supervisor would not run our shutdown in them."""

import ctypes
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from multiprocessing.process import BaseProcess

from app.cli.errors import CommandError
from app.server.kit.serving.shutdown import STOP_SIGNALS

Heartbeat = Callable[[], None]
Work = Callable[[Heartbeat], None]
"""What a worker runs. It must pickle, and call the heartbeat at least every second while it serves."""

log = logging.getLogger("parlour.supervisor")
FROZEN_SECONDS = 12
START_SECONDS = 120
FIRST_RETRY_SECONDS = 0.5
_MAX_DOUBLINGS = 6
MAX_FAILED_STARTS = 5
_TICK_SECONDS = 0.1
_SPAWN = multiprocessing.get_context("spawn")


def _run_worker(work: Work, heartbeats: ctypes.c_uint64) -> None:
    def heartbeat() -> None:
        heartbeats.value += 1

    threading.Thread(target=_stop_with_supervisor, daemon=True).start()
    work(heartbeat)


def _stop_with_supervisor() -> None:
    """Stop this worker if its supervisor is killed, or it would keep the port."""
    supervisor = multiprocessing.parent_process()
    assert supervisor is not None
    supervisor.join()
    os.kill(os.getpid(), signal.SIGTERM)


class _Worker:
    """One place in the pool, and the process that fills it now.

    Time is counted in the supervisor's own ticks, so a pause of the whole machine is not held against a worker.
    """

    def __init__(self, work: Work, on_end: Callable[[int], None]) -> None:
        self._on_end = on_end
        self.process: BaseProcess | None = None
        self.failed_starts = 0
        self._work = work
        self._heartbeats = _SPAWN.RawValue(ctypes.c_uint64)
        self._heartbeats_seen = 0
        self._silent_seconds = 0.0
        self._retry_in_seconds = 0.0

    @property
    def has_served(self) -> bool:
        return bool(self._heartbeats.value)

    def keep_running(self) -> None:
        """One tick's work: start the process when that is due, or see to one that has frozen or ended."""
        if self.process is None:
            self._retry_in_seconds -= _TICK_SECONDS
            if self._retry_in_seconds <= 0:
                self._start()
        elif self.process.is_alive():
            if self.has_served:
                self.failed_starts = 0
            self.kill_if_frozen()
        else:
            self._plan_restart(self.process)

    def kill_if_frozen(self) -> None:
        """Kill a process whose heartbeat has stopped. It may hold SQLite's write lock, and would not hear SIGTERM."""
        if self._heartbeats_seen != (heartbeats := self._heartbeats.value):
            self._heartbeats_seen, self._silent_seconds = heartbeats, 0
        self._silent_seconds += _TICK_SECONDS
        if self._silent_seconds > (limit_seconds := FROZEN_SECONDS if heartbeats else START_SECONDS):
            self._silent_seconds = 0
            self.kill(f"showed no sign of life for {limit_seconds:g} s")

    def kill(self, reason: str) -> None:
        assert self.process is not None
        self.process.kill()
        log.error("killed a worker that %s", reason, extra={"fields": {"worker": self.process.pid}})

    def _start(self) -> None:
        self._heartbeats.value = self._heartbeats_seen = self._silent_seconds = 0
        self.process = _SPAWN.Process(target=_run_worker, args=(self._work, self._heartbeats))
        self.process.start()

    def _plan_restart(self, ended: BaseProcess) -> None:
        fields: dict[str, float | None] = {"worker": ended.pid, "exit_code": ended.exitcode}
        self.process = None
        self._on_end(ended.pid or 0)
        if self.has_served:
            self.failed_starts = 0
            log.warning("a worker ended, and is being replaced", extra={"fields": fields})
        else:
            self.failed_starts += 1
            self._retry_in_seconds = FIRST_RETRY_SECONDS * 2 ** min(self.failed_starts - 1, _MAX_DOUBLINGS)
            log.error(
                "a worker could not start", extra={"fields": fields | {"retry_in_seconds": self._retry_in_seconds}}
            )


class Supervisor:
    def __init__(self, work: Work, count: int, on_end: Callable[[int], None]) -> None:
        """`on_end` is told the process id of each worker that ends before the stop."""
        self._workers = [_Worker(work, on_end) for _ in range(count)]
        self._stopping = False

    def run(self) -> None:
        """Keep the workers running until a stop signal. Raises when none of them can start."""
        for number in STOP_SIGNALS:
            signal.signal(number, self._on_stop_signal)
        while not self._stopping:
            for worker in self._workers:
                worker.keep_running()
            if all(worker.failed_starts >= MAX_FAILED_STARTS for worker in self._workers):
                raise CommandError(f"No worker could start in {MAX_FAILED_STARTS} tries. The log above says why.")
            time.sleep(_TICK_SECONDS)

    def _on_stop_signal(self, *_: object) -> None:
        self._stopping = True

    def stop(self, seconds: float) -> bool:
        """End every worker, by force if it is frozen or `seconds` have passed. Gives whether all ended cleanly."""
        deadline = time.monotonic() + seconds
        running = [(worker, worker.process) for worker in self._workers if worker.process]
        for _, process in running:
            process.terminate()
        while (left := [worker for worker, process in running if process.is_alive()]) and time.monotonic() < deadline:
            for worker in left:
                worker.kill_if_frozen()
            time.sleep(_TICK_SECONDS)
        for worker in left:
            worker.kill("did not stop in time")
        for _, process in running:
            process.join()
        return all(process.exitcode == 0 for worker, process in running if worker.has_served)
