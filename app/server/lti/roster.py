"""Names and Roles: who is in the class."""

import asyncio
import logging
from collections.abc import Collection, Mapping
from typing import NamedTuple

from app.engine.messages import Message
from app.server.kit.outgoing import CallFailed
from app.server.lti import platform_api
from app.server.lti.claims import CANVAS, ROSTER_SCOPE, Member, PlatformModel
from app.server.lti.platform_api import PlatformApi
from app.server.lti.tables import LinkRow, PlatformRow

log = logging.getLogger("parlour.lti")
_MEDIA_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
_TIMEOUT_SECONDS = 120
_NO_ROSTER_BY_LINK = (400, 404, 501)
_NOT_OFFERED = Message(
    "Pupils are seated as they come. The platform offers no roster. Its administrator can allow Names and Roles.",
    reason="roster_not_offered",
)
_TOO_SLOW = Message(
    "Pupils are seated as they come. The platform took too long to give the roster.", reason="roster_too_slow"
)


class _Page(PlatformModel):
    members: list[Member]


class Roster(NamedTuple):
    """The active members who may open a link, or a warning that says why they are not known."""

    members: Mapping[str, Member] = {}
    leavers: Collection[str] = ()
    """Those of the seated who are no longer pupils of the course."""
    trouble: Message | None = None


async def read(api: PlatformApi, platform: PlatformRow, link: LinkRow, seated: Collection[str]) -> Roster:
    if link.roster_url is None:
        return Roster(trouble=_NOT_OFFERED)
    try:
        async with asyncio.timeout(_TIMEOUT_SECONDS):
            members = await _of_link(api, platform, link, link.roster_url)
            # A link's roster also lacks those from whom it is hidden for now, so only the course's says who has left.
            course = members if members.keys() >= set(seated) else await _read(api, platform, link.roster_url)
    except (CallFailed, TimeoutError) as error:
        log.warning("the roster of %s at %s was not read: %s", link.id, platform.id, str(error) or "it took too long")
        if not str(error):
            return Roster(trouble=_TOO_SLOW)
        return Roster(
            trouble=Message("Pupils are seated as they come. {cause}", reason="roster_unread", cause=str(error))
        )
    return Roster(members, {user for user in seated if user not in course or course[user].role != "pupil"})


async def _of_link(api: PlatformApi, platform: PlatformRow, link: LinkRow, url: str) -> dict[str, Member]:
    """Read a link's roster. A platform need keep none, and then the course's serves. A Canvas assignment has one."""
    try:
        return await _read(api, platform, platform_api.with_query(url, rlid=link.resource_link_id))
    except platform_api.PlatformError as error:
        if error.status not in _NO_ROSTER_BY_LINK or (link.family == CANVAS and link.line_item_url):
            raise
    return await _read(api, platform, url)


async def _read(api: PlatformApi, platform: PlatformRow, url: str) -> dict[str, Member]:
    found: dict[str, Member] = {}
    async for reply in api.pages(platform, ROSTER_SCOPE, url, _MEDIA_TYPE):
        members = platform_api.parsed(reply, _Page, "the roster").members
        found.update({each.user_id: each for each in members if each.status in (None, "Active")})
    return found
