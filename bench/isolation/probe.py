"""Timed moves at a steady pace, from a process of their own, so that making the load cannot delay them."""

import asyncio
import gc
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from functools import partial
from typing import NamedTuple

import uvloop

from bench.playing import Games
from bench.processes import ROOT, Server
from bench.tables import ParlourTable
from bench.wire import Failed, decode, encode, require

_PACE_SECONDS = 0.025
_TABLES = 16
_MOVES_PER_CARD = 12


class Move(NamedTuple):
    due: float
    """By `time.monotonic`, which processes share."""
    seconds: float


class Probe:
    """The handle of the process. Each line on its input starts or stops the moves, and is answered with a line."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self._process = process

    async def _reply(self) -> bytes:
        line = await self._process.stdout.readline()
        require(line, "A timed move failed.")
        return line

    async def start(self) -> float:
        """Gives the time at which the first move is due."""
        self._process.stdin.write(b"start\n")
        return float(await self._reply())

    async def stop(self) -> list[Move]:
        self._process.stdin.write(b"stop\n")
        return [Move(*each) for each in decode(await self._reply())]


@asynccontextmanager
async def probing(server: Server, key: str) -> AsyncIterator[Probe]:
    """Gives the probe once its games are under way. At the end it checks that their logs hold every move."""
    pipe = asyncio.subprocess.PIPE
    command = [sys.executable, "-m", __name__, str(server.pid), str(server.port), key]
    process = await asyncio.create_subprocess_exec(*command, cwd=ROOT, stdin=pipe, stdout=pipe, limit=1 << 24)
    try:
        require(await process.stdout.readline(), "The games for the timed moves did not start.")
        yield Probe(process)
        process.stdin.close()
        require(await process.wait() == 0, "The timed moves failed their check.")
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


async def _move_until_told(orders: asyncio.StreamReader, games: Games, start: float) -> list[Move]:
    """The tables take turns. None waits for another, and a move that is due before the stop is made however late."""

    async def time_of_order() -> float:
        await orders.readline()
        return time.monotonic()

    moves, stop = [], asyncio.create_task(time_of_order())

    async def play(place: AsyncIterator[float], due: float) -> None:
        while True:
            await asyncio.wait([stop], timeout=max(0, due - time.monotonic()))
            if stop.done() and due > stop.result():
                return
            waited = max(0, time.monotonic() - due)
            moves.append(Move(due, waited + await anext(place)))
            due += _TABLES * _PACE_SECONDS

    await asyncio.gather(*(play(place, start + n * _PACE_SECONDS) for n, place in enumerate(games.places)))
    return moves


async def _serve(server: Server, key: str) -> None:
    orders = asyncio.StreamReader()
    await asyncio.get_running_loop().connect_read_pipe(lambda: asyncio.StreamReaderProtocol(orders), sys.stdin)
    with closing(Games(server, partial(ParlourTable, key=key), _TABLES)) as games:
        await games.advance(lambda place: _MOVES_PER_CARD + place)  # loads the language, and mixes the phases
        print("ready", flush=True)
        while await orders.readline():
            start = time.monotonic()
            print(start, flush=True)
            moves = await _move_until_told(orders, games, start)
            print(encode(moves).decode(), flush=True)
        await games.check()


if __name__ == "__main__":
    gc.disable()
    try:
        uvloop.run(_serve(Server(int(sys.argv[1]), int(sys.argv[2])), sys.argv[3]))
    except (Failed, ConnectionError) as error:
        sys.exit(f"probe: {error}")
