"""The benchmark still runs. It needs no npm here, and nothing is asserted of its speed."""

import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="the benchmark reads /proc")
def test_a_small_run_plays_clones_checks_and_reports(tmp_path):
    saved = tmp_path / "run.json"
    arguments = ["--small", "--only", "stored", "--rounds", "1", "--seconds", "1", "--json", saved]
    done = subprocess.run(
        [sys.executable, "-m", "bench", *arguments], cwd=Path(__file__).parents[2], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr

    run = json.loads(saved.read_text())
    (none,), (stored,) = (run["sides"][name]["rounds"] for name in ("parlour_sqlite", "parlour_stored"))
    (target,) = run["targets"]
    assert target["median"] == stored["moves_a_second"] / none["moves_a_second"]
    assert target["met"] is None  # a small run is no evidence
    assert none["cpu_ms"] > 0
    assert none["pushed_bytes_a_move"] > 0
    assert run["machine"]["cores"] >= 1
    assert "30 finished sessions cloned" in done.stdout
    assert done.stdout.count("are in the log, and each reached four listeners") == 2
