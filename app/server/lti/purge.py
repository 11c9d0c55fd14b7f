"""Purging what has expired from LTI's tables."""

from app.server.kit.clock import Clock
from app.server.kit.database import Database
from app.server.lti import queries
from app.server.lti.arrival import HOST_SHARED_MS


async def purge_expired(database: Database, clock: Clock) -> None:
    """Delete the states, nonces, invitations, signing keys and seeds of host tokens that have expired."""
    now = clock.now()
    if await database.read(lambda connection: queries.any_expired(connection, now)):
        await database.write(lambda connection: queries.delete_expired(connection, now))
    shared_since = now - HOST_SHARED_MS
    if await database.read(lambda connection: queries.any_host_seed_before(connection, shared_since)):
        await database.write(lambda connection: queries.forget_host_seeds_before(connection, shared_since))
