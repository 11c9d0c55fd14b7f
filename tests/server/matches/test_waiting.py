"""A match that waits for its agents."""

import pytest

from app.client import Client, MatchAgent, OutOfTime
from tests.server.matches.batch import AGENT, SKILLED, Batch, faults, row
from tests.server.site.test_contract import validator
from tests.support.servers import eventually
from tests.support.table import legal_move, ok

DAY = 86_400


def test_it_outlasts_the_move_limit_and_the_idle_time(server):
    match = Batch(server, "suit-quiz", [AGENT, SKILLED], waits_for_agents=True)
    validator("MatchTurns").validate(match.turns())
    ok(match.submit(match.turn(), {"type": "ready"}))
    before = match.turn()
    server.clock.advance(89 * DAY)
    assert match.turn()["cursor"] == before["cursor"]
    standings = match.play()
    assert (standings["finished"], faults(standings)) == (2, {})


def test_one_that_is_abandoned_does_end(sqlite_server):
    match = Batch(sqlite_server, "suit-quiz", [AGENT], 5, waits_for_agents=True)
    ok(match.submit(match.turn(), {"type": "ready"}))
    for _ in range(3):
        session = f"/v1/sessions/{match.turn()['session_id']}"
        sqlite_server.clock.advance(90 * DAY)
        ok(match.get(session))
    assert row(match.standings())["forfeited_in_game"] == 1


def test_players_move_in_a_fixed_order(sqlite_server):
    match = Batch(sqlite_server, "suit-quiz", [AGENT, AGENT, SKILLED], 1, waits_for_agents=True)
    match.turns(1, wait=0)
    turn = match.turn(0)
    while turn["actions"]:
        assert match.turns(1, wait=0)["items"] == []
        turn = ok(match.submit(turn, legal_move(turn)))
    match.play(who=1)
    movers = [move["name"] for move in match.moves("submit")]
    assert movers == sorted(movers, key=["skilled", "Mine", "Mine (2)"].index)


def test_the_client_keeps_the_move_limit(sqlite_server):
    def hangs(turn):
        if turn.phase == "briefing":
            return {"type": "ready"}
        raise OutOfTime("hangs")

    match = Batch(sqlite_server, "suit-quiz", [AGENT], waits_for_agents=True)
    with Client(sqlite_server.url) as client:
        MatchAgent(client, match.id, match.tokens[0]).play(hangs, on_fault=id)
    eventually(lambda: match.turns(wait=0)["forfeited"])
    assert faults(match.standings()) == {"timeouts": 3, "aborted": 2}


def test_a_mistake_that_is_made_again_after_a_kill_counts_once(sqlite_server):
    def killed(fault):
        raise KeyboardInterrupt

    def agent(turn):
        is_first = turn.phase == "question" and turn.view.question.number == 1
        return {"type": "stand"} if is_first else legal_move(turn.model_dump(mode="json"))

    match = Batch(sqlite_server, "suit-quiz", [AGENT], 1, waits_for_agents=True)
    with Client(sqlite_server.url) as client:
        with pytest.raises(KeyboardInterrupt):
            MatchAgent(client, match.id, match.tokens[0]).play(agent, on_fault=killed)
        MatchAgent(client, match.id, match.tokens[0]).play(agent, on_fault=id)
    assert faults(match.standings()) == {"invalid_moves": 1, "skipped_moves": 1}
