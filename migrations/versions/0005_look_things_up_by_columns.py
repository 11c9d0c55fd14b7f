"""Look things up by columns, in place of searching JSON"""

import json

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    # The tables are locked in the order in which running nodes lock them.
    add_match_tokens()
    add_origins()
    # Older moves keep nulls, since filling them would rewrite the whole database. Their readers parse them.
    op.add_column("moves", sa.Column("kind", sa.Text()))
    op.add_column("moves", sa.Column("has_finisher", sa.Boolean()))


def add_origins() -> None:
    op.add_column("sessions", sa.Column("origin_id", ID))
    has_one = sa.text("origin_id IS NOT NULL")
    op.create_index(
        "ix_sessions_origin_id", "sessions", ["origin_id", "id"], sqlite_where=has_one, postgresql_where=has_one
    )
    connection = op.get_bind()
    links = "SELECT l.id, p.owner FROM lti_links l JOIN lti_platforms p ON p.id = l.platform_id"
    if not (owners := dict(connection.execute(sa.text(links)).all())):
        return
    candidates = sa.text("""SELECT id, owner, config FROM sessions WHERE config LIKE '%"lti"%'""")
    for session_id, owner, config in connection.execute(candidates).all():
        match parsed(config):
            case {"metadata": {"lti": {"link": str(link)}}} if owner and owners.get(link) == owner:
                update = sa.text("UPDATE sessions SET origin_id = :link WHERE id = :id")
                connection.execute(update, {"link": link, "id": session_id})


def add_match_tokens() -> None:
    tokens = op.create_table(
        "match_tokens",
        sa.Column("token_hash", ID, nullable=False),
        sa.Column("match_id", ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["match_id"], ["matches.id"], name=op.f("fk_match_tokens_match_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("token_hash", name=op.f("pk_match_tokens")),
    )
    op.create_index(op.f("ix_match_tokens_match_id"), "match_tokens", ["match_id"])
    for match_id, text in op.get_bind().execute(sa.text("SELECT id, terms FROM matches WHERE ended_at IS NULL")).all():
        terms = parsed(text)
        hashes = filter(None, (each.get("token_hash") for each in (terms, *terms.get("entrants", ()))))
        op.bulk_insert(tokens, [{"token_hash": each, "match_id": match_id} for each in hashes])


def parsed(text: str) -> dict:
    """A damaged row must not stop the upgrade."""
    try:
        return dict(json.loads(text))
    except (ValueError, TypeError):
        return {}
