"""Reading lessons: one, a page of them, the gradebook, and the teacher's stream."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import suppress
from functools import partial
from time import monotonic

from app.contract.lessons import Lesson, LessonPlayer, LessonResults
from app.engine.errors import Damaged, NotFound
from app.engine.seats import HOST, PlayerId
from app.server.kit.budget import TimeBudget
from app.server.kit.clock import Clock
from app.server.kit.database import Database, FastSql
from app.server.kit.replies import EventSender, page_json, to_json
from app.server.lessons import queries
from app.server.lessons.describing import Reader, describe_lesson, describe_pupil
from app.server.lessons.results import lesson_results
from app.server.lessons.runner import LessonRunner
from app.server.lessons.state import LessonState, Sightings
from app.server.sessions.service import HEARTBEAT_SECONDS, Caller, Listener, ListeningService, ListFilter, Presence

# Each event is the whole lesson. They come at a bounded rate however many pupils move, so a stream's cost grows with
# the class and not with its square.
_MIN_GAP_SECONDS = 0.25
_PUPILS_PER_SECOND = 300
_PRESENCE_TICK_MS = 10_000  # a pupil stops being present by time alone


class LessonReader:
    def __init__(
        self,
        clock: Clock,
        database: Database,
        budget: TimeBudget,
        fast_sql: FastSql,
        presence: Presence,
        listening: ListeningService,
        runner: LessonRunner,
    ) -> None:
        self._clock = clock
        self._database = database
        self._budget = budget
        self._fast_sql = fast_sql
        self._presence = presence
        self._listening = listening
        self._runner = runner

    async def describe(self, lesson_id: str, reader: Reader) -> Lesson:
        lesson = await self._runner.current(lesson_id)
        return describe_lesson(lesson, reader, await self._sightings(lesson) if reader.viewer == HOST else Sightings())

    async def pupil(self, lesson_id: str, player: PlayerId, viewer: PlayerId) -> LessonPlayer:
        lesson = await self._runner.current(lesson_id)
        return describe_pupil(lesson, player, viewer, await self._sightings(lesson))

    async def _sightings(self, lesson: LessonState) -> Sightings:
        return Sightings(await self._presence.last_seen(lesson.room), self._clock.now())

    async def page(self, key: str, wanted: ListFilter, limit: int, reader: Reader) -> bytes:
        """Give the JSON of a page of a key's lessons. It ends early once it is large."""
        found = await self._database.read(lambda connection: queries.ids_of_owner(connection, key, wanted, limit + 1))
        return await page_json(found, limit, partial(self._describe_each, reader=reader))

    async def _describe_each(self, lesson_ids: Sequence[str], reader: Reader) -> AsyncGenerator[tuple[str, bytes]]:
        """Describe lessons in the time budget. One that is gone or damaged is left out."""
        for lesson_id in lesson_ids:
            await asyncio.sleep(self._budget.rest_seconds)
            began, item = monotonic(), None
            with suppress(NotFound, Damaged):
                item = to_json(await self.describe(lesson_id, reader))
            self._budget.charge(monotonic() - began)
            if item is not None:
                yield lesson_id, item

    async def results(self, lesson_id: str) -> LessonResults:
        lesson = await self._runner.current(lesson_id)
        answers = await self._database.read(partial(queries.read_answers, lesson_id=lesson_id))
        return await self._budget.run(lesson.room.tenant, partial(lesson_results, lesson, answers))

    async def stream(self, reader: Reader, host: Caller, listener: Listener, events: EventSender) -> None:
        """Send the lesson as server-sent events: at once, and then whenever it differs."""
        lesson_id, last_mark, last_event, sent_at = str(host.session.lesson_id), None, b"", monotonic()
        with suppress(NotFound):
            while True:
                event = last_event
                mark = await queries.change_mark(self._fast_sql, lesson_id), self._clock.now() // _PRESENCE_TICK_MS
                if mark != last_mark:
                    event = b"data: %b\n\n" % to_json(await self.describe(lesson_id, reader))
                if event != last_event or monotonic() - sent_at >= HEARTBEAT_SECONDS:
                    await events.send(b": heartbeat\n\n" if event == last_event else event)
                    sent_at = monotonic()
                last_mark, last_event = mark, event
                gap_seconds = max(_MIN_GAP_SECONDS, len(listener.room.session.people.by_id) / _PUPILS_PER_SECOND)
                if not await self._listening.lasts(host, listener, gap_seconds):
                    return
