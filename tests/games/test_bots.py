"""The house bots. Games are seeded, so each figure here is the same on every run."""

import json
from statistics import mean, stdev

import pytest

from app.content import builtin
from app.content.packs import Objects, PackObject, Question, Questions, Words
from app.engine import commands as c
from app.engine.bot import BotTurn
from app.engine.random import Stream
from app.games.bowl_memory.game import BowlMemory
from app.games.one_word.game import OneWord
from app.games.one_word.views import Clue, GuessView, WriterCluesView
from app.games.suit_quiz.game import SuitQuiz
from tests.games.measure_bots import duels, team_scores
from tests.games.table import Play

LANGUAGES = ["en", "es", "it", "ro"]
TABLE = {"guesser": "p1", "cards_left": 5, "score": 0, "clues_needed": 1, "history": ()}


def skilled_word_move(view, language="en", seed="seed", actions=()):
    turn = BotTurn("p1", actions, view, Stream(seed), builtin.vocabulary(language), {})
    return OneWord.bots["skilled"].play(turn)


def guess_from(*clues, language="en"):
    view = GuessView(**TABLE, clues=[Clue(player_id="p2", word=clue) for clue in clues])
    return getattr(skilled_word_move(view, language), "word", None)


def asked_about(word):
    return WriterCluesView(**TABLE, card=(word,), number=1, word=word, own_clues=())


@pytest.mark.parametrize("language", LANGUAGES)
def test_four_skilled_bots_average_nine_cards_or_more(language):
    assert mean(team_scores("skilled", language, range(8))) >= 9


@pytest.mark.parametrize(("game", "games"), [(BowlMemory(), 10), (SuitQuiz(), 600)], ids=["bowl-memory", "suit-quiz"])
def test_skilled_beats_random_by_more_than_chance(game, games):
    leads = [skilled - random for skilled, random in duels(game, range(games))]
    assert mean(leads) > 3 * stdev(leads) / games**0.5


@pytest.mark.parametrize(
    ("language", "clues", "word"),
    [
        ("en", ["SADDLES", "Galloping"], "horse"),
        ("es", ["Siames", "felinos"], "gato"),
        ("es", ["rebaños", "Corderos"], "oveja"),
        ("en", [], None),
        ("en", ["glorpnik"], None),
    ],
)
def test_the_skilled_guesser_reads_clues_as_people_write_them_and_passes_on_none(language, clues, word):
    assert guess_from(*clues, language=language) == word


def test_the_skilled_writer_varies_its_clues_and_avoids_the_most_obvious():
    facts = builtin.word_facts("en")[0]
    clues = {skilled_word_move(asked_about(facts.word), seed=str(seed)).words[0] for seed in range(200)}
    assert clues == set(facts.associations[1:])


def test_the_skilled_writer_asks_for_another_word_when_it_may_and_knows_none():
    assert skilled_word_move(asked_about("glorpnik"), actions=("clues", "ask_another")).type == "ask_another"
    assert skilled_word_move(asked_about("horse"), actions=("clues", "ask_another")).type == "clues"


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
