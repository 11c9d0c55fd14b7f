"""Work that takes seconds runs in other processes, since a thread would share the interpreter with the games.

The standard process pool cannot end one call that overruns, and its processes outlive a parent that is killed.
"""

import asyncio
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import app
from app.engine.errors import TooLarge, Unavailable

T = TypeVar("T")
PROCESSES = 2
MAX_WAITING = 32
SECONDS_PER_CALL = 60
IDLE_SECONDS = 120


class _Worker:
    """Its methods block."""

    def __init__(self) -> None:
        # The worker must load this very package, whatever the working directory holds.
        path = os.pathsep.join(filter(None, [str(Path(app.__file__).parents[1]), os.environ.get("PYTHONPATH")]))
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "app.server.kit.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": path},
            start_new_session=True,  # Ctrl-C is for the server, which then ends its workers
        )

    def ask(self, call: Callable[[], object]) -> Any:
        assert self.process.stdin and self.process.stdout
        pickle.dump(call, self.process.stdin)
        self.process.stdin.flush()
        return pickle.load(self.process.stdout)

    def close(self) -> None:
        self.process.kill()
        with suppress(OSError), self.process:  # closes the pipes, and waits
            pass


class ProcessPool:
    def __init__(self, seconds_per_call: float = SECONDS_PER_CALL) -> None:
        self._seconds = seconds_per_call
        self._places = asyncio.Semaphore(PROCESSES)
        self._idle: list[_Worker] = []
        self._calls = 0
        self._used = False

    async def run(self, call: Callable[[], T]) -> T:
        """Give what the call returns, or raise what it raises. The call and its result must pickle."""
        if self._calls >= PROCESSES + MAX_WAITING:
            raise Unavailable("The server is busy with other files. Try again in a moment.", retry_after=5)
        self._calls += 1
        try:
            async with self._places:
                value, error = await self._ask(call)
        finally:
            self._calls -= 1
            self._used = True
        if error is not None:
            raise error
        result: T = value
        return result

    async def _ask(self, call: Callable[[], object]) -> Any:
        worker = await self._take()
        try:
            async with asyncio.timeout(self._seconds):
                answer = await asyncio.to_thread(worker.ask, call)
        except BaseException as error:
            await asyncio.to_thread(worker.close)
            if isinstance(error, TimeoutError):
                raise TooLarge(f"The file took over {self._seconds:g} seconds; split it into smaller ones.") from None
            if isinstance(error, EOFError | OSError | pickle.UnpicklingError):
                raise Unavailable("The work on the file was cut short. Try again, or split the file.") from None
            raise
        self._idle.append(worker)
        return answer

    async def _take(self) -> _Worker:
        while self._idle:
            if (worker := self._idle.pop()).process.poll() is None:
                return worker
            worker.close()
        return await asyncio.to_thread(_Worker)

    async def close_if_unused(self) -> None:
        if not self._used:
            await self.close()
        self._used = False

    async def close(self) -> None:
        while self._idle:
            await asyncio.to_thread(self._idle.pop().close)
