"""One move's or one session's trouble stays its own, and a commit in doubt has one effect."""

import pytest
from sqlalchemy import select, update

from app.engine.errors import Unavailable
from app.games.registry import GAMES
from app.server.packs import languages
from app.server.sessions.service import FastStore, SessionCache
from app.server.sessions.tables import PLAYERS, SESSIONS
from tests.fourth_game import LowestNumber
from tests.server.sessions.nodes.support import in_one_batch, is_unavailable, logged, through
from tests.support.servers import ManualClock, ThreadServer, eventually
from tests.support.table import Table, fresh_key, ok, refused

CRASH, EMPTY_SEARCH = 8, 9


class Faulty(LowestNumber):
    def apply(self, state, actor, action, ctx):
        if action.number == CRASH:
            raise ZeroDivisionError
        if action.number == EMPTY_SEARCH:
            next(iter(()))
        return super().apply(state, actor, action, ctx)


@pytest.fixture(scope="module")
def node(new_database):
    with ThreadServer(new_database(), games=(*GAMES, Faulty()), rate_limits="off") as running:
        yield running


def bid(table, who, number):
    step = table.turn(who)["step"]
    return lambda: table.submit(who, "bid", step=step, number=number, headers={"Connection": "close"})


def bids(node, table):
    return [(move["player_id"], move["action"]["number"]) for move in logged(node, table, "submit")]


@pytest.mark.parametrize("number", [CRASH, EMPTY_SEARCH])
def test_a_crashing_move_affects_no_other_in_its_batch(node, number):
    one, other = (Table(node, "lowest-number", 3) for _ in range(2))

    replies = in_one_batch(node, bid(one, "p1", 1), bid(one, "p2", number), bid(one, "p3", 3), bid(other, "p1", 4))

    assert [reply.status_code for reply in replies] == [200, 500, 200, 200]
    assert (bids(node, one), bids(node, other)) == ([("p1", 1), ("p3", 3)], [("p1", 4)])
    assert one.turn()["waiting_for"] == ["p2"]


def test_a_row_that_the_database_cannot_hold_fails_its_own_session_alone(node):
    full, other = (Table(node, "lowest-number", 2) for _ in range(2))
    at_the_limit = update(SESSIONS).where(SESSIONS.c.id == full.id).values(version=2**63 - 1)
    node.transaction(lambda connection: connection.execute(at_the_limit), writing=True)

    replies = in_one_batch(node, bid(other, "p1", 1), bid(full, "p1", 2), bid(other, "p2", 3))

    assert [reply.status_code for reply in replies] == [200, 500, 200]
    assert (bids(node, full), bids(node, other)) == ([], [("p1", 1), ("p2", 3)])
    ok(full.call("DELETE"), 204)


def test_a_stored_move_is_acknowledged_even_if_an_observer_fails(node, monkeypatch):
    table = Table(node, "lowest-number", 2)
    monkeypatch.setattr(node.service(SessionCache), "observers", [lambda live: 1 / 0])
    assert table.move("p1", "bid", number=1)["waiting_for"] == ["p2"]


@pytest.mark.parametrize("landed", [True, False])
def test_a_commit_in_doubt_gives_503_and_its_retry_has_one_effect(node, monkeypatch, landed):
    table, fast_store, key = Table(node, "lowest-number", 2), node.service(FastStore), fresh_key()
    commit, step = fast_store.commit, table.turn("p1")["step"]

    async def lose_the_answer(changes):
        await commit(changes if landed else [])
        raise Unavailable("The connection was lost.")

    with monkeypatch.context() as patch:
        patch.setattr(fast_store, "commit", lose_the_answer)
        assert is_unavailable(table.submit("p1", "bid", step=step, number=5, headers=key))
    assert len(bids(node, table)) == landed

    assert ok(table.submit("p1", "bid", step=step, number=5, headers=key))["view"]["own_bid"] == 5
    assert bids(node, table) == [("p1", 5)]


def test_a_language_that_failed_to_load_is_tried_again(node, monkeypatch):
    request = {"json": {"game": "one-word", "language": "it"}, "headers": {"Connection": "close"}}
    english = languages.load_language("en")
    monkeypatch.setattr(languages, "load_language", lambda code: 1 / 0)
    assert node.http.post("/v1/sessions", **request).status_code == 500
    monkeypatch.setattr(languages, "load_language", lambda code: english)
    ok(node.http.post("/v1/sessions", **request), 201)


def test_unreadable_sessions_leave_the_others_unharmed_and_can_be_deleted(new_database):
    damages = [
        (SESSIONS.c.id, {"state": '{"format": 1, "head'}),
        (SESSIONS.c.id, {"config": "[]"}),
        (PLAYERS.c.session_id, {"state": "null"}),
    ]
    with ThreadServer(new_database()) as first:
        key = first.new_key()
        *damaged, sound = (Table(first, "suit-quiz", 1, key=key) for _ in range(len(damages) + 1))
    for table, (column, values) in zip(damaged, damages, strict=True):
        statement = update(column.table).where(column == table.id).values(values)
        first.transaction(lambda connection, statement=statement: connection.execute(statement), writing=True)

    with ThreadServer(first.database_url, clock=first.clock) as node:
        node.clock.advance(3600)
        due = select(SESSIONS.c.id).where(SESSIONS.c.due_at <= node.clock.now())
        eventually(lambda: not node.transaction(lambda connection: connection.scalars(due).all()))

        assert len(logged(node, sound, "timeout")) == 1
        assert through(node, sound).play()["status"] == "finished"
        listed = ok(node.http.get("/v1/sessions", headers={"Authorization": f"Bearer {key}"}))["items"]
        assert [each["id"] for each in listed] == [sound.id]
        for table in (through(node, each) for each in damaged):
            refused(table.get("turn", "p1"), 500, "session_damaged")
            refused(table.call("DELETE", who="p1"), 403, "forbidden")
            ok(table.call("DELETE"), 204)
            refused(table.get(), 404, "not_found")


def test_a_node_whose_clock_is_behind_never_moves_a_games_time_back(node):
    slow = ManualClock()
    slow.advance(-600)
    table = Table(node, "suit-quiz", 1)
    deadline = table.move("p1", "ready")["deadline"]
    with ThreadServer(node.database_url, clock=slow) as behind:
        assert through(behind, table).move("p1", "answer", option=0)["deadline"] == deadline
    times = [event["at"] for event in table.events()]
    assert times == sorted(times)
    assert table.turn("p1")["view"]["question"]["number"] == 2
