"""Index deliveries by target, and the outbox by key"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    pending = sa.text("due_at IS NOT NULL")
    op.create_index(
        "ix_deliveries_target", "deliveries", ["target", "due_at", "id"], sqlite_where=pending, postgresql_where=pending
    )
    op.create_index("ix_outbox_owner", "outbox", ["owner", "session_id", "seq"])
