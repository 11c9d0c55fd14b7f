"""The JavaScript SDK as a user installs it, against a real server. The scenarios are in node/."""

import json
import os
import re
import shutil
import subprocess
import time

import pytest

from app.server import main
from scripts.write_sdk_types import TARGET, sdk_types
from tests.support.paths import ROOT
from tests.support.servers import ManualClock, ThreadServer

SDK = ROOT / "clients" / "javascript"
INSTALL = ("npm", "install", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund")


def run(*command, cwd, **variables):
    done = subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=os.environ | variables, timeout=240)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_program(page, index, project, server):
    program = re.findall(r"```js\n(.*?)```", page.read_text("utf-8"), re.DOTALL)[index]
    (project / "manual.js").write_text(program.replace("http://127.0.0.1:8000", server.url))
    return run("node", "manual.js", cwd=project)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    if not shutil.which("npm"):
        pytest.skip("needs npm")
    folder = shutil.copytree(ROOT / "tests" / "javascript" / "node", tmp_path_factory.mktemp("sdk") / "project")
    packed = run("npm", "pack", "--silent", SDK, cwd=folder).strip()
    run(*INSTALL, f"./{packed}", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def server_hours_ahead(tmp_path_factory):
    database = f"sqlite:///{tmp_path_factory.mktemp('database')}/parlour.db"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(main, "HEARTBEAT_SECONDS", 0.3)
        with ThreadServer(database, clock=ManualClock(int(time.time() + 7200) * 1000), rate_limits="off") as running:
            yield running


@pytest.mark.parametrize("flags", [(), ("--import", "./react-native.js")], ids=["node", "as-react-native"])
def test_the_scenarios_pass(project, server_hours_ahead, flags):
    report = run("node", "--test-reporter=tap", *flags, "all.js", cwd=project, PARLOUR_URL=server_hours_ahead.url)
    counts = dict(re.findall(r"^# (tests|pass) (\d+)$", report, re.MULTILINE))
    assert counts["pass"] == counts["tests"] != "0"


def test_the_manuals_program_plays_a_game(project, server_hours_ahead):
    assert 0 <= int(run_program(SDK / "README.md", 0, project, server_hours_ahead)) <= 13


def test_the_manuals_second_program_hosts_a_lesson(project, server_hours_ahead):
    assert run_program(SDK / "README.md", 1, project, server_hours_ahead) == "6 tables\nPupil 1 has 80\n"


def test_turns_narrow_and_actions_are_typed(project):
    flags = ("--strict", "--noEmit", "--module", "nodenext", "--target", "es2022")
    run("node_modules/.bin/tsc", *flags, "types.ts", cwd=project)


def test_it_installs_from_a_path_and_brings_nothing_else(project):
    other = project.parent / "other"
    other.mkdir()
    (other / "package.json").write_text("{}")
    run(*INSTALL, "--install-links", SDK, cwd=other)
    assert [each.name for each in other.glob("node_modules/[!.]*")] == ["parlour-client"]
    names = run("node", "-e", "import('parlour-client').then((sdk) => console.log(...Object.keys(sdk)))", cwd=other)
    assert names.split() == ["Client", "Lesson", "ParlourError", "Seat"]


def test_the_committed_types_are_those_of_the_contract():
    contract = json.loads((ROOT / "openapi" / "openapi.json").read_text("utf-8"))
    assert TARGET.read_text("utf-8") == sdk_types(contract), "run `make openapi`"
