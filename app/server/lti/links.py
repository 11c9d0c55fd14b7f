"""A link in a course, and the session that it leads to."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from pydantic import ValidationError

from app.engine import commands as c
from app.engine.errors import Conflict, InvalidRequest, NotFound
from app.engine.game import AnyGame
from app.server.access.service import Quotas, Usage
from app.server.kit.clock import Clock
from app.server.kit.database import Connection, Database
from app.server.kit.ids import new_id
from app.server.lti import activities, queries
from app.server.lti.activities import Activity
from app.server.lti.claims import ACTIVITY_PARAMETER, ResourceLaunch, one_line
from app.server.lti.errors import LaunchError
from app.server.lti.tables import LinkRow, PlatformRow
from app.server.sessions.service import (
    SessionCache,
    SessionEdit,
    SessionFactory,
    SessionPlan,
    SessionState,
    Writer,
    insert_new_session,
)

OPEN_ENDED_MS = 365 * 86_400_000  # for homework with no date, which an idle day would otherwise abort


class NeedsChoice(Exception):
    """The link cannot be played until a teacher chooses. `reason` names a notice in lti.toml."""

    def __init__(self, reason: str, earlier: Activity | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.earlier = earlier


class Destination(NamedTuple):
    link: LinkRow
    activity: Activity
    session: SessionState
    is_new: bool = False


class Origin(NamedTuple):
    link_id: str
    activity_id: str


def origin_of(metadata: dict[str, Any]) -> Origin | None:
    """Read the link that a session's metadata names. Any key can write that, so check the owner."""
    match metadata.get("lti"):
        case {"link": str(link_id), "activity": str(activity_id)}:
            return Origin(link_id, activity_id)
    return None


def _note_launch(connection: Connection, platform: PlatformRow, launch: ResourceLaunch, now: int) -> LinkRow:
    """Find or add the link, and keep what the launch says of it. A copied course has links of its own."""
    context_id, resource_link_id = launch.context.id if launch.context else "", launch.resource_link.id
    place = hashlib.sha256(json.dumps([launch.deployment_id, context_id, resource_link_id]).encode()).hexdigest()
    new = LinkRow(
        id=new_id("lnk", now),
        platform_id=platform.id,
        place=place,
        context_id=context_id,
        resource_link_id=resource_link_id,
    )
    link = queries.lock_or_add(connection, new)
    said = {
        "line_item_url": launch.grades.lineitem,
        "line_items_url": launch.grades.lineitems,
        "roster_url": launch.roster.context_memberships_url,
        "named_activity": one_line(str(launch.custom.get(ACTIVITY_PARAMETER) or ""), 64),
    }
    news: dict[str, str | None] = {name: each for name, each in said.items() if each and each != getattr(link, name)}
    if link.line_item_url and launch.grades.lineitems and not launch.grades.lineitem:
        news["line_item_url"] = None  # the column may have been deleted, so it is looked for again
    if activities.read(connection, news.get("named_activity"), platform.owner):
        news["activity_id"] = news["named_activity"]
    if news:
        queries.update_link(connection, link.id, **news)
    return LinkRow(**{**link.model_dump(), **news})


def closing_time(activity: Activity, now: int) -> int | None:
    if not activity.homework:
        return None
    return activity.closes_at if activity.closes_at and activity.closes_at > now else now + OPEN_ENDED_MS


def _still_serves(session: SessionState, link: LinkRow) -> bool:
    """Say whether a session is still the link's: not after a new choice, nor if it is a lobby that lapsed."""
    lapsed = session.table.state is None and session.table.head.end_reason == "idle"
    return not lapsed and origin_of(session.config.metadata) == (link.id, link.activity_id)


def _retire(edit: SessionEdit) -> None:
    edit.apply(c.Abort("host"))


class LinkService:
    """Leads each link to its session."""

    def __init__(
        self,
        games: Mapping[str, AnyGame],
        clock: Clock,
        database: Database,
        quotas: Quotas,
        cache: SessionCache,
        writer: Writer,
        factory: SessionFactory,
    ) -> None:
        self._games = games
        self._clock = clock
        self._database = database
        self._quotas = quotas
        self._cache = cache
        self._writer = writer
        self._factory = factory

    def plan_of(self, activity: Activity, owner: str) -> SessionPlan:
        game = self._games[activity.game]
        return SessionPlan(
            game=game,
            language=activity.language,
            options=game.options_type.model_validate(activity.options),
            owner=owner,
            joining="closed",
            closes_at=closing_time(activity, self._clock.now()),
        )

    async def destination(self, platform: PlatformRow, link_id: str) -> Destination:
        """Give the link's session, made if need be. Of launches that race to make it, all but one look again."""

        def read(connection: Connection) -> tuple[LinkRow, Activity | None]:
            if (link := queries.read_link(connection, link_id)) is None:
                raise LaunchError("unknown_platform", 403)
            return link, activities.read(connection, link.activity_id, platform.owner)

        while True:
            link, activity = await self._database.read(read)
            if activity is None:
                raise NeedsChoice("unchosen")
            session = await self._latest(link, platform.owner)
            if session and _still_serves(session, link):
                if session.id != link.session_id:
                    await self._move_on(link, session.id)
                return Destination(link, activity, session)
            if made := await self._open(link, activity, platform.owner):
                if session and not session.table.over:
                    with suppress(Conflict, NotFound):
                        await self._writer.submit(session, _retire)
                return Destination(link, activity, made, is_new=True)

    async def _move_on(self, link: LinkRow, session_id: str) -> None:
        await self._database.write(lambda connection: queries.move_on(connection, link.id, link.session_id, session_id))

    async def _latest(self, link: LinkRow, owner: str) -> SessionState | None:
        """Load the link's newest session, following rematches past any that have been deleted."""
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
        return await self._writer.up_to_date(session) if session.owner == owner else None

    async def _open(self, link: LinkRow, activity: Activity, owner: str) -> SessionState | None:
        if activity.closes_at is not None and activity.closes_at <= self._clock.now():
            raise NeedsChoice("date_passed", activity)
        origin = {
            "link": link.id,
            "activity": link.activity_id,
            "title": activity.title,
            "context_id": link.context_id,
            "resource_link_id": link.resource_link_id,
        }
        try:
            plan = replace(self.plan_of(activity, owner), metadata={"lti": origin}, origin_id=link.id)
            content = await self._factory.gather_content(plan)
        except (KeyError, ValidationError, NotFound, InvalidRequest):  # its game, an option or its pack is no more
            raise NeedsChoice("content_gone") from None

        edit = self._factory.new_session(plan, content, None)

        def create(connection: Connection) -> bool:
            locked = queries.read_link(connection, link.id, lock=True)
            if locked is None or (locked.session_id, locked.activity_id) != (link.session_id, link.activity_id):
                return False
            insert_new_session(connection, edit, content)
            queries.update_link(connection, link.id, session_id=edit.session.id)
            return True

        async with self._quotas.room_for(owner, Usage(open_sessions=1)):
            if not await self._database.write(create):
                return None
        self._writer.adopt(edit.session)
        return edit.session

    async def note_launch(self, platform: PlatformRow, launch: ResourceLaunch) -> LinkRow:
        return await self._database.write(lambda c: _note_launch(c, platform, launch, self._clock.now()))
