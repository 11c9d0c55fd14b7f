"""Ways to make a database stall."""

import asyncio
import socket
import threading
from select import select
from urllib.parse import urlsplit

from tests.support.servers import eventually

OTHERS = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"


def is_ready(server):
    status = server.http.get("/readyz").status_code
    assert status in (200, 503)
    return status == 200


def backends(sql, query_like="%"):
    """Those of the test's own database, by their latest statement."""
    query = f"SELECT pid {OTHERS} AND backend_type = 'client backend' AND query LIKE %s"
    return eventually(lambda: [pid for (pid,) in sql(query, [query_like])])


def run(coroutine):
    """The limit only ends a test that has failed."""
    return asyncio.run(asyncio.wait_for(coroutine, 20))


class Proxy:
    """A TCP proxy to a test's cluster. A connection that it has silenced stays open, and carries nothing again."""

    def __init__(self, url):
        self._target = ("127.0.0.1", urlsplit(url).port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = url.replace(f":{self._target[1]}/", f":{self._listener.getsockname()[1]}/")
        self.silent = False  # for every connection, new ones too
        self.silent_after = None  # for the one that has passed these bytes on to the server
        self._peers, self._silenced = {}, []
        self._closing = False
        self._thread = threading.Thread(target=self._serve)

    def _serve(self):
        while not self._closing:
            readable = select([self._listener, *self._peers], [], [], 0.01)[0]
            if self.silent:
                self._silenced += self._peers
                self._peers.clear()
            for source in readable:
                if source is self._listener:
                    client, server = self._listener.accept()[0], socket.create_connection(self._target)
                    self._peers |= {client: server, server: client}
                elif source in self._peers:
                    self._pass_on(source, self._peers[source])

    def _pass_on(self, source, sink):
        try:
            sink.sendall(data := source.recv(1 << 16))
        except OSError:
            data = b""
        if not data or (self.silent_after and self.silent_after in data):
            self._silenced += (self._peers.pop(source), self._peers.pop(sink))
        if not data:
            source.close()
            sink.close()

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *error):
        self._closing = True
        self._thread.join()
        for each in (self._listener, *self._peers, *self._silenced):
            each.close()
