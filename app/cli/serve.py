"""`parlour serve`."""

import multiprocessing
import os
import signal
import socket
import threading
import time
from contextlib import suppress
from typing import Annotated

import typer

from app.cli.database import migrated_database
from app.cli.errors import CommandError, load_settings
from app.settings import Settings, is_loopback


def serve(
    host: Annotated[str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")] = None,
    port: Annotated[int | None, typer.Option(help="0 takes a free one.", min=0, max=65535, show_default="8000")] = None,
    workers: Annotated[int, typer.Option(help="How many processes serve.", min=1)] = 1,
) -> None:
    """Migrate the database of PARLOUR_DATABASE_URL, and serve the API."""
    from app.api.server import listen

    # Through the environment, so that every worker has the same settings.
    os.environ.update({f"PARLOUR_{k}": str(v) for k, v in (("HOST", host), ("PORT", port)) if v is not None})
    settings = load_settings()
    with migrated_database():
        pass
    try:
        listener = listen(settings)
    except OSError as error:
        raise CommandError(f"Cannot listen on {settings.host}:{settings.port}: {error.strerror}.") from None
    with listener:
        print(_welcome(settings, listener.getsockname()[1]), flush=True)
        if workers == 1:
            _work(listener)
        else:
            _supervise(listener, workers)


def _welcome(settings: Settings, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    lines = [f"Parlour is serving at {url}", f"  Play:     {url}/play", f"  API docs: {url}/docs"]
    if is_loopback(settings.host):
        lines.append("To let phones on this network join, serve with --host 0.0.0.0 (make run HOST=0.0.0.0).")
    else:
        lines.append(f"Phones on this network open http://THIS-COMPUTER'S-ADDRESS:{port}/play; open it so here too.")
    if settings.needs_key:
        lines.append("Hosting needs a key: run `parlour keys create NAME`, or set PARLOUR_ACCESS=open.")
    return "\n".join(lines)


def _work(listener: socket.socket) -> None:
    from app.api.server import serve_on

    if parent := multiprocessing.parent_process():
        threading.Thread(target=_stop_after, args=(parent,), daemon=True).start()
    with suppress(KeyboardInterrupt):
        serve_on(listener)


def _stop_after(parent: multiprocessing.process.BaseProcess) -> None:
    """A worker whose supervisor was killed must not keep the port."""
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)


def _supervise(listener: socket.socket, count: int) -> None:
    """Keep `count` workers on one socket. uvicorn's own supervisor would not run our shutdown in them."""
    spawn, stopping = multiprocessing.get_context("spawn"), threading.Event()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: stopping.set())
    workers: list[multiprocessing.process.BaseProcess] = []
    while not stopping.is_set():
        workers = [worker for worker in workers if worker.is_alive()]
        while len(workers) < count:
            workers.append(spawn.Process(target=_work, args=(listener,)))
            workers[-1].start()
        time.sleep(0.2)
    for worker in workers:
        worker.terminate()
    for worker in workers:
        worker.join()
