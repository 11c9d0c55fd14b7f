"""Lead LTI links to lessons"""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("lti_links", sa.Column("applied_activity_id", ID))
    op.add_column("lti_links", sa.Column("has_new_class", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("lti_links", sa.Column("title", sa.Text()))
    op.add_column("lti_links", sa.Column("family", sa.Text()))
    op.execute("UPDATE lti_links SET applied_activity_id = activity_id WHERE session_id IS NOT NULL")
    op.create_index("ix_lti_links_session_id", "lti_links", ["session_id"])
    op.create_index("ix_lti_links_platform_id_context_id", "lti_links", ["platform_id", "context_id"])
    op.add_column("lti_activities", sa.Column("awaited_in", ID))
    awaited = sa.text("awaited_in IS NOT NULL")
    op.create_index(
        "ix_lti_activities_awaited_in", "lti_activities", ["awaited_in"], sqlite_where=awaited, postgresql_where=awaited
    )
