"""Outside agents: their turns, the move limit, forfeits and invalid moves."""

from concurrent.futures import ThreadPoolExecutor

from app.client import Client
from app.client.matches import Match
from tests.server.matches.batch import AGENT, RANDOM, SKILLED, Batch, faults, row
from tests.server.site.test_contract import validator
from tests.support.servers import eventually
from tests.support.table import fresh_key, legal_move, ok, refused

CARDS = {"variant": "cards"}


def sleep_through(match, turn, seconds=30):
    match.server.clock.advance(seconds)
    assert ok(match.get(f"/v1/sessions/{turn['session_id']}/turn", 0))["step"] != turn["step"]


def test_no_clock_runs_until_every_agent_has_come(server):
    match = Batch(server, "suit-quiz", [AGENT, AGENT], move_limit=1)
    assert match.turns(wait=0) == {"status": "waiting", "forfeited": False, "items": []}
    server.clock.advance(59)
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda who: match.play(who=who), (0, 1))
    assert first == second
    assert (row(first)["played"], faults(first), faults(first, "Mine (2)")) == (2, {}, {})


def test_a_slow_agent_is_not_timed_out_by_its_own_queue(sqlite_server):
    match = Batch(sqlite_server, "suit-quiz", [AGENT], 7, parallel=3, move_limit=10, options=CARDS)
    validator("MatchTurns").validate(reply := match.turns())
    assert [item["game_number"] for item in reply["items"]] == [1, 2, 3]
    assert [item["game_number"] for item in match.turns(lane=2)["items"]] == [2]
    refused(match.get("turns", 0, lane=4), 422, "invalid_request")
    while items := match.turns()["items"]:
        sqlite_server.clock.advance(9.9)
        turn = items[0]["turn"]
        ok(match.submit(turn, {"type": "swap", "position": 0} if "swap" in turn["actions"] else {"type": "ready"}))
    assert (row(match.standings())["played"], faults(match.standings())) == (7, {})


def test_timeouts_that_are_not_in_a_row_cost_only_their_moves(sqlite_server):
    match = Batch(sqlite_server, "suit-quiz", [AGENT], 1)
    for _ in range(2):
        ok(match.submit(turn := match.turn(), legal_move(turn)))
        sleep_through(match, match.turn())
        sleep_through(match, match.turn())
    standings = match.play()
    assert (faults(standings), row(standings)["forfeited_in_game"]) == ({"timeouts": 4}, None)
    assert len(match.moves("timeout")) == 4


def test_a_dead_agent_forfeits_and_the_others_play_on(server):
    match = Batch(server, "bowl-memory", [AGENT, SKILLED, RANDOM], 4)
    for _ in range(3):
        sleep_through(match, match.turn())
    standings = match.standings()
    assert match.turns()["forfeited"]
    assert (standings["finished"], standings["aborted"]) == (3, 1)
    assert faults(standings) == {"timeouts": 3, "aborted": 4}
    assert [row(standings)[each] for each in ("forfeited_in_game", "losses", "score", "rating")] == [1, 0, None, None]
    assert (row(standings, "skilled")["wins"], row(standings, "random")["losses"]) == (3, 3)


def test_an_agent_that_never_comes_forfeits_across_short_games(sqlite_server):
    match = Batch(sqlite_server, "suit-quiz", [AGENT, SKILLED], 12, parallel=2)
    eventually(lambda: sqlite_server.clock.advance(60) or ok(match.get())["status"] == "finished")
    standings = match.standings()
    assert (row(standings)["forfeited_in_game"], faults(standings)) == (2, {"timeouts": 6, "aborted": 12})
    # However the clock leaps, a house bot is never late.
    assert (row(standings, "skilled")["played"], faults(standings, "skilled")) == (12, {})


def test_a_team_is_scored_only_when_whole(sqlite_server):
    match = Batch(sqlite_server, players=[AGENT, *[SKILLED] * 3])
    turn = match.turn()
    ok(match.call("DELETE", f"/v1/sessions/{turn['session_id']}/players/{turn['you']['player_id']}", 0), 204)
    standings = match.play()
    assert (row(standings)["played"], row(standings, "skilled")["played"]) == (1, 2)
    assert standings["team"]["mean"] == match.moves("end")[1]["scores"]["team"]["score"]


def test_games_that_the_owner_aborts_or_deletes_are_no_losses(sqlite_server):
    match = Batch(sqlite_server, "suit-quiz", [AGENT, SKILLED], 3)
    ok(match.call("POST", f"/v1/sessions/{match.turn()['session_id']}/abort"))
    ok(match.call("DELETE", f"/v1/sessions/{match.turn()['session_id']}"), 204)
    standings = match.play()
    assert (standings["finished"], standings["aborted"], faults(standings)) == (1, 2, {"aborted": 2})
    assert sum(row(standings)[each] for each in ("wins", "draws", "losses")) == 1


def test_mistakes_are_invalid_moves_but_retries_and_late_moves_are_not(server):
    match = Batch(server, "suit-quiz", [AGENT], 1)
    briefing, used = match.turn(), fresh_key()
    for _ in range(2):
        question = ok(match.submit(briefing, {"type": "ready"}, headers=used))
    refused(match.submit(briefing, {"type": "ready"}), 409, "step_closed")
    refused(match.submit(question, {"type": "answer", "option": 0}, headers=used), 422, "idempotency_key_reused")
    refused(match.submit(question, "nonsense", who="owner"), 422, "invalid_request")

    retried = fresh_key()
    for _ in range(2):
        refused(match.submit(question, {"type": "stand"}, headers=retried), 409, "not_your_move")
    assert match.submit(question, {"type": "answer", "option": 5}).status_code == 422
    refused(match.submit(question, "nonsense"), 422, "invalid_request")
    refused(match.submit(question, {"type": "\0"}), 422, "invalid_request")

    skip = {"session_id": question["session_id"], "step": question["step"]}
    assert ok(match.call("POST", "skips", 0, json=skip))["view"]["question"]["number"] == 2
    refused(match.call("POST", "skips", 0, json=skip), 409, "step_closed")
    assert faults(match.play()) == {"invalid_moves": 4, "skipped_moves": 1}
    assert [move["type"] for move in match.moves()][:7] == ["submit", *["invalid"] * 4, "skip", "submit"]
    assert any("You may submit: answer" in move["detail"] for move in match.moves("invalid"))


def test_the_client_names_each_fault_and_plays_on(sqlite_server):
    answers = iter([lambda: 1 / 0, lambda: None, lambda: {"type": "answer", "option": {1}}, lambda: {"type": "stand"}])

    def agent(turn):
        if turn.phase == "question" and (answer := next(answers, None)):
            return answer()
        return legal_move(turn.model_dump(mode="json"))

    with Client(sqlite_server.url) as client:
        match, said = Match.create(client, "suit-quiz", [AGENT, SKILLED], 2), []
        match.agents[0].play(agent, on_fault=lambda fault: said.append(str(fault)))
        standings = match.wait().model_dump()
    assert (row(standings)["played"], faults(standings)) == (2, {"invalid_moves": 3, "skipped_moves": 4})
    expected = ("crashed with ZeroDivisionError", "returned None", "returned {'type'", 'played {"type": "stand"}')
    for text, start in zip(said, expected, strict=True):
        assert text.startswith(f"Mine, in game 1 (question): {start}")
