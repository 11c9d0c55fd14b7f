"""A client that retries with its key, through a balancer and a network that lose replies and repeat requests."""

import http.client
import json
import time
import uuid
from contextlib import closing, suppress

DROPPED_REPLIES = 0.1
DOUBLED_REQUESTS = 0.05
GIVE_UP_SECONDS = 120


class GaveUp(Exception):
    pass


class Network:
    def __init__(self, records):
        self.ports = ()  # of the servers that are up
        self._note = records.happenings.append

    def call(self, random, method, path, token=None, body=None):
        """The first answer that is not 503, as (when it was asked for, status, body)."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        if method == "POST":
            headers |= {"Idempotency-Key": str(uuid.uuid4()), "Content-Type": "application/json"}
        request = (method, path, None if body is None else json.dumps(body), headers)
        give_up = time.monotonic() + GIVE_UP_SECONDS
        while (asked := time.monotonic()) < give_up:
            if ports := self.ports:
                try:
                    if answer := self._attempt(random, ports, request):
                        return asked, *answer
                    continue
                except (OSError, http.client.HTTPException):
                    self._note("requests cut off by a kill")
            time.sleep(random.uniform(0.02, 0.2))
        raise GaveUp(f"{method} {path} had no answer for {GIVE_UP_SECONDS} s")

    def _attempt(self, random, ports, request):
        port, fate = random.choice(ports), random.random() if request[0] == "POST" else 1
        with closing(_connect(port)) as connection, closing(_connect(random.choice(ports))) as twin:
            connection.request(*request)
            if fate < DROPPED_REPLIES:
                self._note("replies dropped")
                if random.random() < 0.5:  # otherwise it hangs up while the server is still at work
                    connection.getresponse().close()
                return None
            if fate < DROPPED_REPLIES + DOUBLED_REQUESTS:
                self._note("requests sent twice at once")
                with suppress(OSError):
                    twin.request(*request)
            with connection.getresponse() as response:
                text = response.read()
        if response.status == 503 and response.getheader("Retry-After"):
            self._note("answers of 503")
            time.sleep(random.uniform(0.05, 0.3))
            return None
        return response.status, json.loads(text)


def _connect(port):
    return http.client.HTTPConnection("127.0.0.1", port, timeout=60)
