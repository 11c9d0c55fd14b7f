"""The memory of streams on which nothing happens."""

from contextlib import nullcontext

from bench import processes
from bench.measuring import Figures, cpu_once_quiet
from bench.profiling import Profile
from bench.tables import SEATS, Session
from bench.wire import EventStream, Http, each_over_http, require

_ONE_IN = 10


class IdleStreams:
    """Every round has a new server, since a process reuses the memory that it has freed."""

    def __init__(self, database_url: str, streams: int) -> None:
        self._url = database_url
        self._count = streams // SEATS
        self._sessions: list[Session] = []
        self._woken = 0

    async def warm_up(self) -> None:
        async def create(http: Http, _: int) -> Session:
            session = await Session.of_word_game(http)
            await session.start(http)
            return session

        async with processes.parlour(self._url) as server:
            self._sessions = await each_over_http(server.port, create, range(self._count + 1))

    async def round(self, seconds: float, profile: Profile | None) -> Figures:
        async with processes.parlour(self._url) as server:
            tables: dict[str, list[EventStream]] = {}

            async def listen(_: Http | None, session: Session) -> None:
                streams = tables[session.path] = []
                for token in session.tokens:
                    streams.append(await EventStream().open(server.port, session.path, token))

            async def memory() -> int:
                await cpu_once_quiet(server)
                return processes.resident_bytes(server.pid)

            async def wake(http: Http, session: Session) -> None:
                for command in ("pause", "resume"):
                    versions = [stream.version for stream in tables[session.path]]
                    await http.post(f"{session.path}/{command}", session.host)
                    for stream, version in zip(tables[session.path], versions, strict=True):
                        await stream.reach(version + 1)
                self._woken += SEATS

            first, *sessions = self._sessions
            await listen(None, first)  # loads the language, and whatever else is loaded once
            empty = await memory()
            await each_over_http(server.port, lambda http, one: http.get(one.path, one.host), sessions, at_once=4)
            loaded = await memory()
            half = len(sessions) // 2
            async with profile.recording(server.pid) if profile else nullcontext():
                await each_over_http(server.port, listen, sessions[half:])
                halfway = await memory()
                await each_over_http(server.port, listen, sessions[:half])
            listening = await memory()
            await each_over_http(server.port, wake, sessions[::_ONE_IN])
            for streams in tables.values():
                for stream in streams:
                    require(not stream.closed, "The server closed an idle stream.")
                    stream.close()
        count = SEATS * len(sessions)
        # The first streams fill memory that was freed at start-up, and so can look cheaper than they are.
        each = max((listening - loaded) / count, (listening - halfway) / (SEATS * half))
        return {
            "streams": count,
            "kb_a_stream": each / 1000,
            "kb_a_session": (loaded - empty) / len(sessions) / 1000,
            "resident_mb": listening / 1e6,
        }

    async def check(self) -> str:
        return f"every stream had its turn and stayed open, and the {self._woken:,} that were then sent a change got it"
