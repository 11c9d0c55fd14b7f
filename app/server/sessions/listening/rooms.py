"""Who is listening to which session, and waking only those whose turn may have changed."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from app.engine.seats import HOST, PlayerId
from app.engine.table import changed_players, only_parts_changed
from app.server.sessions.listening.turns import Renderer
from app.server.sessions.state import SessionState

# Comings and goings are told to a room at about this rate, reckoned in lines of a lobby's list of players.
_LINES_PER_SECOND = 15_000
_LINES_AT_ONCE = 1000
_MAX_DELAY_SECONDS = 3


class Listener:
    """One stream or long poll. However many wake-ups come while it is busy, it looks once, at the newest version."""

    __slots__ = ("_waiter", "_woken", "gone", "push", "room")

    def __init__(self, room: "Room") -> None:
        self.room = room
        self.gone = False
        self.push: Callable[[], bool] | None = None  # sends news without waking its task, and says whether it could
        self._woken = False
        self._waiter: asyncio.Future[None] | None = None

    def tell(self) -> None:
        """Pass on a new version. A task that is busy is only woken, so that its events stay in order."""
        if self.push is None or self._waiter is None or self._waiter.done() or not self.push():
            self.wake()

    def wake(self) -> None:
        self._woken = True
        if self._waiter is not None and not self._waiter.done():
            self._waiter.set_result(None)

    def hang_up(self) -> None:
        """Note that its client has gone."""
        self.gone = True
        self.wake()

    async def wait(self) -> None:
        if not self._woken:
            self._waiter = asyncio.get_running_loop().create_future()
            await self._waiter
        self._woken = False


class Room:
    """One session's listeners in this process."""

    __slots__ = ("_later", "deleted", "listeners", "renderer", "session")

    def __init__(self, session: SessionState) -> None:
        self.session = session
        self.deleted = False
        self._later: asyncio.TimerHandle | None = None
        self.listeners: dict[PlayerId, list[Listener]] = {}
        self.renderer = Renderer(session)

    def advance(self, session: SessionState) -> None:
        before = self.session
        if session.version <= before.version:
            return
        self.session, self.renderer = session, Renderer(session, self.renderer)
        same_people = session.config is before.config and session.people is before.people
        if same_people and only_parts_changed(before.table, session.table):
            viewers: Iterable[PlayerId] = [
                *changed_players(before.table, session.table),
                *session.table.roster.watchers,
            ]
        elif _only_seats_changed(before, session) and self._defer_news():
            viewers = [HOST, *_changed_people(before, session)]
        else:
            viewers = self.listeners
        asyncio.get_running_loop().call_soon(self._tell, viewers)  # so the writer first begins its next commit

    def _defer_news(self) -> bool:
        """Tell a large room later, or a class that joins one by one would be sent the cube of its size."""
        lines = len(self.listeners) * len(self.session.table.roster.active)
        if lines > _LINES_AT_ONCE and self._later is None:
            delay = min(lines / _LINES_PER_SECOND, _MAX_DELAY_SECONDS)
            self._later = asyncio.get_running_loop().call_later(delay, self._tell_deferred)
        return lines > _LINES_AT_ONCE

    def _tell_deferred(self) -> None:
        self._later = None
        self._tell(self.listeners)

    def _tell(self, viewers: Iterable[PlayerId]) -> None:
        for viewer in viewers:
            for listener in self.listeners.get(viewer, ()):
                listener.tell()

    def wake_all(self) -> None:
        for listeners in self.listeners.values():
            for listener in listeners:
                listener.wake()


def _only_seats_changed(before: SessionState, after: SessionState) -> bool:
    """Did people only come, go or change their names, in a lobby or as watchers?"""
    old, new = before.table, after.table
    return (
        old.deadlines == new.deadlines
        and (old.state is new.state or old.state == new.state)
        and replace(old.head, at=new.head.at) == new.head
        and before.config.rematch == after.config.rematch
    )


def _changed_people(before: SessionState, after: SessionState) -> list[PlayerId]:
    return [player for player, person in after.people.by_id.items() if before.people.by_id.get(player) is not person]


class Rooms:
    def __init__(self, on_open: Callable[[SessionState], None] = lambda session: None) -> None:
        self._on_open = on_open
        self.by_session: dict[str, Room] = {}
        self.closing = False
        self.beats = 0

    @contextmanager
    def listen(self, session: SessionState, viewer: PlayerId) -> Iterator[Listener]:
        if (room := self.by_session.get(session.id)) is None:
            room = self.by_session[session.id] = Room(session)
            self._on_open(session)
        room.advance(session)
        listener = Listener(room)
        room.listeners.setdefault(viewer, []).append(listener)
        try:
            yield listener
        finally:
            listener.push = None  # which refers back to it
            room.listeners[viewer].remove(listener)
            if not room.listeners[viewer]:
                del room.listeners[viewer]
            if not room.listeners:
                del self.by_session[session.id]

    def gauges(self) -> dict[str, int]:
        listeners = sum(len(each) for room in self.by_session.values() for each in room.listeners.values())
        return {"listeners": listeners, "listened_sessions": len(self.by_session)}

    def beat(self) -> None:
        """Wake every stream, to send its heartbeat and check its key."""
        self.beats += 1
        self._wake_all()

    def _wake_all(self) -> None:
        for room in self.by_session.values():
            room.wake_all()

    def close(self) -> None:
        """End every stream and long poll now, so that a shutdown waits for none of them."""
        self.closing = True
        self._wake_all()
