"""Webhooks, from real servers to a receiver on loopback."""

from contextlib import contextmanager
from datetime import UTC, datetime
from email.utils import formatdate
from typing import get_args

import pytest
from sqlalchemy import event, func, select
from standardwebhooks.webhooks import Webhook

from app.contract.webhooks import Topic
from app.server.access import queries as keys
from app.server.deliveries.courier import BACKOFF_SECONDS, JITTER, LEASE_SECONDS
from app.server.deliveries.outbox import Outbox
from app.server.deliveries.sending_slots import PER_TARGET
from app.server.deliveries.tables import DELIVERIES
from app.server.kit.database import Database
from app.server.kit.database.sqlite import connect_sqlite
from app.server.sessions.tables import OUTBOX
from tests.server.webhooks.support import Hook, Receiver, quiz, take_turn
from tests.support.lesson import Lesson
from tests.support.servers import ForkedServer, ManualClock, ThreadServer, eventually
from tests.support.table import Table, bearer, fresh_key, ok, refused

SETTINGS = {"rate_limits": "off", "allow_private_targets": True}
pytestmark = pytest.mark.usefixtures("brisk_polling")


@pytest.fixture(scope="module")
def server(new_database):
    with ThreadServer(new_database(), **SETTINGS) as running:
        yield running


@pytest.fixture
def receiver():
    with Receiver() as listening:
        yield listening


@contextmanager
def hooked(server, url, **body):
    """It is deleted afterwards, so that nothing is sent to a port that has been given up."""
    hook = Hook(server, url, **body)
    try:
        yield hook
    finally:
        hook.call("DELETE")


def count(server, table, *where):
    return server.transaction(
        lambda connection: connection.scalar(select(func.count()).select_from(table).where(*where))
    )


def delivered(hook, number):
    eventually(lambda: len(hook.log(status="delivered")) >= number)
    return [(each["type"], each["player_id"]) for each in hook.log()]


def answered(hook, receiver, status, attempts):
    """The only delivery, once that try has been recorded."""
    (delivery,) = eventually(lambda: [each for each in hook.log() if str(status) in (each["detail"] or "")])
    assert delivery["attempts"] == len(receiver.calls) == attempts
    return delivery


def wait_of(delivery):
    last, following = (datetime.fromisoformat(delivery[each]) for each in ("attempted_at", "next_attempt_at"))
    return (following - last).total_seconds()


def test_a_quiz_sends_signed_thin_calls_to_its_own_key_alone(server, receiver):
    with hooked(server, receiver.url) as hook, hooked(server, receiver.url + "/other") as other:
        pupils = [{"name": "Ana", "external_id": "s-1"}, {"name": "Ion"}]
        table = quiz(server, pupils, hook.key, metadata={"class": "4B"})
        take_turn(table, "p1")
        assert delivered(hook, 2) == [("session.started", None), ("player.finished", "p1")]
        ok(table.post("finish"))
        assert delivered(hook, 3)[2:] == [("session.finished", None)]
        assert other.log() == []
        signer, now = Webhook(hook.created["secret"]), server.clock.now() // 1000
        for call in receiver.calls:
            signature = signer.sign(call.headers["webhook-id"], datetime.fromtimestamp(now, UTC), call.body)
            assert (call.headers["webhook-timestamp"], call.headers["webhook-signature"]) == (str(now), signature)
        session = {"session_id": table.id, "lesson_id": None, "metadata": {"class": "4B"}}
        assert {call.event["type"]: call.event["data"] for call in receiver.calls} == {
            "session.started": session,
            "player.finished": session | {"player_id": "p1", "external_id": "s-1"},
            "session.finished": session,
        }
        assert {call.headers["webhook-id"] for call in receiver.calls} == {each["id"] for each in hook.log()}
        ok(table.call("DELETE"), 204)
        assert hook.log() == []


def test_a_lesson_tells_those_who_ask_of_each_grade_and_of_its_end(server, receiver):
    with (
        hooked(server, receiver.url, events=["grade.changed", "lesson.finished"]) as hook,
        hooked(server, receiver.url + "/old", key=hook.key) as old,
    ):
        lesson = Lesson.quiz(server, 2, key=hook.key, metadata={"class": "4B"})
        lesson.answer("p1", 4)
        assert delivered(hook, 1) == [("grade.changed", "p1")]
        ok(lesson.patch("players/p1", percent_override=90))
        delivered(hook, 2)
        ok(lesson.post("finish"))
        assert delivered(hook, 3)[2:] == [("lesson.finished", None)]
        about = {"lesson_id": lesson.id, "metadata": {"class": "4B"}}
        pupil = about | {"player_id": "p1", "external_id": "id-1"}
        calls = [call.event["data"] for call in receiver.calls if call.path == "/hook"]
        assert calls == [pupil | {"percent": 80}, pupil | {"percent": 90}, about]
        assert {topic for topic, _ in delivered(old, 3)} == {"session.started", "player.finished", "session.finished"}
        assert all(call.event["data"].items() >= about.items() for call in receiver.calls)


@pytest.mark.parametrize(("game", "players"), [("one-word", 4), ("bowl-memory", 3)])
def test_a_game_without_turns_tells_of_each_who_completed_it(server, receiver, game, players):
    with hooked(server, receiver.url, events=["player.finished", "session.finished"]) as hook:
        table = Table(server, game, players, key=hook.key)
        table.tokens["p2"] = None  # never comes
        table.skip_to("clues" if game == "one-word" else "show")
        table.play(until=lambda turn: turn["waiting_for"] == ["p2"] or turn["phase"] in ("guess", "recall"))
        ok(table.post("finish"))
        rows = ok(table.get("results"))["rows"]
        completed = [row["player_id"] for row in rows if row["status"] == "completed"]
        assert completed and "p2" not in completed
        expected = [*(("player.finished", each) for each in completed), ("session.finished", None)]
        assert delivered(hook, len(expected)) == expected


def test_a_failing_receiver_is_tried_for_three_days_and_then_by_hand(server, receiver):
    with hooked(server, receiver.url, events=["session.started"]) as hook:
        receiver.status, receiver.headers = 307, {"Location": receiver.url + "/moved"}
        Table(server, "suit-quiz", 1, key=hook.key)
        shares = set()
        for attempt, wait in enumerate(BACKOFF_SECONDS, start=1):
            delivery = answered(hook, receiver, receiver.status, attempt)
            assert delivery["status"] == "pending"
            shares.add(wait_of(delivery) / wait)
            receiver.status = 500 + attempt
            server.clock.advance(wait)
        delivery = answered(hook, receiver, receiver.status, len(BACKOFF_SECONDS) + 1)
        assert (delivery["status"], delivery["next_attempt_at"]) == ("failed", None)
        assert 1 - JITTER <= min(shares) < max(shares) <= 1
        assert round(sum(BACKOFF_SECONDS) / 86400) == 3

        receiver.status = 200
        with hooked(server, receiver.url) as other:
            refused(other.call("POST", f"/deliveries/{delivery['id']}/retry"), 404, "not_found")
        ok(hook.call("POST", f"/deliveries/{delivery['id']}/retry"))
        delivered(hook, 1)
        assert len({(call.path, call.headers["webhook-id"], call.body) for call in receiver.calls}) == 1


def test_retry_after_is_honoured_and_410_switches_a_webhook_off(server, receiver):
    with hooked(server, receiver.url, events=["session.started"]) as hook:
        receiver.status, receiver.headers = 429, {"Retry-After": "120"}
        Table(server, "suit-quiz", 1, key=hook.key)
        assert wait_of(answered(hook, receiver, 429, 1)) == 120
        receiver.status = 503
        receiver.headers = {"Retry-After": formatdate(server.clock.now() // 1000 + 120 + 900, usegmt=True)}
        server.clock.advance(120)
        assert wait_of(answered(hook, receiver, 503, 2)) == pytest.approx(900, abs=1)
        receiver.status = 410
        server.clock.advance(900)
        assert answered(hook, receiver, 410, 3)["status"] == "failed"
        assert ok(hook.call("GET"))["enabled"] is False
        Table(server, "suit-quiz", 1, key=hook.key)
        eventually(lambda: count(server, OUTBOX) == 0)
        assert len(hook.log()) == 1

        receiver.status = 200
        ok(hook.call("PATCH", json={"enabled": True, "url": receiver.url + "/new"}))
        Table(server, "suit-quiz", 1, key=hook.key)
        delivered(hook, 1)
        assert receiver.calls[-1].path == "/hook/new"


def test_a_receiver_that_hangs_holds_up_no_game_and_no_other_receiver(server, receiver):
    with Receiver() as slow, hooked(server, slow.url) as stuck, hooked(server, receiver.url, key=stuck.key) as hook:
        slow.open.clear()
        assert quiz(server, 6, hook.key, {"variant": "cards", "swaps": 0}).play()["status"] == "finished"
        delivered(hook, 8)
        eventually(lambda: len(slow.calls) >= PER_TARGET)
        assert (len(slow.calls), stuck.log(status="delivered")) == (PER_TARGET, [])
        slow.open.set()
        delivered(stuck, 8)


def test_two_nodes_send_each_event_once(new_database, receiver):
    url, clock = new_database(), ManualClock()
    with ThreadServer(url, clock=clock, **SETTINGS) as one, ThreadServer(url, clock=clock, **SETTINGS):
        hook = Hook(one, receiver.url)
        quiz(one, 30, hook.key, {"variant": "cards", "swaps": 0}).play()
        assert len(delivered(hook, 32)) == 32
    assert len({call.body for call in receiver.calls}) == len(receiver.calls) == 32


def test_a_call_that_was_cut_short_by_a_crash_or_a_stop_is_made_again(new_database, receiver):
    url = new_database()
    receiver.open.clear()
    with ForkedServer(url, **SETTINGS) as crashing:
        hook = Hook(crashing, receiver.url)
        Table(crashing, "suit-quiz", 1, key=hook.key)
        eventually(lambda: receiver.calls)
        crashing.process.kill()
    assert Webhook(hook.created["secret"]).verify(receiver.calls[0].body, receiver.calls[0].headers)
    clock = ManualClock()
    clock.advance(LEASE_SECONDS + 1)
    with ThreadServer(url, clock=clock, **SETTINGS):
        eventually(lambda: len(receiver.calls) == 2)
    receiver.open.set()
    with ThreadServer(url, clock=clock, **SETTINGS) as hook.server:
        assert delivered(hook, 1) == [("session.started", None)]
    assert [call.headers["webhook-id"] for call in receiver.calls] == [receiver.calls[0].headers["webhook-id"]] * 3


def test_a_notice_that_a_consumer_fails_on_is_kept_and_blocks_no_other(server, receiver):
    broken, seen = set(), []

    def consumer(connection, notice):
        if notice.session_id in broken:
            seen.append(notice)
            raise ValueError("a bug")

    server.service(Outbox).consumers.append(consumer)
    with hooked(server, receiver.url, events=["session.started"]) as hook:
        first = Table(server, "suit-quiz", 1, key=hook.key, start=False)
        broken.add(first.id)
        ok(first.post("start"))
        eventually(lambda: seen)
        second = Table(server, "suit-quiz", 1, key=hook.key)
        delivered(hook, 1)
        assert [each["session_id"] for each in hook.log()] == [second.id]
        broken.clear()
        server.clock.advance(61)
        assert len(delivered(hook, 2)) == 2


def test_an_idle_queue_only_reads(tmp_path, monkeypatch):
    statements = []

    def traced(path):
        connection = connect_sqlite(path)
        connection.set_trace_callback(statements.append)
        return connection

    monkeypatch.setattr("app.server.sessions.queries.fast_sqlite.connect_sqlite", traced)
    with ThreadServer(f"sqlite:///{tmp_path}/parlour.db") as idle:
        engine = idle.service(Database).engine
        event.listen(engine, "before_cursor_execute", lambda *sent: statements.append(sent[2]))
        eventually(
            lambda: all(sum(f"FROM {table}" in each for each in statements) > 1 for table in ("outbox", "deliv"))
        )
    assert {each.split()[0] for each in statements if "outbox" in each or "deliveries" in each} == {"SELECT"}


def test_a_revoked_key_is_sent_nothing(server, receiver):
    hook = Hook(server, receiver.url, server.new_key("leaving"))
    table = Table(server, "suit-quiz", 1, key=hook.key, start=False)
    (key,) = [each for each in server.transaction(keys.all_keys) if each.name == "leaving"]
    server.transaction(lambda connection: keys.revoke(connection, key.id, 1), writing=True)
    ok(table.post("start"))
    eventually(lambda: count(server, OUTBOX) == 0)
    assert count(server, DELIVERIES, DELIVERIES.c.session_id == table.id) == 0


def test_webhooks_belong_to_one_key_and_are_made_once(server, receiver):
    key, once = server.new_key(), fresh_key()

    def create(headers, **body):
        return server.http.post("/v1/webhooks", json={"url": receiver.url, **body}, headers=headers)

    refused(create({}), 401, "unauthenticated")
    made = ok(create(bearer(key) | once), 201)
    assert ok(create(bearer(key) | once), 201) == made
    assert made.pop("secret").startswith("whsec_")
    assert ok(server.http.get("/v1/webhooks", headers=bearer(key))) == {"items": [made], "next": None}
    stranger = bearer(server.new_key())
    for method, path in (("GET", ""), ("DELETE", ""), ("GET", "/deliveries")):
        refused(server.http.request(method, f"/v1/webhooks/{made['id']}{path}", headers=stranger), 404, "not_found")
    for field, value in (("url", "hook"), ("url", "http://["), ("events", []), ("events", ["moved"])):
        assert refused(create(bearer(key), **{field: value}), 422, "invalid_request")["detail"].startswith(field)
    for _ in range(9):
        ok(create(bearer(key)), 201)
    refused(create(bearer(key)), 409, "too_many_webhooks")


def test_by_default_a_receiver_on_loopback_cannot_be_registered(sqlite_server, receiver):
    reply = sqlite_server.http.post("/v1/webhooks", json={"url": receiver.url}, headers=bearer(sqlite_server.new_key()))
    assert "PARLOUR_ALLOW_PRIVATE_TARGETS" in refused(reply, 422, "invalid_request")["detail"]
    described = set(sqlite_server.app.openapi()["webhooks"])
    assert described == set(get_args(Topic))
