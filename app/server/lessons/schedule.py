"""Closing a round, and what time or the end of the last table does to a lesson."""

from functools import partial
from typing import Literal

from app.engine import commands as c
from app.server.lessons import queries
from app.server.lessons.edit import LessonEdit
from app.server.lessons.gradebook import LessonNotice
from app.server.lessons.state import LessonHead, LessonState
from app.server.sessions.service import SessionEdit, SessionState, set_code, show_answers

MISSED_OPENING = "missed_opening"
Due = Literal["open", "close", "wind_up", "end", "put_off"]


def due_at(head: LessonHead, room: SessionState, idle_ms: int) -> int | None:
    """Give the time at which a lesson opens, closes, or has been idle for long enough to lose its code."""
    config = head.config
    if head.status == "finished":
        return head.changed_at + idle_ms if room.code else None
    times = [config.closes_at]
    if head.status == "lobby" and MISSED_OPENING not in config.warnings:
        times.append(config.opens_at)
    elif head.status != "lobby" and config.closes_at is None:
        times.append(head.changed_at + idle_ms)
    return min((each for each in times if each is not None), default=None)


def what_is_due(lesson: LessonState, now: int, trusted_from: int) -> Due | None:
    """Say what must happen to a lesson before anything else may. Nothing ends by a clock that is not yet trusted."""
    head, closes_at = lesson.head, lesson.head.config.closes_at
    if lesson.is_final and head.ended_at is None:
        return "end"
    if _is_played_out(lesson):
        return "wind_up"
    if head.due_at is None or now < head.due_at:
        return None
    if head.status == "lobby" and (closes_at is None or now < closes_at):
        return "open"
    if now < trusted_from:
        return None
    return "put_off" if closes_at is None and lesson.is_running and lesson.open_tables else "close"


def _is_played_out(lesson: LessonState) -> bool:
    """Has every table of a live lesson ended, with no attempt left to any who played?"""
    if not lesson.is_running or lesson.is_homework or lesson.open_tables:
        return False
    played = [player for player in lesson.attempts if lesson.attempts_in_round(player)]
    return bool(played) and not any(
        lesson.attempts_left(each) and lesson.status_in_round(each) != "absent" for each in played
    )


def wind_up(edit: LessonEdit) -> None:
    """Finish the round, and show its answers. The code stays, for whoever comes before the next."""
    if edit.head.status != "finished":
        edit.update(status="finished", ended_at=None)
    if hiding := [table.session_id for table in edit.lesson.tables.values() if not table.shows_answers]:
        edit.writes.append(partial(show_answers, session_ids=hiding))
        edit.writes.append(partial(queries.note_answers_shown, lesson_id=edit.head.id, session_ids=hiding))


def finish(edit: LessonEdit) -> None:
    """Ring the bell: every table ends with its scores so far."""
    edit.command_all(c.Finish("host"))
    edit.configure(closed_by_time=False)
    wind_up(edit)
    _drop_code(edit)


def close(edit: LessonEdit) -> None:
    """Close the round at its time. Its tables close by their own, so one that has a later time plays on."""
    edit.configure(closed_by_time=edit.lesson.is_homework and edit.head.status != "finished")
    for table in edit.lesson.open_tables:
        edit.at_open_table(table, partial(_resume_if_paused, edit.head))
    wind_up(edit)
    _drop_code(edit)


def _resume_if_paused(head: LessonHead, table: SessionEdit) -> None:
    if head.status == "paused":
        table.apply(c.Resume())


def _drop_code(edit: LessonEdit) -> None:
    if edit.lesson.room.code is not None:
        edit.room_work.append(partial(set_code, code=None))


def end(edit: LessonEdit) -> None:
    """Note that the last grade is in."""
    edit.update(ended_at=edit.now)
    edit.notices.append(LessonNotice("lesson.finished", edit.now))
