"""The background work of the classroom layer."""

from app.classroom import webhooks
from app.runtime.service import Runtime
from app.server.deliveries import outbox
from app.server.deliveries import service as deliveries
from app.server.kit import processes as workers


def start(runtime: Runtime) -> None:
    for part in (webhooks, outbox, deliveries, workers):
        part.start(runtime)
