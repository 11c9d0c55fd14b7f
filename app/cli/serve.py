"""`parlour serve`."""

import multiprocessing
import os
import signal
import socket
import tempfile
import threading
import time
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated

import typer

from app.cli.database import migrated_database
from app.cli.errors import CommandError, load_settings
from app.cli.loading import lasting_imports
from app.settings import Settings, is_loopback

_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_VIRTUAL_INTERFACES = ("docker", "br-", "veth", "virbr", "vmnet", "vboxnet")


def serve(
    host: Annotated[str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")] = None,
    port: Annotated[int | None, typer.Option(help="0 takes a free one.", min=0, max=65535, show_default="8000")] = None,
    workers: Annotated[int, typer.Option(help="How many processes serve.", min=1)] = 1,
) -> None:
    """Migrate the database of PARLOUR_DATABASE_URL, and serve the API."""
    with lasting_imports():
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
            with tempfile.TemporaryDirectory(prefix="parlour-metrics-") as folder:
                _supervise(listener, workers, Path(folder))


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _network_addresses(host: str) -> list[str]:
    """Where other devices can reach `host`. It is read from the interfaces, so no packet is sent."""
    import ifaddr

    if host not in _EVERY_ADDRESS:
        return [host]
    adapters = [each for each in ifaddr.get_adapters() if not each.nice_name.startswith(_VIRTUAL_INTERFACES)]
    found = [ip_address(ip.ip if isinstance(ip.ip, str) else ip.ip[0]) for each in adapters for ip in each.ips]
    served = [each for each in found if each.version == 4 or host == "::"]
    return [str(each) for each in served if not (each.is_loopback or each.is_link_local)]


def _welcome(settings: Settings, port: int) -> str:
    url = _url(_EVERY_ADDRESS.get(settings.host, settings.host), port)
    lines = [f"Parlour is serving at {url}", f"  Play:     {url}/play", f"  API docs: {url}/docs"]
    if settings.public_url:
        lines.append(f"Players open {settings.public_url.rstrip('/')}/play")
    elif is_loopback(settings.host):
        lines.append("To let phones on this network join, serve with --host 0.0.0.0 (make run HOST=0.0.0.0).")
    elif addresses := _network_addresses(settings.host):
        pages = " or ".join(f"{_url(address, port)}/play" for address in addresses)
        lines.append(f"Phones on this network open {pages} (use it here too, so that links and QR codes carry it).")
    else:
        lines.append("This computer has no network address, so phones cannot join yet.")
    if settings.needs_key:
        lines.append("Hosting needs a key: run `parlour keys create NAME`, or set PARLOUR_ACCESS=open.")
    return "\n".join(lines)


def _work(listener: socket.socket, metrics_folder: Path | None = None) -> None:
    with lasting_imports():
        from app.api.server import serve_on

    if parent := multiprocessing.parent_process():
        threading.Thread(target=_stop_after, args=(parent,), daemon=True).start()
    with suppress(KeyboardInterrupt):
        serve_on(listener, metrics_folder)


def _stop_after(parent: multiprocessing.process.BaseProcess) -> None:
    """A worker whose supervisor was killed must not keep the port."""
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)


def _supervise(listener: socket.socket, count: int, metrics_folder: Path) -> None:
    """Keep `count` workers on one socket. uvicorn's own supervisor would not run our shutdown in them."""
    spawn, stopping = multiprocessing.get_context("spawn"), threading.Event()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: stopping.set())
    workers: list[multiprocessing.process.BaseProcess] = []
    while not stopping.is_set():
        workers = [worker for worker in workers if worker.is_alive()]
        while len(workers) < count:
            workers.append(spawn.Process(target=_work, args=(listener, metrics_folder)))
            workers[-1].start()
        time.sleep(0.2)
    listener.close()  # or connections would queue here, for nobody, while the workers finish
    for worker in workers:
        worker.terminate()
    for worker in workers:
        worker.join()
