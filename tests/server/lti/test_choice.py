"""Deep Linking, and the form on which the teacher chooses."""

import pytest

from app.games.registry import BUILT_IN
from tests.server.lti.school import HOMEWORK, QUESTIONS, School, fields_of, refusal
from tests.server.lti.strict_platform import DL, StrictPlatform
from tests.support.table import bearer, ok

OBJECTS = "name,traits\n" + "".join(f"thing{n},red\n" for n in range(36))


def packs(school):
    return ok(school.server.http.get("/v1/packs", headers=bearer(school.key)))["items"]


@pytest.mark.parametrize("game", BUILT_IN, ids=lambda game: game.id)
def test_an_untouched_form_gives_a_lessons_defaults(school, game):
    lesson = school.teacher(school.add({"game": game.id})).lesson
    plain = ok(school.server.http.post("/v1/lessons", json={"game": game.id}), 201)["lesson"]
    for name in ("options", "table_size", "attempts", "grading"):
        assert lesson[name] == plain[name]


def test_the_choice_reaches_the_lesson(school):
    changes = {
        "title": "<i>Mars</i> & co",
        "language": "it",
        "suit-quiz.closes": "2999-01-31T09:00",
        "utc_offset": "-60",
    }
    changes |= {"suit-quiz.shuffle_options": None, "suit-quiz.timers.question": "", "suit-quiz.scoreboard": "public"}
    link = school.add_quiz(HOMEWORK | changes)
    item, session = school.platform.links[link], school.teacher(link).lesson
    assert item["submission"] == {"endDateTime": "2999-01-31T08:00:00.000Z"}
    assert (item["title"], item["lineItem"]["label"], "url" in item) == ("<i>Mars</i> & co", "<i>Mars</i> & co", False)
    assert (session["language"], session["closes_at"]) == ("it", "2999-01-31T08:00:00.000Z")
    expected = {"pace": "together", "shuffle_options": False, "scoreboard": "public"}
    assert session["options"].items() >= (expected | {"questions": packs(school)[0]["id"]}).items()
    assert session["options"]["timers"]["question"] is None


@pytest.mark.parametrize("school", ["canvas"], indirect=True)
def test_canvas_is_given_the_address_and_an_ungraded_link_no_column(school):
    item = school.platform.links[school.add({"graded": None})]
    assert (item["url"], "lineItem" in item) == (f"{school.server.url}/lti/launch", False)


def test_what_a_file_loses_is_shown_before_it_is_added(school):
    report = school.submit(school.launch("teacher", None), file=QUESTIONS + "Two?\nA) <b>a</b>\nB) b\nANSWER: A, B\n")
    assert "Read from the file: 5. Left out: 1." in report.text
    assert "Line 36:" in report.text
    school.hand_back(school.submit(report))
    assert school.teacher().session["options"]["questions"] == packs(school)[0]["id"]


def test_a_mistake_is_named_and_loses_nothing(school):
    form = school.launch("teacher", None)
    mistakes = [
        ({}, "no questions here", "suit-quiz.file", "format was not recognised"),
        ({}, QUESTIONS.partition("Question 3")[0], "suit-quiz.file", "needs 5, and 3 could be read"),
        ({"suit-quiz.swaps_per_correct": "7"}, None, "suit-quiz.swaps_per_correct", "cannot be used"),
        ({"suit-quiz.timers.cards": "nan"}, None, "suit-quiz.timers.cards", "cannot be used"),
        ({"suit-quiz.attempts": "0"}, None, "suit-quiz.attempts", "cannot be used"),
        ({"game": "one-word", "one-word.table_size": "13"}, None, "one-word.table_size", "cannot be used"),
        ({"game": "bowl-memory"}, OBJECTS, "bowl-memory.table_size", "set table_size to 3"),
        ({"grading": "worst"}, None, "grading", "cannot be used"),
        ({"language": "../en"}, None, "language", "cannot be used"),
        (HOMEWORK | {"suit-quiz.closes": "2999-13-01T10:00"}, None, "suit-quiz.closes", "cannot be used"),
        (HOMEWORK | {"suit-quiz.closes": "2001-01-01T10:00"}, QUESTIONS, "suit-quiz.closes", "in the future"),
    ]
    for changes, file, field, sentence in mistakes:
        page = school.submit(form, {"title": '"Kept"'} | changes, file)
        assert (page.status_code, fields_of(page)["title"]) == (422, '"Kept"')
        assert f'name="{field}" aria-invalid' in page.text
        assert sentence in page.text
    school.hand_back(school.submit(page, {"suit-quiz.closes": ""}))
    kept = [each["id"] for each in packs(school) if each["kind"] == "questions"]
    assert kept == [school.teacher().session["options"]["questions"]]


def test_cancelling_hands_back_no_item(school):
    school.hand_back(school.submit(school.launch("teacher", None), {"cancel": "on"}))
    assert school.platform.links == {}


def test_deep_linking_needs_a_teacher_and_a_place_for_a_link(school):
    school.enrol("Ana")
    assert refusal(school.launch("user-Ana", None)) == "teachers_only"
    for url, code in ((school.platform.url, "wrong_placement"), ("javascript:alert(1)", "bad_claim")):
        settings = {"deep_link_return_url": url, "accept_types": ["file"]}
        assert refusal(school.launch("teacher", None, change={DL + "deep_linking_settings": settings})) == code


def test_a_deleted_pack_or_another_keys_choice_is_asked_for_again(school):
    link = school.add_quiz()
    with StrictPlatform(school.server) as other:
        other.links = school.platform.links
        assert "has no game yet" in School(other).launch("teacher", link).text
    ok(school.server.http.delete(f"/v1/packs/{packs(school)[0]['id']}", headers=bearer(school.key)), 204)
    assert "no longer on the server" in school.launch("teacher", link).text
