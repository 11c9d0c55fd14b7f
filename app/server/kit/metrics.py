"""Prometheus metrics."""

import os
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    disable_created_metrics,
    generate_latest,
    values,
)
from prometheus_client.multiprocess import MultiProcessCollector

_BOUNDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0)
_GAUGES = {
    "workers": "Processes that are serving.",
    "listeners": "Open streams and long polls.",
    "listened_sessions": "Sessions with a listener, counted in each process that has one.",
    "queued_moves": "Changes that wait for the writer.",
}


class Metrics:
    """One process's metrics. Workers that share a `folder` keep them there, and any can give the total."""

    def __init__(self, folder: Path | None = None) -> None:
        self.read_gauges: Callable[[], dict[str, int]] = dict
        self._registry = CollectorRegistry()
        own: CollectorRegistry | None = self._registry
        disable_created_metrics()
        if folder is not None:  # the library's multiprocess mode, which it would otherwise choose as it is imported
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(folder)
            values.ValueClass, own = values.get_value_class(), None
            MultiProcessCollector(self._registry)
        requests = Counter("parlour_requests", "Requests answered.", ("method", "route", "status"), registry=own)
        seconds = Histogram(
            "parlour_request_seconds", "Time to the reply.", ("method", "route"), buckets=_BOUNDS, registry=own
        )
        self._series = cache(lambda *labels: (requests.labels(*labels), seconds.labels(*labels[:2])))
        self._cpu = Counter("parlour_cpu_seconds", "CPU time of the workers.", registry=own)
        self._cpu_counted = 0.0
        self._gauges = {
            name: Gauge(f"parlour_{name}", meaning, registry=own, multiprocess_mode="livesum")
            for name, meaning in _GAUGES.items()
        }

    def count(self, method: str, route: str, status: int, seconds: float) -> None:
        try:
            requests, timings = self._series(method, route, status)
        except OSError:  # a full folder must not fail the request
            return
        requests.inc()
        timings.observe(seconds)

    async def refresh(self) -> None:
        """Bring this process's gauges and CPU time up to date."""
        for name, value in {"workers": 1, **self.read_gauges()}.items():
            self._gauges[name].set(value)
        counted, self._cpu_counted = self._cpu_counted, time.process_time()
        self._cpu.inc(self._cpu_counted - counted)

    async def exposition(self) -> bytes:
        await self.refresh()
        return generate_latest(self._registry)
