"""What only the host does to a lesson as a whole."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from app.contract.lessons import LessonUpdate, RoundCreate, Seating
from app.contract.times import milliseconds
from app.engine import commands as c
from app.server.access.service import IdempotencyClaim
from app.server.lessons import schedule
from app.server.lessons.creating import check_table_size, check_times
from app.server.lessons.edit import LessonEdit
from app.server.lessons.rounds import Rounds, lesson_over, not_started
from app.server.lessons.runner import LessonRunner
from app.server.sessions.service import Caller, SessionEdit, SessionFactory, already_started, future_closing_time


def _set_paused(edit: LessonEdit, paused: bool) -> None:
    if edit.head.status == "lobby":
        raise not_started()
    if edit.head.status == "finished":
        raise lesson_over()
    edit.update(status="paused" if paused else "playing")
    edit.command_all(c.Pause() if paused else c.Resume())


def _move_table_closing(table: SessionEdit, old: int | None, new: int | None) -> None:
    """Move a table's closing time with its lesson's. An extension stays, unless the lesson now closes later still."""
    own = table.session.config.closes_at
    if own == old or (own is not None and new is not None and own < new):
        table.configure(closes_at=new, reopened_at=table.at)


async def move_closing(edit: LessonEdit, rounds: Rounds, closes_at: int | None) -> None:
    """Move the closing time. A round that it had closed is open again, for those who have an attempt left."""
    old = edit.head.config.closes_at
    if edit.head.status == "finished":
        if closes_at is None or not edit.head.config.closed_by_time:
            raise lesson_over()
        await rounds.reopen(edit)
    edit.configure(closes_at=closes_at)
    for table in edit.lesson.open_tables:
        edit.at_open_table(table, partial(_move_table_closing, old=old, new=closes_at))


class HostingService:
    def __init__(self, rounds: Rounds, runner: LessonRunner, sessions: SessionFactory) -> None:
        self._sessions = sessions
        self._rounds = rounds
        self._runner = runner

    async def start(self, host: Caller, seat: Seating | None, claim: IdempotencyClaim | None) -> None:
        await self._runner.change_for(host, partial(self._rounds.start, seat=seat), claim)

    async def set_paused(self, host: Caller, paused: bool, claim: IdempotencyClaim | None) -> None:
        await self._runner.change_for(host, partial(_set_paused, paused=paused), claim)

    async def finish(self, host: Caller, claim: IdempotencyClaim | None) -> None:
        await self._runner.change_for(host, schedule.finish, claim)

    async def next_round(self, host: Caller, body: RoundCreate, claim: IdempotencyClaim | None) -> None:
        async def plan(edit: LessonEdit) -> None:
            closes_at = edit.head.config.closes_at
            if "closes_at" in body.model_fields_set:
                closes_at = future_closing_time(body.closes_at, edit.now)
            await self._rounds.next_round(edit, body.seat, closes_at if closes_at and closes_at > edit.now else None)

        await self._runner.change_for(host, plan, claim)

    async def update(self, host: Caller, body: LessonUpdate) -> None:
        await self._runner.change_for(host, partial(self._plan_update, body=body))

    async def _plan_options(self, edit: LessonEdit, changes: Mapping[str, Any]) -> None:
        lesson = edit.lesson
        if lesson.head.status != "lobby" or lesson.tables:
            raise already_started()
        pupils = len(lesson.listed) if lesson.room.config.joining == "closed" else None
        edit.room_work.append(await self._sessions.plan_options(lesson.room, changes))
        edit.room_work.append(lambda room: check_table_size(room.session, edit.head.config.table_size, pupils))

    async def _plan_update(self, edit: LessonEdit, body: LessonUpdate) -> None:
        lesson, given = edit.lesson, body.model_fields_set
        if body.options is not None:
            await self._plan_options(edit, body.options)
        elif body.table_size is not None:
            check_table_size(lesson.room, body.table_size)
        edit.configure(**body.model_dump(include={"table_size", "attempts", "grading"}, exclude_none=True))
        if "title" in given:
            edit.configure(title=body.title)
        if "opens_at" in given:
            edit.configure(opens_at=body.opens_at and milliseconds(body.opens_at))
            edit.configure(
                warnings=tuple(each for each in edit.head.config.warnings if each != schedule.MISSED_OPENING)
            )
        if "closes_at" in given and (body.closes_at and milliseconds(body.closes_at)) != lesson.head.config.closes_at:
            await move_closing(edit, self._rounds, future_closing_time(body.closes_at, edit.now))
        if edit.head.status == "lobby":  # once it has started, `opens_at` has no say
            check_times(edit.head.config)
        if body.grading not in (None, lesson.head.config.grading):
            edit.to_regrade.update(lesson.attempts)
        if of_room := body.model_dump(include={"joining", "naming", "metadata"}, exclude_none=True):
            edit.room_work.append(lambda room: room.configure(**of_room))
        for table in lesson.open_tables if body.metadata is not None else ():
            edit.at_open_table(table, lambda opened: opened.configure(metadata=body.metadata))
