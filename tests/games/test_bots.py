"""The house bots. Games are seeded, so each figure here is the same on every run."""

import json
from statistics import mean, stdev

import pytest

from app.content.packs import Objects, PackObject, Question, Questions, Words
from app.engine import commands as c
from app.games.bowl_memory.game import BowlMemory
from app.games.one_word.game import OneWord
from app.games.suit_quiz.game import SuitQuiz
from tests.games.measure_bots import duels
from tests.games.table import Play


@pytest.mark.parametrize(("game", "games"), [(BowlMemory(), 10), (SuitQuiz(), 600)], ids=["bowl-memory", "suit-quiz"])
def test_skilled_beats_random_by_more_than_chance(game, games):
    leads = [skilled - random for skilled, random in duels(game, range(games))]
    assert mean(leads) > 3 * stdev(leads) / games**0.5


def test_the_skilled_memory_is_small_and_imperfect():
    play = Play(BowlMemory(), 4).play_out(*["skilled"] * 4)
    assert all(0.3 < seat.grade / seat.out_of < 0.9 for seat in play.results().seats.values())
    assert all(len(json.dumps(memory)) < 1000 for memory in play.memories.values())


LONG_OBJECTS = [PackObject(name=f"{n} " + "x" * 190, traits=[letter * 60 for letter in "abc"]) for n in range(72)]
TWO_OPTIONS = [Question(text=str(n), options=["yes", "no"], answer=0) for n in range(5)]


@pytest.mark.parametrize("bot", ["random", "skilled"])
@pytest.mark.parametrize(
    ("game", "options", "pack"),
    [
        (OneWord(), {"words": "mine", "ask_another": True}, Words(words=[f"{n} odd words" for n in range(65)])),
        (BowlMemory(), {"objects": "mine", "objects_per_player": 24}, Objects(objects=LONG_OBJECTS)),
        (SuitQuiz(), {"questions": "mine"}, Questions(questions=TWO_OPTIONS)),
    ],
    ids=["one-word", "bowl-memory", "suit-quiz"],
)
def test_with_a_custom_pack_every_move_is_legal(bot, game, options, pack):
    assert Play(game, 3, packs={"mine": pack}, **options).play_out(bot, bot, bot).status == "finished"


def test_bots_bring_enough_objects_for_the_largest_table_and_can_referee():
    play = Play(BowlMemory(), 12, objects="own", objects_per_player=24, pick=False)
    for player in play.table.awaited():
        play.bot_move(player, "random")
    play.do(c.Delegate("p1"))
    play.skip_to("review")
    play.bot_move("p1", "skilled")
    assert play.phase == "hide"
