"""Keep what a release promises: `python -m tests.release.freeze v2` writes tests/release/v2/.

It holds the contract, the other names that programs use, and a database with every game stopped in every phase.
Every later release is tested against each such folder, so one that has been released is never written again.
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path

from sqlalchemy import MetaData, select

from app.games.registry import GAMES
from tests.release.surface import surface
from tests.support.servers import ThreadServer, eventually
from tests.support.table import Table, bearer, fresh_key, legal_move, new_pack, ok, questions


def line_ups(server, key):
    def pack(kind, items):
        return new_pack(server, kind, items, key)["id"]

    objects = [{"name": f"thing {n}", "traits": ["green"], "aliases": [f"item {n}"]} for n in range(36)]
    return [
        ("one-word", 3, "es", {"ask_another": True}),
        ("one-word", 4, "en", {"words": pack("words", [f"word{n}" for n in range(65)]), "review": False}),
        ("bowl-memory", 2, "en", {"objects": "own"}),
        ("bowl-memory", 3, "ro", {"objects": pack("objects", objects), "pick": False, "review": False}),
        ("suit-quiz", 2, "it", {"swaps_per_correct": 2}),
        ("suit-quiz", 2, "en", {"pace": "together", "questions": pack("questions", questions(7))}),
        ("suit-quiz", 1, "en", {"variant": "cards"}),
    ]


def stop_in_every_phase(new_table):
    """A table for each phase, with a move made in it where that leaves it open, and one played to the end."""
    seen = set()
    while True:
        table = new_table()
        while table.turn()["status"] == "playing":
            turns = [turn for who in table.tokens if (turn := table.turn(who))["actions"]]
            if (moment := (turns[0]["phase"], len(turns) > 1)) not in seen:
                seen.add(moment)
                break
            who = turns[0]["you"]["player_id"] or "host"
            ok(table.post("submissions", {"step": turns[0]["step"], "action": legal_move(turns[0])}, who))
        yield table
        if table.turn()["status"] != "playing":
            return


def odd_tables(server, key):
    """A lobby, a pause, an abort with its rematch, and a draft beside a bot, a leaver and a delegated referee."""
    for game in GAMES:
        yield Table(server, game.id, 3, start=False, key=key)
        for command in ("pause", "abort"):
            ok((table := Table(server, game.id, 3, key=key)).post(command))
            yield table
        ok(table.post("rematch"), 201)
    seats = [
        {"name": "Ana", "external_id": "a-1"},
        {"name": "Ștefan"},
        {"name": "Iñigo"},
        {"name": "Bot", "bot": "skilled"},
    ]
    table = Table(server, "bowl-memory", seats, key=key, options={"pick": False}, metadata={"class": "5B"})
    ok(table.call("PATCH", "players/p2", json={"time_factor": 2}))
    ok(table.call("PATCH", json={"referee": "p1"}))
    ok(table.call("DELETE", "players/p3"), 204)
    del table.tokens["p3"], table.tokens["p4"]
    eventually(lambda: table.turn()["waiting_for"] == ["p2"])
    table.move("p2", "ready")
    table.move("p2", "note", text="a draft", final=False, revision=3)
    eventually(lambda: table.turn()["waiting_for"] == ["p2"])
    yield table


def readings(server, tables, key, other_key):
    """What each caller reads now, as (token, path, reply)."""
    asked = [(key, "/v1/packs"), (key, "/v1/matches"), (other_key, "/v1/webhooks")]
    asked += [
        (key, f"/v1/packs/{each['id']}") for each in ok(server.http.get("/v1/packs", headers=bearer(key)))["items"]
    ]
    for match in ok(server.http.get("/v1/matches", headers=bearer(key)))["items"]:
        asked.append((key, f"/v1/matches/{match['id']}/standings"))
    for table in tables:
        base = f"/v1/sessions/{table.id}"
        asked += [(token, f"{base}/turn") for token in table.tokens.values()]
        asked += [(key, base + path) for path in ("", "/scores", "/results", "/events?limit=1000")]
        asked += [(key, f"{base}/replay")] if table.turn()["status"] in ("finished", "aborted") else []
    return [(token, path, ok(server.http.get(path, headers=bearer(token)))) for token, path in asked]


def all_rows(connection):
    tables = MetaData()
    tables.reflect(connection)
    return {
        table.name: [dict(row) for row in connection.execute(select(table)).mappings()]
        for table in tables.sorted_tables
    }


def stored_games(server):
    key, other_key, tables = server.new_key(), server.new_key("one with a webhook, and no session to call it"), []
    ok(server.http.post("/v1/webhooks", json={"url": f"{server.url}/hook"}, headers=bearer(other_key)), 201)
    for game, players, language, options in line_ups(server, key):
        body = {"language": language, "options": options, "seed": "kept", "key": key}
        tables += stop_in_every_phase(lambda: Table(server, game, players, **body))  # noqa: B023
    tables += odd_tables(server, key)

    request = {"json": {"game": "suit-quiz", "games": 2, "players": [{"bot": "skilled"}, {"bot": "random"}]}}
    request["headers"] = bearer(key) | fresh_key()
    match = ok(server.http.post("/v1/matches", **request), 201)
    eventually(lambda: ok(server.http.get("/v1/matches", headers=bearer(key)))["items"][0]["status"] == "finished")
    return {
        "now": server.clock.now(),
        "sessions": [{"id": table.id, "tokens": table.tokens} for table in tables],
        "readings": readings(server, tables, key, other_key),
        "retries": [("/v1/matches", request, match)],
        "rows": server.transaction(all_rows),
    }


def main(name):
    folder = Path(__file__).parent / name
    folder.mkdir()
    with (
        tempfile.TemporaryDirectory() as scratch,
        ThreadServer(f"sqlite:///{scratch}/parlour.db", rate_limits="off", allow_private_targets=True) as server,
    ):
        (folder / "database.json.gz").write_bytes(gzip.compress(json.dumps(stored_games(server)).encode(), mtime=0))
        (folder / "openapi.json").write_text(json.dumps(server.app.openapi(), indent=1) + "\n")
    lines = (f" {json.dumps(name)}: {json.dumps(parameters)}" for name, parameters in sorted(surface().items()))
    (folder / "surface.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main(sys.argv[1])
