"""Which keys want which opt-in events. Each process keeps the list in memory, so that a move asks without SQL."""

import asyncio

from app.server.kit.database import Database
from app.server.webhooks import queries

REFRESH_SECONDS = 1


class Subscriptions:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._wanted: set[tuple[str, str]] = set()
        self._refreshing = asyncio.Lock()  # or an older read could finish last

    def is_subscribed(self, owner: str, topic: str) -> bool:
        """Say whether one of a key's webhooks wants an opt-in event, as of the last refresh."""
        return (owner, topic) in self._wanted

    async def refresh(self) -> None:
        async with self._refreshing:
            self._wanted = await self._database.read(queries.subscriptions)
