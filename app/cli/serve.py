"""`parlour serve`."""

import logging
import os
import signal
import socket
import sqlite3
import sys
import tempfile
from contextlib import suppress
from functools import partial
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated

import typer

from app.cli.database import migrated_database
from app.cli.errors import CommandError, load_settings
from app.cli.loading import lasting_imports
from app.cli.supervisor import Heartbeat, Supervisor
from app.server.kit.serving.shutdown import ShutdownDeadline
from app.settings import Settings, is_loopback

log = logging.getLogger("parlour.server")
_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_VIRTUAL_INTERFACES = ("docker", "br-", "veth", "virbr", "vmnet", "vboxnet")


def serve(
    host: Annotated[str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")] = None,
    port: Annotated[int | None, typer.Option(help="0 takes a free one.", min=0, max=65535, show_default="8000")] = None,
    workers: Annotated[int, typer.Option(help="How many processes serve.", min=1)] = 1,
) -> None:
    """Migrate the database of PARLOUR_DATABASE_URL, and serve the API."""
    # Through the environment, so that every worker has the same settings.
    os.environ.update({f"PARLOUR_{k}": str(v) for k, v in (("HOST", host), ("PORT", port)) if v is not None})
    settings = load_settings()
    _refuse_what_windows_cannot_do(settings, workers)
    deadline = ShutdownDeadline(settings.shutdown_delay_seconds)
    # Until the server runs. As a container's first process, this one would ignore a signal that has no handler.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with lasting_imports():
        from app.server.kit.logs import log_to_stderr
        from app.server.kit.serving.server import listen
        from app.server.process import serve_on

    with migrated_database():
        pass
    try:
        listener = listen(settings)
    except OSError as error:
        raise CommandError(f"Cannot listen on {settings.host}:{settings.port}: {error.strerror}.") from None
    with listener:
        print(_welcome(settings, listener.getsockname()[1]), flush=True)
        if workers == 1:
            with suppress(KeyboardInterrupt):
                serve_on(listener, deadline)
        else:
            log_to_stderr(settings.log_level)
            if _uses_sqlite(settings) and _has_wal_reset_bug(sqlite3.sqlite_version_info):
                log.warning(
                    "SQLite %s has the WAL-reset bug, which on rare occasions corrupts a database that several "
                    "processes write. Use one worker, PostgreSQL, or SQLite 3.51.3 or later.",
                    sqlite3.sqlite_version,
                )
            _supervise(listener, workers, settings, deadline)


def _uses_sqlite(settings: Settings) -> bool:
    return settings.database_url.startswith("sqlite")


def _has_wal_reset_bug(version: tuple[int, int, int]) -> bool:
    """Whether this SQLite is older than the fix, which two earlier branches were given too."""
    return version < {(3, 44): (3, 44, 6), (3, 50): (3, 50, 7)}.get(version[:2], (3, 51, 3))


def _refuse_what_windows_cannot_do(settings: Settings, workers: int) -> None:
    if sys.platform == "win32":
        if workers > 1:
            raise CommandError("--workers does not work on Windows. Serve with one worker, or use WSL or Docker.")
        if settings.database_url.startswith("postgres"):
            raise CommandError("Parlour cannot serve from PostgreSQL on Windows. Use SQLite, or WSL or Docker.")


def http_url(host: str, port: int) -> str:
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
    url = http_url(_EVERY_ADDRESS.get(settings.host, settings.host), port)
    lines = [f"Parlour is serving at {url}", f"  Play:     {url}/play", f"  API docs: {url}/docs"]
    if settings.public_url:
        lines.append(f"Players open {settings.public_url.rstrip('/')}/play")
    elif is_loopback(settings.host):
        lines.append("To let phones on this network join, serve with --host 0.0.0.0 (make run HOST=0.0.0.0).")
    elif addresses := _network_addresses(settings.host):
        pages = " or ".join(f"{http_url(address, port)}/play" for address in addresses)
        lines.append(f"Phones on this network open {pages} (use it here too, so that links and QR codes carry it).")
    else:
        lines.append("This computer has no network address, so phones cannot join yet.")
    if settings.needs_key:
        lines.append("Hosting needs a key: run `parlour keys create NAME`, or set PARLOUR_ACCESS=open.")
    return "\n".join(lines)


def _work(listener: socket.socket, metrics_folder: Path, delay_seconds: float, heartbeat: Heartbeat) -> None:
    """What each of several workers runs."""
    with suppress(KeyboardInterrupt):
        deadline = ShutdownDeadline(delay_seconds)
        with lasting_imports():
            from app.server.process import serve_on

        serve_on(listener, deadline, metrics_folder, heartbeat)


def _supervise(listener: socket.socket, count: int, settings: Settings, deadline: ShutdownDeadline) -> None:
    from prometheus_client.multiprocess import mark_process_dead

    with tempfile.TemporaryDirectory(prefix="parlour-metrics-") as folder:
        work = partial(_work, listener, Path(folder), settings.shutdown_delay_seconds)
        supervisor = Supervisor(work, count, on_end=partial(mark_process_dead, path=folder))
        try:
            supervisor.run()
        finally:
            listener.close()  # or connections would queue here, for nobody, while the workers finish
            in_good_order = supervisor.stop(deadline.seconds - 1)  # before this process's own deadline
    if not in_good_order:
        raise typer.Exit(1)
