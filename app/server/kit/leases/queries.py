"""The SQL of leases."""

from collections.abc import Collection

from sqlalchemy import Connection, and_, delete, or_, select, true

from app.server.kit.database.statements import upsert
from app.server.kit.leases.tables import LEASES

_C = LEASES.c
_AHEAD_MS = 1000  # a lease that ends this much later than a new one would was taken by a clock that has been set back


def claim(
    connection: Connection, names: Collection[str], holder: str, now: int, until: int, *, take_over: bool
) -> set[str]:
    """Take or renew the leases that no other holder has, and give their names."""
    is_free = or_(_C.holder == holder, _C.expires_at <= now, _C.expires_at > until + _AHEAD_MS)
    taken = {"holder": holder, "expires_at": until}
    # In one order, so that two claims cannot deadlock.
    rows = upsert(connection, LEASES).values([{"name": name, **taken} for name in sorted(names)])
    statement = rows.on_conflict_do_update(index_elements=[_C.name], set_=taken, where=true() if take_over else is_free)
    return set(connection.scalars(statement.returning(_C.name)))


def release(connection: Connection, names: Collection[str], holder: str, now: int) -> None:
    """Delete some of a holder's leases, and any that have expired. One that is being claimed is left alone."""
    done = or_(and_(_C.holder == holder, _C.name.in_(names)), _C.expires_at <= now)
    connection.execute(delete(LEASES).where(_C.name.in_(select(_C.name).where(done).with_for_update(skip_locked=True))))
