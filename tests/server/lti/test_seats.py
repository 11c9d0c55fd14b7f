"""Who sits where, whenever they come."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from sqlalchemy import text

from tests.server.lti.school import HOMEWORK, TOGETHER, fields_of, refusal
from tests.server.lti.strict_platform import LTI, NRPS, ROLE, ROSTER
from tests.support.servers import ThreadServer, eventually
from tests.support.table import bearer, ok, refused

DAY = 86_400
ONE_WORD = {"game": "one-word"}


def closing_in(school, seconds):
    moment = datetime.fromtimestamp(school.platform.now + seconds, UTC)
    return HOMEWORK | {"suit-quiz.closes": moment.strftime("%Y-%m-%dT%H:%M")}


def test_a_pupil_waits_for_the_teacher_and_keeps_one_seat(school):
    school.add()
    first = school.pupil("Ana")
    assert (first.role, first.session["status"], first.session["joining"]) == ("player", "lobby", "closed")
    host, again = school.teacher(), school.pupil("Ana")
    assert (host.role, host.id) == ("host", first.id)
    assert (again.id, again.player_id) == (first.id, first.player_id)
    refused(first.get("turn"), 401, "unauthenticated")
    assert [each["external_id"] for each in host.session["players"]] == ["user-Ana"]
    owned = ok(school.server.http.get("/v1/sessions", headers=bearer(school.key)))["items"]
    assert [each["id"] for each in owned] == [host.id]


def test_a_class_that_launches_at_once_gets_one_session_and_a_seat_each(any_school):
    any_school.add(HOMEWORK)
    names = [f"Pupil{number}" for number in range(8)]
    any_school.enrol(*names)
    any_school.platform.enrol("colleague", role="Instructor")
    users = ["teacher", "colleague", *(f"user-{name}" for name in names * 2)]
    with ThreadPoolExecutor(len(users)) as pool:
        launches = list(pool.map(any_school.launch, users))
    assert {each.status_code for each in launches} == {303}
    hosts = [any_school.seat_from(each) for each in launches[:2]]
    assert sorted(hosts[0].names) == sorted(hosts[1].names) == names
    assert len(ok(any_school.server.http.get("/v1/sessions", headers=bearer(any_school.key)))["items"]) == 1


def test_a_second_teacher_does_not_shut_the_first_out(school):
    school.add({"seat_class": None})
    school.platform.enrol("colleague", role="Instructor")
    first, second = school.teacher(), school.teacher(user="colleague")
    assert first.session == second.session
    school.server.clock.advance(13 * 3600)
    next_day = school.teacher()
    refused(second.get(), 401, "unauthenticated")
    ok(school.server.http.post(f"/v1/sessions/{first.id}/players/host/token", headers=bearer(school.key)), 201)
    assert school.teacher().id == first.id
    refused(next_day.get(), 401, "unauthenticated")  # a token that the key has replaced never comes back


def test_the_seed_of_the_hosts_token_is_purged_once_it_is_no_longer_shared(any_school):
    server = any_school.server

    def seeds():
        return server.transaction(lambda c: set(c.scalars(text("SELECT host_seed FROM lti_links")))) - {None}

    old_link, new_link = any_school.add(), any_school.add()
    host, old = any_school.teacher(old_link), seeds()
    server.clock.advance(13 * 3600)
    any_school.teacher(new_link)
    (new,) = seeds() - old
    with ThreadServer(server.database_url, clock=server.clock):  # a node purges as it starts
        eventually(lambda: seeds() == {new})
    assert host.session["status"] == "lobby"


@pytest.mark.parametrize("school", ["moodle", "canvas"], indirect=True)
def test_the_roster_is_seated_over_all_its_pages(school):
    school.add()
    school.enrol("Ana", "Bo", "Cy", "Di")
    school.platform.enrol("gone", "Gone", status="Inactive")
    school.platform.enrol("parent", "Parent", "Mentor")
    school.platform.enrol("namesake", "Ana")
    school.platform.enrol("withheld")
    school.platform.enrol("odd", " <b>\u202e\x07 " + "x" * 300)
    host = school.teacher()
    assert host.names == ["Ana", "Bo", "Cy", "Di", "Ana (2)", "Pupil 6", "<b> " + "x" * 68]
    assert school.pupil("Di").player_id == "p4"
    assert school.seat_from(school.launch("parent")).role == "spectator"
    ok(host.call("DELETE", "players/p2"), 204)
    school.enrol("Eve")
    assert [name for name in school.teacher().names if name in ("Bo", "Eve")] == ["Eve"]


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
    def told(seat):
        return " ".join(each for each in seat.session["warnings"] if "seated as they come" in each)

    school.add()
    assert "offers no roster" in told(school.seat_from(school.launch("teacher", change={NRPS: None})))
    school.platform.scopes.remove(ROSTER)
    assert ROSTER in told(school.teacher())
    assert told(school.pupil("Ana")) == ""
    school.platform.scopes.add(ROSTER)
    assert told(school.teacher()) == ""


@pytest.mark.parametrize("choice", [ONE_WORD, HOMEWORK])
def test_a_teacher_whom_the_roster_calls_a_learner_is_not_waited_for(school, choice):
    school.add(choice)
    school.enrol("Ana", "Aide", "Both")
    school.pupil("Both")  # whoever has sat down as a pupil keeps that seat
    for name in ("Aide", "Both"):
        host = school.seat_from(school.launch(f"user-{name}", change={LTI + "roles": [ROLE + "Instructor"]}))
    assert sorted(host.names) == sorted(school.teacher().names) == ["Ana", "Both"]


def test_a_teachers_launch_does_not_end_a_game_by_freeing_their_seat(school):
    school.add(ONE_WORD)
    school.enrol("Ana", "Bo", "Aide")
    ok(school.teacher().post("start"))
    aide = school.seat_from(school.launch("user-Aide", change={LTI + "roles": [ROLE + "Instructor"]}))
    assert (aide.role, aide.session["status"]) == ("host", "playing")


def test_a_class_larger_than_the_table_is_seated_as_it_comes(school):
    school.add(ONE_WORD)
    names = [f"Pupil{number}" for number in range(13)]
    school.enrol(*names)
    host = school.teacher()
    assert host.names == []
    assert "larger than this game's 12 seats" in host.session["warnings"][-1]
    stored = host.session["warning_details"][-1]
    assert (stored["reason"], stored["params"]) == ("class_too_large", {"seats": 12})
    assert [school.pupil(name).role for name in names] == ["player"] * 12 + ["spectator"]
    ok(host.call("DELETE", "players/p1"), 204)
    assert school.pupil("Pupil12").role == "player"


def test_a_latecomer_plays_where_the_game_allows_and_otherwise_watches(school):
    quiz, words = school.add(TOGETHER), school.add(ONE_WORD)
    school.enrol("Ana", "Bo", "Cy")
    for link in (quiz, words):
        ok(school.teacher(link).post("start"))
    assert school.pupil("Late", quiz).turn()["actions"] == ["ready"]
    assert [school.pupil("Late", words).player_id for _ in range(2)] == ["s1", "s1"]


def test_whoever_is_removed_from_a_game_stays_out_until_the_rematch(school):
    school.add(TOGETHER)
    school.enrol("Ana", "Bo")
    host = school.teacher()
    ok(host.call("DELETE", "players/p1"), 204)
    ana = school.pupil("Ana")  # the lobby takes her back
    ok(host.post("start"))
    ok(host.call("DELETE", f"players/{ana.player_id}"), 204)
    assert refusal(school.launch("user-Ana")) == "removed"
    assert school.teacher().names == ["Bo"]
    ok(host.post("finish"))
    rematch = ok(host.post("rematch"), 201)["id"]
    assert school.pupil("Ana").id == rematch


def test_after_the_end_a_player_sees_the_result_and_a_newcomer_is_told(school):
    school.add()
    ana, host = school.pupil("Ana"), school.teacher()
    ok(host.post("start"))
    ok(host.post("finish"))
    school.enrol("Late")
    assert refusal(school.launch("user-Late")) == "game_over"
    assert (school.pupil("Ana").id, school.teacher().session["status"]) == (ana.id, "finished")


def test_the_link_outlives_an_idle_lobby_and_a_deleted_session(any_school):
    school = any_school
    school.add()
    prepared = school.teacher().id
    school.server.clock.advance(3 * DAY)
    ana = school.pupil("Ana")
    assert (ana.id != prepared, ana.session["status"]) == (True, "lobby")
    host = school.teacher()
    ok(host.post("abort"))
    rematch = ok(host.post("rematch"), 201)["id"]
    ok(host.call("DELETE"), 204)
    host = school.teacher()
    assert host.id == rematch
    ok(host.call("DELETE"), 204)
    school.server.clock.advance(1)
    assert school.pupil("Ana").id not in (prepared, ana.id, rematch)


def test_homework_needs_no_teacher_and_lasts_until_its_date(school):
    dated, undated = school.add(closing_in(school, 7 * DAY)), school.add(HOMEWORK)
    for link in (dated, undated):
        assert school.pupil("Ana", link).turn()["actions"] == ["ready"]
    school.server.clock.advance(6 * DAY)
    assert school.pupil("Bo", dated).turn()["actions"] == ["ready"]
    school.server.clock.advance(2 * DAY)
    assert [school.pupil("Ana", link).session["status"] for link in (dated, undated)] == ["finished", "playing"]
    ok(school.teacher(dated).post("rematch"), 201)
    assert school.pupil("Bo", dated).turn()["actions"] == ["ready"]
    school.server.clock.advance(2 * DAY)
    assert school.pupil("Ana", dated).turn()["actions"] == ["ready"]


def test_a_link_with_no_choice_asks_the_teacher(school):
    school.enrol("Ana")
    assert refusal(school.launch("user-Ana")) == "not_ready"
    form = school.launch("teacher")
    host = school.seat_from(school.submit(form, ONE_WORD))
    assert (host.session["game"], host.session["metadata"]["lti"]["title"]) == ("one-word", "Week 1")
    assert school.pupil("Ana").id == school.teacher().id == host.id
    assert refusal(school.submit(form)) == "choice_spent"


def test_a_copied_course_has_its_own_session_and_asks_for_a_date_that_has_passed(school):
    original = school.add_quiz(closing_in(school, DAY) | {"suit-quiz.timers.question": "45"})
    first = school.teacher(original).session
    copy, next_year = (school.platform.add_link(school.platform.links[original]) for _ in range(2))
    assert school.pupil("Ana", copy).id != first["id"]
    school.server.clock.advance(365 * DAY)
    assert refusal(school.launch("user-Ana", next_year)) == "closed"
    form = school.launch("teacher", next_year)
    assert fields_of(form)["title"] == "Planets"
    host = school.seat_from(school.submit(form, closing_in(school, DAY)))
    assert host.session["options"] == first["options"]
    assert school.pupil("Ana", next_year).turn()["actions"] == ["ready"]


def test_choosing_anew_replaces_the_links_game(school):
    link, other = school.add(), school.add(ONE_WORD)
    before = school.pupil("Ana", link)
    school.platform.links[link] = school.platform.links[other]
    assert school.pupil("Ana", link).session["game"] == "one-word"
    assert before.session["status"] == "aborted"
