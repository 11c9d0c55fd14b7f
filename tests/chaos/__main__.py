"""Kill, freeze and lock out servers under load, then prove that no move was lost or doubled. A finding exits with 1."""

import argparse
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack

from tests.chaos.run import Plan, judge, run
from tests.chaos.stalls import KINDS, kinds_for
from tests.support import postgres


def _arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos", description=__doc__)
    parser.add_argument("--database", choices=["postgresql", "sqlite"], default="postgresql")
    parser.add_argument("--kills", type=int, default=100, help="servers to kill (100)")
    parser.add_argument("--stalls", type=int, help="freezes and locks, spread among the kills (one for two kills)")
    parser.add_argument("--stall-kinds", nargs="+", choices=KINDS, metavar="KIND", help=f"of {', '.join(KINDS)} (all)")
    parser.add_argument("--stall-seconds", type=float, help="how long each lasts (from 0.03 to 18)")
    parser.add_argument("--minutes", type=float, default=60, help="stop the faults after this long (60)")
    parser.add_argument("--tables", type=int, default=8, help="games that are played at once (8)")
    parser.add_argument("--lessons", type=int, default=2, help="lessons that are played at once, besides (2)")
    parser.add_argument("--seed", type=int, default=1, help="fixes the deals and the schedule of faults (1)")
    parser.add_argument("--unsafe-commits", action="store_true", help="set synchronous_commit=off, which should fail")
    given = parser.parse_args()
    if given.kills < 1 or given.tables < 1 or given.lessons < 0:
        parser.error("--kills and --tables must be 1 or more, and --lessons 0 or more")
    if given.database == "sqlite" and given.unsafe_commits:
        parser.error("--unsafe-commits needs PostgreSQL")
    if given.database == "postgresql" and postgres.binaries() is None:
        parser.error(f"{postgres.MISSING}. Install them, or pass --database sqlite.")
    possible = kinds_for(given.database, given.lessons)
    given.stall_kinds = given.stall_kinds or possible
    given.stalls = given.kills // 2 if given.stalls is None else given.stalls
    if not set(given.stall_kinds) <= set(possible):
        parser.error(f"with this database and these lessons, --stall-kinds may be {', '.join(possible)}")
    if given.stalls < 0 or not (given.stall_seconds is None or 0.01 <= given.stall_seconds <= 45):
        parser.error("--stalls must be 0 or more, and --stall-seconds from 0.01 to 45")
    return given


def main():
    given = _arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped too
    began = time.monotonic()
    with ExitStack() as stack:
        if given.database == "sqlite":
            cluster, url = None, f"sqlite:///{stack.enter_context(tempfile.TemporaryDirectory())}/parlour.db"
        else:
            cluster = stack.enter_context(postgres.Cluster(durable=True))
            url = cluster.new_database() + ("?options=-csynchronous_commit%3Doff" if given.unsafe_commits else "")
        records = run(url, cluster, Plan(*(getattr(given, name) for name in Plan._fields)), _progress)
        findings, figures = judge(url, records)

    print(f"{given.database}, seed {given.seed}, {time.monotonic() - began:.0f} s")
    for name, count in sorted(figures.items()):
        print(f"{count:>9,}  {name}")
    _print_stalls(records.stalls)
    for finding in findings[:50]:
        print(f"{finding.kind}: {finding.detail}")
    kinds = dict(Counter(finding.kind for finding in findings))
    print(f"FAILED: {kinds}" if findings else "Every acknowledged move is stored once, and every turn was true.")
    return 1 if findings else 0


def _print_stalls(stalls):
    row = "{:<20}{:>7}{:>13}{:>11}{:>18}{:>14}{:>12}".format
    if stalls:
        print(
            "\n" + row("stall", "count", "under 0.1 s", "over 15 s", "requests held up", "refused: 503", "lock waits")
        )
    for kind in KINDS:
        if alike := [each for each in stalls if each.kind == kind]:
            lengths = sum(each.seconds < 0.1 for each in alike), sum(each.seconds > 15 for each in alike)
            requests = sum(each.held_up for each in alike), sum(each.refused for each in alike)
            print(row(kind, len(alike), *lengths, *requests, sum(each.lock_waits or 0 for each in alike) or "-"))


def _progress(line):
    print(line, file=sys.stderr, flush=True)


if __name__ == "__main__":
    sys.exit(main())
