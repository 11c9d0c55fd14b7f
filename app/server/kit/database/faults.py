"""The drivers' errors as ours, and what a process remembers of them."""

import logging
import sqlite3
import time

from app.engine.errors import Unavailable
from app.engine.messages import Message

log = logging.getLogger("parlour.store")

_ADVICE = Message("The database is unavailable. Retry with the same Idempotency-Key.", reason="database_unavailable")
_DEADLOCK, _DISK_FULL, _READ_ONLY = "40P01", "53100", "25006"
_LOCK_TIMEOUTS = ("55P03", "57014")  # one that fires between two waits is reported as a cancelled query
_SQLITE_FULL = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE)  # a quota gives the second


class RolledBack(Unavailable):
    """The transaction was surely not committed, as after a deadlock, so it is safe to run again."""


class Locked(RolledBack):
    """A wait for a lock ran out."""


class UnsupportedDatabase(Exception):
    """The database's version or encoding is one that Parlour cannot work with."""


def reason(error: BaseException) -> str:
    """The driver's message, by its first line alone or that for each host tried: the rest can quote a row."""
    while isinstance(error, Unavailable) and error.__cause__:
        error = error.__cause__
    first, *others = str(getattr(error, "orig", None) or error).split("\n")
    if first.startswith("connection"):
        return "; ".join(line[2:] for line in others if line.startswith("- host: ")) or first
    return first


def timed_out(waiting_for: str) -> Unavailable:
    log.warning("database unavailable: timed out waiting for %s", waiting_for)
    error = Unavailable(_ADVICE)
    error.__cause__ = TimeoutError(f"timed out waiting for {waiting_for}")
    return error


class Faults:
    """What one connection's failure says about the database, shared by the pool and the fast store."""

    def __init__(self) -> None:
        self.generation = 0  # a connection that was made in an earlier one is not used again
        self.full_at: float | None = None  # when a write last found no room, on the monotonic clock

    def drop_connections(self) -> None:
        self.generation += 1

    def unavailable(self, error: BaseException) -> Unavailable:
        """Record a driver's error, and give the one to raise for it."""
        cause = getattr(error, "orig", None) or error
        sqlstate = getattr(cause, "sqlstate", None)
        if sqlstate in _LOCK_TIMEOUTS:
            return Locked(_ADVICE)  # routine, so it is logged only by one who gives up
        log.warning("database unavailable: %s: %s", type(cause).__name__, reason(cause))
        if sqlstate == _READ_ONLY:  # after a failover, the readers are on the wrong server too
            self.drop_connections()
        if sqlstate == _DISK_FULL or getattr(cause, "sqlite_errorcode", None) in _SQLITE_FULL:
            self.full_at = time.monotonic()
        return RolledBack(_ADVICE) if sqlstate == _DEADLOCK else Unavailable(_ADVICE)
