"""`parlour serve` processes to kill. They fork from one that has loaded the code and the dictionaries."""

import re
from concurrent.futures import ThreadPoolExecutor

from tests.support.servers import ForkedServer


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

    def _publish(self):
        self._network.ports = tuple(server.port for server in self.running)

    def _start(self):
        self.running.append(ForkedServer(self._url, rate_limits="off", log_level="warning"))
        self._publish()

    def fill(self):
        with ThreadPoolExecutor(2) as pool:
            for starting in [pool.submit(self._start) for _ in range(2 - len(self.running))]:
                starting.result()

    def kill(self, server):
        self.running.remove(server)
        self._publish()
        if trouble := _kill(server):
            self._records.surprises.append(trouble)
