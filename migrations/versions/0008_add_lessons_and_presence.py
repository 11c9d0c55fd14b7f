"""Add lessons, presence, and the columns that filter lists of sessions"""

import json

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    # The tables are locked in the order in which running nodes lock them.
    op.add_column("sessions", sa.Column("lesson_id", ID))
    op.add_column("sessions", flag("is_waiting_room"))
    op.add_column("sessions", flag("hides_answers"))
    index_where("ix_sessions_lesson_id", "sessions", ["lesson_id", "ended_at"], "lesson_id IS NOT NULL")
    add_list_columns()
    op.add_column("players", sa.Column("rematch", ID))
    op.create_table(
        "presence",
        sa.Column("session_id", ID, nullable=False),
        sa.Column("player_id", ID, nullable=False),
        number("seen_at"),
        part_of("presence", "session_id", "sessions.id"),
        sa.PrimaryKeyConstraint("session_id", "player_id", name=op.f("pk_presence")),
        sqlite_with_rowid=False,
    )
    add_lessons()
    add_part(
        "lesson_pupils",
        ["id"],
        sa.Column("group_name", sa.Text()),
        sa.Column("percent", sa.Double()),
        sa.Column("percent_override", sa.Double()),
    )
    add_part(
        "lesson_tables",
        ["session_id"],
        number("position"),
        number("round"),
        flag("is_shared"),
        number("bots"),
        sa.Column("status", sa.Text(), nullable=False),
        number("recorded_version"),
        flag("shows_answers"),
    )
    add_part(
        "lesson_attempts",
        ["player_id", "session_id"],
        number("number"),
        number("round"),
        flag("by_host"),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("grade", sa.Double()),
        sa.Column("out_of", sa.Double()),
        sa.Column("offered", sa.Double()),
        sa.Column("answers", sa.Text()),
        sa.Column("seen", sa.Text()),
    )


def add_list_columns() -> None:
    op.add_column("sessions", sa.Column("game", ID))
    op.add_column("sessions", sa.Column("status", ID))
    op.add_column("sessions", sa.Column("changed_at", sa.BigInteger()))
    page = sa.text("SELECT id, config, state FROM sessions WHERE owner IS NOT NULL AND id > :id ORDER BY id LIMIT 200")
    fill = sa.text(
        "UPDATE sessions SET game = :game, status = :status, changed_at = coalesce(ended_at, created_at) WHERE id = :id"
    )
    connection, last = op.get_bind(), ""
    while rows := connection.execute(page, {"id": last}).all():
        connection.execute(fill, [{"id": row.id, **game_and_status(row.config, row.state)} for row in rows])
        last = rows[-1].id
    index_where("ix_sessions_game", "sessions", ["owner", "game", "id"], "owner IS NOT NULL")
    index_where("ix_sessions_status", "sessions", ["owner", "status", "id"], "owner IS NOT NULL")
    index_where("ix_sessions_changed_at", "sessions", ["owner", "changed_at"], "owner IS NOT NULL")


def game_and_status(config: str, state: str) -> dict[str, str | None]:
    """A damaged row must not stop the upgrade."""
    try:
        return {
            "game": str(json.loads(config)["game"]),
            "status": str(json.loads(state)["head"].get("status", "lobby")),
        }
    except (ValueError, TypeError, KeyError, AttributeError):
        return {"game": None, "status": None}


def add_lessons() -> None:
    op.create_table(
        "lessons",
        sa.Column("id", ID, nullable=False),
        sa.Column("owner", ID),
        sa.Column("game", ID, nullable=False),
        sa.Column("status", ID, nullable=False),
        number("round"),
        number("version"),
        number("created_at"),
        number("changed_at"),
        sa.Column("ended_at", sa.BigInteger()),
        sa.Column("due_at", sa.BigInteger()),
        sa.Column("unread_notices", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("config", sa.Text(), nullable=False),
        part_of("lessons", "owner", "api_keys.id"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_lessons")),
    )
    op.create_index(op.f("ix_lessons_changed_at"), "lessons", ["changed_at"])
    index_where("ix_lessons_owner", "lessons", ["owner", "id"], "owner IS NOT NULL")
    index_where("ix_lessons_game", "lessons", ["owner", "game", "id"], "owner IS NOT NULL")
    index_where("ix_lessons_status", "lessons", ["owner", "status", "id"], "owner IS NOT NULL")
    index_where("ix_lessons_owner_changed_at", "lessons", ["owner", "changed_at"], "owner IS NOT NULL")
    index_where("ix_lessons_due_at", "lessons", ["due_at"], "due_at IS NOT NULL")
    index_where("ix_lessons_unread_notices", "lessons", ["id"], "unread_notices > 0")


def add_part(table: str, key: list[str], *columns: sa.Column) -> None:
    """Make a table whose rows belong to a lesson."""
    op.create_table(
        table,
        *(sa.Column(name, ID, nullable=False) for name in ("lesson_id", *key)),
        *columns,
        part_of(table, "lesson_id", "lessons.id"),
        sa.PrimaryKeyConstraint("lesson_id", *key, name=op.f(f"pk_{table}")),
    )


def part_of(table: str, column: str, target: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [target], name=op.f(f"fk_{table}_{column}"), ondelete="CASCADE")


def number(name: str) -> sa.Column:
    return sa.Column(name, sa.BigInteger(), autoincrement=False, nullable=False)


def flag(name: str) -> sa.Column:
    return sa.Column(name, sa.Boolean(), server_default=sa.false(), nullable=False)


def index_where(name: str, table: str, columns: list[str], where: str) -> None:
    op.create_index(name, table, columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where))
