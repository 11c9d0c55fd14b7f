"""The SQL of leases."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, and_, delete, or_, select, true, tuple_

from app.server.kit.database.statements import upsert
from app.server.kit.leases.tables import LEASES

_C = LEASES.c
_AHEAD_MS = 1000  # a lease that ends this much later than a new one would was taken by a clock that has been set back


def claim(
    connection: Connection, names: Collection[str], holder: str, now: int, until: int, *, take_over: bool
) -> set[str]:
    """Take or renew the leases that no other holder has, and give their names."""
    is_free = true() if take_over else or_(_C.holder == holder, _C.expires_at <= now, _C.expires_at > until + _AHEAD_MS)
    named = select(_C.name).where(_C.name.in_(names))
    # Those that others hold are left out first, since the upsert would lock their rows.
    if wanted := set(names) - set(connection.scalars(named.where(~is_free))):
        taken = {"holder": holder, "expires_at": until}
        statement = upsert(connection, LEASES).on_conflict_do_update(
            index_elements=[_C.name], set_=taken, where=is_free
        )
        connection.execute(statement, [{"name": name, **taken} for name in sorted(wanted)])  # in one order: no deadlock
    return set(connection.scalars(named.where(_C.holder == holder)))


def release(connection: Connection, expiries: Mapping[str, int], holder: str, now: int) -> None:
    """Delete a holder's leases, unless they have been claimed again since, and any others that have expired."""
    own = and_(_C.holder == holder, tuple_(_C.name, _C.expires_at).in_(list(expiries.items())))
    done = select(_C.name).where(or_(own, _C.expires_at <= now)).with_for_update(skip_locked=True)
    connection.execute(delete(LEASES).where(_C.name.in_(done)))
