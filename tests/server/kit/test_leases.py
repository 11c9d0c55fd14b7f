"""Background work is done by one process, and taken over when that one dies. The clock moves only when told to."""

import pytest
from sqlalchemy import insert, select

from app.server.kit.leases.service import Leases
from app.server.kit.leases.tables import LEASES
from app.server.sessions.service import SessionCache
from app.server.sessions.tables import OUTBOX, SESSIONS
from app.server.sessions.writing import deadlines
from tests.support.servers import ManualClock, ThreadServer, eventually
from tests.support.table import Table, bearer, ok

TIMED = {"options": {"timers": {"choose": 5}}}


@pytest.fixture
def node(new_database):
    """Starts a node. All share one database and one clock."""
    url, clock = new_database(), ManualClock()
    return lambda: ThreadServer(url, clock=clock, rate_limits="off")


@pytest.fixture
def refused_claims(monkeypatch):
    """The names of the leases that a node has asked for in vain."""
    names, claim = [], Leases._claim

    async def noting(self, wanted, *arguments, **options):
        held = await claim(self, wanted, *arguments, **options)
        names.extend(set(wanted) - held)
        return held

    monkeypatch.setattr(Leases, "_claim", noting)
    return names


def column(server, of):
    return server.transaction(lambda connection: connection.scalars(select(of)).all())


def nothing_is_due(server):
    return min(column(server, SESSIONS.c.due_at)) > server.clock.now()


def loaded_by(server, tables):
    return {table.id for table in tables if server.service(SessionCache).known(table.id)}


def leave_to_a_dead_holder(server, name, milliseconds):
    row = {"name": name, "holder": "dead", "expires_at": server.clock.now() + milliseconds}
    server.transaction(lambda connection: connection.execute(insert(LEASES), row), writing=True)


def test_the_node_that_has_the_sessions_in_memory_goes_first(node, monkeypatch):
    monkeypatch.setattr(deadlines, "_WAIT_FOR_OTHERS_MS", 3_600_000)  # however slow this machine is
    with node() as busy, node() as idle:
        tables = [Table(busy, "one-word", 3, **TIMED) for _ in range(20)]
        busy.clock.advance(5)
        eventually(lambda: nothing_is_due(busy))
        assert loaded_by(idle, tables) == set()
        eventually(lambda: column(busy, LEASES.c.name) == [])


def test_each_due_session_of_a_node_that_has_gone_is_loaded_by_one_other(node):
    with node() as gone:
        tables = [Table(gone, "one-word", 3, **TIMED) for _ in range(20)]
    with node() as a, node() as b:
        a.clock.advance(5)
        eventually(lambda: nothing_is_due(a))
        assert sorted([*loaded_by(a, tables), *loaded_by(b, tables)]) == sorted(table.id for table in tables)


@pytest.mark.parametrize("ahead_ms", [0, 86_400_000], ids=["same clock", "a clock that was a day ahead"])
def test_a_dead_holders_deadline_is_taken_over(node, refused_claims, ahead_ms):
    with node() as server:
        table = Table(server, "one-word", 3, **TIMED)
        leave_to_a_dead_holder(server, table.id, 5000 + deadlines._LEASE_MS + ahead_ms)
        server.clock.advance(5)
        if not ahead_ms:
            eventually(lambda: refused_claims.count(table.id) > 1)
            assert not nothing_is_due(server)
            server.clock.advance(deadlines._LEASE_MS / 1000)
        eventually(lambda: nothing_is_due(server))


def test_a_locked_lease_delays_no_deadline(url):
    with ThreadServer(url, rate_limits="off") as server:
        frozen, _ = (Table(server, "one-word", 3, **TIMED) for _ in range(2))

        def while_claiming(connection):
            connection.execute(insert(LEASES), {"name": frozen.id, "holder": "frozen", "expires_at": 0})
            server.clock.advance(5)
            eventually(lambda: nothing_is_due(server), seconds=10)  # PostgreSQL ends this transaction after 15

        server.transaction(while_claiming, writing=True)


def test_a_dead_holders_match_is_taken_over(node, refused_claims):
    request = {"game": "suit-quiz", "games": 1, "players": [{"name": "late"}], "start_within": 5}
    with node() as first:
        match = ok(first.http.post("/v1/matches", json=request), 201)["match"]
    first.clock.advance(5)
    leave_to_a_dead_holder(first, match["id"], 1000)
    with node() as second:
        eventually(lambda: refused_claims.count(match["id"]) > 1)
        assert column(second, SESSIONS.c.id) == []
        second.clock.advance(1)
        eventually(lambda: column(second, SESSIONS.c.match_id) == [match["id"]])


def test_a_dead_holders_outbox_is_taken_over(node, refused_claims):
    with node() as server:
        leave_to_a_dead_holder(server, "outbox", 1000)
        Table(server, "suit-quiz", 1, key=server.new_key())
        eventually(lambda: refused_claims.count("outbox") > 1)
        assert column(server, OUTBOX.c.topic) == ["session.started"]
        server.clock.advance(1)
        eventually(lambda: column(server, OUTBOX.c.topic) == [])


def test_a_purge_is_left_to_the_node_that_is_at_it(node, refused_claims):
    with node() as first:
        key = first.new_key()
        ok(Table(first, "suit-quiz", 1, key=key).post("finish"))
    first.clock.advance(91 * 86_400)
    leave_to_a_dead_holder(first, "purge", 1000)
    with node() as second:
        eventually(lambda: "purge" in refused_claims)
        assert len(ok(second.http.get("/v1/sessions", headers=bearer(key)))["items"]) == 1
        second.clock.advance(60)
        eventually(lambda: column(second, SESSIONS.c.id) == [])
