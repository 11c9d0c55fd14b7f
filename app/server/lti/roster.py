"""Names and Roles: who is in the class."""

import asyncio
import logging
from collections.abc import Sequence
from typing import NamedTuple

from app.server.kit.outgoing import CallFailed
from app.server.lti import platform_api as services
from app.server.lti.claims import ROSTER_SCOPE, Member, PlatformModel, role_of
from app.server.lti.tables import LinkRow, PlatformRow
from app.server.runtime import Runtime

log = logging.getLogger("parlour.lti")
_MEDIA_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
_TIMEOUT_SECONDS = 8


class _Page(PlatformModel):
    members: list[Member]


class Roster(NamedTuple):
    """The active learners who may open a link, or a sentence on why they are not known."""

    pupils: Sequence[Member] = ()
    trouble: str | None = None


async def read(runtime: Runtime, platform: PlatformRow, link: LinkRow) -> Roster:
    if link.roster_url is None:
        return Roster(trouble="The platform offers no roster. Its administrator can allow Names and Roles.")
    try:
        async with asyncio.timeout(_TIMEOUT_SECONDS):
            try:
                return await _read(runtime, platform, services.with_query(link.roster_url, rlid=link.resource_link_id))
            except services.PlatformError:  # a roster by link is optional in the specification
                return await _read(runtime, platform, link.roster_url)
    except (CallFailed, TimeoutError) as error:
        trouble = str(error) or "The platform took too long to give the roster."
        log.warning("the roster of %s at %s was not read: %s", link.id, platform.id, trouble)
        return Roster(trouble=trouble)


async def _read(runtime: Runtime, platform: PlatformRow, url: str) -> Roster:
    found: dict[str, Member] = {}
    async for reply in services.pages(runtime, platform, ROSTER_SCOPE, url, _MEDIA_TYPE):
        for member in services.parsed(reply, _Page, "the roster").members:
            if member.status in (None, "Active") and role_of(member.roles) == "pupil":
                found[member.user_id] = member
    return Roster(list(found.values()))
