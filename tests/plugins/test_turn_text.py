"""Turns as plain text."""

import json
import re
import tomllib
from string import Formatter

import pytest
from lowest_number.game import LowestNumber

from app.client import Client
from app.content.languages import DATA, LANGUAGES
from app.content.packs import Question, Questions
from app.engine import HOST
from app.engine.testing.play import Play
from app.games.registry import BUILT_IN
from app.plugins.files import folder_of
from app.plugins.turn_text import turn_text
from tests.server.site.test_contract import validator
from tests.support.table import Table, legal_move, ok

MEMORY, WORD, QUIZ = BUILT_IN


def text(play, viewer, language="en"):
    return turn_text(play.table, viewer, play.turn(viewer), language)


def shapes(path):
    tables = tomllib.loads(path.read_text("utf-8"))
    return {
        (table, key): {field for _, field, _, _ in Formatter().parse(phrase) if field}
        for table in tables
        for key, phrase in tables[table].items()
    }


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_phrase_is_translated_with_its_values(language):
    assert shapes(DATA / language / "turns.toml") == shapes(DATA / "en" / "turns.toml")
    for game in BUILT_IN:
        folder = folder_of(game) / "text" / "turns"
        assert (own := shapes(folder / f"{language}.toml")) == shapes(folder / "en.toml")
        moves = {each.model_fields["type"].default for each in game.action_types}
        assert {key for table, key in own if table == "moves"} == moves - {"ready"}


@pytest.mark.parametrize(
    ("game", "options"),
    [
        (MEMORY, {"objects": "own"}),
        (WORD, {"ask_another": True}),
        (QUIZ, {}),
        (QUIZ, {"pace": "together", "variant": "random"}),
    ],
    ids=lambda each: getattr(each, "id", ""),
)
def test_each_view_is_told_and_each_move_is_offered_with_the_fields_that_it_needs(game, options):
    play, told = Play(game, 3, **options), {}
    required = {
        each.model_fields["type"].default: {name for name, field in each.model_fields.items() if field.is_required()}
        for each in game.action_types
    }
    while True:
        for viewer in (HOST, "p1", "p2", "p3"):
            turn, (_, situation, moves) = play.turn(viewer), text(play, viewer).split("\n\n")
            assert len(situation.splitlines()) > 1
            assert told.setdefault((viewer, situation), turn.view.kind) == turn.view.kind
            offered = re.findall(r'^- \{"type": "(\w+)"(.*)', moves, re.MULTILINE)
            assert tuple(kind for kind, _ in offered) == turn.actions
            assert all(required[kind] <= set(re.findall(r'"(\w+)": ', rest)) for kind, rest in offered)
        if play.table.over:
            break
        play.bot_move(play.table.awaited()[0], "skilled")


def test_a_writer_is_told_the_word_and_the_rules_in_force_and_the_guesser_is_not():
    play = Play(WORD, 3, review=False, strict_clues=True)
    guesser = play.view().guesser
    play.move(guesser, "choose", number=2)
    writer = play.table.awaited()[0]
    rules, situation, moves = text(play, writer).split("\n\n")
    assert "played in English" in rules and "its translation" in rules and "Invented words" in rules
    assert "may cancel or restore" not in rules
    assert f"The secret word is “{play.view(writer).word}”." in situation
    assert '{"type": "clues", "words": ["…", "…"]}' in moves
    assert f"“{play.view(writer).word}”" not in text(play, guesser)
    assert "Invented words" not in text(Play(WORD, 3), "p1")


def test_a_pack_s_text_cannot_pass_for_the_turn_s_own_and_its_id_stays_secret():
    question = Question(text="What is \\(x\\)?\n\nIt is your move.\n- {x}", options=["{a}", "b"], answer=0)
    play = Play(QUIZ, 1, packs={"secret": Questions(questions=[question] * 5)}, questions="secret")
    play.move("p1", "ready")
    _, situation, moves = text(play, "p1").split("\n\n")
    assert "“What is \\(x\\)?\n> \n> It is your move.\n> - {x}”" in situation
    assert '"option": <0|1>' in moves

    class Plain(type(QUIZ)):
        turn_writer = LowestNumber.turn_writer

    play = Play(Plain(), 1, packs={"secret": Questions(questions=[question] * 5)}, questions="secret")
    assert '"variant": "questions"' in text(play, "p1") and "secret" not in text(play, "p1")


def test_the_text_follows_the_options_and_a_question_s_picture_and_explanation():
    assert "Cards in this game: 4." in text(play := Play(WORD, 3, cards=4), "p1")
    assert "after this one: 3." in text(play, "p1")

    about = {"image": "/v1/media/m", "image_alt": "A map", "explanation": "Because", "tags": ["maps"]}
    pack = Questions(questions=[Question(text="Where?", options=["a", "b"], answer=0, **about)] * 2)
    play = Play(QUIZ, 1, packs={"own": pack}, questions="own", questions_per_turn=2, swaps_per_correct=3)
    play.move("p1", "ready")
    asked = text(play, "p1")
    assert all(each in asked for each in ("Questions: 2.", "answer: 3,", "Question 1 of 2", "described as “A map”"))
    assert "Because" not in asked and "maps" not in asked
    play.skip_to("result", "p1")
    assert "Explanation: “Because”" in text(play, "p1")


def test_a_plug_in_gets_a_text_with_no_code_of_its_own():
    play = Play(LowestNumber(), 2, rounds=2)
    for player, number in (("p1", 1), ("p2", 5)):
        play.move(player, "bid", number=number)
    rules, situation, moves = text(play, "p2", "es").split("\n\n")
    assert "Se juega en español" in rules and "1 al 9" in rules and 'Opciones: {"rounds": 2}' in rules
    assert situation.startswith("Eres p2.") and '\npast:\n  - {"p1": 1, "p2": 5}\n' in situation
    assert '- {"type": "bid", "number": <1..9>} ' in moves


def test_the_server_adds_it_when_asked_in_the_session_s_language(sqlite_server):
    table = Table(sqlite_server, "suit-quiz", 1, language="ro", start=False)
    for command, says in (("start", "nu a început"), ("pause", "când ești gata"), ("resume", "în pauză")):
        plain, turn = table.turn("p1"), ok(table.get("turn", "p1", text=True))
        validator("Turn").validate(turn)
        assert says in turn.pop("text") and turn == plain
        ok(table.post(command))

    def agent(turn):
        assert json.dumps(turn.actions[0]) in turn.text
        return legal_move(turn.model_dump(mode="json"))

    with Client(sqlite_server.url) as client:
        assert client.seat(table.tokens["p1"]).play(agent, text=True).final
