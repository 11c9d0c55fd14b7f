"""A PostgreSQL cluster of the tests' own, on loopback."""

import itertools
import os
import random
import shutil
import socket
import subprocess
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import psycopg

MISSING = "PostgreSQL's binaries (initdb, pg_ctl) were not found"


@cache
def binaries():
    """The folder that holds the server's programs, or None."""
    on_path = [Path(found).resolve().parent] if (found := shutil.which("initdb")) else []
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: float(path.parent.name), reverse=True)
    return next((folder for folder in [*debian, *on_path] if (folder / "postgres").exists()), None)


def free_port():
    """One below the range that the kernel hands out, or another socket could take it while the server restarts."""
    for port in random.SystemRandom().sample(range(20_000, 32_000), 100):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError("no port is free")


class Cluster:
    """With `durable=False` commits skip the disk, which no test but a crash of the machine could tell.

    Nor is such a cluster vacuumed: that would visit every finished test's database once a minute.
    """

    def __init__(self, durable=False, standby_of=None):
        self.folder = Path(tempfile.mkdtemp(prefix="parlour-pg-"))
        self.port = free_port()
        self._names = itertools.count(1)
        self._durable = durable
        self._user = None
        if os.geteuid() == 0:  # the server refuses to run as root
            self._user = "nobody"
            shutil.chown(self.folder, self._user)
        if standby_of:
            self._run("pg_basebackup", "-D", "data", "-d", standby_of.url("postgres"), "-R", "-N", "-c", "fast")
        else:
            self._run("initdb", "-D", "data", "-U", "parlour", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")

    def _run(self, program, *arguments):
        command = [binaries() / program, *arguments]
        subprocess.run(command, cwd=self.folder, user=self._user, check=True, capture_output=True, timeout=120)

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c max_connections=200"
        options += "" if self._durable else " -c fsync=off -c autovacuum=off"
        self._run("pg_ctl", "start", "-D", "data", "-w", "-l", "log", "-o", options)

    def stop(self, mode="immediate"):
        self._run("pg_ctl", "stop", "-D", "data", "-w", "-m", mode)

    @property
    def pid(self):
        return int((self.folder / "data/postmaster.pid").read_text().split()[0])

    def children(self):
        """The ids of the processes that the server has started: one for each connection, and its own workers."""
        return [int(pid) for pid in subprocess.check_output(["pgrep", "-P", str(self.pid)]).split()]

    def log(self):
        return (self.folder / "log").read_text()

    def promote(self):
        self._run("pg_ctl", "promote", "-D", "data", "-w")

    def url(self, name):
        return f"postgresql://parlour@127.0.0.1:{self.port}/{name}"

    def new_database(self, copy_of=None):
        """The URL of an empty database, or of a copy of the one at that URL, to which nobody may be connected."""
        template = copy_of.rpartition("/")[2] if copy_of else "template1"
        name = f"test{next(self._names)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)
