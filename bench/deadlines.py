"""How late deadlines reach listeners, in games where nobody moves."""

import asyncio
import time
from datetime import datetime

from bench.measuring import Figures, Meter, latency_figures
from bench.processes import Server
from bench.profiling import Profile
from bench.tables import SEATS, Session
from bench.wire import EventStream, Http, each_over_http, require, text_of


class Watcher(EventStream):
    """Notes when each deadline was, and how long after it the next step arrived. The server has the same clock."""

    def __init__(self) -> None:
        super().__init__()
        self.deadline: float | None = None
        self.lateness: list[tuple[float, float]] = []
        self._step: bytes | None = None

    def _pushed(self, version: int, state: bytes) -> None:
        if (step := text_of(b"step", state)) != self._step:
            if self.deadline is not None:
                self.lateness.append((self.deadline, time.time() - self.deadline))
            deadline = text_of(b"deadline", state)
            self._step, self.deadline = (
                step,
                datetime.fromisoformat(deadline.decode()).timestamp() if deadline else None,
            )
        super()._pushed(version, state)

    async def outlast(self, moment: float) -> None:
        """Wait for every deadline up to that moment, so that the latest of all are not left out."""
        while self.deadline is not None and self.deadline <= moment:
            await self.reach(self.version + 1)
        require(self.deadline, "The games ended before the measurement did. Give it fewer --seconds or --rounds.")


class Deadlines:
    """Every phase lasts `timer` seconds, and the games start evenly over one such phase."""

    def __init__(self, server: Server, sessions: int, timer: float) -> None:
        self._server = server
        self._count = sessions
        self._timer = timer
        self._watchers: list[Watcher] = []
        self._seen = 0

    async def warm_up(self) -> None:
        port = self._server.port

        async def create(http: Http, _: int) -> Session:
            session = await Session.of_word_game(http, self._timer)
            for token in session.tokens:
                self._watchers.append(await Watcher().open(port, session.path, token))
            return session

        async def start(http: Http, index: int) -> None:
            await asyncio.sleep(first + self._timer * index / self._count - time.monotonic())
            await sessions[index].start(http)

        sessions = await each_over_http(port, create, range(self._count))
        first = time.monotonic()
        await each_over_http(port, start, range(self._count))

    async def round(self, seconds: float, profile: Profile | None) -> Figures:
        meter = Meter(self._server, profile, ever_quiet=False)
        async with meter.running():
            start = time.time()
            await asyncio.sleep(max(seconds, self._timer))
            end = time.time()
        for watcher in self._watchers:
            await watcher.outlast(end)
        late = [by for watcher in self._watchers for due, by in watcher.lateness if start < due <= end]
        figures = latency_figures(late)
        require(min(late) > -0.002, "A deadline was applied early.")  # the server's times are whole milliseconds
        self._seen += len(late)
        return {**figures, "most_ms": 1000 * max(late), **meter.figures(len(late) // SEATS)}

    async def check(self) -> str:
        return f"every deadline that fell due reached its listeners ({self._seen:,} times), and none came early"

    def close(self) -> None:
        for watcher in self._watchers:
            watcher.close()
