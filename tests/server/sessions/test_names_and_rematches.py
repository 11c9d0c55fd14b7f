"""Who may change a name, and what a rematch takes over."""

from datetime import UTC, datetime

from sqlalchemy import func, update

from app.server.access import queries as keys
from app.server.sessions.tables import SESSIONS
from tests.server.sessions.nodes.support import through
from tests.support.operating import tables_holding
from tests.support.servers import ThreadServer
from tests.support.table import Table, bearer, ok, refused


def rename(table, who, name, by=None, **more):
    return table.call("PATCH", f"players/{who}", by or who, json={"name": name, **more})


def rematch_of(table):
    ok(table.post("finish"))
    return Table.existing(table.server, ok(table.post("rematch"), 201)["id"], dict(table.tokens))


def test_a_name_that_the_host_has_changed_is_locked_until_the_host_frees_it(server):
    table = Table(server, "one-word", 3)
    assert "name_locked" not in ok(rename(table, "p1", "Rude"))
    assert "name_locked" not in ok(rename(table, "p2", "Player 2", "host"))
    assert ok(rename(table, "p1", "Ana", "host"))["name_locked"] is True
    assert not any("name_locked" in each for each in ok(table.get(who="p2"))["players"])

    again = rematch_of(table)
    for each in (table, again):
        refused(rename(each, "p1", "Rude"), 403, "forbidden")
    refused(rename(again, "p1", "Ana", name_locked=False), 403, "forbidden")
    ok(again.call("PATCH", "players/p1", json={"name_locked": False}))
    assert ok(rename(again, "p1", "Anita"))["name"] == "Anita"


def test_where_only_the_host_names_people_nobody_elses_words_become_a_name(server):
    table = Table(server, "one-word", naming="host", language="es")
    ok(table.post("players", {"name": "Estudiante 2"}), 201)
    pupil, _ = table.join("Rude"), table.join("Rude", "spectator")
    refused(rename(table, pupil, "Rude"), 403, "forbidden")
    session = ok(table.get())
    assert [each["name"] for each in session["players"] + session["spectators"]][1:] == [
        "Estudiante 2 (2)",
        "Visitante 1",
    ]
    ok(table.call("PATCH", json={"naming": "anyone"}))
    ok(rename(table, pupil, "Ana"))


def test_a_rematch_made_again_does_not_name_the_deleted_one(server):
    table = Table(server, "one-word", 3)
    deleted = rematch_of(table)
    ok(deleted.call("DELETE"), 204)
    again = Table.existing(server, ok(table.post("rematch"), 201)["id"], table.tokens)
    assert tables_holding(server, deleted.id) == set()
    ok(again.post("abort"))
    assert ok(again.get())["rematch"] is again.turn("p1")["rematch"] is None


def test_one_that_version_1_stored_with_that_fault_reads_without_it(server):
    table = Table(server, "one-word", 3)
    config = func.replace(SESSIONS.c.config, '{"game"', '{"rematch":"ses_deleted","game"')
    server.transaction(
        lambda c: c.execute(update(SESSIONS).where(SESSIONS.c.id == table.id).values(config=config)), True
    )
    with ThreadServer(server.database_url, clock=server.clock) as other:
        assert through(other, table).turn("p1")["rematch"] is None


def test_a_rematch_keeps_a_closing_time_that_is_ahead_and_warns_of_one_that_has_passed(server):
    def in_an_hour():
        return datetime.fromtimestamp(server.clock.now() / 1000 + 3600, UTC).isoformat()

    table = Table(server, "suit-quiz", 1, closes_at=in_an_hour(), options={"pace": "together"})
    second = rematch_of(table)
    assert (ok(second.get())["closes_at"], ok(second.get())["warnings"]) == (ok(table.get())["closes_at"], [])

    server.clock.advance(3601)
    third = Table.existing(server, (made := ok(second.post("rematch"), 201))["id"], table.tokens)
    assert made["closes_at"] is None
    assert "closing time" in made["warnings"][0]
    assert ok(third.get(who="p1"))["warnings"] == []
    assert ok(third.call("PATCH", json={"closes_at": in_an_hour()}))["warnings"] == []


def test_a_revoked_keys_host_plays_on_and_makes_no_rematch(server):
    table = Table(server, "suit-quiz", 1, key=server.new_key("soon revoked"))
    server.transaction(lambda c: [keys.revoke(c, k.id, 1) for k in keys.all_keys(c) if k.name == "soon revoked"], True)
    assert table.play()["status"] == "finished"
    assert "revoked" in refused(table.post("rematch"), 403, "forbidden")["detail"]
    assert ok(table.get())["rematch"] is None


def test_nothing_done_to_an_old_session_leaves_its_rematch_waiting_for_a_dead_token(server):
    old = Table(server, "suit-quiz", 4)
    new = rematch_of(old)
    ok(new.post("start"))

    ok(old.post("erasures", {"player_id": "p1"}))
    ok(old.call("DELETE", "players/p2"), 204)
    ok(old.call("DELETE", "players/p3", "p3"), 204)
    new.tokens["p4"] = ok(old.post("players/p4/token"), 201)["token"]

    assert [old.get("turn", who).status_code for who in old.players] == [404, 404, 404, 401]
    assert ok(server.http.get("/v1/me", headers=bearer(new.tokens["p1"])))["session_id"] == new.id
    assert new.play()["status"] == "finished"
    assert {row["status"] for row in ok(new.get("results"))["rows"]} == {"completed"}
