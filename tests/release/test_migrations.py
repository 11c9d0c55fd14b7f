"""The migrations build what the models describe."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import text

from app.server.kit.database import Database
from app.server.schema import METADATA, NewerDatabase, migrate
from tests.support.servers import eventually


def differences(connection):
    return compare_metadata(MigrationContext.configure(connection, opts={"compare_type": True}), METADATA)


def test_the_migrations_and_the_models_agree(new_database):
    with closing(Database(new_database(tables=False))) as database:
        migrate(database)
        with database.transaction(writing=True) as connection:
            assert differences(connection) == []
            connection.execute(text("ALTER TABLE players DROP COLUMN memory"))
            assert [difference[0] for difference in differences(connection)] == ["add_column"]


def test_a_database_from_a_newer_release_is_left_alone(new_database):
    with closing(Database(new_database(tables=False))) as database:
        migrate(database)
        with database.transaction(writing=True) as connection:
            connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
        with pytest.raises(NewerDatabase, match="9999"):
            migrate(database)


def test_a_migration_that_deadlocks_with_a_serving_node_is_run_again(new_postgres):
    url = new_postgres(tables=False)
    with closing(Database(url)) as database, ThreadPoolExecutor() as threads:
        migrate(database, "0001")
        with psycopg.connect(url) as serving:
            serving.execute("SET deadlock_timeout = '1min'")  # so that the migration is the one to lose
            serving.execute("LOCK moves IN ROW EXCLUSIVE MODE")
            migrating = threads.submit(migrate, database)
            eventually(lambda: serving.execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchone())
            serving.execute("LOCK sessions IN ROW EXCLUSIVE MODE")
        migrating.result()
        with database.transaction(writing=False) as connection:
            assert differences(connection) == []
