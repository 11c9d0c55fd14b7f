"""examples/llm_agent.py, against a mock of a chat API on loopback."""

import json
import os
import re
import runpy
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from lowest_number.game import LowestNumber

from app.games.registry import GAMES
from parlour_client import AgentError, Client, Match, read_turn
from tests.server.matches.batch import faults
from tests.support.forks import run_parlour
from tests.support.paths import ROOT
from tests.support.servers import ThreadServer
from tests.support.table import Table, ok

AGENT = ROOT / "examples" / "llm_agent.py"
ANSWER = {"type": "answer", "option": 1}


def says(content):
    return 200, {"choices": [{"message": {"role": "assistant", "content": content}}]}


def from_the_prompt(messages):
    """Fill in the first move on offer, from nothing but the text."""
    prompt = messages[1]["content"]
    move = re.search(r'^- (\{"type.*\})', prompt, re.MULTILINE)[1]
    bowls = re.findall(r"Round 1. The bowl of p\d is on show:\n((?:- .*\n)+)", prompt)
    ids = re.findall(r"^- (\w+): ", prompt, re.MULTILINE)
    number = re.search(r"<(\d)", move)
    place = ids[0] if "object_id" in move else re.sub("[-“”]", "", bowls[-1]) if "note" in move else "1066"
    move = move.replace('"…"', json.dumps(place), 1).replace('"…"', '"1492"')
    return says(re.sub("<.*>", str(int(number[1]) + len(messages) // 2 - 1), move) if number else move)


class MockApi(BaseHTTPRequestHandler):
    """Gives the replies of its script, and then plays from the prompt."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append({"path": self.path, "key": self.headers["Authorization"], **request})
        reply = self.server.script.pop(0) if self.server.script else self.server.play(request["messages"])
        if reply is None:  # it drops the connection
            return
        status, body, *headers = reply
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in [("Content-Length", len(content)), *headers]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def api(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), MockApi) as mock:
        mock.asked, mock.script, mock.play = [], [], from_the_prompt
        url = f"http://127.0.0.1:{mock.server_port}/v1"
        settings = {"OPENAI_BASE_URL": url, "OPENAI_MODEL": "tiny", "OPENAI_API_KEY": "not-a-key", "no_proxy": "*"}
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        yield mock
        mock.shutdown()


@pytest.fixture
def agent(api):
    """The example's `play`, which notes its pauses and does not make them."""
    play = runpy.run_path(str(AGENT))["play"]
    play.pauses = []
    play.__globals__["time"] = SimpleNamespace(sleep=play.pauses.append)
    yield play
    if play.__globals__["endpoint"].cache_info().currsize:
        play.__globals__["endpoint"]().close()


@pytest.fixture(scope="module")
def question(sqlite_server):
    table = Table(sqlite_server, "suit-quiz", 1, language="it")
    table.move("p1", "ready")
    return read_turn(ok(table.get("turn", "p1", text=True)))


@pytest.mark.parametrize(
    "content",
    [
        '<think>Maybe {"type": "answer", "option": 0}</think>\n{"type": "answer", "option": 1}',
        'Maybe {"type": "answer", "option": 0}.</think>{"type": "answer", "option": 1}',
        '{"type": "answer", "option": 1} <think>or {"type": "answer", "option": 0}',
        'Not {"type": "answer", "option": 0} or {x}, but:\n```json\n{"type": "answer", "option": 1}\n```\n{"a": 1}',
        [{"type": "thinking", "thinking": "{}"}, {"type": "text", "text": json.dumps(ANSWER)}],
    ],
)
def test_it_plays_the_answer_and_not_the_thinking(api, agent, question, content):
    api.script = [says(content)]
    assert agent(question) == ANSWER
    (asked,) = api.asked
    assert (asked["path"], asked["key"], asked["model"]) == ("/v1/chat/completions", "Bearer not-a-key", "tiny")
    assert "in italiano" in asked["messages"][0]["content"]


@pytest.mark.parametrize(
    "trouble",
    [
        (500, {"error": {"message": "Oops"}}),
        (429, {"error": "Slow down"}),
        (502, "<html>"),
        (200, {"choices": []}),
        (200, "<html>"),
        None,
        says(None),
        says('<think>{"type": "answer", "option": 0}'),
        says('{"type": "stand"}'),
    ],
)
def test_it_rides_over_trouble(api, agent, question, trouble):
    api.script = [trouble, trouble, says(json.dumps(ANSWER))]
    assert agent(question) == ANSWER


def test_it_backs_off_waits_as_told_and_gives_up_with_the_api_s_message(api, agent, question):
    api.script = [(429, {}, ("Retry-After", "7")), *[(503, {"error": {"message": "Overloaded"}})] * 5]
    with pytest.raises(AgentError, match="503: Overloaded"):
        agent(question)
    assert (agent.pauses[0], len(agent.pauses), sorted(agent.pauses[1:])) == (7, 5, agent.pauses[1:])

    api.script = [(401, {"error": {"message": "Incorrect API key: not-a-key"}})]
    with pytest.raises(AgentError, match=r"401: Incorrect API key: \[key\]"):
        agent(question)
    assert len(api.asked) == 7


def test_it_has_no_endpoint_of_its_own(agent, question, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    with pytest.raises(AgentError, match="Set OPENAI_BASE_URL"):
        agent(question)


def test_the_text_is_enough_to_play_every_game(agent, tmp_path):
    games = {game.id: game for game in (*GAMES, LowestNumber())}
    with ThreadServer(f"sqlite:///{tmp_path}/db", games=tuple(games.values())) as server, Client(server.url) as client:
        for game in games.values():
            players = [{"name": "Mine"}, *[{"bot": "random"}] * max(1, game.min_players - 1)]
            match = Match.create(client, game.id, players, 1, seed="1")
            match.agents[0].play(agent, tries=3)
            standings = match.wait()
            assert (standings.finished, faults(standings)) == (1, {})
            if game.id == "bowl-memory":  # it was shown the bowl in an earlier turn
                assert standings.players[0].roles[0].score.mean == 1


def two_words_until_refused(messages):
    if '"clues"' in messages[-1]["content"] and "A clue is one word" not in messages[-1]["content"]:
        return says('{"type": "clues", "words": ["two words", "1492"]}')
    return from_the_prompt(messages)


@pytest.mark.spawns
def test_in_a_match_and_alone_it_tries_again_after_a_refused_clue(sqlite_server, api):
    api.play = two_words_until_refused
    players = ["--player", f"Mine={AGENT}:play", "--player", "skilled", "--player", "skilled"]
    options = ["--games", "1", "--option", "cards=3", "--seed", "1"]
    done = run_parlour("match", "one-word", *options, "--url", sqlite_server.url, "--json", *players, env=os.environ)
    assert faults(json.loads(done.stdout)).keys() == {"invalid_moves"}, done.stderr

    command = [sys.executable, AGENT, sqlite_server.url, "one-word", "es"]
    scores = json.loads(subprocess.run(command, capture_output=True, text=True, check=True, timeout=300).stdout)
    assert scores["final"] and scores["rows"][0]["clues_given"] > 0
    assert "en español" in api.asked[-1]["messages"][0]["content"]
