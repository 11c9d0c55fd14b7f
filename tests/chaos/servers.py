"""`parlour serve` processes to kill and freeze. They fork from one that has loaded the code and the dictionaries."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from tests.support.processes import frozen
from tests.support.servers import ForkedServer

_HEALTH_CHECK_SECONDS = 0.5


def _kill(server):
    """Gives what went wrong while it ran, if anything did."""
    ended = server.process.poll() is not None
    server.process.kill()
    server.process.wait()
    output = server.output()
    server.stop()
    if ended:
        return f"a server ended by itself: {output[-2000:]}"
    crash = re.search(r'.*(Traceback|"level": ?"error")', output)
    return crash and f"a server logged an error: {output[crash.start() :][:4000]}"


class Servers:
    """Two servers, and the balancer's list of those that are up."""

    def __init__(self, url, network, records):
        self._url, self._network, self._records = url, network, records
        self.running = []

    def _publish(self, without=None):
        self._network.ports = tuple(server.port for server in self.running if server is not without)

    def _start(self):
        self.running.append(ForkedServer(self._url, rate_limits="off", log_level="warning"))
        self._publish()

    def fill(self):
        with ThreadPoolExecutor(2) as pool:
            for starting in [pool.submit(self._start) for _ in range(2 - len(self.running))]:
                starting.result()

    @contextmanager
    def frozen(self, server):
        """The balancer takes a while to notice. What it has sent by then is read when the server wakes."""
        noticing = threading.Timer(_HEALTH_CHECK_SECONDS, self._publish, [server])
        noticing.start()
        try:
            with frozen([server.process.pid]):
                yield
        finally:
            noticing.cancel()
            noticing.join()
            self._publish()

    def kill(self, server):
        self.running.remove(server)
        self._publish()
        if trouble := _kill(server):
            self._records.surprises.append(trouble)
