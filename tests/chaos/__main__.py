"""Kill servers under load, then prove that no move was lost or doubled. Exits with 1 on any finding."""

import argparse
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack

from tests.chaos.run import judge, run
from tests.support import postgres


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos", description=__doc__)
    parser.add_argument("--database", choices=["postgresql", "sqlite"], default="postgresql")
    parser.add_argument("--kills", type=int, default=100, help="servers to kill (100)")
    parser.add_argument("--minutes", type=float, default=60, help="stop killing after this long (60)")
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

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped too
    began = time.monotonic()
    with ExitStack() as stack:
        if given.database == "sqlite":
            cluster, url = None, f"sqlite:///{stack.enter_context(tempfile.TemporaryDirectory())}/parlour.db"
        else:
            cluster = stack.enter_context(postgres.Cluster(durable=True))
            url = cluster.new_database() + ("?options=-csynchronous_commit%3Doff" if given.unsafe_commits else "")
        bounds = {"kills": given.kills, "minutes": given.minutes, "tables": given.tables, "lessons": given.lessons}
        records = run(url, cluster, **bounds, seed=given.seed, report=_progress)
        findings, figures = judge(url, records)

    print(f"{given.database}, seed {given.seed}, {time.monotonic() - began:.0f} s")
    for name, count in sorted(figures.items()):
        print(f"{count:>9,}  {name}")
    for finding in findings[:50]:
        print(f"{finding.kind}: {finding.detail}")
    kinds = dict(Counter(finding.kind for finding in findings))
    print(f"FAILED: {kinds}" if findings else "Every acknowledged move is stored once, and every log replays.")
    return 1 if findings else 0


def _progress(line):
    print(line, file=sys.stderr, flush=True)


if __name__ == "__main__":
    sys.exit(main())
