"""Wake-ups within one process. They only save waiting: everyone who waits for one also polls."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from app.server.kit.scheduler import wait_for
from app.server.sessions.service import SessionState


class MatchSignals:
    def __init__(self) -> None:
        self._due: set[str] = set()
        self._any_due = asyncio.Event()
        self._agents: dict[str, dict[asyncio.Event, str]] = {}

    def observe(self, session: SessionState) -> None:
        if session.match_id is None:
            return
        if session.table.over:
            self.wake_director(session.match_id)
            return
        for event, token_hash in self._agents.get(session.match_id, {}).items():
            if (player := session.people.by_token.get(token_hash)) and session.table.awaits(player):
                event.set()

    def wake_director(self, match_id: str) -> None:
        self._due.add(match_id)
        self._any_due.set()

    async def due(self, seconds: float) -> set[str]:
        """Give the matches that need a look, as soon as there are any, or none after that time."""
        await wait_for(self._any_due, seconds)
        due, self._due = self._due, set()
        return due

    def wake_agents(self, match_id: str) -> None:
        for event in self._agents.get(match_id, ()):
            event.set()

    @contextmanager
    def agent(self, match_id: str, token_hash: str) -> Iterator[asyncio.Event]:
        event = asyncio.Event()
        self._agents.setdefault(match_id, {})[event] = token_hash
        try:
            yield event
        finally:
            del self._agents[match_id][event]
            if not self._agents[match_id]:
                del self._agents[match_id]
