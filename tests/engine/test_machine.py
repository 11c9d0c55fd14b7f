"""The lobby, steps, timers, pause and endings, which are the same for every game."""

import pytest

from app.engine import commands as c
from app.engine.context import Event
from app.engine.seats import HOST
from app.games.bowl_memory.game import BowlMemory
from tests.fourth_game import LowestNumber
from tests.games.table import Play, refused

GAME = LowestNumber()


def test_the_lobby_lists_the_players_and_has_no_step():
    play = Play(GAME, 3, start=False)
    play.join("spectator")
    play.leave("p2")
    turn = play.turn("p1")
    assert [player.name for player in turn.view.players] == ["P1", "P3"]
    assert (turn.phase, turn.step, turn.deadline, turn.actions) == (None, None, None, ())
    with refused("step_closed"):
        play.move("p1", "bid", step="round0", number=1)
    with refused("not_started"):
        play.do(c.Pause())
    play.do(c.Start())
    assert play.rows() == [("p1",), ("p3",)]  # who left the lobby was never in the game


def test_a_table_takes_its_range_of_players_and_none_after_the_start():
    with refused("too_few_players", "needs 2"):
        Play(GAME, 1)
    with refused("session_full"):
        Play(GAME, 9)
    play = Play(GAME, 2)
    for command in (c.Start(), c.Join("p3", "player")):
        with refused("already_started"):
            play.do(command)
    with refused("invalid_request", "random"):
        Play(GAME, 0, start=False).do(c.Join("p1", "player", bot="genius"))


def test_simultaneous_moves_all_land_in_one_step_and_equal_results_share_a_rank():
    play = Play(GAME, 3, rounds=2)
    for bids in ((1, 1, 5), (4, 2, 3)):
        step = play.turn().step
        for player, number in zip(("p1", "p2", "p3"), bids, strict=True):
            play.move(player, "bid", step=step, number=number)
    assert play.rows("rank", "points") == [("p2", 1, 1), ("p3", 1, 1), ("p1", 3, 0)]
    assert play.events[-1] == Event("finished", reason="played")


def test_refusals_come_in_order_over_paused_closed_and_not_your_move():
    play = Play(GAME, 2)
    play.move("p1", "bid", number=1)
    with refused("forbidden"):
        play.move(play.join("spectator"), "bid", number=1)
    with refused("not_your_move"):
        play.move("p1", "bid", number=2)
    for command, code in ((c.Resume(), "step_closed"), (c.Pause(), "paused"), (c.Abort("host"), "game_over")):
        play.do(command)
        with refused(code):
            play.move("p1", "bid", step="old", number=2)


def test_a_second_ready_is_harmless():
    play = Play(BowlMemory(), 3, pick=False)
    play.move("p2", "ready")
    table = play.table
    assert play.move("p2", "ready") == []
    assert play.table is table


def test_a_deadline_makes_the_default_move_and_a_late_move_is_refused():
    play = Play(GAME, 2, timers={"bid": 5})
    step = play.turn().step
    play.move("p1", "bid", number=1)
    play.wait(4.999)
    assert play.turn().step == step
    play.wait(0.001)
    assert [event for event in play.events if event.type == "timed_out"] == [Event("timed_out", "p2")]
    with refused("step_closed"):
        play.move("p2", "bid", step=step, number=1)


def test_an_outage_costs_only_the_step_that_was_open():
    play = Play(GAME, 2)
    play.now += 3_600_000
    play.do(c.Timeout(play.table.overdue(play.now)))
    assert (len(play.view().past), play.seconds_left(), play.table.overdue(play.now)) == (1, 20, ())


def test_a_step_with_no_timer_waits_for_ever_unless_a_match_sets_a_move_limit():
    assert Play(GAME, 2, timers={"bid": None}).table.next_deadline() is None
    assert Play(GAME, 2, timers={"bid": None}, move_limit_ms=3000).seconds_left("p1") == 3


def test_a_time_factor_keeps_the_step_open_for_that_player_alone_and_nobody_else_sees_it():
    play = Play(GAME, 2)
    play.do(c.SetTimeFactor("p2", 1.5))
    assert [play.seconds_left(each) for each in ("p1", "p2", HOST)] == [20, 30, 20]
    play.wait(25)
    with refused("step_closed"):
        play.move("p1", "bid", number=1)
    play.move("p2", "bid", number=9)
    assert play.view().past[0]["p2"] == 9


def test_a_pause_stops_the_clock_and_hides_the_view():
    play = Play(GAME, 2)
    step = play.turn().step
    play.wait(8)
    play.do(c.Pause())
    play.wait(1000)
    assert play.do(c.Pause()) == []
    turn = play.turn("p1")
    assert (turn.view.kind, turn.step, turn.deadline, turn.actions) == ("paused", step, None, ())
    play.do(c.Resume())
    assert (play.turn().step, play.seconds_left()) == (step, 12)


def test_a_step_that_opens_in_a_pause_has_its_whole_time():
    play = Play(GAME, 3)
    play.move("p1", "bid", number=1)
    play.move("p2", "bid", number=1)
    play.wait(8)
    play.do(c.Pause())
    play.wait(100)
    play.leave("p3")
    play.wait(100)
    play.do(c.Resume())
    assert (len(play.view().past), play.seconds_left()) == (1, 20)


def test_a_clock_that_is_behind_does_not_move_the_game_back():
    play = Play(GAME, 2)
    deadline = play.turn().deadline
    play.now -= 5000
    play.skip()
    assert play.turn().deadline == deadline


def test_skip_does_what_the_timer_would_for_all_or_for_one():
    skipped, waited = Play(GAME, 3), Play(GAME, 3)
    step = skipped.turn().step
    assert skipped.skip("p2") == [Event("skipped", "p2")]
    for whom, code in (("p2", "not_your_move"), (HOST, "not_your_move"), ("p9", "not_found")):
        with refused(code):
            skipped.skip(whom)
    skipped.skip()
    with refused("step_closed"):
        skipped.do(c.Skip(step))
    waited.wait(20)
    assert skipped.view() == waited.view()


@pytest.mark.parametrize(("command", "status"), [(c.Finish("host"), "finished"), (c.Abort("idle"), "aborted")])
def test_ending_early_keeps_the_scores_and_whoever_never_moved_is_absent(command, status):
    play = Play(GAME, 2)
    play.move("p1", "bid", number=1)
    play.wait(20)
    rows = play.scores().rows
    play.do(command)
    play.leave("p1")
    assert (play.status, play.scores().final, play.scores().rows) == (status, True, rows)
    assert (play.turn().step, play.table.next_deadline()) == (None, None)
    assert [seat.status for seat in play.results().seats.values()] == ["completed", "absent"]


def test_who_watches_never_changes_a_seeded_deal():
    watched = Play(BowlMemory(), 1, start=False)
    watched.join("spectator")
    watched.join()
    watched.do(c.Start())
    assert watched.view() == Play(BowlMemory(), 2).view() != Play(BowlMemory(), 2, seed="another").view()
