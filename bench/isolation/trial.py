"""One load on one server: what the load is given, and what is measured meanwhile."""

import asyncio
import sys
import time
from collections import Counter
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass
from typing import Any, NamedTuple

from bench.isolation.probe import Probe
from bench.measuring import Figures, Meter, percentile
from bench.processes import Server, peak_resident_bytes
from bench.profiling import Profile
from bench.tables import Session
from bench.wire import EventStream, Http, decode, encode, require

Outcome = dict[str, float | str]
"""What a load itself got."""
_LIMIT_CODES = ("too_many_moves", "session_full", "quota_exceeded")
_MEMORY_SAMPLE_SECONDS = 0.25
_POLL_SECONDS = 0.02


@dataclass(frozen=True)
class LoadSizes:
    server_per_load: bool = True
    seconds: float = 5
    """How long a load that repeats or runs by itself is kept up."""
    most_seconds: float = 30
    """When a load that counts, or waits for something, gives up."""
    tail_seconds: float = 1
    most_repeats: int = 2000
    drafts: int = 50_000
    joins: int = 1000
    replays: int = 6
    memory_players: int = 12
    class_size: int = 300
    parallel_games: int = 32
    webhook_sessions: int = 20
    pairs: int = 1000
    junk_fields: int = 100_000
    questions: int = 5000
    imported_questions: int = 1000
    lobbies: int = 150
    flood_requests: int = 50_000
    arrivals: int = 20


# fmt: off
SMALL_LOADS = LoadSizes(
    server_per_load=False, seconds=0.05, tail_seconds=0, most_repeats=2, drafts=5, joins=3, replays=2, memory_players=2,
    class_size=4, parallel_games=2, webhook_sessions=1, pairs=5, junk_fields=10, questions=5, lobbies=2,
    imported_questions=5, flood_requests=8, arrivals=2,
)
# fmt: on


class Keys(NamedTuple):
    load: str
    second_load: str
    """For the webhooks that one key has no room for."""
    healthy: str


def up_to(count: int, seconds: float) -> Iterator[int]:
    """Counts from 0 until either bound is reached, and at least once."""
    end = time.monotonic() + seconds
    for number in range(count):
        yield number
        if time.monotonic() >= end:
            return


class Trial:
    """A load sets itself up, does its work within `measured`, and checks it. What it opens lasts as the stack does."""

    def __init__(
        self, stack: AsyncExitStack, server: Server, keys: Keys, sizes: LoadSizes, probe: Probe, profile: Profile | None
    ) -> None:
        self.stack = stack
        self.keys = keys
        self.sizes = sizes
        self.refusals: Counter[str] = Counter()
        self.figures: Figures = {}
        self._server = server
        self._probe = probe
        self._profile = profile
        self._peak_bytes = 0
        self.http = self.connection()

    def connection(self) -> Http:
        return self.stack.enter_context(closing(Http(self._server.port)))

    async def listen(self, session: Session, token: str) -> EventStream:
        return await self.stack.enter_context(closing(EventStream())).open(self._server.port, session.path, token)

    def repeats(self) -> Iterator[int]:
        return up_to(self.sizes.most_repeats, self.sizes.seconds)

    async def polls(self) -> AsyncIterator[None]:
        """For a wait that may never end."""
        for _ in up_to(sys.maxsize, self.sizes.most_seconds):
            yield
            await asyncio.sleep(_POLL_SECONDS)

    async def session_ids(self) -> list[str]:
        """Those that the load's key lists, at the default size of a page."""
        ids, after = [], ""
        while after is not None:
            page = await self.http.get(f"/v1/sessions?after={after}", self.keys.load)
            ids += [session["id"] for session in page["items"]]
            after = page["next"]
        return ids

    async def attempt(
        self,
        method: str,
        path: str,
        token: str | None = None,
        body: Any = b"",
        *,
        expecting: Collection[int] = (),
        http: Http | None = None,
    ) -> bytes | None:
        """The reply, or None for a refusal by a limit or with an expected status. Any other refusal fails the run."""
        content = body if isinstance(body, bytes) else encode(body)
        status, reply = await (http or self.http).request(method, path, token, content)
        if status < 300:
            return reply
        code = decode(reply).get("code") if reply.startswith(b"{") else None
        is_borne = status == 429 or status in expecting or (status == 409 and code in _LIMIT_CODES)
        require(is_borne, f"{method} {path} gave {status}: {reply[:300]!r}")
        self.refusals[f"{status} {code}"] += 1
        return None

    async def _watch_memory(self) -> None:
        """A child process may end before the load does, and take its peak with it."""
        while True:
            self._peak_bytes = max(self._peak_bytes, peak_resident_bytes(self._server.pid))
            await asyncio.sleep(_MEMORY_SAMPLE_SECONDS)

    @asynccontextmanager
    async def measured(self) -> AsyncIterator[None]:
        """Moves go on through a tail, for work that the server put off. They count for the worst, not the median."""
        meter = Meter(self._server, self._profile, ever_quiet=False)
        watching = asyncio.create_task(self._watch_memory())
        self.stack.callback(watching.cancel)
        async with meter.running():
            start = await self._probe.start()
            yield
            end = time.monotonic()
            await asyncio.sleep(self.sizes.tail_seconds)
            moves = await self._probe.stop()
        during, cpu = [move.seconds for move in moves if move.due <= end], meter.figures(len(moves))
        self.figures = {
            "seconds": end - start,
            "moves": len(during),
            "p50_ms": 1000 * percentile(during, 0.5),
            "worst_ms": 1000 * max(move.seconds for move in moves),
            "peak_mb": max(self._peak_bytes, peak_resident_bytes(self._server.pid)) / 1e6,
            **{name: cpu[name] for name in ("server_percent", "generator_percent", "elsewhere_percent")},
        }
