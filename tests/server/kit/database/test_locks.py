"""A lock on PostgreSQL delays those who need it, and nobody else."""

import asyncio
from contextlib import closing
from functools import partial

import psycopg
import pytest
from sqlalchemy import text

from app.server.kit.database import Database, Locked
from app.server.sessions import queries
from app.server.sessions.queries.fast_postgres import PostgresFastStore
from app.server.sessions.queries.fast_store import Change, SeatUpdate
from tests.server.kit.database.support import run
from tests.support.servers import ThreadServer
from tests.support.table import Table


@pytest.fixture(scope="module")
def url(new_postgres):
    """A database with two sessions, and no server."""
    with ThreadServer(new_postgres()) as node:
        for _ in range(2):
            Table(node, "suit-quiz", 1)
    return node.database_url


@pytest.fixture
def changes(sql):
    rows = sql("SELECT id, version FROM sessions ORDER BY id")
    return [Change(each, version, seats=[SeatUpdate(0, None, 0, "{}", each, "p1")]) for each, version in rows]


@pytest.fixture
def rival(url):
    with psycopg.connect(url) as connection:
        yield connection


@pytest.fixture
def database(url):
    with closing(Database(url)) as opened:
        yield opened


def on_lane(database, steps):
    async def with_lane():
        fast_store = PostgresFastStore(database, "node")
        try:
            return await steps(fast_store)
        finally:
            await fast_store.close()

    return run(with_lane())


def test_a_batch_passes_over_a_locked_session(database, rival, changes, direct_and_pooled):
    rival.execute("SELECT FROM sessions WHERE id = %s FOR UPDATE", [changes[0].session_id])
    assert on_lane(database, lambda fast_store: fast_store.commit(changes)) == {changes[1].session_id}


@pytest.mark.parametrize("lock", ["SELECT FROM players FOR UPDATE", "LOCK moves"])
def test_any_other_lock_rolls_a_batch_back(database, rival, changes, lock, direct_and_pooled):
    async def commit_twice(fast_store):
        with pytest.raises(Locked):
            await fast_store.commit(changes)
        rival.rollback()
        return await fast_store.commit(changes)

    rival.execute(lock)
    assert on_lane(database, commit_twice) == {change.session_id for change in changes}


def test_reads_wait_for_a_locked_table(database, rival, changes, direct_and_pooled):
    async def read(fast_store):
        asyncio.get_running_loop().call_later(0.3, rival.rollback)
        count = database.read(lambda connection: connection.scalar(text("SELECT count(*) FROM sessions")))
        return await asyncio.gather(fast_store.versions([changes[0].session_id]), count)

    rival.execute("LOCK sessions")
    assert on_lane(database, read) == [{changes[0].session_id: changes[0].expected}, 2]


@pytest.mark.parametrize("wait_for_locks", [False, True])
def test_a_write_gives_up_after_one_try_or_at_its_deadline(database, rival, changes, short_deadline, wait_for_locks):
    tries = []

    def work(connection):
        tries.append(connection.scalar(text("SELECT pg_backend_pid()")))
        queries.lock_sessions(connection, [changes[0].session_id])

    rival.execute("SELECT FROM sessions FOR UPDATE")
    with pytest.raises(Locked):
        run(database.write(work, wait_for_locks=wait_for_locks))
    assert (len(tries) > 1, len(set(tries))) == (wait_for_locks, 1)


def test_many_waiters_take_two_threads_and_all_go_on_once_the_row_is_free(database, rival, changes):
    locked, free = (change.session_id for change in changes)
    tried, retrying, at_once = set(), set(), []

    def lock(waiter, connection):
        if waiter in tried:
            retrying.add(waiter)
            at_once.append(len(retrying))
        tried.add(waiter)
        try:
            return list(queries.lock_sessions(connection, [locked]))
        finally:
            retrying.discard(waiter)

    async def crowd():
        waiters = [asyncio.create_task(database.write(partial(lock, number))) for number in range(30)]
        while len(at_once) < 30:
            assert list(await database.write(lambda connection: queries.lock_sessions(connection, [free]))) == [free]
        assert not any(each.done() for each in waiters)
        rival.rollback()
        return await asyncio.gather(*waiters)

    rival.execute("SELECT FROM sessions WHERE id = %s FOR UPDATE", [locked])
    assert run(crowd()) == [[locked]] * 30
    assert max(at_once) <= 2
