"""The host lets a spectator play, or calls an absent player again."""

import pytest

from app.server.replays.verifying import verify
from tests.support.table import Table, fresh_key, ok, refused


def test_a_spectator_becomes_a_player_with_the_same_name_and_token(server):
    table, key = Table(server, "one-word", 2, start=False), fresh_key()
    table.join("Gran", "spectator")
    ok(table.call("PATCH", json={"referee": "s1"}))
    with table.stream("s1") as turns:
        next(turns)
        player = ok(table.post("players/s1/admission", headers=key), 201)
        list(turns)  # it ends, so that its reader comes back in the new seat
    assert ok(table.post("players/s1/admission", headers=key), 201) == player
    assert table.turn("s1")["you"] == {"role": "player", "player_id": "p3", "name": "Gran"}
    assert [ok(table.get())[name] for name in ("spectators", "referee")] == [[], "p3"]

    table.join("Late", "spectator")
    ok(table.post("start"))
    assert refused(table.post("players/s2/admission"), 409, "already_started")["reason"] == "too_late_to_join"
    assert refused(table.post("players/p1/admission"), 409, "already_started")["reason"] == "player_not_absent"
    assert table.turn("s2")["you"]["role"] == "spectator"


@pytest.mark.parametrize("pace", ["turns", "together"])
def test_an_absent_player_is_called_again_and_one_who_has_played_is_not(server, pace):
    table = Table(server, "suit-quiz", 3, options={"pace": pace, "keep_open": True})
    missed = table.turn("p1")["step"]
    for _ in range(4 if pace == "turns" else 2):  # taking turns, the other two are called between
        table.skip(None if pace == "turns" else "p1")
    assert ok(table.get("results"))["rows"][0]["status"] == "absent"
    ok(table.post("players/p1/admission"), 201)
    for _ in range(2 if pace == "turns" else 0):
        table.skip()
    refused(table.submit("p1", "ready", step=missed), 409, "step_closed")
    table.move("p1", "ready")
    while table.turn("p1")["actions"]:
        table.skip("p1")
    assert refused(table.post("players/p1/admission"), 409, "already_started")["reason"] == "player_not_absent"
    ok(table.post("finish"))
    assert [row["status"] for row in ok(table.get("results"))["rows"]] == ["completed", "absent", "absent"]
    verify(ok(table.get("replay")))
