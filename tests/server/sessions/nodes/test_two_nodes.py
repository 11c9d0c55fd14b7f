"""Two nodes on one database behave as one server."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.server.sessions.service import Writer
from tests.server.sessions.nodes.support import (
    GAMES,
    Balancer,
    all_turns,
    at_clues,
    at_once,
    in_one_batch,
    logged,
    through,
)
from tests.support.servers import ThreadServer, eventually
from tests.support.table import Table, bearer, fresh_key, new_pack, ok, questions, refused


def next_turn(stream):
    """Heartbeats would keep a stream that is never woken open for ever, so this gives up."""
    turns = []
    threading.Thread(target=lambda: turns.append(next(stream, None)), daemon=True).start()
    return eventually(lambda: turns)[0]


@pytest.mark.parametrize(("game", "players"), GAMES)
def test_any_request_may_go_to_any_node(nodes, game, players):
    table = Table(Balancer(nodes), game)
    for number in range(players):
        table.join(f"Guest {number}")
    ok(table.post("start"))
    here, there = (through(node, table) for node in nodes)

    def nodes_differ(turn):
        return here.turn("p1") != there.turn("p1")

    assert table.play(until=nodes_differ)["status"] == "finished"
    assert all_turns(here) == all_turns(there)
    for path in ("", "scores", "events", "replay"):
        assert ok(here.get(path)) == ok(there.get(path))


def test_a_listener_on_one_node_wakes_for_a_move_on_the_other(nodes):
    a, b = nodes
    table = Table(a, "suit-quiz", 1)
    with table.stream("p1") as stream:
        next(stream)
        for action, fields in (("ready", {}), ("answer", {"option": 0})):
            moved = through(b, table).move("p1", action, **fields)
            assert next_turn(stream) == moved


def test_a_move_made_while_a_listener_is_arriving_wakes_it(nodes, monkeypatch):
    a, b = nodes
    table = Table(a, "suit-quiz", 1)
    cursor = table.turn("p1")["cursor"]

    async def move_elsewhere_first(live):
        await asyncio.to_thread(through(b, table).move, "p1", "ready")
        await asyncio.sleep(0.2)  # for the hint to come and go
        return live

    monkeypatch.setattr(a.service(Writer), "up_to_date", move_elsewhere_first)
    assert ok(table.get("turn", "p1", after=cursor, wait=5))["actions"] == ["answer"]


def test_simultaneous_moves_through_both_nodes_all_land_and_the_phase_advances_once(nodes):
    table, writers, step = at_clues(Balancer(nodes), 12)

    at_once(11, lambda n: table.move(writers[n], "clues", step=step, words=[f"{n + 1}00"]))

    assert [clue["player_id"] for clue in table.turn(writers[0])["view"]["clues"]] == writers
    assert [event.get("phase") for event in table.events()].count("review") == 1


def test_ten_race_through_both_nodes_for_the_last_seat_and_one_wins(nodes):
    most = ok(nodes[0].http.get("/v1/games/one-word"))["max_players"]
    table = Table(Balancer(nodes), "one-word", most - 1, start=False, joining="open")

    replies = at_once(10, lambda n: nodes[n % 2].http.post("/v1/join", json={"code": table.code, "name": f"Late {n}"}))

    assert sorted(reply.json().get("code", "") for reply in replies) == ["", *["session_full"] * 9]
    assert len(ok(table.get())["players"]) == most


def test_retries_that_race_through_both_nodes_all_succeed_with_one_effect(nodes):
    key = nodes[0].new_key()

    def race(path, body, token=None):
        headers = fresh_key() | bearer(token)
        replies = at_once(8, lambda n: nodes[n % 2].http.post(path, json=body, headers=headers))
        assert all(reply.is_success for reply in replies), [reply.text for reply in replies]
        assert len({reply.text for reply in replies}) == 1
        return replies[0].json()

    session = race("/v1/sessions", {"game": "suit-quiz"}, key)["session"]
    path = f"/v1/sessions/{session['id']}"
    token = race("/v1/join", {"code": session["code"], "name": "Ana"})["token"]
    race(f"{path}/start", None, key)
    step = ok(nodes[0].http.get(f"{path}/turn", headers=bearer(token)))["step"]
    step = race(f"{path}/submissions", {"step": step, "action": {"type": "ready"}}, token)["step"]
    turn = race(f"{path}/submissions", {"step": step, "action": {"type": "answer", "option": 0}}, token)

    assert turn["view"]["question"]["number"] == 2
    assert [len(each["players"]) for each in ok(nodes[1].http.get("/v1/sessions", headers=bearer(key)))["items"]] == [1]


def test_a_node_that_is_behind_neither_refuses_a_good_move_nor_takes_a_late_one(nodes):
    a, b = nodes
    table = Table(a, "suit-quiz", 1)
    first = through(b, table).move("p1", "ready")["step"]
    second = table.move("p1", "answer", step=first, option=0)["step"]
    refused(through(b, table).submit("p1", "answer", step=first, option=1), 409, "step_closed")
    ok(through(b, table).post("pause"))
    refused(table.submit("p1", "answer", step=second, option=1), 409, "paused")


@pytest.mark.parametrize(
    ("method", "path", "who", "status"),
    [
        ("DELETE", "players/p1", "p1", 401),
        ("DELETE", "players/p1", "host", 401),
        ("POST", "players/p1/token", "host", 401),
        ("DELETE", "", "host", 404),
    ],
    ids=["left", "kicked", "replaced", "deleted"],
)
def test_a_dead_token_is_dead_on_every_node_and_its_streams_end(nodes, method, path, who, status):
    a, b = nodes
    listening, moving = (Table(a, "suit-quiz", 2, options={"pace": "together"}) for _ in range(2))
    with listening.stream("p1") as here, through(b, listening).stream("p1") as there:
        next(here), next(there)
        through(b, listening).call(method, path, who).raise_for_status()
        assert (next_turn(here), next_turn(there)) == (None, None)
    assert listening.get("turn", "p1").status_code == status

    step = moving.turn("p1")["step"]
    through(b, moving).call(method, path, who).raise_for_status()
    assert moving.submit("p1", "ready", step=step).status_code == status  # nothing has told this node


def with_rematch(node):
    old = Table(node, "suit-quiz", 2)
    ok(old.post("abort"))
    new = through(node, old)
    new.id = ok(old.post("rematch"), 201)["id"]
    return old, new


def test_a_token_dies_in_a_rematch_that_is_written_in_the_same_batch(nodes):
    old, new = with_rematch(nodes[0])

    replies = in_one_batch(
        nodes[0], lambda: old.post("players/p1/token"), lambda: new.call("PATCH", "players/p2", json={"name": "Ben"})
    )

    assert [reply.status_code for reply in replies] == [201, 200]
    for node in nodes:
        refused(through(node, new).get("turn", "p1"), 401, "unauthenticated")
        assert through(node, new).turn("p2")["you"]["name"] == "Ben"


def test_a_reader_never_sees_the_version_go_back(nodes):
    table = Table(Balancer(nodes), "bowl-memory", 2)

    def read_to_the_end():
        reader, turns = through(Balancer(nodes), table), [{"status": "playing"}]
        while turns[-1]["status"] == "playing":
            turns.append(reader.turn())
        return [turn["version"] for turn in turns[1:]]

    with ThreadPoolExecutor(2) as pool:
        readers = [pool.submit(read_to_the_end) for _ in range(2)]
        try:
            table.play()
        finally:
            table.post("abort")
    for versions in (reader.result() for reader in readers):
        assert versions == sorted(versions) and len(set(versions)) > 5


def test_a_deadline_fires_once(new_database):
    url = new_database()
    with ThreadServer(url) as a, ThreadServer(url, clock=a.clock) as b:
        tables = [Table(Balancer((a, b)), game, players) for game, players in GAMES * 3]
        before = [table.turn()["version"] for table in tables]

        a.clock.advance(3600)
        after = at_once(12, lambda n: through((a, b)[n % 2], tables[n // 2]).turn()["version"])

        assert after == [version + 1 for version in before[:6] for _ in (a, b)]
        eventually(lambda: all(logged(a, table, "timeout") for table in tables[6:]))  # those that nobody asked for
    assert [len(logged(a, table, "timeout")) for table in tables] == [1] * 9


def test_house_bots_make_each_move_once_through_two_nodes_and_a_restart(new_database):
    """They play by the seed and their stored memory, so one lost or doubled move would give another game."""
    seats = [{"name": "Ana"}, {"name": "Bot", "bot": "skilled"}, {"name": "Bot", "bot": "random"}]
    url = new_database()
    with ThreadServer(url) as alone:
        calm = Table(alone, "bowl-memory", seats, seed="same")
        calm.play()
        table = Table(alone, "bowl-memory", seats, seed="same")
        table.play(until=lambda turn: turn["phase"] == "recall")  # the bots have seen the bowl
        assert table.turn()["phase"] == "recall"

    with ThreadServer(url, clock=alone.clock) as a, ThreadServer(url, clock=alone.clock) as b:
        table.server = Balancer((a, b))
        assert table.play()["status"] == "finished"

    def moves(table):
        return sorted(map(str, logged(a, table, "submit")))

    assert moves(table) == moves(calm)
    assert {move["player_id"] for move in logged(a, table, "submit")} >= {"p1", "p2", "p3"}


def test_with_130_players_the_scoreboard_results_and_log_agree_with_what_was_sent(nodes):
    pack = new_pack(nodes[0], "questions", questions())
    table = Table(Balancer(nodes), "suit-quiz", options={"pace": "together", "questions": pack["id"]})
    with ThreadPoolExecutor(16) as pool:
        players = list(pool.map(table.join, (f"Pupil {n}" for n in range(130))))
        ok(table.post("start"))

        def sit_the_quiz(number):
            who, given = players[number], []
            turn = table.move(who, "ready")
            for asked in range(5):
                options = turn["view"]["question"]["options"]
                given.append(next(text for text in options if text.startswith("right") == (asked < number % 6)))
                turn = table.move(who, "answer", step=turn["step"], option=options.index(given[-1]))
            if "stand" in turn["actions"]:
                table.move(who, "stand", step=turn["step"])
            return who, given

        sent = dict(pool.map(sit_the_quiz, range(130)))

    scores = ok(table.get("scores"))
    assert scores["final"] and len(sent) == 130
    assert {row["player_id"]: row["correct"] for row in scores["rows"]} == {who: n % 6 for n, who in enumerate(players)}
    results = ok(table.get("results"))["rows"]
    assert {row["player_id"]: sorted(each["given"] for each in row["answers"]) for row in results} == {
        who: sorted(given) for who, given in sent.items()
    }
    answered = [move["player_id"] for move in logged(nodes[0], table, "submit") if move["action"]["type"] == "answer"]
    assert sorted(answered) == sorted(players * 5)
    events = table.events()
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert sorted(event["player_id"] for event in events if event["type"] == "player_finished") == sorted(players)
