"""No key, target or session holds up another's notices or deliveries."""

import asyncio
import json
from collections import Counter
from contextlib import closing

import pytest
from sqlalchemy import event, insert, select, text

from app.contract.times import timestamp
from app.engine.errors import Unsupported
from app.server.deliveries import outbox
from app.server.deliveries import queries as stored
from app.server.deliveries import service as deliveries
from app.server.deliveries.courier import Courier
from app.server.deliveries.outbox import Outbox
from app.server.deliveries.queries import Backlog
from app.server.deliveries.sending_slots import ALL_SLOTS, PER_KEY, PER_TARGET, SHARED_SLOTS, SendingSlots
from app.server.deliveries.tables import DELIVERIES
from app.server.kit.budget import TimeBudget
from app.server.kit.database import Database
from app.server.sessions.tables import OUTBOX, SESSIONS
from app.server.webhooks import sending as webhooks
from app.server.webhooks.tables import WEBHOOKS
from tests.server.webhooks.support import Hook, Receiver, quiz
from tests.support.servers import ThreadServer, eventually
from tests.support.table import Table, ok

SETTINGS = {"rate_limits": "off", "allow_private_targets": True}
pytestmark = pytest.mark.usefixtures("brisk_polling")


@pytest.fixture
def server(new_database):
    with ThreadServer(new_database(), **SETTINGS) as running:
        yield running


@pytest.fixture
def healthy():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture
def hanging():
    with Receiver() as receiver:
        receiver.open.clear()
        yield receiver


def rows(server, query):
    return server.transaction(lambda connection: connection.execute(query).all())


def add_backlog(server, hooks, size):
    """Overdue deliveries for each of one key's webhooks."""
    session_id = Table(server, "suit-quiz", 1, key=hooks[0].key, start=False).id
    call = json.dumps({"type": "session.started", "timestamp": timestamp(1), "data": {"session_id": session_id}})
    same = {"kind": "webhook", "topic": "session.started", "payload": call, "status": "pending", "attempts": 0}
    same |= {"session_id": session_id, "created_at": 1, "due_at": 1}
    ids = [hook.created["id"] for hook in hooks]
    backlog = [
        {**same, "id": f"{each}{session_id}{n}", "target": each, "webhook_id": each}
        for each in ids
        for n in range(size)
    ]
    server.transaction(lambda connection: connection.execute(insert(DELIVERIES), backlog), writing=True)


def test_keys_that_hang_get_their_share_and_delay_no_other(server, healthy, hanging):
    for number in range(5):
        key = server.new_key()
        add_backlog(server, [Hook(server, f"{hanging.url}/{number}", key) for _ in range(5)], 40)
    eventually(lambda: len(hanging.calls) >= SHARED_SLOTS)
    Table(server, "suit-quiz", 1, key=Hook(server, healthy.url).key)
    eventually(lambda: healthy.calls)
    assert rows(server, select(DELIVERIES.c.id).where(DELIVERIES.c.detail.contains("in time"))) == []
    assert max(Counter(call.path for call in hanging.calls).values()) == PER_KEY


def test_failing_webhooks_get_one_call_each_and_leave_room_for_their_keys_healthy_one(server, healthy, hanging):
    hook = Hook(server, healthy.url)
    failing = [Hook(server, f"{hanging.url}/{n}", hook.key, events=["session.finished"]) for n in range(9)]
    hanging.status = 500
    hanging.open.set()
    add_backlog(server, failing, 1)
    eventually(lambda: len(rows(server, select(DELIVERIES.c.id).where(DELIVERIES.c.detail.contains("500")))) == 9)
    hanging.open.clear()
    add_backlog(server, failing, 6)
    eventually(lambda: len(hanging.calls) >= 18)
    Table(server, "suit-quiz", 1, key=hook.key)
    eventually(lambda: healthy.calls)
    assert list(Counter(call.path for call in hanging.calls).values()) == [2] * 9

    hanging.status = 200
    hanging.open.set()
    eventually(lambda: len(failing[0].log(status="delivered")) == 6)
    hanging.open.clear()
    add_backlog(server, failing[:1], 6)
    eventually(lambda: sum(call.path.endswith("/0") for call in hanging.calls) == 7 + PER_TARGET)


def test_slots_are_bounded_and_a_failing_target_rests_but_is_never_starved():
    def backlogs(keys, targets):
        return [Backlog(f"{key}/{target}", "webhook", str(key), 1) for key in range(keys) for target in range(targets)]

    assert SendingSlots(0).allot(backlogs(500, 2), []).total() == ALL_SLOTS
    for rest_seconds, expected in ((3600, {}), (0, {"late": 1})):
        slots = SendingSlots(rest_seconds)
        slots.failed("late")
        assert slots.allot([Backlog("late", "grade", "school", 1)], backlogs(4, 16)) == expected


def test_choosing_costs_the_same_however_long_the_backlog(new_database, healthy):
    def cost():
        """Steps of SQLite's virtual machine, or pages that PostgreSQL touches."""
        with closing(Database(server.database_url)) as database, database.transaction(writing=True) as connection:
            steps, sent = [], []
            if database.path:
                connection.connection.set_progress_handler(lambda: steps.append(1), 1)
            else:
                connection.execute(text("ANALYZE"))
            event.listen(connection, "before_cursor_execute", lambda *call: sent.append(call[2:4]))
            assert len(stored.backlogs(connection, stored.Due(2))) == 2
            assert len(stored.lease(connection, stored.Due(2), {hooks[1].created["id"]: 1}, 1)) == 1
            if database.path:
                return len(steps)
            explain = "EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) "
            plans = [connection.exec_driver_sql(explain + sql, values).scalar()[0]["Plan"] for sql, values in sent[:]]
            return sum(plan["Shared Hit Blocks"] + plan["Shared Read Blocks"] for plan in plans)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Courier, "run", lambda self: asyncio.sleep(3600))
        with ThreadServer(new_database(), **SETTINGS) as server:
            hooks = [Hook(server, healthy.url, key) for key in [server.new_key()] * 2]
            add_backlog(server, hooks, 300)
            short = cost()
            add_backlog(server, hooks, 3000)
            assert cost() < 2 * short
            ok(hooks[0].call("DELETE"), 204)
            assert len(rows(server, select(DELIVERIES.c.id))) == 3300


def test_one_keys_flood_of_notices_takes_turns_with_anothers(server):
    seen = []
    server.service(Outbox).consumers.append(lambda connection, notice: seen.append(notice.session_id))
    tables = [Table(server, "suit-quiz", 1, key=server.new_key(), start=False) for _ in range(2)]
    owners = dict(rows(server, select(SESSIONS.c.id, SESSIONS.c.owner)))
    flooding, quiet = sorted(table.id for table in tables)
    notices = [
        {"session_id": session, "seq": seq, "owner": owners[session], "topic": "session.started", "at": 1}
        for session, size in ((flooding, 150), (quiet, 1))
        for seq in range(size)
    ]
    server.transaction(lambda connection: connection.execute(insert(OUTBOX), notices), writing=True)
    eventually(lambda: len(seen) == 151)
    assert seen.index(quiet) <= 25


def ended_game(server, key):
    """Nobody's finish is announced by the game. Gives the table, and the notices that its end should cause."""
    table = Table(server, "bowl-memory", 3, key=key)
    table.skip_to("show")
    table.play(until=lambda turn: turn["phase"] == "recall")
    ok(table.post("finish"))
    return table, [("player.finished", "p2"), ("player.finished", "p3"), ("session.finished", None)]  # p1 referees


def told(hook, table):
    return [(each["type"], each["player_id"]) for each in hook.log() if each["session_id"] == table.id]


def test_a_sessions_end_is_spread_over_transactions_and_told_once(server, healthy, monkeypatch):
    transactions = []
    monkeypatch.setattr(TimeBudget, "slice_seconds", 0)
    server.service(Outbox).consumers.append(
        lambda connection, notice: transactions.append(connection.get_transaction())
    )
    hook = Hook(server, healthy.url)
    table, expected = ended_game(server, hook.key)
    eventually(lambda: expected[-1] in told(hook, table))
    assert told(hook, table)[1:] == expected
    assert len(set(transactions)) == len(transactions) == 4


def test_a_session_that_this_node_cannot_play_keeps_its_notices_and_blocks_no_other(server, healthy, monkeypatch):
    refusals, hook = [], Hook(server, healthy.url, events=["player.finished", "session.finished"])
    real = outbox.sight.results

    def results(table, names):
        if table.rules.game.id == "bowl-memory":
            refusals.append(table)
            raise Unsupported("Another node has this game.")
        return real(table, names)

    with monkeypatch.context() as patch:
        patch.setattr(outbox.sight, "results", results)
        lacking, expected = ended_game(server, hook.key)
        eventually(lambda: refusals)
        ok((other := quiz(server, 1, hook.key)).post("finish"))
        eventually(lambda: told(hook, other))
        assert (told(hook, lacking), len(refusals)) == ([], 1)
    server.clock.advance(61)
    eventually(lambda: told(hook, lacking) == expected)


def test_a_delivery_that_this_node_cannot_send_is_left_to_another_with_all_its_tries(server, healthy):
    async def lacking(delivery):
        offered.append(delivery.session_id)
        if delivery.session_id == offered[0]:
            raise Unsupported("Another node has this game.")
        return deliveries.delivered("Sent.")

    offered, hook = [], Hook(server, healthy.url)
    server.service(Courier).senders[webhooks.KIND] = lacking
    first = Table(server, "suit-quiz", 1, key=hook.key)
    eventually(lambda: offered)
    second = Table(server, "suit-quiz", 1, key=hook.key)
    eventually(lambda: [each["attempts"] for each in hook.log()] == [0, 1] and hook.log(status="delivered"))
    assert offered == [first.id, second.id]
    with ThreadServer(server.database_url, clock=server.clock, **SETTINGS):
        eventually(lambda: len(hook.log(status="delivered")) == 2)
    assert [each["attempts"] for each in hook.log()] == [1, 1]


@pytest.mark.parametrize("table", [SESSIONS, WEBHOOKS], ids=str)
def test_a_locked_row_on_postgresql_delays_only_its_own_notices(new_postgres, healthy, table):
    with ThreadServer(new_postgres(), **SETTINGS) as server:
        stuck, free = Hook(server, healthy.url), Hook(server, healthy.url)
        Table(server, "suit-quiz", 1, key=stuck.key, start=False)
        ((session_id, owner),) = rows(server, select(SESSIONS.c.id, SESSIONS.c.owner))
        notice = {"session_id": session_id, "seq": 1, "owner": owner, "topic": "session.started", "at": 1}

        def add_notice(connection):
            connection.execute(text("SET LOCAL session_replication_role = replica"))  # or its foreign key would wait
            connection.execute(insert(OUTBOX), notice)

        def while_locked(connection):
            connection.execute(select(table).where(table.c.owner == owner).with_for_update())
            server.transaction(add_notice, writing=True)
            Table(server, "suit-quiz", 1, key=free.key)
            eventually(lambda: free.log(status="delivered"), seconds=10)
            assert stuck.log() == []

        server.transaction(while_locked, writing=True)
        eventually(lambda: stuck.log(status="delivered"))


@pytest.mark.parametrize("fault", ["lock_not_available", "deadlock_detected", "disk_full"])
def test_a_notice_whose_statement_meets_a_passing_fault_is_passed_on_soon(new_postgres, healthy, caplog, fault):
    faults = [f"DO $$ BEGIN RAISE {fault}; END $$"]
    with ThreadServer(new_postgres(), **SETTINGS) as server:
        server.service(Outbox).consumers.append(lambda each, _: faults and each.exec_driver_sql(faults.pop()))
        Table(server, "suit-quiz", 1, key=Hook(server, healthy.url).key)
        eventually(lambda: healthy.calls, seconds=10)
    assert faults == [] and not [each for each in caplog.records if each.levelname == "ERROR"]


def test_a_notice_that_meets_an_outage_is_passed_on_straight_after_it(url, healthy, caplog):
    outages = ["SELECT pg_terminate_backend(pg_backend_pid())"]
    with ThreadServer(url, **SETTINGS) as server:
        server.service(Outbox).consumers.append(lambda each, _: outages and each.exec_driver_sql(outages.pop()))
        Table(server, "suit-quiz", 1, key=Hook(server, healthy.url).key)
        eventually(lambda: healthy.calls)
    assert outages == [] and not [each for each in caplog.records if each.levelname == "ERROR"]
