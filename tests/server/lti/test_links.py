"""A link over time: its date, a new choice, a copied course and a deleted lesson."""

from tests.server.lti.conftest import both_families
from tests.server.lti.school import DAY, HOMEWORK, ONE_WORD, QUESTIONS, earlier_choices, fields_of, refusal
from tests.server.lti.strict_platform import LTI
from tests.support.servers import eventually
from tests.support.table import ok


def test_homework_needs_no_teacher_and_lasts_until_its_date(school):
    dated, undated = school.add(school.closing_in(7 * DAY)), school.add(HOMEWORK)
    for link in (dated, undated):
        assert school.pupil("Ana", link).turn()["actions"] == ["ready"]
    school.server.clock.advance(6 * DAY)
    assert school.pupil("Bo", dated).turn()["actions"] == ["ready"]
    school.server.clock.advance(2 * DAY)
    assert [school.pupil("Ana", link).lesson["status"] for link in (dated, undated)] == ["finished", "playing"]


def test_a_link_with_no_choice_asks_the_teacher(school):
    school.enrol("Ana")
    assert refusal(school.launch("user-Ana")) == "not_ready"
    form = school.launch("teacher")
    host = school.seat_from(school.submit(form, ONE_WORD))
    assert (host.lesson["game"], host.lesson["title"]) == ("one-word", "Week 1")
    assert school.pupil("Ana").id == school.teacher().id == host.id
    assert refusal(school.submit(form)) == "choice_spent"


def test_selecting_again_shows_what_was_chosen_and_a_new_date_or_title_changes_only_that(any_school):
    school = any_school
    chosen = school.closing_in(DAY) | {"suit-quiz.timers.question": "", "grading": "last", "language": "it"}
    school.add_quiz(chosen)
    school.enrol("Ana", "Bo")
    school.pupil("Ana").take_quiz(right=4)
    bo = school.pupil("Bo").take_quiz(right=2, questions=2)
    host = school.teacher()
    ok(host.to_lesson("PATCH", attempts=3))
    before = host.lesson
    shown = chosen | {"title": "Planets", "suit-quiz.pack": before["options"]["questions"], "suit-quiz.attempts": "3"}
    assert fields_of(school.reselect()).items() >= shown.items()
    later = school.closing_in(3 * DAY)
    school.change(later)
    school.change({"title": "Moons"})  # before anyone has opened the link again
    after = school.teacher().lesson
    assert {name for name in before if before[name] != after[name]} - {"changed_at"} == {"title", "closes_at"}
    assert (after["title"], after["closes_at"][:16]) == ("Moons", later["suit-quiz.closes"])
    school.server.clock.advance(2 * DAY)
    assert (bo.turn()["actions"], school.pupil("Ana").turn()["actions"]) == (["answer"], [])
    eventually(lambda: school.platform.grades() == {"user-Ana": 80})


def test_closed_homework_takes_a_new_title_and_a_later_date_opens_it_for_the_absent_alone(school):
    school.add_quiz(school.closing_in(DAY))
    school.enrol("Ana", "Bo")
    school.pupil("Ana").take_quiz(right=2)
    school.server.clock.advance(2 * DAY)
    school.change({"title": "Moons"})
    assert [school.teacher().lesson[name] for name in ("title", "status")] == ["Moons", "finished"]
    school.change(school.closing_in(DAY))
    assert [school.pupil(name).turn()["actions"] for name in ("Ana", "Bo")] == [[], ["ready"]]


def test_an_earlier_date_holds_though_nobody_opened_the_link_before_it(school):
    school.add_quiz(school.closing_in(7 * DAY))
    school.pupil("Ana")
    school.change(school.closing_in(DAY))
    school.server.clock.advance(2 * DAY)
    assert school.pupil("Ana").session["status"] == "finished"


@both_families
def test_the_teacher_can_pick_any_choice_of_this_course_and_none_of_another(school):
    school.add_quiz()
    school.teacher()
    school.server.clock.advance(1)
    school.add(ONE_WORD | {"title": "Words"})
    form = school.launch("teacher", None)
    assert (list(earlier_choices(form)), fields_of(form)["suit-quiz.mode"]) == (["Words", "Planets"], "live")
    planets = {"show": earlier_choices(form)["Planets"]}
    assert fields_of(school.submit(form, planets))["suit-quiz.mode"] == "homework"
    elsewhere = school.launch("teacher", None, change={LTI + "context": {"id": "3"}})
    assert (earlier_choices(elsewhere), fields_of(school.submit(elsewhere, planets))["suit-quiz.mode"]) == ({}, "live")


def test_another_game_replaces_one_that_nobody_has_played(school):
    school.add(HOMEWORK)
    before = school.pupil("Ana")
    school.change(ONE_WORD)
    assert (school.pupil("Ana").lesson["game"], before.lesson["status"]) == ("one-word", "finished")


def test_another_file_waits_for_a_fresh_start_once_a_pupil_has_seen_a_question(school):
    school.add_quiz()
    first = school.pupil("Ana").take_quiz(right=1, questions=1).lesson_id
    school.change({}, file=QUESTIONS.replace("Question", "Riddle"))
    assert school.pupil("Ana").lesson_id == first
    form = school.launch("teacher")
    assert "after pupils had played" in form.text
    assert school.seat_from(school.submit(form, {"cancel": "on"})).lesson_id == school.teacher().lesson_id == first
    school.change({}, file=QUESTIONS.replace("Question", "Riddle"))
    assert school.seat_from(school.submit(school.launch("teacher"))).lesson_id != first
    assert "Riddle" in school.pupil("Ana").take_quiz(right=0, questions=0).turn()["view"]["question"]["text"]


def test_starting_afresh_happens_once(school):
    school.add_quiz()
    first = school.pupil("Ana").take_quiz(right=1).lesson_id
    school.change({"afresh": "on"})
    second = school.pupil("Ana").take_quiz(right=2).lesson_id
    school.change({"title": "Moons"})
    assert first != second == school.pupil("Ana").lesson_id


def test_only_a_teacher_reopens_a_link_whose_lesson_is_gone(any_school):
    school = any_school
    school.add_quiz()
    school.pupil("Ana").take_quiz(right=2)
    host = school.teacher()
    host.command("finish")
    ok(host.to_lesson("DELETE"), 204)
    school.change({"title": "Moons"})
    assert refusal(school.launch("user-Ana")) == "not_open"
    form = school.launch("teacher")
    assert ("has been deleted" in form.text, school.lessons()) == (True, [])
    assert school.seat_from(school.submit(form)).lesson["title"] == "Moons"
    assert school.pupil("Ana").turn()["actions"] == ["ready"]


def test_a_deleted_table_is_no_new_attempt(school):
    school.add_quiz()
    ana, host = school.pupil("Ana").take_quiz(right=2), school.teacher()
    host.id = ana.id
    ok(host.call("DELETE"), 204)
    assert (school.pupil("Ana").turn()["actions"], host.lesson["players"][0]["percent"]) == ([], 40)


def test_a_copied_course_has_its_own_lesson_and_asks_for_a_date_that_has_passed(school):
    original = school.add_quiz(school.closing_in(DAY) | {"suit-quiz.timers.question": "45"})
    first = school.teacher(original).lesson
    copy, next_year = (school.platform.add_link(school.platform.links[original]) for _ in range(2))
    assert school.pupil("Ana", copy).lesson_id != first["id"]
    school.server.clock.advance(365 * DAY)
    assert refusal(school.launch("user-Ana", next_year)) == "closed"
    form = school.launch("teacher", next_year)
    assert fields_of(form)["title"] == "Planets"
    host = school.seat_from(school.submit(form, school.closing_in(DAY)))
    assert host.lesson["options"] == first["options"]
    assert school.pupil("Ana", next_year).turn()["actions"] == ["ready"]
