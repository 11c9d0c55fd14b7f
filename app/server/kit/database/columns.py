"""Column types that mean the same on SQLite and PostgreSQL. Times are Unix milliseconds."""

from typing import Any

from sqlalchemy import BigInteger, Boolean, Column, Double, ForeignKey, Index, LargeBinary, Text, false, text
from sqlmodel import Field, SQLModel

SQLModel.metadata.naming_convention = {
    "pk": "pk_%(table_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
}

# Ids sort by their bytes, whatever the database's locale.
ID = Text().with_variant(Text(collation="C"), "postgresql")


def id_column(*, primary: bool = False, nullable: bool = False, to: str | None = None, cascade: bool = True) -> Any:
    """An id, or a reference `to` another table's. By default a row goes when the one it refers to does."""
    references = [ForeignKey(to, ondelete="CASCADE" if cascade else None)] if to else []
    column = Column(ID, *references, primary_key=primary, nullable=nullable)
    return Field(default=None, sa_column=column) if nullable else Field(sa_column=column)


def text_column(*, nullable: bool = False) -> Any:
    column = Column(Text, nullable=nullable)
    return Field(default=None, sa_column=column) if nullable else Field(sa_column=column)


def bytes_column() -> Any:
    return Field(sa_column=Column(LargeBinary, nullable=False))


def number_column(*, primary: bool = False, nullable: bool = False) -> Any:
    column = Column(BigInteger, primary_key=primary, nullable=nullable, autoincrement=False)
    return Field(default=None, sa_column=column) if nullable else Field(sa_column=column)


def decimal_column() -> Any:
    """A number with a fraction, or null."""
    return Field(default=None, sa_column=Column(Double))


def counter_column() -> Any:
    """A number that starts at 0."""
    return Field(default=0, sa_column=Column(BigInteger, nullable=False, server_default="0"))


def flag_column(*, nullable: bool = False) -> Any:
    if nullable:
        return Field(default=None, sa_column=Column(Boolean))
    return Field(default=False, sa_column=Column(Boolean, nullable=False, server_default=false()))


def index_where(name: str, *columns: str, where: str, unique: bool = False) -> Index:
    """A partial index, which costs nothing for the rows that it leaves out."""
    return Index(name, *columns, unique=unique, sqlite_where=text(where), postgresql_where=text(where))


def table_of(model: type[SQLModel]) -> Any:
    """The Core table of a model."""
    return SQLModel.metadata.tables[str(model.__tablename__)]
