"""A client that retries with its key, through a balancer and a network that lose replies and repeat requests."""

import http.client
import json
import select
import time
import uuid
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field

DROPPED_REPLIES = 0.1
DOUBLED_REQUESTS = 0.05
IMPATIENT_REQUESTS = 0.8  # these are given up, and sent again, once the balancer has dropped their server
GIVE_UP_SECONDS = 120


class GaveUp(Exception):
    pass


@dataclass(eq=False)
class Attempt:
    """One sending of a request to one server."""

    method: str
    path: str
    port: int
    is_new_write: bool  # a retry may be answered from its receipt
    sent_at: float = field(default_factory=time.monotonic)
    status: int | None = None
    is_abandoned: bool = False
    is_over: bool = False

    @property
    def succeeded(self):
        return self.status is not None and self.status < 300

    def is_held_up(self, seconds):
        is_late = not self.is_over and time.monotonic() - self.sent_at >= seconds
        return (is_late or self.is_abandoned) and "wait=" not in self.path  # a long poll is late by design


class Network:
    def __init__(self, records):
        self.ports = ()  # of the servers that the balancer believes are up
        self.is_calm = True
        self.is_closed = False  # the run was interrupted, so nobody need retry
        self._note = records.happenings.append
        self._open, self._watched, self._wanting_calm = set(), [], set()

    def watch(self):
        """A list of the attempts that are under way, to which later ones are added until the next call."""
        self._watched = list(self._open)
        return self._watched

    @contextmanager
    def keeping_calm(self):
        """Put off the next fault, since a kill would hide a stream that is stuck."""
        self._wanting_calm.add(token := object())
        try:
            yield
        finally:
            self._wanting_calm.remove(token)

    @contextmanager
    def disturbed(self):
        """The block in which a fault lasts. It waits for those who are keeping calm now, and not for later ones."""
        waiting = self._wanting_calm.copy()
        while waiting := waiting & self._wanting_calm.copy():
            time.sleep(0.01)
        self.is_calm = False
        try:
            yield
        finally:
            self.is_calm = True

    def connect(self, random):
        if not (ports := self.ports):
            raise ConnectionRefusedError("no server is up")
        return http.client.HTTPConnection("127.0.0.1", random.choice(ports), timeout=60)

    def call(self, random, method, path, token=None, body=None):
        """The first answer that is not 503, as (when it was asked for, status, body)."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        if method == "POST":
            headers |= {"Idempotency-Key": str(uuid.uuid4()), "Content-Type": "application/json"}
        request = (method, path, None if body is None else json.dumps(body), headers)
        give_up, is_new_write = time.monotonic() + GIVE_UP_SECONDS, method == "POST"
        while (asked := time.monotonic()) < give_up and not self.is_closed:
            if self.ports:
                try:
                    connection = self.connect(random)
                    attempt = Attempt(method, path, connection.port, is_new_write)
                    with closing(connection), self._noting(attempt):
                        answer = self._send(random, connection, request, attempt)
                    if answer:
                        return asked, *answer
                except (OSError, http.client.HTTPException):
                    self._note("requests cut off by a kill")
                is_new_write = False
            time.sleep(random.uniform(0.02, 0.2))
        raise GaveUp(f"{method} {path} had no answer for {GIVE_UP_SECONDS} s")

    @contextmanager
    def _noting(self, attempt):
        self._open.add(attempt)
        self._watched.append(attempt)
        try:
            yield attempt
        finally:
            attempt.is_over = True
            self._open.remove(attempt)

    def _send(self, random, connection, request, attempt):
        fate = random.random() if attempt.method == "POST" else 1
        with closing(self.connect(random)) as twin:
            connection.request(*request)
            if fate < DROPPED_REPLIES:
                self._note("replies dropped")
                if random.random() < 0.5:  # otherwise it hangs up while the server is still at work
                    self._is_answered(connection)
                return None
            if fate < DROPPED_REPLIES + DOUBLED_REQUESTS:
                self._note("requests sent twice at once")
                with suppress(OSError):
                    twin.request(*request)
            if random.random() < IMPATIENT_REQUESTS and not self._is_answered(connection):
                self._note("requests abandoned on a server that was dropped")
                attempt.is_abandoned = True
                return None
            with connection.getresponse() as response:
                text = response.read()
        attempt.status = response.status
        if response.status == 503 and response.getheader("Retry-After"):
            self._note("answers of 503")
            return None
        return response.status, json.loads(text)

    def _is_answered(self, connection):
        """Wait until the reply begins, or the balancer drops the server."""
        (replies := select.poll()).register(connection.sock, select.POLLIN)
        give_up = time.monotonic() + connection.timeout
        while not replies.poll(200):
            if connection.port not in self.ports or time.monotonic() > give_up:
                return False
        return True
