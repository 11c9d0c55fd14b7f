"""The tables of matches."""

from sqlalchemy import Index
from sqlmodel import SQLModel

from app.server.kit.database.columns import id_column, index_where, number_column, table_of, text_column


class MatchRow(SQLModel, table=True):
    """A match. Whoever opens or tallies games locks this row first."""

    __tablename__ = "matches"
    __table_args__ = (
        index_where("ix_matches_owner", "owner", "id", where="owner IS NOT NULL"),
        index_where("ix_matches_ended_at", "ended_at", where="ended_at IS NOT NULL"),
        index_where("ix_matches_running", "id", where="ended_at IS NULL"),
    )

    id: str = id_column(primary=True)
    owner: str | None = id_column(nullable=True, to="api_keys.id")
    created_at: int = number_column()
    ended_at: int | None = number_column(nullable=True)
    terms: str = text_column()
    progress: str = text_column()


class MatchTokenRow(SQLModel, table=True):
    """The hash of a match's token, or of one of its agents'. Until a game opens, no seat holds it."""

    __tablename__ = "match_tokens"
    __table_args__ = (Index(None, "match_id"),)

    token_hash: str = id_column(primary=True)
    match_id: str = id_column(to="matches.id")


class MatchContentRow(SQLModel, table=True):
    """A running match's own copy of what it deals from, so that deleting a pack changes no later game."""

    __tablename__ = "match_contents"

    match_id: str = id_column(primary=True, to="matches.id")
    hash: str = id_column(primary=True)
    body: str = text_column()


class MatchGameRow(SQLModel, table=True):
    """A game that has been opened, and its outcome once tallied. It outlives its session."""

    __tablename__ = "match_games"
    __table_args__ = ({"sqlite_with_rowid": False},)

    match_id: str = id_column(primary=True, to="matches.id")
    number: int = number_column(primary=True)
    session_id: str = id_column()
    outcome: str | None = text_column(nullable=True)


class InvalidMoveRow(SQLModel, table=True):
    """An agent's refused submission. A retry has the same `key`, and so counts once."""

    __tablename__ = "invalid_moves"
    __table_args__ = ({"sqlite_with_rowid": False},)

    session_id: str = id_column(primary=True, to="sessions.id")
    player_id: str = id_column(primary=True)
    key: str = id_column(primary=True)
    after_seq: int = number_column()
    at: int = number_column()
    detail: str = text_column()


MATCHES = table_of(MatchRow)
MATCH_TOKENS = table_of(MatchTokenRow)
MATCH_CONTENTS = table_of(MatchContentRow)
MATCH_GAMES = table_of(MatchGameRow)
INVALID_MOVES = table_of(InvalidMoveRow)
