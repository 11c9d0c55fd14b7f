"""`parlour serve` processes to kill. They fork from one that has loaded the code and the dictionaries."""

import multiprocessing
import os
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from tests.support.servers import eventually

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.chaos.preloading", __name__])


def _serve(url, log_path):
    from app.cli.main import main

    log = os.open(log_path, os.O_WRONLY | os.O_APPEND)
    for stream in (1, 2):
        os.dup2(log, stream)
    os.environ.update(PARLOUR_DATABASE_URL=url, PARLOUR_RATE_LIMITS="off", PARLOUR_LOG_LEVEL="warning")
    sys.argv = ["parlour", "serve", "--port", "0"]
    main()


class _Server:
    def __init__(self, url):
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        self._process = _FORKS.Process(target=_serve, args=(url, self._log.name))
        self._process.start()
        found = eventually(lambda: re.search(r"serving at (\S+:(\d+))\n", self._output()) or self._has_ended(), 120)
        assert not self._has_ended(), self._output()
        self.port = int(found[2])
        httpx.get(f"{found[1]}/healthz", timeout=120, verify=False).raise_for_status()

    def _has_ended(self):
        return not self._process.is_alive()

    def _output(self):
        return Path(self._log.name).read_text()

    def kill(self):
        """Gives what went wrong while it ran, if anything did."""
        ended = self._has_ended()
        self._process.kill()
        self._process.join()
        output = self._output()
        self._log.close()
        if ended:
            return f"a server ended by itself: {output[-2000:]}"
        crash = re.search(r'.*(Traceback|"level": ?"error")', output)
        return crash and f"a server logged an error: {output[crash.start() :][:4000]}"


class Servers:
    """Two servers, and the balancer's list of those that are up."""

    def __init__(self, url, network, records):
        self._url, self._network, self._records = url, network, records
        self.running = []

    def _publish(self):
        self._network.ports = tuple(server.port for server in self.running)

    def _start(self):
        self.running.append(_Server(self._url))
        self._publish()

    def fill(self):
        with ThreadPoolExecutor(2) as pool:
            for starting in [pool.submit(self._start) for _ in range(2 - len(self.running))]:
                starting.result()

    def kill(self, server):
        self.running.remove(server)
        self._publish()
        if trouble := server.kill():
            self._records.surprises.append(trouble)
