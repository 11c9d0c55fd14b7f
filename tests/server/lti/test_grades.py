"""Grades on their way to the gradebook."""

import time
from datetime import datetime
from email.utils import formatdate

import pytest

from app.contract.times import timestamp
from app.server.deliveries.courier import LEASE_SECONDS
from app.server.deliveries.sending_slots import PER_TARGET
from app.server.schema import METADATA
from tests.server.lti.conftest import ON_LOOPBACK
from tests.server.lti.loopback import answer
from tests.server.lti.school import HOMEWORK, TOGETHER, School, Seat, everything_in
from tests.server.lti.strict_platform import AGS, SCORE, StrictPlatform
from tests.support.servers import ThreadServer, eventually
from tests.support.table import Table, bearer, ok, refused

pytestmark = pytest.mark.usefixtures("brisk_polling")
both_families = pytest.mark.parametrize("school", ["moodle", "canvas"], indirect=True)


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
    eventually(lambda: school.platform.grades() == {"user-Ana": (4, 5)})
    bo = school.pupil("Bo")
    bo.move("host", "ready")  # and the end finds him with no answer given
    host = school.teacher()
    ok(host.post("finish"))
    assert host.delivery("Bo", "delivered")["grade"] == 0
    assert school.platform.grades() == {"user-Ana": (4, 5), "user-Bo": (0, 5)}
    assert (sorted(host.deliveries()), school.platform.calls["scores"]) == (["Ana", "Bo"], 2)
    refused(bo.get("grade-deliveries"), 403, "forbidden")
    first = ok(host.get("grade-deliveries", limit=1))
    second = ok(host.get("grade-deliveries", limit=1, after=first["next"]))
    assert (len({page["items"][0]["name"] for page in (first, second)}), second["next"]) == (2, None)


@pytest.mark.parametrize("game", ["one-word", "bowl-memory"])
def test_the_other_games_send_their_own_grades(school, game):
    school.add({"game": game, "one-word.review": None, "bowl-memory.review": None, "bowl-memory.pick": None})
    pupils, host = [school.pupil(name) for name in ("Ana", "Bo", "Cy")], school.teacher()
    host.tokens |= {pupil.player_id: pupil.token for pupil in pupils}
    ok(host.post("start"))
    host.play(until=lambda turn: turn["version"] > 25)
    host.post("finish")
    rows = ok(host.get("results"))["rows"]
    expected = {row["external_id"]: (row["grade"], row["out_of"]) for row in rows if row["grade"] is not None}
    assert len(expected) == 3
    eventually(lambda: school.platform.grades() == expected)


def test_a_grade_survives_an_outage_and_a_restart(tmp_path):
    with (
        ThreadServer(url := f"sqlite:///{tmp_path}/parlour.db", **ON_LOOPBACK) as first,
        StrictPlatform(first) as platform,
    ):
        school = School(platform)
        school.add({"suit-quiz.timers.question": ""} | TOGETHER)
        platform.score_replies = [answer(503, **{"Retry-After": "120"})]
        ana, host = school.pupil("Ana"), school.teacher()
        ok(host.post("start"))
        ana.move("host", "ready")
        ok(host.post("finish"))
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
def test_a_rematch_replaces_the_grade_though_the_platform_first_finds_it_too_early(school):
    school.add_quiz(TOGETHER)
    ana, host = school.pupil("Ana"), school.teacher()
    ok(host.post("start"))
    ana.take_quiz(right=1)
    host.delivery("Ana", "delivered")
    score, changed = school.platform.gradebook["c0", "user-Ana"]
    school.platform.gradebook["c0", "user-Ana"] = (score, changed + (school.platform.family == "canvas"))
    ana.id = host.id = ok(host.post("rematch"), 201)["id"]  # nobody launches again
    school.platform.access.clear()  # and the platform has forgotten its tokens
    ok(host.post("start"))
    ana.take_quiz(right=5)
    assert "as recent" in waiting(host, "Ana")["detail"]
    school.server.clock.advance(5)
    host.delivery("Ana", "delivered")
    assert school.platform.grades() == {"user-Ana": (5, 5)}


def test_an_older_grade_never_overwrites_a_newer(any_school):
    school = any_school
    school.add_quiz()
    school.platform.score_replies = [answer(500)]
    school.pupil("Ana").take_quiz(right=1)
    old = school.teacher()
    waiting(old, "Ana")
    ok(old.post("finish"))
    ok(old.post("rematch"), 201)
    school.pupil("Ana").take_quiz(right=3)
    school.teacher().delivery("Ana", "delivered")
    school.server.clock.advance(5)
    assert "later game" in old.delivery("Ana", "failed")["detail"]
    assert school.platform.grades() == {"user-Ana": (3, 5)}


@both_families
def test_a_refusal_is_explained_and_tried_again_when_the_teacher_comes(school):
    school.add_quiz()
    ana, host = school.pupil("Ana"), school.teacher()
    del school.platform.members["user-Ana"]
    school.platform.scopes.remove(SCORE)
    ana.take_quiz(right=2)
    assert SCORE in host.delivery("Ana", "failed")["detail"]
    school.platform.scopes.add(SCORE)
    detail = school.teacher().delivery("Ana", "failed", attempts=2)["detail"]
    assert ("only for learners" in detail, "user-Ana" in detail) == (True, False)
    school.enrol("Ana")
    school.teacher().delivery("Ana", "delivered")
    assert school.platform.grades() == {"user-Ana": (2, 5)}


@pytest.mark.parametrize("status", [400, 404, 500])
def test_a_platform_that_gives_no_access_token_is_told_to_check_our_keys(school, status):
    school.add(HOMEWORK)
    school.platform.on_token = lambda call: answer(status, "<html>Error</html>")
    school.pupil("Ana").move("host", "ready")
    host = school.teacher()
    ok(host.post("finish"))
    assert "can fetch /lti/jwks" in waiting(host, "Ana")["detail"]


@pytest.mark.parametrize("service", ["token", "score"])
def test_retry_after_is_honoured_as_a_date(school, service):
    school.add(HOMEWORK)
    until = school.server.clock.now() // 1000 + 900
    busy = answer(503, **{"Retry-After": formatdate(until, usegmt=True)})
    if service == "token":
        school.platform.on_token = lambda call: busy
    school.platform.score_replies = [busy]
    school.pupil("Ana").move("host", "ready")
    host = school.teacher()
    ok(host.post("finish"))
    assert waiting(host, "Ana")["next_attempt_at"] == timestamp(until * 1000)


@pytest.mark.parametrize("name", ["\u3164", "\u2800\u200d", "\u0301"])
def test_a_pupil_whose_name_shows_nothing_gets_a_seat_and_a_grade(school, name):
    school.add(HOMEWORK)
    school.pupil("Ana", change={"name": name, "given_name": name, "family_name": name}).move("host", "ready")
    host = school.teacher()
    ok(host.post("finish"))
    host.delivery("Pupil 1", "delivered")


@pytest.mark.parametrize("has_column", [True, False])
def test_without_a_line_item_claim_the_column_is_found_or_made_once(school, has_column):
    school.add(HOMEWORK)
    claims = school.platform.claims
    school.platform.columns = {"c0": "another link"} | ({"c1": "1"} if has_column else {})
    school.platform.claims = lambda *args: claims(*args) | {AGS: {"lineitems": claims(*args)[AGS]["lineitems"]}}
    for name in ("Ana", "Bo"):
        school.pupil(name).move("host", "ready")
    ok(school.teacher().post("finish"))
    eventually(lambda: len(school.platform.grades()) == 2)
    assert school.platform.columns == {"c0": "another link", "c1": "1"}


def test_two_nodes_make_one_column(any_school):
    school, platform = any_school, any_school.platform
    school.add(HOMEWORK)
    claims, on_columns = platform.claims, platform.on_columns
    platform.columns = {}
    platform.claims = lambda *args: claims(*args) | {AGS: {"lineitems": claims(*args)[AGS]["lineitems"]}}
    names = [f"Pupil {number}" for number in range(2 * PER_TARGET)]  # more than one node sends at once
    for name in names:
        school.pupil(name).move("host", "ready")
    host = school.teacher()

    def slowly(call):
        """Answer as things stood when the call came, but only once the other node is sending too."""
        reply = on_columns(call)
        eventually(lambda: sum(each["attempts"] > 0 for each in ok(host.get("grade-deliveries"))["items"]) > PER_TARGET)
        time.sleep(0.3)
        return reply

    platform.on_columns = slowly
    with ThreadServer(school.server.database_url, clock=school.server.clock, **ON_LOOPBACK):
        ok(host.post("finish"))
        for name in names:
            host.delivery(name, "delivered")
    assert list(platform.columns.values()) == ["1"]


def test_a_deleted_column_is_named_as_the_cause_and_made_again_when_the_teacher_comes(school):
    school.add(HOMEWORK)
    school.pupil("Ana").move("host", "ready")
    host = school.teacher()
    school.platform.columns.clear()
    ok(host.post("finish"))
    assert "no longer has this gradebook column" in host.delivery("Ana", "failed")["detail"]
    school.platform.columns = {"other": "another link"}
    school.teacher().delivery("Ana", "delivered")
    assert school.platform.grades() == {"user-Ana": (0, 5)}


def test_a_platform_with_no_grade_service_is_named_as_the_cause(school):
    school.add(HOMEWORK)
    school.pupil("Ana", change={AGS: None}).move("host", "ready")
    host = school.seat_from(school.launch("teacher", change={AGS: None}))
    ok(host.post("finish"))
    assert "no gradebook column" in host.delivery("Ana", "failed")["detail"]


def test_nothing_is_sent_for_luck_an_ungraded_link_an_abort_or_another_keys_session(school):
    hosts = []
    for changes in ({"suit-quiz.variant": "random"}, {"graded": None}):
        link = school.add(HOMEWORK | changes)
        school.pupil("Ana", link).move("host", "ready")
        hosts.append(school.teacher(link))
    link = school.add_quiz()
    host = school.teacher(link)
    seats, key = [{"name": "Ana", "external_id": "user-Ana"}], school.server.new_key("another school")
    hosts.append(Table(school.server, "suit-quiz", seats, key=key, metadata=host.session["metadata"]))
    hosts[-1].move("p1", "ready")
    for each in hosts:
        ok(each.post("finish"))
    school.pupil("Ana", link).move("host", "ready")
    school.pupil("Bo", link).take_quiz(right=3)
    ok(host.post("abort"))
    assert "aborted" in host.delivery("Ana", "failed")["detail"]
    host.delivery("Bo", "delivered")
    eventually(lambda: everything_in(school.server, "outbox") == "[[]]")
    assert [ok(each.get("grade-deliveries")) for each in hosts] == [{"items": [], "next": None}] * 3
    assert list(school.platform.gradebook) == [("c1", "user-Bo")]


def test_no_name_or_user_id_is_kept_outside_the_seat(school):
    http = school.server.http
    school.add(HOMEWORK)
    school.platform.score_replies = [answer(500, {"message": "No grade for user-Zoe"})]
    zoe, host = school.pupil("Zoe"), school.teacher()
    zoe.move("host", "ready")
    ok(host.post("finish"))
    waiting(host, "Zoe")
    tables = [name for name in METADATA.tables if name != "players"]
    kept = everything_in(school.server, *tables)
    assert [word for word in ("Zoe", "Reed", zoe.token, host.token) if word in kept] == []
    ok(http.post("/v1/erasures", json={"external_id": "user-Zoe"}, headers=bearer(school.key)))
    school.server.clock.advance(5)
    assert "erased" in host.delivery("[erased]", "failed")["detail"]
    assert school.platform.grades() == {}
    ok(host.call("DELETE"), 204)
    assert host.id not in everything_in(school.server, "deliveries", "players")
