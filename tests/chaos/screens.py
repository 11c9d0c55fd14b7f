"""A seat's screen, which follows its turn as a stream from either server and opens another when that one ends."""

import http.client
import json
import socket
import threading
import time
from contextlib import closing, suppress

from tests.chaos.records import CatchUp, Turn

# More than the second between polls for missed changes, and less than the ten between heartbeats, which wake a stream.
CATCH_UP_SECONDS = 4
_TICK_SECONDS = 0.01


class Screen:
    def __init__(self, network, records, witness, token, random):
        self._network, self._records, self._witness = network, records, witness
        self._token, self._random = token, random
        self._closed = threading.Event()
        self._socket = self._showing = None
        self._thread = threading.Thread(target=self._follow, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *error):
        self._closed.set()
        while self._thread.is_alive():
            with suppress(OSError, AttributeError):
                self._socket.shutdown(socket.SHUT_RDWR)
            self._thread.join(0.1)

    def _follow(self):
        pause = 0
        while not self._closed.wait(pause):
            with (
                suppress(OSError, http.client.HTTPException),
                closing(self._network.connect(self._random)) as connection,
            ):
                self._read(connection)
            pause = self._random.uniform(0.02, 0.2)

    def _read(self, connection):
        asked, path = time.monotonic(), f"{self._witness.path}/turn/stream"
        connection.request("GET", path, headers={"Authorization": f"Bearer {self._token}"})
        self._socket = connection.sock
        with connection.getresponse() as response:
            if response.status != 200:
                if response.status != 503:
                    self._records.surprises.append(f"GET {path} got {response.status}")
                    self._closed.set()
                return
            self._witness.record.streams.append(versions := [])
            for line in response:
                if line.startswith(b"data: ") and line.endswith(b"\n"):
                    turn = json.loads(line.removeprefix(b"data: "))
                    self._witness.saw(asked, turn)
                    versions.append(turn["version"])
                    self._showing = Turn.of(turn)

    def catch_up(self, random):
        """Ask for the turn, and wait for the stream to bring it too. Time in which a fault lasts is not counted."""
        wanted = Turn.of(self._witness.ask(random, "GET", f"{self._witness.path}/turn", self._token))
        calm_ticks = 0
        with self._network.keeping_calm():
            while not (caught_up := CatchUp(wanted, self._showing)).has_arrived:
                calm_ticks = calm_ticks + 1 if self._network.is_calm else 0
                if calm_ticks * _TICK_SECONDS > CATCH_UP_SECONDS:
                    break
                time.sleep(_TICK_SECONDS)
        self._witness.record.catch_ups.append(caught_up)
