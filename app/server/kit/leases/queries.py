"""The SQL of leases. Each is one statement on the driver, so a process that freezes is holding no lock."""

from collections.abc import Collection

from app.server.kit.database import FastSql

_AHEAD_MS = 1000  # a lease that ends this much later than a new one would was taken by a clock that has been set back
_ABANDONED_MS = 60_000
_CLAIM = """
INSERT INTO leases (name, holder, expires_at) SELECT column1, ?, ? FROM (VALUES {names}) AS names WHERE true
ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, expires_at = excluded.expires_at
WHERE ? OR leases.holder = excluded.holder OR leases.expires_at <= ? OR leases.expires_at > ?
RETURNING name
"""
_RELEASE = "DELETE FROM leases WHERE (holder = ? AND name IN (VALUES {names})) OR expires_at < ?"


def _listing(statement: str, names: Collection[str]) -> str:
    return statement.format(names=", ".join(["(?)"] * len(names)))


async def claim(
    sql: FastSql, names: Collection[str], holder: str, now: int, until: int, *, take_over: bool
) -> set[str]:
    """Take or renew the leases that no other holder has, and give their names. Sorting them prevents a deadlock."""
    rows = await sql.write(_listing(_CLAIM, names), holder, until, *sorted(names), take_over, now, until + _AHEAD_MS)
    return {name for (name,) in rows}


async def release(sql: FastSql, names: Collection[str], holder: str, now: int) -> None:
    """Delete some of a holder's leases, and those that dead holders have left behind."""
    await sql.write(_listing(_RELEASE, names), holder, *names, now - _ABANDONED_MS)
