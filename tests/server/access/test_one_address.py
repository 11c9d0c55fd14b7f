"""A flood from a school's address keeps out nobody who has a token, a link or the QR code."""

from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.support.operating import own_server
from tests.support.table import Table, bearer, fresh_key, ok, refused


def join(server, headers=None, **body):
    return server.http.post("/v1/join", json={"name": "Ana", **body}, headers=headers)


def from_qr_code(table):
    return dict(parse_qsl(urlsplit(ok(table.get())["join_url"]).fragment))


@pytest.mark.parametrize("limit", ["wrong_codes_per_hour", "address_requests_per_minute"])
def test_the_invite_gets_in_and_nothing_else_tells_which_codes_exist(tmp_path, limit):
    with own_server(tmp_path, **{limit: 4}) as server:
        table, other, retry = Table(server, "suit-quiz"), Table(server, "suit-quiz"), fresh_key()
        seat = ok(join(server, retry, code=table.code, name="Early"), 201)
        assert [join(server, code="000000").status_code for _ in range(5)][-1] == 429
        invited = from_qr_code(table)

        wrong = refused(join(server, code="000000"), 429, "rate_limited")
        for invite in (None, "é", from_qr_code(other)["invite"]):
            assert join(server, code=table.code, invite=invite).json() == wrong
        assert join(server, code="000000", invite=invited["invite"]).json() == wrong
        for number in range(20):
            ok(join(server, **invited, name=f"Pupil {number}"), 201)
        assert ok(join(server, retry, code=table.code, name="Early"), 201) == seat


def test_a_valid_token_gets_in_for_the_first_time_during_a_flood(tmp_path):
    with own_server(tmp_path, address_requests_per_minute=4, token_requests_per_minute=20) as server:
        key, get = server.new_key(), server.http.get
        assert [get("/v1/games").status_code for _ in range(5)][-1] == 429

        table = Table(server, "suit-quiz", 2, key=key)
        assert ok(get("/v1/me", headers=bearer(table.tokens["p1"])))["player_id"] == "p1"
        ok(get("/v1/games/suit-quiz", headers=bearer(table.tokens["p1"])))
        with server.http.stream("GET", ok(table.post("stream-tickets", who="p2"), 201)["url"]) as stream:
            assert stream.status_code == 200
        for path in ("/play", "/play/js/main.js", "/v1/pictures/cards/oros-1.svg", "/lti/jwks"):
            assert get(path).status_code == 200
        refused(get("/v1/media/med_none"), 404, "not_found")
        assert table.get("qr.svg").headers["content-type"] == "image/svg+xml"

        for token in ("seat_made-up", "key_made-up"):
            refused(get("/v1/me", headers=bearer(token)), 429, "rate_limited")
        refused(get(f"/v1/sessions/{table.id}/turn/stream?ticket=made-up"), 429, "rate_limited")
        own = [get("/v1/nowhere", headers=bearer(table.tokens["p2"])).status_code for _ in range(21)]
        assert own == [404] * 20 + [429]


def test_the_host_replaces_the_code_and_refuses_spectators(server):
    table, retry = Table(server, "suit-quiz"), fresh_key()
    old, ana = from_qr_code(table), table.join("Ana")

    code = ok(table.post("code", headers=retry))["code"]

    assert ok(table.post("code", headers=retry))["code"] == code != table.code
    refused(join(server, **old, name="Ben"), 404, "not_found")
    assert from_qr_code(table)["invite"] != old["invite"]
    assert ok(table.get(who=ana))["code"] == code
    assert ok(table.call("PATCH", json={"spectating": "closed"}))["spectating"] == "closed"
    assert (
        "spectators" in refused(join(server, code=code, name="Cy", role="spectator"), 409, "joining_closed")["detail"]
    )
    ok(join(server, code=code, name="Ben"), 201)
    ok(table.post("abort"))
    refused(table.post("code"), 409, "game_over")
    refused(table.get("qr.svg"), 404, "not_found")
    assert ok(table.post("rematch"), 201)["spectating"] == "closed"
