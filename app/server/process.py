"""One serving process: its logs, its limits, its garbage collector and its application."""

import gc
import logging
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from app import __version__
from app.server.application import create_app
from app.server.kit.logs import log_to_stderr
from app.server.kit.processes import SAFE_PATH
from app.server.kit.serving.server import WatchedServer
from app.server.kit.serving.shutdown import ShutdownDeadline
from app.settings import Settings

log = logging.getLogger("parlour.server")
_SPARE_FILES = 1024


def _allow_open_files(wanted: int) -> None:
    """Raise the limit on open files. The usual one, 1,024 or less, is a few classes' streams."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))


def serve_on(
    listener: socket.socket,
    deadline: ShutdownDeadline,
    metrics_folder: Path | None = None,
    heartbeat: Callable[[], None] = lambda: None,
) -> None:
    """Serve in this process until it is told to stop."""
    settings = Settings()
    log_to_stderr(settings.log_level)
    os.environ.update(SAFE_PATH)  # for the pool's helper processes too
    _allow_open_files(settings.max_connections + _SPARE_FILES)
    server = WatchedServer(create_app(settings, metrics_folder=metrics_folder), settings, deadline, heartbeat)
    # uvicorn raises the signal again once it has stopped, which would make a clean stop look like a failure.
    signal.signal(signal.SIGTERM, server.handle_exit)
    # What is loaded by now lives for ever, so the collector need not walk it again.
    gc.freeze()
    # A collection stops everything, so the young ones are kept small. The full one runs when nobody plays.
    gc.set_threshold(8000, 0, 10_000)
    # The event loop and the database threads need the GIL back after every statement, and by default wait 5 ms for it.
    sys.setswitchinterval(0.0002)
    log.info("starting", extra={"fields": {"version": __version__}})
    server.run([listener])
    if not server.started:
        sys.exit(1)
