"""Before a lesson starts: its class list, its check, and pupils who claim their seats."""

import io

import openpyxl
import pytest

from tests.support.lesson import DAY, Lesson, in_seconds, roster
from tests.support.table import bearer, fresh_key, new_pack, ok, refused


def workbook(*rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def reasons(reply):
    return [each["reason"] for each in reply["warning_details"]]


@pytest.mark.parametrize(
    ("file", "pupils", "warned"),
    [
        ("Pupil 1\r\n\r\n  Pupil  2 \r\n", [("Pupil 1",), ("Pupil 2",)], []),
        ("1. García, Ana\n2. Pop, Ion", [("García, Ana",), ("Pop, Ion",)], []),
        ("1\tAna\tPop\n2\tIon\tStan", [("Ana Pop",), ("Ion Stan",)], ["roster_no_headings"]),
        ("Ana,Pop\nIon,Stan", [("Ana Pop",), ("Ion Stan",)], ["roster_no_headings"]),
        ("Ana\nANA", [("Ana",), ("ANA",)], ["roster_namesakes"]),
        (
            '\ufeff"First name","Last name","Email address",Groups\nAna,Pop,a@x.example,Red',
            [("Ana Pop", "a@x.example", "Red")],
            [],
        ),
        ("Nume;Prenume;Grupă\nPop;Ștefan;A\n;;B".encode("utf-16"), [("Ștefan Pop", "A")], ["roster_no_name"]),
        ('Alumno/a,ID\n"García, Ana",007', [("García, Ana", "007")], []),
        (workbook(["Classe 5B"], [], ["N.", "Cognome", "Nome"], [1, "Rossi", "Giulia"]), [("Giulia Rossi",)], []),
    ],
    ids=range(9),
)
@pytest.mark.spawns
def test_a_class_list_is_read_as_people_keep_it(sqlite_server, file, pupils, warned):
    read = ok(sqlite_server.http.post("/v1/rosters", content=file))
    assert ([tuple(filter(None, each.values())) for each in read["players"]], reasons(read)) == (pupils, warned)


@pytest.mark.parametrize(
    ("file", "reason"),
    [
        ("name\n", "roster_size"),
        ("\n".join(f"Kid {n}" for n in range(1001)), "roster_size"),
        ("Ana " * 30, "roster_long_line"),
        ("name,id\nAna,7\nBo,7", "roster_id_twice"),
        ("%PDF-1.7", "format_unsupported"),
    ],
    ids=range(5),
)
@pytest.mark.spawns
def test_a_list_that_will_not_do_is_refused_with_the_cause(sqlite_server, file, reason):
    assert refused(sqlite_server.http.post("/v1/rosters", content=file), 422, "invalid_request")["reason"] == reason


@pytest.mark.parametrize(("words", "overlap"), [(129, True), (130, False)])
def test_a_check_foretells_the_start_and_stores_nothing(sqlite_server, words, overlap):
    key = sqlite_server.new_key()
    pack = new_pack(sqlite_server, "words", [f"pebble{n}" for n in range(words)], key)
    body = {"game": "one-word", "players": roster(9), "options": {"words": pack["id"]}}
    check = ok(sqlite_server.http.post("/v1/lesson-checks", json=body, headers=bearer(key)))
    assert ok(sqlite_server.http.get("/v1/lessons", headers=bearer(key)))["items"] == []
    started = Lesson(sqlite_server, key=key, **body).read()
    assert [each["pupils"] for each in check["tables"]] == [len(each["players"]) for each in started["tables"]]
    assert ("tables_share_items" in reasons(check)) == ("tables_share_items" in reasons(started)) == overlap
    too_large = sqlite_server.http.post("/v1/lesson-checks", json=body | {"table_size": 13}, headers=bearer(key))
    assert refused(too_large, 422, "invalid_request")["reason"] == "table_size_out_of_range"


def test_a_seat_is_claimed_once_by_its_name(server):
    names = [{"name": name} for name in ("José García", "Ana Pop", "Pop Ana")]
    lesson = Lesson.quiz(server, names, claiming=True, closes_at=in_seconds(server, DAY))
    assert [seat["token"] for seat in lesson.created["seats"]] == [None] * 3
    assert ok(server.http.get(f"/v1/join-codes/{lesson.code}"))["as_player"]["admitted"]

    def join(name, headers=None):
        return server.http.post("/v1/join", json={"code": lesson.code, "name": name}, headers=headers)

    key = fresh_key()
    seat = ok(join("garcia, JOSE", key), 201)
    assert (seat["player_id"], seat["name"], seat["placement"]) == ("p1", "José García", "play")
    assert ok(join("garcia, JOSE", key), 201) == seat
    assert refused(join("José García"), 409, "name_taken")["reason"] == "seat_claimed"
    for stranger in ("José", "Ána Pop"):  # the second could be either of two
        assert refused(join(stranger), 409, "joining_closed")["reason"] == "not_on_roster"
    assert [lesson.join(name)["player_id"] for name in ("pop ana", "ana pop")] == ["p3", "p2"]
    assert not ok(server.http.get(f"/v1/join-codes/{lesson.code}"))["as_player"]["admitted"]
    lesson.tokens["p1"] = seat["token"]
    lesson.answer("p1", right=3)
    assert lesson.percents() == [60, None, None]


def test_the_host_alone_sees_who_is_there_and_whose_move_it_is(sqlite_server):
    lesson = Lesson.quiz(sqlite_server, 3)
    lesson.answer("p1", right=5)
    lesson.answer("p2", right=1, questions=1)
    sqlite_server.http.get("/v1/me/qr.svg", headers=bearer(lesson.tokens["p3"])).raise_for_status()
    seen = [(each["present"], each["phase"]) for each in lesson.read()["players"]]
    assert seen == [(True, None), (True, "question"), (False, "briefing")]
    own = lesson.read("p2")
    assert (own["players"][0].keys() & {"present", "phase"}, own["tables"][0]["waiting_for"]) == (set(), ["p2"])
    with lesson.stream() as events:
        assert next(events)["players"][0]["present"]
        sqlite_server.clock.advance(50)
        assert any(not event["players"][0]["present"] for event in events)
