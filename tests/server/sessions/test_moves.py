"""Submissions, their refusals and their retries."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from app.server.schema import METADATA
from tests.support.table import Table, fresh_key, new_pack, ok, questions, refused


def at_clues(server, players=4):
    table = Table(server, "one-word", players)
    guesser = table.turn()["view"]["guesser"]
    return table, guesser, table.move(guesser, "choose", number=1)["waiting_for"]


def test_simultaneous_moves_all_land_and_the_phase_advances_once(server):
    table, _, writers = at_clues(server, 12)
    step = table.turn()["step"]
    with ThreadPoolExecutor(11) as pool:
        list(pool.map(lambda who: table.move(who, "clues", step=step, words=[f"{who[1:]}00"]), writers))
    assert [clue["player_id"] for clue in table.turn(writers[0])["view"]["clues"]] == writers
    assert [event.get("phase") for event in table.events()].count("review") == 1


def test_each_kind_of_refusal_has_its_own_code_and_changes_nothing(server):
    table, guesser, writers = at_clues(server)
    version = table.move(writers[0], "clues", words=["first"])["version"]
    step = table.turn()["step"]

    refused(table.submit(guesser, "clues", words=["mine"]), 409, "not_your_move")
    refused(table.submit(writers[0], "clues", words=["second"]), 409, "not_your_move")
    refused(table.submit(guesser, "choose", step="s1", number=2), 409, "step_closed")
    refused(table.submit(writers[1], "clues", words=["two words"]), 422, "invalid_move")
    assert table.turn()["version"] == version
    ok(table.post("pause"))
    refused(table.submit(guesser, "choose", step="s1", number=2), 409, "paused")
    ok(table.post("abort"))
    refused(table.submit(writers[1], "clues", step=step, words=["late"]), 409, "game_over")


@pytest.mark.parametrize(
    ("action", "field"),
    [
        ({"type": "choose", "number": 6}, "action.number"),
        ({"type": "choose", "number": "1"}, "action.number"),
        ({"type": "choose", "number": True}, "action.number"),
        ({"type": "choose", "number": 1, "luck": 1}, "action.luck"),
        ({"type": "swap", "position": 1}, "action.type"),
        ({"number": 1}, "action.type"),
        ("choose", "action"),
    ],
)
def test_a_malformed_action_is_refused_by_field(server, action, field):
    table = Table(server, "one-word", 3)
    problem = refused(table.post("submissions", {"step": "s1", "action": action}, "p1"), 422, "invalid_request")
    assert [error["field"] for error in problem["errors"]] == [field]


def test_a_double_click_never_answers_the_next_question(server):
    table = Table(server, "suit-quiz", 1)
    step = table.move("p1", "ready")["step"]
    table.move("p1", "answer", step=step, option=0)
    refused(table.submit("p1", "answer", step=step, option=0), 409, "step_closed")
    assert table.turn("p1")["view"]["question"]["number"] == 2


def test_a_retry_succeeds_after_its_step_has_closed_and_shows_nothing_since_hidden(server):
    table = Table(server, "bowl-memory", 3, options={"pick": False})
    step, first, second = table.turn()["step"], fresh_key(), fresh_key()
    assert table.move("p2", "ready", step=step, headers=first)["view"]["objects"]
    table.move("p2", "ready", step=step, headers=second)  # a second `ready` is harmless
    version = table.move("p3", "ready")["version"]

    for key in (first, second):
        again = table.move("p2", "ready", step=step, headers=key)
        assert (again["phase"], again["version"], "objects" in again["view"]) == ("recall", version, False)
    refused(table.submit("p2", "note", headers=first, text="key"), 422, "idempotency_key_reused")
    table.move("p3", "note", headers=first, text="another caller's key is their own")


def test_a_retry_of_a_move_that_would_be_legal_again_has_no_second_effect(server):
    table, _, writers = at_clues(server)
    for number, who in enumerate(writers):
        table.move(who, "clues", words=[f"{number}00"])
    key = fresh_key()
    table.move(writers[0], "rule", headers=key, clue_id="c1", cancelled=True)
    table.move(writers[1], "rule", clue_id="c1", cancelled=False)
    assert (
        table.move(writers[0], "rule", headers=key, clue_id="c1", cancelled=True)["view"]["clues"][0]["cancelled"]
        is False
    )


def test_a_refused_request_does_not_use_up_its_key(server):
    table, key = Table(server, "one-word", 2, start=False), fresh_key()
    refused(table.post("start", headers=key), 409, "too_few_players")
    ok(table.post("players", {"name": "Third"}), 201)
    assert ok(table.post("start", headers=key))["status"] == ok(table.post("start", headers=key))["status"] == "playing"
    refused(table.post("pause", headers=key), 422, "idempotency_key_reused")


def test_retries_that_race_all_succeed_with_one_effect(server):
    table, key = Table(server, "suit-quiz", 1), fresh_key()
    step = table.move("p1", "ready")["step"]
    with ThreadPoolExecutor(8) as pool:
        turns = list(pool.map(lambda _: table.move("p1", "answer", step=step, headers=key, option=1), range(8)))
    assert {turn["view"]["question"]["number"] for turn in turns} == {2}


def everything_stored(server):
    return server.transaction(
        lambda c: str([c.execute(select(t)).all() for t in METADATA.sorted_tables if t.name != "contents"])
    )


@pytest.mark.parametrize("route", ["session", "join", "player", "token", "pack"])
def test_a_retry_gives_the_same_tokens_which_the_database_does_not_hold(server, route):
    table = Table(server, "suit-quiz", 1, start=False, joining="open")
    send = {
        "session": lambda key: server.http.post("/v1/sessions", json={"game": "one-word"}, headers=key),
        "join": lambda key: server.http.post("/v1/join", json={"code": table.code, "name": "Ana"}, headers=key),
        "player": lambda key: table.post("players", {"name": "Ana"}, headers=key),
        "token": lambda key: table.post("players/p1/token", headers=key),
        "pack": lambda key: server.http.post(
            "/v1/packs", json={"kind": "questions", "questions": questions()}, headers=key
        ),
    }[route]
    key = fresh_key()
    refused(send({"Idempotency-Key": "short"}), 422, "invalid_request")

    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(lambda _: ok(send(key), 201), range(4))
    ok(table.post("abort"))

    assert [*others, ok(send(key), 201)] == [first] * 4
    token = first.get("token") or first.get("host_token") or first["pack_token"]
    stored = everything_stored(server)
    assert token not in stored and key["Idempotency-Key"] not in stored


def test_the_log_pages_with_no_gap_or_repeat(server):
    table = Table(server, "one-word", 3)
    table.skip_to("reveal")
    paged, page = [], {"next": 0}
    while page["next"] is not None:
        page = ok(table.get("events", "p1", after=page["next"], limit=2))
        paged += page["items"]
    assert paged == table.events()
    assert [event["seq"] for event in paged] == list(range(1, len(paged) + 1))
    assert [event["type"] for event in paged[2:5]] == ["player_joined", "started", "phase_started"]


def test_deleting_a_pack_never_changes_a_game(server):
    pack = new_pack(server, "words", [f"word{n}" for n in range(65)])
    table = Table(server, "one-word", 3, start=False, options={"words": pack["id"]})
    table.tokens["pack"] = pack["pack_token"]
    address, owner = f"/v1/packs/{pack['id']}", {"Authorization": f"Bearer {pack['pack_token']}"}
    assert ok(server.http.get(address, headers=owner))["words"] == pack["words"]
    refused(server.http.get(address, headers={"Authorization": f"Bearer {table.tokens['host']}"}), 404, "not_found")

    ok(server.http.delete(address, headers=owner), 204)

    refused(server.http.get(address, headers=owner), 404, "not_found")
    refused(
        server.http.post("/v1/sessions", json={"game": "one-word", "options": {"words": pack["id"]}}), 404, "not_found"
    )
    ok(table.post("start"))
    assert table.play()["view"]["history"][0]["word"].startswith("word")


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"kind": "words", "words": ["one"]}, "words"),
        ({"kind": "words", "words": ["Same", "same", *map(str, range(65))]}, "words"),
        ({"kind": "questions", "questions": [{"text": "?", "options": ["a", "b"], "answer": 2}]}, "questions.0"),
        ({"kind": "objects", "objects": [{"name": "key", "traits": "red"}]}, "objects.0.traits"),
        ({"kind": "songs"}, "kind"),
    ],
)
def test_a_bad_pack_is_refused_by_field(server, body, field):
    assert refused(server.http.post("/v1/packs", json=body), 422, "invalid_request")["errors"][0]["field"] == field


@pytest.mark.parametrize(("kind", "items"), [("questions", questions(4)), ("objects", [{"name": "key"}])])
def test_a_quiz_refuses_a_pack_that_it_cannot_deal(server, kind, items):
    body = {"game": "suit-quiz", "options": {"questions": new_pack(server, kind, items)["id"]}}
    assert "options.questions" in refused(server.http.post("/v1/sessions", json=body), 422, "invalid_request")["detail"]
