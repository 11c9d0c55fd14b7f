"""Long polls and streams."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.server import main
from app.server.sessions.service import SessionCache
from tests.support.servers import ThreadServer, eventually
from tests.support.table import Table, bearer, ok, refused


def test_a_long_poll_waits_for_this_callers_turn_to_change(server):
    table = Table(server, "suit-quiz", 2, options={"pace": "together"})
    before = table.turn("p1")
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(table.get, "turn", "p1", after=before["cursor"], wait=30)
        eventually(lambda: table.id in server.service(SessionCache).rooms.by_session)
        table.move("p2", "ready")
        unchanged = table.turn("p1")
        assert unchanged["cursor"] == before["cursor"] and unchanged["version"] > before["version"]
        assert not waiting.done()
        table.skip("p1")
        assert ok(waiting.result())["step"] != before["step"]


def test_a_long_poll_answers_at_once_when_behind_and_with_the_same_turn_when_time_is_up(server):
    table = Table(server, "one-word", 3)
    turn = table.turn("p1")
    assert ok(table.get("turn", "p1", after="old", wait=30)) == turn
    assert ok(table.get("turn", "p1", after=turn["cursor"], wait=0.05)) == turn
    refused(table.get("turn", "p1", after="old", wait=31), 422, "invalid_request")


def test_a_stream_gives_the_whole_turn_at_once_and_then_at_each_change(server):
    table = Table(server, "one-word", 3, start=False)
    with table.stream("p1") as turns:
        assert next(turns) == table.turn("p1")
        ok(table.post("start"))
        assert next(turns) == table.turn("p1")
        server.clock.advance(30)
        assert next(turns)["phase"] == "clues"


def test_a_ticket_survives_reconnects_and_only_reads_the_stream(server):
    table = Table(server, "one-word", 3)
    ticket = ok(table.post("stream-tickets", who="p1"), 201)
    for _ in range(2):
        table.skip()
        with server.http.stream("GET", ticket["url"]) as response:
            assert response.headers["content-type"].startswith("text/event-stream")
            assert json.loads(next(response.iter_lines()).removeprefix("data: ")) == table.turn("p1")
    refused(server.http.get(f"/v1/sessions/{table.id}/turn", headers=bearer(ticket["ticket"])), 401, "unauthenticated")
    as_ticket = {"ticket": table.tokens["p1"]}
    refused(server.http.get(f"/v1/sessions/{table.id}/turn/stream", params=as_ticket), 401, "unauthenticated")
    eventually(lambda: table.id not in server.service(SessionCache).rooms.by_session)


def test_an_idle_stream_gets_heartbeats(tmp_path, monkeypatch):
    monkeypatch.setattr(main, "HEARTBEAT_SECONDS", 0.02)
    with ThreadServer(f"sqlite:///{tmp_path}/parlour.db") as server:
        table = Table(server, "one-word")
        with server.http.stream("GET", ok(table.post("stream-tickets"), 201)["url"]) as response:
            lines = filter(None, response.iter_lines())
            assert (next(lines)[:5], next(lines)) == ("data:", ": heartbeat")


@pytest.mark.parametrize("listener", ["p1", "p2"])
def test_a_turn_is_the_same_whoever_else_listens(server, listener):
    table = Table(server, "suit-quiz", 2, options={"scoreboard": "private"})
    alone = {who: table.turn(who) for who in ("p1", "p2")}
    assert [turn["phase"] for turn in alone.values()] == ["briefing", "waiting"]
    with table.stream(listener) as turns:
        assert next(turns) == alone[listener]
        assert {who: table.turn(who) for who in alone} == alone
