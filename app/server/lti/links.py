"""A link in a course, and the classroom that it leads to."""

import hashlib
import json
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from pydantic import ValidationError

from app.engine.errors import InvalidRequest, NotFound
from app.engine.game import AnyGame
from app.server.access.service import Quotas, Usage
from app.server.kit.clock import Clock
from app.server.kit.database import Connection, Database
from app.server.kit.ids import new_id
from app.server.lessons.service import LessonFactory
from app.server.lti import activities, grades, queries
from app.server.lti.activities import Activity
from app.server.lti.claims import ResourceLaunch, one_line
from app.server.lti.classroom import Classroom
from app.server.lti.errors import LaunchError
from app.server.lti.single_session import SessionClassroom
from app.server.lti.tables import LinkRow, PlatformRow
from app.server.sessions.service import SessionCache, SessionState, Writer


class NeedsChoice(Exception):
    """A teacher must choose before going on. `reason` names a notice in lti.toml."""

    def __init__(self, reason: str, earlier: Activity | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.earlier = earlier


class Destination(NamedTuple):
    link: LinkRow
    activity: Activity
    classroom: Classroom
    waiting_choice: Activity | None = None
    """Another game or file. It would replace what has been played, so it waits for a teacher to start afresh."""


def digest(*ids: str) -> str:
    return hashlib.sha256(json.dumps(ids).encode()).hexdigest()


def _note_launch(connection: Connection, platform: PlatformRow, launch: ResourceLaunch, now: int) -> LinkRow:
    """Find or add the link, and keep what the launch says of it. A copied course has links of its own."""
    new = LinkRow(
        id=new_id("lnk", now),
        platform_id=platform.id,
        place=digest(launch.deployment_id, launch.context_id, launch.resource_link.id),
        context_id=launch.context_id,
        resource_link_id=launch.resource_link.id,
    )
    link = queries.lock_or_add(connection, new)
    said = {
        "title": one_line(launch.resource_link.title, 200),
        "family": one_line(launch.product.product_family_code, 64),
        "line_item_url": launch.grades.lineitem,
        "line_items_url": launch.grades.lineitems,
        "roster_url": launch.roster.context_memberships_url,
        "named_activity": launch.activity_id,
    }
    news: dict[str, str | None] = {name: each for name, each in said.items() if each and each != getattr(link, name)}
    if link.line_item_url and launch.grades.lineitems and not launch.grades.lineitem:
        news["line_item_url"] = None  # the column may have been deleted, so it is looked for again
    if activities.read(connection, news.get("named_activity"), platform.owner):
        news["activity_id"] = news["named_activity"]
        queries.note_activity_linked(connection, str(news["activity_id"]))
    if news:
        queries.update_link(connection, link.id, **news)
    return LinkRow(**{**link.model_dump(), **news})


def _has_lapsed(session: SessionState) -> bool:
    return session.table.state is None and session.table.head.end_reason == "idle"


class LinkService:
    """Leads each link to its classroom."""

    def __init__(
        self,
        games: Mapping[str, AnyGame],
        clock: Clock,
        database: Database,
        quotas: Quotas,
        cache: SessionCache,
        writer: Writer,
        factory: LessonFactory,
        lesson_classroom: Callable[[SessionState], Classroom],
    ) -> None:
        self._games = games
        self._clock = clock
        self._database = database
        self._quotas = quotas
        self._cache = cache
        self._writer = writer
        self._factory = factory
        self._lesson_classroom = lesson_classroom

    async def note_launch(self, platform: PlatformRow, launch: ResourceLaunch) -> LinkRow:
        return await self._database.write(lambda c: _note_launch(c, platform, launch, self._clock.now()))

    async def destination(self, platform: PlatformRow, link_id: str) -> Destination:
        """Give the link's classroom, once it is as the teacher last chose. Each step may race, so it looks again."""

        def read(connection: Connection) -> tuple[LinkRow, Activity | None, Activity | None]:
            if (link := queries.read_link(connection, link_id)) is None:
                raise LaunchError("unknown_platform", 403)
            find = partial(activities.read, connection, owner=platform.owner)
            return link, find(link.activity_id), find(link.applied_activity_id)

        while True:
            link, chosen, applied = await self._database.read(read)
            if chosen is None:
                raise NeedsChoice("unchosen")
            classroom = await self.classroom(link, platform.owner)
            is_new_choice = link.activity_id != link.applied_activity_id
            if applied is None or (is_new_choice and chosen.afresh) or (classroom and _has_lapsed(classroom.session)):
                await self._open(link, chosen, platform.owner, classroom)
            elif classroom is None:  # its answers may have been shown, so no pupil's click opens it again
                raise NeedsChoice("deleted", chosen)
            elif classroom.session.id != link.session_id:
                await self._database.write(
                    partial(queries.update_unless_moved, link=link, session_id=classroom.session.id)
                )
            elif not is_new_choice:
                return Destination(link, applied, classroom)
            elif chosen.plays_as(applied, classroom.session.table.rules.game):
                await self._adjust(link, classroom, applied, chosen)
            elif await classroom.has_been_played():
                return Destination(link, applied, classroom, waiting_choice=chosen)
            else:
                await self._open(link, chosen, platform.owner, classroom)

    async def classroom(self, link: LinkRow, owner: str) -> Classroom | None:
        """Find the link's classroom. A single session's rematches are followed, past any that have been deleted."""
        if link.session_id is None:
            return None
        try:
            session = await self._cache.current(link.session_id)
            while session.config.rematch:
                session = await self._cache.current(session.config.rematch)
        except NotFound:
            later = await self._database.read(lambda connection: queries.later_session(connection, link, owner))
            if later is None or (session := await self._cache.current(later)).config.rematch:
                return None
        if session.owner != owner:
            return None
        if session.lesson_id:
            return self._lesson_classroom(session)
        return SessionClassroom(self._writer, await self._writer.up_to_date(session))

    async def _adjust(self, link: LinkRow, classroom: Classroom, old: Activity, new: Activity) -> None:
        await classroom.adjust(old, new)

        def note(connection: Connection) -> None:
            queries.update_unless_moved(connection, link, applied_activity_id=link.activity_id)
            if new.graded and not old.graded and (lesson_id := classroom.session.lesson_id):
                grades.queue_percents(connection, link, new, queries.percents(connection, lesson_id), self._clock.now())

        await self._database.write(note)

    async def _open(self, link: LinkRow, chosen: Activity, owner: str, former: Classroom | None) -> None:
        """Give a link a new lesson, unless another launch is first."""
        now = self._clock.now()
        if chosen.closes_at is not None and chosen.closes_at <= now:
            raise NeedsChoice("date_passed", chosen)
        origin = {"link": link.id, "activity": link.activity_id, "title": chosen.title}
        origin |= {"context_id": link.context_id, "resource_link_id": link.resource_link_id}
        try:
            activity = activities.with_lesson_defaults(chosen, self._games[chosen.game])
            new = await self._factory.prepare(activity.as_lesson(now, {"lti": origin}), owner, None)
        except (KeyError, ValidationError, NotFound, InvalidRequest):  # its game, an option or its pack is no more
            raise NeedsChoice("content_gone") from None

        def create(connection: Connection) -> bool:
            locked = queries.read_link(connection, link.id, lock=True)
            if locked is None or (locked.session_id, locked.activity_id) != (link.session_id, link.activity_id):
                return False
            kept = link.activity_id if activity is chosen else activities.keep(connection, activity, owner, now)
            values = {"activity_id": kept, "applied_activity_id": kept, "has_new_class": False}
            queries.update_link(connection, link.id, session_id=new.insert(connection).room.id, **values)
            return True

        async with self._quotas.room_for(owner, Usage(open_sessions=1)):
            if not await self._database.write(create):
                return
        self._writer.adopt(new.room.session)
        if former:
            await former.retire()
