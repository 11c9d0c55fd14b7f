"""Starting the servers, and reading what they use from Linux's /proc."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from app.content import builtin
from bench.wire import Failed, decode, encode, require
from tests.support import postgres

ROOT = Path(__file__).resolve().parent.parent
PEER = ROOT / "bench" / "peer"
_START_SECONDS = 120


def _family(root: int) -> Iterator[tuple[int, list[str]]]:
    """A process and its descendants, each with the fields of its `stat` that follow the name."""
    stats = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            stats[int(folder.name)] = (folder / "stat").read_text().rpartition(")")[2].split()
    require(root in stats, "A server has died.")
    found = [root]
    for pid in found:
        found += [child for child, fields in stats.items() if int(fields[1]) == pid]
        yield pid, stats[pid]


def cpu_seconds(root: int) -> float:
    """User and system time of every thread and descendant, living or ended."""
    total = 0.0
    for pid, fields in _family(root):
        total += (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")
        with suppress(OSError):
            total += time.clock_gettime(~pid << 3 | 2)  # the id that clock_getcpuclockid(3) gives
    return total


def resident_bytes(root: int) -> int:
    pages = sum(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid, _ in _family(root))
    return pages * os.sysconf("SC_PAGE_SIZE")


def peak_resident_bytes(root: int) -> int:
    """The sum of each living process's own peak, which the kernel keeps, so that no spike is missed."""
    kibibytes = 0
    for pid, _ in _family(root):
        with suppress(OSError):
            kibibytes += sum(map(int, re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())))
    return 1024 * kibibytes


def machine_cpu_seconds() -> float:
    """What all processes have used, and what the hypervisor has taken away."""
    user, nice, system, _, _, irq, softirq, steal = map(int, Path("/proc/stat").read_text().split()[1:9])
    return (user + nice + system + irq + softirq + steal) / os.sysconf("SC_CLK_TCK")


@dataclass
class Server:
    pid: int
    port: int
    database_pid: int | None = None
    other_pid: int | None = None  # a second node on the same database

    def cpu_seconds(self) -> float:
        return sum(cpu_seconds(pid) for pid in (self.pid, self.other_pid) if pid)


def _environment(**variables: str) -> dict[str, str]:
    """Without the user's own settings, which would change what is measured."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PARLOUR_", "FLATFILE_"))}
    return inherited | variables


@asynccontextmanager
async def _serving(
    command: list[str], database_pid: int | None = None, folder: Path = ROOT, **variables: str
) -> AsyncIterator[Server]:
    with tempfile.TemporaryFile("a+") as log:
        process = await asyncio.create_subprocess_exec(
            *command, cwd=folder, env=_environment(**variables), stdout=log.fileno(), stderr=log.fileno()
        )

        def output() -> str:
            return os.pread(log.fileno(), 1 << 24, 0).decode(errors="replace")

        try:
            give_up = time.monotonic() + _START_SECONDS
            while not (found := re.search(r"serving at http://127\.0\.0\.1:(\d+)\n", output())):
                require(process.returncode is None and time.monotonic() < give_up, "A server did not start.")
                await asyncio.sleep(0.05)
            yield Server(process.pid, int(found[1]), database_pid)
        except (Failed, TimeoutError, OSError):
            print(f"The last output of {' '.join(command[1:])}:\n{output()[-1500:]}", file=sys.stderr)
            raise
        finally:
            with suppress(ProcessLookupError):
                process.terminate()
            try:
                await asyncio.wait_for(process.wait(), 20)
            except TimeoutError:
                process.kill()
                await process.wait()


def parlour(
    database_url: str, database_pid: int | None = None, source: Path = ROOT, **settings: str
) -> AbstractAsyncContextManager[Server]:
    """`parlour serve` from the code in `source`, with every other setting at its default."""
    variables = {f"PARLOUR_{name.upper()}": value for name, value in settings.items()}
    command = [sys.executable, "-m", "app", "serve", "--port", "0"]
    return _serving(command, database_pid, source, PARLOUR_DATABASE_URL=database_url, **variables)


def unpack(commit: str, folder: Path) -> Path:
    """Put an earlier commit's code in a folder. It runs on this interpreter, with these libraries."""
    archive = subprocess.run(["git", "archive", "--end-of-options", commit], cwd=ROOT, capture_output=True)
    require(archive.returncode == 0, f"git cannot give the commit {commit}: {archive.stderr.decode().strip()}")
    folder.mkdir()
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    return folder


async def create_key(database_url: str) -> str:
    command, pipe = [sys.executable, "-m", "app", "keys", "create", "bench"], asyncio.subprocess.PIPE
    environment = _environment(PARLOUR_DATABASE_URL=database_url)
    process = await asyncio.create_subprocess_exec(*command, cwd=ROOT, env=environment, stdout=pipe, stderr=pipe)
    key, errors = await process.communicate()
    require(process.returncode == 0, f"No key was made: {errors.decode()[-1500:]}")
    return key.decode().strip()


def start_postgres(stack: AsyncExitStack) -> tuple[postgres.Cluster, int]:
    """A cluster that lasts as long as the stack, and its process id."""
    require(postgres.binaries(), f"{postgres.MISSING}.")
    cluster = stack.enter_context(postgres.Cluster(durable=True))
    return cluster, int((cluster.folder / "data" / "postmaster.pid").read_text().split()[0])


def do_nothing() -> AbstractAsyncContextManager[Server]:
    return _serving([sys.executable, "-m", "bench.nothing"])


def peer(folder: Path, url: str = "", database_pid: int | None = None) -> AbstractAsyncContextManager[Server]:
    deck = folder / "deck.json"
    deck.write_bytes(encode(builtin.words("en").words))
    return _serving(["node", str(PEER / "server.js"), str(deck), url], database_pid, NODE_ENV="production")


def peer_versions() -> dict[str, str]:
    return decode((PEER / "package.json").read_bytes())["dependencies"]


def install_peer() -> None:
    def is_installed(name: str, version: str) -> bool:
        manifest = PEER / "node_modules" / name / "package.json"
        return manifest.exists() and decode(manifest.read_bytes())["version"] == version

    require(shutil.which("node") and shutil.which("npm"), "boardgame.io needs Node.js and npm, which were not found.")
    if not all(is_installed(*each) for each in peer_versions().items()):
        command = ["npm", "install", "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts"]
        require(subprocess.run(command, cwd=PEER, stdout=sys.stderr).returncode == 0, "npm could not install the peer.")
