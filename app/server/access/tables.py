"""The tables of API keys and idempotency keys."""

from sqlalchemy import Index
from sqlmodel import SQLModel

from app.server.kit.database.columns import id_column, index_where, number_column, table_of, text_column


class KeyRow(SQLModel, table=True):
    __tablename__ = "api_keys"
    __table_args__ = (Index(None, "token_hash", unique=True),)

    id: str = id_column(primary=True)
    name: str = text_column()
    token_hash: str = id_column()
    created_at: int = number_column()
    revoked_at: int | None = number_column(nullable=True)


class OldSecretRow(SQLModel, table=True):
    """A secret that a rotation has replaced. It stands for its key until it expires, or the key is revoked."""

    __tablename__ = "old_secrets"

    token_hash: str = id_column(primary=True)
    key_id: str = id_column(to="api_keys.id")
    expires_at: int = number_column()


class ReceiptRow(SQLModel, table=True):
    """An idempotency key that has had its effect.

    `scope` is the session of a seat's token, which keeps a game's receipts together on disk, or else empty.
    Then `session_id` names the session that the reply speaks of, if any. `reply` is encrypted with the key.
    """

    __tablename__ = "receipts"
    __table_args__ = (
        Index(None, "created_at"),
        index_where("ix_receipts_session_id", "session_id", where="session_id IS NOT NULL"),
        {"sqlite_with_rowid": False},
    )

    scope: str = id_column(primary=True)
    key: str = id_column(primary=True)
    fingerprint: str = text_column()
    created_at: int = number_column()
    session_id: str | None = id_column(nullable=True, to="sessions.id")
    reply: str | None = text_column(nullable=True)


KEYS = table_of(KeyRow)
OLD_SECRETS = table_of(OldSecretRow)
RECEIPTS = table_of(ReceiptRow)
