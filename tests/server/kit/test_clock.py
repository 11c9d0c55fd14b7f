"""The machine's clock jumps, and the real `Clock` follows it."""

import time
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from app.server import main
from app.server.kit import clock
from app.server.replays.verifying import verify
from tests.server.privacy.test_erasure import count
from tests.server.sessions.nodes.support import is_unavailable
from tests.support.operating import own_server
from tests.support.servers import eventually
from tests.support.table import Table, fresh_key, ok

HOUR, DAY = 3600, 86_400


class Machine:
    """Time passes only when it is told to. `error` is how far the wall clock is ahead."""

    def __init__(self):
        self.booted, self.uptime, self.error, self.readings = time.time(), 0, 0, 0

    def wall(self):
        self.readings += 1
        return self.booted + self.uptime + self.error

    def run(self, seconds, error=None):
        """Set the wall clock, and let the server see it both before and after the time passes."""
        self.error = self.error if error is None else error
        for passed in (0, seconds):
            self.uptime += passed
            enough = self.readings + 3
            eventually(lambda enough=enough: self.readings >= enough)


@pytest.fixture
def machine(monkeypatch):
    machine = Machine()
    monkeypatch.setattr(clock, "time", SimpleNamespace(time=machine.wall))
    monkeypatch.setattr(clock, "_uptime", lambda: machine.uptime)
    monkeypatch.setattr(main, "FOLLOW_SECONDS", 0.01)
    monkeypatch.setattr(main, "_BACKSTOP_SECONDS", 0.01)
    monkeypatch.setattr("app.server.privacy.retention.POLL_SECONDS", 0.005)
    return machine


def seconds_left(turn):
    return round(
        (datetime.fromisoformat(turn["deadline"]) - datetime.fromisoformat(turn["server_time"])).total_seconds()
    )


def lobby_and_ended(server):
    lobby, ended = Table(server, "one-word"), Table(server, "one-word")
    ok(ended.post("abort", headers=fresh_key()))
    return lobby, ended


@pytest.mark.parametrize("error", [365 * DAY, 2 * DAY, HOUR, -HOUR])
def test_a_short_jump_changes_nothing(tmp_path, machine, error):
    with own_server(tmp_path, clock=clock.Clock()) as server:
        tables, quiz = lobby_and_ended(server), Table(server, "suit-quiz", 1, options={"timers": {"question": 100}})
        machine.run(5, error)
        quiz.move("p1", "ready")
        machine.run(70, error=0)

        assert [ok(table.get())["status"] for table in tables] == ["lobby", "aborted"]
        assert seconds_left(quiz.turn("p1")) == 30
        assert count(server, "receipts") == 1


@pytest.mark.parametrize("corrected", [True, False])
def test_a_server_that_starts_under_a_clock_that_is_ahead_ends_nothing_until_that_has_lasted(
    tmp_path, machine, corrected
):
    with own_server(tmp_path, clock=clock.Clock()) as server:
        closes_at = datetime.fromtimestamp(machine.wall() + 7 * DAY, UTC).isoformat()
        homework = Table(server, "suit-quiz", 1, options={"pace": "together"}, closes_at=closes_at)
        tables = [*lobby_and_ended(server), homework]
    machine.error = 365 * DAY
    with own_server(tmp_path, clock=clock.Clock()) as server:
        for table in tables:
            table.server = server
        machine.run(5)
        assert [ok(table.get())["status"] for table in tables] == ["lobby", "aborted", "playing"]
        assert is_unavailable(homework.submit("p1", "ready"))
        if corrected:
            machine.run(1, error=0)
            assert homework.move("p1", "ready")["phase"] == "question"
        machine.run(400)
        assert [ok(tables[0].get())["end_reason"], ok(homework.get())["end_reason"]] == (
            [None, None] if corrected else ["idle", "closed"]
        )


def test_a_jump_that_lasts_is_believed_and_then_what_is_old_goes(tmp_path, machine):
    with own_server(tmp_path, clock=clock.Clock()) as server:
        lobby, ended = lobby_and_ended(server)
        machine.run(300, error=365 * DAY)
        assert server.clock.now() == pytest.approx(1000 * machine.wall(), abs=2)
        assert ok(ended.get())
        machine.run(301)
        eventually(lambda: ended.get().status_code == 404)
        assert ok(lobby.get())["end_reason"] == "idle"


def test_timers_run_on_after_a_clock_that_was_long_ahead_is_corrected(tmp_path, machine):
    with own_server(tmp_path, clock=clock.Clock()) as server:
        machine.run(300, error=HOUR)
        machine.run(299, error=0)
        quiz = Table(server, "suit-quiz", 1, options={"timers": {"question": 100}})
        quiz.move("p1", "ready")
        machine.run(1)
        machine.run(20)

        eventually(lambda: seconds_left(quiz.turn("p1")) == 100)
        machine.run(101)
        eventually(lambda: quiz.turn("p1")["view"]["question"]["number"] == 2)
        ok(quiz.post("finish"))
        verify(ok(quiz.get("replay")))
