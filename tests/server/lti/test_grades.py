"""Grades on their way to the gradebook."""

import time
from datetime import datetime
from email.utils import formatdate

import pytest

from app.contract.times import timestamp
from app.server.deliveries.courier import LEASE_SECONDS
from app.server.deliveries.sending_slots import PER_TARGET
from app.server.schema import METADATA
from tests.server.lti.conftest import ON_LOOPBACK, both_families
from tests.server.lti.loopback import answer
from tests.server.lti.school import HOMEWORK, School, Seat, everything_in
from tests.server.lti.strict_platform import AGS, RESULT, SCORE, StrictPlatform
from tests.support.servers import ThreadServer, eventually
from tests.support.table import Table, bearer, ok, refused

pytestmark = pytest.mark.usefixtures("brisk_polling")
canvas = pytest.mark.parametrize("school", ["canvas"], indirect=True)


def waiting(host, name, attempts=1):
    """A delivery whose last try has failed, and that is no longer under way."""

    def settled():
        found = host.delivery(name, "pending", attempts)
        next_try, last_try = (datetime.fromisoformat(found[key]) for key in ("next_attempt_at", "attempted_at"))
        return (next_try - last_try).seconds != LEASE_SECONDS and found

    return eventually(settled)


@both_families
def test_each_grade_goes_as_it_is_earned_a_zero_too_and_the_absent_get_none(school):
    school.add_quiz()
    school.enrol("Ana", "Bo", "Absent")
    school.pupil("Ana").take_quiz(right=4)
    eventually(lambda: school.platform.grades() == {"user-Ana": 80})
    bo = school.pupil("Bo")
    bo.take_quiz(right=0, questions=1)
    host = school.teacher()
    host.command("finish")
    assert host.delivery("Bo", "delivered")["grade"] == 0
    assert school.platform.grades() == {"user-Ana": 80, "user-Bo": 0}
    assert (sorted(host.deliveries()), school.platform.calls["scores"]) == (["Ana", "Bo"], 2)
    refused(bo.get("grade-deliveries"), 403, "forbidden")
    first = ok(host.get("grade-deliveries", limit=1))
    second = ok(host.get("grade-deliveries", limit=1, after=first["next"]))
    assert (len({page["items"][0]["name"] for page in (first, second)}), second["next"]) == (2, None)


@pytest.mark.parametrize("game", ["one-word", "bowl-memory"])
def test_the_other_games_send_their_own_grades(school, game):
    school.add({"game": game, "one-word.review": None, "bowl-memory.review": None, "bowl-memory.pick": None})
    pupils, host = [school.pupil(name) for name in ("Ana", "Bo", "Cy")], school.teacher()
    host.command("start")
    tokens = {"host": host.token} | {pupil.player_id: pupil.token for pupil in pupils}
    Table.existing(school.server, pupils[0].follow().id, tokens).play()
    expected = {row["external_id"]: round(row["percent"], 2) for row in ok(host.to_lesson("GET", "results"))["rows"]}
    assert len(expected) == 3
    eventually(lambda: school.platform.grades() == expected)


def test_a_grade_survives_an_outage_and_a_restart(tmp_path):
    with (
        ThreadServer(url := f"sqlite:///{tmp_path}/parlour.db", **ON_LOOPBACK) as first,
        StrictPlatform(first) as platform,
    ):
        school = School(platform)
        school.add_quiz({"suit-quiz.timers.question": ""})
        platform.score_replies = [answer(503, **{"Retry-After": "120"})]
        ana, host = school.pupil("Ana"), school.teacher()
        host.command("start")
        ana.take_quiz(right=0, questions=1)
        host.command("finish")
        stalled = waiting(host, "Ana")
        assert "503" in stalled["detail"]
        assert stalled["next_attempt_at"] == timestamp(first.clock.now() + 120_000)
        first.stop()
        first.clock.advance(120)
        with ThreadServer(url, clock=first.clock, **ON_LOOPBACK) as platform.server:
            assert Seat(platform.server, host.token).delivery("Ana", "delivered")["attempts"] == 2
    (score, _), *others = platform.gradebook.values()
    assert (score["submission"]["submittedAt"], others) == (stalled["attempted_at"], [])


@both_families
@pytest.mark.parametrize(("grading", "expected"), [("best", 80), ("last", 20), ("mean", 50)])
def test_another_round_is_graded_as_the_teacher_chose(school, grading, expected):
    school.add_quiz({"grading": grading})
    ana, host = school.pupil("Ana"), school.teacher()
    host.command("start")
    ana.take_quiz(right=4)
    host.delivery("Ana", "delivered")
    school.server.clock.advance(7 * 86_400)
    host.command("rounds", seat="all")  # nobody launches again, and the platform's access tokens have expired
    ana.take_quiz(right=1)
    assert host.lesson["players"][0]["percent"] == expected
    host.delivery("Ana", "delivered", grade=expected)
    assert school.platform.grades() == {"user-Ana": expected}


def test_a_pupil_who_closed_the_tab_tries_again_though_moodle_first_finds_it_too_early(school):
    school.add_quiz(HOMEWORK | {"suit-quiz.attempts": "2"})
    ana, host = school.pupil("Ana").take_quiz(right=0, questions=0), school.teacher()
    while ana.turn()["actions"]:
        school.server.clock.advance(100)
    host.delivery("Ana", "delivered", grade=0)
    school.platform.gradebook["c0", "user-Ana"] = ({}, school.platform.now)
    school.pupil("Ana").retake_quiz(right=5)
    assert "as recent" in waiting(host, "Ana")["detail"]
    school.server.clock.advance(5)
    assert (host.delivery("Ana", "delivered")["detail"], school.platform.grades()) == ("Sent.", {"user-Ana": 100})


def test_an_older_grade_never_overwrites_a_newer(any_school):
    school = any_school
    school.add_quiz(HOMEWORK | {"suit-quiz.attempts": "2"})
    host = school.teacher()
    school.platform.score_replies = [answer(500)]
    ana = school.pupil("Ana").take_quiz(right=1)
    waiting(host, "Ana")
    ana.retake_quiz(right=3)
    host.delivery("Ana", "delivered")
    school.server.clock.advance(5)
    eventually(lambda: "later game" in everything_in(school.server, "deliveries"))
    assert (school.platform.grades(), school.platform.calls["scores"]) == ({"user-Ana": 60}, 2)


def test_a_teachers_launch_hurries_what_waits_and_retries_what_failed_in_an_earlier_round(any_school):
    school = any_school
    school.add_quiz()
    school.enrol("Ana", "Bo")
    host = school.teacher()
    school.platform.score_replies = [answer(400), answer(503, **{"Retry-After": "3600"})]
    school.pupil("Ana").take_quiz(right=1)
    host.delivery("Ana", "failed")
    school.pupil("Bo").take_quiz(right=2)
    waiting(host, "Bo")
    host.command("rounds")
    school.teacher()
    eventually(lambda: school.platform.grades() == {"user-Ana": 20, "user-Bo": 40})


@both_families
def test_a_correction_a_new_grading_and_a_grade_taken_back_are_all_sent(school):
    school.add_quiz(HOMEWORK | {"suit-quiz.attempts": "2", "graded": None})
    school.enrol("Ana", "Absent")
    school.pupil("Ana").take_quiz(right=1).retake_quiz(right=3)
    host = school.teacher()
    steps = [
        (lambda: school.change({"graded": "on"}) or school.teacher(), {"user-Ana": 60}),
        (lambda: school.change({"grading": "first"}) or school.teacher(), {"user-Ana": 20}),
        (lambda: host.to_lesson("PATCH", "players/p2", percent_override=75), {"user-Ana": 20, "user-Absent": 75}),
        (lambda: host.to_lesson("PATCH", "players/p2", percent_override=None), {"user-Ana": 20}),
    ]
    for step, expected in steps:
        school.server.clock.advance(5)
        step()
        eventually(lambda expected=expected: school.platform.grades() == expected)
        eventually(lambda: {each["status"] for each in host.deliveries().values()} == {"delivered"})


@canvas
def test_canvas_takes_a_second_score_though_it_allows_one_attempt(school):
    school.add_quiz(HOMEWORK | {"suit-quiz.attempts": "2"})
    school.platform.allowed_attempts = 1
    school.platform.submissions["c0", "user-Bo"] = 1  # as when the answer to a first try was lost
    ana, host = school.pupil("Ana").take_quiz(right=1), school.teacher()
    host.delivery("Ana", "delivered")
    ana.retake_quiz(right=4)
    school.pupil("Bo").take_quiz(right=2)
    eventually(lambda: school.platform.grades() == {"user-Ana": 80, "user-Bo": 40})
    assert school.platform.submissions == {("c0", "user-Ana"): 1, ("c0", "user-Bo"): 1}


@canvas
@pytest.mark.parametrize("reads_results", [True, False])
def test_a_teachers_own_grade_in_canvas_is_left_alone(school, reads_results):
    school.add_quiz(HOMEWORK | {"suit-quiz.attempts": "2"})
    school.platform.scopes -= set() if reads_results else {RESULT}
    school.platform.grade_by_hand("user-Bo", 90)
    ana, host = school.pupil("Ana").take_quiz(right=1), school.teacher()
    host.delivery("Ana", "delivered")
    school.platform.grade_by_hand("user-Ana", 55)
    ana.retake_quiz(right=4)
    school.pupil("Bo").take_quiz(right=2)
    status, words = ("failed", "a teacher gave") if reads_results else ("delivered", "keeps the grade that it had")
    assert words in host.delivery("Ana", status, grade=80)["detail"]
    host.delivery("Bo", "delivered")
    assert school.platform.grades() == {"user-Ana": 55, "user-Bo": 90}


@canvas
def test_a_412_is_final(school):
    school.add_quiz()
    host = school.teacher()
    school.platform.score_replies = [answer(412, {"errors": {"message": "Tool does not have permission"}})]
    school.pupil("Ana").take_quiz(right=1)
    assert "412: Tool does not have permission" in host.delivery("Ana", "failed")["detail"]


@both_families
def test_a_refusal_is_explained_and_tried_again_when_the_teacher_comes(school):
    school.add_quiz()
    ana, host = school.pupil("Ana"), school.teacher()
    school.platform.on_members = lambda call: answer(500)
    del school.platform.members["user-Ana"]
    school.platform.scopes.remove(SCORE)
    ana.take_quiz(right=2)
    assert SCORE in host.delivery("Ana", "failed")["detail"]
    school.platform.scopes.add(SCORE)
    detail = school.teacher().delivery("Ana", "failed", attempts=2)["detail"]
    assert ("only for learners" in detail, "user-Ana" in detail) == (True, False)
    school.enrol("Ana")
    school.teacher().delivery("Ana", "delivered")
    assert school.platform.grades() == {"user-Ana": 40}


@pytest.mark.parametrize("status", [400, 404, 500])
def test_a_platform_that_gives_no_access_token_is_told_to_check_our_keys(school, status):
    school.add_quiz()
    school.platform.on_token = lambda call: answer(status, "<html>Error</html>")
    school.pupil("Ana").take_quiz(right=0, questions=1)
    host = school.teacher()
    host.command("finish")
    assert "can fetch /lti/jwks" in waiting(host, "Ana")["detail"]


@pytest.mark.parametrize("service", ["token", "score"])
def test_retry_after_is_honoured_as_a_date(school, service):
    school.add_quiz()
    until = school.server.clock.now() // 1000 + 900
    busy = answer(503, **{"Retry-After": formatdate(until, usegmt=True)})
    if service == "token":
        school.platform.on_token = lambda call: busy
    school.platform.score_replies = [busy]
    school.pupil("Ana").take_quiz(right=0, questions=1)
    host = school.teacher()
    host.command("finish")
    assert waiting(host, "Ana")["next_attempt_at"] == timestamp(until * 1000)


@pytest.mark.parametrize("name", ["\u3164", "\u2800\u200d", "\u0301"])
def test_a_pupil_whose_name_shows_nothing_gets_a_seat_and_a_grade(school, name):
    school.add_quiz()
    school.platform.enrol("user-Ana", name)
    school.pupil("Ana", change={"name": name, "given_name": name, "family_name": name}).take_quiz(right=0, questions=1)
    host = school.teacher()
    host.command("finish")
    host.delivery("Pupil 1", "delivered")


@pytest.mark.parametrize("has_column", [True, False])
def test_without_a_line_item_claim_the_column_is_found_or_made_once(school, has_column):
    school.add_quiz()
    claims = school.platform.claims
    school.platform.columns = {"c0": "another link"} | ({"c1": "1"} if has_column else {})
    school.platform.claims = lambda *args: claims(*args) | {AGS: {"lineitems": claims(*args)[AGS]["lineitems"]}}
    for name in ("Ana", "Bo"):
        school.pupil(name).take_quiz(right=0, questions=1)
    school.teacher().command("finish")
    eventually(lambda: len(school.platform.grades()) == 2)
    assert school.platform.columns == {"c0": "another link", "c1": "1"}


def test_two_nodes_make_one_column(any_school):
    school, platform = any_school, any_school.platform
    school.add_quiz()
    claims, on_columns = platform.claims, platform.on_columns
    platform.columns = {}
    platform.claims = lambda *args: claims(*args) | {AGS: {"lineitems": claims(*args)[AGS]["lineitems"]}}
    names = [f"Pupil {number}" for number in range(2 * PER_TARGET)]  # more than one node sends at once
    for name in names:
        school.pupil(name).take_quiz(right=0, questions=1)
    host = school.teacher()

    def slowly(call):
        """Answer as things stood when the call came, but only once the other node is sending too."""
        reply = on_columns(call)
        eventually(lambda: sum(each["attempts"] > 0 for each in ok(host.get("grade-deliveries"))["items"]) > PER_TARGET)
        time.sleep(0.3)
        return reply

    platform.on_columns = slowly
    with ThreadServer(school.server.database_url, clock=school.server.clock, **ON_LOOPBACK):
        host.command("finish")
        for name in names:
            host.delivery(name, "delivered")
    assert list(platform.columns.values()) == ["1"]


def test_a_deleted_column_is_named_as_the_cause_and_made_again_when_the_teacher_comes(school):
    school.add_quiz()
    school.pupil("Ana").take_quiz(right=0, questions=1)
    host = school.teacher()
    school.platform.columns.clear()
    host.command("finish")
    assert "no longer has this gradebook column" in host.delivery("Ana", "failed")["detail"]
    school.platform.columns = {"other": "another link"}
    school.teacher().delivery("Ana", "delivered")
    assert school.platform.grades() == {"user-Ana": 0}


def test_a_platform_with_no_grade_service_is_named_as_the_cause(school):
    school.add_quiz()
    school.pupil("Ana", change={AGS: None}).take_quiz(right=0, questions=1)
    host = school.seat_from(school.launch("teacher", change={AGS: None}))
    host.command("finish")
    assert "no gradebook column" in host.delivery("Ana", "failed")["detail"]


def test_nothing_is_sent_for_luck_an_ungraded_link_a_guest_or_a_lesson_that_was_replaced(school):
    hosts = []
    for changes in ({"suit-quiz.variant": "random"}, {"graded": None}):
        link = school.add(HOMEWORK | changes)
        school.pupil("Ana", link).move("host", "ready")
        hosts.append(school.teacher(link))
        hosts[-1].command("finish")
    link = school.add_quiz()
    hosts.append(school.teacher(link))
    Seat(school.server, ok(hosts[-1].to_lesson("POST", "players", name="Guest"), 201)["token"]).take_quiz(right=5)
    school.pupil("Ana", link).take_quiz(right=0, questions=1)
    school.change({"afresh": "on"}, link)
    school.pupil("Bo", link).take_quiz(right=3)
    school.teacher(link).delivery("Bo", "delivered")
    assert [each["percent"] for each in hosts[-1].lesson["players"]] == [0, 100]
    assert [each.deliveries() for each in hosts] == [{}] * 3
    assert list(school.platform.gradebook) == [("c1", "user-Bo")]


def test_no_name_or_user_id_is_kept_outside_the_seat(school):
    http = school.server.http
    school.add_quiz()
    school.platform.score_replies = [answer(500, {"message": "No grade for user-Zoe"})]
    zoe, host = school.pupil("Zoe"), school.teacher()
    zoe.take_quiz(right=0, questions=1)
    host.command("finish")
    waiting(host, "Zoe")
    tables = [name for name in METADATA.tables if name != "players"]
    kept = everything_in(school.server, *tables)
    assert [word for word in ("Zoe", "Reed", zoe.token, host.token) if word in kept] == []
    ok(http.post("/v1/erasures", json={"external_id": "user-Zoe"}, headers=bearer(school.key)))
    school.server.clock.advance(5)
    assert "erased" in host.delivery("[erased]", "failed")["detail"]
    assert school.platform.grades() == {}
    ok(host.to_lesson("DELETE"), 204)
    assert host.id not in everything_in(school.server, "deliveries", "players")
