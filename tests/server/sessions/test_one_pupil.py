"""Whatever one pupil sends, their classmates play on, and the session stays small."""

import asyncio
import json

import pytest

from app.judge.language import LanguageJudge
from app.server.kit.database import Database
from app.server.replays.verifying import verify
from app.server.sessions import seating
from app.server.sessions.listening import rooms
from app.server.sessions.queries import deletion
from app.server.sessions.storage import records
from app.server.sessions.writing import paced_judge
from tests.server.privacy.test_erasure import Pupil, assert_log_replays_to_state, count
from tests.server.sessions.nodes.support import at_once, through
from tests.support.operating import own_server, tables_holding
from tests.support.servers import ThreadServer, eventually
from tests.support.table import Table, fresh_key, ok, refused


def at_recall(table):
    table.skip_to("recall")
    return table.turn()["step"]


def draft(table, who, step, revision, words="a key", **options):
    return table.submit(who, "note", step=step, text=words, final=False, revision=revision, **options)


def test_a_flood_of_drafts_spends_its_own_seats_budget_on_every_node(new_database):
    with (
        ThreadServer(new_database(), max_moves_per_session=150) as server,
        ThreadServer(server.database_url, clock=server.clock, max_moves_per_session=150) as other,
    ):
        table = Table(server, "bowl-memory", 4)
        step = at_recall(table)
        assert [draft(table, "p2", step, n).status_code for n in range(1, 12)] == [200] * 10 + [409]
        refused(draft(through(other, table), "p2", step, 12), 409, "too_many_moves")
        long_ones = [draft(table, "p3", step, n, "é" * 2000).status_code for n in range(1, 4)]
        assert long_ones == [200, 200, 409]
        ok(draft(table, "p4", step, 1))
        assert table.play()["status"] == "finished"  # p2 too hands in every note


def test_a_run_of_requests_that_change_nothing_stores_one_receipt_a_caller(server):
    table, first = Table(server, "bowl-memory", 2), fresh_key()
    step = at_recall(table)
    ok(draft(table, "p2", step, 9, headers=fresh_key()))
    before = count(server, "receipts")
    ok(table.post("resume", headers=first))
    for revision in range(5):
        assert ok(draft(table, "p2", step, revision, "stale", headers=fresh_key()))["view"]["draft"] == "a key"
        ok(table.post("resume", headers=fresh_key()))
    assert count(server, "receipts") == before + 2
    ok(table.post("pause"))
    assert ok(table.post("resume", headers=first))["status"] == "paused"


def test_long_notes_are_marked_once_each_off_the_loop_while_other_tables_play(sqlite_server, monkeypatch):
    table, other = Table(sqlite_server, "bowl-memory", 4), Table(sqlite_server, "suit-quiz", 1)
    step, marked, mark = at_recall(table), [], LanguageJudge.mark_note
    for who in ("p2", "p3", "p4"):
        ok(draft(table, who, step, 1, f"a key of {who}"))

    def mark_while_another_moves(judge, text, bowl):
        if marked:
            ok(other.call("POST", "pause" if len(marked) == 1 else "resume", timeout=10))
        marked.append(text)
        return mark(judge, text, bowl)

    monkeypatch.setattr(paced_judge, "_CHARACTERS_ON_LOOP", 20)
    monkeypatch.setattr(LanguageJudge, "mark_note", mark_while_another_moves)
    assert table.skip()["phase"] == "show"
    assert marked == ["a key of p2", "a key of p3", "a key of p4"]
    assert_log_replays_to_state(table)


def test_a_full_session_takes_no_more_from_its_host_but_an_end(tmp_path):
    with own_server(tmp_path, max_moves_per_session=5) as server:
        table = Table(server, "one-word", 3)
        ok(table.post("pause"))
        ok(table.post("resume"))
        refused(table.post("pause"), 409, "too_many_moves")
        refused(table.call("PATCH", "players/p1", json={"time_factor": 2}), 409, "too_many_moves")
        assert ok(table.post("finish"))["status"] == "finished"


@pytest.mark.parametrize("pace", ["turns", "together"])
def test_coming_and_going_without_a_move_leaves_no_row(sqlite_server, pace):
    table = Table(sqlite_server, "suit-quiz", 3, options={"pace": pace})
    ok(table.call("PATCH", json={"joining": "open"}))
    for _ in range(5):
        ok(table.call("DELETE", f"players/{(who := table.join('Again'))}", who), 204)
    played = table.join("Late")
    for who in ("p1", "p2", "p3") if pace == "turns" else ():
        table.skip(who)
    table.move(played, "ready")
    for who in ("p1", played):
        ok(table.call("DELETE", f"players/{who}"), 204)

    expected = ["p1", "p2", "p3", played]
    assert [row["player_id"] for row in ok(table.get("results"))["rows"]] == expected
    assert [each["player_id"] for each in ok(table.get())["players"]] == expected
    assert table.turn()["view"]["progress"]["seated"] == 4
    ok(table.post("finish"))
    verify(ok(table.get("replay")))


def test_a_code_that_is_worn_out_by_churn_leaves_the_host_seats_and_can_be_replaced(sqlite_server, monkeypatch):
    def churn(role):
        for _ in range(2):
            ok(table.call("DELETE", f"players/{table.join('Again', role)}"), 204)
        body = {"code": table.code, "name": "Again", "role": role}
        refused(sqlite_server.http.post("/v1/join", json=body), 409, "session_full")

    monkeypatch.setattr(seating, "_MAX_DEPARTURES_PER_CODE", 2)
    monkeypatch.setattr(seating, "_MAX_SEATS", 6)
    table = Table(sqlite_server, "one-word")
    churn("spectator")
    churn("player")
    ok(table.post("players", {"name": "Ana"}), 201)
    table.code = ok(table.post("code"))["code"]
    table.join("Ben")
    refused(table.post("players", {"name": "Cy"}), 409, "session_full")


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr(records, "_MOVES_PER_PAGE", 3)
    monkeypatch.setattr(deletion, "MOVES_PER_STEP", 4)


def with_drafts(server, *pupils):
    """A memory game in which the pupils, from p2 on, have each sent ten drafts."""
    table = Table(server, "bowl-memory", [{"name": "Ana"}, *(pupil.seat for pupil in pupils), {"name": "Cy"}])
    step = at_recall(table)
    for revision in range(1, 11):
        for number, pupil in enumerate(pupils, start=2):
            ok(draft(table, f"p{number}", step, revision, f"a key, {pupil.marker}", headers=fresh_key()))
    return table


def test_a_replay_is_streamed_in_pages_that_make_one_document(server, monkeypatch):
    table = with_drafts(server, Pupil())
    ok(table.call("PATCH", "players/p1", json={"time_factor": 2}))
    ok(table.post("finish"))
    whole = {who: table.get("replay", who).content for who in ("host", "p1")}
    monkeypatch.setattr(records, "_MOVES_PER_PAGE", 1)
    for who, expected in whole.items():
        response = table.get("replay", who)
        assert "content-length" not in response.headers
        assert response.content == expected
        verify(json.loads(expected))


def before_each_step(server, monkeypatch, hook):
    """Call the hook, in a thread, before each transaction of a long job, with the number of those before it."""
    database, steps = server.service(Database), iter(range(1000))
    write = database.write_paced

    async def write_paced(tenant, work):
        await asyncio.to_thread(hook, next(steps))
        return await write(tenant, work)

    monkeypatch.setattr(database, "write_paced", write_paced)


def test_the_game_goes_on_between_the_steps_of_an_erasure(server, small_pages, monkeypatch):
    pupil = Pupil()
    table = with_drafts(server, pupil)
    step = table.turn()["step"]
    before_each_step(server, monkeypatch, lambda n: ok(draft(table, "p3", step, n + 1, f"draft {n}")))

    ok(table.post("erasures", {"external_id": pupil.external_id}))

    assert table.turn("p3")["view"]["revision"] > 3
    assert tables_holding(server, pupil.marker) == set()
    assert_log_replays_to_state(table)


@pytest.mark.parametrize("cut_at", [0, 2, 4])
def test_an_erasure_that_was_cut_short_leaves_a_sound_log_and_can_be_sent_again(
    server, small_pages, monkeypatch, cut_at
):
    pupil = Pupil()
    table = with_drafts(server, pupil)
    ok(table.post("finish"))
    with monkeypatch.context() as patch:
        before_each_step(server, patch, lambda n: 1 / (n - cut_at))
        assert table.post("erasures", {"external_id": pupil.external_id}).status_code == 500
    assert tables_holding(server, pupil.marker)
    verify(ok(table.get("replay")))

    assert ok(table.post("erasures", {"external_id": pupil.external_id}))["seats"]
    assert tables_holding(server, pupil.marker) == set()


def test_racing_erasures_bring_back_nobodys_words(server, small_pages, monkeypatch):
    first, second = Pupil(), Pupil()
    table = with_drafts(server, first, second)
    table.skip()  # one row now holds the marks of both notes
    before_each_step(server, monkeypatch, lambda n: n or ok(table.post("erasures", {"player_id": "p3"})))

    ok(table.post("erasures", {"player_id": "p2"}))

    assert tables_holding(server, first.marker) == tables_holding(server, second.marker) == set()
    assert_log_replays_to_state(table)


def test_a_long_session_is_gone_at_the_first_step_of_its_deletion_and_the_purge_ends_it(
    new_database, small_pages, monkeypatch
):
    with ThreadServer(new_database(), retention_days="forever") as server:
        pupil = Pupil()
        table = with_drafts(server, pupil)
        with monkeypatch.context() as patch:
            before_each_step(server, patch, lambda n: 1 / 0)
            assert table.call("DELETE").status_code == 500
            assert "moves" in tables_holding(server, table.id)
            refused(table.get(), 404, "not_found")
            refused(draft(table, "p2", "s1", 99), 404, "not_found")
        server.clock.advance(60)
        eventually(lambda: not tables_holding(server, table.id))

        other = with_drafts(server, pupil)
        ok(other.call("DELETE"), 204)
        assert tables_holding(server, other.id) == tables_holding(server, pupil.marker) == set()


def test_a_rematch_that_is_half_deleted_can_be_made_again(sqlite_server, small_pages, monkeypatch):
    table = Table(sqlite_server, "one-word", 6)
    ok(table.post("finish"))
    first = Table.existing(sqlite_server, ok(table.post("rematch"), 201)["id"], table.tokens)
    before_each_step(sqlite_server, monkeypatch, lambda n: 1 / 0)
    assert first.call("DELETE", headers={"Connection": "close"}).status_code == 500
    assert ok(table.post("rematch"), 201)["id"] != first.id


def test_a_large_lobby_hears_of_many_joins_at_once_and_of_the_start_at_once(sqlite_server, monkeypatch):
    monkeypatch.setattr(rooms, "_LINES_AT_ONCE", 0)
    monkeypatch.setattr(rooms, "_LINES_PER_SECOND", 1e-9)
    monkeypatch.setattr(rooms, "_MAX_DELAY_SECONDS", 3600)
    monkeypatch.setattr(rooms.Rooms, "beat", lambda self: None)
    table = Table(sqlite_server, "suit-quiz")
    first, second = table.join("Ana"), table.join("Ben")
    with table.stream(first) as pupil, table.stream(second) as removed, table.stream() as host:
        assert [len(next(each)["view"]["players"]) for each in (pupil, removed, host)] == [2, 2, 2]
        for number in range(3, 8):
            table.join(f"Pupil {number}")
            assert len(next(host)["view"]["players"]) == number
        ok(table.call("DELETE", f"players/{second}"), 204)
        assert list(removed) == []
        ok(table.post("start"))
        assert next(pupil)["status"] == "playing"


def test_the_last_join_reaches_a_large_lobby(sqlite_server, monkeypatch):
    monkeypatch.setattr(rooms, "_LINES_AT_ONCE", 0)
    monkeypatch.setattr(rooms.Rooms, "beat", lambda self: None)
    table = Table(sqlite_server, "suit-quiz")
    with table.stream(table.join("Ana")) as turns:
        at_once(5, lambda number: table.join(f"Pupil {number}"))
        assert any(len(turn["view"]["players"]) == 6 for turn in turns)


def test_seating_a_class_folds_each_name_a_few_times(sqlite_server, monkeypatch):
    folded, fold = [], seating.fold_name
    for module in ("seating", "state"):
        monkeypatch.setattr(f"app.server.sessions.{module}.fold_name", lambda name: folded.append(name) or fold(name))
    name = "\ufdfa" * 80
    table = Table(sqlite_server, "suit-quiz", [{"name": name}] * 100, start=False)
    assert [seat["name"] for seat in table.created["seats"]][::99] == [name, f"{name} (100)"]
    assert len(folded) < 300


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({f"f{n}": 0 for n in range(5000)}, "body: must have 1000 fields or fewer"),
        ({f"f{n}": 0 for n in range(50_000)}, "more than 46000 fields"),
        ({"x": [[]] * 30_000}, "more than 30000 objects and lists"),
        ({"x": [0] * 200_001}, "more than 200000 values"),
        ({"game": "suit-quiz", "x": '\\"[,' * 100_000}, "x: is not a known field"),
        ({"game": "suit-quiz", "players": [{f"f{n}": 0 for n in range(25)}] * 1000}, "has 26000 faults"),
        ({"game": "suit-quiz", "players": [{"name": "x" * 80}] * 999 + [{}]}, "players.999.name: Field required"),
    ],
    ids=["fields", "all fields", "lists", "values", "brackets in text", "faults", "one fault"],
)
def test_a_large_body_of_junk_is_refused_with_its_cause(sqlite_server, body, cause):
    assert cause in refused(sqlite_server.http.post("/v1/sessions", json=body), 422, "invalid_request")["detail"]
