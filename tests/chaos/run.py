"""Two server processes, tables and lessons that play without a break, and a seeded schedule of faults."""

import itertools
import json
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from random import Random

from sqlalchemy import select

from app.server.kit.database import Database
from app.server.sessions.tables import MOVES
from tests.chaos.checker import check
from tests.chaos.classes import Class
from tests.chaos.network import GIVE_UP_SECONDS, Network
from tests.chaos.players import Party
from tests.chaos.records import Records
from tests.chaos.servers import Servers
from tests.support.servers import eventually

_MOVES_BETWEEN_FAULTS = (20, 80)
_KILLS_A_DATABASE_CRASH = 5


def run(url, cluster, *, kills, tables, lessons, seed, minutes=60, report=lambda line: None):
    """Play until the kills or the minutes are used up. A `cluster` crashes too. Gives the clients' records."""
    records, stopping, numbers = Records(), threading.Event(), defaultdict(itertools.count)
    network = Network(records)
    servers = Servers(url, network, records)

    def keep_playing(kind):
        while not stopping.is_set():
            kind(network, records, seed, next(numbers[kind]), stopping).play()

    try:
        servers.fill()
        with ThreadPoolExecutor(tables + lessons) as pool:
            playing = [pool.submit(keep_playing, kind) for kind in [Party] * tables + [Class] * lessons]
            try:
                _inflict(Random(seed), servers, cluster, records, kills, time.monotonic() + 60 * minutes, report)
            finally:
                stopping.set()
            for table in playing:
                table.result()
    finally:
        for server in list(servers.running):
            servers.kill(server)
    return records


def _inflict(random, servers, cluster, records, kills, until, report):
    """Faults are spaced by moves and not by time, so that a slow machine tests as much as a fast one."""

    def let_them_play():
        wanted = random.randint(*_MOVES_BETWEEN_FAULTS)
        start = len(records.happenings)
        eventually(lambda: records.happenings[start:].count("moves acknowledged") >= wanted, GIVE_UP_SECONDS)
        time.sleep(random.uniform(0, 0.05))

    killed = crashes = 0
    while killed < kills and time.monotonic() < until:
        let_them_play()
        both = kills - killed > 1 and random.random() < 0.15
        for victim in random.sample(servers.running, 2 if both else 1):
            servers.kill(victim)
            records.happenings.append("servers killed")
            killed += 1
        servers.fill()
        if cluster and killed > crashes * _KILLS_A_DATABASE_CRASH:
            let_them_play()
            cluster.stop("immediate")
            time.sleep(random.uniform(0, 0.5))
            cluster.start()
            records.happenings.append("PostgreSQL crashes")
            crashes += 1
        report(f"{killed} of {kills} kills, {len(records.sessions)} games, {len(records.surprises)} bad answers")
    let_them_play()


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
    figures["lessons"] = len(records.lessons)
    return findings, figures
