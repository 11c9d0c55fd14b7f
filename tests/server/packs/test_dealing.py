"""What sessions are dealt from a pack: by tag, with pictures and explanations, and afresh in a rematch."""

import csv
import io
import json

import pytest

from app.server.replays.verifying import verify
from tests.support.lesson import Lesson
from tests.support.pictures import drawing, upload
from tests.support.servers import eventually
from tests.support.table import Table, bearer, legal_move, new_pack, ok, questions, refused


def quiz(server, pack, players=1, **options):
    return Table(server, "suit-quiz", players, options={"questions": pack["id"], **options})


def asked(table):
    """Play to the end, and give the ids of the questions."""
    table.play()
    verify(ok(table.get("replay")))
    return {column["question_id"] for column in ok(table.get("results"))["columns"]}


def rematch(table, *newcomers):
    session = ok(table.post("rematch"), 201)
    again = Table.existing(table.server, session["id"], dict(table.tokens))
    for name in newcomers:
        seat = ok(again.post("players", {"name": name}), 201)
        again.tokens[seat["player_id"]] = seat["token"]
    ok(again.post("start"))
    return again


def test_a_picture_comes_with_its_question_and_the_explanation_with_the_answer(sqlite_server):
    about = {"image": upload(sqlite_server), "image_alt": "A square", "explanation": "Because.", "tags": ["shapes"]}
    pack = new_pack(sqlite_server, "questions", [questions(1)[0] | about])
    table = quiz(sqlite_server, pack, questions_per_turn=1)
    question = table.move("p1", "ready")["view"]["question"]
    assert (question["image"], question["image_alt"]) == (about["image"], "A square")
    while table.turn("p1")["phase"] != "result":
        everything = [table.turn("p1"), table.turn(), ok(table.get("results")), table.events()]
        assert "Because" not in json.dumps(everything)
        table.skip()
    assert table.turn("p1")["view"]["answers"][0]["explanation"] == "Because."
    (question_id,) = asked(table)
    (column,) = ok(table.get("results"))["columns"]
    assert (question_id, {name: column[name] for name in about}) == (pack["questions"][0]["id"], about)
    for name in ("questions", "answers"):
        (row,) = csv.DictReader(io.StringIO(table.get("results", format="csv", table=name).text))
        assert row["question_id"] == question_id
    assert ok(table.get("replay"))["content"][0]["pack"]["questions"] == pack["questions"]


def test_a_lesson_tells_like_questions_apart_by_id_and_holds_explanations_back(sqlite_server):
    alike = questions(1)[0] | {"explanation": "Because.", "tags": ["shapes"]}
    pictured = [alike | {"image": upload(sqlite_server, drawing(colour))} for colour in ("red", "green", "blue")]
    pack = new_pack(sqlite_server, "questions", [*pictured, *questions(9)[1:]])
    options = {"questions": pack["id"], "questions_per_turn": 3, "tags": ["shapes"]}
    lesson = Lesson(sqlite_server, "suit-quiz", 2, options=options)
    lesson.answer("p1", right=2)
    table = lesson.table_of("p1")
    assert "Because" not in json.dumps(table.turn("p1"))
    lesson.answer("p2", right=3)
    ok(lesson.post("finish"))
    eventually(lambda: lesson.results()["final"] and "Because" in json.dumps(table.turn("p1")))
    assert lesson.percents() == pytest.approx([66.67, 100], abs=0.01)
    columns = {(each["question_id"], each["image"], each["asked"]) for each in lesson.results()["columns"]}
    assert columns == {(each["id"], each["image"], 2) for each in pack["questions"][:3]}
    assert lesson.get("results", format="html").text.count("<img") == 3


def test_a_built_in_question_has_the_same_id_in_every_session(sqlite_server):
    first, second = (asked(Table(sqlite_server, "suit-quiz", 1, seed="same")) for _ in range(2))
    assert first == second
    assert len(first - {None}) == 5


def test_a_quiz_by_tag_asks_only_those_and_refuses_too_few(sqlite_server):
    tags = [["Sums"], ["sums", "hard"], ["hard"], ["maps"], [], ["maps"]]
    pack = new_pack(sqlite_server, "questions", [q | {"tags": t} for q, t in zip(questions(6), tags, strict=True)])
    table = quiz(sqlite_server, pack, tags=["SUMS", "hard"], questions_per_turn=3)
    assert asked(table) == asked(rematch(table)) == {each["id"] for each in pack["questions"][:3]}
    for options, found in [({"questions": pack["id"], "tags": ["maps"]}, 2), ({"tags": ["maps"]}, 0)]:
        sent = sqlite_server.http.post("/v1/sessions", json={"game": "suit-quiz", "options": options})
        problem = refused(sent, 422, "invalid_request")
        assert (problem["errors"][0]["field"], problem["params"]) == ("options.tags", {"needed": 5, "found": found})


@pytest.mark.parametrize(("pace", "players"), [("turns", 1), ("together", 2)])
def test_rematches_go_through_the_pack_before_a_question_repeats(server, pace, players):
    pack = new_pack(server, "questions", questions(17))
    table, games = quiz(server, pack, players, pace=pace), []
    for _ in range(4):
        games.append(asked(table))
        table = rematch(table)
    first, second, third, fourth = games
    assert (len(first | second | third), len(first | second | third | fourth)) == (15, 17)
    assert len(fourth & first) == 3  # what was seen longest ago


def test_a_rematch_has_a_pack_s_edits_and_outlives_the_pack(server):
    pack = new_pack(server, "questions", questions(5))
    path, token = f"/v1/packs/{pack['id']}", bearer(pack["pack_token"])
    first = asked(table := quiz(server, pack))
    reworded = [each | {"text": f"Again: {each['text']}"} for each in pack["questions"]]
    body = {"kind": "questions", "version": 1, "questions": [*reworded, *questions(15)[5:]]}
    ok(server.http.put(path, json=body, headers=token))
    second = asked(again := rematch(table))
    ok(server.http.delete(path, headers=token), 204)
    ok(table.call("DELETE"), 204)
    assert len(first | second | asked(rematch(again))) == 15


def test_a_word_game_s_rematch_shows_no_word_of_a_card_that_was_played(sqlite_server):
    pack = new_pack(sqlite_server, "words", [f"word{n}" for n in range(20)])

    def shown(table):
        words = set()
        table.play(lambda turn: words.update(turn["view"].get("card", ())) or legal_move(turn))
        verify(ok(table.get("replay")))
        return words

    options = {"words": pack["id"], "cards": 1, "review": False}
    table, words = Table(sqlite_server, "one-word", 3, options=options), set()
    for _ in range(4):
        words |= shown(table)
        table = rematch(table)
    assert len(words) == 20


@pytest.mark.parametrize("own_pack", [True, False])
def test_a_memory_game_s_rematch_has_other_objects_and_room_for_newcomers(sqlite_server, own_pack):
    options = {"objects_per_player": 4}
    if own_pack:
        things = [{"name": f"thing{n}", "image": upload(sqlite_server, drawing())} for n in range(16)]
        options["objects"] = new_pack(sqlite_server, "objects", things)["id"]

    def laid_out(table):
        objects = {(each["name"], *each["traits"]) for each in table.turn("p1")["view"]["table"]}
        table.skip()
        ok(table.post("finish"))
        verify(ok(table.get("replay")))
        return objects

    first = laid_out(table := Table(sqlite_server, "bowl-memory", 2, options=options))
    second = laid_out(table := rematch(table))
    assert (len(first), len(first | second)) == (8, 16)
    assert len(laid_out(rematch(table, "Cy", "Di"))) == 16


@pytest.mark.parametrize(
    ("kind", "lines", "players"),
    [("questions", 14, 2), ("questions", 4, 0), ("objects", 40, 3), ("objects", 20, 0), ("words", 13, 12)],
)
def test_a_preview_says_for_how_many_players_a_pack_is_enough(sqlite_server, kind, lines, players):
    line = "Sum {n}?\nA. yes\nB. no\nANSWER: A\n" if kind == "questions" else "marble{n}"
    file = "\n".join(line.format(n=n) for n in range(lines))
    preview = ok(sqlite_server.http.post("/v1/packs/import", content=file, params={"kind": kind, "dry_run": True}))
    assert (preview["size"], preview["enough_for_players"]) == (lines, players)
