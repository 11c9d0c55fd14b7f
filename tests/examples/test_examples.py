import json
import os
import re
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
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


class FakeModel(BaseHTTPRequestHandler):
    """It is busy, then chats, then gives a clue of two words, and from then on plays by the rules."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        asked = self.server.asked
        asked.append({"path": self.path, "key": self.headers["Authorization"], **request})
        turn = json.loads(request["messages"][1]["content"])
        has_learnt = any("refused" in each["messages"][1]["content"] for each in asked) or self.server.polite
        move = {
            "choose": {"number": 3},
            "clues": {"words": ["1066", "1492" if has_learnt else "two words"]},
            "guess": {"word": "lantern"},
        }[turn["phase"]]
        text = (
            "Let me think."
            if len(asked) == 2
            else f"Here:\n```json\n{json.dumps({'type': turn['phase'], **move})}\n```"
        )
        body = json.dumps({"choices": [{"message": {"role": "assistant", "content": text}}]}).encode()
        self.send_response(429 if len(asked) == 1 else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def model():
    with HTTPServer(("127.0.0.1", 0), FakeModel) as fake:
        fake.asked, fake.polite = [], False
        url = f"http://127.0.0.1:{fake.server_port}/v1"
        fake.settings = {"OPENAI_BASE_URL": url, "OPENAI_MODEL": "tiny", "OPENAI_API_KEY": "not-a-key"}
        threading.Thread(target=fake.serve_forever, args=(0.01,), daemon=True).start()
        yield fake
        fake.shutdown()


def test_the_model_agent_rides_over_a_busy_endpoint_prose_and_a_broken_rule(sqlite_server, model):
    done = run(sys.executable, EXAMPLES / "llm_agent.py", sqlite_server.url, "one-word", **model.settings)
    scores = json.loads(done.stdout)
    assert scores["final"] and scores["rows"][0]["clues_given"] > 0
    assert {(each["path"], each["key"], each["model"]) for each in model.asked} == {
        ("/v1/chat/completions", "Bearer not-a-key", "tiny")
    }
    assert "no JSON object" in model.asked[2]["messages"][-1]["content"]


@pytest.mark.parametrize(("game", "example"), [("suit-quiz", "agent.py"), ("one-word", "llm_agent.py")])
def test_the_python_agents_play_in_a_match(sqlite_server, model, game, example):
    model.polite = True
    players = ["--player", f"examples/{example}:play", "--player", "skilled", "--player", "skilled"]
    command = ["match", game, "--games", "1", "--url", sqlite_server.url, "--json", *players]
    done = run_parlour(*command, cwd=ROOT, env=environment(**model.settings))
    assert done.returncode == 0, done.stdout + done.stderr
    standings = json.loads(done.stdout)
    agent = next(each for each in standings["players"] if each["bot"] is None)
    assert [agent[count] for count in ("played", "invalid_moves", "skipped_moves", "timeouts")] == [1, 0, 0, 0]


def test_the_model_agent_has_no_endpoint_of_its_own(sqlite_server):
    done = run(sys.executable, EXAMPLES / "llm_agent.py", sqlite_server.url, "suit-quiz", status=1)
    assert "Set OPENAI_BASE_URL" in done.stderr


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
