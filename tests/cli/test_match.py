"""`parlour match`, as a user runs it."""

import json
import re
import signal
import subprocess
import sys

import pytest

from app.cli.errors import CommandError
from app.cli.main import cli
from app.server.kit.clock import Clock
from tests.server.matches.batch import faults, row
from tests.support.forks import Forked
from tests.support.paths import ROOT
from tests.support.servers import ThreadServer, eventually
from tests.support.table import bearer, ok

AGENTS = """
import asyncio, os, random, signal, time

def play(turn):
    print("thinking")
    if turn.phase == "question":
        return {"type": "answer", "option": random.randrange(len(turn.view.question.options))}
    return {"type": "swap", "position": random.randrange(5)} if turn.phase == "cards" else {"type": "ready"}

async def unlucky(turn):
    number = turn.view.question.number if turn.phase == "question" else 0
    if number == 1:
        raise KeyError("no such word")
    if number == 2:
        return "banana"
    if number == 3:
        await asyncio.sleep(600)
    if number == 5:
        os._exit(7)
    return play(turn)

def learns(turn, refusal=None):
    if "Question 1 of 5" in turn.text and "action.option" not in (refusal or ""):
        return {"type": "stand"} if refusal is None else {"type": "answer", "option": 7}
    if "Question 2 of 5" in turn.text:
        return {"type": "stand"}
    return play(turn)

def stuck(turn):
    signal.signal(signal.SIGALRM, signal.SIG_IGN)
    time.sleep(600)
"""


@pytest.fixture(autouse=True)
def _in_a_folder_with_agents(tmp_path, monkeypatch):
    (tmp_path / "agents.py").write_text(AGENTS)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def keyed(tmp_path_factory):
    with ThreadServer(f"sqlite:///{tmp_path_factory.mktemp('db')}/parlour.db", clock=Clock(), access="keys") as server:
        server.key = server.new_key()
        yield server


@pytest.fixture
def match(keyed, capfd):
    """Runs the command in this process, against a server, and gives what it printed."""
    handler = signal.getsignal(signal.SIGTERM)

    def run(arguments, key=keyed.key):
        cli(["match", *arguments.split(), "--url", keyed.url, *(["--key", key] if key else [])], standalone_mode=False)
        return capfd.readouterr()

    yield run
    signal.signal(signal.SIGTERM, handler)


def test_its_own_server_and_another_print_the_same_bytes(match, tmp_path):
    arguments = (
        "suit-quiz --games 6 --seed 7 --player skilled --player agents.py:play --language es --parallel 2 --json"
    )
    command = [sys.executable, "-m", "app", "match", *arguments.split(), "--export", "moves.jsonl"]
    own = subprocess.run(command, capture_output=True, text=True, timeout=300, check=True)
    assert own.stdout == match(arguments).out
    standings = json.loads(own.stdout)
    assert (standings["language"], row(standings, "agents.py:play")["played"]) == ("es", 6)
    assert "6/6" in own.stderr
    moves = [json.loads(line) for line in (tmp_path / "moves.jsonl").read_text().splitlines()]
    assert sum(move["type"] == "end" for move in moves) == 6


def test_an_agent_that_crashes_babbles_hangs_and_dies_is_named_and_the_game_finishes(match):
    printed = match("suit-quiz --games 1 --player skilled --player Bo=agents:unlucky --move-limit 2 --json")
    for what in (
        "crashed with KeyError: 'no such word' (agents.py, line 13)",
        "returned 'banana'",
        "gave no move within 2 s",
        "crashed: its process ended with status 7",
    ):
        assert f"parlour: Bo, in game 1 (question): {what}" in printed.err
    standings = json.loads(printed.out)
    counts = faults(standings, "Bo")
    assert (standings["finished"], counts["invalid_moves"]) == (1, 1)
    assert counts["timeouts"] >= 1  # on a busy machine, a new process can take longer than the limit to start
    assert counts["skipped_moves"] >= 2


def test_an_agent_that_takes_a_refusal_gets_three_tries(match):
    standings = json.loads(match("suit-quiz --games 1 --player Bo=agents.py:learns --json").out)
    assert faults(standings, "Bo") == {"invalid_moves": 2 + 3, "skipped_moves": 1}


def test_the_table_shows_each_role_and_the_doubt_in_a_rating(match):
    arguments = "suit-quiz --games 8 --seed 1 --player skilled --player random"
    skilled = row(json.loads(match(f"{arguments} --json").out), "skilled")
    overall, roles = (line for line in match(arguments).out.splitlines() if line.startswith("skilled"))
    assert f"{skilled['rating']['mu']:.1f} ± {2 * skilled['rating']['sigma']:.1f}" in overall
    correct, accuracy = (each["score"] for each in skilled["roles"])
    assert f"{correct['mean']:.2f} ± {correct['high'] - correct['mean']:.2f}" in roles
    assert f"{accuracy['mean']:.0%} ({accuracy['low'] * 100:.0f}-{accuracy['high'] * 100:.0f})" in roles


def test_the_table_says_who_forfeited(match):
    printed = match(
        "bowl-memory --games 3 --seed 1 --player skilled --player random --player agents.py:stuck --move-limit 0.2"
    )
    assert "seed 1: 2 finished, 1 aborted" in printed.out
    assert "agents.py:stuck forfeited in game 1, after 3 timeouts in a row." in printed.out
    assert "2-0-0" in next(line for line in printed.out.splitlines() if line.startswith("skilled"))


def test_an_option_can_upload_a_pack(match, tmp_path):
    pack = {"kind": "words", "language": "en", "title": "Mine", "words": [f"word{n}" for n in range(65)]}
    (tmp_path / "pack.json").write_text(json.dumps(pack))
    options = "--option words=@pack.json --option ask_another=true --export moves.jsonl --export-views"
    match(f"one-word --games 1 {'--player skilled ' * 3} {options}")
    moves = [json.loads(line) for line in (tmp_path / "moves.jsonl").read_text().splitlines()]
    asked = next(move for move in moves if move["action"]["type"] == "ask_another")
    assert asked["view"]["word"] in pack["words"]


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ("one-word --player skilled", "one-word needs 3 to 12 players, and you gave 1"),
        ("chess", "There is no game 'chess'. The games are"),
        ("suit-quiz --player agents.py", r"'agents.py' is not a player of suit-quiz.*\(random, skilled\)"),
        ("suit-quiz --player agents.py:nope", "Cannot load the agent agents.py:nope: AttributeError"),
        ("suit-quiz --player skilled --option swaps", "takes NAME=VALUE"),
        ("suit-quiz --player skilled --option swaps=99", "options.swaps: Input should be less than"),
        ("suit-quiz --player skilled --export no/folder.jsonl", "no/folder.jsonl: No such file"),
    ],
)
def test_a_mistake_gets_one_clear_line(match, arguments, says):
    with pytest.raises(CommandError, match=says):
        match(arguments)


def test_a_missing_key_is_named(match):
    with pytest.raises(CommandError, match=r"needs an API key.*--key"):
        match("suit-quiz --player skilled", key=None)


def test_the_examples_in_the_manual_run(match, keyed, tmp_path, capfd):
    manual = (ROOT / "docs/building/matches.md").read_text()
    agent, program = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    (tmp_path / "my_agent.py").write_text(agent)
    arguments = re.search(r"```sh\nparlour match (.*)", manual)[1]
    standings = json.loads(match(f"{arguments} --games 1 --json").out)
    assert (standings["finished"], faults(standings, "my_agent.py:play")) == (1, {})

    program = program.replace('"http://127.0.0.1:8000"', f"{keyed.url!r}, {keyed.key!r}")
    exec(program.replace("from my_agent import play", agent), {})
    assert capfd.readouterr().out.startswith("mean=")


def test_ending_the_command_deletes_its_match(keyed):
    key = keyed.new_key()
    arguments = f"match suit-quiz --player agents.py:stuck --url {keyed.url} --key {key}"
    command = Forked(arguments.split())

    def statuses():
        return [each["status"] for each in ok(keyed.http.get("/v1/matches", headers=bearer(key)))["items"]]

    try:
        eventually(lambda: statuses() == ["playing"], 120)
    finally:
        command.terminate()
    assert (command.wait(60), statuses()) == (128 + signal.SIGTERM, [])
