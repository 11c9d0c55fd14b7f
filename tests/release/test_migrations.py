"""The migrations build what the models describe."""

from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import text

from app.server.kit.database import Database
from app.server.schema import METADATA, NewerDatabase, migrate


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
