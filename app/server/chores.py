"""The background work of the classroom layer."""

from app.server.deliveries import outbox
from app.server.deliveries import service as deliveries
from app.server.kit import processes as workers
from app.server.runtime import Runtime
from app.server.webhooks import sending as webhooks


def start(runtime: Runtime) -> None:
    for part in (webhooks, outbox, deliveries, workers):
        part.start(runtime)
