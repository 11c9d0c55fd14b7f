"""The background work of LTI."""

from functools import partial

from app.classroom import deliveries, outbox
from app.classroom.lti import grades
from app.runtime.service import Runtime
from app.store import lti_platforms as stored

_PURGE_SECONDS = 60


def start(runtime: Runtime) -> None:
    outbox.subscribe(runtime, partial(grades.queue_grade, runtime))
    deliveries.register(runtime, grades.KIND, partial(grades.send_grade, runtime))
    runtime.repeat(_PURGE_SECONDS, partial(purge, runtime))


async def purge(runtime: Runtime) -> None:
    """Delete the states, nonces, invitations and signing keys that have expired."""
    now = runtime.clock.now()
    if await runtime.database.read(lambda connection: stored.any_expired(connection, now)):
        await runtime.database.write(lambda connection: stored.delete_expired(connection, now))
