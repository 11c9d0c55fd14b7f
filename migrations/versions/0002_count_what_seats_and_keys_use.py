"""Count what seats and keys use, and lock names"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

# Adding up the real logs would read the whole database, so older sessions are estimated.
BYTES_PER_MOVE = 200


def upgrade() -> None:
    for table, column in (("players", "budget_spent"), ("sessions", "log_bytes"), ("contents", "size")):
        op.add_column(table, sa.Column(column, sa.BigInteger(), nullable=False, server_default="0"))
    op.add_column("players", sa.Column("name_locked", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute(f"UPDATE sessions SET log_bytes = move_count * {BYTES_PER_MOVE} WHERE owner IS NOT NULL")
    op.execute("UPDATE contents SET size = length(body)")
    op.create_index("ix_contents_hash_size", "contents", ["hash", "size"])
