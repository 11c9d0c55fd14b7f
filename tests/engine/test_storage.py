"""Stored state, older formats of it, and the log."""

import pytest
from msgspec.structs import replace

from app.engine import codec
from app.engine import commands as c
from app.engine.game import ERASED
from app.engine.replay import LogMismatch, replay
from app.games.bowl_memory.game import BowlMemory
from app.games.one_word.game import OneWord
from app.games.suit_quiz.game import SuitQuiz
from tests.fourth_game import LowestNumber
from tests.games.table import Play


class Renamed(LowestNumber):
    """As if `past` had been `rounds` in format 2, and `history` in format 1."""

    state_format = 3

    def upgrade(self, stored, from_format, *, is_part):
        old, new = {1: ("history", "rounds"), 2: ("rounds", "past")}[from_format]
        return {new if key == old else key: value for key, value in stored.items()}


def texts(table):
    return codec.shared_text(table), [codec.seat_text(table, seat) for seat in table.roster.seats]


def after_a_round(game):
    play = Play(game, 2)
    play.wait(20)
    play.move("p1", "bid", number=4)
    return play


@pytest.mark.parametrize(("stored_format", "field"), [(1, "history"), (2, "rounds"), (3, "past")])
def test_an_older_state_is_upgraded_on_reading_one_format_at_a_time(stored_format, field):
    table = after_a_round(Renamed()).table
    shared, seats = texts(table)
    older = shared.replace('"format":3', f'"format":{stored_format}').replace('"past"', f'"{field}"')
    assert f'"{field}"' in older
    assert codec.read_table(table.rules, older, seats) == table


def test_a_players_part_is_upgraded_by_the_format_of_its_own_row():
    class Later(SuitQuiz):
        state_format = 2

        def upgrade(self, stored, from_format, *, is_part):
            return stored | {"missed_call": True} if is_part else stored

    old, new = Play(SuitQuiz(), 2).table, Play(Later(), 2).table
    seats = [codec.seat_text(table, seat) for table, seat in ((old, "host"), (old, "p1"), (new, "p2"))]
    read = codec.read_table(new.rules, codec.shared_text(old), seats)
    assert [turn.missed_call for turn in read.parts.values()] == [True, False]


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:-9],
        lambda text: text.replace('"format":1', '"format":2'),  # from a newer release
        lambda text: text.replace('"format":1', '"format":0'),  # the game has no upgrade
        lambda text: text.replace('"p1":4', '"p1":"four"'),
    ],
)
def test_damaged_state_is_unreadable(damage):
    table = after_a_round(LowestNumber()).table
    shared, seats = texts(table)
    with pytest.raises(codec.Unreadable):
        codec.read_table(table.rules, damage(shared), seats)


def test_a_replay_takes_its_verdicts_from_the_log_and_notices_one_too_few_or_too_many():
    play = Play(OneWord(), 4, review=False)
    play.skip_to("guess")
    play.move(play.view().guesser, "guess", word="nonsense")
    *earlier, guess = play.log
    lenient = replace(guess.verdicts[0], same=True)
    assert replay(play.table.rules, [*earlier, replace(guess, verdicts=[lenient])]).state.score == 1
    for verdicts in ([], [lenient, lenient], ["right"]):
        with pytest.raises(LogMismatch):
            replay(play.table.rules, [*earlier, replace(guess, verdicts=verdicts)])


@pytest.mark.parametrize("game", [BowlMemory(), OneWord()], ids=lambda game: game.id)
def test_a_redacted_log_replays_without_what_the_players_wrote(game):
    play, written = Play(game, 4), {"note": {"text": "Quentin"}, "clues": {"words": ["Quentin"]}}
    written["guess"] = {"text" if game.has_referee else "word": "Quentin"}
    while not play.table.over:
        player = play.table.awaited()[0]
        kind = play.turn(player).actions[0]
        play.move(player, kind, **written[kind]) if kind in written else play.skip()
    log = [
        replace(move, command=replace(move.command, action=game.redact(move.command.action)))
        if isinstance(move.command, c.Submit)
        else move
        for move in play.log
    ]
    assert "Quentin" in repr(texts(play.table))
    erased = repr(texts(replay(play.table.rules, log)))
    assert "Quentin" not in erased
    assert ERASED in erased


def test_a_note_that_looks_erased_replays_as_it_was_marked():
    play = Play(BowlMemory(), 2)
    play.skip_to("recall")
    play.move("p2", "note", text=ERASED)
    assert replay(play.table.rules, play.log) == play.table
