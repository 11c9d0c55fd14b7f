"""Assignment and Grade Services: a finished player's grade goes from the outbox, by the queue, to the gradebook."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple
from urllib.parse import urlsplit, urlunsplit

import httpx
import msgspec

from app.contract.grades import GradeDelivery, GradeDeliveryPage
from app.contract.times import optional_timestamp, timestamp
from app.engine import sight
from app.engine.errors import Damaged, NotFound
from app.engine.model import Record
from app.engine.shapes import SeatResult
from app.server.access.service import is_active_key
from app.server.deliveries.service import (
    PLAYER_FINISHED,
    DeliveryOutcome,
    DeliveryRow,
    delivered,
    deliveries_of_session,
    enqueue_delivery,
    failed,
    try_again,
)
from app.server.kit.clock import Clock
from app.server.kit.database import Connection, Database
from app.server.kit.leases.service import Leases
from app.server.kit.outgoing import retry_after_seconds
from app.server.kit.replies import cut_page
from app.server.lti import activities, claims, links, platform_api, queries
from app.server.lti.platform_api import PlatformApi
from app.server.lti.tables import LinkRow, PlatformRow
from app.server.sessions.service import Notice, SessionCache, SessionLoader, SessionState, read_session

KIND = "grade"
_COLUMN_LEASE_MS = 30_000  # half of it outlasts a dead holder's call to the platform
_LEASE_POLL_SECONDS = 0.1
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


def _earned(payload: str) -> Earned:
    return msgspec.json.decode(payload, type=Earned)


def _gradebook(connection: Connection, link_id: str) -> _Gradebook | None:
    link = queries.read_link(connection, link_id)
    platform = queries.read_platform(connection, link.platform_id) if link else None
    return _Gradebook(platform, link) if platform and link else None


def _score(earned: Earned, user_id: str, now: int) -> dict[str, object]:
    """Build a score with the present time, since Moodle refuses one that is not later than its last change."""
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


def _outcome(reply: httpx.Response, user_id: str, now: int) -> DeliveryOutcome:
    status, words = reply.status_code, platform_api.complaint(reply)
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


class GradeService:
    """The outbox's consumer and the courier's sender, for grades."""

    def __init__(
        self,
        clock: Clock,
        database: Database,
        leases: Leases,
        loader: SessionLoader,
        cache: SessionCache,
        api: PlatformApi,
    ) -> None:
        self._clock = clock
        self._database = database
        self._leases = leases
        self._loader = loader
        self._cache = cache
        self._api = api
        self._last_marked: _Marked | None = None
        self._column_locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def _marked(self, connection: Connection, notice: Notice) -> _Marked | None:
        """Give a session's results as of a notice, or later. The last are kept: a class can finish at once."""
        last = self._last_marked
        if last and last.session.id == notice.session_id and last.session.event_count >= notice.seq:
            return last
        session = self._cache.cached(notice.session_id)
        if session is None or session.event_count < notice.seq:
            session = self._loader.load(connection, notice.session_id, session)
        if session is None:
            return None
        self._last_marked = marked = _Marked(session, sight.results(session.table, session.people.names).seats)
        return marked

    def queue_grade(self, connection: Connection, notice: Notice) -> None:
        if notice.topic != PLAYER_FINISHED or (row := read_session(connection, notice.session_id)) is None:
            return
        origin = links.origin_of(msgspec.json.decode(row.config, type=_Described).metadata)
        book = _gradebook(connection, origin.link_id) if origin else None
        if origin is None or book is None or book.platform.owner != notice.owner:
            return
        activity = activities.read(connection, origin.activity_id, notice.owner)
        if activity is None or not activity.graded or (marked := self._marked(connection, notice)) is None:
            return
        session, result = marked.session, marked.seats.get(player := str(notice.player_id))
        if result is None or result.grade is None or not result.out_of or not session.people.by_id[player].external_id:
            return
        aborted = session.table.head.status == "aborted" and notice.seq > queries.events_before_move(
            connection, session.id, session.move_count
        )
        earned = Earned(book.link.id, activity.title, result.grade, result.out_of, notice.at, aborted)
        enqueue_delivery(
            connection,
            kind=KIND,
            target=book.platform.id,
            topic=notice.topic,
            payload=msgspec.json.encode(earned).decode(),
            now=self._clock.now(),
            session_id=session.id,
            player_id=player,
        )

    async def send_grade(self, delivery: DeliveryRow) -> DeliveryOutcome:
        earned, session_id = _earned(delivery.payload), str(delivery.session_id)
        if earned.aborted:
            return failed("Not sent: the game was aborted before this player had finished.")
        try:
            session = await self._cache.current(session_id)
        except (NotFound, Damaged):
            return failed("Not sent: the session can no longer be read.")
        if not (user_id := session.people.by_id[str(delivery.player_id)].external_id):
            return failed("Not sent: this player has been erased.")

        def look(connection: Connection) -> _Gradebook | DeliveryOutcome:
            book = _gradebook(connection, earned.link_id)
            if book is None or not is_active_key(connection, book.platform.owner):
                return failed("Not sent: the platform's registration has been removed, or its API key revoked.")
            later = map(_earned, queries.later_payloads(connection, KIND, session_id, user_id))
            if any(each.link_id == earned.link_id and not each.aborted for each in later):
                return failed("Not sent: this player's grade from a later game replaces it.")
            return book

        if isinstance(book := await self._database.read(look), DeliveryOutcome):
            return book
        try:
            if (column := book.link.line_item_url or await self._find_column(book, earned.title)) is None:
                return failed(_NO_COLUMN)
            score = _score(earned, user_id, self._clock.now())
            reply = await self._api.call(book.platform, claims.SCORE_SCOPE, _scores_url(column), _SCORE, score)
        except platform_api.NotGranted as error:
            return failed(str(error))
        return _outcome(reply, user_id, self._clock.now())

    async def _find_column(self, book: _Gradebook, title: str) -> str | None:
        """Find the link's gradebook column among the course's, or make one, where no launch has named it."""
        if (container := book.link.line_items_url) is None:
            return None
        async with self._column_locks[book.platform.id]:  # within this process, and the lease among processes
            while True:
                async with self._leases.hold(book.link.id, _COLUMN_LEASE_MS) as held:
                    if held:
                        return await self._find_or_make_column(book, container, title)
                await asyncio.sleep(_LEASE_POLL_SECONDS)

    async def _find_or_make_column(self, book: _Gradebook, container: str, title: str) -> str:
        platform, link = book
        newer = await self._database.read(lambda connection: queries.read_link(connection, link.id))
        if newer and newer.line_item_url:
            return newer.line_item_url
        try:
            found = await self._listed_column(book, container, claims.LINE_ITEM_READ_SCOPE)
        except platform_api.NotGranted:
            found = await self._listed_column(book, container, claims.LINE_ITEM_SCOPE)
        if found is None:
            column = {"label": title, "scoreMaximum": activities.OUT_OF, "resourceLinkId": link.resource_link_id}
            reply = await self._api.call(platform, claims.LINE_ITEM_SCOPE, container, _LINE_ITEM, column)
            found = platform_api.parsed(reply, _LineItem, "a new gradebook column").id
        await self._database.write(lambda connection: queries.update_link(connection, link.id, line_item_url=found))
        return found

    async def _listed_column(self, book: _Gradebook, container: str, scope: str) -> str | None:
        url = platform_api.with_query(container, resource_link_id=book.link.resource_link_id)
        found: list[str] = []
        async for reply in self._api.pages(book.platform, scope, url, _LINE_ITEMS):
            items = platform_api.parsed(reply, list[_LineItem], "the gradebook's columns")
            found += (item.id for item in items if item.resourceLinkId == book.link.resource_link_id)
        return next(iter(found), None)

    async def page(self, session: SessionState, after: str, limit: int) -> GradeDeliveryPage:
        """List what became of a session's grades."""
        rows = await self._database.read(partial(deliveries_of_session, session_id=session.id, kind=KIND))
        found = [row for row in rows if row.id > after and row.player_id in session.people.names]
        page, following = cut_page(found, limit, lambda row: row.id)
        return GradeDeliveryPage(items=[_describe(row, session) for row in page], next=following)
