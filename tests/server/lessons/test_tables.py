"""Who sits where, what each table is dealt, and how pupils get there."""

import pytest

from app.server.replays.verifying import verify
from tests.support.lesson import Lesson, roster
from tests.support.table import bearer, fresh_key, new_pack, ok, questions, refused


def sizes(lesson):
    return sorted(len(table["players"]) for table in lesson.read()["tables"])


def words(count):
    return [f"{a}{b}{c}ton" for a in "bdfgk" for b in "aeiou" for c in "lmnprsvz"][:count]


@pytest.mark.parametrize(("game", "pupils"), [("one-word", 7), ("bowl-memory", 5), ("suit-quiz", 3)])
def test_a_class_plays_each_game_to_a_gradebook_and_each_replay_stands_alone(server, game, pupils):
    lesson = Lesson(server, game, pupils, table_size=3, options={"review": False} if game == "one-word" else {})
    tables = lesson.tables()
    for table in tables:
        assert table.play()["status"] == "finished"
    results = lesson.results()
    assert (results["status"], results["final"]) == ("finished", True)
    assert [(row["external_id"], row["status"]) for row in results["rows"]] == [
        (each["external_id"], "completed") for each in roster(pupils)
    ]
    for row in results["rows"]:
        (attempt,) = row["attempts"]
        own = ok(lesson.table(attempt["session_id"]).get("results"))["rows"]
        own = next(each for each in own if each["player_id"] == row["player_id"])
        assert (attempt["grade"], attempt["out_of"]) == (own["grade"], own["out_of"])
        assert row["percent"] == pytest.approx(100 * own["grade"] / own["out_of"])
    replays = [ok(table.get("replay")) for table in tables]
    assert len({replay["seed"] for replay in replays}) == len(tables)
    for replay in replays:
        verify(replay)


@pytest.mark.parametrize(
    ("game", "pupils", "table_size", "expected"),
    [
        ("one-word", 30, None, [5] * 6),
        ("one-word", 31, None, [5] * 5 + [6]),
        ("one-word", 13, 12, [6, 7]),
        ("one-word", 5, 3, [5]),
        ("bowl-memory", 30, None, [3, 3] + [4] * 6),
        ("bowl-memory", 3, 2, [3]),
        ("suit-quiz", 30, None, [30]),
    ],
)
def test_tables_are_level_and_as_near_the_size_as_the_game_allows(sqlite_server, game, pupils, table_size, expected):
    assert sizes(Lesson(sqlite_server, game, pupils, table_size=table_size)) == expected


def test_groups_sit_together_and_a_bot_fills_a_table_that_is_too_small(sqlite_server):
    groups = ["Owls"] * 2 + ["Foxes"] * 4
    lesson = Lesson(sqlite_server, "one-word", [{"name": f"P {n}", "group": each} for n, each in enumerate(groups)])
    assert [table["players"] for table in sorted(lesson.read()["tables"], key=lambda each: each["players"])] == [
        ["p1", "p2", "b1"],
        ["p3", "p4", "p5", "p6"],
    ]
    assert len(lesson.results()["rows"]) == 6
    refused(lesson.table_of("p1").call("DELETE", "players/b1"), 403, "forbidden")


def dealt_words(table):
    ok(table.post("finish"))
    return {word for each in ok(table.get("replay"))["content"] for word in each["pack"].get("words", ())}


@pytest.mark.parametrize(("count", "warned"), [(130, []), (100, ["tables_share_items"])])
def test_neighbours_get_different_words_while_the_pack_lasts(sqlite_server, count, warned):
    pack = new_pack(sqlite_server, "words", words(count))
    lesson = Lesson(sqlite_server, "one-word", 6, table_size=3, options={"words": pack["id"]})
    assert [each["reason"] for each in lesson.read()["warning_details"]] == warned
    first, second = map(dealt_words, lesson.tables())
    assert (len(first), len(first & second)) == (65, 130 - count)


def test_neighbours_get_different_objects(sqlite_server):
    lesson = Lesson(sqlite_server, "bowl-memory", 12)
    seen = [
        (each["name"], *each["traits"])
        for table in lesson.tables()
        for each in table.turn(table.players[0])["view"]["table"]
    ]
    assert len(set(seen)) == len(seen) >= 12 * 8


def test_a_front_end_that_follows_rematch_is_led_from_the_lobby_through_each_round(server):
    lesson = Lesson(server, "one-word", table_size=3)
    seats = [lesson.join(f"Pupil {n}") for n in range(14)]
    assert {(seat["session_id"], seat["placement"]) for seat in seats} == {(lesson.read()["waiting_room_id"], "wait")}
    room = lesson.table_of("p14")
    with room.stream("p14") as turns:
        first = next(turns)
        assert (first["status"], first["view"]["kind"], first["rematch"]) == ("lobby", "lobby", None)
        ok(lesson.post("start"))
        moved = next(turn for turn in turns if turn["rematch"])
    assert (moved["status"], moved["rematch"]) == ("lobby", lesson.me("p14")["session_id"])
    assert len({room.turn(seat["player_id"])["rematch"] for seat in seats}) == 4
    table = lesson.table(moved["rematch"])
    assert table.turn("p14")["you"]["player_id"] == "p14"

    ok(lesson.post("rounds"), 201)
    ended = table.turn("p14")
    assert (ended["status"], ended["rematch"]) == ("finished", lesson.me("p14")["session_id"])
    assert lesson.table(ended["rematch"]).turn("p14")["status"] == "playing"


def test_start_seats_those_who_are_present_and_the_absent_have_no_grade(server):
    lesson = Lesson.quiz(server, 3, start=False)
    refused(lesson.post("start"), 409, "too_few_players")
    lesson.me("p3")
    server.clock.advance(60)
    lesson.me("p1")
    seen = [each["last_seen_at"] for each in lesson.read()["players"]]
    assert seen[1] is None and seen[2] < seen[0]
    assert [table["players"] for table in ok(lesson.post("start"))["tables"]] == [["p1"]]
    assert ok(lesson.table_of("p1").get())["players"][0]["last_seen_at"] == seen[0]
    lesson.answer("p1", 4)
    ok(lesson.post("finish"))
    assert [(row["status"], row["percent"]) for row in lesson.results()["rows"]] == [
        ("completed", 80),
        ("absent", None),
        ("absent", None),
    ]


def test_a_latecomer_is_told_whether_they_play_or_wait_and_the_host_can_place_them(server):
    quiz = Lesson.quiz(server, 2, joining="open")
    assert quiz.join("Late")["placement"] == "play"
    assert len(quiz.answer("p3", 5)) == 5

    lesson = Lesson(server, "bowl-memory", 4, joining="open")
    assert lesson.join("Late")["placement"] == "wait"
    (table,) = lesson.tables()
    assert ok(lesson.patch("players/p5", session_id=table.id))["status"] == "watching"
    assert (lesson.me("p5")["session_id"], lesson.me("p5")["placement"]) == (table.id, "watch")
    ok(lesson.post("rounds", {"seat": "all"}), 201)
    assert lesson.me("p5")["placement"] == "play"


def test_pausing_resuming_and_finishing_reach_every_table(server):
    lesson = Lesson(server, "one-word", 9, table_size=3)
    for control, status in [("pause", "paused"), ("resume", "playing"), ("finish", "finished")]:
        now = ok(lesson.post(control))
        assert {now["status"], *(each["status"] for each in now["tables"])} == {status}
        assert [table.turn()["status"] for table in lesson.tables()] == [status] * 3
    refused(lesson.post("pause"), 409, "game_over")
    again = ok(lesson.post("rounds", {"seat": "all"}), 201)
    assert (again["status"], again["round"], len(again["tables"])) == ("playing", 2, 6)


def test_every_change_is_safe_to_retry(server):
    body, key = {"game": "suit-quiz", "players": roster(2)}, fresh_key()
    assert len({server.http.post("/v1/lessons", json=body, headers=key).text for _ in range(2)}) == 1
    lesson = Lesson.quiz(server, 2, start=False)
    for path, body in [
        ("start", {"seat": "all"}),
        ("players", {"name": "Late"}),
        ("players/p1/attempts", None),
        ("players/p2/token", None),
        ("rounds", {"seat": "all"}),
    ]:
        key = fresh_key()
        first, second = (lesson.post(path, body, headers=key) for _ in range(2))
        assert first.is_success and (first.status_code, first.json()) == (second.status_code, second.json())
    now = lesson.read()
    assert (now["round"], len(now["players"]), len(now["tables"])) == (2, 3, 3)


def test_a_table_and_the_waiting_room_belong_to_their_lesson(sqlite_server):
    lesson = Lesson(sqlite_server, "one-word", 3)
    (table,), room = lesson.tables(), lesson.table(lesson.read()["waiting_room_id"])
    assert ok(table.get())["code"] is None
    for session, path, body in [
        (table, "code", None),
        (table, "players", {"name": "New"}),
        (table, "players/p1/token", None),
        *((room, each, None) for each in ("start", "abort", "finish", "rematch")),
    ]:
        refused(session.post(path, body), 403, "forbidden")
    refused(room.call("DELETE"), 403, "forbidden")
    ok(table.post("finish"))
    refused(table.post("rematch"), 403, "forbidden")
    refused(table.get("replay", "p1"), 403, "forbidden")


def test_a_name_and_a_token_change_at_every_table_and_only_the_lesson_revokes(server):
    lesson = Lesson(server, "one-word", 4)
    (old,) = lesson.tables()
    ok(lesson.post("rounds", {"seat": "all"}), 201)
    (table,) = lesson.tables()
    ok(table.call("PATCH", "players/p1", "p1", json={"name": "Ana"}))
    assert [ok(each.get())["players"][0]["name"] for each in (old, table, lesson)] == ["Ana"] * 3

    ok(table.call("DELETE", "players/p1", "p1"), 204)
    assert lesson.me("p1")["placement"] == "wait"
    lesson.tokens["p2"] = ok(lesson.post("players/p2/token"), 201)["token"]
    assert [each.get("turn", "p2").status_code for each in (old, table)] == [401, 401]
    assert lesson.table_of("p2").id == table.id
    ok(lesson.call("DELETE", "players/p3"), 204)
    assert [each.get("", "p3").status_code for each in (old, table, lesson)] == [401] * 3


def test_the_teachers_stream_follows_joins_tables_and_grades(server):
    lesson = Lesson.quiz(server)
    with lesson.stream() as events:
        assert next(events)["players"] == []
        lesson.join("Ana")
        assert next(each for each in events if each["players"])["players"][0]["name"] == "Ana"
        ok(lesson.post("start"))
        assert next(each for each in events if each["tables"])["status"] == "playing"
        lesson.answer("p1", 3)
        assert next(each for each in events if each["status"] == "finished")["players"][0]["percent"] == 60
        ok(lesson.call("DELETE"), 204)
        assert all(each["status"] == "finished" for each in events)


def test_a_pupil_reads_no_classmates_grade_or_presence_and_no_other_table(sqlite_server):
    lesson = Lesson.quiz(sqlite_server, 4, table_size=2, metadata={"course": "secret-course"})
    ours, theirs = lesson.tables()
    me, neighbour = ours.players
    lesson.answer(neighbour, 5)
    lesson.answer(me, 1)
    shown = lesson.read(me)
    assert [each["player_id"] for each in shown["players"]] == [me]
    assert [each["session_id"] for each in shown["tables"]] == [ours.id]
    room = lesson.table(shown["waiting_room_id"])
    replies = [lesson.get("", me), *(each.get(path, me) for each in (room, ours) for path in ("", "turn", "events"))]
    for private in ("last_seen_at", "external_id", "secret-course", theirs.id):
        assert not any(private in reply.text for reply in replies), private
    assert [row["player_id"] for row in ok(ours.get("scores", me))["rows"]] == [me]
    log, whole_log = ours.events(me), ours.events()
    assert [each["seq"] for each in log] == [each["seq"] for each in whole_log]
    assert [each["type"] for each in log if each.get("player_id") == neighbour] == ["player_joined"]
    assert [each for each in whole_log if each.get("player_id") == me] == [e for e in log if e.get("player_id") == me]
    for path in ("", "turn", "scores", "events"):
        refused(lesson.table(theirs.id).get(path, me), 404, "not_found")
    refused(lesson.patch(f"players/{me}", me, percent_override=100), 403, "forbidden")


def test_what_could_not_be_played_is_refused_with_the_number_that_would_do(sqlite_server):
    def fault(**body):
        return refused(sqlite_server.http.post("/v1/lessons", json=body), 422, "invalid_request")["errors"][0]

    assert fault(game="one-word", table_size=13)["params"] == {"game": "one-word", "min": 3, "max": 12}
    twice = fault(game="one-word", players=[*roster(3), {"name": "Again", "external_id": "id-2"}])
    assert (twice["field"], twice["params"]) == ("players.3.external_id", {"first": 1})
    objects = new_pack(sqlite_server, "objects", [{"name": each} for each in words(40)])
    small = fault(game="bowl-memory", table_size=5, options={"objects": objects["id"]})
    assert [small["params"][each] for each in ("needed", "count", "largest")] == [60, 40, 3]
    few = new_pack(sqlite_server, "questions", questions(3))
    assert 5 in fault(game="suit-quiz", options={"questions": few["id"]})["params"].values()


def test_a_keys_lessons_are_listed_by_pupil_game_status_and_change(server):
    key = server.new_key()
    first = Lesson(server, "one-word", 3, key=key)
    server.clock.advance(1)
    second = Lesson.quiz(server, 4, key=key, start=False)
    Lesson.quiz(server, 4, key=server.new_key("other"))
    server.clock.advance(5)
    changed_at = ok(first.patch(title="Tuesday"))["changed_at"]

    def listed(**params):
        return [each["id"] for each in ok(server.http.get("/v1/lessons", params=params, headers=bearer(key)))["items"]]

    assert listed() == [first.id, second.id] == listed(order="newest")[::-1]
    assert listed(order="newest", after=second.id) == listed(limit=1) == [first.id]
    assert listed(external_id="id-4") == listed(game="suit-quiz") == listed(status="lobby") == [second.id]
    assert listed(changed_since=changed_at) == [first.id]
