"""Measure how late a deadline fires when the node that has leased it is killed: `python -m tests.chaos.takeover`."""

import argparse
import tempfile
import time
from contextlib import ExitStack, closing
from statistics import median

from sqlalchemy import select

from app.server.kit.database import Database
from app.server.kit.leases.tables import LEASES
from app.server.sessions.tables import MOVES, SESSIONS
from tests.support import postgres
from tests.support.servers import ForkedServer, eventually
from tests.support.table import Table

TABLES = 20


def one_kill(url):
    """Give the lateness of each deadline that the killed node had leased and not fired, and of those after them."""
    with ForkedServer(url, rate_limits="off") as doomed, closing(Database(url)) as database:

        def rows(query):
            with database.transaction(writing=False) as connection:
                return connection.execute(query).all()

        ids = [Table(doomed, "one-word", 3, options={"timers": {"choose": 2, "clues": None}}).id for _ in range(TABLES)]
        due_at = dict(rows(select(SESSIONS.c.id, SESSIONS.c.due_at).where(SESSIONS.c.id.in_(ids))))
        time.sleep(min(due_at.values()) / 1000 - time.time())
        give_up = time.monotonic() + 1
        while not (leased := rows(select(LEASES.c.name).where(LEASES.c.name.in_(ids)))) and time.monotonic() < give_up:
            pass
        doomed.process.kill()
        killed_at = 1000 * time.time()
        timeouts = select(MOVES.c.session_id, MOVES.c.at).where(MOVES.c.session_id.in_(ids), MOVES.c.kind == "timeout")
        fired_at = eventually(lambda: len(found := dict(rows(timeouts))) == TABLES and found)
    late = {each: at - due_at[each] for each, at in fired_at.items() if at > killed_at}
    held = {name for (name,) in leased}
    return [ms for each, ms in late.items() if each in held], [ms for each, ms in late.items() if each not in held]


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos.takeover", description=__doc__)
    parser.add_argument("--database", choices=["postgresql", "sqlite"], default="postgresql")
    parser.add_argument("--kills", type=int, default=20)
    given = parser.parse_args()
    with ExitStack() as stack:
        if given.database == "sqlite":
            url = f"sqlite:///{stack.enter_context(tempfile.TemporaryDirectory())}/parlour.db"
        else:
            url = stack.enter_context(postgres.Cluster(durable=True)).new_database()
        Table(stack.enter_context(ForkedServer(url, rate_limits="off")), "one-word", 3)  # the survivor, warmed up
        kills = [one_kill(url) for _ in range(given.kills)]
    for name, column in zip(("leased by the killed node", "not yet leased"), zip(*kills, strict=True), strict=True):
        if late := [ms for each in column for ms in each]:
            print(f"{len(late)} deadlines {name}: late by {median(late):.0f} ms at the median, {max(late)} at worst")


if __name__ == "__main__":
    main()
