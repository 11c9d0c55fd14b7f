"""Where someone who has been launched lands: as host, in their own seat, or in a preview."""

import hashlib
import secrets

from app.engine.errors import Conflict
from app.engine.seats import HOST
from app.server.access.service import SEAT_PREFIX, hash_token, new_token
from app.server.kit.clock import HOUR_MS, Clock
from app.server.kit.database import Connection, Database
from app.server.lti import grades, queries
from app.server.lti.classroom import Entrant, seated_users
from app.server.lti.enrolment import EnrolmentService
from app.server.lti.errors import LaunchError
from app.server.lti.links import Destination, LinkService, NeedsChoice
from app.server.lti.preview import Previews
from app.server.lti.tables import PlatformRow
from app.server.sessions.service import SessionCache, SessionEdit, set_token

HOST_SHARED_MS = 12 * HOUR_MS


class _Overtaken(Conflict):
    """Another teacher's launch changed the host's token first."""

    def __init__(self) -> None:
        super().__init__("overtaken", "Read the link again.")


def _host_token(seed: str) -> str:
    return SEAT_PREFIX + hashlib.sha256(f"host {seed}".encode()).hexdigest()[:40]


class ArrivalService:
    """Seats whoever has been launched, and gives their token."""

    def __init__(
        self,
        clock: Clock,
        database: Database,
        cache: SessionCache,
        links: LinkService,
        enrolment: EnrolmentService,
        previews: Previews,
    ) -> None:
        self._clock = clock
        self._database = database
        self._cache = cache
        self._links = links
        self._enrolment = enrolment
        self._previews = previews

    async def as_teacher(self, platform: PlatformRow, link_id: str, user_id: str | None = None) -> str:
        """Give the host's token, unless the teacher must first say whether to start afresh."""
        await self._enrolment.follow_roster(platform, await self._links.destination(platform, link_id))
        place = await self._links.destination(platform, link_id)
        await self._database.write(lambda connection: grades.hurry(connection, place.link, self._clock.now()))
        if place.waiting_choice:
            raise NeedsChoice("game_changed", place.waiting_choice)
        if place.link.has_new_class:
            raise NeedsChoice("class_changed", await place.classroom.as_it_stands(place.activity))
        if user_id in seated_users(place.classroom.session):  # Moodle's roster calls a non-editing teacher a learner
            await place.classroom.unseat([str(user_id)])
        await place.classroom.start_homework(place.activity)
        while True:
            try:
                return await self._become_host(place)
            except _Overtaken:
                continue

    async def _become_host(self, place: Destination) -> str:
        """Give the host's token. Teachers who launch within 12 hours share one, so none shuts another out."""
        session, now = await self._cache.current(place.classroom.session.id), self._clock.now()
        link = await self._database.read(lambda connection: queries.read_link(connection, place.link.id)) or place.link
        seen, seed = session.people.by_id[HOST].token_hash, link.host_seed
        if not seed or now - (link.hosted_at or 0) > HOST_SHARED_MS or hash_token(_host_token(seed)) != seen:
            seed = secrets.token_hex(24)
        token = _host_token(seed)

        def note(connection: Connection) -> None:
            queries.update_link(connection, link.id, host_seed=seed, hosted_at=now)

        def host(edit: SessionEdit) -> None:
            if edit.session.people.by_id[HOST].token_hash != seen:
                raise _Overtaken
            set_token(edit, HOST, hash_token(token))
            edit.writes.append(note)

        await place.classroom.change_host(host)
        return token

    async def as_member(self, platform: PlatformRow, link_id: str, entrant: Entrant) -> str:
        """Seat someone, and give a fresh token for their seat. The one before it dies."""
        place, token = await self._links.destination(platform, link_id), new_token()
        if entrant.role == "previewer":
            return await self._previews.open(place.activity, platform.owner, entrant)
        if entrant.user_id not in seated_users(place.classroom.session):
            role = await self._enrolment.listed_role(platform, place, entrant.user_id)
            if role == "teacher":  # who has switched their role, to see what a pupil sees
                return await self._previews.open(place.activity, platform.owner, entrant)
            place = await self._links.destination(platform, link_id)
            if place.link.has_new_class:
                raise NeedsChoice("class_changed")
            if role is None and await place.classroom.is_over():  # nothing says that this class is theirs
                raise LaunchError("game_over", 409)
        try:
            entrant = entrant if place.activity.seat_groups else entrant._replace(group=None)
            await place.classroom.admit(entrant, hash_token(token))
        except Conflict as conflict:
            raise LaunchError(
                conflict.code if conflict.code in ("removed", "game_over") else "session_full", 409
            ) from None
        await place.classroom.start_homework(place.activity)
        return token
