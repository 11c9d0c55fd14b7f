"""Every table, and the migrations that bring a database up to them."""

import sqlite3
import time
from contextlib import closing, suppress
from importlib import import_module
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, func, select
from sqlmodel import SQLModel

from app.server.kit.database import Database, RolledBack
from app.server.kit.database.faults import UnsupportedDatabase
from app.server.kit.database.sqlite import BUSY_SECONDS

TABLE_MODULES = [
    import_module(f"app.server.{feature}.tables")
    for feature in ("kit.leases", "access", "packs", "sessions", "deliveries", "matches", "lessons", "webhooks", "lti")
]
METADATA = SQLModel.metadata
_MIGRATION_LOCK = 0x7061726C
_DEADLOCK_RETRIES = 5
_OLDEST_SQLITE = (3, 35)  # for RETURNING
_OLDEST_POSTGRES = 12  # for MATERIALIZED


class NewerDatabase(Exception):
    pass


def alembic_config(connection: Connection | None = None) -> Config:
    """Point Alembic at the migrations: inside the package in a wheel, and at the top of a checkout."""
    packaged = Path(__file__).parent / "migrations"
    folder = packaged if packaged.is_dir() else Path(__file__).parents[2] / "migrations"
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    return config


def migrate(database: Database, revision: str = "head") -> None:
    """Bring a database up to a revision. Nodes that start together take turns, so only the first migrates."""
    if database.path:
        _check_sqlite()
        try:
            _use_write_ahead_log(database.path)
        except (sqlite3.DatabaseError, OSError) as error:
            raise database.faults.unavailable(error) from error
    for _ in range(_DEADLOCK_RETRIES):
        with suppress(RolledBack):  # it lost a deadlock to a node that is still serving
            return _upgrade(database, revision)
    return _upgrade(database, revision)


def _upgrade(database: Database, revision: str) -> None:
    with database.transaction(writing=True) as connection:
        if not database.path:
            _check_postgres(connection)
            connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        config = alembic_config(connection)
        current = MigrationContext.configure(connection).get_current_revision()
        known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
        if current is not None and current not in known:
            raise NewerDatabase(f"The database is at revision {current}, from a newer release. Upgrade Parlour.")
        command.upgrade(config, revision)


def _check_sqlite() -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        found, oldest = (".".join(map(str, each)) for each in (sqlite3.sqlite_version_info, _OLDEST_SQLITE))
        raise UnsupportedDatabase(
            f"This Python has SQLite {found}, and Parlour needs {oldest} or later. Use a newer Python, or PostgreSQL."
        )


def _check_postgres(connection: Connection) -> None:
    query = select(func.current_setting("server_version_num"), func.current_setting("server_encoding"))
    version, encoding = connection.execute(query).one()
    if (major := int(version) // 10_000) < _OLDEST_POSTGRES:
        raise UnsupportedDatabase(f"The server is PostgreSQL {major}, and Parlour needs {_OLDEST_POSTGRES} or later.")
    if encoding != "UTF8":
        raise UnsupportedDatabase(
            f"The database's encoding is {encoding}, and Parlour needs UTF8. "
            "Make one with `createdb --encoding UTF8 --template template0 NAME`, and restore any data into it."
        )


def _use_write_ahead_log(path: Path) -> None:
    """Switch the file to WAL mode. That ignores the busy timeout, so racing starts must try again."""
    give_up = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(path)) as connection:
                connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.DatabaseError as error:
            if "locked" not in str(error) or time.monotonic() > give_up:
                raise
            time.sleep(0.05)
