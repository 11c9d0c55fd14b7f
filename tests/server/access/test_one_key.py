"""Whatever one key makes, it has its share of time, memory and storage, and no more."""

import asyncio
import gc
import uuid
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from app.content.packs import Questions
from app.server.access import quotas
from app.server.kit import budget
from app.server.kit.budget import Activity, TimeBudget
from app.server.packs import content_cache
from app.server.packs.service import ContentCache
from app.server.sessions.service import FastStore, SessionCache, Writer
from app.server.sessions.writing import writer
from tests.server.sessions.nodes.support import writer_held
from tests.support.operating import own_server
from tests.support.servers import ThreadServer, eventually
from tests.support.table import Table, bearer, fresh_key, new_pack, ok, questions, refused

WAITING = {"game": "one-word", "games": 1, "players": [{"name": "Mine"}, {"bot": "random"}, {"bot": "random"}]}


def post(server, path, body, key, headers=None):
    return server.http.post(path, json=body, headers=bearer(key) | (headers or {}))


def test_a_key_has_a_quota_of_open_sessions_and_a_retry_still_succeeds(new_database):
    with ThreadServer(new_database(), max_open_sessions_per_key=3) as server:
        key, retry, body = server.new_key(), fresh_key(), {"game": "one-word"}
        first = Table(server, "one-word", 3, key=key)
        made = ok(post(server, "/v1/sessions", body, key, retry), 201)
        with ThreadPoolExecutor(6) as pool:
            racing = pool.map(lambda _: post(server, "/v1/sessions", body, key).status_code, range(6))
        assert sorted(racing) == [201] + [409] * 5
        assert "3 open sessions" in refused(post(server, "/v1/sessions", body, key), 409, "quota_exceeded")["detail"]
        assert ok(post(server, "/v1/sessions", body, key, retry), 201) == made
        Table(server, "one-word", key=server.new_key())

        assert first.play()["status"] == "finished"
        other = Table(server, "one-word", key=key)
        refused(first.post("rematch"), 409, "quota_exceeded")
        ok(other.post("abort"))
        assert ok(first.post("rematch"), 201)["id"] == ok(first.post("rematch"), 201)["id"]


def test_a_key_has_a_quota_of_running_matches(new_database):
    with ThreadServer(new_database(), max_running_matches_per_key=2) as server:
        key = server.new_key()
        made = [ok(post(server, "/v1/matches", WAITING, key), 201) for _ in range(2)]
        refused(post(server, "/v1/matches", WAITING, key), 409, "quota_exceeded")
        ok(post(server, "/v1/matches", WAITING, server.new_key()), 201)
        ok(server.http.delete(f"/v1/matches/{made[0]['match']['id']}", headers=bearer(key)), 204)
        ok(post(server, "/v1/matches", WAITING, key), 201)


def heavy_questions(count):
    return [{**question, "text": uuid.uuid4().hex * 60} for question in questions(count)]


def test_a_key_has_a_quota_of_bytes_that_counts_what_its_sessions_hold(new_database):
    with ThreadServer(new_database(), max_stored_megabytes_per_key=1) as server:
        key, another = server.new_key(), {"kind": "questions", "questions": heavy_questions(300)}
        pack = new_pack(server, "questions", heavy_questions(300), key)
        table = Table(server, "suit-quiz", 1, key=key, options={"questions": pack["id"]})
        assert "1 MiB" in refused(post(server, "/v1/packs", another, key), 409, "quota_exceeded")["detail"]
        ok(server.http.delete(f"/v1/packs/{pack['id']}", headers=bearer(key)), 204)
        refused(post(server, "/v1/packs", another, key), 409, "quota_exceeded")
        assert table.play()["status"] == "finished"
        ok(table.call("DELETE"), 204)
        ok(post(server, "/v1/packs", another, key), 201)


def test_a_packs_receipt_holds_no_copy_of_it_and_its_retry_still_gives_it_whole(tmp_path):
    with own_server(tmp_path) as server:
        body, retry = {"kind": "questions", "questions": heavy_questions(50)}, fresh_key()
        made = ok(post(server, "/v1/packs", body, None, retry), 201)
        assert [each["text"] for each in made["questions"]] == [each["text"] for each in body["questions"]]
        assert ok(post(server, "/v1/packs", body, None, retry), 201) == made
        assert server.transaction(lambda c: c.exec_driver_sql("SELECT length(reply) FROM receipts").scalar()) < 1000


def test_a_match_opens_no_more_games_while_its_key_is_over_its_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(quotas, "_RECOUNT_SECONDS", 0)
    with own_server(tmp_path, max_stored_megabytes_per_key=1) as server:
        key, body = server.new_key(), {"game": "suit-quiz", "games": 40, "players": [{"bot": "random"}]}
        pack = new_pack(server, "questions", heavy_questions(480), key)
        path = "/v1/matches/" + ok(post(server, "/v1/matches", body, key), 201)["match"]["id"]

        def has_stopped():
            sessions = ok(server.http.get("/v1/sessions", headers=bearer(key)))["items"]
            return 0 < len(sessions) == ok(server.http.get(path, headers=bearer(key)))["games_done"] < 40

        eventually(has_stopped)
        refused(post(server, "/v1/sessions", {"game": "one-word"}, key), 409, "quota_exceeded")
        ok(server.http.delete(f"/v1/packs/{pack['id']}", headers=bearer(key)), 204)
        eventually(lambda: ok(server.http.get(path, headers=bearer(key)))["games_done"] == 40)


def test_content_stays_within_the_cache_whoever_listens_and_listing_loads_none(tmp_path, monkeypatch):
    def in_memory():
        gc.collect()
        return sum(isinstance(each, Questions) and len(each.questions) == 1001 for each in gc.get_objects())

    with own_server(tmp_path, cache_megabytes=16) as server:
        key, tables = server.new_key(), []
        for number in range(12):
            items = [*questions(1000), {"text": f"Pack {number}?", "options": ["right", "no"], "answer": 0}]
            options = {"questions": new_pack(server, "questions", items, key)["id"]}
            tables.append(Table(server, "suit-quiz", 1, key=key, options=options, start=False))
        assert in_memory() <= 8
        assert tables[0].post("start").status_code == 200
        assert tables[0].play()["status"] == "finished"

        monkeypatch.setattr(content_cache.Snapshot, "read", lambda *_: 1 / 0)
        with ThreadServer(server.database_url) as cold:
            listed = ok(cold.http.get("/v1/sessions", headers=bearer(key)))["items"]
        assert [each["warnings"][0][-12:] for each in listed] == ["There are 1."] * 12


def test_a_listener_gets_its_turn_after_its_pack_has_been_evicted(sqlite_server):
    options = {"questions": new_pack(sqlite_server, "questions", questions())["id"]}
    table = Table(sqlite_server, "suit-quiz", 1, options=options)
    asked = table.move("p1", "ready")
    with ThreadPoolExecutor(1) as pool:
        poll = pool.submit(table.get, "turn", "p1", after=asked["cursor"], wait=1)
        eventually(lambda: table.id in sqlite_server.service(SessionCache).rooms.by_session or poll.done())
        sqlite_server.service(ContentCache)._snapshots.clear()
        assert ok(poll.result())["view"] == asked["view"]


def test_a_session_takes_no_more_content_than_the_cache_can_hold_for_it(tmp_path):
    with own_server(tmp_path, cache_megabytes=16) as server:
        table = Table(server, "suit-quiz", 2, start=False)
        packs = [new_pack(server, "questions", heavy_questions(480))["id"] for _ in range(2)]
        ok(table.call("PATCH", "players/p1", json={"settings": {"questions": packs[0]}}))
        refused(table.call("PATCH", "players/p2", json={"settings": {"questions": packs[1]}}), 422, "invalid_request")


@pytest.fixture
def batches(sqlite_server, monkeypatch):
    """The number of moves of each session in each commit."""
    fast_store, seen = sqlite_server.service(FastStore), []
    commit = fast_store.commit

    async def noting(changes):
        seen.append({change.session_id: len(change.moves) for change in changes})
        return await commit(changes)

    monkeypatch.setattr(fast_store, "commit", noting)
    return seen


def test_another_keys_move_does_not_wait_behind_a_keys_backlog(sqlite_server, batches, monkeypatch):
    monkeypatch.setattr(writer, "_TENANT_SECONDS_PER_BATCH", 1e-9)  # so each gets the least: one move a batch
    key, queue = sqlite_server.new_key(), sqlite_server.service(Writer)
    *busy, other = [Table(sqlite_server, "one-word", 3, key=each) for each in [key] * 4 + [sqlite_server.new_key()]]
    with ThreadPoolExecutor(6) as pool, writer_held(sqlite_server, pool):
        for count, table in enumerate([*busy, other], start=1):
            pool.submit(table.post, "pause")
            eventually(lambda count=count: queue.queue_length == count)
    assert batches[-4:] == [{busy[0].id: 1, other.id: 1}, *({table.id: 1} for table in busy[1:])]


def test_while_people_play_bots_move_in_slices_and_rest(tmp_path, monkeypatch):
    with own_server(tmp_path) as server:
        people = Table(server, "one-word", 3)
        bots = Table(server, "bowl-memory", [{"name": "Bot", "bot": "skilled"}] * 12, start=False)
        monkeypatch.setattr(budget, "_SLICE_SECONDS", 0)
        monkeypatch.setattr(budget, "_REST_FACTOR", 1e9)
        monkeypatch.setattr(budget, "_MAX_REST_SECONDS", 3600)
        monkeypatch.setattr(budget, "_PLAYING_SECONDS", 3600)
        ok(bots.post("start"))
        eventually(lambda: len(bots.turn()["waiting_for"]) == 11)

        assert people.play()["status"] == "finished"
        assert len(bots.turn()["waiting_for"]) == 11


def test_long_work_takes_turns_by_key_and_rests_only_while_people_play(monkeypatch):
    now, rests, order = [0.0], [], []
    monkeypatch.setattr(budget, "monotonic", lambda: now[0])

    async def sleep(
        seconds,
    ):
        rests.append(round(seconds, 3))
        now[0] += seconds
        await asyncio.sleep(0)

    async def work(shared, key):
        async with shared.slice(key):
            order.append(key)
            now[0] += 0.01

    async def run(people_play):
        shared = TimeBudget(activity := Activity())
        if people_play:
            activity.note_move()
        await asyncio.gather(*(work(shared, key) for key in "aaab"))

    monkeypatch.setattr(budget, "asyncio", SimpleNamespace(**{**vars(asyncio), "sleep": sleep}))
    asyncio.run(run(people_play=True))
    asyncio.run(run(people_play=False))
    assert (order, rests) == ([*"abaa"] * 2, [0, 0.03, 0.03, 0.03] + [0] * 4)
