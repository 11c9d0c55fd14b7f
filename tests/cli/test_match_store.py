"""Interrupting and killing `parlour match`, going on from `--store`, and `parlour cross-play`."""

import json
import os
import random
import signal
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest

from app.cli import match_run
from app.cli.agent_draws import KeptDraws
from app.cli.errors import CommandError
from app.cli.main import cli
from app.cli.match_store import locked
from app.server.kit.clock import Clock
from tests.server.matches.batch import faults, row
from tests.support.servers import ThreadServer, eventually

# `play` notes its draws. With STALL_AT, it stalls in that game's third question, or sends the command SIGNAL there.
AGENTS = """
import os, pathlib, random, time
from app.content import builtin

games = []

def draw():
    with open("draws", "a") as file:
        file.write(str(number := random.randrange(5)))
    return number

def play(turn):
    if turn.session_id not in games:
        games.append(turn.session_id)
    if turn.phase != "question":
        return {"type": "swap", "position": draw()} if turn.phase == "cards" else {"type": "ready"}
    option = 9 if turn.view.question.number == 2 else draw()  # 9 is refused
    if turn.view.question.number == 3 and str(len(games)) == os.environ.get("STALL_AT"):
        pathlib.Path("stalled").touch()
        if "SIGNAL" in os.environ:
            os.kill(os.getppid(), int(os.environ["SIGNAL"]))
        time.sleep(60)
    return {"type": "answer", "option": option}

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
MATCH = "match suit-quiz --games 3 --seed 3 --player Mine=agents.py:play --player skilled --json"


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


def test_after_ctrl_c_and_a_kill_it_ends_as_an_unbroken_run_does(parlour, url, monkeypatch):
    whole = parlour(f"{MATCH} --store whole --url {url} --export whole.jsonl")
    assert faults(json.loads(whole)).keys() == {"invalid_moves", "skipped_moves"}
    draws, as_in_1_0 = Path("draws").read_text(), random.Random("0")  # seeded once, with its place in the line-up
    assert draws == "".join(str(as_in_1_0.randrange(5)) for _ in draws)

    out, err, status = stopped(f"{MATCH} --store run", signal.SIGINT, games_done=1)
    assert (status, json.loads(out)["final"], json.loads(out)["finished"]) == (130, False, 1)
    assert "Run the same command to go on" in err and "crashed" not in err and "Traceback" not in err
    assert exported("moves.jsonl") == [line for line in exported("whole.jsonl") if line["game_number"] == 1]

    assert stopped(f"{MATCH} --store run", signal.SIGKILL, games_done=1)[2] == -signal.SIGKILL

    with ThreadServer(f"sqlite:///{Path.cwd()}/run/match.db", clock=Clock(), rate_limits="off") as server:
        monkeypatch.setattr(match_run, "own_server", lambda _: nullcontext(server.url))  # it spares a third start
        assert parlour(f"{MATCH} --store run --export moves.jsonl") == whole
    assert exported("moves.jsonl") == exported("whole.jsonl")


def test_a_match_on_a_server_waits_for_the_command_and_keeps_its_own_seed(parlour, url, monkeypatch, capfd):
    arguments = f"{MATCH.replace('--seed 3', '')} --games 2 --url {url}"
    with monkeypatch.context() as patch:
        patch.setenv("STALL_AT", "2")
        patch.setenv("SIGNAL", str(int(signal.SIGTERM)))
        with pytest.raises(SystemExit, match="143"):
            parlour(f"{arguments} --store run")
    out, err = capfd.readouterr()
    assert not json.loads(out)["final"] and "crashed" not in err
    resumed = parlour(f"{arguments} --store run")
    assert resumed == parlour(f"{arguments} --seed {json.loads(out)['seed']}")
    assert parlour(f"{arguments} --store run") == resumed


@pytest.mark.parametrize(("version", "skipped"), [(1, 0), (2, 2)], ids=["move not sent", "move sent"])
def test_a_new_process_draws_on_from_the_turn_that_it_is_given(version, skipped):
    def draw(draws, version):
        with draws.during(SimpleNamespace(session_id="s", step="a", version=version)):
            return random.random()

    random.seed(1)
    first = KeptDraws(path := Path("random/0.json"))
    unbroken = [draw(first, 1), draw(first, 1), random.random()]  # two tries, and the next turn
    assert draw(KeptDraws(path), version) == unbroken[skipped]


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
