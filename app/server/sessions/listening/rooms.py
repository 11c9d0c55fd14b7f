"""Who is listening to which session, and waking only those whose turn may have changed."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from msgspec.structs import replace

from app.engine.seats import HOST, PlayerId
from app.engine.table import changed_players, only_parts_changed
from app.server.sessions.state import SessionState

# Comings and goings are told to a room at about this rate, reckoned in lines of a lobby's list of players.
_LINES_PER_SECOND = 15_000
_LINES_AT_ONCE = 1000
_MAX_DELAY_SECONDS = 3


class Listener:
    """One stream or long poll. However many wake-ups come while it is busy, it looks once, at the newest version."""

    __slots__ = ("_waiter", "_woken", "gone", "room")

    def __init__(self, room: "Room") -> None:
        self.room = room
        self.gone = False
        self._woken = False
        self._waiter: asyncio.Future[None] | None = None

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

    __slots__ = ("_later", "deleted", "listeners", "rendered", "session")

    def __init__(self, session: SessionState) -> None:
        self.session = session
        self.deleted = False
        self._later: asyncio.TimerHandle | None = None
        self.listeners: dict[PlayerId, list[Listener]] = {}
        self.rendered: dict[str, Any] = {}  # turns of this version, shared by a reply and the streams

    def advance(self, session: SessionState) -> None:
        before = self.session
        if session.version <= before.version:
            return
        self.session, self.rendered = session, {}
        same_people = session.config is before.config and session.people is before.people
        if same_people and only_parts_changed(before.table, session.table):
            self.wake([*changed_players(before.table, session.table), *session.table.roster.watchers])
        elif _only_seats_changed(before, session):
            self.wake([HOST, *_changed_people(before, session)])
            self._wake_all_soon()
        else:
            self.wake(self.listeners)

    def _wake_all_soon(self) -> None:
        """Coalesce the news of a large room, or a class that joins one by one would be sent the cube of its size."""
        lines = len(self.listeners) * len(self.session.table.roster.active)
        if lines <= _LINES_AT_ONCE:
            self.wake(self.listeners)
        elif self._later is None:
            delay = min(lines / _LINES_PER_SECOND, _MAX_DELAY_SECONDS)
            self._later = asyncio.get_running_loop().call_later(delay, self._wake_all_now)

    def _wake_all_now(self) -> None:
        self._later = None
        self.wake(self.listeners)

    def wake(self, viewers: Iterable[PlayerId]) -> None:
        for viewer in viewers:
            for listener in self.listeners.get(viewer, ()):
                listener.wake()


def _only_seats_changed(before: SessionState, after: SessionState) -> bool:
    """Did people only come, go or change their names, in a lobby or as watchers?"""
    old, new = before.table, after.table
    same_head = replace(old.head, at=new.head.at) == new.head
    same_game = old.deadlines == new.deadlines and (old.state is new.state or old.state == new.state)
    return same_head and same_game and before.config.rematch == after.config.rematch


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
            room.wake(room.listeners)

    def close(self) -> None:
        """End every stream and long poll now, so that a shutdown waits for none of them."""
        self.closing = True
        self._wake_all()
