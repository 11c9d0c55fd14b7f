"""Names and Roles: who is in the class."""

import asyncio
import logging
from collections.abc import Sequence
from typing import NamedTuple

from app.server.kit.outgoing import CallFailed
from app.server.lti import platform_api
from app.server.lti.claims import ROSTER_SCOPE, Member, PlatformModel, role_of
from app.server.lti.platform_api import PlatformApi
from app.server.lti.tables import LinkRow, PlatformRow

log = logging.getLogger("parlour.lti")
_MEDIA_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
_TIMEOUT_SECONDS = 8


class _Page(PlatformModel):
    members: list[Member]


class Roster(NamedTuple):
    """The active learners who may open a link, or a sentence on why they are not known."""

    pupils: Sequence[Member] = ()
    trouble: str | None = None


async def read(api: PlatformApi, platform: PlatformRow, link: LinkRow) -> Roster:
    if link.roster_url is None:
        return Roster(trouble="The platform offers no roster. Its administrator can allow Names and Roles.")
    try:
        async with asyncio.timeout(_TIMEOUT_SECONDS):
            try:
                return await _read(api, platform, platform_api.with_query(link.roster_url, rlid=link.resource_link_id))
            except platform_api.PlatformError:  # a roster by link is optional in the specification
                return await _read(api, platform, link.roster_url)
    except (CallFailed, TimeoutError) as error:
        trouble = str(error) or "The platform took too long to give the roster."
        log.warning("the roster of %s at %s was not read: %s", link.id, platform.id, trouble)
        return Roster(trouble=trouble)


async def _read(api: PlatformApi, platform: PlatformRow, url: str) -> Roster:
    found: dict[str, Member] = {}
    async for reply in api.pages(platform, ROSTER_SCOPE, url, _MEDIA_TYPE):
        for member in platform_api.parsed(reply, _Page, "the roster").members:
            if member.status in (None, "Active") and role_of(member.roles) == "pupil":
                found[member.user_id] = member
    return Roster(list(found.values()))
