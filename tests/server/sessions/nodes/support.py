"""Ways to spread requests over nodes, and to make them race."""

import asyncio
import copy
import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from unittest.mock import patch

from app.server.sessions import queries
from app.server.sessions.service import FastStore, Writer
from app.server.sessions.writing import writer
from tests.support.servers import eventually
from tests.support.table import Table

GAMES = [("one-word", 3), ("bowl-memory", 2), ("suit-quiz", 2)]


class Balancer:
    """Stands in for a server, and hands each request to the next node."""

    def __init__(self, nodes):
        self._nodes = itertools.cycle(nodes)

    @property
    def http(self):
        return next(self._nodes).http


def through(node, table):
    """The same table, reached through another node."""
    other = copy.copy(table)
    other.server = node
    return other


def at_once(count, request):
    """Make `request(0)`, `request(1)` and so on, all at the same moment."""
    ready = threading.Barrier(count)

    def when_all_are_ready(number):
        ready.wait()
        return request(number)

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(when_all_are_ready, range(count)))


@contextmanager
def writer_held(server, pool):
    """The writer is in the middle of a commit, so whatever comes meanwhile is queued."""
    fast_store, blocker = server.service(FastStore), Table(server, "one-word")
    commit, held, released = fast_store.commit, threading.Event(), threading.Event()

    async def commit_once_released(changes):
        held.set()
        await asyncio.to_thread(released.wait, 60)
        return await commit(changes)

    with patch.object(fast_store, "commit", commit_once_released):
        pool.submit(blocker.post, "abort")
        try:
            assert held.wait(30)
            yield
        finally:
            released.set()


def in_one_batch(server, *requests):
    """The replies to requests that the writer takes together, in this order."""
    replies = []
    with ThreadPoolExecutor(len(requests) + 1) as pool, patch.object(writer, "_TENANT_SECONDS_PER_BATCH", 60):
        with writer_held(server, pool):
            for request in requests:
                replies.append(pool.submit(request))
                eventually(lambda: server.service(Writer).queue_length == len(replies))
        return [reply.result() for reply in replies]


def logged(server, table, kind):
    """The stored commands of one kind."""
    rows = server.transaction(lambda connection: queries.read_moves(connection, table.id))
    return [command for row in rows if (command := json.loads(row.move)["command"])["type"] == kind]


def all_turns(table):
    return {who: table.turn(who) | {"server_time": None} for who, token in table.tokens.items() if token}


def at_clues(server, players):
    """A one-word table whose writers are all due, with their step."""
    table = Table(server, "one-word", players)
    turn = table.move(table.turn()["view"]["guesser"], "choose", number=1)
    return table, turn["waiting_for"], turn["step"]


def is_unavailable(response):
    return (response.status_code, response.json().get("code"), "retry-after" in response.headers) == (
        503,
        "unavailable",
        True,
    )
