"""The PettingZoo environment."""

import copy
import hashlib
import json
import re

import pytest
from lowest_number.game import LowestNumber
from pettingzoo.test import api_test, seed_test

from app.environment import env
from app.games.registry import BUILT_IN
from tests.server.matches.batch import Batch
from tests.support.paths import ROOT
from tests.support.servers import ThreadServer
from tests.support.table import Table, new_pack, ok, questions

GAMES = {game.id: game for game in (*BUILT_IN, LowestNumber())}
TAGGED = [each | {"tags": ["odd" if number % 2 else "even"]} for number, each in enumerate(questions(12))]
# House bots know these words, but guess them only from a pack, since the built-in deck has none of them.
WORDS = "oxygen fraction triangle molecule democracy atom gravity verb poem election orbit cell hydrogen parliament"
WORDS += " continent equator glacier geometry algebra climate"
PACKS = {"q": {"kind": "questions", "questions": TAGGED}, "w": {"kind": "words", "words": WORDS.split()}}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    url = f"sqlite:///{tmp_path_factory.mktemp('db')}/parlour.db"
    with ThreadServer(url, games=tuple(GAMES.values()), rate_limits="off") as running:
        yield running


# Its advice is for arrays of numbers, and these spaces are of text.
@pytest.mark.filterwarnings("ignore:Observation is not a NumPy array", "ignore:.* space for each agent probably should")
@pytest.mark.parametrize("players", [None, ["random", None, None]], ids=["agents", "with a bot"])
@pytest.mark.parametrize("game", GAMES)
def test_it_passes_pettingzoo_s_own_tests(game, players):
    api_test(env(GAMES[game], players))
    seed_test(lambda: env(GAMES[game], players))


@pytest.mark.parametrize(
    ("game", "language", "options"),
    [
        ("one-word", "es", {"cards": 6}),
        ("one-word", "en", {"words": "w", "cards": 4}),
        ("bowl-memory", "ro", {}),
        ("bowl-memory", "en", {"objects": "own"}),
        ("suit-quiz", "it", {"keep_open": True}),
        ("suit-quiz", "en", {"questions": "q", "tags": ["odd"], "questions_per_turn": 3}),
        ("lowest-number", "en", {}),
    ],
)
def test_it_is_the_game_of_a_match_over_http_with_the_same_seed_and_moves(server, game, language, options):
    bots = [None, list(GAMES[game].bots)[-1], None, *(["skilled"] if "words" in options else [])]
    uploaded = {
        kind: new_pack(server, kind, PACKS[name][kind])["id"] for kind, name in options.items() if name in ("q", "w")
    }
    terms = {"language": language, "options": options | uploaded, "waits_for_agents": True, "start_within": 0}
    match = Batch(server, game, [{"name": f"p{n}", "bot": bot} for n, bot in enumerate(bots, 1)], 1, **terms)
    table = env(GAMES[game], bots, language=language, options=options, packs=PACKS)
    table.reset(seed=hashlib.sha256(b"1 s").hexdigest()[:32])
    rewards = {}
    for number, agent in enumerate(table.agent_iter()):
        text, rewards[agent], over, _, info = table.last()
        if over:
            table.step(None)
            continue
        who = table.possible_agents.index(agent)
        turn = match.turn(who, text=True)
        assert (text, table.unwrapped.turn(agent).view.model_dump(mode="json")) == (turn["text"], turn["view"])
        table.action_space(agent).seed(number)
        move = json.loads(table.action_space(agent).sample()) if number % 5 != 4 else {"type": "nonsense"}
        table.step(move)
        if (response := match.submit(turn, move, who)).status_code != 200:
            assert table.infos[agent]["refusal"] == response.json()["detail"]
            ok(match.call("POST", "skips", who, json={"session_id": turn["session_id"], "step": turn["step"]}))
    standings = {each["name"]: each["score"]["mean"] for each in match.standings()["players"]}
    assert rewards == {"player_1": standings["p1"], "player_3": standings["p3"]}
    (end,) = match.moves("end")
    assert (table.unwrapped.game_seed, info["scores"]) == (end["seed"], end["scores"])


def test_a_number_is_the_seed_of_a_session_and_starts_a_series(server):
    def deals(seed):
        table = env("one-word")
        for each in (seed, None, None):
            table.reset(seed=each)
            yield next(view.card for a in table.agents if hasattr(view := table.unwrapped.turn(a).view, "card"))

    assert (first := list(deals(7))) == list(deals(7))
    assert len({*first, *deals(8)}) == 6
    session = Table(server, "one-word", 3, seed="7")
    assert list(first[0]) in [session.turn(who)["view"].get("card") for who in session.players]


def test_a_refused_agent_keeps_its_turn_while_it_has_tries():
    table = env("suit-quiz", tries=2)
    table.reset(seed=1)
    table.step('{"type": "ready"}')
    table.step("the second")
    assert "Question 1" in table.last()[0] and table.last()[4] == {"refusal": "action: is not JSON"}
    table.step({"type": "stand"})
    assert "Question 2" in table.last()[0] and "You may submit: answer" in table.last()[4]["refusal"]
    twin = copy.deepcopy(table.unwrapped)
    table.step(None)
    assert "Question 3" in table.last()[0] and table.last()[4] == {}
    assert "Question 2" in twin.last()[0]


def test_a_game_that_never_ends_is_truncated():
    table = env("bowl-memory", [None, "skilled"], max_moves=30)
    table.reset(seed=1)
    for number, agent in enumerate(table.agent_iter(100)):
        *_, terminated, truncated, _ = table.last()
        draft = {"type": "note", "text": "key", "final": False, "revision": number}
        table.step(None if truncated or table.unwrapped.turn(agent).phase != "recall" else draft)
    assert (table.agents, terminated, truncated) == ([], False, True)


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"game": "chess"}, "There is no game 'chess'"),
        ({"players": [None]}, "one-word needs 3 to 12, not 1"),
        ({"players": ["random"] * 3}, "needs an agent"),
        ({"players": [None, None, "wise"]}, "has these bots: random, skilled"),
        ({"tries": 0}, "tries: must be a whole number"),
        ({"max_moves": "9"}, "max_moves: must be a whole number"),
        ({"language": "fr"}, "language: must be one of"),
        ({"options": {"review": True}}, "options.review: cannot be set"),
        ({"options": {"colour": 1}}, "options.colour: is not a known field"),
        ({"options": {"words": "mine"}}, "no pack 'mine'"),
        ({"options": {"words": "q"}, "packs": PACKS}, "a pack of words"),
        (
            {"game": "suit-quiz", "options": {"questions": "q", "tags": ["none"]}, "packs": PACKS},
            "needs 5 or more questions, not 0",
        ),
    ],
)
def test_a_mistake_is_named(settings, says):
    with pytest.raises(ValueError, match=says):
        env(**{"game": "one-word", **settings})


def test_the_example_in_the_manual_runs(capsys):
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/building/environment.md").read_text(), re.DOTALL)[1], {})
    assert re.fullmatch(r"player_1 scored \d+\.0\n", capsys.readouterr().out)


def test_an_agent_may_empty_a_list_of_its_view():
    table = env("one-word")
    table.reset(seed=1)
    table.unwrapped.turn(table.agent_selection).view.numbers.clear()
    assert table.unwrapped.turn(table.agent_selection).view.numbers == [1, 2, 3, 4, 5]
