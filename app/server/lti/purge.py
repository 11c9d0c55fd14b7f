"""The background work of LTI."""

from functools import partial

from app.server.deliveries import outbox
from app.server.deliveries import service as deliveries
from app.server.lti import arrival, grades
from app.server.lti.queries import links as lti_links
from app.server.lti.queries import platforms as stored
from app.server.runtime import Runtime

_PURGE_SECONDS = 60


def start(runtime: Runtime) -> None:
    outbox.subscribe(runtime, partial(grades.queue_grade, runtime))
    deliveries.register(runtime, grades.KIND, partial(grades.send_grade, runtime))
    runtime.repeat(_PURGE_SECONDS, partial(purge, runtime))


async def purge(runtime: Runtime) -> None:
    """Delete the states, nonces, invitations, signing keys and seeds of host tokens that have expired."""
    now = runtime.clock.now()
    if await runtime.database.read(lambda connection: stored.any_expired(connection, now)):
        await runtime.database.write(lambda connection: stored.delete_expired(connection, now))
    shared_since = now - arrival.HOST_SHARED_MS
    if await runtime.database.read(lambda connection: lti_links.any_host_seed_before(connection, shared_since)):
        await runtime.database.write(lambda connection: lti_links.forget_host_seeds_before(connection, shared_since))
