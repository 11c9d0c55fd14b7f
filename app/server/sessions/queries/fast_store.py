"""The fast store's interface, and a `Change`: what one batch changes in one session, as plain rows.

The rows that a move writes are structs, which msgspec encodes for PostgreSQL without making a dict of each.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct

from app.server.access.service import Receipt
from app.server.kit.database import Database, FastSql


class SessionRowUpdate(Struct, frozen=True, gc=False):
    version: int
    move_count: int
    event_count: int
    log_bytes: int
    due_at: int | None
    state: str
    ended_at: int | None
    status: str
    changed_at: int  # the fast store keeps it only with a new status, or after the end


class SeatUpdate(Struct, frozen=True, gc=False):
    version: int
    memory: str | None
    budget_spent: int
    state: str
    session_id: str
    id: str


class LoggedMove(Struct, frozen=True, gc=False):
    session_id: str
    seq: int
    version: int
    at: int
    last_event: int
    events: str | None
    move: str
    kind: str | None
    has_finisher: bool | None


class Notice(Struct, frozen=True, gc=False):
    session_id: str
    seq: int
    owner: str
    topic: str
    player_id: str | None
    at: int
    details: str | None = None


class Change(Struct):
    """One session's part of a group commit, under an optimistic lock.

    It is written only if the session is still at `expected` and none of `keys_presumed_new` has a receipt.
    One with nothing to write still proves that the refusals which were worked out from that version are right.
    """

    session_id: str
    expected: int
    keys_presumed_new: Sequence[tuple[str, str]] = ()
    update: SessionRowUpdate | None = None
    seats: Sequence[SeatUpdate] = ()
    moves: Sequence[LoggedMove] = ()
    receipts: Sequence[Receipt] = ()
    notices: Sequence[Notice] = ()
    has_new_status: bool = False


class StoredSession(NamedTuple):
    """What loading reads of a `SessionRow`. A tuple is many times quicker to make than a model."""

    version: int
    move_count: int
    event_count: int
    log_bytes: int
    created_at: int
    code: str | None
    owner: str | None
    match_id: str | None
    origin_id: str | None
    lesson_id: str | None
    is_waiting_room: bool
    hides_answers: bool
    config: str
    state: str


class StoredSeat(NamedTuple):
    """What loading reads of a `PlayerRow`."""

    id: str
    name: str
    external_id: str | None
    token_hash: str | None
    name_locked: bool
    rematch: str | None
    memory: str | None
    budget_spent: int
    state: str


class Newer(NamedTuple):
    """A session's row, and the seats that have changed since the version that was asked about."""

    session_id: str
    row: StoredSession
    seats: Sequence[StoredSeat]


class DueSession(NamedTuple):
    id: str
    version: int
    due_at: int


OnChange = Callable[[Mapping[str, int] | None], None]
"""Told the new versions of sessions that were changed elsewhere, or None when any may have been."""


class FastStore(FastSql, Protocol):
    """The statements of every move and of the frequent polls, on the driver itself.

    Each may raise `Unavailable`, and does so once it has waited for `DEADLINE_SECONDS`.
    """

    async def commit(self, changes: Sequence[Change]) -> Collection[str]:
        """Write, in one durable transaction, the changes that hold. Returns their sessions' ids.

        On PostgreSQL a session whose row is locked is left out, and any other lock soon gives `Locked`.
        """

    async def probe(self, padding: str) -> None:
        """Store a row that holds `padding`, on the connection that stores moves, and delete it again."""

    async def versions(self, session_ids: Sequence[str]) -> Mapping[str, int]: ...

    async def newer(self, known: Mapping[str, int]) -> Sequence[Newer]:
        """Read, from one snapshot, the sessions that have moved past these versions and are not being deleted."""

    async def due(self, now: int, limit: int) -> Sequence[DueSession]:
        """The sessions that are due, latest first, so that no backlog of bots' moves can hide a deadline."""

    async def time(self) -> float | None:
        """The database server's Unix time, where it has a clock of its own."""

    async def watch(self, on_change: OnChange) -> None:
        """Report other processes' changes until cancelled."""

    async def close(self) -> None: ...


def open_fast_store(database: Database, process_id: str) -> FastStore:
    """Connect to whichever database it is. Only its own driver is imported, since psycopg takes a tenth of a second."""
    if database.path:
        from app.server.sessions.queries.fast_sqlite import SqliteFastStore

        return SqliteFastStore(database)
    from app.server.sessions.queries.fast_postgres import PostgresFastStore

    return PostgresFastStore(database, process_id)
