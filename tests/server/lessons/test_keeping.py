"""Erasure, deletion and retention."""

from tests.support.lesson import DAY, Lesson
from tests.support.operating import tables_holding
from tests.support.servers import ThreadServer, eventually
from tests.support.table import bearer, legal_move, ok, refused

CLASS = [
    {"name": "Zenobia", "external_id": "zen-77", "group": "Quokkas"},
    {"name": "Bo", "external_id": "bo-1"},
    {"name": "Cy"},
]


def test_a_key_erases_a_pupil_from_a_lesson_and_all_its_tables(server):
    key = server.new_key()
    lesson = Lesson(server, "bowl-memory", CLASS, key=key)

    def choose(turn):
        move = legal_move(turn)
        return move | {"text": "xanadu"} if "text" in move and turn["you"]["player_id"] == "p1" else move

    lesson.tables()[0].play(choose)
    percents = lesson.percents()
    ok(lesson.post("rounds", {"seat": "all"}), 201)
    assert all(tables_holding(server, each) for each in ("zenobia", "zen-77", "quokkas", "xanadu"))
    ok(server.http.post("/v1/erasures", json={"external_id": "zen-77"}, headers=bearer(key)))
    assert lesson.percents() == percents
    assert not any(tables_holding(server, each) for each in ("zenobia", "zen-77", "quokkas", "xanadu"))
    refused(lesson.get("", "p1"), 401, "unauthenticated")


def test_the_host_erases_a_pupil_and_deletes_a_lesson_with_its_tables(server):
    lesson = Lesson.quiz(server, [{"name": "Yorick"}, {"name": "Xerxes"}])
    (table,) = lesson.tables()
    ok(lesson.post("erasures", {"player_id": "p1"}))
    assert not tables_holding(server, "yorick") and tables_holding(server, "xerxes")
    ok(lesson.call("DELETE"), 204)
    assert not tables_holding(server, "xerxes") and not tables_holding(server, lesson.id.lower())
    assert not table.get().is_success and not lesson.get().is_success


def test_a_deleted_table_leaves_its_grades_and_gives_no_new_attempt(server):
    lesson = Lesson.quiz(server, 2)
    lesson.answer("p1", 2)
    ok(lesson.tables()[0].call("DELETE"), 204)
    assert (lesson.percents()[0], lesson.me("p1")["placement"]) == (40, "wait")
    assert lesson.post("players/p1/attempts", who="p1").status_code == 409


def test_rematch_leads_past_a_deleted_table(server):
    lesson = Lesson.quiz(server, 1)
    at = lesson.table_of("p1")
    ok(lesson.post("rounds", {"seat": "all"}), 201)
    second = lesson.table_of("p1")
    ok(lesson.post("rounds", {"seat": "all"}), 201)
    ok(second.call("DELETE"), 204)
    while following := at.turn("p1")["rematch"]:
        at = lesson.table(following)
    assert at.id == lesson.me("p1")["session_id"]


def test_a_gradebook_outlives_its_tables_logs_for_400_days(new_database):
    with ThreadServer(new_database(), rate_limits="off") as server:
        lesson = Lesson.quiz(server, 1)
        (table,) = lesson.tables()
        lesson.answer("p1", 4)
        results = ok(lesson.post("finish")) and lesson.results()
        server.clock.advance(399 * DAY)
        eventually(lambda: not table.get().is_success)
        assert lesson.results() == results and tables_holding(server, "pupil 1")
        server.clock.advance(2 * DAY)
        eventually(lambda: not tables_holding(server, "pupil 1"))
