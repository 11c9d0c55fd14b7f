"""The word game's skilled bot. Games are seeded, so each figure here is the same on every run."""

from statistics import mean

import pytest

from app.content import builtin, related_words
from app.content.languages import DATA
from app.content.packs import Words
from app.engine.bot import BotTurn
from app.engine.random import Stream
from app.engine.vocabulary import Vocabulary
from app.games.one_word.game import OneWord
from app.games.one_word.views import Clue, GuessView, PastTurn, WriterCluesView
from bench import bots_eval
from tests.games.measure_bots import team_scores

LANGUAGES = ["en", "es", "it", "ro"]
TABLE = {"guesser": "p1", "cards_left": 5, "score": 0, "clues_needed": 1, "history": ()}


def skilled_word_move(view, language="en", seed="seed", actions=(), packs=()):
    turn = BotTurn("p1", actions, view, Stream(seed), builtin.vocabulary(language), {}, packs)
    return OneWord.bots["skilled"].play(turn)


def guess_from(*clues, language="en", packs=(), played=()):
    history = tuple(PastTurn(guesser="p2", word=word, clues=[], guess=None, outcome="pass") for word in played)
    view = GuessView(**TABLE | {"history": history}, clues=[Clue(player_id="p2", word=clue) for clue in clues])
    return getattr(skilled_word_move(view, language, packs=packs), "word", None)


def asked_about(word):
    return WriterCluesView(**TABLE, card=(word,), number=1, word=word, own_clues=())


@pytest.mark.parametrize("language", LANGUAGES)
def test_four_skilled_bots_average_nine_cards_or_more(language):
    assert mean(team_scores("skilled", language, range(8))) >= 9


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


OWN = Words(
    words=[
        *("Volcanoes", "solar system", "Democracy", "mortgage", "trombone", "Napoleon", "fraction", "glorpnik"),
        *("giraffe", "violin", "winter", "bakery", "pirate", "telephone", "swimming"),
    ]
)


@pytest.mark.parametrize(
    ("clues", "word"),
    [
        (["lava", "Etna", "erupts"], "Volcanoes"),
        (["planets", "sun", "orbit"], "solar system"),
        (["loan", "house", "debt"], "mortgage"),  # in no table
        (["brass", "orchestra", "instrument"], "trombone"),  # though two of these are listed for the violin
        (["emperor", "Waterloo", "French"], "Napoleon"),
        (["saddle", "gallop", "neigh"], None),  # the deck's horse is not in this pack
        (["however", "quite", "xqzt"], None),
    ],
)
def test_with_an_own_pack_it_names_a_word_as_the_pack_writes_it_or_passes(clues, word):
    assert guess_from(*clues, packs=(OWN,)) == word


def test_it_names_no_word_that_has_been_played_or_is_a_clue():
    assert guess_from("lava", "eruption", packs=(OWN,), played=["Volcanoes"]) is None
    assert guess_from("lava", "volcanoes", packs=(OWN,)) is None


def test_it_passes_where_many_words_fit():
    assert guess_from("fruit") is None
    assert guess_from("fruit", "monkey") == "banana"


@pytest.mark.parametrize("word", ["Volcanoes", "solar system", "mortgage", "trombone"])
def test_its_clues_for_an_own_word_vary_and_come_from_the_tables(word):
    vocabulary = builtin.vocabulary("en")
    listed = {each for facts in vocabulary.words + vocabulary.wider_words for each in (facts.word, *facts.associations)}
    clues = {skilled_word_move(asked_about(word), seed=str(seed)).words[0] for seed in range(30)}
    assert len(clues) >= 6
    assert clues <= listed
    assert not any(word[:4].lower() in clue for clue in clues)


@pytest.mark.parametrize("language", LANGUAGES)
def test_it_meets_its_targets_on_the_clues_for_tuning(language):
    cases = bots_eval.read_cases(language, "tune")
    for group in ([each for each in cases if each.pack], [each for each in cases if not each.pack]):
        counts = bots_eval.outcomes(language, group)
        assert counts["right"] >= 0.45 * len(group)
        assert counts["wrong"] <= 0.18 * len(group)
    science = next(each.pack for each in cases if each.pack)
    assert mean(bots_eval.team_score(language, science, seed) for seed in range(4)) >= 7


def test_a_language_without_vectors_still_plays_its_deck():
    plain = Vocabulary("en", builtin.word_facts("en"))
    view = GuessView(**TABLE, clues=[Clue(player_id="p2", word=clue) for clue in ("neigh", "gallop", "jockey")])
    assert OneWord.bots["skilled"].play(BotTurn("p1", (), view, Stream(""), plain, {})).word == "horse"


def test_the_data_is_whole_and_under_twelve_megabytes():
    for language in LANGUAGES:
        vectors = related_words.vectors(language)
        assert len(vectors.bits) == 96 * len(set(vectors.words))
    assert sum(file.stat().st_size for file in [*DATA.glob("*/vectors.bin"), DATA / "associations.txt"]) < 12_000_000
