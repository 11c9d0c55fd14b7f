"""The table of leases."""

from sqlmodel import SQLModel

from app.server.kit.database.columns import id_column, number_column, table_of, text_column


class LeaseRow(SQLModel, table=True):
    """A process's claim to some work. `name` is the id of the row to work on, or the name of a job."""

    __tablename__ = "leases"
    __table_args__ = ({"sqlite_with_rowid": False},)

    name: str = id_column(primary=True)
    holder: str = text_column()
    expires_at: int = number_column()


LEASES = table_of(LeaseRow)
