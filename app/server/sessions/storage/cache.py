"""This process's copies of sessions. The cache is bounded, and a reader checks it against the row's version."""

import asyncio
import logging
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from cachetools import LRUCache

from app.engine.errors import Damaged, NotFound, Refusal
from app.engine.seats import PlayerId
from app.server.kit.database import Database
from app.server.kit.single_flight import SingleFlight
from app.server.packs.service import ContentCache, LanguageCache, NotLoaded
from app.server.sessions.listening.rooms import Rooms
from app.server.sessions.listening.turns import RenderedTurn, Renderer
from app.server.sessions.queries.fast_store import FastStore
from app.server.sessions.state import SessionState
from app.server.sessions.storage.loader import SessionLoader

log = logging.getLogger("parlour.runtime")
_CACHED_ENDED = 200
_FOLLOWED_AT_ONCE = 50  # they are decoded on the event loop
_ENDED_SHARE = 8  # of the bytes, so that games that are over never push out those that are on


def no_such_session() -> NotFound:
    return NotFound("There is no such session.", reason="no_such_session")


def _bounded_cache(max_count: int, max_bytes: int) -> LRUCache[str, SessionState]:
    """A cache within both bounds. A state is seldom larger than the log that made it."""

    def size(session: SessionState) -> int:
        estimate = 8192 + 1024 * len(session.table.roster.seats) + session.log_bytes
        return min(max(estimate, max_bytes // max_count), max_bytes)

    return LRUCache(max_bytes, size)


class SessionCache:
    def __init__(
        self,
        database: Database,
        fast_store: FastStore,
        loader: SessionLoader,
        languages: LanguageCache,
        content_cache: ContentCache,
        max_count: int,
        max_bytes: int,
    ) -> None:
        self.rooms = Rooms(self._catch_up)
        self.observers: list[Callable[[SessionState], None]] = []  # told of each newer version that this process sees
        self._database = database
        self._fast_store = fast_store
        self._loader = loader
        self._languages = languages
        self._content_cache = content_cache
        self._running = _bounded_cache(max_count, max_bytes - max_bytes // _ENDED_SHARE)
        self._ended = _bounded_cache(_CACHED_ENDED, max_bytes // _ENDED_SHARE)
        self._loads: SingleFlight[SessionState] = SingleFlight()
        self._committing: Collection[str] = ()
        self._committed = asyncio.Event()
        self._stale: set[str] = set()
        self._any_stale = False
        self._heard: dict[str, int] = {}  # other nodes' versions, of sessions that are cached here or just changed
        self._hinted = asyncio.Event()

    def cached(self, session_id: str) -> SessionState | None:
        """The newest copy here, which may be out of date, if it can be played without loading anything."""
        session = self.known(session_id)
        return session if session is not None and self._content_cache.holds(session.config.content.values()) else None

    async def presumed_current(self, session_id: str) -> SessionState | None:
        """As `cached`, but brought up to any version that another node has announced."""
        session = self.cached(session_id)
        if session is None or session.version >= (heard := self._heard.get(session_id, 0)):
            return session
        session = await self._at_least(session_id, heard)
        if session.version < heard:  # a failover has lost it
            self._heard.pop(session_id, None)
        return session

    def known(self, session_id: str) -> SessionState | None:
        """The newest copy here, even if its content has been evicted."""
        try:
            return self._running[session_id]
        except KeyError:
            if session := self._ended.get(session_id):
                return session
        room = self.rooms.by_session.get(session_id)
        return room.session if room and not room.deleted else None

    def install(self, session: SessionState) -> SessionState:
        """Take a committed version and wake its listeners. Gives the newest that is known."""
        known = self.known(session.id)
        if known is not None and known.version >= session.version:
            return known
        if session.table.over:
            self._running.pop(session.id, None)
        (self._ended if session.table.over else self._running)[session.id] = session
        if room := self.rooms.by_session.get(session.id):
            room.advance(session)
        for observer in self.observers:
            try:
                observer(session)
            except Exception:  # the version is stored, and its caller must hear so
                log.exception("an observer of session %s failed", session.id)
        return session

    def forget(self, session_id: str) -> None:
        """Drop a session that has been deleted, and end its listeners."""
        self._running.pop(session_id, None)
        self._ended.pop(session_id, None)
        if room := self.rooms.by_session.get(session_id):
            room.deleted = True
            room.wake_all()

    async def current(self, session_id: str) -> SessionState:
        """Give the session, at least as new as anything that any node had acknowledged when this was called."""
        return await self._at_least(session_id, (await self._fast_store.versions([session_id])).get(session_id))

    async def current_all(self, session_ids: Sequence[str]) -> dict[str, SessionState]:
        """As `current`, for many. Those that are deleted or damaged are left out."""
        versions, sessions = await self._fast_store.versions(session_ids) if session_ids else {}, {}
        for session_id in session_ids:
            with suppress(NotFound, Damaged):
                sessions[session_id] = await self._at_least(session_id, versions.get(session_id))
        return sessions

    async def _at_least(self, session_id: str, version: int | None) -> SessionState:
        if version is None:
            self.forget(session_id)
            raise no_such_session()
        session = self.cached(session_id)
        if (session is None or session.version < version) and session_id in self._committing:
            await self._committed.wait()  # most likely our own commit, which is about to be installed
            session = self.cached(session_id)
        # A load that is under way may have begun before that version. The next one cannot have.
        for _ in range(2):
            if session is not None and session.version >= version:
                break
            session = await self._loads.run(session_id, partial(self._load, session_id))
        assert session is not None
        return session

    async def _load(self, session_id: str) -> SessionState:
        known = self.known(session_id)
        await self.follow([session_id])
        if (session := self.known(session_id)) is None or session is known:
            session = await self._database.read(lambda connection: self._loader.load(connection, session_id, known))
        if session is None:
            self.forget(session_id)
            raise no_such_session()
        await self._languages.load(session.config.language)
        await self._load_content(session)
        return self.install(session)

    async def follow(self, session_ids: Sequence[str]) -> None:
        """Bring copies up to date from the rows that have changed, many in one query and with no thread.

        One that is deleted, damaged or not playable here is left as it is, for a full load to deal with.
        """
        for start in range(0, len(session_ids), _FOLLOWED_AT_ONCE):
            some = filter(None, map(self.cached, session_ids[start : start + _FOLLOWED_AT_ONCE]))
            if known := {each.id: each for each in some}:
                for newer in await self._fast_store.newer({each.id: each.version for each in known.values()}):
                    with suppress(Exception):
                        self.install(self._loader.build(newer, known[newer.session_id]))

    async def _load_content(self, session: SessionState) -> None:
        for content_hash in session.config.content.values():
            await self._content_cache.load(content_hash, session.tenant)

    async def turn(self, session: SessionState, viewer: PlayerId, *, text: bool = False) -> RenderedTurn:
        """A caller's turn. Its content is loaded again if it was evicted while they waited."""
        room = self.rooms.by_session.get(session.id)
        renderer = room.renderer if room is not None and room.session is session else Renderer(session)
        render = renderer.turn_with_text if text else renderer.turn
        try:
            return render(viewer)
        except NotLoaded:
            await self._load_content(session)
            return render(viewer)

    @contextmanager
    def committing(self, session_ids: Collection[str]) -> Iterator[None]:
        self._committing, self._committed = session_ids, asyncio.Event()
        try:
            yield
        finally:
            self._committing = ()
            self._committed.set()

    def hint(self, versions: Mapping[str, int] | None) -> None:
        """Note that another process has changed these sessions, or (with None) may have changed any."""
        if versions is None:
            self._any_stale = True
            self._heard = {each: version for each, version in self._heard.items() if each in self._running}
        else:
            self._heard.update(versions)
            self._stale.update(session_id for session_id in versions if session_id in self.rooms.by_session)
        if self._any_stale or self._stale:
            self._hinted.set()

    async def look_for_missed_changes(self) -> None:
        self.hint(None)

    def _catch_up(self, session: SessionState) -> None:
        """Check a room that has just opened, since a hint may have come before it. SQLite's hints name no session."""
        if self._database.path or self._heard.get(session.id, 0) > session.version:
            self._stale.add(session.id)
            self._hinted.set()

    async def follow_hints(self) -> None:
        """Bring the sessions that have listeners here up to date, once there is a hint."""
        await self._hinted.wait()
        self._hinted.clear()
        rooms = self.rooms.by_session
        watched = [each for each in (rooms if self._any_stale else self._stale) if each in rooms]
        named = {} if self._any_stale else {each: self._heard[each] for each in watched if each in self._heard}
        self._stale, self._any_stale = set(), False
        await self.follow(self._behind(named))
        unsure = [each for each in watched if each not in named] + self._behind(named)
        stored = await self._fast_store.versions(unsure) if unsure else {}
        versions = {each: stored.get(each) for each in unsure}
        await self.follow([each for each in self._behind(versions) if each not in self._committing])
        loads = (self._at_least(each, versions[each]) for each in self._behind(versions))
        for result in await asyncio.gather(*loads, return_exceptions=True):
            if isinstance(result, Exception) and not isinstance(result, Refusal):
                raise result

    def _behind(self, versions: Mapping[str, int | None]) -> list[str]:
        """List the rooms that lack these versions. None stands for a session that is gone."""
        rooms = self.rooms.by_session
        return [
            each
            for each, version in versions.items()
            if each in rooms and (version is None or rooms[each].session.version < version)
        ]
