"""Commands that work on the database itself."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from app.cli.errors import CommandError, load_settings

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from app.server.kit.database import Database

_SILENT = logging.NullHandler()


@contextmanager
def migrated_database() -> Iterator["Database"]:
    """The database of `PARLOUR_DATABASE_URL`, brought up to this release."""
    from sqlalchemy.exc import DBAPIError

    from app.engine.errors import Unavailable
    from app.server import schema
    from app.server.kit.database import Database
    from app.server.kit.database.faults import UnsupportedDatabase, reason
    from app.server.kit.database.urls import BadDatabaseUrl

    # A failure is explained below. Without a handler, its log line would be printed as well.
    logging.getLogger("parlour.store").addHandler(_SILENT)
    try:
        with closing(Database(load_settings().database_url)) as database:
            try:
                schema.migrate(database)
                yield database
            except (Unavailable, DBAPIError) as error:
                raise CommandError(f"Cannot use the database {database.url}: {reason(error)}") from None
    except (BadDatabaseUrl, UnsupportedDatabase, schema.NewerDatabase) as error:
        raise CommandError(str(error)) from None


@contextmanager
def transaction(*, writing: bool = True) -> Iterator[tuple["Connection", int]]:
    """One transaction on the migrated database, with the time at which it began."""
    from app.server.kit.clock import Clock

    with migrated_database() as database, database.transaction(writing=writing) as connection:
        yield connection, Clock().now()


def migrate() -> None:
    """Bring the database up to this release. `serve` does so too."""
    with migrated_database() as database:
        print(f"{database.url} is up to date.")
