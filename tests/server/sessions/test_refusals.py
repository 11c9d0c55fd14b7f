"""What a program written from the contract alone may count on when it is refused, and when it pages."""

import pytest

from tests.support.servers import ThreadServer
from tests.support.table import Table, bearer, fresh_key, ok, refused


def test_a_match_s_tokens_are_alive_before_its_first_game_and_dead_after_its_deletion(server):
    request = {"game": "suit-quiz", "games": 1, "players": [{}], "start_within": 600}
    made = ok(server.http.post("/v1/matches", json=request), 201)
    tokens, table = (made["match_token"], made["agents"][0]["token"]), Table(server, "one-word")
    for token in tokens:
        refused(server.http.get("/v1/sessions", headers=bearer(token)), 403, "forbidden")
        refused(server.http.get("/v1/me", headers=bearer(token)), 403, "forbidden")
        refused(server.http.get(f"/v1/sessions/{table.id}", headers=bearer(token)), 404, "not_found")
    ok(server.http.delete(f"/v1/matches/{made['match']['id']}", headers=bearer(tokens[0])), 204)
    for token in tokens:
        refused(server.http.get("/v1/me", headers=bearer(token)), 401, "unauthenticated")


@pytest.mark.parametrize("path", ["start", "pause", "resume", "finish", "abort", "rematch", "players/p1/token"])
def test_a_post_that_takes_no_body_refuses_fields(sqlite_server, path):
    table = Table(sqlite_server, "one-word", 3, start=path != "start")
    if path == "rematch":
        ok(table.post("finish"))
    version = table.turn()["version"]
    problem = refused(table.post(path, {"seed": "friday"}), 422, "invalid_request")
    assert problem["errors"] == [
        {"field": "seed", "message": "is not a known field", "reason": "unknown_field", "params": {}}
    ]
    assert table.turn()["version"] == version
    assert table.post(path, {}).is_success


def test_a_roster_s_fault_names_its_place(sqlite_server):
    request = {"game": "one-word", "players": [{"name": "Ana"}, {"name": "Bruno", "bot": "nobody"}]}
    problem = refused(sqlite_server.http.post("/v1/sessions", json=request), 422, "invalid_request")
    assert problem["errors"][0]["field"] == "players.1.bot"


def test_a_webhook_s_retry_succeeds_although_its_address_would_now_be_refused(sqlite_server):
    headers, request = bearer(sqlite_server.new_key()) | fresh_key(), {"url": f"{sqlite_server.url}/healthz"}
    with ThreadServer(sqlite_server.database_url, allow_private_targets=True) as lenient:
        first = ok(lenient.http.post("/v1/webhooks", json=request, headers=headers), 201)
    assert ok(sqlite_server.http.post("/v1/webhooks", json=request, headers=headers), 201) == first
    anew = sqlite_server.http.post("/v1/webhooks", json=request, headers=headers | fresh_key())
    refused(anew, 422, "invalid_request")


@pytest.mark.parametrize("path", ["games", "sessions", "results", "sessions/{id}/events"])
def test_one_loop_pages_every_list(sqlite_server, path):
    key = sqlite_server.new_key()
    tables = [Table(sqlite_server, "one-word", 3, key=key) for _ in range(3)]

    def page(**query):
        return ok(sqlite_server.http.get(f"/v1/{path}".format(id=tables[0].id), params=query, headers=bearer(key)))

    items, after = [], ""
    while after is not None:
        found = page(after=after, limit=1)
        assert len(found["items"]) == 1
        items, after = items + found["items"], found["next"]
    assert items == page()["items"]
    assert len(items) >= 3
