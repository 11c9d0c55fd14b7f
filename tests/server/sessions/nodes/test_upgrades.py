"""Nodes of two releases on one database, and games whose own code is at fault."""

from sqlalchemy import func, select, update

from app.games.registry import GAMES
from app.server.replays.verifying import verify
from app.server.sessions.tables import SESSIONS
from app.server.sessions.writing import move_limits
from tests.fourth_game import Bid, LowestNumber
from tests.server.sessions.nodes.support import is_unavailable, logged, through
from tests.support.operating import own_server
from tests.support.servers import ThreadServer, eventually
from tests.support.table import Table, bearer, ok, refused

NEWER = [
    (SESSIONS.c.config, '"game":"suit-quiz"', '"game":"chess"'),
    (SESSIONS.c.config, '"rules_version":', '"rules_version":9'),
    (SESSIONS.c.config, '"language":"en"', '"language":"xx"'),
    (SESSIONS.c.config, '"options":{', '"options":{"jokers":true,'),
    (SESSIONS.c.state, '"format":1', '"format":2'),
]


def edit(server, table, column, old, new):
    statement = update(SESSIONS).where(SESSIONS.c.id == table.id).values({column: func.replace(column, old, new)})
    server.transaction(lambda connection: connection.execute(statement), writing=True)


def test_a_newer_releases_session_gets_503_and_stays_due_for_a_node_that_can_play_it(new_database):
    with ThreadServer(new_database()) as first:
        key = first.new_key()
        *newer, sound = (Table(first, "suit-quiz", 1, key=key) for _ in range(len(NEWER) + 1))
    for table, change in zip(newer, NEWER, strict=True):
        edit(first, table, *change)

    with ThreadServer(first.database_url, clock=first.clock) as node:
        node.clock.advance(3600)
        eventually(lambda: logged(node, sound, "timeout"))
        for table in (through(node, each) for each in newer):
            assert is_unavailable(response := table.get("turn", "p1"))
            assert "delete" not in response.text
            assert is_unavailable(table.submit("p1", "ready", step="p1.1"))
        assert is_unavailable(listed := node.http.get("/v1/results", headers=bearer(key)))
        assert any(table.id in listed.text for table in newer)
        due = select(SESSIONS.c.id).where(SESSIONS.c.due_at <= node.clock.now())
        assert set(node.transaction(lambda connection: connection.scalars(due).all())) == {each.id for each in newer}


def test_a_node_that_lacks_a_game_leaves_its_match_to_one_that_has_it(new_database):
    body = {"game": "lowest-number", "games": 2, "players": [{"name": "Mine"}, {"bot": "random"}], "parallel": 1}
    quiz = {"game": "suit-quiz", "games": 1, "players": [{"bot": "random"}]}
    with ThreadServer(new_database(), games=(*GAMES, LowestNumber())) as new:
        made = ok(new.http.post("/v1/matches", json=body), 201)
        path, agent = f"/v1/matches/{made['match']['id']}", bearer(made["agents"][0]["token"])
        assert ok(new.http.get(f"{path}/turns?wait=20", headers=agent))["items"]

    with ThreadServer(new.database_url, clock=new.clock) as old:
        own = ok(old.http.post("/v1/matches", json=quiz), 201)
        asked = {"url": f"/v1/matches/{own['match']['id']}", "headers": bearer(own["match_token"])}
        eventually(lambda: ok(old.http.get(**asked))["status"] == "finished")
        assert ok(old.http.get(path, headers=bearer(made["match_token"])))["games_done"] == 0
        for route, headers in (
            ("turns", agent),
            *((each, bearer(made["match_token"])) for each in ("standings", "moves")),
        ):
            assert is_unavailable(old.http.get(f"{path}/{route}", headers=headers))


class Mended(LowestNumber):
    """From version 2 of its rules, a bid of 9 counts as 1."""

    rules_version = 2

    def apply(self, state, actor, action, ctx):
        return super().apply(
            state, actor, Bid(number=1) if ctx.rules_version > 1 and action.number == 9 else action, ctx
        )


def test_a_session_keeps_its_rules_after_they_are_mended_and_its_rematch_takes_the_new(tmp_path):
    def winner(table):
        table.move("p1", "bid", number=9)
        table.move("p2", "bid", number=5)
        assert verify(ok(table.get("replay")), [Mended()])
        return ok(table.get("scores"))["rows"][0]["player_id"]

    with own_server(tmp_path, games=[LowestNumber()]) as before:
        table = Table(before, "lowest-number", 2, options={"rounds": 1})
    with own_server(tmp_path, games=[Mended()], clock=before.clock) as table.server:
        assert winner(table) == "p2"
        table.id = ok(table.post("rematch"), 201)["id"]
        ok(table.post("start"))
        assert winner(table) == "p1"


class Faulty(LowestNumber):
    def view(self, state, viewer, scene):
        assert state.bids.get(viewer) != 7
        return super().view(state, viewer, scene)

    def expire(self, state, actor, ctx):
        return state


def test_a_view_that_fails_after_the_commit_says_that_the_move_was_stored(tmp_path):
    with own_server(tmp_path, games=[Faulty()]) as server:
        table = Table(server, "lowest-number", 2)
        assert "was stored" in refused(table.submit("p1", "bid", number=7), 500, "internal_error")["detail"]
        assert len(logged(server, table, "submit")) == 1


def test_default_moves_that_lead_nowhere_end_in_an_error_or_an_abort(tmp_path, monkeypatch):
    monkeypatch.setattr(move_limits, "_MOVES_TO_PLAY_OUT", 2)
    with own_server(tmp_path, games=[Faulty()], max_moves_per_session=5) as server:
        table = Table(server, "lowest-number", 3)
        refused(table.call("DELETE", "players/p1", headers={"Connection": "close"}), 500, "internal_error")
        assert table.turn("p1")["actions"] == ["bid"]
        server.clock.advance(60)
        eventually(lambda: table.turn()["status"] == "aborted")
