"""A pool of processes for work that takes seconds, since a thread would share the interpreter with the games.

It is loky's. The pools of multiprocessing, Pebble and anyio run the main script again in each worker, which would
break a program that calls `create_app` without a `__main__` guard.
"""

import asyncio
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from typing import TypeVar

from loky import ProcessPoolExecutor  # type: ignore[import-untyped]

from app.engine.errors import TooLarge, Unavailable

T = TypeVar("T")
PROCESSES = 2
MAX_WAITING = 32
SECONDS_PER_CALL = 60
MEMORY_BYTES = 2**30
SAFE_PATH = {"PYTHONSAFEPATH": "1"}  # or a new Python would import from the working directory
# openpyxl loads NumPy wherever that is installed, and its threads, one a core, could use up a worker's address space.
_WORKER_ENVIRONMENT = SAFE_PATH | {"OPENBLAS_NUM_THREADS": "1"}
_IDLE_SECONDS = 120


def _restrain(server_pid: int) -> None:
    """Set up a worker: behind the games, within its memory, and gone soon after a server that is killed."""

    def exit_with_server() -> None:
        while os.getppid() == server_pid:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then ends its workers
    if sys.platform != "win32":
        os.nice(5)
        threading.Thread(target=exit_with_server, daemon=True).start()
    if sys.platform == "linux":
        import resource

        if not 0 <= resource.getrlimit(resource.RLIMIT_AS)[0] <= MEMORY_BYTES:
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))


def _submit(idle: ProcessPoolExecutor | None, call: Callable[[], T]) -> tuple[ProcessPoolExecutor, Future[T]]:
    """Give a call to an idle executor, or to a new one if there is none or its process has died. It blocks."""
    if idle is not None:
        with suppress(BrokenExecutor):
            return idle, idle.submit(call)
    new = ProcessPoolExecutor(
        1, timeout=_IDLE_SECONDS, initializer=_restrain, initargs=[os.getpid()], env=_WORKER_ENVIRONMENT
    )
    return new, new.submit(call)


class ProcessPool:
    """Runs calls in other processes. Each has its own executor, so that one which overruns can be ended alone."""

    def __init__(self, seconds_per_call: float = SECONDS_PER_CALL) -> None:
        self._seconds = seconds_per_call
        self._places = asyncio.Semaphore(PROCESSES)
        self._idle: list[ProcessPoolExecutor] = []
        self._calls = 0

    async def run(self, call: Callable[[], T]) -> T:
        """Give what the call returns, or raise what it raises. The call and its result must pickle."""
        if self._calls >= PROCESSES + MAX_WAITING:
            raise Unavailable(
                "The server is busy with other files. Try again in a moment.", retry_after=5, reason="busy_with_files"
            )
        self._calls += 1
        try:
            async with self._places:
                return await self._run(call)
        except TimeoutError:
            raise TooLarge(
                "The file took over {seconds:g} seconds; split it into smaller ones.",
                reason="file_too_slow",
                seconds=self._seconds,
            ) from None
        except BrokenExecutor:
            raise Unavailable(
                "The work on the file was cut short. Try again, or split the file.", reason="file_work_cut_short"
            ) from None
        finally:
            self._calls -= 1

    async def _run(self, call: Callable[[], T]) -> T:
        executor, future = await asyncio.to_thread(_submit, self._idle.pop() if self._idle else None, call)
        try:
            result = await asyncio.wait_for(asyncio.wrap_future(future), self._seconds)
        except (TimeoutError, BrokenExecutor, asyncio.CancelledError):
            await asyncio.to_thread(executor.shutdown, kill_workers=True)
            raise
        except Exception:  # the call's own, after which its process is as good as before
            self._idle.append(executor)
            raise
        self._idle.append(executor)
        return result

    async def close(self) -> None:
        while self._idle:
            await asyncio.to_thread(self._idle.pop().shutdown)
