"""Reading and changing a lesson. Whatever its tables or the clock have made due happens first."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple
from weakref import WeakValueDictionary

from app.engine.errors import Conflict, Forbidden, Refusal, Unavailable
from app.server.access.service import IdempotencyClaim, read_receipts
from app.server.kit.clock import Clock
from app.server.kit.database import Database
from app.server.lessons import schedule
from app.server.lessons.edit import LessonEdit, Overtaken
from app.server.lessons.gradebook import Gradebook
from app.server.lessons.rounds import Rounds
from app.server.lessons.state import LessonState
from app.server.lessons.writer import LessonWriter
from app.server.sessions.service import Caller

Plan = Callable[[LessonEdit], Awaitable[None] | None]
"""Fills in an edit, or refuses. It is run again if the lesson changes meanwhile."""
_TRIES = 30


class Changed(NamedTuple):
    """The lesson that a change was planned on, and the reply that the plan gave."""

    before: LessonState
    reply: bytes | None


class LessonRunner:
    def __init__(
        self, clock: Clock, database: Database, gradebook: Gradebook, rounds: Rounds, writer: LessonWriter
    ) -> None:
        self._clock = clock
        self._database = database
        self._gradebook = gradebook
        self._rounds = rounds
        self._writer = writer
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def current(self, lesson_id: str) -> LessonState:
        """Give the lesson with everything that any node had acknowledged when this was called."""
        lesson = await self._gradebook.up_to_date(lesson_id)
        return (await self.change(lesson_id, lambda _: None)).before if self._due(lesson) else lesson

    async def change(
        self, lesson_id: str, plan: Plan, token_hash: str | None = None, claim: IdempotencyClaim | None = None
    ) -> Changed:
        """Plan a change and store it, once for each `claim`. A process plans one change to a lesson at a time."""
        async with self._locks.setdefault(lesson_id, asyncio.Lock()):
            for _ in range(_TRIES):
                with suppress(Overtaken):
                    lesson = await self._gradebook.up_to_date(lesson_id)
                    if due := self._due(lesson):
                        await self._do_due(lesson, due)
                    else:
                        return Changed(lesson, await self._apply(lesson, plan, token_hash, claim))
        raise Unavailable(
            "Other changes to this lesson got in the way. Retry with the same Idempotency-Key.", reason="lesson_busy"
        )

    def change_for(self, caller: Caller, plan: Plan, claim: IdempotencyClaim | None = None) -> Awaitable[Changed]:
        """Make a caller's change to their lesson."""
        return self.change(str(caller.session.lesson_id), plan, caller.token_hash, claim)

    async def _apply(
        self, lesson: LessonState, plan: Plan, token_hash: str | None, claim: IdempotencyClaim | None
    ) -> bytes | None:
        # The receipt is read after the lesson. So a racing retry either finds it, or plans on a version that is gone.
        if claim and (receipts := await self._database.read(partial(read_receipts, keys=[claim.address]))):
            return claim.reply_from(receipts[claim.address])
        edit = LessonEdit(lesson, self._clock.now())
        if (planning := plan(edit)) is not None:
            await planning
        if claim or not edit.changes_nothing:
            await self._commit(edit, token_hash, claim)
        return edit.reply

    async def _commit(
        self, edit: LessonEdit, token_hash: str | None = None, claim: IdempotencyClaim | None = None
    ) -> None:
        await self._writer.commit(edit, token_hash, claim)
        if edit.head.round > edit.lesson.head.round:
            await self._seat_newcomers(edit.lesson)

    async def _seat_newcomers(self, planned_on: LessonState) -> None:
        """Treat as latecomers those who joined while a round was being planned, and so found none to join.

        The round stands whatever becomes of this. One who is not seated is told that they wait.
        """
        with suppress(Refusal):
            for player in (await self._gradebook.read(planned_on.id)).pupils:
                for _ in range(0 if player in planned_on.pupils else _TRIES):
                    with suppress(Overtaken):
                        lesson = await self._gradebook.up_to_date(planned_on.id)
                        await self._apply(lesson, partial(self._rounds.seat_latecomer, player=player), None, None)
                        break

    def _due(self, lesson: LessonState) -> schedule.Due | None:
        return schedule.what_is_due(lesson, self._clock.now(), self._clock.trusted_from)

    async def _do_due(self, lesson: LessonState, due: schedule.Due) -> None:
        edit = LessonEdit(lesson, self._clock.now())
        match due:
            case "open":
                try:
                    await self._rounds.start(edit, None)
                    await self._commit(edit)
                    return
                except (Conflict, Forbidden):  # nobody is there, or the key has no room
                    edit = LessonEdit(lesson, edit.now)
                    edit.warn(schedule.MISSED_OPENING)
            case "close":
                schedule.close(edit)
            case "wind_up":
                schedule.wind_up(edit)
            case "end":
                schedule.end(edit)
            case "put_off":
                pass  # storing it as it is starts its idle time again
        await self._writer.commit(edit)
