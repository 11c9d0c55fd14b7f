"""Add users' pictures, and count a pack's edits"""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("packs", sa.Column("edits", sa.BigInteger(), nullable=False, server_default="0"))
    op.create_table(
        "media",
        sa.Column("id", ID, nullable=False),
        sa.Column("owner", ID),
        sa.Column("digest", ID, nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("unused_since", sa.BigInteger()),
        sa.ForeignKeyConstraint(["owner"], ["api_keys.id"], name=op.f("fk_media_owner"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_media")),
    )
    op.create_index(op.f("ix_media_owner_digest"), "media", ["owner", "digest"])
    unused = sa.text("unused_since IS NOT NULL")
    op.create_index("ix_media_unused_since", "media", ["unused_since"], sqlite_where=unused, postgresql_where=unused)
    op.create_table(
        "media_files",
        sa.Column("media_id", ID, nullable=False),
        sa.Column("media_type", sa.Text(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["media_id"], ["media.id"], name=op.f("fk_media_files_media_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("media_id", name=op.f("pk_media_files")),
    )
    op.create_table(
        "content_media",
        sa.Column("hash", ID, nullable=False),
        sa.Column("media_id", ID, nullable=False),
        sa.ForeignKeyConstraint(["hash"], ["contents.hash"], name=op.f("fk_content_media_hash"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["media_id"], ["media.id"], name=op.f("fk_content_media_media_id")),
        sa.PrimaryKeyConstraint("hash", "media_id", name=op.f("pk_content_media")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_content_media_media_id"), "content_media", ["media_id"])
