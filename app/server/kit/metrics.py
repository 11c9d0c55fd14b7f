"""Prometheus metrics. A request adds to plain numbers; the client library is used only when they are read."""

import os
import time
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

import msgspec
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

SHARE_SECONDS = 1
_GONE_SECONDS = 5
_BOUNDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0)
_GAUGES = {
    "workers": "Processes that are serving.",
    "listeners": "Open streams and long polls.",
    "listened_sessions": "Sessions with a listener, counted in each process that has one.",
    "queued_moves": "Changes that wait for the writer.",
}
Series = tuple[str, str, int]  # method, route and status


class _Snapshot(msgspec.Struct):
    """One process's numbers. A tally is a count for each bound, one for the rest, and the sum of the seconds."""

    at: float
    tallies: list[tuple[Series, list[float]]]
    gauges: dict[str, int]
    cpu_seconds: float


class Metrics:
    """With several workers, each leaves its numbers in one `folder`, and any of them can give the total."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self.read_gauges: Callable[[], dict[str, int]] = dict
        self._name = f"{os.getpid()}-{time.time_ns()}"
        self._tallies: defaultdict[Series, list[float]] = defaultdict(lambda: [0] * (len(_BOUNDS) + 2))

    def count(self, series: Series, seconds: float) -> None:
        tally = self._tallies[series]
        tally[bisect_left(_BOUNDS, seconds)] += 1
        tally[-1] += seconds

    def _snapshot(self) -> _Snapshot:
        gauges = {"workers": 1, **self.read_gauges()}
        return _Snapshot(time.time(), list(self._tallies.items()), gauges, time.process_time())

    async def share(self) -> None:
        assert self.folder is not None
        with suppress(OSError):  # a full disk leaves the last numbers standing
            draft = self.folder / f"{self._name}.new"
            draft.write_bytes(msgspec.json.encode(self._snapshot()))
            draft.replace(draft.with_suffix(".json"))

    async def exposition(self) -> bytes:
        if self.folder is None:
            return generate_latest(_Totals([self._snapshot()]))
        # Our own numbers go through the folder too, so that no other worker can later report less.
        await self.share()
        files = self.folder.glob("*.json")
        return generate_latest(_Totals([msgspec.json.decode(each.read_bytes(), type=_Snapshot) for each in files]))


def _add(total: list[float] | None, tally: list[float]) -> list[float]:
    return tally if total is None else [a + b for a, b in zip(total, tally, strict=True)]


class _Totals(Collector):
    """A worker that has gone keeps its counts, and loses its gauges."""

    def __init__(self, snapshots: list[_Snapshot]) -> None:
        self._snapshots = snapshots

    def collect(self) -> Iterator[Metric]:
        counts: Counter[Series] = Counter()
        timings: dict[tuple[str, str], list[float]] = {}
        for snapshot in self._snapshots:
            for series, tally in snapshot.tallies:
                counts[series] += round(sum(tally[:-1]))
                timings[series[:2]] = _add(timings.get(series[:2]), tally)

        requests = CounterMetricFamily("parlour_requests", "Requests answered.", labels=("method", "route", "status"))
        for (method, route, status), count in sorted(counts.items()):
            requests.add_metric((method, route, str(status)), count)
        yield requests

        seconds = HistogramMetricFamily("parlour_request_seconds", "Time to the reply.", labels=("method", "route"))
        for labels, tally in sorted(timings.items()):
            buckets = zip([*map(str, _BOUNDS), "+Inf"], accumulate(tally[:-1]), strict=True)
            seconds.add_metric(labels, list(buckets), tally[-1])
        yield seconds

        cpu = sum(each.cpu_seconds for each in self._snapshots)
        yield CounterMetricFamily("parlour_cpu_seconds", "CPU time of the workers.", value=cpu)
        present = [each for each in self._snapshots if each.at > time.time() - _GONE_SECONDS]
        for name, meaning in _GAUGES.items():
            yield GaugeMetricFamily(f"parlour_{name}", meaning, value=sum(each.gauges[name] for each in present))
