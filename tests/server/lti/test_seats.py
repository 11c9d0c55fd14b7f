"""Who sits where, whenever they come."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text

from tests.server.lti.conftest import both_families
from tests.server.lti.school import HOMEWORK, ONE_WORD, refusal
from tests.server.lti.strict_platform import LTI, ROLE, TEST_USER
from tests.support.servers import ThreadServer, eventually
from tests.support.table import bearer, ok, refused


def tables(host):
    lesson = host.lesson
    names = {each["player_id"]: each["name"] for each in lesson["players"]}
    return sorted(sorted(names[each] for each in table["players"] if each in names) for table in lesson["tables"])


def test_a_pupil_waits_for_the_teacher_and_keeps_one_seat(school):
    school.add()
    first = school.pupil("Ana")
    assert (first.role, first.session["status"], first.session["joining"]) == ("player", "lobby", "closed")
    host, again = school.teacher(), school.pupil("Ana")
    assert (host.role, host.lesson_id) == ("host", first.lesson_id)
    assert (again.id, again.player_id) == (first.id, first.player_id)
    refused(first.get("turn"), 401, "unauthenticated")
    assert [each["external_id"] for each in host.lesson["players"]] == ["user-Ana"]
    assert [each["id"] for each in school.lessons()] == [host.lesson_id]


def test_a_class_that_launches_at_once_gets_one_lesson_and_a_seat_each(any_school):
    any_school.add(HOMEWORK)
    names = [f"Pupil{number}" for number in range(8)]
    any_school.enrol(*names)
    any_school.platform.enrol("colleague", role="Instructor")
    users = ["teacher", "colleague", *(f"user-{name}" for name in names * 2)]
    with ThreadPoolExecutor(len(users)) as pool:
        launches = list(pool.map(any_school.launch, users))
    assert {each.status_code for each in launches} == {303}
    hosts = [any_school.seat_from(each) for each in launches[:2]]
    assert tables(hosts[0]) == tables(hosts[1]) == [names]
    assert len(any_school.lessons()) == 1


def test_a_second_teacher_does_not_shut_the_first_out(school):
    school.add(HOMEWORK)
    school.platform.enrol("colleague", role="Instructor")
    table = school.pupil("Ana").id
    first, second = school.teacher(), school.teacher(user="colleague")
    assert first.lesson == second.lesson
    school.server.clock.advance(13 * 3600)
    next_day = school.teacher()
    first.id = next_day.id = table
    refused(first.get(), 401, "unauthenticated")
    assert next_day.names == ["Ana"]
    ok(school.server.http.post(f"/v1/lessons/{first.lesson_id}/players/host/token", headers=bearer(school.key)), 201)
    assert school.teacher().lesson_id == first.lesson_id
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


def test_the_live_quiz_is_played_at_once_by_those_who_came_and_shows_nobody_anothers_marks(school):
    school.add_quiz({})
    school.enrol("Absent")
    ana, bo, host = school.pupil("Ana"), school.pupil("Bo"), school.teacher()
    host.command("start")
    assert tables(host) == [["Ana", "Bo"]]
    bo.take_quiz(right=4)  # without waiting for Ana
    assert "Bo" not in ana.follow().get("scores").text
    assert [each["name"] for each in ana.lesson["players"]] == ["Ana"]


def test_a_class_larger_than_a_table_is_all_seated(school):
    school.add(ONE_WORD | {"one-word.table_size": "4"})
    pupils = [school.pupil(f"Pupil{number}") for number in range(13)]
    host = school.teacher()
    host.command("start")
    assert sorted(map(len, tables(host))) == [4, 4, 5]
    assert {(each.follow().role, each.session["status"]) for each in pupils} == {("player", "playing")}


@both_families
def test_the_courses_groups_sit_together_unless_the_teacher_says_otherwise(school):
    grouped, mixed = school.add(ONE_WORD), school.add(ONE_WORD | {"seat_groups": None})
    groups = {"Ana": "7", "Bo": "12", "Cy": "12,30", "Di": "30,7", "Eve": "7", "Flo": "7"}
    school.enrol(*groups)
    school.platform.groups = {f"user-{name}": group for name, group in groups.items()}
    host = school.teacher(grouped)
    if school.platform.family == "canvas":  # whose roster has them, while Moodle tells at each pupil's launch
        assert [each["group"] for each in host.lesson["players"]] == ["#7", "#12", "#12", "#7", "#7", "#7"]
    ok(host.to_lesson("PATCH", "players/p6", group="Alone"))
    school.platform.groups["user-Eve"] = "12"
    for name in groups:
        school.pupil(name, grouped)
    host.command("start")
    assert tables(host) == [["Ana", "Di"], ["Bo", "Cy", "Eve"], ["Flo"]]
    school.pupil("Ana", mixed)
    assert {each["group"] for each in school.teacher(mixed).lesson["players"]} == {None}


def test_a_latecomer_plays_where_the_game_allows_and_otherwise_waits(school):
    quiz, words = school.add(), school.add(ONE_WORD)
    school.enrol("Ana", "Bo", "Cy")
    for link in (quiz, words):
        school.teacher(link).command("start", seat="all")
    assert school.pupil("Late", quiz).turn()["actions"] == ["ready"]
    assert school.pupil("Late", words).lesson["players"][0]["status"] == "waiting"


def test_whoever_leaves_comes_back_to_the_same_seat_and_earns_no_attempt(school):
    school.add_quiz()
    ana = school.pupil("Ana").take_quiz(right=2)
    host = school.teacher()
    ok(host.to_lesson("PATCH", "players/p1", time_factor=2))
    ok(ana.to_lesson("DELETE", "players/p1"), 204)
    assert school.teacher().names == []
    back = school.pupil("Ana")
    assert (back.player_id, back.turn()["actions"]) == ("p1", [])
    (row,) = host.lesson["players"]
    assert (row["percent"], row["attempts_left"], row["time_factor"]) == (40, 0, 2)


def test_after_the_end_a_player_sees_the_result_and_a_newcomer_can_be_given_a_go(school):
    school.add()
    ana, host = school.pupil("Ana"), school.teacher()
    host.command("start")
    host.command("finish")
    assert (school.pupil("Ana").id, school.pupil("Ana").session["status"]) == (
        host.lesson["tables"][0]["session_id"],
        "finished",
    )
    late = school.pupil("Late")
    refused(late.to_lesson("POST", f"players/{late.player_id}/attempts"), 409, "game_over")
    host.command(f"players/{late.player_id}/attempts")
    assert (ana.lesson_id, school.pupil("Late").turn()["actions"]) == (late.lesson_id, ["ready"])


@pytest.mark.parametrize("choice", [ONE_WORD, HOMEWORK])
def test_a_teacher_whom_the_roster_calls_a_learner_keeps_no_seat(school, choice):
    school.add(choice)
    school.enrol("Ana", "Aide", "Both")
    school.pupil("Both")
    for name in ("Aide", "Both"):
        host = school.seat_from(school.launch(f"user-{name}", change={LTI + "roles": [ROLE + "Instructor"]}))
    assert host.names == school.teacher().names == ["Ana"]


@both_families
def test_a_preview_is_a_game_of_its_own_with_no_seat_rank_or_grade(school):
    quiz, words = school.add_quiz(), school.add(ONE_WORD)
    user, change = "teacher", {LTI + "roles": [ROLE + "Learner"]}  # Moodle's "Switch role to…"
    if school.platform.family == "canvas":
        user, change = "student-view", None
        school.platform.enrol(user, "Test Student")
        school.platform.members[user]["roles"].append(TEST_USER)
    previews = [school.seat_from(school.launch(user, link, change=change)) for link in (quiz, words)]
    assert [(each.lesson_id, len(each.names)) for each in previews] == [(None, 1), (None, 3)]
    assert previews[0].take_quiz(right=5).session["status"] == "finished"
    school.pupil("Ana").take_quiz(right=1)
    host = school.teacher()
    host.delivery("Ana", "delivered")
    assert [row["name"] for row in ok(host.to_lesson("GET", "results"))["rows"]] == ["Ana"]
    assert school.platform.grades() == {"user-Ana": 20}


def test_someone_who_is_neither_pupil_nor_teacher_is_told_so(school):
    school.add()
    school.platform.enrol("parent", "Parent", "Mentor")
    assert refusal(school.launch("parent")) == "not_a_pupil"
