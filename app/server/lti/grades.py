"""A pupil's grade on its way to the platform: it is queued as it changes, and the newest alone is sent."""

from collections.abc import Mapping, Sequence
from functools import partial

import msgspec

from app.contract.grades import GradeDelivery, GradeDeliveryPage
from app.contract.times import optional_timestamp
from app.engine.errors import Damaged, NotFound
from app.engine.model import Record
from app.engine.seats import PlayerId
from app.server.access.service import is_active_key
from app.server.deliveries.service import (
    LEASE_SECONDS,
    DeliveryOutcome,
    DeliveryRow,
    deliveries_of_session,
    enqueue_delivery,
    failed,
)
from app.server.kit.clock import Clock
from app.server.kit.database import Connection, Database
from app.server.kit.replies import cut_page
from app.server.lessons.service import LessonHead, LessonNotice
from app.server.lti import activities, claims, platform_api, queries, scores
from app.server.lti.activities import OUT_OF, Activity
from app.server.lti.columns import Columns
from app.server.lti.platform_api import PlatformApi
from app.server.lti.tables import LinkRow, PlatformRow
from app.server.sessions.service import SessionCache, SessionState, waiting_room_id

KIND = "grade"
_TOPIC = "grade.changed"
_NO_COLUMN = "The platform names no gradebook column for this link. Let it accept grades, then open the link again."


class Earned(Record, frozen=True):
    """A delivery's payload. Whose grade it is stays in the seat, so that erasing the seat is enough."""

    link_id: str
    title: str
    grade: float
    out_of: float  # 0 where a grade has been taken back
    at: int
    aborted: bool = False


def _earned(delivery: DeliveryRow) -> Earned:
    return msgspec.json.decode(delivery.payload, type=Earned)


def graded_activity(connection: Connection, link: LinkRow, owner: str | None) -> Activity | None:
    activity = activities.read(connection, link.applied_activity_id, owner or "")
    return activity if activity and activity.graded else None


def enqueue(connection: Connection, link: LinkRow, session_id: str, player: PlayerId, earned: Earned, now: int) -> None:
    enqueue_delivery(
        connection,
        kind=KIND,
        target=link.platform_id,
        topic=_TOPIC,
        payload=msgspec.json.encode(earned).decode(),
        now=now,
        session_id=session_id,
        player_id=player,
    )


def queue_percents(
    connection: Connection, link: LinkRow, activity: Activity, percents: Mapping[PlayerId, float | None], now: int
) -> None:
    """Queue the grades of those among a lesson's pupils who came from the platform."""
    for player in queries.with_external_id(connection, str(link.session_id), percents):
        grade, out_of = (0, 0) if (percent := percents[player]) is None else (round(percent, 2), OUT_OF)
        enqueue(
            connection, link, str(link.session_id), player, Earned(link.id, activity.title, grade, out_of, now), now
        )


def queue_changes(connection: Connection, head: LessonHead, notices: Sequence[LessonNotice]) -> None:
    """Consume a lesson's notices. A lesson that its link has left behind sends nothing more."""
    percents = {str(each.player_id): each.percent for each in notices if each.topic == _TOPIC}
    link = queries.link_to(connection, waiting_room_id(head.id)) if percents else None
    if link and (activity := graded_activity(connection, link, head.owner)):
        queue_percents(connection, link, activity, percents, notices[0].at)


def hurry(connection: Connection, link: LinkRow, now: int) -> None:
    """Make a link's grades that failed or wait due now, since a teacher who opens it may have mended their cause."""
    queries.make_due(connection, KIND, link, now, LEASE_SECONDS * 1000)


def _describe(row: DeliveryRow, session: SessionState) -> GradeDelivery:
    earned = _earned(row)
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


def _score(history: Sequence[DeliveryRow], user_id: str, now: int) -> scores.Score:
    """Make the score of the last of a pupil's deliveries. A try whose answer was lost may have arrived too."""
    arrived = [place for place, each in enumerate(history) if each.status == "delivered"]
    tried = [_earned(each) for each in history[max(arrived, default=0) :] if each.attempts]
    shares, earned = [each.grade / each.out_of for each in tried if each.out_of], _earned(history[-1])
    return scores.Score(user_id, earned.grade, earned.out_of, earned.at, now, not arrived, shares)


class GradeService:
    """The courier's sender for grades, and their log."""

    def __init__(
        self, clock: Clock, database: Database, cache: SessionCache, api: PlatformApi, columns: Columns
    ) -> None:
        self._clock = clock
        self._database = database
        self._cache = cache
        self._api = api
        self._columns = columns

    async def send_grade(self, delivery: DeliveryRow) -> DeliveryOutcome:
        # The time is taken first, so that a grade which is queued after our look is stamped later than this one.
        earned, now = _earned(delivery), self._clock.now()
        if earned.aborted:
            return failed("Not sent: the game was aborted before this player had finished.")
        try:
            session = await self._cache.current(str(delivery.session_id))
        except (NotFound, Damaged):
            return failed("Not sent: the session can no longer be read.")
        if not (user_id := session.people.by_id[str(delivery.player_id)].external_id):
            return failed("Not sent: this player has been erased.")

        def look(connection: Connection) -> tuple[PlatformRow, LinkRow, scores.Score] | DeliveryOutcome:
            link = queries.read_link(connection, earned.link_id)
            platform = queries.read_platform(connection, link.platform_id) if link else None
            if link is None or platform is None or not is_active_key(connection, platform.owner):
                return failed("Not sent: the platform's registration has been removed, or its API key revoked.")
            theirs = queries.deliveries_about(connection, KIND, platform.id, user_id)
            history = [each for each in theirs if _earned(each).link_id == link.id and not _earned(each).aborted]
            if not history or history[-1].id != delivery.id:
                return failed("Not sent: this player's grade from a later game replaces it.")
            return platform, link, _score(history, user_id, now)

        if isinstance(found := await self._database.read(look), DeliveryOutcome):
            return found
        platform, link, score = found
        send = scores.send_to_canvas if link.family == claims.CANVAS else scores.send
        try:
            column = await self._columns.of_link(platform, link, earned.title)
            return await send(self._api, platform, column, score) if column else failed(_NO_COLUMN)
        except platform_api.NotGranted as error:
            return failed(str(error))

    async def page(self, session: SessionState, after: str, limit: int) -> GradeDeliveryPage:
        """List what became of the newest grade of each of a session's players. A lesson's are in its waiting room."""
        holder = waiting_room_id(session.lesson_id) if session.lesson_id else session.id
        rows = await self._database.read(partial(deliveries_of_session, session_id=holder, kind=KIND))
        newest = {row.player_id: row.id for row in rows}
        found = [row for row in rows if row.id > after and newest[row.player_id] == row.id]
        found = [row for row in found if row.player_id in session.people.names]
        page, following = cut_page(found, limit, lambda row: row.id)
        return GradeDeliveryPage(items=[_describe(row, session) for row in page], next=following)
