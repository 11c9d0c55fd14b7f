"""The platform's roster: who is listed in advance, who has left, and a course that has been reset."""

import threading

import pytest

from app.server.lti import enrolment
from tests.server.lti.conftest import both_families
from tests.server.lti.loopback import answer
from tests.server.lti.school import HOMEWORK, fields_of, refusal
from tests.server.lti.strict_platform import NRPS, ROSTER
from tests.support.servers import eventually
from tests.support.table import ok, refused

canvas = pytest.mark.parametrize("school", ["canvas"], indirect=True)


def told(seat):
    return " ".join(each for each in seat.lesson["warnings"] if "seated as they come" in each)


def unenrol(school, *names):
    for name in names:
        del school.platform.members[f"user-{name}"]


@both_families
def test_the_roster_is_seated_over_all_its_pages(school):
    school.add()
    school.platform.page_size = 3
    school.enrol("Ana", "Bo", "Cy", "Di")
    school.platform.enrol("gone", "Gone", status="Inactive")
    school.platform.enrol("parent", "Parent", "Mentor")
    school.platform.enrol("namesake", "Ana")
    school.platform.enrol("withheld")
    school.platform.enrol("odd", " <b>\u202e\x07 " + "x" * 300)
    host = school.teacher()
    assert host.names == ["Ana", "Bo", "Cy", "Di", "Ana (2)", "Pupil 6", "<b> " + "x" * 68]
    assert school.pupil("Di").player_id == "p4"
    ok(host.to_lesson("DELETE", "players/p2"), 204)
    school.enrol("Eve")
    assert [name for name in school.teacher().names if name in ("Bo", "Eve")] == ["Eve"]


def test_the_groups_of_the_course_groups_service_are_read(school):
    school.add()
    school.enrol("Ana")
    school.platform.members["user-Ana"]["group_enrollments"] = [{"group_id": "red"}]
    assert school.teacher().lesson["players"][0]["group"] == "#red"


def test_a_class_that_is_seated_as_it_comes_does_not_have_the_roster_read_for_each(school):
    school.add({"seat_class": None})
    school.enrol("Ana", "Bo")
    assert (school.pupil("Ana").names, school.pupil("Bo").names) == (["Ana"], ["Ana", "Bo"])
    assert school.platform.calls["members"] == 1


def test_a_roster_that_cannot_be_had_does_not_fail_the_launch(school):
    school.add()
    school.enrol("Ana")
    school.platform.scopes.remove(ROSTER)
    assert school.teacher().names == []
    school.platform.scopes.add(ROSTER)
    elsewhere = f'<http://127.0.0.1:{school.platform.port}/members>; rel="next"'
    for reply in ((200, "not JSON", {}), (500, "", {}), (200, '{"members": []}', {"Link": elsewhere})):
        asked = []
        school.platform.on_members = lambda call, reply=reply, asked=asked: asked.append(call.headers["Host"]) or reply
        assert school.teacher().names == []
        assert set(asked) == {f"localhost:{school.platform.port}"}


def test_the_host_alone_is_told_why_the_roster_is_missing_until_it_is_read(school):
    school.add()
    assert "offers no roster" in told(school.seat_from(school.launch("teacher", change={NRPS: None})))
    school.platform.scopes.remove(ROSTER)
    assert ROSTER in told(school.teacher())
    assert told(school.pupil("Ana")) == ""
    school.platform.scopes.add(ROSTER)
    assert told(school.teacher()) == ""


@canvas
@pytest.mark.parametrize("status", [400, 429, 500])
def test_an_error_on_an_assignments_roster_does_not_seat_the_whole_course(school, status):
    school.add()
    school.enrol("Ana", "Other section")
    school.platform.audiences["1"] = ["user-Ana"]
    working = school.platform.on_members
    school.platform.on_members = lambda call: answer(status) if "rlid" in call.query else working(call)
    host = school.teacher()
    assert (host.names, str(status) in told(host)) == ([], True)
    school.platform.on_members = working
    assert school.teacher().names == ["Ana"]


@canvas
def test_a_link_that_has_no_roster_of_its_own_takes_the_courses(school):
    school.add({"graded": None})
    school.enrol("Ana")
    assert school.teacher().names == ["Ana"]


@canvas
def test_a_long_roster_holds_no_launch_up_and_is_seated_when_it_has_come(school, monkeypatch):
    monkeypatch.setattr(enrolment, "LAUNCH_WAITS_SECONDS", 0.05)
    school.add(HOMEWORK)
    school.enrol(*(f"Pupil{number}" for number in range(120)))
    working, launched = school.platform.on_members, threading.Event()
    school.platform.on_members = lambda call: ("from" not in call.query or launched.wait(20)) and working(call)
    host = school.teacher()
    assert school.pupil("Pupil119").turn()["actions"] == ["ready"]
    launched.set()
    eventually(lambda: len(host.names) == 120)
    assert school.platform.calls["members"] == 3


def test_whoever_has_left_the_course_is_unseated_but_not_those_from_whom_the_link_is_hidden(school):
    school.add_quiz()
    school.enrol("Ana", "Bo", "Cy")
    ana, bo = school.pupil("Ana").take_quiz(right=3), school.pupil("Bo")
    unenrol(school, "Bo")
    school.platform.audiences["1"] = []
    assert (school.teacher().names, ana.lesson["players"][0]["percent"]) == (["Ana", "Cy"], 60)
    refused(bo.get(), 401, "unauthenticated")
    school.platform.on_members = lambda call: answer(500)
    assert school.teacher().names == ["Ana", "Cy"]
    assert school.pupil("Bo").turn()["actions"] == ["ready"]  # enrolled again, and he had not played


def test_after_a_reset_the_new_class_waits_for_the_teacher_who_is_offered_a_fresh_start(any_school):
    school = any_school
    school.add_quiz()
    school.enrol("Old", "Older")
    old = school.pupil("Old").take_quiz(right=3)
    unenrol(school, "Old", "Older")
    school.enrol("New", "Newer")
    assert [refusal(school.launch(f"user-{name}")) for name in ("New", "Newer")] == ["not_open"] * 2
    refused(old.get(), 401, "unauthenticated")
    form = school.launch("teacher")
    assert "have left the course" in form.text and fields_of(form)["afresh"] == "on"
    host, new = school.seat_from(school.submit(form)), school.pupil("New")
    assert (host.lesson_id != old.lesson_id, new.turn()["actions"]) == (True, ["ready"])
    assert [each["name"] for each in new.session["players"]] == ["New", "Newer"]
    (kept,) = (each for each in school.lessons() if each["id"] == old.lesson_id)
    assert (kept["status"], kept["players"][0]["percent"]) == ("finished", 60)


def test_the_teacher_can_carry_on_with_those_who_are_left(school):
    school.add_quiz()
    school.enrol("Ana", "Bo", "Cy")
    ana = school.pupil("Ana")
    unenrol(school, "Bo", "Cy")
    school.enrol("New")
    host = school.seat_from(school.submit(school.launch("teacher"), {"cancel": "on"}))
    assert (host.lesson_id, school.teacher().names) == (ana.lesson_id, ["Ana", "New"])


def test_without_a_roster_a_stranger_is_kept_out_of_a_finished_lesson(school):
    school.add()
    school.pupil("Old")
    school.teacher().command("finish")
    school.platform.scopes.remove(ROSTER)
    school.platform.access.clear()
    school.enrol("New")
    assert refusal(school.launch("user-New")) == "game_over"
