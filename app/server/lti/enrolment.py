"""Keeping a classroom's seats as the platform's roster has them."""

import asyncio
from functools import partial

from cachetools import TTLCache

from app.server.kit.database import Database
from app.server.kit.single_flight import SingleFlight
from app.server.lti import queries, roster
from app.server.lti.claims import Role
from app.server.lti.classroom import Entrant
from app.server.lti.links import Destination
from app.server.lti.platform_api import PlatformApi
from app.server.lti.tables import PlatformRow

LAUNCH_WAITS_SECONDS = 8
_REMEMBERED_SECONDS = 60
_ROSTERS_REMEMBERED = 200
Roles = dict[str, Role]


class EnrolmentService:
    def __init__(self, database: Database, api: PlatformApi) -> None:
        self._database = database
        self._api = api
        self._under_way: SingleFlight[Roles] = SingleFlight()
        self._lately: TTLCache[str, Roles] = TTLCache(_ROSTERS_REMEMBERED, _REMEMBERED_SECONDS)

    async def follow_roster(self, platform: PlatformRow, place: Destination) -> Roles:
        """Seat and unseat by the roster, and give the roles in it. A slow one is still followed once it has come."""
        following = self._under_way.run(place.classroom.session.id, partial(self._follow, platform, place))
        try:
            return await asyncio.wait_for(following, LAUNCH_WAITS_SECONDS)
        except TimeoutError:
            return {}

    async def listed_role(self, platform: PlatformRow, place: Destination, user_id: str) -> Role | None:
        """Give a newcomer's role in the roster. A class that comes one by one has it read once a minute."""
        if self._lately.get(place.classroom.session.id, {}).get(user_id) == "pupil":
            return "pupil"
        return (await self.follow_roster(platform, place)).get(user_id)

    async def _follow(self, platform: PlatformRow, place: Destination) -> Roles:
        link, activity, classroom, _ = place
        listed = await roster.read(self._api, platform, link, classroom.pupils)
        # When most have gone the course has been reset, and its new class must not meet the names of the old.
        # Where pupils are seated as they come, one leaver may be all who have come yet.
        if has_new_class := len(listed.leavers) > max(len(classroom.pupils) / 2, 0 if activity.seat_class else 1):
            await self._database.write(partial(queries.update_unless_moved, link=link, has_new_class=True))
        if listed.leavers:
            await classroom.unseat(listed.leavers)
        if not has_new_class and not link.has_new_class:
            pupils = [
                Entrant(each.user_id, each.shown_name, group=each.group if activity.seat_groups else None)
                for each in listed.members.values()
                if each.role == "pupil" and activity.seat_class
            ]
            await classroom.seat_class(pupils, listed.trouble if activity.seat_class else None)
        self._lately[classroom.session.id] = roles = {user: each.role for user, each in listed.members.items()}
        return roles
