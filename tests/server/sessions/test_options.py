"""Checking a session beforehand, and changing its options and packs in the lobby."""

import pytest

from app.server.replays.verifying import verify
from tests.support.lesson import Lesson
from tests.support.table import Table, bearer, new_pack, ok, refused


def bank(server, name, count, **more):
    items = [
        {"text": f"{name} {n}", "options": ["yes", "no"], "answer": 0, "tags": [f"t{n % 2}"]} for n in range(count)
    ]
    return new_pack(server, "questions", items, **more)


def objects(server, count):
    return new_pack(server, "objects", [{"name": f"pebble{n}"} for n in range(count)])["id"]


def change(table, **options):
    return table.call("PATCH", json={"options": options})


def give(table, player, pack):
    return table.call("PATCH", f"players/{player}", json={"settings": {"questions": pack}})


def reasons(reply):
    return [each["reason"] for each in reply["warning_details"]]


def first_question(table, who):
    return table.move(who, "ready")["view"]["question"]["text"]


def test_the_same_seats_play_by_the_new_options_and_the_replay_stands_alone(server):
    old, own, new = (bank(server, name, 6)["id"] for name in ("old", "own", "new"))
    table = Table(server, "suit-quiz", 3, start=False, options={"questions": old, "timers": {"cards": 77}})
    for player, pack in (("p1", old), ("p1", None), ("p2", own)):
        ok(give(table, player, pack))
    changed = ok(change(table, questions=new, pace="together", questions_per_turn=2, timers={"question": 44}))
    assert (changed["options"]["timers"]["cards"], changed["options"]["timers"]["question"]) == (77, 44)
    assert ok(table.get("", "p1"))["options"]["questions"] == "custom"
    ok(table.post("start"))
    assert [first_question(table, who)[:3] for who in table.players] == ["new", "own", "new"]
    assert refused(change(table, pace="turns"), 409, "already_started")
    table.play()
    replay = ok(table.get("replay"))
    assert verify(replay).replay.status == "finished"
    assert {each["pack_id"] for each in replay["content"]} == {new, own, None}


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"pace": "slow"}, "options.pace"),
        ({"questions_per_turn": 7}, "settings.questions"),
        ({"tags": ["t0"]}, "options.tags"),
    ],
)
def test_a_change_that_will_not_do_changes_nothing(sqlite_server, options, field):
    table = Table(
        sqlite_server, "suit-quiz", 1, start=False, options={"questions": bank(sqlite_server, "all", 8)["id"]}
    )
    ok(give(table, "p1", bank(sqlite_server, "own", 6)["id"]))
    before = ok(table.get())
    assert field in str(refused(change(table, **options), 422, "invalid_request"))
    assert ok(table.get())["version"] == before["version"]


def test_a_pack_is_read_again_only_where_it_is_named(sqlite_server):
    pack = bank(sqlite_server, "old", 5)
    table = Table(sqlite_server, "suit-quiz", 1, start=False, options={"questions": pack["id"]})
    path, headers = f"/v1/packs/{pack['id']}", bearer(pack.pop("pack_token"))
    edited = pack | {"questions": [each | {"text": f"new {each['text']}"} for each in pack["questions"]]}
    ok(sqlite_server.http.put(path, json=edited, headers=headers))
    ok(change(table, questions=pack["id"]))
    sqlite_server.http.delete(path, headers=headers)
    ok(change(table, scoreboard="private"))
    ok(table.post("start"))
    assert first_question(table, "p1").startswith("new")


def test_a_rematch_with_other_options_still_asks_what_was_not_seen(sqlite_server):
    options = {"questions": bank(sqlite_server, "q", 12)["id"], "questions_per_turn": 2}
    table = Table(sqlite_server, "suit-quiz", 1, options=options)
    table.play()
    again = Table.existing(sqlite_server, table.post("rematch").json()["id"], table.tokens)
    ok(change(again, questions_per_turn=10))
    ok(again.post("start"))
    again.play()
    replay = ok(again.get("replay"))
    verify(replay)
    asked = [{each["title"] for each in ok(played.get("results"))["columns"]} for played in (table, again)]
    assert len(asked[0] | asked[1]) == 12


def test_a_lobby_warns_of_a_pack_that_is_too_small_until_it_is_mended(sqlite_server):
    table = Table(sqlite_server, "bowl-memory", 8, start=False, options={"objects": objects(sqlite_server, 40)})
    assert reasons(ok(table.get())) == ["pack_too_small_for_table"]
    assert reasons(ok(change(table, objects_per_player=5))) == []
    ok(table.post("start"))


def test_a_check_says_how_many_can_play_and_what_the_bots_do_not_know(sqlite_server):
    def check(game, **options):
        return sqlite_server.http.post("/v1/session-checks", json={"game": game, "options": options})

    assert ok(check("bowl-memory", objects=objects(sqlite_server, 40)))["max_players"] == 3
    too_few = check("bowl-memory", objects=objects(sqlite_server, 20))
    assert refused(too_few, 422, "invalid_request")["reason"] == "pack_too_small_for_table"
    words = new_pack(sqlite_server, "words", [f"zzq{n}" for n in range(70)])["id"]
    assert reasons(ok(check("one-word", words=words))) == ["pack_unknown_to_bots"]


def test_a_lesson_changes_its_options_until_it_starts(server):
    lesson = Lesson(server, "bowl-memory", 8, start=False, table_size=4)
    small = objects(server, 40)
    assert (
        refused(lesson.patch(options={"objects": small}), 422, "invalid_request")["reason"] == "pack_too_small_for_size"
    )
    assert lesson.read()["options"]["objects"] == "catalogue"
    ok(lesson.patch(options={"objects": small, "objects_per_player": 5}))
    ok(lesson.post("start", {"seat": "all"}))
    refused(lesson.patch(options={"objects_per_player": 4}), 409, "already_started")
    table = lesson.table_of("p1")
    ok(table.post("finish"))
    replay = ok(table.get("replay"))
    assert verify(replay).replay.options["objects_per_player"] == 5
    assert [len(each["pack"]["objects"]) for each in replay["content"]] == [20]
