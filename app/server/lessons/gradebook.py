"""Recording what the tables have given, and announcing each grade that changes.

A move writes nothing here. The gradebook reads its tables afterwards: when the outbox says that someone has finished,
and before anyone is shown or changes the lesson. So it is never seen to be behind, and a kill only delays it.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

from cachetools import LRUCache

from app.engine.errors import NotFound
from app.engine.game import ERASED
from app.engine.seats import PlayerId
from app.engine.shapes import Status
from app.server.kit.budget import TimeBudget
from app.server.kit.clock import Clock
from app.server.kit.database import Connection, Database
from app.server.lessons import grading, queries
from app.server.lessons.grading import Outcome
from app.server.lessons.state import Attempt, LessonHead, LessonState, no_such_lesson
from app.server.sessions.service import (
    DELETED_VERSION,
    SessionCache,
    SessionLoader,
    SessionState,
    lock_sessions,
    waiting_room_id,
)

_TABLES_REMEMBERED = 20_000
_TRIES = 10


class LessonNotice(NamedTuple):
    """Something for outside systems to hear of. `player_id` and `percent` are for `grade.changed`."""

    topic: Literal["lesson.finished", "grade.changed"]
    at: int
    player_id: PlayerId | None = None
    percent: float | None = None


LessonConsumer = Callable[[Connection, LessonHead, Sequence[LessonNotice]], None]
"""Told of a lesson's notices in the transaction that causes them, so it should only queue deliveries."""


class _Report(NamedTuple):
    """What has changed at one table."""

    status: Status
    version: int
    outcomes: Mapping[PlayerId, Outcome]


def _report(session: SessionState | None, attempts: Collection[Attempt]) -> _Report:
    """Compare a table with what is recorded. Where it is lost, what has been recorded stands."""
    if session is None:
        lost = {each.player_id: Outcome("absent") for each in attempts if each.status == "playing"}
        return _Report("aborted", DELETED_VERSION, lost)
    status = session.table.head.status if session.table.over else "playing"
    return _Report(status, session.version, grading.changed_outcomes(session, attempts))


class Gradebook:
    def __init__(
        self, clock: Clock, database: Database, budget: TimeBudget, loader: SessionLoader, cache: SessionCache
    ) -> None:
        self.consumers: list[LessonConsumer] = []
        self._clock = clock
        self._database = database
        self._budget = budget
        self._loader = loader
        self._cache = cache
        self._compared: LRUCache[str, int] = LRUCache(_TABLES_REMEMBERED)  # the version, of each open table

    async def read(self, lesson_id: str, only: PlayerId | None = None) -> LessonState:
        """Read a lesson as it is stored. With `only`, just one pupil's rows are read, and no table's."""
        try:
            known = await self._cache.current(waiting_room_id(lesson_id))
        except NotFound:
            raise no_such_lesson() from None
        return await self._database.read(partial(self._read, lesson_id=lesson_id, known=known, only=only))

    def _read(self, connection: Connection, lesson_id: str, known: SessionState, only: PlayerId | None) -> LessonState:
        head = queries.read_head(connection, lesson_id)
        if head is None or (room := self._loader.load(connection, known.id, known)) is None:
            raise no_such_lesson()
        pupils = None if only is None else [only]
        return LessonState(
            head,
            room,
            queries.read_pupils(connection, lesson_id, pupils),
            queries.read_tables(connection, lesson_id) if only is None else {},
            queries.read_attempts(connection, lesson_id, pupils),
        )

    async def up_to_date(self, lesson_id: str) -> LessonState:
        """Record what the open tables have given since the last look, and give the lesson with their sessions.

        It is read again if the host changed it meanwhile, so that no pause or new round is seen at only some tables.
        """
        for _ in range(_TRIES):
            lesson = await self.read(lesson_id)
            live, version = await self._cache.current_all(lesson.open_tables), lesson.head.version
            if reports := await self._compare(lesson, live):
                await self._database.write(partial(self._record, lesson=lesson, reports=reports))
                lesson = await self.read(lesson_id)
            self._compared.update({each.id: each.version for each in live.values()})
            head = await self._database.read(partial(queries.read_head, lesson_id=lesson_id))
            if head and head.version == version:
                break
        return replace(lesson, live={each: live[each] for each in lesson.open_tables if each in live})

    async def _compare(self, lesson: LessonState, live: Mapping[str, SessionState]) -> dict[str, _Report]:
        at_table, reports = defaultdict(list), {}
        for attempt in (each for attempts in lesson.attempts.values() for each in attempts):
            at_table[attempt.session_id].append(attempt)

        def compare(table: str) -> None:
            if table not in live or live[table].version != self._compared.get(table):
                report = _report(live.get(table), at_table[table])
                if report.outcomes or report.status != "playing":
                    reports[table] = report

        await self._budget.run_steps(lesson.room.tenant, map(compare, lesson.open_tables))
        return reports

    def _record(self, connection: Connection, lesson: LessonState, reports: Mapping[str, _Report]) -> None:
        lock_sessions(connection, [lesson.room.id])
        head = queries.read_head(connection, lesson.id)
        room = self._loader.load(connection, lesson.room.id, lesson.room)
        if head is None or room is None:
            raise no_such_lesson()
        recorded = queries.read_tables(connection, lesson.id)  # another process may have seen a later version
        newer = {table: each for table, each in reports.items() if each.version > recorded[table].recorded_version}
        outcomes = {}
        for table, report in newer.items():
            for player, outcome in report.outcomes.items():
                if outcome.answers and room.people.names[player] == ERASED and room.table.roster.seats[player].left:
                    outcome = outcome._replace(answers=grading.without_words(outcome.answers))
                outcomes[player, table] = outcome._asdict()
        queries.note_recorded(connection, lesson.id, {table: each[:2] for table, each in newer.items()})
        queries.update_attempts(connection, lesson.id, outcomes)
        queries.touch(connection, lesson.id, self._clock.now())
        self.regrade(connection, head, {player for player, _ in outcomes})

    def regrade(self, connection: Connection, head: LessonHead, players: Collection[PlayerId]) -> None:
        """Work out some pupils' grades, in a transaction that has locked the lesson."""
        attempts, changed = queries.read_attempts(connection, head.id, players), {}
        for pupil in queries.read_pupils(connection, head.id, players).values():
            percent = grading.percent_of(attempts.get(pupil.id, ()), head.config.grading, pupil.percent_override)
            if percent != pupil.percent:
                changed[pupil.id] = percent
        queries.update_pupils(connection, head.id, {player: {"percent": each} for player, each in changed.items()})
        now = self._clock.now()
        self.announce(connection, head, [LessonNotice("grade.changed", now, *each) for each in changed.items()])

    def announce(self, connection: Connection, head: LessonHead, notices: Sequence[LessonNotice]) -> None:
        for consumer in self.consumers if notices else ():
            consumer(connection, head, notices)
