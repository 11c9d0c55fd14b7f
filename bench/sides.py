"""Every side that can be measured: a server, and the load on it."""

from contextlib import AsyncExitStack, closing
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from bench import history, processes
from bench.classes import Classes, ClassesInLessons
from bench.deadlines import Deadlines
from bench.idling import IdleStreams
from bench.lessons import Lessons
from bench.measuring import Load
from bench.playing import Games, Posts
from bench.tables import ParlourTable, PeerTable


@dataclass(frozen=True)
class Sizes:
    """The defaults are those that the targets name."""

    sessions: int = 50
    small_class: int = 30
    large_class: int = 300
    answers_in_flight: int = 10
    stored_sessions: int = 100_000
    idle_streams: int = 5000
    timed_sessions: int = 1000
    timer_seconds: float = 5


SMALL = Sizes(3, 3, 12, 2, 30, 40, 10, 1)

# The sides of a group run side by side, in interleaved rounds. A group's servers stop before the next one's start.
GROUPS = {
    "postgres": ("peer_postgres", "earlier_postgres", "parlour_postgres", "two_nodes"),
    "sqlite": ("peer_memory", "earlier_sqlite", "parlour_sqlite", "parlour_stored", "do_nothing", "parlour_unheard"),
    "class": ("small_class", "large_class", "class_of_a_key", "class_in_a_lesson"),
    "lessons": ("small_lesson", "large_lesson"),
    "streams": ("idle_streams",),
    "deadlines": ("deadlines",),
}


class Sides:
    """Has a method for each name in `GROUPS`. What it starts lasts as long as the stack."""

    def __init__(
        self, stack: AsyncExitStack, folder: Path, sizes: Sizes, earlier_commit: str, notes: list[str]
    ) -> None:
        self._stack = stack
        self._folder = folder
        self._sizes = sizes
        self._earlier_commit = earlier_commit
        self._notes = notes

    @cached_property
    def _cluster(self) -> tuple[Any, int]:
        return processes.start_postgres(self._stack)

    def _sqlite(self, name: str) -> str:
        return f"sqlite:///{self._folder / name}.db"

    @cached_property
    def _earlier_code(self) -> Path:
        return processes.unpack(self._earlier_commit, self._folder / "earlier")

    async def _parlour(self, name: str, source: Path = processes.ROOT) -> processes.Server:
        return await self._stack.enter_async_context(processes.parlour(self._sqlite(name), None, source))

    async def _node(self, url: str | None = None, source: Path = processes.ROOT) -> processes.Server:
        cluster, pid = self._cluster
        return await self._stack.enter_async_context(processes.parlour(url or cluster.new_database(), pid, source))

    def _games(self, server: processes.Server, new_table: Any) -> Load:
        return self._stack.enter_context(closing(Games(server, new_table, self._sizes.sessions)))

    async def parlour_postgres(self) -> Load:
        return self._games(await self._node(), ParlourTable)

    async def earlier_postgres(self) -> Load:
        return self._games(await self._node(source=self._earlier_code), ParlourTable)

    async def two_nodes(self) -> Load:
        url = self._cluster[0].new_database()
        first, second = await self._node(url), await self._node(url)
        return self._games(replace(first, other_pid=second.pid), partial(ParlourTable, other_port=second.port))

    async def peer_postgres(self) -> Load:
        cluster, pid = self._cluster
        server = await self._stack.enter_async_context(processes.peer(self._folder, cluster.new_database(), pid))
        return self._games(server, PeerTable)

    async def peer_memory(self) -> Load:
        return self._games(await self._stack.enter_async_context(processes.peer(self._folder)), PeerTable)

    async def parlour_sqlite(self) -> Load:
        return self._games(await self._parlour("empty"), ParlourTable)

    async def earlier_sqlite(self) -> Load:
        return self._games(await self._parlour("earlier", self._earlier_code), ParlourTable)

    async def parlour_stored(self) -> Load:
        self._notes.append(await history.fill(self._folder / "stored.db", self._sizes.stored_sessions))
        return self._games(await self._parlour("stored"), ParlourTable)

    async def parlour_unheard(self) -> Load:
        return self._games(await self._parlour("unheard"), partial(ParlourTable, listening=False))

    async def do_nothing(self) -> Load:
        server = await self._stack.enter_async_context(processes.do_nothing())
        return self._stack.enter_context(closing(Posts(server, self._sizes.sessions)))

    async def _classes(self, size: int) -> Load:
        server = await self._parlour(f"class{size}")
        return Classes(server, size, self._sizes.large_class, self._sizes.answers_in_flight)

    async def small_class(self) -> Load:
        return await self._classes(self._sizes.small_class)

    async def large_class(self) -> Load:
        return await self._classes(self._sizes.large_class)

    async def _class_of_a_key(self, name: str, kind: type[Classes]) -> Load:
        """A key's session writes a notice for each pupil who finishes, as every table of a lesson does."""
        size, key = self._sizes.large_class, await processes.create_key(self._sqlite(name))
        return kind(await self._parlour(name), size, size, self._sizes.answers_in_flight, key)

    async def class_of_a_key(self) -> Load:
        return await self._class_of_a_key("class_of_a_key", Classes)

    async def class_in_a_lesson(self) -> Load:
        return await self._class_of_a_key("class_in_a_lesson", ClassesInLessons)

    async def small_lesson(self) -> Load:
        return Lessons(await self._parlour("small_lesson"), self._sizes.small_class)

    async def large_lesson(self) -> Load:
        return Lessons(await self._parlour("large_lesson"), self._sizes.large_class)

    async def idle_streams(self) -> Load:
        return IdleStreams(self._sqlite("streams"), self._sizes.idle_streams)

    async def deadlines(self) -> Load:
        load = Deadlines(await self._parlour("deadlines"), self._sizes.timed_sessions, self._sizes.timer_seconds)
        return self._stack.enter_context(closing(load))
