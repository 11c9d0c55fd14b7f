"""Both promises, shown with an earlier release itself. `make promises` installs that release, and runs this file."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import lowest_number
import pytest

from app.games.registry import BUILT_IN
from app.server.replays.verifying import verify
from tests.release.carrying_on import carry_on
from tests.release.outside import outside_systems
from tests.release.remote import Checkout, RemoteServer
from tests.release.storing import store
from tests.server.lti.conftest import ON_LOOPBACK
from tests.support.paths import ROOT
from tests.support.servers import ManualClock, ThreadServer
from tests.support.table import Table, ok

FOLDER = Path(os.environ["RELEASE_FOLDER"]).resolve()
RELEASE = Checkout(FOLDER, FOLDER / ".venv/bin/python")
# The release's own tests of what its users ran against a server, wherever it keeps them.
PROGRAMS = {
    "client": ["tests/client/test_client.py", "tests/client/test_docs.py", "tests/client/test_lessons.py"],
    "examples": ["tests/examples", "tests/classroom/test_example.py", "tests/javascript/test_sdk.py"],
    "command": ["tests/matches/test_command.py", "tests/cli/test_match.py", "tests/release/test_readme.py"],
}
LEFT_OUT = (
    # It has the release verify this server's replay, which the release may decline. The script is run below instead.
    "test_the_curl_script_plays_a_game_and_shows_a_refusal",
    # It patches the heartbeat of a server in its own process. Its twin for React Native runs the same scenarios.
    "test_the_scenarios_pass[node]",
)


def verdict_of_the_release(table):
    command = [RELEASE.python, "-m", "app", "verify", "-"]
    done = subprocess.run(
        command, cwd=FOLDER, input=json.dumps(ok(table.get("replay"))), capture_output=True, text=True
    )
    return done.stdout + done.stderr


@pytest.mark.parametrize("programs", PROGRAMS)
def test_its_programs_work_with_this_server(programs):
    files = [each for each in PROGRAMS[programs] if (FOLDER / each).exists()]
    assert files
    runner = [RELEASE.python, Path(__file__).with_name("run_old_tests.py"), ROOT, sys.executable]
    options = ["-q", "--tb=short", "--disable-plugin-autoload", "-k", f"not ({' or '.join(LEFT_OUT)})"]
    assert subprocess.run([*runner, *options, *files], cwd=FOLDER, env=os.environ | {"NO_SKIPS": "1"}).returncode == 0


def test_its_curl_script_plays_on_this_server(sqlite_server):
    replay = subprocess.check_output([FOLDER / "examples/play_with_curl.sh", sqlite_server.url])
    assert verify(json.loads(replay)).replay.end_reason == "played"


def test_its_example_agent_runs_on_this_package(sqlite_server, tmp_path):
    printed = subprocess.check_output([sys.executable, FOLDER / "examples/agent.py", sqlite_server.url], cwd=tmp_path)
    assert b"Me" in printed and b"Bot" in printed


@pytest.mark.parametrize("game", BUILT_IN, ids=lambda game: game.id)
def test_it_verifies_a_new_replay_or_says_that_it_lacks_the_rules(sqlite_server, game):
    (table := Table(sqlite_server, game.id, 3)).play()
    assert re.match(r"Verified|parlour: Cannot verify -: this release does not have", verdict_of_the_release(table))


def test_this_server_carries_on_where_it_was_killed(new_database):
    url = new_database(tables=False)
    with outside_systems() as outside:
        with RemoteServer(RELEASE, url, with_example=True, **ON_LOOPBACK) as old:
            outside.turn_to(old)
            kept = store(old, outside)
            old.process.kill()
        games, clock = (*BUILT_IN, lowest_number.GAME), ManualClock(kept["now"])
        with ThreadServer(url, clock=clock, games=games, **ON_LOOPBACK) as server:
            carry_on(server, kept, outside)
            tables = [Table.existing(server, each["id"], each["tokens"]) for each in kept["sessions"]]
            for table in {table.turn()["game"]: table for table in reversed(tables)}.values():  # the first of each game
                if table.turn()["game"] != lowest_number.GAME.id:  # the release's command has no plug-in installed
                    assert verdict_of_the_release(table).startswith("Verified")
