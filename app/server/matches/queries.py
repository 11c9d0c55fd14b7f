"""The SQL of matches."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from app.server.access.service import Usage
from app.server.kit.database.statements import fetch_all, fetch_one, insert_new
from app.server.matches.tables import (
    INVALID_MOVES,
    MATCH_CONTENTS,
    MATCH_GAMES,
    MATCH_TOKENS,
    MATCHES,
    InvalidMoveRow,
    MatchRow,
)
from app.server.sessions.service import BEING_DELETED, lock_sessions
from app.server.sessions.tables import SESSIONS

DELETED = BEING_DELETED  # as `ended_at`: nobody sees the match, and the purge finishes its deletion
MAX_INVALID_MOVES = 1000  # a seat and game


class MatchGame(NamedTuple):
    """What is read of a `MatchGameRow`. A match can have ten thousand, and a tuple is quicker to make."""

    number: int
    session_id: str
    outcome: str | None


_VISIBLE = func.coalesce(MATCHES.c.ended_at, 1) != DELETED
_MATCH = select(MATCHES).where(MATCHES.c.id == bindparam("id"), _VISIBLE)
_LOCK = _MATCH.with_for_update(key_share=True)
_RUNNING = select(MATCHES.c.id).where(MATCHES.c.ended_at.is_(None))
_UPDATE = update(MATCHES).where(MATCHES.c.id == bindparam("match"))
_GAMES = (
    select(*MATCH_GAMES.c[MatchGame._fields])
    .where(MATCH_GAMES.c.match_id == bindparam("id"), MATCH_GAMES.c.number.between(bindparam("a"), bindparam("z")))
    .order_by(MATCH_GAMES.c.number)
)
_TALLY = update(MATCH_GAMES).where(
    MATCH_GAMES.c.match_id == bindparam("match"), MATCH_GAMES.c.number == bindparam("game")
)
_INVALID = (
    select(INVALID_MOVES)
    .where(INVALID_MOVES.c.session_id == bindparam("id"))
    .order_by(INVALID_MOVES.c.after_seq, INVALID_MOVES.c.at)
)


def insert_match(
    connection: Connection, values: Mapping[str, Any], token_hashes: Sequence[str], bodies: Mapping[str, str]
) -> None:
    connection.execute(insert(MATCHES), dict(values))
    connection.execute(insert(MATCH_TOKENS), [{"match_id": values["id"], "token_hash": each} for each in token_hashes])
    if rows := [{"match_id": values["id"], "hash": each, "body": body} for each, body in bodies.items()]:
        connection.execute(insert(MATCH_CONTENTS), rows)


def read(connection: Connection, match_id: str, *, lock: bool = False) -> MatchRow | None:
    return fetch_one(connection, MatchRow, _LOCK if lock else _MATCH, {"id": match_id})


def of_owner(connection: Connection, owner: str, after: str, limit: int) -> list[MatchRow]:
    query = select(MATCHES).where(MATCHES.c.owner == owner, MATCHES.c.id > after, _VISIBLE)
    return fetch_all(connection, MatchRow, query.order_by(MATCHES.c.id).limit(limit))


def running(connection: Connection) -> Sequence[str]:
    return connection.scalars(_RUNNING).all()


def is_match_token(connection: Connection, token_hash: str) -> bool:
    """Is it the token of a running match, or of one of its agents?"""
    query = _RUNNING.join(MATCH_TOKENS).where(MATCH_TOKENS.c.token_hash == token_hash)
    return connection.scalar(query) is not None


def ended_by(connection: Connection, time: int, limit: int) -> Sequence[str]:
    return connection.scalars(select(MATCHES.c.id).where(MATCHES.c.ended_at <= time).limit(limit)).all()


def set_progress(connection: Connection, match_id: str, progress: str) -> None:
    connection.execute(_UPDATE, {"match": match_id, "progress": progress})


def end(connection: Connection, match_id: str, at: int) -> None:
    connection.execute(_UPDATE, {"match": match_id, "ended_at": at})
    connection.execute(delete(MATCH_CONTENTS).where(MATCH_CONTENTS.c.match_id == match_id))


def content_body(connection: Connection, match_id: str, content_hash: str) -> str | None:
    query = select(MATCH_CONTENTS.c.body).where(MATCH_CONTENTS.c.match_id == match_id)
    body: str | None = connection.scalar(query.where(MATCH_CONTENTS.c.hash == content_hash))
    return body


def games(connection: Connection, match_id: str, first: int, last: int) -> list[MatchGame]:
    return fetch_all(connection, MatchGame, _GAMES, {"id": match_id, "a": first, "z": last})


def add_games(connection: Connection, match_id: str, session_ids: Mapping[int, str]) -> None:
    if rows := [{"match_id": match_id, "number": number, "session_id": each} for number, each in session_ids.items()]:
        connection.execute(insert(MATCH_GAMES), rows)


def tally(connection: Connection, match_id: str, outcomes: Mapping[int, str]) -> None:
    if rows := [{"match": match_id, "game": number, "outcome": outcome} for number, outcome in outcomes.items()]:
        connection.execute(_TALLY, rows)


def add_invalid_move(connection: Connection, session_id: str, player_id: str, **values: Any) -> None:
    own = (INVALID_MOVES.c.session_id == session_id, INVALID_MOVES.c.player_id == player_id)
    if not lock_sessions(connection, [session_id]):
        return
    if connection.scalars(select(func.count()).where(*own)).one() < MAX_INVALID_MOVES:
        row = {"session_id": session_id, "player_id": player_id, **values}
        connection.execute(insert_new(connection, INVALID_MOVES), row)


def invalid_moves(connection: Connection, session_id: str) -> list[InvalidMoveRow]:
    return fetch_all(connection, InvalidMoveRow, _INVALID, {"id": session_id})


def sessions_of(connection: Connection, match_id: str, limit: int) -> Sequence[str]:
    return connection.scalars(select(SESSIONS.c.id).where(SESSIONS.c.match_id == match_id).limit(limit)).all()


def delete_match(connection: Connection, match_id: str) -> None:
    connection.execute(delete(MATCHES).where(MATCHES.c.id == match_id))


def match_usage(connection: Connection, owner: str) -> Usage:
    running = select(func.count()).where(MATCHES.c.owner == owner, MATCHES.c.ended_at.is_(None))
    return Usage(running_matches=connection.scalars(running).one())
