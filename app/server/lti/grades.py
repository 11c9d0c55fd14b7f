"""Assignment and Grade Services: a finished player's grade goes from the outbox, by the queue, to the gradebook."""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlsplit, urlunsplit
from weakref import WeakKeyDictionary

import httpx
import msgspec
from sqlalchemy import Connection

from app.contract.grades import GradeDelivery
from app.contract.times import optional_timestamp, timestamp
from app.engine import sight
from app.engine.errors import Damaged, NotFound
from app.engine.model import Record
from app.engine.shapes import SeatResult
from app.server.deliveries import outbox
from app.server.deliveries import queries as queue
from app.server.deliveries import service as deliveries
from app.server.deliveries.service import Outcome, delivered, failed, try_again
from app.server.deliveries.tables import DeliveryRow
from app.server.kit.outgoing import retry_after_seconds
from app.server.lti import activities, claims, links
from app.server.lti import platform_api as services
from app.server.lti.queries import links as lti_links
from app.server.lti.queries import platforms as lti_platforms
from app.server.lti.tables import LinkRow, PlatformRow
from app.server.runtime import Runtime
from app.server.sessions.queries import sessions as stored
from app.server.sessions.queries.changes import Notice
from app.server.sessions.state import SessionState

KIND = "grade"
_SCORE = "application/vnd.ims.lis.v1.score+json"
_LINE_ITEM = "application/vnd.ims.lis.v2.lineitem+json"
_LINE_ITEMS = "application/vnd.ims.lis.v2.lineitemcontainer+json"
_NO_COLUMN = "The platform names no gradebook column for this link. Let it accept grades, then open the link again."


class Earned(Record, frozen=True):
    """A delivery's payload. Whose grade it is stays in the seat, so that erasing the seat is enough."""

    link_id: str
    title: str
    grade: float
    out_of: float
    at: int
    aborted: bool = False


class _Described(msgspec.Struct):
    metadata: dict[str, object] = {}


class _LineItem(claims.PlatformModel):
    id: claims.Url
    resourceLinkId: str | None = None


class _Gradebook(NamedTuple):
    platform: PlatformRow
    link: LinkRow


class _Marked(NamedTuple):
    session: SessionState
    seats: Mapping[str, SeatResult]


_last_marked: WeakKeyDictionary[Runtime, _Marked] = WeakKeyDictionary()


def _marked(runtime: Runtime, connection: Connection, notice: Notice) -> _Marked | None:
    """A session's results as of a notice, or later. The last are kept, since a whole class can finish at once."""
    last = _last_marked.get(runtime)
    if last and last.session.id == notice.session_id and last.session.event_count >= notice.seq:
        return last
    session = runtime.sessions.cached(notice.session_id)
    if session is None or session.event_count < notice.seq:
        session = runtime.loader.load(connection, notice.session_id, session)
    if session is None:
        return None
    _last_marked[runtime] = marked = _Marked(session, sight.results(session.table, session.people.names).seats)
    return marked


def _earned(payload: str) -> Earned:
    return msgspec.json.decode(payload, type=Earned)


def _gradebook(connection: Connection, link_id: str) -> _Gradebook | None:
    link = lti_links.read_link(connection, link_id)
    platform = lti_platforms.read_platform(connection, link.platform_id) if link else None
    return _Gradebook(platform, link) if platform and link else None


def queue_grade(runtime: Runtime, connection: Connection, notice: Notice) -> None:
    if notice.topic != outbox.PLAYER_FINISHED or (row := stored.read(connection, notice.session_id)) is None:
        return
    origin = links.origin_of(msgspec.json.decode(row.config, type=_Described).metadata)
    book = _gradebook(connection, origin.link_id) if origin else None
    if origin is None or book is None or book.platform.owner != notice.owner:
        return
    activity = activities.read(connection, origin.activity_id, notice.owner)
    if activity is None or not activity.graded or (marked := _marked(runtime, connection, notice)) is None:
        return
    session, result = marked.session, marked.seats.get(player := str(notice.player_id))
    if result is None or result.grade is None or not result.out_of or not session.people.by_id[player].external_id:
        return
    aborted = session.table.head.status == "aborted" and notice.seq > lti_links.events_before_move(
        connection, session.id, session.move_count
    )
    earned = Earned(book.link.id, activity.title, result.grade, result.out_of, notice.at, aborted)
    deliveries.enqueue(
        connection,
        kind=KIND,
        target=book.platform.id,
        topic=notice.topic,
        payload=msgspec.json.encode(earned).decode(),
        now=runtime.clock.now(),
        session_id=session.id,
        player_id=player,
    )


async def send_grade(runtime: Runtime, delivery: DeliveryRow) -> Outcome:
    earned, session_id = _earned(delivery.payload), str(delivery.session_id)
    if earned.aborted:
        return failed("Not sent: the game was aborted before this player had finished.")
    try:
        session = await runtime.sessions.current(session_id)
    except (NotFound, Damaged):
        return failed("Not sent: the session can no longer be read.")
    if not (user_id := session.people.by_id[str(delivery.player_id)].external_id):
        return failed("Not sent: this player has been erased.")

    def look(connection: Connection) -> _Gradebook | Outcome:
        book = _gradebook(connection, earned.link_id)
        if book is None or not lti_platforms.is_live_key(connection, book.platform.owner):
            return failed("Not sent: the platform's registration has been removed, or its API key revoked.")
        later = map(_earned, lti_links.later_payloads(connection, KIND, session_id, user_id))
        if any(each.link_id == earned.link_id and not each.aborted for each in later):
            return failed("Not sent: this player's grade from a later game replaces it.")
        return book

    if isinstance(book := await runtime.database.read(look), Outcome):
        return book
    try:
        if (column := book.link.line_item_url or await _find_column(runtime, book, earned.title)) is None:
            return failed(_NO_COLUMN)
        score = _score(earned, user_id, runtime.clock.now())
        reply = await services.call(runtime, book.platform, claims.SCORE_SCOPE, _scores_url(column), _SCORE, score)
    except services.NotGranted as error:
        return failed(str(error))
    return _outcome(reply, user_id, runtime.clock.now())


def _score(earned: Earned, user_id: str, now: int) -> dict[str, object]:
    """Each try has the present time: Moodle refuses one that is not a whole second later than its last change."""
    return {
        "userId": user_id,
        "scoreGiven": earned.grade,
        "scoreMaximum": earned.out_of,
        "activityProgress": "Completed",
        "gradingProgress": "FullyGraded",
        "timestamp": timestamp(now),
        "submission": {"submittedAt": timestamp(earned.at)},  # or Canvas would count an outage as lateness
    }


def _scores_url(line_item: str) -> str:
    parts = urlsplit(line_item)
    return urlunsplit(parts._replace(path=parts.path.rstrip("/") + "/scores"))


def _outcome(reply: httpx.Response, user_id: str, now: int) -> Outcome:
    status, words = reply.status_code, services.complaint(reply)
    said = f"{status}: {words}" if words and user_id not in words else str(status)  # the log outlives an erasure
    if reply.is_success:
        return delivered("The gradebook has it.")
    if status == 409 or (status == 400 and "timestamp" in words.lower()):
        return try_again(f"The gradebook has a score that is as recent, or its clock is ahead ({said}).")
    if status in (400, 422):
        return failed(
            f"The platform refused the score ({said}). It takes scores only for learners who are enrolled in the "
            "course, and only while the activity is open to them."
        )
    if status in (404, 410):
        return failed(f"The platform no longer has this gradebook column or course ({said}).")
    if status in (401, 403) and "rate limit" not in words.lower():
        return try_again(f"The platform did not let Parlour write the score ({said}). Check the tool's services.")
    seconds = retry_after_seconds(reply, now)
    return try_again(f"The platform could not take the score now ({said}).", not_before_seconds=seconds)


async def _find_column(runtime: Runtime, book: _Gradebook, title: str) -> str | None:
    """Where no launch named a line item: the link's own among the course's, or else a new one."""
    (platform, link), database = book, runtime.database
    if (container := link.line_items_url) is None:
        return None
    async with services.gateway(runtime).turns[platform.id, "column"]:
        newer = await database.read(lambda connection: lti_links.read_link(connection, link.id))
        if newer and newer.line_item_url:
            return newer.line_item_url
        try:
            found = await _listed_column(runtime, book, container, claims.LINE_ITEM_READ_SCOPE)
        except services.NotGranted:
            found = await _listed_column(runtime, book, container, claims.LINE_ITEM_SCOPE)
        if found is None:
            column = {"label": title, "scoreMaximum": activities.OUT_OF, "resourceLinkId": link.resource_link_id}
            reply = await services.call(runtime, platform, claims.LINE_ITEM_SCOPE, container, _LINE_ITEM, column)
            found = services.parsed(reply, _LineItem, "a new gradebook column").id
        await database.write(lambda connection: lti_links.update_link(connection, link.id, line_item_url=found))
    return found


async def _listed_column(runtime: Runtime, book: _Gradebook, container: str, scope: str) -> str | None:
    url = services.with_query(container, resource_link_id=book.link.resource_link_id)
    found: list[str] = []
    async for reply in services.pages(runtime, book.platform, scope, url, _LINE_ITEMS):
        items = services.parsed(reply, list[_LineItem], "the gradebook's columns")
        found += (item.id for item in items if item.resourceLinkId == book.link.resource_link_id)
    return next(iter(found), None)


def report(connection: Connection, session: SessionState, after: str) -> list[tuple[str, GradeDelivery]]:
    """A session's deliveries, each with its id."""
    rows = (row for row in queue.of_session(connection, session.id, KIND) if row.id > after)
    return [(row.id, _describe(row, session)) for row in rows if row.player_id in session.people.names]


def _describe(row: DeliveryRow, session: SessionState) -> GradeDelivery:
    earned = _earned(row.payload)
    return GradeDelivery.model_validate(
        {
            **row.model_dump(),
            "name": session.people.names[str(row.player_id)],
            "grade": earned.grade,
            "out_of": earned.out_of,
            "attempted_at": optional_timestamp(row.attempted_at),
            "next_attempt_at": optional_timestamp(row.due_at),
        }
    )
