"""The background work of the classroom layer."""

from app.classroom import deliveries, outbox
from app.runtime.service import Runtime


def start(runtime: Runtime) -> None:
    outbox.start(runtime)
    deliveries.start(runtime)
