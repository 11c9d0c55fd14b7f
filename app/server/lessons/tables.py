"""The tables of lessons. None holds a name or a token: those are in the seats of the lesson's waiting room."""

from sqlalchemy import Index
from sqlmodel import SQLModel

from app.server.kit.database.columns import (
    counter_column,
    decimal_column,
    flag_column,
    id_column,
    index_where,
    number_column,
    table_of,
    text_column,
)


class LessonRow(SQLModel, table=True):
    """A lesson. It is changed under the lock on its waiting room's row.

    `version` is the optimistic lock on plans, such as who sits where. A join or a new grade leaves it as it is.
    """

    __tablename__ = "lessons"
    __table_args__ = (
        index_where("ix_lessons_owner", "owner", "id", where="owner IS NOT NULL"),
        index_where("ix_lessons_game", "owner", "game", "id", where="owner IS NOT NULL"),
        index_where("ix_lessons_status", "owner", "status", "id", where="owner IS NOT NULL"),
        index_where("ix_lessons_owner_changed_at", "owner", "changed_at", where="owner IS NOT NULL"),
        index_where("ix_lessons_due_at", "due_at", where="due_at IS NOT NULL"),
        index_where("ix_lessons_unread_notices", "id", where="unread_notices > 0"),
        Index(None, "changed_at"),
    )

    id: str = id_column(primary=True)
    owner: str | None = id_column(nullable=True, to="api_keys.id")
    game: str = id_column()
    status: str = id_column()
    round: int = number_column()
    version: int = number_column()
    created_at: int = number_column()
    changed_at: int = number_column()
    ended_at: int | None = number_column(nullable=True)
    due_at: int | None = number_column(nullable=True)  # when time alone will next change it
    unread_notices: int = counter_column()  # of its tables, since the gradebook last looked at them
    config: str = text_column()


class PupilRow(SQLModel, table=True):
    """What a lesson knows of a pupil besides their seat. `percent` is the grade that was last announced."""

    __tablename__ = "lesson_pupils"

    lesson_id: str = id_column(primary=True, to="lessons.id")
    id: str = id_column(primary=True)
    group_name: str | None = text_column(nullable=True)
    percent: float | None = decimal_column()
    percent_override: float | None = decimal_column()


class TableRow(SQLModel, table=True):
    """A session of a lesson. It has no foreign key to that session, which it outlives."""

    __tablename__ = "lesson_tables"

    lesson_id: str = id_column(primary=True, to="lessons.id")
    session_id: str = id_column(primary=True)
    position: int = number_column()
    round: int = number_column()
    is_shared: bool = flag_column()  # it is not one pupil's own attempt, so a latecomer may join it
    bots: int = number_column()
    status: str = text_column()  # `playing` until its end has been recorded
    recorded_version: int = number_column()  # the session's, when the gradebook last took from it
    shows_answers: bool = flag_column()


class AttemptRow(SQLModel, table=True):
    """One pupil's part at one table."""

    __tablename__ = "lesson_attempts"

    lesson_id: str = id_column(primary=True, to="lessons.id")
    player_id: str = id_column(primary=True)
    session_id: str = id_column(primary=True)
    number: int = number_column()  # among this pupil's, from 1
    round: int = number_column()
    by_host: bool = flag_column()  # a retake or an extension, which costs the pupil none of their own
    status: str = text_column()
    grade: float | None = decimal_column()
    out_of: float | None = decimal_column()
    offered: float | None = decimal_column()
    answers: str | None = text_column(nullable=True)  # JSON
    seen: str | None = text_column(nullable=True)  # the keys of the items that they met, between spaces


LESSONS = table_of(LessonRow)
PUPILS = table_of(PupilRow)
TABLES = table_of(TableRow)
ATTEMPTS = table_of(AttemptRow)
