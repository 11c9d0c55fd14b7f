"""The SQL of lessons."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection, bindparam, delete, insert, select, update

from app.engine import codec
from app.engine.seats import PlayerId
from app.server.kit.database import FastSql
from app.server.lessons.state import Attempt, LessonConfig, LessonHead, Pupil, TableEntry
from app.server.lessons.tables import ATTEMPTS, LESSONS, PUPILS, TABLES
from app.server.sessions.service import ListFilter, page_of_ids, waiting_room_id
from app.server.sessions.tables import PLAYERS, SESSIONS

_CONFIG = msgspec.json.Decoder(LessonConfig)
_HEAD = select(*LESSONS.c[LessonHead._fields]).where(LESSONS.c.id == bindparam("lesson"))
_UPDATE = update(LESSONS).where(LESSONS.c.id == bindparam("lesson"))
_COUNT_NOTICE = (
    update(LESSONS)
    .where(LESSONS.c.id == select(SESSIONS.c.lesson_id).where(SESSIONS.c.id == bindparam("session")).scalar_subquery())
    .values(unread_notices=LESSONS.c.unread_notices + 1)
)
_UPDATE_PUPIL = update(PUPILS).where(PUPILS.c.lesson_id == bindparam("lesson"), PUPILS.c.id == bindparam("player"))
_UPDATE_ATTEMPT = update(ATTEMPTS).where(
    ATTEMPTS.c.lesson_id == bindparam("lesson"),
    ATTEMPTS.c.player_id == bindparam("player"),
    ATTEMPTS.c.session_id == bindparam("session"),
)


class AttemptText(NamedTuple):
    """The answers of an attempt, or the items seen in it."""

    player_id: PlayerId
    session_id: str
    text: str


def read_head(connection: Connection, lesson_id: str) -> LessonHead | None:
    row = connection.execute(_HEAD, {"lesson": lesson_id}).first()
    return None if row is None else LessonHead._make((*row[:-1], _CONFIG.decode(row.config)))


def _stored(head: LessonHead) -> dict[str, Any]:
    return {**head._asdict(), "config": codec.to_text(head.config)}


def insert_lesson(connection: Connection, head: LessonHead) -> None:
    connection.execute(insert(LESSONS), _stored(head))


def write_head(connection: Connection, head: LessonHead) -> None:
    """Store all but the count of notices, which the outbox raises without the lesson's lock."""
    values = {name: value for name, value in _stored(head).items() if name not in ("id", "unread_notices")}
    connection.execute(_UPDATE, {"lesson": head.id, **values})


def touch(connection: Connection, lesson_id: str, now: int) -> None:
    connection.execute(_UPDATE, {"lesson": lesson_id, "changed_at": now})


def void_plans(connection: Connection, lesson_id: str, now: int) -> None:
    """Make the changes that are being planned start again."""
    connection.execute(_UPDATE.values(version=LESSONS.c.version + 1, changed_at=now), {"lesson": lesson_id})


def delete_lesson(connection: Connection, lesson_id: str) -> None:
    connection.execute(delete(LESSONS).where(LESSONS.c.id == lesson_id))


def read_pupils(connection: Connection, lesson_id: str, only: Collection[PlayerId] | None = None) -> dict[str, Pupil]:
    query = select(*PUPILS.c[Pupil._fields]).where(PUPILS.c.lesson_id == lesson_id)
    rows = connection.execute(query if only is None else query.where(PUPILS.c.id.in_(only)))
    return {row.id: Pupil._make(row) for row in rows}


def read_tables(connection: Connection, lesson_id: str) -> dict[str, TableEntry]:
    query = select(*TABLES.c[TableEntry._fields]).where(TABLES.c.lesson_id == lesson_id).order_by(TABLES.c.position)
    return {row.session_id: TableEntry._make(row) for row in connection.execute(query)}


def read_attempts(
    connection: Connection, lesson_id: str, only: Collection[PlayerId] | None = None
) -> dict[PlayerId, list[Attempt]]:
    """Give each pupil's attempts, oldest first."""
    query = select(*ATTEMPTS.c[Attempt._fields]).where(ATTEMPTS.c.lesson_id == lesson_id).order_by(ATTEMPTS.c.number)
    attempts = defaultdict(list)
    for row in connection.execute(query if only is None else query.where(ATTEMPTS.c.player_id.in_(only))):
        attempts[row.player_id].append(Attempt._make(row))
    return dict(attempts)


def _read_texts(connection: Connection, lesson_id: str, column: Any, *conditions: Any) -> list[AttemptText]:
    query = select(ATTEMPTS.c.player_id, ATTEMPTS.c.session_id, column).where(ATTEMPTS.c.lesson_id == lesson_id)
    return list(map(AttemptText._make, connection.execute(query.where(column.is_not(None), *conditions))))


def read_seen(connection: Connection, lesson_id: str) -> list[AttemptText]:
    return _read_texts(connection, lesson_id, ATTEMPTS.c.seen)


def read_answers(connection: Connection, lesson_id: str, only: Collection[PlayerId] | None = None) -> list[AttemptText]:
    conditions = () if only is None else (ATTEMPTS.c.player_id.in_(only),)
    return _read_texts(connection, lesson_id, ATTEMPTS.c.answers, *conditions)


def _insert(connection: Connection, table: Any, lesson_id: str, rows: Sequence[Pupil | TableEntry | Attempt]) -> None:
    if rows:
        connection.execute(insert(table), [{"lesson_id": lesson_id, **row._asdict()} for row in rows])


def insert_pupils(connection: Connection, lesson_id: str, pupils: Sequence[Pupil]) -> None:
    _insert(connection, PUPILS, lesson_id, pupils)


def insert_tables(connection: Connection, lesson_id: str, tables: Sequence[TableEntry]) -> None:
    _insert(connection, TABLES, lesson_id, tables)


def insert_attempts(connection: Connection, lesson_id: str, attempts: Sequence[Attempt]) -> None:
    _insert(connection, ATTEMPTS, lesson_id, attempts)


def update_pupils(connection: Connection, lesson_id: str, values: Mapping[PlayerId, Mapping[str, Any]]) -> None:
    """Change the same columns of some pupils."""
    if values:
        connection.execute(_UPDATE_PUPIL, [{"lesson": lesson_id, "player": each, **values[each]} for each in values])


def update_attempts(
    connection: Connection, lesson_id: str, values: Mapping[tuple[PlayerId, str], Mapping[str, Any]]
) -> None:
    """Change the same columns of some attempts, each named by its pupil and its session."""
    if values:
        rows = [{"lesson": lesson_id, "player": key[0], "session": key[1], **values[key]} for key in values]
        connection.execute(_UPDATE_ATTEMPT, rows)


def note_recorded(connection: Connection, lesson_id: str, tables: Mapping[str, tuple[str, int]]) -> None:
    """Store the status and the version at which each of these tables was recorded."""
    its = (TABLES.c.lesson_id == lesson_id, TABLES.c.session_id == bindparam("session"))
    rows = [{"session": each, "status": status, "recorded_version": at} for each, (status, at) in tables.items()]
    if rows:
        connection.execute(update(TABLES).where(*its), rows)


def note_answers_shown(connection: Connection, lesson_id: str, session_ids: Collection[str]) -> None:
    hiding = (TABLES.c.lesson_id == lesson_id, TABLES.c.session_id.in_(session_ids))
    connection.execute(update(TABLES).where(*hiding).values(shows_answers=True))


def count_notice(connection: Connection, session_id: str) -> None:
    """Note that a session has news for its lesson, if it is in one."""
    connection.execute(_COUNT_NOTICE, {"session": session_id})


def clear_notices(connection: Connection, lesson_id: str, read: int) -> None:
    """Note that the notices were read, unless more have come meanwhile."""
    connection.execute(_UPDATE.where(LESSONS.c.unread_notices == read), {"lesson": lesson_id, "unread_notices": 0})


async def needing_upkeep(fast_sql: FastSql, now: int) -> list[str]:
    statement = "SELECT id FROM lessons WHERE due_at <= ? UNION ALL SELECT id FROM lessons WHERE unread_notices > 0"
    return list(dict.fromkeys(row[0] for row in await fast_sql.poll(statement, now)))


async def change_mark(fast_sql: FastSql, lesson_id: str) -> object:
    """Read, in one small statement, something that differs whenever the lesson's description may."""
    statement = """
        SELECT l.version, l.changed_at,
            (SELECT sum(s.version) FROM sessions s WHERE s.lesson_id = l.id AND s.ended_at IS NULL),
            (SELECT sum(p.seen_at) FROM presence p WHERE p.session_id = ?)
        FROM lessons l WHERE l.id = ?
    """
    return await fast_sql.poll(statement, waiting_room_id(lesson_id), lesson_id)


def unchanged_since(connection: Connection, time: int, limit: int) -> Sequence[str]:
    """List the lessons that have not changed since a time, and wait for none."""
    query = select(LESSONS.c.id).where(LESSONS.c.changed_at <= time, LESSONS.c.due_at.is_(None))
    return connection.scalars(query.order_by(LESSONS.c.changed_at).limit(limit)).all()


def lessons_of(connection: Connection, session_ids: Collection[str]) -> Sequence[str]:
    query = select(LESSONS.c.id).join(SESSIONS, SESSIONS.c.lesson_id == LESSONS.c.id)
    return connection.scalars(query.where(SESSIONS.c.id.in_(session_ids)).distinct()).all()


def ids_of_owner(connection: Connection, owner: str, wanted: ListFilter, limit: int) -> Sequence[str]:
    among = []
    if wanted.external_id is not None:
        among.append(select(SESSIONS.c.lesson_id).join(PLAYERS).where(PLAYERS.c.external_id == wanted.external_id))
    if wanted.changed_since is not None:
        changed = select(LESSONS.c.id).where(LESSONS.c.owner == owner, LESSONS.c.changed_at >= wanted.changed_since)
        among.append(changed.correlate(None))
    return connection.scalars(page_of_ids(LESSONS, owner, wanted, limit, among)).all()
