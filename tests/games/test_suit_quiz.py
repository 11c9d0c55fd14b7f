"""The quiz's rules, in the order of a player's turn."""

import pytest

from app.content.packs import Question, Questions
from app.engine import commands as c
from app.engine.seats import HOST
from app.games.suit_quiz.game import SuitQuiz
from tests.games.table import Play, refused

GAME = SuitQuiz()


def bank(size, options=("right", "b", "c", "d"), prefix="Q", **fields):
    questions = [Question(text=f"{prefix}{n}", options=list(options), answer=0, **fields) for n in range(size)]
    return Questions(questions=questions)


def quiz(players=1, pack=None, **options):
    packs = {"bank": pack or bank(50), "easy": bank(5, prefix="E")}
    return Play(GAME, players, questions="bank", packs=packs, **options)


def answer(play, player="p1", right=5, seconds=0):
    """Begin, and answer five questions, the first `right` of them rightly. Returns the questions."""
    play.move(player, "ready")
    asked = []
    for number in range(5):
        asked.append(question := play.view(player).question)
        play.wait(seconds)
        option = (question.options.index("right") + (number >= right)) % len(question.options)
        play.move(player, "answer", option=option)
    return asked


def take_turn(play, player="p1", **answers):
    asked = answer(play, player, **answers)
    for action in ("stand", "ready"):
        if action in play.turn(player).actions:
            play.move(player, action)
    return asked


def texts(questions):
    return [question.text for question in questions]


def test_a_turn_is_a_briefing_five_questions_the_cards_and_the_result():
    play, turns = quiz(), []
    while not play.table.over:
        turns.append((turn := play.turn("p1"), play.seconds_left("p1")))
        if turn.phase == "question":
            play.move("p1", "answer", option=turn.view.question.options.index("right"))
        else:
            play.move("p1", turn.actions[-1])
    phases = [(turn.phase, seconds) for turn, seconds in turns]
    assert phases == [("briefing", 60), *[("question", 30)] * 5, ("cards", 90), ("result", 20)]
    assert len({turn.step for turn, _ in turns}) == 8
    assert [turn.view.question.number for turn, _ in turns[1:6]] == [1, 2, 3, 4, 5]


def test_a_player_who_misses_the_call_goes_to_the_end_of_the_line_and_then_is_absent():
    play = quiz(2)
    play.wait(60)
    assert play.view().player == "p2"
    take_turn(play, "p2")
    assert play.turn("p1").phase == "briefing"
    play.wait(60)
    assert (play.status, play.rows()) == ("finished", [("p2",)])
    assert (play.results().seats["p1"].status, play.results().seats["p1"].grade) == ("absent", None)


def test_a_double_click_never_answers_the_next_question_or_swaps_twice():
    for play, move in ((quiz(), {"option": 0}), (quiz(variant="cards"), {"position": 0})):
        play.move("p1", "ready")
        turn = play.turn("p1")
        play.move("p1", turn.actions[0], **move)
        with refused("step_closed"):
            play.move("p1", turn.actions[0], step=turn.step, **move)


def test_an_unanswered_question_is_wrong_and_leaves_no_time():
    play = quiz()
    play.move("p1", "ready")
    play.wait(4 * 30 + 1.234)
    play.move("p1", "answer", option=play.view("p1").question.options.index("right"))
    play.wait(90)
    assert [each.chosen is None for each in play.view("p1").answers] == [True] * 4 + [False]
    assert play.rows("correct", "seconds_left") == [("p1", 1, 28.766)]


@pytest.mark.parametrize(("right", "rate", "swaps"), [(3, 1, 3), (2, 3, 6), (5, 6, 30)])
def test_each_right_answer_buys_swaps(right, rate, swaps):
    play = quiz(swaps_per_correct=rate)
    answer(play, right=right)
    assert (play.view("p1").swaps_left, play.rows()) == (swaps, [])


def test_with_no_right_answer_the_hand_stands_as_dealt_and_only_now_the_answers_show():
    play = quiz(2)
    asked = answer(play, right=0)
    result = play.view("p1")
    assert [(each.text, each.options) for each in result.answers] == [(each.text, each.options) for each in asked]
    assert all(each.options[each.answer] == "right" != each.options[each.chosen] for each in result.answers)
    assert play.view("p2").answers == result.answers
    assert play.rows("matches", "correct") == [("p1", sum(card.suit == result.sample.suit for card in result.hand), 0)]


def test_the_deck_is_the_spanish_forty_and_no_card_comes_back():
    play = quiz(variant="cards", swaps=34)
    play.move("p1", "ready")
    view = play.view("p1")
    dealt = [view.sample, *view.hand]
    position = [card.matches for card in view.hand].index(False) - 1  # one card of another suit is kept
    while play.turn("p1").phase == "cards":
        play.move("p1", "swap", position=position % 5)
        dealt.append(play.view("p1").hand[position])
    suits, ranks = ("oros", "copas", "espadas", "bastos"), (1, 2, 3, 4, 5, 6, 7, 10, 11, 12)
    assert sorted((card.suit, card.rank) for card in dealt) == sorted((s, r) for s in suits for r in ranks)


def test_five_matches_end_the_swapping():
    play = quiz(variant="cards", swaps=34).play_out("skilled")
    assert play.rows("matches", "correct", "seconds_left") == [("p1", 5, 0, 0)]
    assert sum(event.action == "swap" for event in play.events) < 34


def test_all_swaps_share_one_clock_and_then_the_player_stands():
    play = quiz(variant="cards")
    play.move("p1", "ready")
    play.wait(80)
    play.move("p1", "swap", position=0)
    assert (play.seconds_left("p1"), play.view("p1").swaps_left) == (10, 4)
    play.wait(10)
    assert play.turn("p1").phase == "result"


def test_ranking_is_by_matches_then_right_answers_then_time_left():
    play = quiz(5, swaps_per_correct=6)
    for player, right, seconds in (("p1", 5, 2), ("p2", 4, 0), ("p3", 5, 1), ("p4", 5, 2)):
        answer(play, player, right, seconds)
        while play.turn(player).phase in ("cards", "result"):
            play.bot_move(player, "skilled")
    take_turn(play, "p5", right=5)
    assert play.rows("rank", "correct", "seconds_left") == [
        ("p3", 1, 5, 145),
        ("p1", 2, 5, 140),
        ("p4", 2, 5, 140),
        ("p2", 4, 4, 150),
        ("p5", 5, 5, 150),
    ]
    assert [row.matches == 5 for row in play.scores().rows] == [True] * 4 + [False]
    assert [(seat.grade, seat.out_of) for seat in play.results().seats.values()][:2] == [(5, 5), (4, 5)]


def test_a_time_factor_stretches_the_clock_and_divides_the_time_left():
    play = quiz()
    play.do(c.SetTimeFactor("p1", 2))
    assert (play.seconds_left("p1"), play.seconds_left(HOST)) == (120, 60)
    take_turn(play, seconds=40)
    assert play.rows("correct", "seconds_left") == [("p1", 5, 5 * (60 - 40) / 2)]


def test_untimed_questions_leave_no_time():
    play = quiz(timers={"question": None})
    take_turn(play, seconds=1000)
    assert play.rows("correct", "seconds_left") == [("p1", 5, 0)]


def test_blind_picks_are_right_by_lot_and_earn_no_grade():
    play = quiz(40, variant="random").play_out(*["random"] * 40)
    answers = [each for player in play.table.roster.players for each in play.view(player).answers]
    assert {each.answer for each in answers} == {0, 1, 2, 3}
    assert sum(row.correct for row in play.scores().rows) == sum(each.chosen == each.answer for each in answers)
    assert {seat.grade for seat in play.results().seats.values()} == {None}


# Dealing the questions


def test_each_player_gets_five_that_nobody_has_had():
    play = quiz(3, bank(15))
    assert GAME.warnings(play.table.scene()) == []
    assert len({text for player in ("p1", "p2", "p3") for text in texts(take_turn(play, player))}) == 15


def test_when_questions_must_repeat_the_session_warns_and_watchers_see_none():
    play = quiz(4, bank(7))
    assert "repeat" in GAME.warnings(play.table.scene())[0]
    first = texts(answer(play, right=0))
    assert (play.view("p2").stage, play.view("p2").answers) == ("result", None)
    play.move("p1", "ready")
    second, third = texts(take_turn(play, "p2")), texts(take_turn(play, "p3"))
    assert (len({*first, *second}), len(set(second)), len(set(third))) == (7, 5, 5)
    play.move("p4", "ready")
    assert (play.view().stage, play.view().question) == ("question", None)


def test_options_are_shuffled_unless_the_session_or_the_question_says_not():
    def places(play):
        return {question.options.index("right") for question in answer(play)}

    assert len(places(quiz())) > 1
    assert places(quiz(shuffle_options=False)) == places(quiz(1, bank(5, keep_order=True))) == {0}


def test_six_options_are_dealt_as_four_and_two_as_they_are():
    assert {len(each.options) for each in answer(quiz(1, bank(5, ["right", *"bcdef"])))} == {4}
    play = quiz(1, bank(5, ["right", "b"]))
    assert "fewer than four" in GAME.warnings(play.table.scene())[0]
    play.move("p1", "ready")
    with refused("invalid_move", "0 to 1"):
        play.move("p1", "answer", option=2)


def test_a_seat_may_have_its_own_pack_and_rate_until_its_turn_begins():
    play = quiz(2)
    play.do(c.SetSettings("p1", {"questions": "easy", "swaps_per_correct": 4}))
    assert sorted(texts(answer(play, right=2))) == ["E0", "E1", "E2", "E3", "E4"]
    assert play.view("p1").swaps_left == 8
    with refused("already_started"):
        play.do(c.SetSettings("p1", {}))


# Who plays when


def test_the_others_watch_as_a_spectator_does_and_a_latecomer_plays_last():
    play = quiz(2)
    spectator, late = play.join("spectator"), play.join()
    play.move("p1", "ready")
    assert play.turn("p2") == play.turn(late) == play.turn(spectator) == play.turn(HOST)
    assert (play.phase, play.view().question) == ("waiting", play.view("p1").question)
    play.leave("p1")
    take_turn(play, "p2")
    assert play.turn().waiting_for == (late,)
    assert dict(play.rows("left")) == {"p1": True, "p2": False}


@pytest.mark.parametrize("pace", ["turns", "together"])
def test_a_game_that_is_kept_open_ends_only_when_it_is_finished(pace):
    play = quiz(pace=pace, keep_open=True)
    take_turn(play)
    play.wait(3600)
    take_turn(play, play.join())
    idle = play.join()
    play.do(c.Finish("closed"))
    statuses = {player: seat.status for player, seat in play.results().seats.items()}
    assert statuses == {"p1": "completed", "p2": "completed", idle: "absent"}


def test_together_all_have_the_same_questions_in_their_own_order_on_their_own_clock():
    play = quiz(3, pace="together")
    play.wait(3600)
    assert [(play.turn(p).phase, play.turn(p).deadline) for p in ("p1", HOST)] == [
        ("briefing", None),
        ("waiting", None),
    ]
    play.move("p3", "ready")
    play.wait(10)
    first, second = texts(take_turn(play, "p1")), texts(take_turn(play, "p2"))
    assert first != second
    assert sorted(first) == sorted(second)
    assert (play.turn("p3").waiting_for, play.seconds_left("p3")) == (("p3",), 20)
    assert dict(play.view().progress) == {"seated": 3, "playing": 1, "done": 2, "absent": 0}
    assert (play.view().question, play.turn("p1").phase, play.view("p1").kind) == (None, "waiting", "done")
    hand = play.view("p1").hand
    play.wait(3600)
    assert (play.status, texts(play.view("p1").answers), play.view("p1").hand) == ("finished", first, hand)


@pytest.mark.parametrize("whom", [None, "p1"])
def test_together_a_double_click_on_skip_costs_one_question(whom):
    play = quiz(2, pace="together")
    play.all_ready()
    skip = c.Skip(play.turn().step, whom)
    play.do(skip)
    with refused("step_closed"):
        play.do(skip)
    assert [play.view(player).question.number for player in ("p1", "p2")] == [2, 1 if whom else 2]


def test_finishing_early_closes_a_begun_turn_with_the_answers_so_far():
    play = quiz(2, pace="together")
    play.move("p1", "ready")
    play.move("p1", "answer", option=play.view("p1").question.options.index("right"))
    play.do(c.Finish("host"))
    assert [(seat.status, seat.grade) for seat in play.results().seats.values()] == [("completed", 1), ("absent", None)]


def test_on_a_private_scoreboard_a_swap_changes_no_watchers_turn():
    play = quiz(2, scoreboard="private", variant="cards", swaps=5)
    play.move("p1", "ready")
    before = [play.turn(watcher) for watcher in ("p2", HOST)]
    play.move("p1", "swap", position=0)
    assert [play.turn(watcher) for watcher in ("p2", HOST)] == before
    play.skip()
    assert (play.turn("p1").phase, play.turn(HOST).step) == ("result", "p1.result")


def test_on_a_private_scoreboard_a_watchers_turn_does_not_tell_that_no_answer_was_right():
    none, some = quiz(2, scoreboard="private"), quiz(2, scoreboard="private")
    answer(none, right=0)
    answer(some, right=3)
    assert [play.turn("p1").phase for play in (none, some)] == ["result", "cards"]
    assert none.turn("p2") == some.turn("p2")
    none.wait(20)
    assert none.turn("p2").phase == "briefing"


def test_a_private_scoreboard_shows_a_player_their_own_row_alone():
    play = quiz(2, scoreboard="private")
    spectator = play.join("spectator")
    take_turn(play, "p1")
    answer(play, "p2")
    assert play.view("p1").hand is None
    play.move("p2", "stand")
    assert [play.rows(viewer=each) for each in ("p1", "p2", spectator)] == [[("p1",)], [("p2",)], []]
    assert len(play.rows(viewer=HOST)) == 2
    assert not {"swap", "stand"} & {event.action for event in play.events}


@pytest.mark.parametrize(("count", "size", "swaps"), [(1, 3, 2), (12, 36, 24), (30, 31, 34)])
def test_a_turn_of_another_length_is_graded_out_of_it_and_swaps_stop_at_the_deck(count, size, swaps):
    play, seen = quiz(3, bank(size), questions_per_turn=count, swaps_per_correct=2), []
    for player in play.table.roster.players:
        play.move(player, "ready")
        asked = []
        while play.turn(player).phase == "question":
            asked.append(question := play.view(player).question)
            play.move(player, "answer", option=question.options.index("right"))
        assert (len(set(texts(asked))), play.view(player).swaps_left) == (count, swaps)
        seen += texts(asked)
        while play.turn(player).phase == "cards":  # the worst swaps, so that they last
            matches = [card.matches for card in play.view(player).hand]
            play.move(player, "swap", position=matches.index(True) if any(matches) else 0)
        play.move(player, "ready")
    assert len(set(seen)) == min(size, 3 * count)
    assert {(seat.grade, seat.out_of) for seat in play.results().seats.values()} == {(count, count)}
