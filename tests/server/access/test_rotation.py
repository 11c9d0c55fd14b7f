"""Rotating an API key: a new secret for the same tenant, and a time in which the old one works too."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from app.server.access import queries
from app.server.access.service import hash_token, rotate_key
from tests.server.access.test_every_route import MATCH
from tests.support.operating import metric, parlour, tables_holding
from tests.support.servers import ThreadServer, eventually
from tests.support.table import Table, bearer, fresh_key, ok, questions, refused


def id_of(server, secret):
    return server.transaction(lambda c: queries.active_key_id(c, hash_token(secret), server.clock.now()))


def rotate(server, secret, seconds):
    key_id = id_of(server, secret)
    return server.transaction(lambda c: rotate_key(c, key_id, seconds * 1000, server.clock.now()), writing=True)


def works(server, *secrets):
    statuses = [server.http.get("/v1/sessions", headers=bearer(secret)).status_code for secret in secrets]
    return [{200: True, 401: False}[status] for status in statuses]


@pytest.mark.spawns
def test_the_command_rotates_lists_and_revokes_while_the_server_runs(new_database):
    with ThreadServer(url := new_database()) as server:
        old, other = server.new_key("North"), server.new_key("South")
        (new,) = parlour(url, "keys", "rotate", "North").splitlines()
        assert works(server, old, new) == [True, True]
        assert tables_holding(server, new.lower()) == set()

        lines = [line.split("\t") for line in parlour(url, "keys", "list").splitlines()]
        listed = {fields[3]: fields for fields in lines}
        assert [listed["North"][2], len(listed["South"])] == ["active", 4]
        until = datetime.fromisoformat(listed["North"][4].removeprefix("old secret works until "))
        assert until.timestamp() == pytest.approx(time.time() + 24 * 3600, abs=600)

        (others_new,) = parlour(url, "keys", "rotate", other, "--overlap-hours", "0").splitlines()
        assert works(server, old, new, other, others_new) == [True, True, False, True]
        parlour(url, "keys", "revoke", old)
        assert works(server, old, new, others_new) == [False, False, True]
        assert "old secret" not in parlour(url, "keys", "list")
        assert "no such active key" in parlour(url, "keys", "rotate", new, fails=True)


@pytest.mark.spawns
@pytest.mark.parametrize("hours", ["-1", "nan", "9000"])
def test_an_overlap_out_of_range_is_refused(sqlite_server, hours):
    key = sqlite_server.new_key()
    complaint = parlour(sqlite_server.database_url, "keys", "rotate", key, f"--overlap-hours={hours}", fails=True)
    assert "from 0 to 8760" in complaint


def test_all_that_the_key_made_and_its_retries_carry_over(new_database):
    limits = {"max_open_sessions_per_key": 1, "allow_private_targets": True}
    with ThreadServer(new_database(), **limits) as server:
        old, retries = server.new_key(), {}
        bodies = {
            "sessions": {"game": "one-word"},
            "packs": {"kind": "questions", "language": "en", "title": "Pack", "questions": questions()},
            "webhooks": {"url": f"{server.url}/nowhere"},
            "matches": MATCH,
        }

        def create_all(secret):
            headers = {kind: bearer(secret) | retries.setdefault(kind, fresh_key()) for kind in bodies}
            return {
                kind: ok(server.http.post(f"/v1/{kind}", json=body, headers=headers[kind]), 201)
                for kind, body in bodies.items()
            }

        made = create_all(old)
        new = rotate(server, old, 0)

        assert create_all(new) == made
        made |= {"sessions": made["sessions"]["session"], "matches": made["matches"]["match"]}
        for kind, thing in made.items():
            ok(server.http.get(f"/v1/{kind}/{thing['id']}", headers=bearer(new)))
            refused(server.http.get(f"/v1/{kind}/{thing['id']}", headers=bearer(old)), 401, "unauthenticated")
        refused(server.http.post("/v1/sessions", json=bodies["sessions"], headers=bearer(new)), 409, "quota_exceeded")


def test_an_old_secret_keeps_its_own_time_which_a_later_rotation_can_only_shorten(server):
    first = server.new_key()
    second = rotate(server, first, 60)
    third = rotate(server, second, 3600)
    server.clock.advance(59.999)
    assert works(server, first, second, third) == [True, True, True]
    server.clock.advance(0.001)
    assert works(server, first, second, third) == [False, True, True]
    fourth = rotate(server, third, 0)
    assert works(server, first, second, third, fourth) == [False, False, False, True]


def test_racing_rotations_lose_no_secret(server):
    first = server.new_key()
    with ThreadPoolExecutor(3) as pool:
        secrets = list(pool.map(lambda _: rotate(server, first, 60), range(3)))
    assert works(server, first, *secrets) == [True] * 4


def test_the_old_secrets_stream_and_long_poll_end_with_it_and_no_others(server):
    old = server.new_key()
    table = Table(server, "one-word", 3, key=old)
    ok(table.post("pause"))  # so that no timer wakes anyone
    ticket = ok(table.post("stream-tickets"), 201)["url"]
    table.tokens["old"] = old
    with table.stream("old") as by_old, ThreadPoolExecutor(1) as pool:
        table.tokens["new"] = rotate(server, old, 60)
        with table.stream("new") as by_new:
            assert next(by_old) == next(by_new)
            ok(table.post("resume"))
            assert next(by_old) == next(by_new)
            ok(table.post("pause"))
            turn = next(by_old)
            assert turn == next(by_new)
            poll = pool.submit(table.get, "turn", "old", after=turn["cursor"], wait=30)
            eventually(lambda: metric(server, "parlour_listeners") == 3)
            server.clock.advance(60)
            refused(poll.result(), 401, "unauthenticated")
            assert list(by_old) == []
            ok(table.post("resume"))
            assert next(by_new)["status"] == "playing"
    with server.http.stream("GET", ticket) as response:
        assert response.status_code == 200
