"""What every load has in common: rounds, and a meter for the CPU that they use."""

import asyncio
import math
import sys
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, nullcontext
from typing import Protocol

from bench.processes import Server, cpu_seconds, machine_cpu_seconds
from bench.profiling import Profile
from bench.wire import Failed, require

Figures = dict[str, float]
_NAP_SECONDS = 0.05
_QUIET_SHARE = 0.1
_MOST_NAPS = 60


class Load(Protocol):
    """One side of a comparison."""

    async def warm_up(self) -> None: ...

    async def round(self, seconds: float, profile: Profile | None) -> Figures: ...

    async def check(self) -> str:
        """After the last round: fail unless all that was counted took place, and say what was checked."""


@asynccontextmanager
async def step(text: str, seconds: float) -> AsyncIterator[None]:
    """Shows progress, and bounds the wait: a move that is dropped would otherwise be waited for for ever."""
    start = time.monotonic()
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise Failed(f"{text}: a reply or a listener's update never came.") from None
    except (Failed, ConnectionError) as error:
        raise Failed(f"{text}: {error}") from None
    print(f"{text} ({time.monotonic() - start:.1f} s)", file=sys.stderr)


def percentile(values: Sequence[float], share: float) -> float:
    """By nearest rank."""
    require(values, "Nothing happened in a round. Give it more --seconds.")
    return sorted(values)[math.ceil(share * len(values)) - 1]


def latency_figures(seconds: Sequence[float]) -> Figures:
    return {"p50_ms": 1000 * percentile(seconds, 0.5), "p99_ms": 1000 * percentile(seconds, 0.99)}


async def cpu_once_quiet(server: Server) -> float:
    """Work that a server does after its reply, as the peer's writes are, belongs to the move too."""
    used = server.cpu_seconds()
    for _ in range(_MOST_NAPS):
        await asyncio.sleep(_NAP_SECONDS)
        before, used = used, server.cpu_seconds()
        if used - before < _QUIET_SHARE * _NAP_SECONDS:
            break
    return used


class Meter:
    """Adds up the CPU used in one or more stretches of load."""

    def __init__(self, server: Server, profile: Profile | None, *, ever_quiet: bool = True) -> None:
        self._server = server
        self._ever_quiet = ever_quiet
        self._profile = profile
        self.seconds = self._own = self._database = self._generator = self._elsewhere = 0.0

    async def _server_cpu(self) -> float:
        return await cpu_once_quiet(self._server) if self._ever_quiet else self._server.cpu_seconds()

    def _database_cpu(self) -> float:
        return cpu_seconds(self._server.database_pid) if self._server.database_pid else 0

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with self._profile.recording(self._server.pid) if self._profile else nullcontext():
            own, database = await self._server_cpu(), self._database_cpu()
            machine, generator, start = machine_cpu_seconds(), time.process_time(), time.perf_counter()
            yield
            self.seconds += time.perf_counter() - start
            machine, generator = machine_cpu_seconds() - machine, time.process_time() - generator
            ours = generator + self._server.cpu_seconds() - own + self._database_cpu() - database
            self._generator += generator
            self._elsewhere += max(0, machine - ours)
            self._own += await self._server_cpu() - own
            self._database += self._database_cpu() - database

    def figures(self, moves: int) -> Figures:
        """The shares are of one core."""
        require(moves, "Nothing happened in a round. Give it more --seconds.")
        return {
            "moves": moves,
            "cpu_ms": 1000 * self._own / moves,
            **({"postgres_cpu_ms": 1000 * self._database / moves} if self._server.database_pid else {}),
            "server_percent": 100 * self._own / self.seconds,
            "generator_percent": 100 * self._generator / self.seconds,
            "elsewhere_percent": 100 * self._elsewhere / self.seconds,
        }
