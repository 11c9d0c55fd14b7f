"""The background work of the classroom layer."""

from app.classroom import deliveries, outbox, webhooks, workers
from app.runtime.service import Runtime


def start(runtime: Runtime) -> None:
    for part in (webhooks, outbox, deliveries, workers):
        part.start(runtime)
