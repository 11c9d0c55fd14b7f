"""Names and Roles: who is in the class."""

import asyncio
import logging
from collections.abc import Sequence
from typing import NamedTuple

from app.engine.messages import Message
from app.server.kit.outgoing import CallFailed
from app.server.lti import platform_api
from app.server.lti.claims import ROSTER_SCOPE, Member, PlatformModel, role_of
from app.server.lti.platform_api import PlatformApi
from app.server.lti.tables import LinkRow, PlatformRow

log = logging.getLogger("parlour.lti")
_MEDIA_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
_TIMEOUT_SECONDS = 8
_TOO_SLOW = Message(
    "Pupils are seated as they come. The platform took too long to give the roster.", reason="roster_too_slow"
)


class _Page(PlatformModel):
    members: list[Member]


class Roster(NamedTuple):
    """The active learners who may open a link, or a warning that says why they are not known."""

    pupils: Sequence[Member] = ()
    trouble: Message | None = None


async def read(api: PlatformApi, platform: PlatformRow, link: LinkRow) -> Roster:
    if link.roster_url is None:
        return Roster(
            trouble=Message(
                "Pupils are seated as they come. The platform offers no roster. "
                "Its administrator can allow Names and Roles.",
                reason="roster_not_offered",
            )
        )
    try:
        async with asyncio.timeout(_TIMEOUT_SECONDS):
            try:
                return await _read(api, platform, platform_api.with_query(link.roster_url, rlid=link.resource_link_id))
            except platform_api.PlatformError:  # a roster by link is optional in the specification
                return await _read(api, platform, link.roster_url)
    except (CallFailed, TimeoutError) as error:
        log.warning("the roster of %s at %s was not read: %s", link.id, platform.id, str(error) or "it took too long")
        if not str(error):
            return Roster(trouble=_TOO_SLOW)
        return Roster(
            trouble=Message("Pupils are seated as they come. {cause}", reason="roster_unread", cause=str(error))
        )


async def _read(api: PlatformApi, platform: PlatformRow, url: str) -> Roster:
    found: dict[str, Member] = {}
    async for reply in api.pages(platform, ROSTER_SCOPE, url, _MEDIA_TYPE):
        for member in platform_api.parsed(reply, _Page, "the roster").members:
            if member.status in (None, "Active") and role_of(member.roles) == "pupil":
                found[member.user_id] = member
    return Roster(list(found.values()))
