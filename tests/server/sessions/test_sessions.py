"""Creating sessions, joining them, and the host's controls."""

import hashlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.contract.times import timestamp
from tests.support.table import Table, bearer, new_pack, ok, questions, refused


def join(server, code, name, **more):
    return server.http.post("/v1/join", json={"code": code, "name": name, **more})


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "game"),
        ({"game": "chess"}, "game"),
        ({"game": "one-word", "colour": "red"}, "colour"),
        ({"game": "one-word", "language": "xx"}, "language"),
        ({"game": "one-word", "options": {"review": "no"}}, "options.review"),
        ({"game": "one-word", "options": {"timers": {"clues": 0}}}, "options.timers.clues"),
        ({"game": "one-word", "options": {"timers": {"question": 5}}}, "options.timers.question"),
        ({"game": "suit-quiz", "options": {"swaps_per_correct": 7}}, "options.swaps_per_correct"),
        ({"game": "one-word", "players": [{"name": "  "}]}, "players.0.name"),
        ({"game": "one-word", "players": [{"name": "Ana", "bot": "genius"}]}, "players.0.bot"),
        ({"game": "one-word", "closes_at": "2001-01-01T00:00:00Z"}, "closes_at"),
        ({"game": "one-word", "closes_at": "2999-01-01T00:00:00"}, "closes_at"),
    ],
)
def test_a_bad_session_is_refused_by_field(server, body, field):
    problem = refused(server.http.post("/v1/sessions", json=body), 422, "invalid_request")
    assert problem["errors"][0]["field"] == field
    assert field in problem["detail"]


def test_a_code_is_read_whatever_its_case_spaces_or_dashes(server):
    table = Table(server, "one-word")
    seat = ok(join(server, f" {table.code[:3].lower()} - {table.code[3:]}", "  Ana   María "), 201)
    assert (seat["session_id"], seat["name"]) == (table.id, "Ana María")
    me = ok(server.http.get("/v1/me", headers=bearer(seat["token"])))
    assert me.items() >= {"session_id": table.id, "player_id": seat["player_id"], "role": "player"}.items()
    assert seat["play_url"] == f"{server.url}/play#token={seat['token']}"


def test_a_code_is_free_again_after_the_end(server):
    table = Table(server, "one-word")
    ok(table.post("abort"))
    refused(join(server, table.code, "Ana"), 404, "not_found")
    assert ok(table.get())["code"] is None


def test_names_are_unique_whatever_their_case(server):
    table = Table(server, "one-word", [{"name": "Maria García"}, {"name": "maria garcía"}], start=False, joining="open")
    assert [seat["name"] for seat in table.created["seats"]] == ["Maria García", "maria garcía (2)"]
    refused(join(server, table.code, "MARIA GARCI\u0301A"), 409, "name_taken")
    refused(table.call("PATCH", "players/p2", "p2", json={"name": "Maria garcía"}), 409, "name_taken")
    assert ok(table.call("PATCH", "players/p2", "p2", json={"name": "Mari"}))["name"] == "Mari"
    assert [each["name"] for each in table.turn("p1")["view"]["players"]] == ["Maria García", "Mari"]


def test_a_roster_closes_joining_to_players_but_not_to_spectators(server):
    table = Table(server, "one-word", 2, start=False)
    refused(join(server, table.code, "Late"), 409, "joining_closed")
    watcher = table.join("Watcher", "spectator")
    refused(table.post("start"), 409, "too_few_players")
    ok(table.call("PATCH", json={"joining": "open"}))
    table.join("Late")
    ok(table.post("start"))

    refused(table.post("start"), 409, "already_started")
    refused(join(server, table.code, "Later"), 409, "already_started")
    refused(table.submit(watcher, "ready"), 403, "forbidden")
    assert table.turn(watcher)["view"] == table.turn("host")["view"]


def test_starting_a_class_together_closes_joining_but_the_host_still_seats(server):
    table = Table(server, "suit-quiz", options={"pace": "together"})
    table.join("Ana")
    ok(table.post("start"))
    refused(join(server, table.code, "Ana again"), 409, "joining_closed")
    table.tokens["p2"] = ok(table.post("players", {"name": "Late"}), 201)["token"]
    assert table.turn("p2")["actions"] == ["ready"]


def test_130_who_join_at_once_get_130_seats(server):
    table = Table(server, "suit-quiz")
    with ThreadPoolExecutor(65) as pool:
        seats = list(pool.map(lambda n: ok(join(server, table.code, f"Pupil {n}"), 201), range(130)))
    assert len({seat["player_id"] for seat in seats}) == 130
    assert {(p["player_id"], p["name"]) for p in ok(table.get())["players"]} == {
        (s["player_id"], s["name"]) for s in seats
    }


def test_ten_race_for_the_last_seat_and_one_wins(server):
    table = Table(server, "one-word", 11, start=False, joining="open")
    with ThreadPoolExecutor(10) as pool:
        replies = list(pool.map(lambda n: join(server, table.code, f"Racer {n}"), range(10)))
    assert sorted(reply.json().get("code", "seated") for reply in replies) == ["seated"] + ["session_full"] * 9


@pytest.mark.parametrize("how", ["leave", "kick", "replace"])
def test_a_token_is_dead_after_leaving_a_kick_or_its_replacement(server, how):
    table = Table(server, "one-word", 4)
    ticket = ok(table.post("stream-tickets", who="p4"), 201)
    step = table.turn("p4")["step"]
    with table.stream("p4") as turns:
        next(turns)
        if how == "replace":
            new = ok(table.post("players/p4/token"), 201)["token"]
            assert ok(server.http.get("/v1/me", headers=bearer(new)))["player_id"] == "p4"
        else:
            ok(table.call("DELETE", "players/p4", "p4" if how == "leave" else "host"), 204)
        assert list(turns) == []

    refused(table.get("turn", "p4"), 401, "unauthenticated")
    refused(table.submit("p4", "ready", step=step), 401, "unauthenticated")
    refused(server.http.get(ticket["url"]), 401, "unauthenticated")
    assert [row["left"] for row in ok(table.get("scores"))["rows"]] == [False, False, False, how != "replace"]


def test_a_kicked_pupil_can_join_again_under_their_name(server):
    table = Table(server, "suit-quiz")
    ok(table.call("DELETE", f"players/{table.join('Ana')}"), 204)
    again = table.join("Ana")
    assert [each["player_id"] for each in ok(table.get())["players"]] == [again]


def test_only_the_host_sees_what_is_the_hosts(server):
    pack = new_pack(server, "questions", questions(10))
    seats = [{"name": "Ana", "external_id": "SECRET-ID"}, {"name": "Ben"}]
    table = Table(server, "suit-quiz", seats, options={"questions": pack["id"]}, metadata={"class": "SECRET-META"})
    ok(table.call("PATCH", "players/p1", json={"time_factor": 3.25}))
    own_pack = new_pack(server, "questions", questions())
    ok(table.call("PATCH", "players/p2", json={"settings": {"questions": own_pack["id"]}}))
    secrets = ["SECRET-ID", "SECRET-META", '"time_factor":3.25', pack["id"], own_pack["id"]]

    assert all(secret in table.get().text for secret in secrets)
    for path in ("", "turn", "scores", "events"):
        assert [secret for secret in secrets if secret in table.get(path, "p2").text] == []
    refused(table.call("PATCH", "players/p2", "p2", json={"time_factor": 10}), 403, "forbidden")
    refused(table.call("PATCH", "players/p1", "p2", json={"name": "Rude"}), 403, "forbidden")


def test_a_seat_can_have_its_own_pack_until_its_turn_begins(server):
    table = Table(server, "suit-quiz", 2)
    pack = new_pack(server, "questions", questions())
    ok(table.call("PATCH", "players/p1", json={"settings": {"questions": pack["id"]}}))
    assert table.move("p1", "ready")["view"]["question"]["text"].startswith("Question ")
    refused(table.call("PATCH", "players/p1", json={"settings": {"swaps_per_correct": 6}}), 409, "already_started")


def first_deal(table):
    return [(each["name"], each["traits"]) for each in table.turn()["view"]["table"]]


def test_one_seed_gives_one_deal_and_no_seed_never_the_same(server):
    seeded = [Table(server, "bowl-memory", 2, seed="SECRET-SEED") for _ in range(2)]
    unseeded = [Table(server, "bowl-memory", 2) for _ in range(2)]
    assert first_deal(seeded[0]) == first_deal(seeded[1])
    assert first_deal(unseeded[0]) != first_deal(unseeded[1])

    session = ok(seeded[0].get("", "p1"))
    assert (session["seeded"], ok(unseeded[0].get())["seeded"]) == (True, False)
    assert session["seed_hash"] not in (ok(seeded[1].get())["seed_hash"], hashlib.sha256(b"SECRET-SEED").hexdigest())
    assert all("SECRET-SEED" not in seeded[0].get(path).text for path in ("", "turn", "scores", "events", "replay"))


def test_a_rematch_keeps_the_table_and_tokens_and_deals_anew(server):
    table = Table(server, "bowl-memory", 3, seed="first")
    deal, old_id = first_deal(table), table.id
    ok(table.call("DELETE", "players/p2"), 204)
    refused(table.post("rematch"), 409, "not_over")
    ok(table.post("finish"))

    rematch = ok(table.post("rematch"), 201)

    assert ok(table.post("rematch"), 201)["id"] == table.turn("p1")["rematch"] == rematch["id"]
    assert ok(server.http.get("/v1/me", headers=bearer(table.tokens["p3"])))["session_id"] == rematch["id"]
    table.id = rematch["id"]
    assert ok(table.post("players", {"name": "New"}), 201)["player_id"] == "p4"
    assert ok(table.post("start"))["waiting_for"] == ["p1", "p3", "p4"]
    assert first_deal(table) != deal
    ok(table.call("DELETE", "players/p3"), 204)
    table.id = old_id
    refused(table.get("turn", "p3"), 401, "unauthenticated")


def test_a_rematch_that_was_deleted_can_be_made_again(server):
    table = Table(server, "one-word", 3)
    ok(table.post("finish"))
    first = ok(table.post("rematch"), 201)["id"]
    ok(Table.existing(server, first, table.tokens).call("DELETE"), 204)
    assert first != ok(table.post("rematch"), 201)["id"] == table.turn("p1")["rematch"]


def test_the_referee_is_the_host_or_a_delegate_while_they_stay(server):
    table = Table(server, "bowl-memory", 3)
    table.skip_to("review")
    assert table.turn()["actions"] == ["ready"]
    assert ok(table.call("PATCH", json={"referee": "p3"}))["referee"] == "p3"
    assert (table.turn()["actions"], table.turn("p3")["actions"]) == ([], ["ready"])
    refused(table.call("PATCH", json={"referee": "p9"}), 404, "not_found")
    ok(table.call("DELETE", "players/p3", "p3"), 204)
    assert table.move("host", "ready")["phase"] == "hide"


def test_a_refused_change_changes_nothing(server):
    table = Table(server, "one-word", 3, start=False)
    before = ok(table.get())
    later = timestamp(server.clock.now() + 60_000)
    refused(table.call("PATCH", json={"joining": "open", "closes_at": later, "referee": "p9"}), 404, "not_found")
    assert ok(table.get()) == before


def test_too_few_objects_leaves_the_lobby_as_it_was(server):
    pack = new_pack(server, "objects", [{"name": f"thing {n}"} for n in range(23)])
    table = Table(server, "bowl-memory", 2, start=False, options={"objects": pack["id"]})
    refused(table.post("start"), 409, "not_enough_objects")
    assert table.turn()["status"] == "lobby"


def test_a_deleted_session_is_gone_for_everyone(server):
    table = Table(server, "one-word", 3)
    refused(table.call("DELETE", who="p1"), 403, "forbidden")
    with table.stream("p1") as turns:
        next(turns)
        ok(table.call("DELETE"), 204)
        assert list(turns) == []
    refused(table.get("turn", "p1"), 404, "not_found")
    refused(table.submit("p1", "ready", step="s1"), 404, "not_found")


def test_a_token_of_one_session_opens_no_other(server):
    mine, other = Table(server, "one-word", 3), Table(server, "one-word", 3)
    mine.id = other.id
    refused(mine.get("turn", "p1"), 404, "not_found")
    refused(mine.post("abort"), 404, "not_found")
