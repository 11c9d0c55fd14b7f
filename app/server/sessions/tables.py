"""The tables of sessions."""

from sqlalchemy import Index
from sqlmodel import SQLModel

from app.server.kit.database.columns import (
    counter_column,
    flag_column,
    id_column,
    index_where,
    number_column,
    table_of,
    text_column,
)


class SessionRow(SQLModel, table=True):
    """A session. `version` is the optimistic lock on every change to it, those to its players' rows included."""

    __tablename__ = "sessions"
    __table_args__ = (
        index_where("ix_sessions_code", "code", where="code IS NOT NULL", unique=True),
        index_where("ix_sessions_due_at", "due_at", where="due_at IS NOT NULL"),
        index_where("ix_sessions_ended_at", "ended_at", where="ended_at IS NOT NULL"),
        index_where("ix_sessions_owner", "owner", "id", where="owner IS NOT NULL"),
        index_where("ix_sessions_game", "owner", "game", "id", where="owner IS NOT NULL"),
        index_where("ix_sessions_status", "owner", "status", "id", where="owner IS NOT NULL"),
        index_where("ix_sessions_changed_at", "owner", "changed_at", where="owner IS NOT NULL"),
        index_where("ix_sessions_match_id", "match_id", where="match_id IS NOT NULL"),
        index_where("ix_sessions_origin_id", "origin_id", "id", where="origin_id IS NOT NULL"),
        index_where("ix_sessions_lesson_id", "lesson_id", "ended_at", where="lesson_id IS NOT NULL"),
    )

    id: str = id_column(primary=True)
    version: int = number_column()
    move_count: int = number_column()
    event_count: int = number_column()
    due_at: int | None = number_column(nullable=True)
    ended_at: int | None = number_column(nullable=True)
    created_at: int = number_column()
    code: str | None = id_column(nullable=True)
    owner: str | None = id_column(nullable=True, to="api_keys.id")
    match_id: str | None = id_column(nullable=True)
    config: str = text_column()
    state: str = text_column()
    log_bytes: int = counter_column()
    origin_id: str | None = id_column(nullable=True)  # what opened it, such as an LTI link. A rematch inherits it
    lesson_id: str | None = id_column(nullable=True)
    is_waiting_room: bool = flag_column()
    hides_answers: bool = flag_column()  # its lesson's round is still open
    # These three filter a key's lists. They are null in a row that no key owns and that version 1.0 wrote.
    game: str | None = id_column(nullable=True)
    status: str | None = id_column(nullable=True)
    changed_at: int | None = number_column(nullable=True)  # but for a game's moves, so that none pays for its index


class PlayerRow(SQLModel, table=True):
    """A seat: the host's, a player's or a spectator's. This is the only place that holds a name."""

    __tablename__ = "players"
    __table_args__ = (
        index_where("ix_players_token_hash", "token_hash", where="token_hash IS NOT NULL"),
        index_where("ix_players_external_id", "external_id", where="external_id IS NOT NULL"),
    )

    session_id: str = id_column(primary=True, to="sessions.id")
    id: str = id_column(primary=True)
    position: int = number_column()
    version: int = number_column()  # the session's, when this row last changed
    name: str = text_column()
    external_id: str | None = id_column(nullable=True)
    token_hash: str | None = id_column(nullable=True)
    memory: str | None = text_column(nullable=True)  # a house bot's
    state: str = text_column()
    budget_spent: int = counter_column()  # on moves that left its step open, such as drafts
    name_locked: bool = flag_column()  # the host has changed the name
    rematch: str | None = id_column(nullable=True)  # in a lesson, the session that this pupil should move to


class PresenceRow(SQLModel, table=True):
    """When a seat was last seen. It is no part of the session's state. A lesson's pupils are under its waiting room."""

    __tablename__ = "presence"
    __table_args__ = ({"sqlite_with_rowid": False},)

    session_id: str = id_column(primary=True, to="sessions.id")
    player_id: str = id_column(primary=True)
    seen_at: int = number_column()


class MoveRow(SQLModel, table=True):
    """The log: one command, and the public events that it caused, the last of which is `last_event`.

    `kind` and `has_finisher` are for looking moves up. They are null where version 1.0 wrote the row.
    """

    __tablename__ = "moves"
    __table_args__ = ({"sqlite_with_rowid": False},)

    session_id: str = id_column(primary=True, to="sessions.id")
    seq: int = number_column(primary=True)
    version: int = number_column()
    at: int = number_column()
    last_event: int = number_column()
    events: str | None = text_column(nullable=True)
    move: str = text_column()
    kind: str | None = text_column(nullable=True)  # the command's type
    has_finisher: bool | None = flag_column(nullable=True)  # one of its events is `player_finished`


class OutboxRow(SQLModel, table=True):
    """An event of a key's session, written with its move, until `deliveries` has passed it on."""

    __tablename__ = "outbox"
    __table_args__ = (Index("ix_outbox_owner", "owner", "session_id", "seq"),)  # keys take turns

    session_id: str = id_column(primary=True, to="sessions.id")
    seq: int = number_column(primary=True)
    owner: str = id_column()
    topic: str = text_column()
    player_id: str | None = text_column(nullable=True)
    at: int = number_column()
    details: str | None = text_column(nullable=True)  # JSON, for a topic that has more to say; never a person's data


SESSIONS = table_of(SessionRow)
PLAYERS = table_of(PlayerRow)
PRESENCE = table_of(PresenceRow)
MOVES = table_of(MoveRow)
OUTBOX = table_of(OutboxRow)
