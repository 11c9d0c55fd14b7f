"""What is looked up by a column is found in this release's rows, and in rows that were stored without that column."""

from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import pytest
from sqlalchemy import MetaData, insert, select

from app.server.kit.database import Database
from app.server.schema import METADATA, migrate
from app.server.sessions import queries
from tests.server.lti.conftest import ON_LOOPBACK
from tests.support.lesson import in_seconds
from tests.support.servers import ThreadServer
from tests.support.table import Table, bearer, ok, refused


def copy_into_first_tables(source, url):
    with closing(Database(url)) as database:
        migrate(database, "0001")
        with database.transaction(writing=True) as connection:
            (old := MetaData()).reflect(connection)
            for table in (each for each in old.sorted_tables if each.name != "alembic_version"):
                query = select(*METADATA.tables[table.name].c[tuple(table.c.keys())])
                if rows := source.transaction(lambda each, query=query: each.execute(query).mappings().all()):
                    connection.execute(insert(table), list(map(dict, rows)))
    return url


@pytest.fixture(params=["as stored now", "after an upgrade"])
def servers(request, new_database):
    """A server, and a function that gives the one to go on with."""
    with ExitStack() as stack:
        first = stack.enter_context(ThreadServer(new_database(), **ON_LOOPBACK))

        def upgraded():
            url = copy_into_first_tables(first, new_database(tables=False))
            first.stop()
            port = urlsplit(first.url).port  # a platform knows the tool by its address
            return stack.enter_context(ThreadServer(url, clock=first.clock, port=port, **ON_LOOPBACK))

        yield first, upgraded if request.param == "after an upgrade" else lambda: first


def test_the_tokens_of_a_match_that_has_opened_no_game_are_known(servers):
    first, go_on = servers
    request = {"game": "suit-quiz", "games": 1, "players": [{"name": "agent"}, {"bot": "random"}]}
    created = ok(first.http.post("/v1/matches", json=request), 201)
    server = go_on()
    for token in (created["match_token"], created["agents"][0]["token"]):
        refused(server.http.get("/v1/me", headers=bearer(token)), 403, "forbidden")
        refused(server.http.get("/v1/me", headers=bearer(token + "x")), 401, "unauthenticated")


@pytest.mark.parametrize(("path", "name"), [("sessions", "id"), ("results", "session_id")])
def test_a_keys_sessions_are_listed_by_pupil_game_status_and_change(servers, path, name):
    first, go_on = servers
    key = first.new_key()
    lobby = Table(first, "one-word", [{"name": "Ana", "external_id": "ana"}], key=key, start=False)
    ended, playing, paused = (Table(first, "suit-quiz", 1, key=key) for _ in range(3))
    Table(first, "one-word", [{"name": "Ana", "external_id": "ana"}], key=first.new_key("other"), start=False)
    ok(ended.post("finish"))
    server = lobby.server = ended.server = playing.server = paused.server = go_on()

    def listed(**params):
        return [each[name] for each in ok(server.http.get(f"/v1/{path}", params=params, headers=bearer(key)))["items"]]

    def changes_with(table, change):
        server.clock.advance(1)
        ok(change())
        return listed(changed_since=in_seconds(server, 0)) == [table.id]

    assert changes_with(paused, lambda: paused.post("pause"))
    assert changes_with(playing, lambda: playing.submit("p1", "ready"))
    assert changes_with(lobby, lambda: lobby.call("PATCH", "players/p1", json={"name": "Anna"}))
    assert changes_with(ended, lambda: ended.post("erasures", {"player_id": "p1"}))
    tables = {"lobby": lobby, "finished": ended, "playing": playing, "paused": paused}
    assert {status: listed(status=status) for status in tables} == {status: [t.id] for status, t in tables.items()}
    assert listed(external_id="ana") == listed(game="one-word") == [lobby.id]
    ids = sorted(each.id for each in tables.values())
    assert (listed(order="newest", limit=2), listed(order="newest", after=ids[2])) == (ids[:1:-1], ids[1::-1])
    assert changes_with(playing, lambda: playing.post("finish"))


def test_finishers_and_commands_are_found_in_the_log(servers):
    first, go_on = servers
    table = Table(first, "suit-quiz", 2)
    ok(table.call("PATCH", "players/p2", json={"time_factor": 2}))
    table.play(until=lambda _: any(event["type"] == "player_finished" for event in table.events()))
    server = go_on()
    assert server.transaction(lambda connection: queries.read_finishers(connection, table.id)) == {"p1"}
    (found,) = server.transaction(lambda connection: queries.read_commands(connection, table.id, "time_factor"))
    assert (found.player_id, found.time_factor) == ("p2", 2)
