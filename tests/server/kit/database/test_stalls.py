"""Whatever stalls the database, an operation ends at its deadline, and the next one works."""

import asyncio
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import text

from app.engine.errors import Unavailable
from app.server import main
from app.server.kit.database import Database, RolledBack
from app.server.schema import migrate
from app.server.sessions.queries import fast_sqlite
from app.server.sessions.queries.fast_postgres import PostgresFastStore
from tests.server.kit.database.support import OTHERS, Proxy, backends, is_ready, run
from tests.server.sessions.nodes.support import is_unavailable, logged
from tests.server.sessions.nodes.test_postgres import wakes
from tests.support.processes import frozen
from tests.support.servers import ThreadServer, eventually
from tests.support.table import Table, fresh_key, ok

pytestmark = pytest.mark.usefixtures("short_deadline", "brisk_readiness")
NEW_SESSION = {"url": "/v1/sessions", "json": {"game": "one-word"}}


def statement(query):
    return lambda connection: connection.scalar(text(query))


def test_a_frozen_backend_gives_503_and_its_move_has_one_effect(url, sql):
    with ThreadServer(url) as node:
        table = Table(node, "suit-quiz", 2, options={"pace": "together"})
        table.move("p1", "ready")
        move = {"step": table.turn("p2")["step"], "headers": fresh_key()}
        with frozen(writer := backends(sql, "%WITH change%")):
            assert is_unavailable(table.submit("p2", "ready", **move))
            ok(table.submit("p2", "ready", **move))
        eventually(lambda: writer[0] not in backends(sql))  # it has read what it was sent, and found us gone
        assert [each["player_id"] for each in logged(node, table, "submit")] == ["p1", "p2"]


def test_a_frozen_backend_of_the_writer_alone_fails_readiness_until_it_is_replaced(url, sql):
    with ThreadServer(url) as node:
        table = Table(node, "suit-quiz", 2, options={"pace": "together"})
        table.move("p1", "ready")
        with frozen(backends(sql, "%WITH change%")):
            assert not is_ready(node)
            eventually(lambda: is_ready(node))
            table.move("p2", "ready")


def test_a_dead_server_behind_a_proxy_gives_503_until_it_is_back(url, direct_and_pooled):
    with Proxy(url) as proxy, ThreadServer(f"{proxy.url}?connect_timeout=2") as node, ThreadPoolExecutor(12) as pool:
        table = Table(node, "suit-quiz", 1)
        move = {"step": table.turn("p1")["step"], "headers": fresh_key()}
        proxy.silent = True
        replies = [
            pool.submit(table.submit, "p1", "ready", **move),
            pool.submit(table.get, "turn"),
            pool.submit(node.http.get, "/readyz"),
            *(pool.submit(node.http.post, **NEW_SESSION) for _ in range(9)),  # more than there are threads
        ]
        assert [is_unavailable(reply.result(20)) for reply in replies] == [True] * 12

        proxy.silent = False
        eventually(lambda: is_ready(node))
        ok(table.submit("p1", "ready", **move))
        ok(node.http.post(**NEW_SESSION), 201)


def test_a_stall_frees_its_thread_and_drops_its_connection(url, sql):
    threads = []

    def work(connection):
        threads.append(threading.current_thread())
        with frozen([connection.scalar(text("SELECT pg_backend_pid()"))]):
            connection.execute(text("SELECT 1"))

    with closing(Database(url)) as database, pytest.raises(Unavailable):
        run(database.read(work))
    eventually(lambda: not threads[0].is_alive())
    eventually(lambda: sql(f"SELECT count(*) {OTHERS}").fetchone() == (0,))


def test_a_commit_whose_answer_is_lost_is_neither_acknowledged_nor_run_again(url, sql):
    sql("CREATE TABLE marks (n int)")
    with Proxy(url) as proxy, closing(Database(proxy.url)) as database:
        proxy.silent_after = b"COMMIT\0"
        with pytest.raises(Unavailable) as raised:
            run(database.write(statement("INSERT INTO marks VALUES (1) RETURNING n")))
    assert not isinstance(raised.value, RolledBack)
    assert sql("SELECT count(*) FROM marks").fetchone() == (1,)


def test_the_deadline_is_for_all_statements_together_and_commands_have_none(url):
    def slow(connection):
        return [connection.scalar(text("SELECT 1 FROM pg_sleep(0.5)")) for _ in range(3)]

    with closing(Database(url)) as database:
        with pytest.raises(Unavailable):
            run(database.write(slow))
        run(database.write(statement("SELECT 1")))
        with database.transaction(writing=True) as connection:
            assert slow(connection) == [1, 1, 1]
            assert (
                connection.scalar(text("SHOW lock_timeout")) == connection.scalar(text("SHOW statement_timeout")) == "0"
            )


def test_our_own_time_between_statements_is_no_stall(new_database):
    def think(connection):
        connection.execute(text("SELECT 1"))
        time.sleep(1.4)
        return connection.scalar(text("SELECT 2" if database.path else "SELECT 2 FROM pg_sleep(0.25)"))

    with closing(Database(new_database())) as database:
        assert run(database.write(think)) == 2


def test_a_wait_for_a_thread_or_the_write_lock_ends_and_its_work_never_runs(new_database):
    release, ran = threading.Event(), []

    async def crowd(database):
        readers = 8 if database.path else 7  # on SQLite the write has a thread of its own
        busy = [
            database.write(lambda _: release.wait(20)),
            *(database.read(lambda _: release.wait(20)) for _ in range(readers)),
        ]
        tasks = [asyncio.create_task(each) for each in busy]
        late = await asyncio.gather(database.read(ran.append), database.write(ran.append), return_exceptions=True)
        release.set()
        assert await asyncio.gather(*tasks) == [True] * len(busy)
        return [type(each) for each in late]

    with closing(Database(new_database())) as database:
        assert run(crowd(database)) == [Unavailable, Unavailable]
    assert ran == []


def test_listening_goes_on_after_its_backend_freezes(url, sql, monkeypatch):
    monkeypatch.setattr(main, "_BACKSTOP_SECONDS", 3600)
    with ThreadServer(url) as a, frozen(backends(sql, "LISTEN%")), ThreadServer(url, clock=a.clock) as b:
        assert wakes(a, b)


def test_a_lane_is_cancelled_and_closed_without_a_word_from_the_server(url, monkeypatch, direct_and_pooled):
    monkeypatch.setattr("app.server.kit.database.deadline.DEADLINE_SECONDS", 3600)

    async def close_while_asking(proxy, database):
        fast_store = PostgresFastStore(database, "node")
        await fast_store.time()
        proxy.silent = True
        tasks = [
            asyncio.create_task(each) for each in (fast_store.time(), fast_store.commit([]), fast_store.watch(print))
        ]
        await asyncio.sleep(0.05)
        for task in tasks:
            task.cancel()
        for _ in range(10):  # turns of the loop, which are too few for any timeout
            await asyncio.sleep(0)
        assert all(task.cancelled() for task in tasks)
        await fast_store.close()
        return len(asyncio.all_tasks())

    with Proxy(url) as proxy, closing(Database(proxy.url)) as database:
        assert asyncio.run(close_while_asking(proxy, database)) == 1


def test_a_silent_host_leaves_time_for_the_next(url, monkeypatch):
    monkeypatch.setattr("app.server.kit.database.deadline.DEADLINE_SECONDS", 4.5)
    with Proxy(url) as proxy:
        proxy.silent = True
        both = proxy.url.rpartition("/")[0] + "," + url.rpartition("@")[2]

        async def ask(database):
            fast_store = PostgresFastStore(database, "node")
            try:
                return await asyncio.gather(
                    fast_store.poll("SELECT 1 FROM outbox"), database.read(statement("SELECT 1"))
                )
            finally:
                await fast_store.close()

        with closing(Database(both)) as database:
            assert run(ask(database)) == [[], 1]


def test_another_process_that_keeps_sqlites_lock_gives_503_and_fails_readiness(tmp_path):
    with ThreadServer(f"sqlite:///{tmp_path}/parlour.db") as node, ThreadPoolExecutor(3) as pool:
        table = Table(node, "suit-quiz", 1)
        move = {"step": table.turn("p1")["step"], "headers": fresh_key()}
        with closing(sqlite3.connect(tmp_path / "parlour.db", isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            replies = [
                pool.submit(table.submit, "p1", "ready", **move),
                pool.submit(node.http.post, **NEW_SESSION),
                pool.submit(node.http.get, "/readyz"),
            ]
            assert [is_unavailable(reply.result(8)) for reply in replies] == [True] * 3
            assert table.turn("p1")["actions"] == ["ready"]
        eventually(lambda: is_ready(node))
        ok(table.submit("p1", "ready", **move))


def test_a_commit_that_hangs_on_sqlite_frees_its_caller_and_keeps_its_connection_to_itself(tmp_path, monkeypatch):
    disk = threading.Event()

    class SlowDisk(sqlite3.Connection):
        def commit(self):
            disk.wait(20)
            super().commit()

    def connect(path):
        return sqlite3.connect(path, isolation_level=None, check_same_thread=False, factory=SlowDisk)

    async def write_thrice(database):
        fast_store = fast_sqlite.SqliteFastStore(database)
        stalled = await asyncio.gather(fast_store.probe(""), fast_store.probe(""), return_exceptions=True)
        assert [type(each) for each in stalled] == [Unavailable, Unavailable]
        disk.set()
        await fast_store.probe("")
        await fast_store.close()

    monkeypatch.setattr(fast_sqlite, "connect_sqlite", connect)
    with closing(Database(f"sqlite:///{tmp_path}/parlour.db")) as database:
        migrate(database)
        run(write_thrice(database))
