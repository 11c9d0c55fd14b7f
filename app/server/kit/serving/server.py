"""uvicorn's server, with our connections and our way of stopping."""

import asyncio
import logging
import socket
import sys
from collections.abc import Callable
from functools import partial
from types import FrameType
from typing import Any

import uvicorn
from fastapi import FastAPI

from app.server.kit.serving.coalescing import WriteCoalescer
from app.server.kit.serving.connections import HttpConnection
from app.server.kit.serving.shutdown import ShutdownDeadline
from app.settings import Settings

log = logging.getLogger("parlour.server")
_SHUTDOWN_SECONDS = 10
_HEARTBEAT_SECONDS = 0.25
_SEND_BUFFER_BYTES = 128 * 1024
_LOST_PEER_SECONDS = 30


class Server(uvicorn.Server):
    """Ends the streams first on the way out: uvicorn waits for open requests, and a stream never finishes."""

    def __init__(self, app: FastAPI, settings: Settings, **options: Any) -> None:
        self.app = app
        self._settings = settings
        connection: Any = partial(HttpConnection, settings, WriteCoalescer())
        super().__init__(
            uvicorn.Config(
                app,
                host=settings.host,
                port=settings.port,
                http=connection,
                lifespan="on",
                ws="none",
                access_log=False,  # it would print stream tickets
                log_config=None,
                log_level="warning",
                server_header=False,
                proxy_headers=bool(settings.trusted_proxies),
                forwarded_allow_ips=settings.trusted_proxies,
                timeout_keep_alive=75,  # longer than the usual load balancer's
                timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
                **options,
            )
        )

    async def serve(self, sockets: list[socket.socket] | None = None) -> None:
        inspecting = asyncio.create_task(self._inspect_connections())
        try:
            await super().serve(sockets)
        finally:
            inspecting.cancel()

    async def _inspect_connections(self) -> None:
        """Drop slow clients. Time is counted in naps, so that a pause of this process is not held against them."""
        seconds = min(1, self._settings.client_timeout_seconds / 4)
        while True:
            await asyncio.sleep(seconds)
            for connection in list(self.server_state.connections):
                if isinstance(connection, HttpConnection):
                    connection.inspect(seconds)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        log.info("stopping")
        self.app.state.stopping = True
        await asyncio.sleep(self._settings.shutdown_delay_seconds)
        self.app.state.end_streams()
        await super().shutdown(sockets)
        log.info("stopped")


def listen(settings: Settings) -> socket.socket:
    """Open the listening socket. Connections inherit its options."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    both = settings.host == "::" and socket.has_dualstack_ipv6()
    listener = socket.create_server((settings.host, settings.port), family=family, backlog=4096, dualstack_ipv6=both)
    # Or the kernel would keep megabytes for each reader that has stalled, and a lost phone's stream for minutes.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)
    if sys.platform == "linux":
        unanswered_seconds = settings.client_timeout_seconds + _LOST_PEER_SECONDS
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, round(1000 * unanswered_seconds))
    return listener


class WatchedServer(Server):
    """The server of a whole process: it stops by a deadline, and shows a supervisor that its event loop turns."""

    def __init__(
        self, app: FastAPI, settings: Settings, deadline: ShutdownDeadline, heartbeat: Callable[[], None]
    ) -> None:
        super().__init__(app, settings)
        self._deadline = deadline
        self._heartbeat = heartbeat

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        self._deadline.watch_signals()
        await super().startup(sockets)
        self._beat()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._deadline.start()
        super().handle_exit(sig, frame)

    def _beat(self) -> None:
        self._heartbeat()
        asyncio.get_running_loop().call_later(_HEARTBEAT_SECONDS, self._beat)
