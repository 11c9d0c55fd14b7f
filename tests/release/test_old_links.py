"""An LTI link that version 1.0 opened keeps its session and its grades."""

import json
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from sqlalchemy import insert, select

from app.contract.times import timestamp
from app.games.registry import BUILT_IN
from app.server.lti.tables import ACTIVITIES, LINKS, PLATFORMS
from tests.release.test_look_ups import copy_into_first_tables
from tests.server.lti.conftest import ON_LOOPBACK
from tests.server.lti.loopback import answer
from tests.server.lti.school import DAY, School, Seat, everything_in, fields_of, refusal
from tests.server.lti.strict_platform import StrictPlatform
from tests.support.servers import ThreadServer, eventually
from tests.support.table import bearer, new_pack, ok, questions

pytestmark = pytest.mark.usefixtures("brisk_polling")
PLACE = "ca469a22755ac4eddf77b3ee5bbffa625f026f31caf253fe1c35cd25936132e0"  # of deployment 7, context 2 and link 1
(QUIZ,) = (game for game in BUILT_IN if game.id == "suit-quiz")


def store_homework(school):
    """Store a link and its session as version 1.0 did. Ana has got four right, and Bo has not come."""
    server, closes_at = school.server, school.server.clock.now() + 1000 * DAY
    chosen = {"pace": "together", "keep_open": True}
    chosen["questions"] = new_pack(server, "questions", questions(5), school.key)["id"]
    options = QUIZ.options_type.model_validate(chosen).model_dump(mode="json")
    request = {"game": QUIZ.id, "options": options, "metadata": {"lti": {"link": "lnk_1", "activity": "act_1"}}}
    request |= {"players": [{"name": name, "external_id": f"user-{name}"} for name in ("Ana", "Bo")]}
    request |= {"closes_at": timestamp(closes_at)}
    created = ok(server.http.post("/v1/sessions", json=request, headers=bearer(school.key)), 201)
    ok(Seat(server, created["host_token"]).post("start"))
    Seat(server, created["seats"][0]["token"]).take_quiz(right=4)
    activity = {"title": "Planets", "game": QUIZ.id, "language": "en", "options": options, "homework": True}
    body, session_id = json.dumps(activity | {"closes_at": closes_at}), created["session"]["id"]

    def store(connection):
        platform = connection.execute(select(PLATFORMS)).one()
        connection.execute(insert(ACTIVITIES), {"id": "act_1", "owner": platform.owner, "body": body, "created_at": 0})
        link = {"id": "lnk_1", "platform_id": platform.id, "place": PLACE, "context_id": "2", "resource_link_id": "1"}
        link |= {"named_activity": "act_1", "activity_id": "act_1", "session_id": session_id}
        connection.execute(insert(LINKS), link)

    server.transaction(store, writing=True)
    item = {"title": "Planets", "custom": {"parlour_activity": "act_1"}, "lineItem": {"scoreMaximum": 100}}
    school.platform.add_link(item)
    school.enrol("Ana", "Bo")
    return session_id


@pytest.fixture
def school(new_database):
    """A school whose server has been upgraded. `session_id` is what its one link had."""
    with ExitStack() as stack:
        first = stack.enter_context(ThreadServer(new_database(), **ON_LOOPBACK))
        school = School(stack.enter_context(StrictPlatform(first)))
        school.session_id = store_homework(school)
        eventually(lambda: everything_in(first, "outbox") == "[[]]")
        url = copy_into_first_tables(first, new_database(tables=False))
        first.stop()
        port = urlsplit(first.url).port  # a platform knows the tool by its address
        school.platform.server = stack.enter_context(ThreadServer(url, clock=first.clock, port=port, **ON_LOOPBACK))
        yield school


def test_its_pupils_play_on_a_new_date_changes_only_that_and_a_failed_grade_outlives_a_rematch(school):
    host, ana = school.teacher(), school.pupil("Ana")
    assert (host.id, ana.id, ana.turn()["actions"]) == (school.session_id, school.session_id, [])
    school.change({"suit-quiz.closes": (later := school.closing_in(3 * DAY)["suit-quiz.closes"])})
    assert (school.teacher().id, host.session["closes_at"][:16]) == (school.session_id, later)
    school.platform.score_replies = [answer(400)]
    school.pupil("Bo").take_quiz(right=2)
    host.delivery("Bo", "failed")
    school.pupil("Late").take_quiz(right=3)
    assert host.delivery("Late", "delivered")["out_of"] == 5
    assert [row["grade"] for row in ok(host.get("results"))["rows"]] == [4, 2, 3]
    ok(host.post("finish"))
    rematch = ok(host.post("rematch"), 201)["id"]
    assert (school.teacher().id, school.pupil("Ana").turn()["actions"]) == (rematch, ["ready"])
    eventually(lambda: school.platform.grades() == {"user-Bo": 40, "user-Late": 60})
    assert school.lessons() == []


def test_it_finds_the_rematch_of_its_deleted_session_and_with_none_waits_for_a_teacher(school):
    host = school.teacher()
    ok(host.post("finish"))
    rematch = ok(host.post("rematch"), 201)["id"]
    ok(host.call("DELETE"), 204)
    assert school.pupil("Ana").id == rematch
    ok(school.teacher().call("DELETE"), 204)
    assert refusal(school.launch("user-Ana")) == "not_open"
    assert school.seat_from(school.submit(school.launch("teacher"))).names == ["Ana", "Bo"]
    assert len(school.lessons()) == 1


def test_after_a_reset_it_starts_afresh_as_a_lesson_and_a_copy_has_a_lessons_defaults(school):
    school.platform.members = {"teacher": school.platform.members["teacher"]}
    school.enrol("New")
    assert refusal(school.launch("user-New")) == "not_open"
    form = school.launch("teacher")
    assert fields_of(form)["title"] == "Planets"
    host = school.seat_from(school.submit(form))
    assert (host.names, host.lesson["options"]["scoreboard"]) == (["New"], "private")
    old = ok(school.server.http.get(f"/v1/sessions/{school.session_id}/results", headers=bearer(school.key)))
    assert old["rows"][0]["grade"] == 4
    copy = school.platform.add_link(school.platform.links["1"])
    assert school.teacher(copy).lesson["options"]["scoreboard"] == "private"
