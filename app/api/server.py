"""Serving the application with uvicorn, in one process or several."""

import gc
import socket
import sys
from typing import Any

import uvicorn
from fastapi import FastAPI

from app.api.app import create_app
from app.settings import Settings

_SHUTDOWN_SECONDS = 10


class Server(uvicorn.Server):
    """Ends the streams first on the way out: uvicorn waits for open requests, and a stream never finishes."""

    def __init__(self, app: FastAPI, settings: Settings, **options: Any) -> None:
        self.app = app
        super().__init__(
            uvicorn.Config(
                app,
                host=settings.host,
                port=settings.port,
                lifespan="on",
                ws="none",
                access_log=False,  # it would print stream tickets
                log_level="warning",
                server_header=False,
                proxy_headers=False,
                timeout_keep_alive=75,  # longer than the usual load balancer's
                timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
                **options,
            )
        )

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.app.state.runtime.sessions.rooms.close()
        await super().shutdown(sockets)


def listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    return socket.create_server((settings.host, settings.port), family=family, backlog=4096)


def serve_on(listener: socket.socket) -> None:
    """Serve in this process until it is told to stop."""
    settings = Settings()
    server = Server(create_app(settings), settings)
    # What is loaded by now lives for ever, so the collector need not walk it again.
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)
    # A database thread needs the GIL back after every statement, and by default waits 5 ms for it.
    sys.setswitchinterval(0.001)
    server.run([listener])
    if not server.started:
        sys.exit(1)
