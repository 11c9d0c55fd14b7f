"""The table of deliveries. The outbox is with the sessions, whose moves fill it."""

from sqlmodel import SQLModel

from app.server.kit.database.columns import id_column, index_where, number_column, table_of, text_column


class DeliveryRow(SQLModel, table=True):
    """A call to an outside system. `due_at` is the next try, or the end of the lease of one under way."""

    __tablename__ = "deliveries"
    __table_args__ = (
        index_where("ix_deliveries_due_at", "due_at", where="due_at IS NOT NULL"),
        index_where("ix_deliveries_target", "target", "due_at", "id", where="due_at IS NOT NULL"),
        index_where("ix_deliveries_session_id", "session_id", "id", where="session_id IS NOT NULL"),
        index_where("ix_deliveries_webhook_id", "webhook_id", "id", where="webhook_id IS NOT NULL"),
        index_where("ix_deliveries_dedupe_key", "target", "dedupe_key", where="dedupe_key IS NOT NULL", unique=True),
    )

    id: str = id_column(primary=True)
    kind: str = text_column()
    target: str = id_column()
    topic: str = text_column()
    session_id: str | None = id_column(nullable=True, to="sessions.id")
    webhook_id: str | None = id_column(nullable=True, to="webhooks.id")
    player_id: str | None = text_column(nullable=True)
    payload: str = text_column()
    status: str = text_column()  # pending, delivered or failed
    attempts: int = number_column()
    created_at: int = number_column()
    due_at: int | None = number_column(nullable=True)
    attempted_at: int | None = number_column(nullable=True)
    detail: str | None = text_column(nullable=True)
    dedupe_key: str | None = id_column(nullable=True)


DELIVERIES = table_of(DeliveryRow)
