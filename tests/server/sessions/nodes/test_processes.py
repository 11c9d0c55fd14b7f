"""Real server processes: started together, killed, several on one socket, and out of disk."""

import os
import resource
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from app.games.registry import GAMES as REGISTERED
from app.server.kit.clock import Clock
from tests.server.sessions.nodes.support import (
    GAMES,
    Balancer,
    all_turns,
    at_clues,
    at_once,
    is_unavailable,
    logged,
    through,
)
from tests.support.servers import ForkedServer, ProcessServer, ThreadServer, eventually
from tests.support.table import Table, fresh_key, ok

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's /proc and prlimit")

MIGRATE_ON_CUE = """
import logging, sys
from app.server.kit.database.transactions import Database
from app.server.schema import migrate
database = Database(sys.argv[1])
logging.basicConfig(level="INFO", stream=sys.stdout)
input("ready\\n")
migrate(database)
"""


def test_nodes_that_start_together_migrate_once(new_database):
    command = [sys.executable, "-c", MIGRATE_ON_CUE, new_database(tables=False)]
    with ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        starts = [stack.enter_context(subprocess.Popen(command, **pipes)) for _ in range(2)]
        assert [each.stdout.readline() for each in starts] == ["ready\n"] * 2
        outputs = at_once(2, lambda n: starts[n].communicate("\n", timeout=60)[0])

    assert [each.returncode for each in starts] == [0, 0]
    assert sorted("Running upgrade" in output for output in outputs) == [False, True]


def test_kill_9_in_any_phase_keeps_state_tokens_and_deadline(new_database):
    phases = {game.id: game.options_type().timers.model_dump() for game in REGISTERED}
    with ForkedServer(new_database(tables=False), rate_limits="off") as first:
        tables = [Table(first, "one-word", 3, start=False), Table(first, "suit-quiz", 1)]
        ok(tables[1].post("pause"))
        for game, players in GAMES:
            seen, options = set(), {"timers": dict.fromkeys(phases[game], 600)}

            def is_new(turn, seen=seen):
                return (turn["phase"], turn["view"].get("stage")) not in seen

            while True:
                tables.append(Table(first, game, players, options=options))
                if (turn := tables[-1].play(until=is_new))["status"] != "playing":
                    break
                seen.add((turn["phase"], turn["view"].get("stage")))
        before = [all_turns(table) for table in tables]
        first.kill()

    with ThreadServer(first.database_url, clock=Clock()) as second:
        assert [all_turns(through(second, table)) for table in tables] == before
    assert sum(turns["host"]["deadline"] is not None for turns in before) >= 16


def workers_of(server):
    children = Path(f"/proc/{server.process.pid}/task/{server.process.pid}/children").read_text().split()
    return [int(pid) for pid in children if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes()]


def connect_while_stopped(server, other_worker):
    """A client of one connection, which the worker that is not stopped must have accepted."""
    client = httpx.Client(base_url=server.url, timeout=60, verify=False, limits=httpx.Limits(keepalive_expiry=60))
    os.kill(other_worker, signal.SIGSTOP)
    try:
        client.get("/v1/games").raise_for_status()
    finally:
        os.kill(other_worker, signal.SIGCONT)
    return client


@linux_only
def test_two_workers_share_one_sqlite_file(tmp_path):
    with ProcessServer(f"sqlite:///{tmp_path}/parlour.db", "--workers", "2") as server, ExitStack() as stack:
        workers = eventually(lambda: found if len(found := workers_of(server)) == 2 else None)
        eventually(lambda: server.output().count('"starting"') == 2)
        ends = [SimpleNamespace(http=connect_while_stopped(server, pid)) for pid in workers * 6]
        for end in ends:
            stack.callback(end.http.close)
        table, writers, step = at_clues(Balancer(ends), 11)

        with through(ends[10], table).stream() as one, through(ends[11], table).stream() as other:
            at_once(10, lambda n: through(ends[n], table).move(writers[n], "clues", step=step, words=[f"{n + 1}00"]))
            reviews = [next(turn for turn in stream if turn["phase"] == "review") for stream in (one, other)]

        assert reviews[0]["version"] == reviews[1]["version"] == table.turn()["version"]
        assert sorted(move["player_id"] for move in logged(server, table, "submit")[1:]) == sorted(writers)


@linux_only
def test_a_full_disk_gives_503_loses_nothing_and_needs_no_restart(tmp_path):
    with ForkedServer(f"sqlite:///{tmp_path}/parlour.db") as server:
        table = Table(server, "suit-quiz", 40, options={"pace": "together", "timers": {"question": None}})
        key, room = fresh_key(), (tmp_path / "parlour.db-wal").stat().st_size + 100_000
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))

        replies = {who: table.submit(who, "ready", headers=key) for who in table.players}
        stored = [who for who, reply in replies.items() if reply.is_success]
        turned_away = [who for who, reply in replies.items() if is_unavailable(reply)]
        assert stored and turned_away and len(stored) + len(turned_away) == 40
        assert is_unavailable(server.http.post("/v1/sessions", json={"game": "one-word"}))
        assert [who for who in table.players if table.turn(who)["actions"] == ["answer"]] == stored

        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        for who in turned_away:
            ok(table.submit(who, "ready", headers=key))
        server.kill()

    assert sorted(move["player_id"] for move in logged(server, table, "submit")) == sorted(table.players)
    assert server.transaction(lambda connection: connection.exec_driver_sql("PRAGMA integrity_check").scalar()) == "ok"
