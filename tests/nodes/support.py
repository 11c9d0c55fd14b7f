"""Ways to spread requests over nodes, and to make them race."""

import copy
import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from app.store import sessions as stored
from app.store.database import Database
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


def in_one_batch(server, *requests):
    """The replies to requests that the writer takes together, in this order. It is held up until all are queued."""
    runtime, blocker = server.app.state.runtime, Table(server, "one-word")
    with ThreadPoolExecutor(len(requests) + 1) as pool, closing(Database(server.database_url)) as database:
        with database.transaction(writing=True) as connection:
            stored.lock(connection, [blocker.id])
            pool.submit(blocker.post, "abort")
            eventually(lambda: blocker.id in runtime.sessions._committing)
            replies = []
            for request in requests:
                replies.append(pool.submit(request))
                eventually(lambda: runtime.writer.queue_length == len(replies))
        return [reply.result() for reply in replies]


def logged(server, table, kind):
    """The stored commands of one kind."""
    rows = server.transaction(lambda connection: stored.read_moves(connection, table.id))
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
