"""What only a database server can do wrong: hang up, go away, deadlock, or tell another time."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime
from types import SimpleNamespace

import psycopg
import pytest

from app.engine.errors import Unavailable
from app.server import main
from app.server.kit import clock
from app.server.kit.database import locks, postgres
from app.server.kit.database import transactions as database
from app.server.sessions import queries
from app.server.sessions.queries import fast_postgres
from app.server.sessions.service import SessionCache
from tests.server.sessions.nodes.support import is_unavailable, logged, through
from tests.support.servers import ThreadServer, eventually
from tests.support.table import Table, bearer, fresh_key, ok

OTHERS = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"


def hang_up(sql):
    sql(f"SELECT pg_terminate_backend(pid, 10000) {OTHERS} AND backend_type = 'client backend'")


def wakes(listening, moving, before_the_move=lambda: None):
    table = Table(listening, "suit-quiz", 1)
    cursor = table.turn("p1")["cursor"]
    with ThreadPoolExecutor(1) as pool:
        poll = pool.submit(table.get, "turn", "p1", after=cursor, wait=20)
        eventually(lambda: table.id in listening.service(SessionCache).rooms.by_session)
        before_the_move()
        moved = through(moving, table).move("p1", "ready")
        return ok(poll.result()) == moved


def test_listening_and_writing_go_on_after_the_database_hangs_up(url, sql, monkeypatch):
    monkeypatch.setattr(main, "_BACKSTOP_SECONDS", 3600)
    monkeypatch.setattr(main, "SWEEP_SECONDS", 3600)  # so that every connection is idle
    with ThreadServer(url) as a, ThreadServer(url, clock=a.clock) as b:
        assert wakes(a, b)
        assert wakes(a, b, lambda: hang_up(sql))
        eventually(lambda: sql(f"SELECT count(*) {OTHERS} AND query LIKE 'LISTEN%'").fetchone() == (2,))
        assert wakes(a, b)


def test_the_backstop_wakes_a_listener_that_hears_nothing(url, monkeypatch):
    monkeypatch.setattr(fast_postgres.PostgresFastStore, "watch", lambda self, on_change: asyncio.sleep(3600))
    with ThreadServer(url) as a, ThreadServer(url, clock=a.clock) as b:
        assert wakes(a, b)


def test_a_database_that_is_away_gives_503_on_every_route_and_loses_nothing(cluster, url, sql):
    with ThreadServer(url) as node, psycopg.connect(cluster.url("postgres"), autocommit=True) as admin:
        key = node.new_key()
        table, admit = Table(node, "suit-quiz", 1), f"ALTER DATABASE {url.rpartition('/')[2]} ALLOW_CONNECTIONS"
        move = {"step": table.turn("p1")["step"], "headers": fresh_key()}
        admin.execute(f"{admit} false")
        hang_up(sql)

        replies = [
            table.submit("p1", "ready", **move),
            *(table.get(path) for path in ("", "turn", "turn/stream", "scores", "events", "results", "replay")),
            *(table.post(path) for path in ("pause", "finish", "rematch", "stream-tickets", "players/p1/token")),
            table.call("DELETE"),
            node.http.get("/readyz"),
            node.http.get("/v1/me", headers=bearer(table.tokens["p1"])),
            *(node.http.get(f"/v1/{path}", headers=bearer(key)) for path in ("sessions", "packs")),
            node.http.post("/v1/sessions", json={"game": "one-word"}),
            node.http.post("/v1/join", json={"code": table.code, "name": "Ana"}),
        ]
        assert [(reply.url.path, reply.status_code) for reply in replies if not is_unavailable(reply)] == []

        admin.execute(f"{admit} true")
        assert ok(table.submit("p1", "ready", **move))["actions"] == ["answer"]
        assert len(logged(node, table, "submit")) == 1


def test_the_error_of_a_full_disk_gives_503_and_the_move_can_be_retried(url, sql):
    with ThreadServer(url) as node:
        table, key = Table(node, "suit-quiz", 1), fresh_key()
        before = table.turn("p1")
        sql("CREATE FUNCTION no_space() RETURNS trigger AS 'BEGIN RAISE disk_full; END' LANGUAGE plpgsql")
        sql("CREATE TRIGGER no_space AFTER INSERT ON moves FOR EACH ROW EXECUTE FUNCTION no_space()")

        assert is_unavailable(table.submit("p1", "ready", headers=key))
        assert is_unavailable(table.post("players", {"name": "Ben"}))
        assert table.turn("p1") == before

        sql("DROP TRIGGER no_space ON moves")
        assert ok(table.submit("p1", "ready", headers=key))["version"] == before["version"] + 1


def test_a_node_with_a_wrong_clock_keeps_the_databases_time(url, sql, monkeypatch):
    with ThreadServer(url, clock=clock.Clock()) as right:
        table = Table(right, "one-word", 3, options={"timers": {"choose": 3000}})
        before = table.turn()
        monkeypatch.setattr(clock, "time", SimpleNamespace(time=lambda: time.time() + 86_400, monotonic=time.monotonic))
        with ThreadServer(url, clock=clock.Clock()) as a_day_ahead:
            after = through(a_day_ahead, table).turn()

    assert after | {"server_time": None} == before | {"server_time": None}
    assert datetime.fromisoformat(after["server_time"]) < datetime.fromisoformat(before["deadline"])


def test_a_node_that_freezes_with_a_lock_does_not_keep_it(url, monkeypatch):
    with ThreadServer(url) as node, closing(database.Database(url)) as frozen:
        table = Table(node, "suit-quiz", 1)
        monkeypatch.setattr(database, "ABANDONED_SECONDS", 0.5)
        with pytest.raises(Unavailable), frozen.transaction(writing=True) as connection:
            queries.lock_sessions(connection, [table.id])
            assert table.move("p1", "ready")["actions"] == ["answer"]


def finished_with_rematch(node, table=None):
    table = table or Table(node, "suit-quiz", 2)
    ok(table.post("abort"))
    rematch = through(node, table)
    rematch.id = ok(table.post("rematch"), 201)["id"]
    return table, rematch


@pytest.fixture
def long_lock_waits(monkeypatch):
    """A transaction keeps its locks while it waits for another, for long enough that a test can arrange a race."""
    monkeypatch.setattr(locks, "LOCK_TIMEOUT_MS", 30_000)


def waiting_for_locks(sql, count):
    eventually(lambda: sql(f"SELECT count(*) {OTHERS} AND wait_event_type = 'Lock'").fetchone() == (count,))


def test_a_deadlock_is_not_the_callers_problem(url, sql, long_lock_waits):
    with ThreadServer(url) as node, ThreadPoolExecutor(1) as pool, psycopg.connect(url) as rival:
        old, new = finished_with_rematch(node)
        rival.execute("SET deadlock_timeout = '1min'")  # so that the node is the one that loses
        rival.execute("SELECT FROM sessions WHERE id = %s FOR UPDATE", [old.id])
        kick = pool.submit(new.call, "DELETE", "players/p1")
        waiting_for_locks(sql, 1)
        rival.execute("SELECT FROM sessions WHERE id = %s FOR UPDATE", [new.id])
        rival.commit()

        ok(kick.result(), 204)
        assert [table.get("turn", "p1").status_code for table in (old, new)] == [401, 401]


def test_a_token_dies_in_a_rematch_that_is_made_at_the_same_moment(url, sql, long_lock_waits):
    with ThreadServer(url) as a, ThreadServer(url, clock=a.clock) as b, ThreadPoolExecutor(2) as pool:
        first, second = finished_with_rematch(a)
        ok(second.post("abort"))
        with psycopg.connect(url) as slow:
            slow.execute("LOCK session_contents IN SHARE MODE")
            rematch = pool.submit(second.post, "rematch")
            waiting_for_locks(sql, 1)
            replaced = pool.submit(through(b, first).post, "players/p1/token")
            waiting_for_locks(sql, 2)

        ok(replaced.result(), 201)
        third = through(a, second)
        third.id = ok(rematch.result(), 201)["id"]
        assert [table.get("turn", "p1").status_code for table in (first, second, third)] == [401] * 3


def test_a_move_scans_no_table_that_has_grown_since_its_plan_was_made(url, sql, monkeypatch):
    def rows_scanned():
        """A connection reports its counts when it ends."""
        hang_up(sql)
        return sql("SELECT seq_tup_read FROM pg_stat_user_tables WHERE relname = 'players'").fetchone()[0]

    with ThreadServer(url) as node:
        table = Table(node, "suit-quiz", 20, options={"pace": "together"})
        sql("ALTER TABLE players SET (autovacuum_enabled = false)")
        sql("ANALYZE")
        for who in table.players[:-1]:
            table.move(who, "ready")
        sql(
            "INSERT INTO players SELECT session_id, 'copy' || n, n, 0, name, NULL, NULL, NULL, state "
            "FROM players, generate_series(1, 30000) n WHERE id = 'p1'"
        )
        monkeypatch.setattr(postgres, "_REPLAN_SECONDS", 0)
        table.move("p20", "ready")
    assert rows_scanned() < 30_000
