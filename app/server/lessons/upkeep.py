"""A lesson's background work, its deletion, and what erasure and retention ask of it."""

import asyncio
import logging
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial
from time import monotonic

from app.engine import commands as c
from app.engine.errors import NotFound, Unavailable
from app.engine.seats import PlayerId
from app.server.kit.clock import Clock
from app.server.kit.database import Connection, Database, FastSql
from app.server.kit.leases.service import Leases
from app.server.lessons import grading, queries
from app.server.lessons.edit import LessonEdit
from app.server.lessons.runner import LessonRunner
from app.server.privacy.service import cutoff
from app.server.sessions.service import (
    Notice,
    SessionDeleter,
    hide_sessions,
    lock_sessions,
    sessions_of_lesson,
    skip_in_rematches,
    waiting_room_id,
)
from app.settings import Settings

log = logging.getLogger("parlour.runtime")
POLL_SECONDS = 0.2
_FINISHES = ("player.finished", "session.finished")
_LEASE_MS = 1000
_PUT_OFF_MS = 60_000
_LESSONS_AT_ONCE = 4
_LESSONS_PER_PURGE = 10
_PUPILS_PER_SECOND = 300  # a visit reads the whole class, so a larger one is visited less often


def count_notice(connection: Connection, notice: Notice) -> None:
    """Consume a notice of the outbox: a lesson whose table has news is looked at soon."""
    if notice.topic in _FINISHES:
        queries.count_notice(connection, notice.session_id)


def erase_pupils(connection: Connection, lesson_id: str, players: Collection[PlayerId], now: int) -> None:
    """Take pupils' words and groups out of the gradebook, in the transaction that unseats them. Their grades stay."""
    answers = queries.read_answers(connection, lesson_id, players)
    erased = {(each.player_id, each.session_id): {"answers": grading.without_words(each.text)} for each in answers}
    queries.update_attempts(connection, lesson_id, erased)
    queries.update_pupils(connection, lesson_id, {each: {"group_name": None} for each in players})
    queries.void_plans(connection, lesson_id, now)


def _release(edit: LessonEdit, session_ids: Collection[str]) -> None:
    for table in filter(session_ids.__contains__, edit.lesson.open_tables):
        edit.at_open_table(table, lambda opened: opened.apply(c.Abort("host")))
    seated = edit.lesson.room.people.by_id.items()
    edit.destinations.update({player: None for player, person in seated if person.rematch in session_ids})
    edit.writes.append(partial(skip_in_rematches, lesson_id=edit.head.id, session_ids=session_ids))
    edit.is_upkeep = True


class LessonUpkeep:
    def __init__(
        self,
        settings: Settings,
        clock: Clock,
        database: Database,
        fast_sql: FastSql,
        leases: Leases,
        deleter: SessionDeleter,
        runner: LessonRunner,
    ) -> None:
        self._settings = settings
        self._clock = clock
        self._database = database
        self._fast_sql = fast_sql
        self._leases = leases
        self._deleter = deleter
        self._runner = runner
        self._failed_until_ms: dict[str, int] = {}
        self._resting_until: dict[str, float] = {}

    async def run(self) -> None:
        """Bring up to date the lessons whose time has come, or whose tables have news."""
        now = self._clock.now()
        self._failed_until_ms = {each: until for each, until in self._failed_until_ms.items() if until > now}
        self._resting_until = {each: until for each, until in self._resting_until.items() if until > monotonic()}
        passed_over = self._failed_until_ms.keys() | self._resting_until.keys()
        due = [each for each in await queries.needing_upkeep(self._fast_sql, now) if each not in passed_over]
        for start in range(0, len(due), _LESSONS_AT_ONCE):
            await asyncio.gather(*map(self._visit, due[start : start + _LESSONS_AT_ONCE]))

    async def _visit(self, lesson_id: str) -> None:
        try:
            async with self._leases.hold(lesson_id, _LEASE_MS) as held:
                head = await self._database.read(partial(queries.read_head, lesson_id=lesson_id)) if held else None
                if head is not None:
                    pupils = (await self._runner.current(lesson_id)).pupils
                    self._resting_until[lesson_id] = monotonic() + len(pupils) / _PUPILS_PER_SECOND
                    await self._database.write(lambda each: queries.clear_notices(each, lesson_id, head.unread_notices))
        except (NotFound, Unavailable):
            pass  # it is gone, or still due at the next look
        except Exception:
            log.exception("lesson %s is stuck, and will be tried again in a minute", lesson_id)
            self._failed_until_ms[lesson_id] = self._clock.now() + _PUT_OFF_MS

    async def release_tables(self, session_ids: Sequence[str]) -> None:
        """Before tables are deleted, end them, keep their grades, and send whoever is there to the waiting room."""
        for lesson_id in await self._database.read(partial(queries.lessons_of, session_ids=session_ids)):
            with suppress(NotFound):
                await self._runner.change(lesson_id, partial(_release, session_ids=session_ids))
                await self._runner.current(lesson_id)

    async def delete(self, lesson_id: str) -> None:
        """Delete a lesson. It is gone for everyone at the first commit, and its sessions' rows follow."""

        def hide(connection: Connection) -> Sequence[str]:
            lock_sessions(connection, [waiting_room_id(lesson_id)])
            hide_sessions(connection, session_ids := sessions_of_lesson(connection, lesson_id))
            queries.delete_lesson(connection, lesson_id)
            return session_ids

        await self._deleter.delete_all(await self._database.write(hide), lesson_id)

    async def purge(self) -> None:
        """Delete the lessons that have not changed for as long as they are kept."""
        unchanged_by = cutoff(self._settings.lesson_days, self._clock.now())
        find, purged = partial(queries.unchanged_since, time=unchanged_by, limit=_LESSONS_PER_PURGE), 0
        while batch := await self._database.read(find):
            for lesson_id in batch:
                await self.delete(lesson_id)
            purged += len(batch)
        if purged:
            await self._database.clear_old_pages()
            log.info("purged lessons", extra={"fields": {"count": purged}})
