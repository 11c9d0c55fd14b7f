"""A link in a course, and the session that it leads to."""

import hashlib
import json
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic import ValidationError
from sqlalchemy import Connection

from app.engine import commands as c
from app.engine.errors import Conflict, InvalidRequest, NotFound
from app.server.access import tokens
from app.server.access.usage import Usage
from app.server.lti import activities
from app.server.lti.activities import Activity
from app.server.lti.claims import ACTIVITY_PARAMETER, ResourceLaunch, one_line
from app.server.lti.errors import LaunchError
from app.server.lti.queries import links as stored
from app.server.lti.tables import LinkRow, PlatformRow
from app.server.runtime import Runtime
from app.server.sessions import hosting
from app.server.sessions.edit import SessionEdit
from app.server.sessions.state import SessionState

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
    """A session names its link in its metadata, which a rematch inherits. Any key can write that: check the owner."""
    match metadata.get("lti"):
        case {"link": str(link_id), "activity": str(activity_id)}:
            return Origin(link_id, activity_id)
    return None


def note_launch(connection: Connection, platform: PlatformRow, launch: ResourceLaunch, now: int) -> LinkRow:
    """Find or add the link, and keep what the launch says of it. A copied course has links of its own."""
    context_id, resource_link_id = launch.context.id if launch.context else "", launch.resource_link.id
    place = hashlib.sha256(json.dumps([launch.deployment_id, context_id, resource_link_id]).encode()).hexdigest()
    new = LinkRow(
        id=tokens.new_id("lnk", now),
        platform_id=platform.id,
        place=place,
        context_id=context_id,
        resource_link_id=resource_link_id,
    )
    link = stored.lock_or_add(connection, new)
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
        stored.update_link(connection, link.id, **news)
    return LinkRow(**{**link.model_dump(), **news})


def plan_of(runtime: Runtime, activity: Activity, owner: str, metadata: dict[str, Any]) -> hosting.Plan:
    game = runtime.games[activity.game]
    return hosting.Plan(
        game=game,
        language=activity.language,
        options=game.options_type.model_validate(activity.options),
        owner=owner,
        joining="closed",
        closes_at=closing_time(activity, runtime.clock.now()),
        metadata=metadata,
    )


def closing_time(activity: Activity, now: int) -> int | None:
    if not activity.homework:
        return None
    return activity.closes_at if activity.closes_at and activity.closes_at > now else now + OPEN_ENDED_MS


async def destination(runtime: Runtime, platform: PlatformRow, link_id: str) -> Destination:
    """The link's session, made if need be. Of the launches that race to make it, one does and the rest look again."""

    def read(connection: Connection) -> tuple[LinkRow, Activity | None]:
        if (link := stored.read_link(connection, link_id)) is None:
            raise LaunchError("unknown_platform", 403)
        return link, activities.read(connection, link.activity_id, platform.owner)

    while True:
        link, activity = await runtime.database.read(read)
        if activity is None:
            raise NeedsChoice("unchosen")
        session = await _latest(runtime, link, platform.owner)
        if session and _still_serves(session, link):
            if session.id != link.session_id:
                await _move_on(runtime, link, session.id)
            return Destination(link, activity, session)
        if made := await _open(runtime, link, activity, platform.owner):
            if session and not session.table.over:
                with suppress(Conflict, NotFound):
                    await runtime.writer.submit(session, _retire)
            return Destination(link, activity, made, is_new=True)


async def _move_on(runtime: Runtime, link: LinkRow, session_id: str) -> None:
    await runtime.database.write(lambda connection: stored.move_on(connection, link.id, link.session_id, session_id))


async def _latest(runtime: Runtime, link: LinkRow, owner: str) -> SessionState | None:
    """Follows rematches, past any that have been deleted."""
    if link.session_id is None:
        return None
    try:
        session = await runtime.sessions.current(link.session_id)
        while session.config.rematch:
            session = await runtime.sessions.current(session.config.rematch)
    except NotFound:
        later = await runtime.database.read(lambda connection: stored.later_session(connection, link, owner))
        if later is None or (session := await runtime.sessions.current(later)).config.rematch:
            return None
    return await runtime.up_to_date(session) if session.owner == owner else None


def _still_serves(session: SessionState, link: LinkRow) -> bool:
    """Not if the teacher has chosen anew, nor if it is a lobby that an idle day ended before the lesson came."""
    lapsed = session.table.state is None and session.table.head.end_reason == "idle"
    return not lapsed and origin_of(session.config.metadata) == (link.id, link.activity_id)


def _retire(edit: SessionEdit) -> None:
    edit.apply(c.Abort("host"))


async def _open(runtime: Runtime, link: LinkRow, activity: Activity, owner: str) -> SessionState | None:
    if activity.closes_at is not None and activity.closes_at <= runtime.clock.now():
        raise NeedsChoice("date_passed", activity)
    origin = {
        "link": link.id,
        "activity": link.activity_id,
        "title": activity.title,
        "context_id": link.context_id,
        "resource_link_id": link.resource_link_id,
    }
    try:
        plan = plan_of(runtime, activity, owner, {"lti": origin})
        content = await hosting.gather_content(runtime, plan)
    except (KeyError, ValidationError, NotFound, InvalidRequest):  # its game, an option or its pack is no more
        raise NeedsChoice("content_gone") from None

    edit = hosting.new_session(runtime, plan, content, None)

    def create(connection: Connection) -> bool:
        locked = stored.read_link(connection, link.id, lock=True)
        if locked is None or (locked.session_id, locked.activity_id) != (link.session_id, link.activity_id):
            return False
        hosting.insert(connection, edit, content)
        stored.update_link(connection, link.id, session_id=edit.session.id)
        return True

    async with runtime.quotas.room_for(owner, Usage(open_sessions=1)):
        if not await runtime.database.write(create):
            return None
    hosting.open_session(runtime, edit)
    return edit.session
