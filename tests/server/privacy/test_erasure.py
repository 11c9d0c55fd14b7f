"""Erasure and retention, checked by searching every table for what should be gone."""

import uuid

import pytest
from sqlalchemy import text

from app.engine import codec
from app.engine.replay import replay
from app.server.sessions.queries import read_moves
from app.server.sessions.service import SessionLoader
from tests.support.operating import own_server, tables_holding
from tests.support.servers import ForkedServer, ThreadServer, eventually
from tests.support.table import Table, bearer, fresh_key, legal_move, ok, refused

DAY = 86_400


class Pupil:
    """Everything of theirs holds one marker."""

    def __init__(self):
        self.marker = "zq" + uuid.uuid4().hex[:8].translate(str.maketrans("0123456789", "ghjkmnprst"))
        self.external_id = f"id-{self.marker}"
        self.seat = {"name": f"Maria {self.marker}", "external_id": self.external_id}

    def choose(self, turn):
        move = legal_move(turn)
        if turn["you"]["player_id"] != "p1":
            return move
        if "text" in move:
            return {**move, "text": f"{move['text']}, {self.marker}"}
        if "words" in move:
            return {**move, "words": [self.marker] * len(move["words"])}
        return {**move, "word": self.marker} if "word" in move else move

    def table(self, server, game, key=None, **body):
        return Table(server, game, [self.seat, *({"name": name} for name in ("Ana", "Bo", "Cy"))], key=key, **body)

    def erase(self, server, key, headers=None):
        headers = bearer(key) | (headers or {})
        return server.http.post("/v1/erasures", json={"external_id": self.external_id}, headers=headers)


def assert_log_replays_to_state(table):
    def check(connection):
        stored = table.server.service(SessionLoader).load(connection, table.id).table
        assert replay(stored.rules, [codec.read_move(row.move) for row in read_moves(connection, table.id)]) == stored

    table.server.transaction(check)


def scores_without_names(table):
    scores = ok(table.get("scores"))
    return {**scores, "rows": [{**row, "name": None} for row in scores["rows"]]}


def test_a_key_erases_a_pupil_from_every_game_and_the_scores_stand(server):
    pupil, key = Pupil(), server.new_key()
    tables = [pupil.table(server, game, key) for game in ("bowl-memory", "one-word", "suit-quiz")]
    for table in tables[:2]:
        table.play(pupil.choose)
    tables[2].move("p1", **legal_move(tables[2].turn("p1")))
    ok(tables[2].post("finish"))
    rematch = ok(tables[1].post("rematch"), 201)["id"]
    before = [(scores_without_names(table), table.events()) for table in tables]
    assert tables_holding(server, pupil.marker) >= {"players", "moves", "sessions"}

    erased = ok(pupil.erase(server, key))["seats"]

    assert {seat["session_id"] for seat in erased} == {rematch, *(table.id for table in tables)}
    assert tables_holding(server, pupil.marker) == set()
    assert [(scores_without_names(table), table.events()) for table in tables] == before
    for table in tables:
        assert_log_replays_to_state(table)
        refused(table.get("turn", "p1"), 401, "unauthenticated")
        assert [each["name"] for each in ok(table.get())["players"]] == ["[erased]", "Ana", "Bo", "Cy"]
        assert pupil.marker not in table.get("turn", "p2").text + table.get("replay").text
    assert ok(pupil.erase(server, key)) == {"seats": []}


def test_a_draft_goes_in_mid_game_and_another_node_plays_on_without_it(server):
    pupil = Pupil()
    table = pupil.table(server, "bowl-memory")
    table.play(pupil.choose, until=lambda turn: turn["phase"] == "recall" and "p1" in turn["waiting_for"])
    for revision in (1, 2):
        table.move("p1", "note", text=f"a key, {pupil.marker} {revision}", final=False, revision=revision)
    with ThreadServer(server.database_url, clock=server.clock) as other:
        table.server = other
        with table.stream("p1") as turns:
            assert pupil.marker in str(next(turns))
            table.server = server
            erased = ok(table.post("erasures", {"external_id": pupil.external_id}))
            assert list(turns) == []
        assert erased == {"seats": [{"session_id": table.id, "player_id": "p1"}]}
        assert tables_holding(server, pupil.marker) == set()
        table.server, table.tokens["p1"] = other, None
        assert table.play()["status"] == "finished"
        assert pupil.marker not in table.get("replay").text
    table.server = server
    assert tables_holding(server, pupil.marker) == set()
    assert_log_replays_to_state(table)


def test_a_pupil_who_left_and_came_back_loses_both_seats_and_others_keep_their_words(server):
    pupil = Pupil()
    table = pupil.table(server, "one-word", start=False)
    ok(table.call("DELETE", "players/p1"), 204)
    ok(table.post("players", pupil.seat), 201)
    erased = ok(table.post("erasures", {"external_id": pupil.external_id}))["seats"]
    assert [seat["player_id"] for seat in erased] == ["p1", "p5"]
    assert tables_holding(server, pupil.marker) == set()

    table = pupil.table(server, "one-word")
    table.play(pupil.choose, until=lambda turn: pupil.marker in str(turn))
    ok(table.post("erasures", {"player_id": "p2"}))
    assert tables_holding(server, pupil.marker) >= {"players", "moves"}


def test_a_retry_of_a_join_does_not_give_an_erased_name_back(server):
    pupil, table, retry = Pupil(), Table(server, "one-word"), fresh_key()
    body = {"code": table.code, "name": pupil.seat["name"]}
    seat = ok(server.http.post("/v1/join", json=body, headers=retry), 201)
    ok(table.post("abort"))
    assert ok(server.http.post("/v1/join", json=body, headers=retry), 201) == seat
    ok(table.post("erasures", {"player_id": seat["player_id"]}))
    refused(server.http.post("/v1/join", json=body, headers=retry), 404, "not_found")
    refused(table.post("erasures", {}), 422, "invalid_request")
    assert ok(table.post("erasures", {"player_id": "host"})) == {"seats": []}


def test_erasure_keeps_to_its_key_and_can_be_retried(server):
    pupil, ours, theirs, retry = Pupil(), server.new_key(), server.new_key(), fresh_key()
    mine, other = pupil.table(server, "suit-quiz", ours), pupil.table(server, "suit-quiz", theirs)
    erased = ok(pupil.erase(server, ours, retry))
    assert erased == {"seats": [{"session_id": mine.id, "player_id": "p1"}]} == ok(pupil.erase(server, ours, retry))
    refused(Pupil().erase(server, ours, retry), 422, "idempotency_key_reused")
    assert ok(other.get(who="p1"))["players"][0]["name"] == pupil.seat["name"]


def test_a_damaged_session_is_named_and_the_others_are_erased(server):
    pupil, key = Pupil(), server.new_key()
    damaged, sound = pupil.table(server, "one-word", key), pupil.table(server, "one-word", key)
    spoil = text("UPDATE moves SET move = '{' WHERE session_id = :id AND seq = 1")
    server.transaction(lambda connection: connection.execute(spoil, {"id": damaged.id}), writing=True)
    assert damaged.id in refused(pupil.erase(server, key), 500, "session_damaged")["detail"]
    assert pupil.marker not in sound.get().text
    ok(damaged.call("DELETE"), 204)
    assert tables_holding(server, pupil.marker) == set()


@pytest.mark.spawns
def test_on_sqlite_the_words_are_gone_from_the_files_too(tmp_path):
    def files():
        return b"".join(path.read_bytes() for path in tmp_path.iterdir())

    # In a process of its own: closing a file here would drop the locks that SQLite holds on it here.
    with ForkedServer(f"sqlite:///{tmp_path}/parlour.db") as server:
        pupil = Pupil()
        table = pupil.table(server, "bowl-memory")
        table.play(pupil.choose)
        assert pupil.marker.encode() in files()
        ok(table.post("erasures", {"external_id": pupil.external_id}))
        assert pupil.marker.encode() not in files()


def test_deleting_a_session_leaves_nothing_of_it(server):
    pupil = Pupil()
    table = pupil.table(server, "one-word", server.new_key(), metadata={"class": pupil.marker})
    table.play(pupil.choose, until=lambda turn: pupil.marker in str(turn))
    ok(table.post("finish", headers=fresh_key()))
    assert tables_holding(server, table.id) >= {"sessions", "players", "moves", "receipts"}
    ok(table.call("DELETE"), 204)
    assert tables_holding(server, pupil.marker) == tables_holding(server, table.id) == set()


def count(server, table):
    return server.transaction(lambda connection: connection.scalar(text(f"SELECT count(*) FROM {table}")))


@pytest.mark.parametrize(("settings", "days"), [({}, 90), ({"retention_days": 7}, 7)])
def test_receipts_go_after_a_day_and_ended_sessions_after_their_time(new_database, settings, days):
    with ThreadServer(new_database(), **settings) as server:
        pupil, start = Pupil(), server.clock.now()
        old = [pupil.table(server, "one-word", start=False) for _ in range(25)]
        for table in old:
            ok(table.post("abort", headers=fresh_key()))
        running = Table(server, "one-word", closes_at="2100-01-01T00:00:00Z")
        server.clock.advance(3600)
        newer = Table(server, "one-word")
        ok(newer.post("abort", headers=fresh_key()))

        server.clock.advance(DAY - 1800)
        eventually(lambda: count(server, "receipts") < 26)
        assert (count(server, "receipts"), count(server, "sessions")) == (1, 27)

        server.clock.advance((start - server.clock.now()) / 1000 + days * DAY + 1800)
        eventually(lambda: not tables_holding(server, pupil.marker))
        refused(old[0].get(), 404, "not_found")
        assert [ok(table.get())["status"] for table in (running, newer)] == ["lobby", "aborted"]


def test_sessions_can_be_kept_for_ever(tmp_path):
    with own_server(tmp_path, retention_days="forever") as server:
        table = Table(server, "one-word")
        for _ in range(2):  # by the second purge of receipts, the first round is over
            ok(Table(server, "one-word").post("abort", headers=fresh_key()))
            server.clock.advance(1000 * DAY)
            assert ok(table.get())["status"] == "aborted"
            eventually(lambda: count(server, "receipts") == 0)
        assert count(server, "sessions") == 3
