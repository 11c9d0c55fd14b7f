"""What a match measures: each role's scores, their intervals, each game's outcome, and strict clues."""

from collections import Counter
from random import Random

import pytest
from sqlalchemy import text

from app.server.matches.estimates import Sample, estimate_ratio
from tests.server.matches.batch import AGENT, RANDOM, SKILLED, Batch, row
from tests.server.site.test_contract import SCHEMAS, validator
from tests.support.table import legal_move, ok, refused


def roles(standings, name="Mine"):
    return {f"{each['role']}.{each['measure']}": each for each in row(standings, name)["roles"]}


def means(standings, name="Mine"):
    return {key: each["score"]["mean"] for key, each in roles(standings, name).items()}


def writing(clue):
    def agent(turn):
        if turn["phase"] == "clues":
            return {"type": "clues", "words": [clue]}
        return {"type": "pass"} if turn["phase"] == "guess" else legal_move(turn)

    return agent


def test_an_agent_that_always_passes_is_told_from_the_bots_that_carry_it(sqlite_server):
    match = Batch(sqlite_server, players=[AGENT, *[SKILLED] * 3])
    standings = match.play(writing("1066"))
    validator("MatchStandings").validate(standings)
    rows = [each for end in match.moves("end") for each in end["scores"]["rows"]]
    cards = Counter()
    for each in rows:
        cards.update({(each["name"] == "Mine", key): each[key] for key in ("guessed_right", "guessed_wrong", "passed")})
    written = sum(count for (is_mine, _), count in cards.items() if not is_mine)
    assert means(standings) == {
        "guesser.right": 0,
        "guesser.wrong": 0,
        "guesser.passed": 1,
        "writer.card_won": round(cards[False, "guessed_right"] / written, 3),
        "writer.clue_survived": 1,
    }
    passed = roles(standings)["guesser.passed"]
    assert passed["out_of"] == cards[True, "passed"]
    assert 0 < passed["score"]["low"] < passed["score"]["high"] == 1
    assert means(standings, "skilled")["guesser.right"] > 0.3


def test_a_writer_gains_no_surviving_clues_by_writing_none(sqlite_server):
    match, answers = Batch(sqlite_server, players=[AGENT, *[SKILLED] * 3], games=1), iter([writing("1066")])
    while items := match.turns()["items"]:
        turn = items[0]["turn"]
        if turn["phase"] == "clues" and (agent := next(answers, None)):
            ok(match.submit(turn, agent(turn)))
        else:
            ok(match.call("POST", "skips", 0, json={"session_id": turn["session_id"], "step": turn["step"]}))
    survived = roles(match.standings())["writer.clue_survived"]
    assert survived["out_of"] > 3 and survived["score"]["mean"] == round(1 / survived["out_of"], 3)


def test_the_quiz_and_the_memory_game_measure_what_their_scores_hold(sqlite_server):
    quiz = Batch(sqlite_server, "suit-quiz", [SKILLED], 4).standings()
    correct = row(quiz, "skilled")["figures"]["correct"]
    assert means(quiz, "skilled") == {"answerer.correct": correct, "answerer.accuracy": pytest.approx(correct / 5)}
    assert not roles(Batch(sqlite_server, "suit-quiz", [SKILLED], options={"variant": "random"}).standings(), "skilled")

    memory = Batch(sqlite_server, "bowl-memory", [SKILLED, RANDOM], 4).standings()
    skilled, random = means(memory, "skilled"), means(memory, "random")
    assert skilled["observer.spotted"] == row(memory, "skilled")["figures"]["round2"] / 10
    assert skilled["observer.spotted"] == 1 - random["owner.unnoticed"]
    assert random["observer.recalled"] < 0.3 < skilled["observer.recalled"] < 1


@pytest.mark.parametrize("share", [0.05, 0.5, 0.9])
def test_a_share_s_interval_covers_the_truth_though_a_deal_s_chances_go_together(share):
    random, covered = Random(1), 0
    for _ in range(400):
        ease = (random.betavariate(4 * share, 4 * (1 - share)) for _ in range(40))
        samples = [Sample(deal, sum(random.random() < p for _ in range(9)), 9) for deal, p in enumerate(ease)]
        found = estimate_ratio(samples, is_share=True)
        covered += found.low <= share <= found.high
    assert 0.92 <= covered / 400 <= 0.98


def test_each_game_s_outcome_can_be_paged(sqlite_server):
    match = Batch(sqlite_server, "suit-quiz", [RANDOM, SKILLED], 4, repeat_deals=True)
    match.standings()
    validator("MatchGamePage").validate(first := ok(match.get("games", limit=3)))
    last = ok(match.get("games", after=first["next"]))
    games = first["items"] + last["items"]
    assert ([each["deal"] for each in games], last["next"]) == ([1, 1, 2, 2], None)
    assert ok(match.get("games", after=9)) == {"items": [], "next": None}
    refused(match.get("games", after="x"), 422, "invalid_request")
    for game, end in zip(games, match.moves("end"), strict=True):
        scored = {each["name"]: (each["matches"], each["rank"], each["correct"]) for each in end["scores"]["rows"]}
        told = {p["name"]: (p["score"], p["rank"], p["roles"]["answerer.correct"]["amount"]) for p in game["players"]}
        assert told == scored


@pytest.mark.parametrize(
    ("clue", "options", "survives"),
    [
        ("zqxvbnk", {}, 0),
        ("the-word-is-this-one", {}, 0),
        ("merry-go-round", {}, 1),
        ("zqxvbnk", {"strict_clues": False}, 1),
    ],
)
def test_clues_are_strict_unless_that_is_turned_off(sqlite_server, clue, options, survives):
    match = Batch(sqlite_server, players=[AGENT, *[RANDOM] * 3], games=1, options=options)
    assert match.created["match"]["options"]["strict_clues"] == (not options)
    assert means(match.play(writing(clue)))["writer.clue_survived"] == survives


def test_the_contract_gives_a_match_s_own_default():
    assert SCHEMAS["OneWordMatchOptions"]["properties"]["strict_clues"]["description"].endswith("Default: `true`.")


def test_a_match_stored_before_strict_clues_plays_on_without_them(sqlite_server):
    match = Batch(sqlite_server, players=[AGENT, *[RANDOM] * 3], games=1)
    forget = text("UPDATE matches SET terms = json_remove(terms, '$.options.strict_clues') WHERE id = :id")
    sqlite_server.transaction(lambda connection: connection.execute(forget, {"id": match.id}), writing=True)
    assert means(match.play(writing("zqxvbnk")))["writer.clue_survived"] == 1
