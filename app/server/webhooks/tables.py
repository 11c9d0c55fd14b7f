"""The table of webhooks."""

from sqlalchemy import Index
from sqlmodel import SQLModel

from app.server.kit.database.columns import flag_column, id_column, index_where, number_column, table_of, text_column


class WebhookRow(SQLModel, table=True):
    """A receiver. `secret` is in the clear, to sign each call. `topics` are separated by spaces."""

    __tablename__ = "webhooks"
    __table_args__ = (Index(None, "owner", "id"), index_where("ix_webhooks_has_opt_in", "owner", where="has_opt_in"))

    id: str = id_column(primary=True)
    owner: str = id_column(to="api_keys.id")
    url: str = text_column()
    secret: str = text_column()
    topics: str = text_column()
    created_at: int = number_column()
    disabled_at: int | None = number_column(nullable=True)
    has_opt_in: bool = flag_column()  # one of its topics is opt-in


WEBHOOKS = table_of(WebhookRow)
