"""A row that is locked from outside delays its own table alone."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from app.server.sessions.service import Writer
from tests.server.sessions.nodes.support import is_unavailable, logged
from tests.support.servers import ThreadServer, eventually
from tests.support.table import Table, bearer, fresh_key, ok

LOCKS = {
    "sessions": "SELECT FROM sessions WHERE id = ANY(%s) FOR UPDATE",
    "players": "SELECT FROM players WHERE session_id = ANY(%s) FOR UPDATE",
}


@pytest.fixture(scope="module")
def node(new_postgres):
    with ThreadServer(new_postgres(), rate_limits="off") as running:
        yield running


@pytest.mark.parametrize("rows", LOCKS)
def test_other_tables_play_on_and_the_locked_ones_moves_land_in_order(node, rows):
    locked = [Table(node, "suit-quiz", 2, options={"pace": "together"}) for _ in range(10)]
    steps, writer = {who: locked[0].turn(who)["step"] for who in ("p1", "p2")}, node.service(Writer)
    with ThreadPoolExecutor(11) as pool:
        with psycopg.connect(node.database_url) as psql:
            psql.execute(LOCKS[rows], [[table.id for table in locked]])
            moves = [pool.submit(table.submit, "p1", "ready", step=steps["p1"]) for table in locked]
            eventually(lambda: len(writer._set_aside) == len(locked))  # more than there are threads
            moves.append(pool.submit(locked[0].submit, "p2", "ready", step=steps["p2"]))
            eventually(lambda: writer.queue_length == 1)

            other = Table(node, "suit-quiz", joining="open")
            other.join("Ana")
            ok(other.post("start"))
            assert other.play()["status"] == "finished"
            ok(node.http.get("/readyz"))
            assert not any(move.done() for move in moves)
        assert [move.result().status_code for move in moves] == [200] * 11
    assert [move["player_id"] for move in logged(node, locked[0], "submit")] == ["p1", "p2"]


def test_a_move_whose_row_stays_locked_gets_503_and_its_retry_lands_once(node, monkeypatch):
    table, key = Table(node, "suit-quiz", 1), fresh_key()
    step = table.turn("p1")["step"]
    with psycopg.connect(node.database_url) as psql, monkeypatch.context() as patch:
        patch.setattr("app.server.kit.database.deadline.DEADLINE_SECONDS", 1)
        psql.execute(LOCKS["sessions"], [[table.id]])
        assert is_unavailable(table.submit("p1", "ready", step=step, headers=key))
    ok(table.submit("p1", "ready", step=step, headers=key))
    assert len(logged(node, table, "submit")) == 1


def test_a_match_whose_row_is_locked_holds_up_no_other(node):
    def create(**body):
        made = ok(node.http.post("/v1/matches", json={"game": "suit-quiz", "games": 20, **body}), 201)
        asked = {"url": f"/v1/matches/{made['match']['id']}", "headers": bearer(made["match_token"])}
        return lambda: ok(node.http.get(**asked))["games_done"]

    create(players=[{"name": "Late"}], start_within=60)
    with psycopg.connect(node.database_url) as psql:
        psql.execute("SELECT FROM matches FOR UPDATE")
        node.clock.advance(61)
        games_done = create(players=[{"bot": "random"}])
        eventually(lambda: games_done() == 20)
