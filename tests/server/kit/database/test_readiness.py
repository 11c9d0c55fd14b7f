"""`/readyz` fails while moves cannot be stored, and recovers by itself. Stalls are in test_stalls.py."""

import psycopg

from app.server.kit.database.sqlite import connect_sqlite
from app.server.site import readiness
from tests.server.kit.database.support import is_ready
from tests.server.sessions.nodes.support import is_unavailable, logged
from tests.support import postgres
from tests.support.servers import ThreadServer, eventually
from tests.support.table import Table, fresh_key, ok


def test_a_flood_of_probes_is_one_write_and_leaves_no_row(url, sql, monkeypatch):
    monkeypatch.setattr(readiness, "_REUSE_SECONDS", 3600)
    sql("CREATE SEQUENCE writes")
    sql("ALTER TABLE receipts ADD number int DEFAULT nextval('writes')")
    with ThreadServer(url) as node:
        assert all(is_ready(node) for _ in range(50))
    assert sql("SELECT nextval('writes') - 1, (SELECT count(*) FROM receipts)").fetchone() == (1, 0)


def test_locked_rows_leave_a_node_ready_and_a_locked_table_does_not(url, brisk_readiness, direct_and_pooled):
    with ThreadServer(url) as node, psycopg.connect(url) as rival:
        ok(Table(node, "suit-quiz", 1).submit("p1", "ready", headers=fresh_key()))
        for table in ("sessions", "players", "receipts"):
            rival.execute(f"SELECT FROM {table} FOR UPDATE")
        eventually(lambda: is_ready(node))
        rival.execute("LOCK moves IN SHARE MODE")
        assert not is_ready(node)
        rival.rollback()
        eventually(lambda: is_ready(node))


def test_a_move_that_finds_the_disk_full_fails_readiness_for_a_while(url, sql, monkeypatch):
    with ThreadServer(url) as node:
        table = Table(node, "suit-quiz", 1)
        sql("CREATE FUNCTION no_space() RETURNS trigger AS 'BEGIN RAISE disk_full; END' LANGUAGE plpgsql")
        sql("CREATE TRIGGER no_space AFTER INSERT ON moves FOR EACH ROW EXECUTE FUNCTION no_space()")
        assert is_unavailable(table.submit("p1", "ready"))
        assert not is_ready(node)
        monkeypatch.setattr(readiness, "_FULL_SECONDS", 0)
        eventually(lambda: is_ready(node))


def test_a_full_sqlite_file_is_not_ready_although_a_small_row_would_fit(tmp_path, monkeypatch, brisk_readiness):
    connections = []

    def connect(path):
        connections.append(connect_sqlite(path))
        return connections[-1]

    monkeypatch.setattr("app.server.sessions.queries.fast_sqlite.connect_sqlite", connect)
    with ThreadServer(f"sqlite:///{tmp_path}/parlour.db") as node:
        table = Table(node, "suit-quiz", 60, options={"pace": "together", "timers": {"question": None}})
        writer = connections[1]
        writer.execute("PRAGMA max_page_count = 1")  # which keeps the size that it has
        turned_away = next(who for who in table.players if is_unavailable(table.submit(who, "ready")))
        assert [is_ready(node) for _ in range(3)] == [False] * 3

        writer.execute("PRAGMA max_page_count = 1000000")
        eventually(lambda: is_ready(node))
        ok(table.submit(turned_away, "ready"))


def test_a_node_follows_a_failover_and_is_not_ready_in_between(cluster, brisk_readiness):
    """The old primary stays up and keeps its connections, and only refuses writes."""
    with postgres.Cluster() as old, postgres.Cluster(standby_of=old) as new:
        name = old.new_database().rpartition("/")[2]
        url = f"postgresql://parlour@127.0.0.1:{old.port},127.0.0.1:{new.port}/{name}"
        with ThreadServer(url) as node, psycopg.connect(old.url("postgres"), autocommit=True) as admin:
            table = Table(node, "suit-quiz", 2, options={"pace": "together"})
            table.move("p1", "ready")
            admin.execute("ALTER SYSTEM SET default_transaction_read_only = on")
            admin.execute("SELECT pg_reload_conf()")
            eventually(lambda: not is_ready(node))
            assert is_unavailable(node.http.post("/v1/sessions", json={"game": "one-word"}))

            (written,) = admin.execute("SELECT pg_current_wal_lsn()").fetchone()
            caught_up = "SELECT 1 FROM pg_stat_replication WHERE flush_lsn >= %s"
            eventually(lambda: admin.execute(caught_up, [written]).fetchone())
            new.promote()
            eventually(lambda: is_ready(node))

            table.move("p2", "ready")
            made = [Table(node, "suit-quiz", 1) for _ in range(10)]
            assert [each.turn("p1")["actions"] for each in made] == [["ready"]] * 10  # readers have moved too
        assert [move["player_id"] for move in logged(node, table, "submit")] == ["p1", "p2"]
