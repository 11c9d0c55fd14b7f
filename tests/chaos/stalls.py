"""Faults that last for a while and then end: a frozen process, or locked rows. Each is shown to have bitten."""

import itertools
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple

import psycopg

from tests.chaos.network import Attempt
from tests.chaos.records import Stall
from tests.support.processes import frozen

KINDS = (
    "frozen-server",
    "frozen-lock-holder",
    "frozen-postgresql",
    "session-rows",
    "lesson-rows",
    "lease-rows",
    "write-lock",
)
# Under the 100 ms that a lock is waited for, and so under every lease. Over the leases of 125 ms and 1 s.
# Over the 8 s that an operation may take, and the 15 s after which PostgreSQL ends an idle transaction.
_BRIEF, _MEDIUM, _LONG = (0.03, 0.08), (1.2, 4), (16, 18)
_LENGTHS = (_BRIEF, _BRIEF, _MEDIUM, _MEDIUM, _LONG)
_TRIAL_SECONDS = 0.5
_GIVE_UP_SECONDS = 60

_LOCK_SESSIONS = "SELECT id FROM sessions WHERE ended_at IS NULL AND random() < 0.5 FOR UPDATE SKIP LOCKED"
_LOCK_LESSONS = "SELECT id FROM lessons WHERE ended_at IS NULL FOR UPDATE SKIP LOCKED"
# A lease has a row only while it is held. One that is inserted, and never committed, blocks a claim all the same.
_LOCK_LEASES = """
INSERT INTO leases (name, holder, expires_at)
SELECT id, '', 0 FROM sessions WHERE ended_at IS NULL UNION SELECT id, '', 0 FROM lessons UNION SELECT 'outbox', '', 0
ON CONFLICT (name) DO UPDATE SET holder = '' WHERE false RETURNING name
"""
_WAITING_FOR_US = """
SELECT virtualtransaction FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))
"""
_IDLE_WITH_LOCKS = """
SELECT FROM pg_stat_activity
WHERE state = 'idle in transaction' AND backend_xid IS NOT NULL AND state_change < now() - interval '20 ms'
"""


def kinds_for(database, lessons):
    """The kinds that can be inflicted on a run."""
    if database == "sqlite":
        return ["frozen-server", "frozen-lock-holder", "write-lock"]
    return [kind for kind in KINDS if kind != "write-lock" and (lessons or kind != "lesson-rows")]


def schedule(random, kinds, seconds=None):
    """Yield (kind, seconds) for ever. Each kind comes once in a row of them, and at each length in five rows."""
    while True:
        lengths = {kind: random.sample(_LENGTHS, len(_LENGTHS)) for kind in kinds}
        for _ in _LENGTHS:
            for kind in random.sample(kinds, len(kinds)):
                yield kind, seconds or random.uniform(*lengths[kind].pop())


class Grip(NamedTuple):
    """A fault that is in place: which requests need what it holds, and which transactions are waiting for its locks."""

    is_needed_by: Callable[[Attempt], bool]
    waiters: Callable[[], set[str]] | None = None


class Stalls:
    def __init__(self, url, cluster, servers, network, random):
        self._url, self._cluster, self._servers, self._network, self._random = url, cluster, servers, network, random

    def inflict(self, kind, seconds):
        """Hold a fault for so long. One that nothing runs into at first is let go and tried again."""
        give_up = time.monotonic() + _GIVE_UP_SECONDS
        while True:
            with getattr(self, "_" + kind.replace("-", "_"))() as grip:
                stall = self._hold(kind, grip, seconds)
            if stall.has_bitten or stall.got_through or time.monotonic() > give_up:
                return stall

    def _hold(self, kind, grip, seconds):
        began, held_up, waiters = time.monotonic(), set(), set()
        attempts = self._network.watch()
        while True:
            time.sleep(min(seconds / 4, 0.05))
            waiters |= grip.waiters() if grip.waiters else set()
            lasted = time.monotonic() - began
            needy = list(filter(grip.is_needed_by, attempts))
            held_up.update(each for each in needy if each.is_held_up(min(seconds / 2, 0.25)))
            stall = Stall(
                kind,
                lasted,
                held_up=len(held_up),
                refused=sum(each.status == 503 for each in attempts),
                got_through=sum(each.is_new_write and each.sent_at > began and each.succeeded for each in needy),
                lock_waits=len(waiters) if grip.waiters else None,
            )
            if lasted >= seconds or (lasted >= _TRIAL_SECONDS and not stall.has_bitten):
                return stall

    @contextmanager
    def _frozen_server(self):
        server = self._random.choice(self._servers.running)
        with self._servers.frozen(server):
            yield Grip(lambda attempt: attempt.port == server.port)

    @contextmanager
    def _frozen_lock_holder(self):
        """Freeze servers for a moment at a time, until one is caught in a transaction that writes."""
        give_up = time.monotonic() + _GIVE_UP_SECONDS
        with self._lock_detector() as is_locked:
            for pause in itertools.cycle((0.02, 0.03, 0.05)):
                with self._frozen_server() as grip:
                    if is_locked() and is_locked():
                        yield grip
                        return
                if time.monotonic() > give_up:
                    raise TimeoutError("no server was caught holding a lock")
                time.sleep(pause)

    @contextmanager
    def _lock_detector(self):
        """Gives a function that says whether somebody has sat on a lock for 20 ms."""

        def on_postgres():
            time.sleep(0.02)
            return bool(connection.execute(_IDLE_WITH_LOCKS).fetchall())

        def on_sqlite():
            with suppress(sqlite3.OperationalError), connection:
                return not connection.execute("BEGIN IMMEDIATE")
            return True

        with closing(
            psycopg.connect(self._url, autocommit=True) if self._cluster else self._sqlite(0.02)
        ) as connection:
            yield on_postgres if self._cluster else on_sqlite

    @contextmanager
    def _frozen_postgresql(self):
        with frozen([self._cluster.pid]), frozen(self._cluster.children()):  # first the one that starts the others
            yield Grip(lambda attempt: True)

    def _session_rows(self):
        return self._rows(_LOCK_SESSIONS)

    def _lesson_rows(self):
        return self._rows(_LOCK_LESSONS)

    @contextmanager
    def _lease_rows(self):
        with self._rows(_LOCK_LEASES) as grip:
            yield grip._replace(is_needed_by=lambda attempt: False)  # only background work claims a lease

    @contextmanager
    def _rows(self, lock):
        with closing(psycopg.connect(self._url)) as connection:  # closing rolls back
            locked = {name for (name,) in connection.execute(lock)}
            yield Grip(
                lambda attempt: attempt.method != "GET" and not locked.isdisjoint(attempt.path.split("/")),
                lambda: {waiter for (waiter,) in connection.execute(_WAITING_FOR_US)},
            )

    @contextmanager
    def _write_lock(self):
        with closing(self._sqlite(_GIVE_UP_SECONDS)) as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield Grip(lambda attempt: attempt.method != "GET")

    def _sqlite(self, busy_seconds):
        return sqlite3.connect(self._url.removeprefix("sqlite:///"), timeout=busy_seconds, isolation_level=None)
