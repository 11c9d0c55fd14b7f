"""The word game's rules, in the order of a turn."""

import dataclasses
from contextlib import nullcontext

import pytest

from app.content.packs import Words
from app.engine import commands as c
from app.engine.seats import HOST
from app.engine.table import Table
from app.games.one_word.game import OneWord
from tests.games.table import Play, refused

GAME = OneWord()
CLUES = ("umbrella", "saxophone")
SMALL_DECK = {"small": Words(words=[f"w{number}" for number in range(65)])}


def guesser(play):
    return play.view().guesser


def writers(play):
    return [player for player in play.table.roster.active if player != guesser(play)]


def choose(play, number=1):
    play.move(guesser(play), "choose", number=number)
    return play.view(writers(play)[0]).word


def write(play, *clues):
    for writer, clue in zip(writers(play), clues, strict=False):
        play.move(writer, "clues", words=clue.split("+"))


def writing_about(word, players=4, **options):
    """A game whose first word is this one."""
    deck = [f"w{number}" for number in range(65)]
    first = Play(GAME, players, words="small", packs=SMALL_DECK)
    deck[deck.index(choose(first))] = word
    play = Play(GAME, players, words="mine", packs={"mine": Words(words=deck)}, **options)
    assert choose(play) == word
    return play


def review(play):
    return [(clue.word, clue.cancelled, clue.reason) for clue in play.view(writers(play)[0]).clues]


def play_cards(play, *outcomes):
    for outcome in outcomes:
        word = choose(play)
        play.skip_to("guess")
        if outcome == "pass":
            play.move(guesser(play), "pass")
        else:
            play.move(guesser(play), "guess", word=word if outcome == "right" else "nonsense")
        if play.phase == "reveal":
            play.all_ready()
    return play


def test_thirteen_cards_of_five_different_words_are_played_and_the_guesser_moves_on():
    play, cards, guessers = Play(GAME, 4), [], []
    while not play.table.over:
        assert (play.view().cards_left, len(play.view().history)) == (12 - len(cards), len(cards))
        cards.append(play.view(writers(play)[0]).card)
        guessers.append(int(guesser(play)[1:]))
        play_cards(play, "pass")
    assert len({word for card in cards for word in card}) == 65
    assert guessers == [(guessers[0] - 1 + turn) % 4 + 1 for turn in range(13)]
    assert [turn.word for turn in play.view().history] == [card[0] for card in cards]


def test_the_first_guesser_is_drawn_by_lot():
    assert {guesser(Play(GAME, 3, seed=str(seed))) for seed in range(20)} == {"p1", "p2", "p3"}


def test_with_nobody_moving_a_turn_runs_on_its_timers_and_ends_in_a_pass():
    play, phases = Play(GAME, 4), []
    for _ in range(5):
        phases.append((play.phase, play.seconds_left()))
        play.wait(play.seconds_left())
    assert phases == [("choose", 30), ("clues", 90), ("review", 45), ("guess", 90), ("reveal", 15)]
    assert [(turn.clues, turn.outcome) for turn in play.view().history] == [([], "pass")]


def test_only_the_writers_see_the_card_and_the_word():
    play = Play(GAME, 4)
    spectator, card = play.join("spectator"), play.view(writers(play)[0]).card
    assert {play.view(each).kind for each in (guesser(play), HOST, spectator)} == {"choose"}
    assert choose(play, 4) == card[3]
    assert {play.view(each).kind for each in (guesser(play), HOST, spectator)} == {"easels_hidden"}


@pytest.mark.parametrize("clue", ["ice cream", "ice\tcream", "ice\u00a0cream", "ice,cream", "ice_cream", "a\u2800b"])
def test_more_than_one_word_is_refused(clue):
    with refused("invalid_move", "one word"):
        write(writing_about("horse"), clue)


@pytest.mark.parametrize("clue", ["007", "1,000", "NASA", "Zorro", "$", "AC/DC", "merry-go-round", " padded "])
def test_numbers_acronyms_names_and_symbols_are_single_words(clue):
    play = writing_about("horse")
    write(play, clue, *CLUES)
    assert review(play)[0][:2] == (clue.strip(), False)


def test_with_three_players_each_writes_two_clues_which_may_cancel_each_other():
    play = writing_about("horse", players=3)
    with refused("invalid_move", "takes 2"):
        write(play, "saddle")
    write(play, "saddle+saddles", "gallop+pony")
    assert [cancelled for _, cancelled, _ in review(play)] == [True, True, False, False]


@pytest.mark.parametrize(
    ("other", "reason"),
    [("JOCKEY", "identical"), ("jockeys", "inflection"), ("jocky", "misspelling")],
)
def test_clues_that_are_the_same_are_all_cancelled(other, reason):
    play = writing_about("horse")
    write(play, "jockey", other, "saddle")
    assert review(play) == [("jockey", True, reason), (other, True, reason), ("saddle", False, None)]
    play.all_ready()
    assert [clue.word for clue in play.view(guesser(play)).clues] == ["saddle"]


@pytest.mark.parametrize(
    ("clue", "cancelled", "reason"),
    [
        ("Horse", True, "the_word"),
        ("horsse", True, "respelling"),
        ("horseback", True, "word_family"),
        ("caballo", True, "translation"),
        ("hoarse", True, "homophone"),
        ("glorpnik", False, "invented"),
    ],
)
def test_an_invalid_clue_is_cancelled_and_an_invented_one_only_flagged(clue, cancelled, reason):
    play = writing_about("horse")
    write(play, clue, *CLUES)
    assert review(play)[0] == (clue, cancelled, reason)


def test_strict_clues_cancels_what_is_invented_and_a_writer_may_restore_it():
    play = writing_about("horse", strict_clues=True)
    write(play, "glorpnik", "animal-you-ride", "merry-go-round")
    assert review(play) == [
        ("glorpnik", True, "invented"),
        ("animal-you-ride", True, "invented"),
        ("merry-go-round", False, None),
    ]
    play.move(writers(play)[0], "rule", clue_id="c1", cancelled=False)
    play.all_ready()
    assert [clue.word for clue in play.view(guesser(play)).clues] == ["glorpnik", "merry-go-round"]


def test_any_writer_may_overrule_the_judge_but_not_on_identical_clues_or_the_word():
    play = writing_about("horse", players=6)
    write(play, "pony", "pony", "horse", "hoarse", "saddle")
    writer = writers(play)[0]
    for locked in ("c1", "c3", "c9"):
        with refused("invalid_move"):
            play.move(writer, "rule", clue_id=locked, cancelled=False)
    with refused("not_your_move"):
        play.move(guesser(play), "rule", clue_id="c4", cancelled=False)
    assert play.move(writer, "rule", clue_id="c4", cancelled=False) == []  # the guesser is not told
    play.move(writer, "rule", clue_id="c5", cancelled=True)
    assert review(play)[4] == ("saddle", True, "writers")
    play.all_ready()
    assert [clue.word for clue in play.view().clues] == ["hoarse"]


def test_once_a_turn_a_writer_may_ask_for_another_word_if_the_option_is_on():
    play = writing_about("horse")
    with refused("not_your_move"):
        play.move(writers(play)[0], "ask_another")
    play = writing_about("horse", ask_another=True)
    first, second, _ = writers(play)
    write(play, "saddle")
    play.move(second, "ask_another")
    assert play.view().numbers == [2, 3, 4, 5]
    with refused("invalid_move"):
        choose(play, 1)
    choose(play, 2)
    assert (play.view(first).own_clues, play.turn(second).actions) == ((), ("clues",))
    play.skip_to("choose")
    choose(play, 1)
    assert "ask_another" in play.turn(writers(play)[0]).actions


@pytest.mark.parametrize(
    ("guess", "outcome"),
    [("HORSE", "right"), ("horses", "right"), ("horsse", "right"), ("horseman", "wrong"), ("house", "wrong")],
)
def test_a_guess_is_right_as_the_word_an_inflection_or_a_misspelling(guess, outcome):
    play = writing_about("horse")
    write(play, "pony", "pony", "saddle")
    play.all_ready()
    play.move(guesser(play), "guess", word=guess)
    view = play.view(HOST)
    assert (view.word, len(view.clues), view.outcome, view.score) == ("horse", 3, outcome, 0)
    play.all_ready()
    assert play.view().score == (outcome == "right")


def test_one_clue_of_two_is_taken_with_partial_clues():
    play = writing_about("horse", players=3, partial_clues=True)
    write(play, "saddle", "mane+hoof")
    assert sorted(word for word, *_ in review(play)) == ["hoof", "mane", "saddle"]


def test_more_than_half_of_the_writers_may_accept_a_wrong_guess():
    play = writing_about("horse", players=5)
    play.skip_to("guess")
    play.move(guesser(play), "guess", word="steed")
    first, second, third, _ = writers(play)
    play.move(first, "accept")
    for player in (first, guesser(play)):
        with refused("not_your_move"):
            play.move(player, "accept")
    play.move(second, "accept")
    assert (play.view().outcome, play.view().votes_needed) == ("wrong", 3)
    play.move(third, "accept")
    play.wait(15)
    assert (play.view().score, play.view().cards_left) == (1, 11)


@pytest.mark.parametrize(("version", "outcome"), [(None, "right"), (1, "wrong")])
def test_only_people_count_in_the_vote_except_under_the_first_rules(version, outcome):
    play = Play(GAME, 0, start=False)
    play.table = Table(dataclasses.replace(play.table.rules, version=version))
    play.do(c.Join("p1", "player"))
    for bot in ("p2", "p3"):
        play.do(c.Join(bot, "player", "skilled"))
    play.do(c.Start())
    if guesser(play) == "p1":
        play_cards(play, "pass")
    play.skip_to("guess")
    play.move(guesser(play), "guess", word="glorpnik")
    play.move("p1", "accept")
    assert play.view().outcome == outcome


@pytest.mark.parametrize(
    ("bots", "option", "outcome"),
    [(("p2", "p3"), True, "right"), (("p2", "p3"), False, "wrong"), (("p3",), True, "wrong")],
)
def test_a_guesser_accepts_their_own_guess_only_alone_with_bots_and_by_option(bots, option, outcome):
    play = Play(GAME, 0, start=False, accept_own_guess=option)
    for player in ("p1", "p2", "p3"):
        play.do(c.Join(player, "player", "skilled" if player in bots else None))
    play.do(c.Start())
    while guesser(play) != "p1":
        play_cards(play, "pass")
    play.skip_to("guess")
    play.move("p1", "guess", word="glorpnik")
    with nullcontext() if outcome == "right" else refused("not_your_move"):
        play.move("p1", "accept")
    assert play.view().outcome == outcome


@pytest.mark.parametrize(("outcome", "score", "cards_left"), [("right", 1, 11), ("pass", 0, 11), ("wrong", 0, 10)])
def test_right_wins_the_card_a_pass_loses_it_and_wrong_loses_the_next_too(outcome, score, cards_left):
    view = play_cards(Play(GAME, 4), outcome).view()
    assert (view.score, view.cards_left) == (score, cards_left)


@pytest.mark.parametrize(
    ("outcomes", "penalty", "score"),
    [
        (["right"] * 12 + ["wrong"], False, 12),
        (["right"] * 12 + ["wrong"], True, 11),
        (["right"] * 11 + ["wrong"], True, 11),  # the pile still had a card to lose
        (["pass"] * 12 + ["wrong"], True, 0),
        (["right"] * 5 + ["wrong"] * 3 + ["pass", "right"], False, 6),
    ],
)
def test_the_game_ends_when_the_pile_is_used_up(outcomes, penalty, score):
    play = play_cards(Play(GAME, 4, last_card_penalty=penalty), *outcomes)
    assert (play.status, play.scores().team.score) == ("finished", score)
    assert {(seat.grade, seat.out_of) for seat in play.results().seats.values()} == {(score, 13)}


def test_each_score_has_its_rating_with_a_sentence_in_the_sessions_language():
    play, teams = Play(GAME, 4, review=False), []
    for _ in range(13):
        teams.append(play.scores().team)
        play_cards(play, "right")
    ratings = [team.rating for team in (*teams, play.scores().team)]
    bands = {"try_again": 4, "beginning": 3, "average": 2, "good": 2, "celebrate": 2, "perfect": 1}
    assert ratings == [rating for rating, width in bands.items() for _ in range(width)]
    assert Play(GAME, 4, language="es").scores().team.verdict not in ("", teams[0].verdict)
    assert {event.phase for event in play.events if event.phase} == {"choose", "clues", "guess"}


def test_each_player_has_a_row_of_figures():
    play = writing_about("horse", review=False)
    guessing, (first, _, third) = guesser(play), writers(play)
    write(play, "pony", "pony", "saddle")
    play.move(guessing, "guess", word="horse")
    rows = {row[0]: row[1:] for row in play.rows("guessed_right", "clues_given", "clues_cancelled")}
    assert (rows[guessing], rows[first], rows[third]) == ((1, 0, 0), (0, 1, 1), (0, 1, 0))


@pytest.mark.parametrize("phase", ["choose", "clues", "review", "guess"])
@pytest.mark.parametrize("deck", [None, "small"])
def test_when_the_guesser_leaves_the_next_starts_with_a_fresh_card_at_no_cost(phase, deck):
    play = play_cards(Play(GAME, 4, words=deck, packs=SMALL_DECK), "right", "right")
    seen, leaver = set(play.view(writers(play)[0]).card), guesser(play)
    play.skip_to(phase)
    play.leave(leaver)
    view = play.view(writers(play)[0])
    assert (play.phase, view.guesser) == ("choose", f"p{int(leaver[1:]) % 4 + 1}")
    assert (view.score, view.cards_left, view.clues_needed) == (2, 10, 2)
    assert seen.isdisjoint(view.card)
    assert not any(word in card for word in view.card for card in play.table.state.pile)


def test_a_guess_that_is_in_stands_when_the_guesser_leaves_or_the_host_finishes():
    for command in (c.Finish("host"), None):
        play = writing_about("horse")
        play.skip_to("guess")
        play.move(guesser(play), "guess", word="horse")
        play.do(command or c.Leave(guesser(play)))
        play.wait(15)
        assert play.scores().team.score == 1


def test_the_number_of_clues_is_fixed_when_a_turn_starts():
    play = writing_about("horse")
    write(play, "saddle")
    play.leave(writers(play)[0])
    write(play, "pony", "gallop")
    assert [word for word, _, _ in review(play)] == ["saddle", "pony", "gallop"]
    play.skip_to("choose")
    assert play.view().clues_needed == 2


def test_with_two_players_left_the_game_is_aborted_and_keeps_its_score():
    play = play_cards(Play(GAME, 3), "right")
    play.leave("p2")
    assert (play.status, play.scores().team.score, play.scores().final) == ("aborted", 1, True)
    assert play.rows("left") == [("p1", False), ("p2", True), ("p3", False)]


def short_list(size, players=4, **options):
    return Play(GAME, players, words="few", packs={"few": Words(words=[f"w{n}" for n in range(size)])}, **options)


@pytest.mark.parametrize(("size", "cards", "width"), [(13, 13, 1), (38, 13, 2), (64, 13, 4), (13, 4, 3), (30, 2, 5)])
def test_a_short_list_makes_thin_cards_and_no_word_comes_twice(size, cards, width):
    play, words = short_list(size, cards=cards), []
    while not play.table.over:
        assert play.view().numbers == list(range(1, width + 1))
        words += play.view(writers(play)[0]).card
        play_cards(play, "right")
    assert len(set(words)) == len(words) == cards * width
    assert (play.scores().team.rating, play.results().seats["p1"].out_of) == ("perfect", cards)


def test_a_card_of_one_word_has_no_other_to_choose_or_ask_for():
    play = short_list(13, ask_another=True)
    with refused("invalid_move"):
        choose(play, 2)
    choose(play)
    assert play.turn(writers(play)[0]).actions == ("clues",)


@pytest.mark.parametrize(("size", "cards"), [(13, 13), (5, 1)])
def test_a_guesser_may_leave_on_the_last_card_when_no_word_is_spare(size, cards):
    play = short_list(size, cards=cards)
    play_cards(play, *["right"] * (cards - 1))
    play.leave(guesser(play))
    play_cards(play, "right")
    assert (play.status, play.scores().team.score) == ("finished", cards)
