"""Connections and transactions, on SQLite and PostgreSQL.

A service takes `Connection` from here. It hands one on to its queries, and builds no SQL itself.
"""

from sqlalchemy import Connection
from sqlalchemy.exc import IntegrityError

from app.server.kit.database.faults import Locked, RolledBack
from app.server.kit.database.transactions import Database, FastSql, Rows

__all__ = ["Connection", "Database", "FastSql", "IntegrityError", "Locked", "RolledBack", "Rows"]
