"""The benchmark still runs. It needs no npm here, and nothing is asserted of its speed."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import postgres

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmark reads /proc")


def small_run(folder, *arguments):
    saved = folder / "run.json"
    command = [sys.executable, "-m", "bench", "--small", "--json", saved, *arguments]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(saved.read_text()), done.stdout


def test_a_small_run_plays_clones_checks_and_reports(tmp_path):
    run, printed = small_run(tmp_path, "--only", "stored", "--rounds", "1", "--seconds", "1")

    (none,), (stored,) = (run["sides"][name]["rounds"] for name in ("parlour_sqlite", "parlour_stored"))
    (target,) = run["targets"]
    assert target["median"] == stored["moves_a_second"] / none["moves_a_second"]
    assert target["met"] is None  # a small run is no evidence
    assert none["cpu_ms"] > 0
    assert none["pushed_bytes_a_move"] > 0
    assert run["machine"]["cores"] >= 1
    assert "30 finished sessions cloned" in printed
    assert printed.count("are in the log, and each reached four listeners") == 2


def test_lessons_start_and_are_followed(tmp_path):
    run, printed = small_run(tmp_path, "--only", "lessons", "--rounds", "1", "--seconds", "1")

    assert [target["median"] > 0 for target in run["targets"]] == [True] * 3
    assert "lessons of 12 everyone was seated" in printed


def test_every_load_of_isolation_does_its_work_beside_timed_moves(tmp_path):
    run, printed = small_run(tmp_path, "--only", "isolation")

    loads = run["isolation"]["loads"]
    for name, load in loads.items():
        assert 0 < load["figures"]["p50_ms"] <= load["figures"]["worst_ms"]
        assert load["figures"]["peak_mb"] > 0
        assert f"\n{name} " in printed
    assert {target["figure"]: (target["median"], target["met"]) for target in run["targets"]} == {
        figure: (max(load["figures"][figure] for load in loads.values()), None)
        for figure in ("p50_ms", "worst_ms", "peak_mb")
    }
    assert loads["drafts"]["outcome"] == {"drafts": 5, "classmate": "accepted"}
    assert isinstance(loads["webhooks"]["outcome"]["healthy_event_seconds"], float)
    assert list(loads["junk"]["refusals"]) == ["422 invalid_request"]
    assert loads["wrong_codes"]["outcome"]["qr_codes"] == "2 of 2"


@pytest.mark.skipif(not postgres.binaries(), reason=postgres.MISSING)
def test_two_nodes_share_the_games(tmp_path):
    run, printed = small_run(tmp_path, "--only", "nodes", "--rounds", "1", "--seconds", "1")

    (one,), (two,) = (run["sides"][name]["rounds"] for name in ("parlour_postgres", "two_nodes"))
    assert [target["median"] for target in run["targets"]] == [two["cpu_ms"] / one["cpu_ms"]]
    assert printed.count("are in the log, and each reached four listeners") == 2
