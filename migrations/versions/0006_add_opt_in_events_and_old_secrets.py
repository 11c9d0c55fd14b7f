"""Add what opt-in events need, and the old secrets of rotated keys"""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    add_old_secrets()
    op.add_column("outbox", sa.Column("details", sa.Text()))
    op.add_column("webhooks", sa.Column("has_opt_in", sa.Boolean(), nullable=False, server_default=sa.false()))
    opted_in = sa.text("has_opt_in")
    op.create_index("ix_webhooks_has_opt_in", "webhooks", ["owner"], sqlite_where=opted_in, postgresql_where=opted_in)
    op.add_column("deliveries", sa.Column("dedupe_key", ID))
    has_one = sa.text("dedupe_key IS NOT NULL")
    op.create_index(
        "ix_deliveries_dedupe_key",
        "deliveries",
        ["target", "dedupe_key"],
        unique=True,
        sqlite_where=has_one,
        postgresql_where=has_one,
    )


def add_old_secrets() -> None:
    op.create_table(
        "old_secrets",
        sa.Column("token_hash", ID, nullable=False),
        sa.Column("key_id", ID, nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["key_id"], ["api_keys.id"], name=op.f("fk_old_secrets_key_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("token_hash", name=op.f("pk_old_secrets")),
    )
