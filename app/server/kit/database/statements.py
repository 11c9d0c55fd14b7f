"""What the features' queries share: typed rows, and INSERTs that allow for duplicates."""

from collections.abc import Mapping
from typing import Any, TypeVar

from sqlalchemy import Connection, Executable, Insert
from sqlalchemy.dialects import postgresql, sqlite

RowT = TypeVar("RowT")


def fetch_all(
    connection: Connection, kind: type[RowT], statement: Executable, parameters: Mapping[str, Any] | None = None
) -> list[RowT]:
    """Run a statement, and give its rows as `kind`: a table's model, or a named tuple of the columns selected."""
    return [kind(**row) for row in connection.execute(statement, parameters).mappings()]


def fetch_one(
    connection: Connection, kind: type[RowT], statement: Executable, parameters: Mapping[str, Any] | None = None
) -> RowT | None:
    return next(iter(fetch_all(connection, kind, statement, parameters)), None)


def insert_new(connection: Connection, table: Any) -> Insert:
    """An INSERT that passes over the rows that are there already."""
    dialect = sqlite if connection.dialect.name == "sqlite" else postgresql
    statement: Insert = dialect.insert(table).on_conflict_do_nothing()
    return statement


def upsert_highest(connection: Connection, table: Any, column: str) -> Insert:
    """An INSERT that, for a row which is there already, raises one column to the new value if that is higher."""
    new = (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(table)
    statement: Insert = new.on_conflict_do_update(
        index_elements=table.primary_key,
        set_={column: new.excluded[column]},
        where=table.c[column] < new.excluded[column],
    )
    return statement
