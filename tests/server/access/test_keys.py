"""API keys, from the command that makes one to the moment that it is revoked."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from app.server.access import queries as keys
from app.settings import Settings
from tests.support.operating import metric, own_server, parlour, tables_holding
from tests.support.servers import eventually
from tests.support.table import Table, bearer, fresh_key, new_pack, ok, questions, refused


@pytest.mark.spawns
def test_a_key_is_created_listed_and_revoked_while_the_server_runs(tmp_path):
    with own_server(tmp_path, access="keys") as server:
        url = server.database_url
        server.new_key("Școala 1")
        (key,) = parlour(url, "keys", "create", "Școala 1", cold=True).splitlines()
        table = Table(server, "one-word", 3, key=key)
        assert tables_holding(server, key.lower()) == set()
        assert "Several keys have that name" in parlour(url, "keys", "revoke", "Școala 1", fails=True)
        revoked = parlour(url, "keys", "revoke", key)
        _, mine = listed = [line.split("\t") for line in parlour(url, "keys", "list").splitlines()]
        assert [line[2:] for line in listed] == [["active", "Școala 1"], ["revoked", "Școala 1"]]
        assert revoked == f"Revoked {mine[0]}.\n"
        refused(table.call("GET", headers=bearer(key)), 401, "unauthenticated")
        assert table.play()["status"] == "finished"


def test_revoking_a_key_ends_its_stream_and_its_long_poll(server):
    key = server.new_key("to be revoked")
    table = Table(server, "one-word", 3, key=key)
    table.tokens["key"] = key

    def revoke(connection):
        keys.revoke(connection, next(k.id for k in keys.all_keys(connection) if k.name == "to be revoked"), 1)

    with table.stream("key") as by_key, table.stream("host") as by_host, ThreadPoolExecutor(1) as pool:
        turn = next(by_key)
        assert next(by_host) == turn
        poll = pool.submit(table.get, "turn", "key", after=turn["cursor"], wait=30)
        eventually(lambda: metric(server, "parlour_listeners") == 3)
        server.transaction(revoke, writing=True)
        assert list(by_key) == []
        refused(poll.result(), 401, "unauthenticated")
        ok(table.post("pause"))
        assert next(by_host)["status"] == "paused"


def test_keys_share_no_pack_and_no_idempotency_key(server):
    ours, theirs, retry = server.new_key(), server.new_key(), fresh_key()
    body = {"game": "suit-quiz", "options": {"questions": new_pack(server, "questions", questions(), ours)["id"]}}
    ok(server.http.post("/v1/sessions", json=body, headers=bearer(ours)), 201)
    for other in (theirs, None):
        refused(server.http.post("/v1/sessions", json=body, headers=bearer(other)), 404, "not_found")
    sent = [
        server.http.post("/v1/sessions", json={"game": "one-word"}, headers=bearer(k) | retry) for k in (ours, theirs)
    ]
    assert len({ok(response, 201)["host_token"] for response in sent}) == 2


@pytest.mark.parametrize(
    ("host", "access", "needed"),
    [("127.0.0.1", None, False), ("::1", None, False), ("0.0.0.0", None, True), ("0.0.0.0", "open", False)],
)
def test_keys_are_needed_off_loopback_unless_access_says_otherwise(host, access, needed):
    assert Settings(host=host, access=access).needs_key == needed
