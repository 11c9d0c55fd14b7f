"""Real servers on loopback: one in a thread, with a clock that tests move, and one in a process of its own."""

import asyncio
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, nullcontext
from functools import cache

from app.api.app import create_app
from app.games.registry import BUILT_IN
from app.server.access.service import create_key
from app.server.kit.clock import Clock
from app.server.kit.database import Database
from app.server.kit.serving.server import Server, listen
from app.server.routes import HELD_OPEN, ROUTERS
from app.server.schema import migrate
from app.settings import Settings
from tests.support.forks import Forked
from tests.support.transport import Client


def eventually(check, seconds=30):
    """Wait for background work. The limit only ends a test that has failed."""
    give_up, pause = time.monotonic() + seconds, 0.01
    while not (result := check()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(pause)
        pause = min(pause * 1.3, 0.05)  # most checks are requests, which take the CPU from what they wait for
    return result


class ManualClock(Clock):
    """Stands still until it is moved. It starts at the real time, so that signatures and dates are plausible."""

    def __init__(self, now=None):
        self._now = now or int(time.time()) * 1000

    def now(self):
        return self._now

    def advance(self, seconds):
        self._now += round(seconds * 1000)

    async def follow(self, database_time):
        pass


class _Reachable:
    url: str
    database_url: str
    _kept = None

    def _connect(self):
        self.http = Client(self.url)
        # Each PostgreSQL connection is a new process. One left open on SQLite would change what becomes of its files.
        if self.database_url.startswith("postgres"):
            self._kept = Database(self.database_url)

    def _disconnect(self):
        self.http.close()
        if self._kept:
            self._kept.close()
            self._kept = None

    def transaction(self, work, writing=False):
        opened = nullcontext(self._kept) if self._kept else closing(Database(self.database_url))
        with opened as database, database.transaction(writing=writing) as connection:
            return work(connection)

    def new_key(self, name="school"):
        return self.transaction(lambda connection: create_key(connection, name, 0), writing=True)[1]

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()


@cache
def _model_app():
    return create_app(Settings(database_url="sqlite:///never-opened.db"), games=BUILT_IN)


def _share_what_is_slow_to_build(app, games):
    """FastAPI analyses an app's routes as they are first asked for, which takes longer than most tests do."""
    for place, (router, built) in enumerate(zip(ROUTERS, _model_app().router.routes, strict=True)):
        if router not in HELD_OPEN:  # it counts one app's open requests
            app.router.routes[place] = built
    if games is BUILT_IN:
        app.openapi = _model_app().openapi


class ThreadServer(_Reachable):
    def __init__(self, database_url, *, clock=None, games=BUILT_IN, **settings):
        self.database_url, self.games = database_url, games
        self.clock = clock or ManualClock()
        with closing(Database(database_url)) as database:
            migrate(database)
        self.settings = Settings(**{"database_url": database_url, "port": 0, **settings})
        self.app = create_app(self.settings, games=games, clock=self.clock)
        _share_what_is_slow_to_build(self.app, games)
        self._server = Server(self.app, self.settings)
        listener = listen(self.settings)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        eventually(lambda: self._server.started or not self._thread.is_alive())
        assert self._server.started
        self._connect()

    def service(self, kind):
        return self.app.services[kind]

    def run(self, coroutine):
        """Await a service's method on the server's event loop."""
        return asyncio.run_coroutine_threadsafe(coroutine, self._server.servers[0].get_loop()).result(30)

    def stop(self):
        self._server.should_exit = True
        self._thread.join(30)
        self._disconnect()


class ProcessServer(_Reachable):
    """`parlour serve`, as a user starts it. Settings are given by their names in lower case."""

    _first_request = "/v1/games"

    def __init__(self, database_url, *arguments, port=0, **settings):
        self.database_url = database_url
        given = {f"PARLOUR_{name.upper()}": str(value) for name, value in settings.items()}
        self._log = tempfile.NamedTemporaryFile("a+")  # noqa: SIM115
        environment = {**os.environ, "PARLOUR_DATABASE_URL": database_url, **given}
        self.process = self._start(["serve", "--port", str(port), *arguments], environment)
        self.http = None
        try:
            found = eventually(lambda: self._announcement() or self.process.poll() is not None, 120)
            assert self.process.poll() is None, self.output()
            self.url, self.port = found[1], int(found[2])
            self._connect()
            self.http.get(self._first_request).raise_for_status()
        except BaseException:
            self.kill()
            raise

    def _start(self, arguments, environment):
        command = [sys.executable, "-m", "app", *arguments]
        return subprocess.Popen(command, env=environment, stdout=self._log, stderr=subprocess.STDOUT)

    def _announcement(self):
        return re.search(r"serving at (\S+:(\d+))\n", self.output())

    def output(self):
        return os.pread(self._log.fileno(), 1 << 26, 0).decode()

    def kill(self):
        self.process.kill()
        self.stop()

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(30)
        finally:
            self.process.kill()
            self.process.wait()
            self._log.close()
            if self.http:
                self._disconnect()


class ForkedServer(ProcessServer):
    """The same command, ready seconds sooner: see forks.py. It has one worker."""

    _first_request = "/healthz"

    def _start(self, arguments, environment):
        return Forked(arguments, env=environment, stdout=self._log.name, stderr=self._log.name)
