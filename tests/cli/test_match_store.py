"""Interrupting and killing `parlour match`, going on from `--store`, and `parlour cross-play`."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from app.cli.errors import CommandError
from app.cli.main import cli
from app.cli.match_store import locked
from app.server.kit.clock import Clock
from tests.server.matches.batch import faults, row
from tests.support.servers import ThreadServer, eventually

# With STALL_AT, it stops in that game's third question, and says so in a file.
AGENTS = """
import os, pathlib, random, time
from app.content import builtin

games = []

def play(turn):
    if turn.session_id not in games:
        games.append(turn.session_id)
    if turn.phase != "question":
        return {"type": "swap", "position": random.randrange(5)} if turn.phase == "cards" else {"type": "ready"}
    if turn.view.question.number == 3 and str(len(games)) == os.environ.get("STALL_AT"):
        pathlib.Path("stalled").touch()
        time.sleep(5)
    return {"type": "answer", "option": random.randrange(5)}  # one in five is refused

def code(turn):
    words = builtin.words("en").words
    if turn.phase == "clues":
        first = words.index(turn.view.word) + 100_000 * int(turn.you.player_id[1:])
        return {"type": "clues", "words": [str(first), str(first + 10_000)]}
    if turn.phase == "choose":
        return {"type": "choose", "number": 1}
    signs = [int(clue.word) % 10_000 for clue in turn.view.clues if len(clue.word) == 6 and clue.word.isdigit()]
    return {"type": "guess", "word": words[signs[0]]} if signs else {"type": "pass"}
"""
MATCH = "match suit-quiz --games 4 --seed 3 --player Mine=agents.py:play --player skilled --json"


@pytest.fixture(autouse=True)
def _in_a_folder_with_agents(tmp_path, monkeypatch):
    (tmp_path / "agents.py").write_text(AGENTS)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    database = f"sqlite:///{tmp_path_factory.mktemp('db')}/parlour.db"
    with ThreadServer(database, clock=Clock(), rate_limits="off") as server:
        yield server.url


@pytest.fixture
def parlour(capfd):
    def run(arguments):
        cli(arguments.split(), standalone_mode=False)
        return capfd.readouterr().out

    return run


def exported(name):
    lines = [json.loads(line) for line in Path(name).read_text().splitlines()]
    return [{key: value for key, value in line.items() if key not in ("session_id", "at")} for line in lines]


def stopped(arguments, number, games_done):
    """Run the command as a terminal does, and signal its process group in the middle of the next game."""
    Path("stalled").unlink(missing_ok=True)
    command = [sys.executable, "-m", "app", *arguments.split(), "--export", "moves.jsonl"]
    environment, pipe = os.environ | {"STALL_AT": str(games_done + 1)}, subprocess.PIPE
    with subprocess.Popen(command, env=environment, stdout=pipe, stderr=pipe, text=True, process_group=0) as process:
        try:
            eventually(lambda: Path("stalled").exists(), 200)
            eventually(lambda: Path("moves.jsonl").read_text().count('"type":"end"') >= games_done)
        finally:
            os.killpg(process.pid, number)
        # The pipes close only when the command's server has ended too.
        return (*process.communicate(timeout=100), process.returncode)


def test_after_ctrl_c_and_a_kill_it_ends_as_an_unbroken_run_does(parlour, url):
    out, err, status = stopped(f"{MATCH} --store run", signal.SIGINT, games_done=2)
    so_far = json.loads(out)
    assert (status, so_far["final"], so_far["finished"]) == (130, False, 2)
    assert "Run the same command to go on" in err and "crashed" not in err and "Traceback" not in err
    assert exported("moves.jsonl")[-1] | {"type": "end", "game_number": 2} == exported("moves.jsonl")[-1]

    assert stopped(f"{MATCH} --store run", signal.SIGKILL, games_done=1)[2] == -signal.SIGKILL

    resumed = parlour(f"{MATCH} --store run --export moves.jsonl")
    assert resumed == parlour(f"{MATCH} --store whole --url {url} --export whole.jsonl")
    assert exported("moves.jsonl") == exported("whole.jsonl")
    assert resumed == parlour(f"{MATCH} --url {url}")
    assert faults(json.loads(resumed)).keys() == {"invalid_moves", "skipped_moves"}


def test_a_match_on_a_server_waits_for_the_command_and_keeps_its_own_seed(parlour, url):
    arguments = f"{MATCH.replace('--seed 3', '')} --url {url} --store run"
    out, err, status = stopped(arguments, signal.SIGTERM, games_done=1)
    assert (status, json.loads(out)["finished"], "crashed" in err) == (143, 1, False)
    resumed = parlour(arguments)
    assert resumed == parlour(f"{MATCH} --url {url} --seed {json.loads(out)['seed']}")
    assert parlour(arguments) == resumed


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ("--games 3 --seed 2", '--games is 1 there, and 3 here; --seed is "1" there, and "2" here'),
        ("--player random", r'--player is \["skilled"\] there, and \["skilled", "random"\] here'),
        ("--option swaps=2", "--option swaps is not given there, and 2 here"),
        ("--option questions=@other.json", r'--option questions is "a file with the hash \w+" there'),
    ],
)
def test_a_folder_with_another_match_is_refused_with_what_differs(parlour, url, change, says):
    for name in ("pack", "other"):
        questions = [{"text": f"{name} {n}?", "options": ["a", "b"], "answer": 0} for n in range(5)]
        Path(f"{name}.json").write_text(json.dumps({"kind": "questions", "questions": questions}))
    arguments = f"match suit-quiz --games 1 --seed 1 --player skilled --option questions=@pack.json --url {url}"
    first = parlour(f"{arguments} --store run --export moves.jsonl")
    with pytest.raises(CommandError, match=f"run holds another match: {says}"):
        parlour(f"{arguments} --store run --export moves.jsonl {change}")
    assert exported("moves.jsonl")[-1]["type"] == "end"
    assert parlour(f"{arguments} --store run") == first


def test_a_mistake_claims_no_folder_and_a_folder_has_one_command(parlour, url):
    arguments = f"match suit-quiz --games 1 --player skilled --url {url} --store run"
    with pytest.raises(CommandError, match=r"options\.swaps"):
        parlour(f"{arguments} --option swaps=99")
    assert "1 finished" in parlour(arguments)
    with locked(Path("run")), pytest.raises(CommandError, match="Another command is playing the match in run"):
        parlour(arguments)
    Path("run/match.json").write_text("[]")
    with pytest.raises(CommandError, match="is not the record of a match"):
        parlour(arguments)


def test_cross_play_shows_up_a_code_between_copies(parlour, url):
    arguments = f"cross-play one-word --games 2 --seed 1 --player C=agents.py:code --player skilled --url {url}"
    results = json.loads(parlour(f"{arguments} --store run --json --export moves.jsonl"))
    skilled, code = results["entrants"]
    assert (code["name"], code["self_play"]["score"]["mean"], results["final"]) == ("C", 13, True)
    assert code["cross_play"]["score"]["mean"] < min(10, skilled["cross_play"]["score"]["mean"])
    assert code["self_play_gap"]["mean"] == 13 - code["cross_play"]["score"]["mean"]
    assert (code["cross_play"]["played"], code["cross_play"]["roles"][0]["score"]["mean"]) == (4, 0)

    pair = next(each["standings"] for each in results["matches"] if each["kind"] == "pair")
    assert {each["name"] for each in pair["players"]} == {"C", "skilled", "house skilled"}
    assert code["partners"]["skilled"] == {key: row(pair, "C")[key] for key in ("played", "score", "roles")}
    ends = [line for line in exported("moves.jsonl") if line["type"] == "end"]
    assert [line["match_number"] for line in ends[::2]] == [1, 2, 3, 4, 5, 6]
    assert len({line["seed"] for line in ends}) == 2

    crossed, alone = parlour(f"{arguments} --store run").split("In self-play")
    assert "13.00 ± 0.00" in next(line for line in alone.splitlines() if line.startswith("C "))
    assert "13.00" not in next(line for line in crossed.splitlines() if line.startswith("C "))


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ("", "Give --player once for each entrant"),
        ("--player random --player random", "Two entrants are called random"),
        ("--player random --seats 2", "needs 3 to 12 players, and --seats is 2"),
        ("--player random --bot wise", "'wise' is not a house bot of one-word"),
        ("--player random --player agents.py:nope", "Cannot load the agent agents.py:nope"),
    ],
)
def test_a_mistake_in_cross_play_is_found_before_any_game(parlour, url, arguments, says):
    with pytest.raises(CommandError, match=says):
        parlour(f"cross-play one-word {arguments} --url {url} --store run")
    assert not Path("run/match.json").exists()
