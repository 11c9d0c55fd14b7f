"""The opt-in webhook `turn.ready`."""

import asyncio
import re

import pytest
from sqlalchemy import Engine, event, text
from standardwebhooks.webhooks import Webhook

from app.server.deliveries.outbox import Outbox
from app.server.sessions.queries.fast_store import FastStore
from app.server.sessions.service import Writer, read_session
from app.server.sessions.tables import OUTBOX
from app.server.webhooks import queries
from tests.server.webhooks.support import Hook, Receiver, quiz
from tests.server.webhooks.test_webhooks import SETTINGS, count, hooked
from tests.support.operating import own_server, tables_holding
from tests.support.servers import ThreadServer, eventually
from tests.support.table import Table, bearer, fresh_key, legal_move, ok

pytestmark = pytest.mark.usefixtures("brisk_polling")
READY = ["turn.ready"]


@pytest.fixture(scope="module")
def server(new_database):
    with ThreadServer(new_database(), **SETTINGS) as running:
        yield running


@pytest.fixture
def receiver():
    with Receiver() as listening:
        yield listening


@pytest.fixture
def hook(server, receiver):
    with hooked(server, receiver.url, events=READY) as subscribed:
        yield subscribed


def told(hook, receiver):
    """Each call so far, once nothing is on its way."""
    eventually(lambda: count(hook.server, OUTBOX) == 0 and not hook.log(status="pending"))
    fields = ("player_id", "step", "phase", "deadline")
    return sorted(tuple(call.event["data"][each] for each in fields) for call in receiver.calls)


def open_turns(table):
    """What those who are waited for see in their own turns."""
    turns = {who: table.turn(who) for who, token in table.tokens.items() if token}
    return {(who, turn["step"], turn["phase"], turn["deadline"]) for who, turn in turns.items() if turn["actions"]}


def test_a_call_is_signed_and_holds_what_a_push_needs_and_no_more(server, receiver, hook):
    seats = [{"name": "Ana", "external_id": "pupil-7"}, {"name": "Bot", "bot": "random"}]
    table = quiz(server, seats, hook.key, metadata={"class": "4B", "é": [1]})
    assert len(told(hook, receiver)) == 1
    turn = table.move("p1", "ready")

    assert len(told(hook, receiver)) == 2
    call = receiver.calls[-1]
    assert turn["deadline"]
    assert Webhook(hook.created["secret"]).verify(call.body, call.headers) == {
        "type": "turn.ready",
        "timestamp": turn["server_time"],
        "data": {
            "session_id": table.id,
            "player_id": "p1",
            "external_id": "pupil-7",
            "lesson_id": None,
            "metadata": {"class": "4B", "é": [1]},
            **{each: turn[each] for each in ("phase", "step", "deadline")},
        },
    }
    assert [(each["type"], each["player_id"]) for each in hook.log()] == [("turn.ready", "p1")] * 2
    assert ok(hook.call("GET"))["events"] == READY


@pytest.mark.parametrize(
    ("game", "players", "options"),
    [("one-word", 3, {}), ("bowl-memory", 2, {}), ("suit-quiz", 2, {}), ("suit-quiz", 2, {"pace": "together"})],
)
def test_each_step_that_a_seat_could_move_in_is_told_once(server, receiver, hook, game, players, options):
    table, seen = Table(server, game, players, key=hook.key, options=options, seed="told"), set()
    for _ in range(22):
        if not (waiting := open_turns(table)):
            break
        seen |= waiting
        who, step, *_ = min(waiting)
        ok(table.post("submissions", {"step": step, "action": legal_move(table.turn(who))}, who))
    assert told(hook, receiver) == sorted(seen | open_turns(table))
    assert {who for who, *_ in seen} == {*table.players, *(["host"] if game == "bowl-memory" else [])}


def test_a_timeout_a_skip_and_a_late_seat_are_told(server, receiver, hook):
    table = quiz(server, 1, hook.key)
    seen = open_turns(table)
    table.move("p1", "ready")
    seen |= open_turns(table)
    server.clock.advance(120)
    eventually(lambda: len(receiver.calls) == 3)  # with no request to apply the deadline
    seen |= open_turns(table)
    table.skip("p1")
    table.tokens["p2"] = ok(table.post("players", {"name": "Late"}), 201)["token"]
    assert told(hook, receiver) == sorted(seen | open_turns(table))
    assert len(receiver.calls) == 5


def test_no_pause_retry_or_refusal_tells_twice_and_a_step_opened_in_a_pause_waits(server, receiver, hook):
    table, retry = quiz(server, 1, hook.key), fresh_key()
    step = table.turn("p1")["step"]
    statuses = [table.submit("p1", "ready", step=step, headers=each).status_code for each in (retry, retry, None)]
    assert statuses == [200, 200, 409]
    ok(table.post("pause"))
    ok(table.post("players", {"name": "Late"}), 201)
    assert [who for who, *_ in told(hook, receiver)] == ["p1", "p1"]
    ok(table.post("resume"))
    assert [who for who, *_ in told(hook, receiver)] == ["p1", "p1", "p2"]


def test_a_referee_who_is_replaced_and_comes_back_is_told_once(server, receiver, hook):
    table = Table(server, "bowl-memory", 2, key=hook.key)
    table.play(until=lambda turn: "host" in turn["waiting_for"])
    step, watcher = table.turn()["step"], table.join("Judge", "spectator")
    for referee in (watcher, None, watcher):
        ok(table.call("PATCH", json={"referee": referee}))
    assert [who for who, at, *_ in told(hook, receiver) if at == step and who[0] != "p"] == ["host", watcher]


def test_only_a_webhook_that_names_it_gets_it(server, receiver, hook):
    with hooked(server, receiver.url, key=hook.key) as default, hooked(server, receiver.url, events=READY) as other:
        quiz(server, 1, hook.key)
        eventually(lambda: len(receiver.calls) == 2 and count(server, OUTBOX) == 0)
        assert default.created["events"] == ["session.started", "player.finished", "session.finished"]
        logs = [[each["type"] for each in one.log()] for one in (hook, default, other)]
        assert logs == [READY, ["session.started"], []]


def test_without_a_subscriber_a_move_is_one_commit_with_no_notice(server, receiver, hook, monkeypatch):
    """`hook` is another key's. With one of its own, the notice is in that same commit."""
    store, commits, statements = server.service(FastStore), [], []
    commit = store.commit

    async def record_commit(changes):
        commits.extend((len(each.moves), [notice.topic for notice in each.notices]) for each in changes)
        return await commit(changes)

    def record_statement(connection, cursor, statement, *more):
        is_the_refresh = statement.endswith("AND has_opt_in")
        if re.search("webhooks|outbox|deliveries|players", statement) and not is_the_refresh:
            statements.append(statement)

    def cost_of_a_move():
        eventually(lambda: count(server, OUTBOX) == 0 and not own.log(status="pending"))
        del commits[:], statements[:]
        table.move("p1", "answer", option=0)
        return list(commits), list(statements)

    with hooked(server, receiver.url, events=["session.finished"]) as own:
        table = quiz(server, 1, own.key)
        table.move("p1", "ready")
        monkeypatch.setattr(store, "commit", record_commit)
        event.listen(Engine, "before_cursor_execute", record_statement)
        try:
            assert cost_of_a_move() == ([(1, [])], [])
            ok(own.call("PATCH", json={"events": READY}))
            assert cost_of_a_move()[0] == [(1, READY)]
            eventually(lambda: statements)
            ok(own.call("PATCH", json={"enabled": False}))
            assert cost_of_a_move() == ([(1, [])], [])
        finally:
            event.remove(Engine, "before_cursor_execute", record_statement)


def test_the_list_of_subscriptions_is_read_from_its_index(tmp_path):
    with own_server(tmp_path) as server:
        plan = server.transaction(lambda c: c.execute(text(f"EXPLAIN QUERY PLAN {queries._OPTED_IN}")).all())
    assert "ix_webhooks_has_opt_in" in str(plan)


def test_another_node_follows_a_new_subscription_in_a_running_session(server, receiver):
    key = server.new_key()
    with ThreadServer(server.database_url, clock=server.clock, **SETTINGS) as other:
        table = quiz(other, 1, key)
        with hooked(server, receiver.url, key=key, events=READY) as hook:
            eventually(lambda: other.service(Writer).is_subscribed(owner_of(server, table), "turn.ready"))
            table.move("p1", "ready")
            assert told(hook, receiver) == sorted(open_turns(table))


def owner_of(server, table):
    return server.transaction(lambda connection: read_session(connection, table.id)).owner


def test_a_notice_is_stored_with_its_move_and_a_new_node_knows_who_subscribes(new_database, receiver, monkeypatch):
    url = new_database()
    with ThreadServer(url, **SETTINGS) as first:
        hook = Hook(first, receiver.url, events=READY)
    with monkeypatch.context() as patch:
        patch.setattr(Outbox, "drain", lambda self: asyncio.sleep(1))
        with ThreadServer(url, **SETTINGS) as second:
            waiting = open_turns(quiz(second, 2, hook.key))
    assert not receiver.calls
    with ThreadServer(url, **SETTINGS) as hook.server:
        assert told(hook, receiver) == sorted(waiting)


def test_an_erased_person_is_in_no_table_and_no_later_call(server, receiver, hook):
    receiver.status = 503
    quiz(server, [{"name": "Ana", "external_id": "erase-me"}, {"name": "Ben", "external_id": "ben"}], hook.key)
    eventually(lambda: [each["detail"] for each in hook.log()] == ["The receiver answered 503."] * 2)
    assert tables_holding(server, "erase-me") == {"players"}

    ok(server.http.post("/v1/erasures", json={"external_id": "erase-me"}, headers=bearer(hook.key)))
    receiver.status, receiver.calls = 204, []
    server.clock.advance(6)

    assert [who for who, *_ in told(hook, receiver)] == ["p2"]
    assert [each["detail"] for each in hook.log(status="failed")] == [
        "It was not sent: the person has been erased, or the session deleted."
    ]
    assert tables_holding(server, "erase-me") == set()
