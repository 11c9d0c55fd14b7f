"""Two server processes, tables and lessons that play without a break, and a seeded schedule of faults."""

import itertools
import json
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from random import Random
from typing import NamedTuple

from sqlalchemy import select

from app.server.kit.database import Database
from app.server.sessions.tables import MOVES
from tests.chaos.checker import check
from tests.chaos.classes import Class
from tests.chaos.network import GIVE_UP_SECONDS, Network
from tests.chaos.players import Party
from tests.chaos.records import Records
from tests.chaos.servers import Servers
from tests.chaos.stalls import Stalls, schedule
from tests.support.servers import eventually

_MOVES_BEFORE_A_KILL = (20, 80)
_MOVES_BEFORE_A_STALL = (2, 10)
_KILLS_A_DATABASE_CRASH = 5


class Plan(NamedTuple):
    kills: int
    stalls: int
    stall_kinds: list[str]
    tables: int
    lessons: int
    seed: int
    stall_seconds: float | None = None
    minutes: float = 60


def run(url, cluster, plan, report=lambda line: None):
    """Play until the faults or the minutes are used up. A `cluster` crashes too. Gives the clients' records."""
    records, stopping, numbers = Records(), threading.Event(), defaultdict(itertools.count)
    network = Network(records)
    servers = Servers(url, network, records)

    def keep_playing(kind):
        while not stopping.is_set():
            kind(network, records, plan.seed, next(numbers[kind]), stopping).play()

    try:
        servers.fill()
        with ThreadPoolExecutor(plan.tables + plan.lessons) as pool:
            playing = [pool.submit(keep_playing, kind) for kind in [Party] * plan.tables + [Class] * plan.lessons]
            try:
                stalls = Stalls(url, cluster, servers, network, Random(f"{plan.seed} victims"))
                _inflict(plan, servers, cluster, stalls, network, records, report)
            except BaseException:
                network.is_closed = True
                raise
            finally:
                stopping.set()
            for table in playing:
                table.result()
    finally:
        for server in list(servers.running):
            servers.kill(server)
    if cluster:
        ended = cluster.log().count("terminating connection due to idle-in-transaction timeout")
        records.happenings += ["idle transactions that PostgreSQL ended"] * ended
    return records


def _inflict(plan, servers, cluster, stalls, network, records, report):
    """Faults are spaced by moves and not by time, so that a slow machine tests as much as a fast one."""
    random, until = Random(plan.seed), time.monotonic() + 60 * plan.minutes
    coming = schedule(Random(f"{plan.seed} stalls"), plan.stall_kinds, plan.stall_seconds)

    def let_them_play(moves):
        wanted, start = random.randint(*moves), len(records.happenings)
        eventually(lambda: records.happenings[start:].count("moves acknowledged") >= wanted, GIVE_UP_SECONDS)
        time.sleep(random.uniform(0, 0.05))

    killed = crashes = 0
    while killed < plan.kills and time.monotonic() < until:
        victims = 2 if plan.kills - killed > 1 and random.random() < 0.15 else 1
        killed += victims
        while len(records.stalls) < plan.stalls * killed // plan.kills and time.monotonic() < until:
            let_them_play(_MOVES_BEFORE_A_STALL)
            with network.disturbed():
                records.stalls.append(stalls.inflict(*next(coming)))
        let_them_play(_MOVES_BEFORE_A_KILL)
        with network.disturbed():
            for victim in random.sample(servers.running, victims):
                servers.kill(victim)
                records.happenings.append("servers killed")
            servers.fill()
        if cluster and killed > crashes * _KILLS_A_DATABASE_CRASH:
            let_them_play(_MOVES_BEFORE_A_KILL)
            with network.disturbed():
                cluster.stop("immediate")
                time.sleep(random.uniform(0, 0.5))
                cluster.start()
            records.happenings.append("PostgreSQL crashes")
            crashes += 1
        report(
            f"{killed} of {plan.kills} kills, {len(records.stalls)} of {plan.stalls} stalls,"
            f" {len(records.sessions)} games, {len(records.surprises)} bad answers"
        )
    let_them_play(_MOVES_BEFORE_A_KILL)


def judge(url, records):
    """The checker's findings, and the run's figures."""
    with closing(Database(url)) as database, database.transaction(writing=False) as connection:
        findings = check(database, connection, records)
        figures = records.counts()
        for session_id, move in connection.execute(select(MOVES.c.session_id, MOVES.c.move)):
            command, record = json.loads(move)["command"], records.sessions.get(session_id)
            figures["log rows replayed"] += 1
            figures["deadlines fired"] += command["type"] == "timeout"
            figures["house bots' moves"] += bool(record and "action" in command and command["player_id"] in record.bots)
    for record in records.sessions.values():
        figures[f"games of {record.game}"] += 1
        figures["versions compared"] += len(record.sightings)
        figures["different turns compared with the log"] += len(record.turns)
        figures["streams opened"] += len(record.streams)
        figures["turns streamed"] += sum(map(len, record.streams))
        figures["waits for a stream to catch up"] += len(record.catch_ups)
    figures["lessons"] = len(records.lessons)
    return findings, figures
