"""The SQL that changes many sessions of a lesson at once, without loading them."""

from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import Connection, select, update

from app.server.sessions.queries import announce, lock_sessions, update_players
from app.server.sessions.state import waiting_room_id
from app.server.sessions.tables import PLAYERS, SESSIONS


def _next_versions(connection: Connection, session_ids: Collection[str], **values: object) -> dict[str, int]:
    """Lock sessions and raise their versions, so that every copy of them is read again."""
    if not session_ids:
        return {}
    versions = {each: version + 1 for each, version in lock_sessions(connection, session_ids).items()}
    connection.execute(
        update(SESSIONS).where(SESSIONS.c.id.in_(versions)).values(version=SESSIONS.c.version + 1, **values)
    )
    announce(connection, versions)
    return versions


def sessions_of_lesson(connection: Connection, lesson_id: str, seats: Collection[str] | None = None) -> Sequence[str]:
    """List a lesson's sessions, or those that have one of these seats."""
    query = select(SESSIONS.c.id).where(SESSIONS.c.lesson_id == lesson_id).order_by(SESSIONS.c.id)
    if seats is not None:
        query = query.join(PLAYERS).where(PLAYERS.c.id.in_(seats)).distinct()
    return connection.scalars(query).all()


def set_rematches(connection: Connection, rematches: Mapping[tuple[str, str], str]) -> None:
    """Say where pupils go from the seats that they leave behind, each named by its session and its id."""
    versions = _next_versions(connection, {session_id for session_id, _ in rematches})
    rows = (
        {"session_id": session_id, "id": player, "rematch": rematch, "version": versions[session_id]}
        for (session_id, player), rematch in rematches.items()
        if session_id in versions
    )
    update_players(connection, rows)


def skip_in_rematches(connection: Connection, lesson_id: str, session_ids: Collection[str]) -> None:
    """Point at the waiting room the seats that lead to tables which are about to be deleted."""
    seats = select(PLAYERS.c.session_id, PLAYERS.c.id).join(SESSIONS).where(SESSIONS.c.lesson_id == lesson_id)
    room = waiting_room_id(lesson_id)
    found = connection.execute(seats.where(PLAYERS.c.rematch.in_(session_ids), SESSIONS.c.id != room))
    set_rematches(connection, dict.fromkeys(found, room))


def copy_seat(connection: Connection, lesson_id: str, player_id: str, now: int, name: str | None = None) -> None:
    """Give a seat, at every table, the token that it has in the waiting room, and that name or else `name`."""
    room = waiting_room_id(lesson_id)
    its = (PLAYERS.c.session_id == room, PLAYERS.c.id == player_id)
    person = connection.execute(select(*PLAYERS.c["name", "name_locked", "token_hash"]).where(*its)).one()._asdict()
    person["name"] = name or person["name"]
    tables = set(sessions_of_lesson(connection, lesson_id, [player_id])) - {room}
    versions = _next_versions(connection, tables, changed_at=now)
    update_players(
        connection, ({"session_id": each, "id": player_id, "version": at, **person} for each, at in versions.items())
    )


def show_answers(connection: Connection, session_ids: Collection[str]) -> None:
    _next_versions(connection, session_ids, hides_answers=False)
