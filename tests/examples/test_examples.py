import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from app.games.registry import GAMES
from app.server.replays.verifying import verify
from tests.support.forks import run_parlour

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"


def environment(**variables):
    return {
        name: value for name, value in os.environ.items() if not name.startswith(("OPENAI_", "PARLOUR_"))
    } | variables


def run(*command, status=0, cwd=ROOT, **variables):
    done = subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=environment(**variables), timeout=300)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def needs(*programs):
    return pytest.mark.skipif(not all(map(shutil.which, programs)), reason=f"needs {' and '.join(programs)}")


@needs("curl", "jq")
def test_the_curl_script_plays_a_game_and_shows_a_refusal(sqlite_server):
    done = run(EXAMPLES / "play_with_curl.sh", sqlite_server.url, PARLOUR_KEY=sqlite_server.new_key())
    assert re.search(r"\d\. Me: \d matches", done.stderr)
    assert verify(json.loads(done.stdout)).replay.end_reason == "played"
    refused = run(EXAMPLES / "play_with_curl.sh", sqlite_server.url, status=1, PARLOUR_KEY="wrong")
    assert "unauthenticated" in refused.stderr


def test_the_python_agent_is_short_and_plays_a_game(sqlite_server):
    assert len((EXAMPLES / "agent.py").read_text().splitlines()) < 20
    rows = run(sys.executable, EXAMPLES / "agent.py", sqlite_server.url).stdout
    assert sorted(re.findall(r"name='(\w+)'.* matches=\d", rows)) == ["Bot", "Me"]


def test_the_python_agent_plays_in_a_match(sqlite_server):
    players = ["--player", "examples/agent.py:play", "--player", "skilled"]
    done = run_parlour("match", "suit-quiz", "--games", "1", "--url", sqlite_server.url, "--json", *players, cwd=ROOT)
    assert done.returncode == 0, done.stdout + done.stderr
    agent = next(each for each in json.loads(done.stdout)["players"] if each["bot"] is None)
    assert [agent[count] for count in ("played", "invalid_moves", "skipped_moves", "timeouts")] == [1, 0, 0, 0]


@needs("node", "npm")
def test_the_typescript_program_compiles_against_the_contract_without_a_cast_and_plays(sqlite_server, tmp_path):
    folder = tmp_path / "examples" / "typescript"
    shutil.copytree(EXAMPLES / "typescript", folder, ignore=shutil.ignore_patterns("node_modules", "dist"))
    shutil.copytree(ROOT / "openapi", tmp_path / "openapi")
    source = (folder / "play.ts").read_text()
    assert not re.search(r"\bas\b|\bany\b|@ts-|[\w\])]!", re.sub(r'"[^"\n]*"|// [^@\n]*', "", source))
    # The compiler fails on one of these that is not an error, so the types cannot have decayed to `any`.
    (folder / "play.ts").write_text(f"""{source}
// @ts-expect-error
const secret = (view: Schemas["OneWordView"]) => view.kind === "guess" && view.word;
// @ts-expect-error
const otherGames: Schemas["OneWordAction"] = {{ type: "swap", position: 1 }};
// @ts-expect-error
const otherOptions: Schemas["SessionCreate"] = {{ game: "one-word", options: {{ pace: "together" }} }};
const clues = (replay: Schemas["Replay"]): string[] =>
  replay.game === "one-word" ? replay.moves.flatMap((m) => (m.action?.type === "clues" ? m.action.words : [])) : [];
""")
    run("npm", "install", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund", cwd=folder)
    run("npm", "run", "build", cwd=folder)
    lines = run("npm", "start", "--silent", sqlite_server.url, cwd=folder).stdout.splitlines()
    assert [line.split(":")[0] for line in lines] == ["bowl-memory", "one-word", "suit-quiz"]
    assert lines[0].startswith("bowl-memory: Me ")  # it forgets nothing


def test_the_demo_tells_every_game_and_needs_nothing_of_the_users(tmp_path):
    command = (sys.executable, "-m", "app", "demo", "--language", "es", "--seed", "[/bold]")
    told = run(*command, cwd=tmp_path, PARLOUR_ACCESS="keys", COLUMNS="100").stdout
    assert all(game.title in told for game in GAMES)
    assert told.count("The replay verifies") == told.count("│ player │") == len(GAMES)
    for words in ("Ana notes “", "The word is ", "Team: ", "Bruno answers “", " de ", "The seed was [/bold]."):
        assert words in told
    assert not list(tmp_path.iterdir())
