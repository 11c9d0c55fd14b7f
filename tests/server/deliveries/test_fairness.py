"""Extra time, private scores, absence and homework, as pupils meet them over HTTP."""

import json
import re
from datetime import datetime

import pytest

from app.contract.times import timestamp
from tests.server.webhooks.support import quiz, rows_of, take_turn
from tests.support.table import Table, legal_move, ok, refused

DAY = 24 * 3600


def seconds_left(turn):
    return (datetime.fromisoformat(turn["deadline"]) - datetime.fromisoformat(turn["server_time"])).total_seconds()


def everything_shown(table, who):
    """What every readable route of a session gives this caller, without the ids and hashes that are random."""
    paths = table.server.app.openapi()["paths"]
    prefix, shown = "/v1/sessions/{session_id}", {}
    for path in (path for path in paths if path.startswith(prefix) and "get" in paths[path]):
        if path.endswith("/qr.svg"):  # a picture of `join_url`
            continue
        if path.endswith("/stream"):
            with table.stream(who) as turns:
                text = json.dumps(next(turns))
        else:
            text = table.get(path.removeprefix(prefix).strip("/").replace("{player_id}", "p1"), who).text
        shown[path] = re.sub(r'"(code|join_url|seed_hash|cursor)": ?"[^"]*"', "", text.replace(table.id, ""))
    assert len(shown) >= 7
    return shown


def at_a_shared_step(server, game, factor):
    """A session in which `p1` has this factor, and it and a classmate must both move."""
    options = {"pace": "together"} if game == "suit-quiz" else {}
    table = Table(server, game, 4, seed="fair", options=options, joining="open", start=False)
    ok(table.call("PATCH", "players/p1", json={"time_factor": factor}))
    ok(table.post("start"))
    if game == "suit-quiz":
        for who in ("p1", "p2"):
            table.move(who, "ready")
        return table, "p2"
    while len(waiting := table.turn()["waiting_for"]) < 2 or "p1" not in waiting:
        table.skip()
    return table, next(who for who in waiting if who != "p1")


@pytest.mark.parametrize("game", ["bowl-memory", "one-word", "suit-quiz"])
def test_extra_time_is_given_and_no_classmate_is_told(sqlite_server, game):
    (table, classmate), (plain, _) = (at_a_shared_step(sqlite_server, game, factor) for factor in (2.5, 1.5))
    for who in (classmate, *{table.join("Guest", "spectator"), plain.join("Guest", "spectator")}):
        assert everything_shown(table, who) == everything_shown(plain, who)
    refused(table.call("PATCH", f"players/{classmate}", classmate, json={"time_factor": 2}), 403, "forbidden")

    mine, theirs, at_plain = table.turn("p1"), table.turn(classmate), plain.turn("p1")
    assert seconds_left(mine) == 2.5 * seconds_left(theirs)
    sqlite_server.clock.advance(2 * seconds_left(theirs))
    assert table.submit(classmate, step=theirs["step"], **legal_move(theirs)).status_code == 409
    assert plain.submit("p1", step=at_plain["step"], **legal_move(at_plain)).status_code == 409
    now = table.turn("p1")
    assert now["step"] == mine["step"]
    ok(table.submit("p1", step=now["step"], **legal_move(now)))


@pytest.mark.parametrize("game", ["bowl-memory", "one-word"])
def test_extra_time_is_not_in_a_classmates_replay(sqlite_server, game):
    table, classmate = at_a_shared_step(sqlite_server, game, 2.625)
    ok(table.post("finish"))
    assert [path for path, text in everything_shown(table, classmate).items() if "2.625" in text] == []


@pytest.mark.parametrize("pace", ["turns", "together"])
def test_on_a_private_scoreboard_no_route_tells_how_a_classmate_did(sqlite_server, pace):
    pack = ok(quiz(sqlite_server, 1).get())["options"]["questions"]
    options = {"questions": pack, "pace": pace, "scoreboard": "private"}
    good, poor = tables = [
        Table(sqlite_server, "suit-quiz", 2, seed="s", options=options, joining="open", start=False) for _ in "ab"
    ]
    for table, wrong in ((good, []), (poor, [0, 1, 2])):
        guest = table.join("Guest", "spectator")
        ok(table.post("start"))
        take_turn(table, "p1", wrong)
    assert [rows_of(table)["p1"]["grade"] for table in tables] == [5, 2]
    for ended in (False, True):
        for table in tables if ended else ():
            ok(table.post("finish"))
        for who in ("p2", guest):
            assert everything_shown(good, who) == everything_shown(poor, who)
    assert [row["player_id"] for row in ok(good.get("scores", "p1"))["rows"]] == ["p1"]


@pytest.mark.parametrize(("game", "options"), [("bowl-memory", {}), ("one-word", {}), ("suit-quiz", {"pace": "turns"})])
def test_a_pupil_who_never_came_is_absent_and_not_a_zero(sqlite_server, game, options):
    table = Table(sqlite_server, game, 3, options=options)
    while (turn := table.turn())["status"] == "playing":
        for who in (present := [each for each in turn["waiting_for"] if each != "p2"]):
            if (own := table.turn(who))["actions"]:
                ok(table.submit(who, step=own["step"], **legal_move(own)))
        if not present:
            table.skip()
    results = ok(table.get("results"))
    assert [(row["status"], row["grade"] is None) for row in results["rows"]] == [
        ("completed", False),
        ("absent", True),
        ("completed", False),
    ]
    assert {results["rows"][1][figure] for figure in ("rank", *results["figures"])} == {None}
    assert max(column["asked"] for column in results["columns"]) <= 2


def test_homework_stays_open_for_days_and_closes_on_time(server):
    table = quiz(server, 3, closes_at=timestamp(server.clock.now() + 7 * DAY * 1000))
    take_turn(table, "p1")
    assert "answers" not in table.turn("p1")["view"]
    server.clock.advance(7 * DAY - 1)
    take_turn(table, "p2", wrong=[0])
    assert [row["status"] for row in rows_of(table).values()] == ["completed", "completed", "playing"]
    step = table.turn("p3")["step"]
    server.clock.advance(1)
    refused(table.submit("p3", "ready", step=step), 409, "game_over")
    assert [(row["status"], row["grade"]) for row in rows_of(table).values()] == [
        ("completed", 5),
        ("completed", 4),
        ("absent", None),
    ]
    assert len(table.turn("p1")["view"]["answers"]) == 5
