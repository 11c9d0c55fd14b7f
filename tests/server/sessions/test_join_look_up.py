"""Looking a join code up: it says what a join would meet, and no more."""

import logging
from datetime import UTC, datetime

import pytest

from tests.server.access.test_one_address import from_qr_code, join
from tests.support.operating import own_server, samples
from tests.support.table import Table, ok, refused

ADMITTED = {"admitted": True, "refusal": None}


def look_up(server, code, **params):
    return server.http.get(f"/v1/join-codes/{code}", params=params)


def test_it_names_the_game_and_nothing_secret_and_changes_nothing(server):
    table = Table(server, "one-word", language="es", naming="host", metadata={"class": "4B"})
    table.join("Ana")
    before = ok(table.get())

    response = look_up(server, f"{table.code[:3].lower()}- {table.code[3:]}")

    described = {"game": "one-word", "language": "es", "naming": "host"}
    assert ok(response) == {**described, "as_player": ADMITTED, "as_spectator": ADMITTED}
    assert response.headers["cache-control"] == "no-store"
    assert ok(table.get()) == before


@pytest.mark.parametrize(
    ("game", "players", "more", "codes"),
    [
        ("one-word", 3, {"start": False}, ["joining_closed", None]),
        ("one-word", 0, {"spectating": "closed"}, [None, "joining_closed"]),
        ("bowl-memory", 2, {"joining": "open"}, ["already_started", None]),
        ("bowl-memory", "all", {"joining": "open", "start": False}, ["session_full", None]),
        ("suit-quiz", 2, {"joining": "open"}, [None, None]),
        ("suit-quiz", 2, {"joining": "open", "options": {"pace": "together"}}, ["joining_closed", None]),
    ],
)
def test_it_agrees_with_the_join_that_follows(server, game, players, more, codes):
    if players == "all":
        players = ok(server.http.get(f"/v1/games/{game}"))["max_players"]
    table = Table(server, game, players, **more)
    found = ok(look_up(server, table.code))
    for role, code in zip(("player", "spectator"), codes, strict=True):
        joined = join(server, code=table.code, name=role, role=role)
        if code is None:
            assert (joined.status_code, found[f"as_{role}"]) == (201, ADMITTED)
        else:
            assert found[f"as_{role}"] == {"admitted": False, "refusal": refused(joined, 409, code)}


def test_a_code_that_is_wrong_replaced_ended_or_past_its_closing_time_is_not_found(server):
    closes_at = datetime.fromtimestamp(server.clock.now() / 1000 + 60, UTC).isoformat()
    replaced, ended, closed = (Table(server, "one-word", closes_at=at) for at in (None, None, closes_at))
    ok(look_up(server, ok(replaced.post("code"))["code"]))
    ok(ended.post("abort"))
    server.clock.advance(61)
    for code in (closed.code, replaced.code, ended.code, "000000", "-"):
        assert refused(look_up(server, code), 404, "not_found") == join(server, code=code).json()
    assert refused(look_up(server, "A" * 41), 422, "invalid_request")["errors"][0]["field"] == "code"


def test_wrong_look_ups_and_wrong_joins_share_one_allowance_and_right_ones_are_free(tmp_path):
    with own_server(tmp_path, wrong_codes_per_hour=3) as server:
        table = Table(server, "suit-quiz")
        assert {look_up(server, table.code).status_code for _ in range(5)} == {200}
        wrong = [
            look_up(server, "000000"),
            server.http.request("HEAD", "/v1/join-codes/000000"),
            join(server, code="0"),
        ]
        assert [each.status_code for each in wrong] == [404] * 3
        refused(look_up(server, table.code), 429, "rate_limited")
        refused(join(server, code=table.code), 429, "rate_limited")


@pytest.mark.parametrize("limit", ["wrong_codes_per_hour", "address_requests_per_minute"])
def test_past_a_limit_only_the_invite_gets_an_answer(tmp_path, limit):
    with own_server(tmp_path, **{limit: 4}) as server:
        table, other = Table(server, "suit-quiz"), Table(server, "suit-quiz")
        assert [look_up(server, "000000").status_code for _ in range(5)][-1] == 429
        wrong = refused(look_up(server, "000000"), 429, "rate_limited")
        for params in ({}, {"invite": "é"}, {"invite": from_qr_code(other)["invite"]}):
            assert look_up(server, table.code, **params).json() == wrong
        assert ok(look_up(server, **from_qr_code(table)))["as_player"] == ADMITTED


def test_neither_the_log_nor_the_metrics_hold_the_code(tmp_path, caplog):
    with own_server(tmp_path, log_level="debug") as server, caplog.at_level(logging.DEBUG, "parlour"):
        invited = from_qr_code(Table(server, "suit-quiz"))
        ok(look_up(server, **invited))
        written = str([vars(record) for record in caplog.records]), str(samples(server))
    for text in written:
        assert "/v1/join-codes/{code}" in text
        assert not any(secret in text for secret in invited.values())
