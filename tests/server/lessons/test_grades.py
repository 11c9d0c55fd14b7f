"""Attempts, deadlines and the gradebook."""

import csv
import io
import re

import openpyxl
import pytest

from app.server.replays.verifying import verify
from tests.support.lesson import DAY, Lesson, in_seconds, roster
from tests.support.servers import eventually
from tests.support.table import fresh_key, legal_move, new_pack, ok, questions, refused


def homework(server, players=2, **body):
    return Lesson.quiz(server, players, closes_at=in_seconds(server, DAY), **body)


def try_again(lesson, who):
    return lesson.post(f"players/{who}/attempts", who=who)


@pytest.mark.parametrize(("grading", "percent"), [("best", 100), ("last", 20), ("first", 60), ("mean", 60)])
def test_a_pupils_attempts_make_one_grade_and_never_repeat_a_question(sqlite_server, grading, percent):
    lesson, asked = homework(sqlite_server, attempts=3, grading=grading), []
    for left, right in [(2, 3), (1, 5), (0, 1)]:
        assert lesson.me("p1")["attempts_left"] == left
        refused(try_again(lesson, "p1"), 409, "attempt_under_way")
        asked += lesson.answer("p1", right)
        assert try_again(lesson, "p1").status_code == (201 if left else 409)
    assert len(set(asked)) == 15
    assert lesson.percents() == [percent, None]
    ok(lesson.patch(grading="last"))
    assert lesson.percents() == [20, None]


def test_a_finished_attempt_shows_no_answer_until_the_round_closes(server):
    lesson = homework(server, attempts=2)
    lesson.answer("p1", 2)
    ok(try_again(lesson, "p1"), 201)
    lesson.answer("p1", 2)
    table = lesson.table_of("p1")
    turn = table.turn("p1")
    assert (turn["status"], turn["view"]["kind"]) == ("finished", "done")
    assert not any("right " in table.get(path, "p1").text for path in ("turn", "scores", "events", "replay", ""))

    server.clock.advance(DAY)
    view = eventually(lambda: (view := table.turn("p1")["view"])["kind"] == "result" and view)
    assert [each["options"][each["answer"]][:5] for each in view["answers"]] == ["right"] * 5
    assert lesson.results()["final"]
    refused(try_again(lesson, "p2"), 409, "game_over")


def test_a_later_round_avoids_questions_whose_answers_were_shown_and_warns_when_they_run_out(sqlite_server):
    lesson = Lesson.quiz(sqlite_server, 2, bank=12)
    first = lesson.answer("p1", 5)
    ok(lesson.post("finish"))
    ok(lesson.post("players", {"name": "New"}), 201)
    assert ok(lesson.post("rounds", {"seat": "all"}), 201)["warnings"] == []
    assert not set(first) & set(lesson.answer("p2", 5))
    third = ok(lesson.post("rounds", {"seat": "all"}), 201)
    assert [each["reason"] for each in third["warning_details"]] == ["items_repeat"]


def test_the_host_gives_one_pupil_an_extension_after_closing(server):
    lesson = homework(server)
    seen = lesson.answer("p1", 4)
    server.clock.advance(DAY)
    assert [(row["status"], row["percent"]) for row in lesson.results()["rows"]] == [
        ("completed", 80),
        ("absent", None),
    ]
    refused(lesson.post("players/p2/attempts", {"closes_at": in_seconds(server, DAY)}, "p2"), 403, "forbidden")
    session = ok(lesson.post("players/p2/attempts", {"closes_at": in_seconds(server, DAY)}), 201)
    assert (session["status"], session["id"]) == ("playing", lesson.me("p2")["session_id"])
    assert not lesson.results()["final"]
    assert not set(seen) & set(lesson.answer("p2", 3))
    assert (lesson.percents(), lesson.results()["final"]) == ([80, 60], True)


def test_tables_that_show_their_answers_at_different_times_share_no_question_though_nobody_has_begun(sqlite_server):
    lesson = homework(sqlite_server, 3, bank=25, attempts=2)
    ok(lesson.post("players/p2/attempts", {"closes_at": in_seconds(sqlite_server, 3 * DAY)}), 201)
    asked = lesson.answer("p1", 5)
    ok(try_again(lesson, "p1"), 201)
    asked += lesson.answer("p1", 5)
    sqlite_server.clock.advance(DAY)
    for retaker in ("p1", "p3"):
        ok(lesson.post(f"players/{retaker}/attempts"), 201)
    asked += [text for who in ("p1", "p2", "p3") for text in lesson.answer(who, 5)]
    assert (len(set(asked)), lesson.read()["warnings"]) == (25, [])


def test_a_later_attempt_avoids_the_questions_that_a_pupil_watched_others_answer(sqlite_server):
    lesson = homework(sqlite_server, attempts=2, options={"pace": "turns"})
    watched = lesson.answer("p1", 3) + lesson.answer("p2", 3)
    ok(try_again(lesson, "p2"), 201)
    assert len({*watched, *lesson.answer("p2", 3)}) == 15


def test_a_pupils_own_pack_is_not_repeated_until_it_runs_out(server):
    lesson = Lesson.quiz(server, 2, start=False)
    own = new_pack(server, "questions", [{**each, "text": f"Own {each['text']}"} for each in questions(15)])
    ok(lesson.patch("players/p1", settings={"questions": own["id"]}))
    ok(lesson.post("start", {"seat": "all"}))
    asked = lesson.answer("p1", 3)
    ok(lesson.post("players/p1/attempts"), 201)
    asked += lesson.answer("p1", 3)
    server.clock.advance(60)
    lesson.me("p2")
    (table,) = [each for each in ok(lesson.post("rounds"), 201)["tables"] if each["round"] == 2]
    ok(lesson.patch("players/p1", session_id=table["session_id"]))
    asked += lesson.answer("p1", 3)
    assert (len({each for each in asked if each.startswith("Own")}), lesson.read()["warnings"]) == (15, [])
    ok(lesson.post("players/p1/attempts"), 201)
    assert [each["reason"] for each in lesson.read()["warning_details"]] == ["items_repeat"]
    ok(lesson.post("finish"))
    verify(ok(lesson.table(table["session_id"]).get("replay")))


@pytest.mark.parametrize("pace", ["together", "turns"])
@pytest.mark.parametrize(("leaves", "after"), [("table", 2), ("lesson", 2), ("lesson", 5)])
def test_a_pupil_who_leaves_and_joins_again_meets_other_questions(sqlite_server, pace, leaves, after):
    lesson = Lesson.quiz(sqlite_server, 2, joining="open", attempts=2, options={"pace": pace})
    met = lesson.answer("p1", 0, questions=after)
    ok((lesson if leaves == "lesson" else lesson.table_of("p1")).call("DELETE", "players/p1", "p1"), 204)
    assert lesson.join("Back")["placement"] == "play"
    asked = lesson.answer("p3", 5)
    ok(try_again(lesson, "p3"), 201)
    asked += lesson.answer("p3", 5)
    assert len({*met, *asked}) == after + 10


def test_a_leaver_who_met_no_question_parts_no_latecomer_from_the_class(sqlite_server):
    lesson = Lesson.quiz(sqlite_server, 2, joining="open")
    ok(lesson.call("DELETE", "players/p1", "p1"), 204)
    assert lesson.join("Late")["session_id"] == lesson.me("p2")["session_id"]


def test_a_tables_closing_time_cannot_be_moved_apart_from_its_lesson(sqlite_server):
    table = homework(sqlite_server).table_of("p1")
    before = ok(table.get())["closes_at"]
    for closes_at in (in_seconds(sqlite_server, 3 * DAY), in_seconds(sqlite_server, 60), None):
        refused(table.call("PATCH", json={"closes_at": closes_at}), 403, "forbidden")
    assert ok(table.call("PATCH", json={"referee": None}))["closes_at"] == before


def test_a_late_retake_ends_though_the_quiz_is_kept_open_for_latecomers(sqlite_server):
    lesson = Lesson.quiz(sqlite_server, 1, options={"keep_open": True})
    lesson.answer("p1", 1)
    assert lesson.read()["status"] == "playing"
    ok(lesson.post("finish"))
    retake = ok(lesson.post("players/p1/attempts"), 201)
    lesson.answer("p1", 4)
    assert (lesson.percents(), lesson.results()["final"]) == ([80], True)
    verify(ok(lesson.table(retake["id"]).get("replay")))


@pytest.mark.spawns
def test_the_gradebook_tells_homework_that_is_not_begun_from_homework_under_way(sqlite_server):
    lesson = homework(sqlite_server)
    lesson.answer("p1", 1, questions=1)
    rows = lesson.results()["rows"]
    assert [(row["status"], row["not_begun"]) for row in rows] == [("playing", False), ("playing", True)]
    assert re.findall("<td>(playing|not begun)", lesson.get("results", format="html").text) == ["playing", "not begun"]
    sheet = openpyxl.load_workbook(io.BytesIO(lesson.get("results", format="xlsx").content)).active
    assert [cell.value for cell in sheet["E"][1:]] == ["playing", "not begun"]


def test_moving_the_closing_time_changes_nothing_else(server):
    lesson = homework(server)
    lesson.answer("p1", 4)
    before = lesson.results()
    ok(lesson.patch(closes_at=in_seconds(server, 3 * DAY)))
    server.clock.advance(2 * DAY)
    assert lesson.results() == before
    lesson.answer("p2", 1)
    assert lesson.percents() == [80, 20]


def test_homework_that_has_closed_opens_again_only_for_those_with_an_attempt_left(server):
    lesson = homework(server)
    lesson.answer("p1", 2)
    server.clock.advance(DAY)
    assert ok(lesson.patch(closes_at=in_seconds(server, DAY)))["status"] == "playing"
    refused(try_again(lesson, "p1"), 409, "no_attempts_left")
    ok(try_again(lesson, "p2"), 201)
    lesson.answer("p2", 5)
    assert lesson.percents() == [40, 100]


@pytest.mark.parametrize(("bank", "warnings"), [(10, []), (9, ["items_repeat"])])
def test_reopening_warns_at_once_if_the_answers_that_were_shown_must_be_asked_again(sqlite_server, bank, warnings):
    lesson = homework(sqlite_server, bank=bank)
    lesson.answer("p1", 2)
    sqlite_server.clock.advance(DAY)
    reopened = ok(lesson.patch(closes_at=in_seconds(sqlite_server, DAY)))
    assert [each["reason"] for each in reopened["warning_details"]] == warnings


def test_homework_that_closed_before_its_start_can_be_started_once_it_is_reopened(sqlite_server):
    lesson = Lesson(sqlite_server, "one-word", 5, start=False, closes_at=in_seconds(sqlite_server, DAY))
    sqlite_server.clock.advance(DAY)
    assert ok(lesson.patch(closes_at=in_seconds(sqlite_server, DAY)))["status"] == "lobby"
    assert [each["round"] for each in ok(lesson.post("start"))["tables"]] == [1]


def test_a_lesson_that_was_started_early_can_close_before_its_opening_time(sqlite_server):
    lesson = homework(sqlite_server, opens_at=in_seconds(sqlite_server, 3600))
    ok(lesson.post("rounds", {"closes_at": in_seconds(sqlite_server, 600)}), 201)
    assert ok(lesson.patch(title="Early"))["title"] == "Early"


def test_a_lesson_opens_at_its_time(server):
    lesson = homework(server, start=False, opens_at=in_seconds(server, 600))
    refused(try_again(lesson, "p1"), 409, "not_started")
    server.clock.advance(600)
    eventually(lambda: lesson.me("p1")["placement"] == "play")


def test_a_roster_closes_joining_and_open_homework_warns(sqlite_server):
    assert homework(sqlite_server).read()["joining"] == "closed"
    assert [each["reason"] for each in homework(sqlite_server, 0).read()["warning_details"]] == [
        "homework_open_to_anyone"
    ]


def test_leaving_spends_the_attempt_and_cannot_raise_a_grade(server):
    lesson = homework(server)
    lesson.answer("p1", 2, questions=2)
    ok(lesson.table_of("p1").call("DELETE", "players/p1", "p1"), 204)
    assert (lesson.me("p1")["attempts_left"], lesson.percents()[0]) == (0, 40)
    refused(try_again(lesson, "p1"), 409, "no_attempts_left")
    lesson.answer("p2", 2, questions=2)
    server.clock.advance(DAY)
    assert lesson.percents() == [40, 40]


@pytest.mark.parametrize("is_homework", [False, True])
def test_a_quiz_that_the_host_leaves_paused_until_it_closes_is_graded_on_what_was_played(sqlite_server, is_homework):
    lesson = homework(sqlite_server) if is_homework else Lesson.quiz(sqlite_server, 2)
    lesson.answer("p1", 2, questions=2)
    ok(lesson.post("pause"))
    sqlite_server.clock.advance(2 * DAY)
    eventually(lambda: lesson.results()["final"])
    assert lesson.percents() == [100, None]


def test_a_pupil_who_is_enrolled_again_has_their_old_row_and_no_new_attempt(server):
    lesson = homework(server)
    lesson.answer("p1", 1)
    for player, pupil, placement in zip(("p1", "p2"), roster(2), ("wait", "play"), strict=True):
        ok(lesson.call("DELETE", f"players/{player}", player), 204)
        key = fresh_key()
        seat, retried = (ok(lesson.post("players", pupil, headers=key), 201) for _ in range(2))
        assert (seat, seat["player_id"], seat["placement"]) == (retried, player, placement)
        assert lesson.get("", player).status_code == 401
        lesson.tokens[player] = seat["token"]
    refused(try_again(lesson, "p1"), 409, "no_attempts_left")
    lesson.answer("p2", 3)
    rows = lesson.results()["rows"]
    assert [(row["external_id"], row["percent"]) for row in rows] == [("id-1", 20), ("id-2", 60)]


def test_the_bell_grades_a_quiz_on_the_questions_that_were_reached(sqlite_server):
    lesson = Lesson.quiz(sqlite_server, 2)
    lesson.answer("p1", 3, questions=4)
    ok(lesson.post("finish"))
    assert lesson.percents() == [75, None]


def play_cards(table, outcomes):
    """Play so many cards of the word game, each guessed `right` or `wrong`."""
    for outcome in outcomes:
        guesser = table.turn()["view"]["guesser"]
        table.move(guesser, "choose", number=1)
        writers = table.turn()["waiting_for"]
        word = table.turn(writers[0])["view"]["word"]
        for writer in writers:
            table.move(writer, **legal_move(table.turn(writer)))
        table.move(guesser, "guess", word=word if outcome == "right" else "xylophonist")


@pytest.mark.parametrize(("outcomes", "percent"), [(["right"] * 3, 100), (["right", "right", "wrong"], 50)])
def test_the_bell_grades_the_word_game_on_the_cards_that_were_played(sqlite_server, outcomes, percent):
    lesson = Lesson(sqlite_server, "one-word", 3, options={"review": False})
    play_cards(*lesson.tables(), outcomes)
    ok(lesson.post("finish"))
    assert lesson.percents() == [percent] * 3
    assert lesson.results()["rows"][0]["attempts"][0]["out_of"] == 13


def test_those_whose_table_a_leaver_ends_are_graded_on_what_was_played(sqlite_server):
    lesson = Lesson(sqlite_server, "one-word", 3, options={"review": False})
    (table,) = lesson.tables()
    play_cards(table, ["right", "right"])
    ok(table.call("DELETE", "players/p3", "p3"), 204)
    assert lesson.percents() == [100, 100, pytest.approx(200 / 13)]


@pytest.mark.parametrize("review", [True, False])
@pytest.mark.parametrize("pick", [True, False])
def test_the_bell_grades_the_memory_game_on_the_bowls_that_were_played(sqlite_server, review, pick):
    def offered(until_phase, times):
        lesson = Lesson(sqlite_server, "bowl-memory", 2, options={"review": review, "pick": pick})
        (table,) = lesson.tables()
        table.play(until=lambda turn: turn["phase"] == "hide")
        for _ in range(times - 1):
            table.skip_to(until_phase)
            table.skip()
        table.skip_to(until_phase)
        ok(lesson.post("finish"))
        attempts = [row["attempts"][0] for row in lesson.results()["rows"]]
        return sorted(each["out_of"] - each["offered"] for each in attempts if each["offered"])

    guess = offered("hide", 1)
    assert guess[0] == guess[1] > 0
    assert offered("guess", 1) == guess
    assert offered("hide", 2) == offered("guess", 2) == [0, guess[0]]


def test_an_override_stands_until_it_is_taken_back(server):
    lesson = homework(server, attempts=2)
    lesson.answer("p1", 1)
    assert ok(lesson.patch("players/p1", percent_override=55.5))["percent"] == 55.5
    ok(try_again(lesson, "p1"), 201)
    lesson.answer("p1", 5)
    assert lesson.percents()[0] == lesson.read("p1")["players"][0]["percent"] == 55.5
    assert ok(lesson.patch("players/p1", percent_override=None))["percent"] == 100


def test_each_question_has_its_figures_over_all_tables(sqlite_server):
    lesson = Lesson.quiz(sqlite_server, 4, bank=5, table_size=2)
    for who, right in [("p1", 5), ("p2", 5), ("p3", 5), ("p4", 0)]:
        lesson.answer(who, right)
    columns = lesson.results()["columns"]
    assert sorted((each["title"], each["asked"], each["right"]) for each in columns) == [
        (f"Question {n}?", 4, 3) for n in range(5)
    ]


@pytest.mark.spawns
def test_the_gradebook_downloads_with_names_as_text(sqlite_server):
    names = ["=1+1", "<b>Ana</b>"]
    lesson = Lesson.quiz(sqlite_server, [{"name": each} for each in names], title="<i>Tuesday</i>")
    lesson.answer("p1", 4)
    header, first, second = csv.reader(io.StringIO(lesson.get("results", format="csv").content.decode("utf-8-sig")))
    percent = header.index("percent")
    assert ("'=1+1" in first, first[percent], second[percent]) == (True, "80", "")
    book = openpyxl.load_workbook(io.BytesIO(lesson.get("results", format="xlsx").content))
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert {cell.data_type for cell in cells if cell.value == "=1+1"} == {"s"}
    assert any(cell.value == 80 for cell in cells) and any("Question " in str(cell.value) for cell in cells)
    page = lesson.get("results", format="html").text
    assert "&lt;b&gt;Ana" in page and "<b>Ana" not in page and "<i>Tuesday" not in page and "Question " in page
