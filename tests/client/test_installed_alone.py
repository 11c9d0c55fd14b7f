"""`clients/python` in a fresh environment, without the server."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.paths import ROOT

pytestmark = pytest.mark.spawns
PROJECT = Path(__file__).parent / "foreign_project"
UV = (sys.executable, "-m", "uv", "--quiet")


def run(*command, cwd, status=0):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=environment, timeout=300)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def install(folder, requirement):
    run(*UV, "venv", "--python", sys.executable, "venv", cwd=folder)
    options = ("--python", "venv", "--compile-bytecode", "--constraint", ROOT / "constraints.txt")
    run(*UV, "pip", "install", *options, requirement, cwd=folder)
    return folder / "venv" / "bin" / "python"


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    return install(tmp_path_factory.mktemp("alone"), ROOT / "clients" / "python")


def test_it_is_under_15_megabytes_with_its_dependencies(python):
    (site,) = python.parents[1].glob("lib/*/site-packages")
    assert (site / "httpx").is_dir() and not (site / "app").exists()
    assert sum(path.stat().st_size for path in site.rglob("*")) < 15_000_000


def test_it_plays_every_game_and_a_match_beside_a_foreign_app(python, sqlite_server):
    assert json.loads(run(python, "-B", "main.py", sqlite_server.url, cwd=PROJECT)) == {
        "app": "not Parlour",
        "ends": {"bowl-memory": "played", "one-word": "played", "suit-quiz": "played"},
        "match": 2,
    }


def test_a_type_checker_passes_a_program_and_finds_its_typo(python, tmp_path):
    project = shutil.copytree(PROJECT, tmp_path / "project")
    (project / "typo.py").write_text("from parlour_client import Client\n\nClient().seat('token').turn().dedline\n")
    mypy = (sys.executable, "-m", "mypy", "--strict", "--no-error-summary", "--python-executable", python)
    (error,) = run(*mypy, "main.py", "typo.py", cwd=project, status=1).splitlines()
    assert error.startswith('typo.py:3: error: "Turn" has no attribute "dedline"')


def test_it_installs_from_a_git_url(tmp_path):
    repository = tmp_path / "repository"
    shutil.copytree(ROOT / "clients" / "python", repository / "clients" / "python")
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
    for command in (("init",), ("add", "."), (*author, "commit", "--message", "The client")):
        run("git", *command, cwd=repository)
    python = install(tmp_path, f"git+{repository.as_uri()}#subdirectory=clients/python")
    assert str(tmp_path / "venv") in run(python, "-c", "import parlour_client; print(parlour_client)", cwd=tmp_path)
