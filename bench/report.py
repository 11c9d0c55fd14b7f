"""The machine that a run was made on, and the run as text."""

import os
import platform
import re
import shutil
import sqlite3
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from statistics import median
from typing import Any

from bench.processes import ROOT, peer_versions
from tests.support import postgres

_BUSY_GENERATOR_PERCENT = 80
_BUSY_ELSEWHERE_PERCENT = 20
_COLUMNS = {
    "moves_a_second": "moves/s",
    "p50_ms": "p50 ms",
    "p99_ms": "p99 ms",
    "cpu_ms": "CPU ms a move",
    "postgres_cpu_ms": "+ PostgreSQL",
    "server_percent": "server %",
    "generator_percent": "generator %",
    "elsewhere_percent": "elsewhere %",
    "pushed_bytes_a_move": "B pushed a move",
}
_LOAD_COLUMNS = {
    "seconds": "seconds",
    "moves": "moves",
    "p50_ms": "p50 ms",
    "worst_ms": "worst ms",
    "peak_mb": "peak MB",
    "server_percent": "server %",
}
_VERDICTS = {True: "met", False: "MISSED", None: "not judged"}
_WITH_SPREAD = ("moves_a_second", "cpu_ms")
_NOT_PRINTED = ("moves", "games_begun")


def _output(program: str | Path | None, *arguments: str) -> str | None:
    if program is None or not shutil.which(program):
        return None
    return subprocess.run([program, *arguments], cwd=ROOT, capture_output=True, text=True).stdout.strip() or None


def _fsync_milliseconds() -> float:
    """Where the databases are kept. Next to nothing means that the folder is in memory, or that the disk caches."""
    times = []
    with tempfile.TemporaryFile(buffering=0) as file:
        for _ in range(50):
            file.write(bytes(4096))
            start = time.perf_counter()
            os.fsync(file.fileno())
            times.append(time.perf_counter() - start)
    return round(1000 * median(times), 3)


def _python_build() -> str:
    """Name the optimisations that the interpreter was built with, which are worth about a tenth of a move."""
    flags = sysconfig.get_config_var("CONFIG_ARGS") or ""
    used = [name for name, flag in (("PGO", "--enable-optimizations"), ("LTO", "--with-lto")) if flag in flags]
    return "+".join(used) or "plain"


def machine() -> dict[str, Any]:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    binaries = postgres.binaries()
    return {
        "cpu": model[1] if model else platform.machine(),
        "cores": len(os.sched_getaffinity(0)),
        "memory_gb": round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9, 1),
        "fsync_ms": _fsync_milliseconds(),
        "system": f"{platform.system()} {platform.release()}",
        "commit": _output("git", "describe", "--always", "--dirty"),
        "python": platform.python_version(),
        "python_build": _python_build(),
        **{name: version(name) for name in ("fastapi", "uvicorn")},
        "sqlite": sqlite3.sqlite_version,
        "postgres": _output(binaries and binaries / "postgres", "--version"),
        "node": _output("node", "--version"),
        **peer_versions(),
    }


def warnings(sides: dict[str, Any], loads: dict[str, Any]) -> list[str]:
    found = []
    medians = {name: {key: each["median"] for key, each in side["figures"].items()} for name, side in sides.items()}
    for name, shares in (medians | {name: load["figures"] for name, load in loads.items()}).items():
        if shares.get("generator_percent", 0) > _BUSY_GENERATOR_PERCENT:
            found.append(f"{name}: the load generator may have been the bottleneck")
        if shares.get("elsewhere_percent", 0) > _BUSY_ELSEWHERE_PERCENT:
            found.append(f"{name}: the machine was busy with other work")
    return found


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _ranged(values: dict[str, float]) -> str:
    middle, least, most = (_number(values[name]) for name in ("median", "least", "most"))
    return middle if least == most else f"{middle} ({least}-{most})"


def _table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _listed(facts: dict[str, Any]) -> str:
    return ", ".join(f"{key} {value}" for key, value in facts.items())


def _isolation_as_text(isolation: dict[str, Any], targets: Sequence[dict[str, Any]]) -> str:
    """A row for each load, with the targets' verdict on that load alone."""
    limits = {
        each["figure"]: each["limit"] for each in targets if each["side"] == "isolation" and each["met"] is not None
    }
    rows = [["load", *_LOAD_COLUMNS.values(), "", "the load got"]]
    for name, load in isolation["loads"].items():
        figures = load["figures"]
        met = all(figures[figure] <= limit for figure, limit in limits.items()) if limits else None
        got = {key: value if isinstance(value, str) else _number(value) for key, value in load["outcome"].items()}
        got |= {f"refused ({code})": _number(count) for code, count in load["refusals"].items()}
        rows.append([name, *(_number(figures[key]) for key in _LOAD_COLUMNS), _VERDICTS[met], _listed(got)])
    return f"Isolation: {_listed(isolation['method'])}\n\n{_table(rows)}"


def as_text(run: dict[str, Any]) -> str:
    rows, remarks = [["side", *_COLUMNS.values()]], []
    for name, side in run["sides"].items():
        figures = side["figures"]
        cells = {
            key: _ranged(each) if key in _WITH_SPREAD else _number(each["median"]) for key, each in figures.items()
        }
        if cells.keys() & _COLUMNS:
            rows.append([name, *(cells.get(key, "") for key in _COLUMNS)])
        if others := [f"{key} {_ranged(figures[key])}" for key in figures if key not in (*_COLUMNS, *_NOT_PRINTED)]:
            remarks.append(f"{name}: {', '.join(others)}")
    targets = [
        [each["scenario"], each["text"], _ranged(each), f"{each['bound']} {each['limit']}", _VERDICTS[each["met"]]]
        for each in run["targets"]
    ]
    parts = [
        "\n".join(_listed(run[part]) for part in ("machine", "method")),
        "Medians of the rounds, with the least and the most. Percentages are of one core." if run["sides"] else "",
        _table(rows) if len(rows) > 1 else "",
        "\n".join([*remarks, *run["notes"]]),
        "\n".join(f"Checked {name}: {side['checked']}." for name, side in run["sides"].items()),
        _isolation_as_text(run["isolation"], run["targets"]) if run["isolation"] else "",
        _table([["scenario", "figure", "measured", "target", ""], *targets]),
        "\n".join(f"Warning: {each}." for each in run["warnings"]),
    ]
    return "\n\n".join(filter(None, parts))
