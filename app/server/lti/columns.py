"""Finding or making a link's gradebook column, where no launch has named it."""

import asyncio
from collections import defaultdict

from app.server.kit.database import Database
from app.server.kit.leases.service import Leases
from app.server.lti import activities, claims, platform_api, queries
from app.server.lti.platform_api import PlatformApi
from app.server.lti.tables import LinkRow, PlatformRow

_LEASE_MS = 30_000  # half of it outlasts a dead holder's call to the platform
_LEASE_POLL_SECONDS = 0.1
_LINE_ITEM = "application/vnd.ims.lis.v2.lineitem+json"
_LINE_ITEMS = "application/vnd.ims.lis.v2.lineitemcontainer+json"


class _LineItem(claims.PlatformModel):
    id: claims.Url
    resourceLinkId: str | None = None


class Columns:
    def __init__(self, database: Database, leases: Leases, api: PlatformApi) -> None:
        self._database = database
        self._leases = leases
        self._api = api
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def of_link(self, platform: PlatformRow, link: LinkRow, title: str) -> str | None:
        """Give the column's address, or None if the platform offers no gradebook."""
        if link.line_item_url or (container := link.line_items_url) is None:
            return link.line_item_url
        async with self._locks[platform.id]:  # within this process, and the lease among processes
            while True:
                async with self._leases.hold(link.id, _LEASE_MS) as held:
                    if held:
                        return await self._find_or_make(platform, link, container, title)
                await asyncio.sleep(_LEASE_POLL_SECONDS)

    async def _find_or_make(self, platform: PlatformRow, link: LinkRow, container: str, title: str) -> str:
        newer = await self._database.read(lambda connection: queries.read_link(connection, link.id))
        if newer and newer.line_item_url:
            return newer.line_item_url
        try:
            found = await self._listed(platform, link, container, claims.LINE_ITEM_READ_SCOPE)
        except platform_api.NotGranted:
            found = await self._listed(platform, link, container, claims.LINE_ITEM_SCOPE)
        if found is None:
            column = {"label": title, "scoreMaximum": activities.OUT_OF, "resourceLinkId": link.resource_link_id}
            reply = await self._api.call(platform, claims.LINE_ITEM_SCOPE, container, _LINE_ITEM, column)
            found = platform_api.parsed(reply, _LineItem, "a new gradebook column").id
        await self._database.write(lambda connection: queries.update_link(connection, link.id, line_item_url=found))
        return found

    async def _listed(self, platform: PlatformRow, link: LinkRow, container: str, scope: str) -> str | None:
        url = platform_api.with_query(container, resource_link_id=link.resource_link_id)
        found: list[str] = []
        async for reply in self._api.pages(platform, scope, url, _LINE_ITEMS):
            items = platform_api.parsed(reply, list[_LineItem], "the gradebook's columns")
            found += (item.id for item in items if item.resourceLinkId == link.resource_link_id)
        return next(iter(found), None)
