"""The built-in words, questions and phrases of every language are complete and playable."""

import re
import tomllib
import unicodedata
from collections import Counter
from itertools import combinations

import pytest

from app.content import builtin
from app.content.languages import DATA, DEFAULT_LANGUAGE, LANGUAGES, read_rows
from app.judge.words import WordJudge

SINGLE_WORD = re.compile(r"\w+(?:[-']\w+)*")

every_language = pytest.mark.parametrize("language", LANGUAGES)


def repeated(items):
    return [item for item, count in Counter(item.casefold() for item in items).items() if count > 1]


def test_every_data_folder_is_a_language():
    assert {"en", "es", "it", "ro"} <= set(LANGUAGES)
    assert {path.parent.name for path in DATA.glob("*/words.txt")} == set(LANGUAGES)


@every_language
def test_no_file_is_missing(language):
    def file_names(code):
        return {path.name for path in (DATA / code).iterdir()}

    assert file_names(DEFAULT_LANGUAGE) | {"words.txt", "questions.txt"} <= file_names(language)


@every_language
def test_no_phrase_is_missing(language):
    def filled_keys(code):
        topics = tomllib.loads((DATA / code / "phrases.toml").read_text("utf-8"))
        return {(topic, key) for topic, texts in topics.items() for key, text in texts.items() if text}

    assert filled_keys(language) == filled_keys(DEFAULT_LANGUAGE) != set()


@every_language
@pytest.mark.parametrize("file_name", ["words.txt", "questions.txt"])
def test_rows_have_five_cells_of_composed_text(language, file_name):
    rows = list(read_rows(language, file_name))
    assert [row for row in rows if len(row) != 5] == []
    assert [row for row in rows if not unicodedata.is_normalized("NFC", "".join(row))] == []


@every_language
def test_the_deck_has_550_or_more_different_lower_case_words(language):
    words = builtin.words(language).words
    assert repeated(words) == []
    assert [word for word in words if not (word.isalpha() and word.islower())] == []
    assert len(words) >= 550


@every_language
def test_no_word_is_of_another_words_family(language):
    deck = builtin.word_facts(language)
    words = {facts.word for facts in deck}
    assert [(facts.word, kin) for facts in deck for kin in facts.family if kin in words] == []


@every_language
def test_lists_hold_single_words_once_each(language):
    for facts in builtin.word_facts(language):
        for items in (facts.translations, facts.homophones, facts.family, facts.associations):
            assert [item for item in items if not SINGLE_WORD.fullmatch(item)] == [], facts.word
            assert repeated(items) == [], facts.word


@every_language
def test_translations_are_present(language):
    """A few words, such as "pizza", are spelled alike in every language and have none."""
    deck = builtin.word_facts(language)
    untranslated = [facts.word for facts in deck if not facts.translations]
    assert len(untranslated) <= 0.03 * len(deck), untranslated


@every_language
def test_every_word_has_eight_associations(language):
    assert [facts.word for facts in builtin.word_facts(language) if len(facts.associations) < 8] == []


@every_language
def test_the_three_most_obvious_associations_fit_one_word_alone(language):
    deck = [(facts, set(facts.associations)) for facts in builtin.word_facts(language)]
    confusable = [
        (one.word, other.word)
        for (one, ones), (other, others) in combinations(deck, 2)
        if others.issuperset(one.associations[:3]) or ones.issuperset(other.associations[:3])
    ]
    assert confusable == []


@every_language
def test_every_association_is_a_valid_clue(language):
    deck = builtin.word_facts(language)
    judge = WordJudge(language, deck)
    invalid = [
        (facts.word, association)
        for facts in deck
        for association in facts.associations
        if judge.check_clue(association, facts.word).invalid
    ]
    assert invalid == []


@every_language
def test_the_bank_has_200_different_questions_of_four_options(language):
    questions = builtin.questions(language).questions
    assert repeated(question.text for question in questions) == []
    for question in questions:
        assert len(question.options) == 4, question.text
        assert repeated(question.options) == [], question.text
    assert len(questions) >= 200


@every_language
def test_the_right_option_is_kept_and_its_place_gives_nothing_away(language):
    questions = builtin.questions(language).questions
    right_options = [row[1] for row in read_rows(language, "questions.txt")]
    assert [question.options[question.answer] for question in questions] == right_options
    places = Counter(question.answer for question in questions)
    assert min(places[place] for place in range(4)) >= 0.15 * len(questions)
