"""Deadlines, pauses and restarts, on a clock that the test moves."""

import pytest
from sqlalchemy import select

from app.server.sessions.tables import SESSIONS
from tests.support.lesson import in_seconds
from tests.support.servers import ThreadServer, eventually
from tests.support.table import Table, ok, refused

GAMES = [("one-word", 3), ("bowl-memory", 2), ("suit-quiz", 2)]


def stored_version(server, table):
    return server.transaction(lambda c: c.scalar(select(SESSIONS.c.version).where(SESSIONS.c.id == table.id)))


@pytest.mark.parametrize(("game", "players"), GAMES)
def test_a_deadline_passes_with_no_traffic_and_an_outage_costs_one_step(server, game, players):
    table = Table(server, game, players)
    before = table.turn()

    server.clock.advance(3600)
    eventually(lambda: stored_version(server, table) > before["version"])

    after = table.turn()
    assert (after["version"], after["status"]) == (before["version"] + 1, "playing")
    assert after["step"] != before["step"] and after["deadline"] > after["server_time"]


def test_a_move_lands_until_its_deadline_and_not_after(server):
    table = Table(server, "suit-quiz", 1)
    turn = table.move("p1", "ready")
    assert turn["deadline"] == in_seconds(server, 30)
    server.clock.advance(29.999)
    turn = table.move("p1", "answer", step=turn["step"], option=0)
    server.clock.advance(30)
    refused(table.submit("p1", "answer", step=turn["step"], option=0), 409, "step_closed")
    assert table.turn("p1")["view"]["question"]["number"] == 3


def test_a_pause_stops_the_clock_and_covers_the_bowl(server):
    table = Table(server, "bowl-memory", 2, options={"pick": False})
    server.clock.advance(20)
    paused = ok(table.post("pause"))
    server.clock.advance(500)
    assert (paused["deadline"], table.turn("p2")["view"], table.turn("p2")["actions"]) == (None, {"kind": "paused"}, [])

    resumed = ok(table.post("resume"))

    assert (resumed["step"], resumed["deadline"]) == (paused["step"], in_seconds(server, 40))


def test_a_null_timer_has_no_deadline_and_skip_does_its_work_once(server):
    table = Table(server, "one-word", 3, options={"timers": {"choose": None}})
    turn = table.turn()
    assert turn["deadline"] is None
    assert table.skip()["deadline"] == in_seconds(server, 90)
    refused(table.post("skip", {"step": turn["step"]}), 409, "step_closed")


def test_a_session_finishes_at_closes_at_and_is_otherwise_aborted_after_an_idle_day(server):
    homework = Table(server, "suit-quiz", 1, options={"pace": "together"}, closes_at=in_seconds(server, 3 * 86400))
    forgotten = Table(server, "one-word")
    server.clock.advance(86399)
    assert forgotten.turn()["status"] == "lobby"
    server.clock.advance(1)
    assert (ok(forgotten.get())["end_reason"], homework.turn()["status"]) == ("idle", "playing")
    server.clock.advance(2 * 86400)
    assert (homework.turn()["status"], ok(homework.get())["end_reason"]) == ("finished", "closed")


def test_taking_closes_at_away_does_not_abort_a_quiet_session(server):
    table = Table(server, "one-word", closes_at=in_seconds(server, 3 * 86400))
    server.clock.advance(2 * 86400)
    assert ok(table.call("PATCH", json={"closes_at": None}))["closes_at"] is None
    assert table.turn()["status"] == "lobby"


def test_every_phase_of_every_game_is_the_same_after_a_restart(new_database):
    url, tables = new_database(), []
    with ThreadServer(url) as first:
        for game, players in GAMES:
            seen = set()

            def is_new(turn, seen=seen):
                return (turn["phase"], turn["view"].get("stage")) not in seen

            while (turn := (table := Table(first, game, players)).play(until=is_new))["status"] == "playing":
                seen.add((turn["phase"], turn["view"].get("stage")))
                tables.append((table, {who: table.turn(who) for who in table.tokens}))
    assert len(tables) >= 16

    with ThreadServer(url, clock=first.clock) as second:
        for table, turns in tables:
            table.server = second
            assert {who: table.turn(who) for who in table.tokens} == turns
        second.clock.advance(301)
        for table, turns in tables:
            eventually(lambda: stored_version(second, table) > turns["host"]["version"])  # noqa: B023


def test_a_session_that_has_left_the_cache_plays_on(new_database):
    with ThreadServer(new_database(), cached_sessions=1, rate_limits="off") as server:
        tables = [Table(server, "suit-quiz", 1) for _ in range(2)]
        for table in tables:
            table.move("p1", "ready", step="p1.1")
        assert [table.play()["status"] for table in tables] == ["finished"] * 2
