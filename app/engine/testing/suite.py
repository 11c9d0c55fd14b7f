"""The checks that every game passes."""

import os
from collections.abc import Callable
from itertools import cycle
from random import Random

from app.content.languages import LANGUAGES
from app.engine import HOST, AnyGame, PlayerId
from app.engine.match_rules import role_counts
from app.engine.shapes import measured
from app.engine.testing import inputs
from app.engine.testing.play import Play
from app.engine.testing.random_play import RandomPlay
from app.engine.testing.secrets import declared_for
from app.plugins.checks import InvalidGame, checked
from app.plugins.turn_text import turn_text

Check = Callable[[AnyGame], None]
_MONTH_SECONDS = 30 * 24 * 3600
_MOVE_LIMIT_MS = 60_000  # stands in for a timer that is off by default
_LARGEST_TABLE = 12

if not __debug__:
    raise ImportError("The conformance suite is made of assertions, so it cannot run under `python -O`.")


def _one_to_spare(game: AnyGame) -> int:
    return min(game.min_players + 1, game.max_players)


def _move_on(play: Play) -> None:
    actor = play.table.awaited()[0]
    if play.game.bots:
        play.bot_move(actor, next(iter(play.game.bots)))
    else:
        play.skip(actor)


def check_it_loads(game: AnyGame) -> None:
    """A server would load it as a plug-in."""
    try:
        checked(game)
    except InvalidGame as fault:
        raise AssertionError(f"it would not load: {fault}") from fault


def check_secrets_are_declared(game: AnyGame) -> None:
    """It has a function `secrets`, without which no view is checked for leaks."""
    assert declared_for(game), (
        "it has no function secrets(state, scene), in secrets.py of its package or in the module of its class; "
        "where nothing is secret, return ()"
    )


def check_random_play(game: AnyGame, games: int | None = None) -> None:
    """Random games keep every invariant. By default it plays `CONFORMANCE_GAMES` of them, or 12."""
    for seed in range(int(os.environ.get("CONFORMANCE_GAMES", "12")) if games is None else games):
        random = Random(seed)
        options = inputs.draw(game.options_type, random, inputs.PACK_IDS) if seed else game.options_type()
        players = min(game.min_players + seed % 3, game.max_players)
        try:
            RandomPlay(game, options, players, seed).play()
        except Exception as error:
            error.add_note(f"In random game {seed}, with {players} players and {options!r}.")
            raise


def check_timers_end_the_game(game: AnyGame) -> None:
    """Where nobody moves, the timers end a full table, and everyone is absent."""
    play = Play(game, max(game.min_players, min(game.max_players, _LARGEST_TABLE)), move_limit_ms=_MOVE_LIMIT_MS)
    play.wait(_MONTH_SECONDS)
    assert play.status == "finished", "the timers do not end the game"
    assert {seat.status for seat in play.results().seats.values()} == {"absent"}, "who never moved is not absent"


def check_bots_play_a_match_game(game: AnyGame) -> None:
    """Each bot plays to the end, the measure is a number, and one seed gives one game."""
    players = _one_to_spare(game)
    for bot in game.bots:
        first, second = (Play(game, players, **game.match_options).play_out(*[bot] * players) for _ in range(2))
        assert first.status == "finished", f"the bot {bot} does not finish the game"
        assert first.log == second.log, f"one seed gives the bot {bot} two different games"
        scores = first.scores()
        figure = measured(game.measure, scores, scores.rows[0])
        assert isinstance(figure, int | float), f"the measure {game.measure} is not a number"
        shares = {each.key for each in game.role_measures if each.is_share}
        for key, (amount, out_of) in role_counts(first.table, scores.rows[0].player_id).items():
            assert key not in shares or 0 <= amount <= out_of, f"the share {key} is {amount} out of {out_of}"


def check_turns_have_text(game: AnyGame) -> None:
    """Every caller's turn can be put into plain text, in each language, and offers each of its moves."""
    play = Play(game, _one_to_spare(game))
    for language in cycle(LANGUAGES):
        for caller in (HOST, *play.table.roster.players):
            turn = play.turn(caller)
            moves = turn_text(play.table, caller, turn, language).split("\n\n")[2]
            assert all(f'"{each}"' in moves for each in turn.actions), "a turn's text leaves out a move"
        if play.table.over:
            return
        _move_on(play)


def check_speed_decides_no_match(game: AnyGame) -> None:
    """With `match_options`, the scores do not depend on which of the awaited players moves first."""
    for bot in list(game.bots)[-1:]:
        plays = {place: Play(game, _one_to_spare(game), **game.match_options) for place in (0, -1)}
        for place, play in plays.items():
            while not play.table.over:
                play.bot_move(play.table.awaited()[place], bot)
        assert plays[0].scores() == plays[-1].scores(), "a match game depends on who was quicker"


def check_anyone_may_leave(game: AnyGame) -> None:
    """At the first opening of each phase, each player leaves, and the game still comes to its end."""
    play, tried = Play(game, _one_to_spare(game), move_limit_ms=_MOVE_LIMIT_MS), set()
    while not play.table.over:
        actor = play.table.awaited()[0]
        if (phase := play.turn(actor).phase) not in tried:
            tried.add(phase)
            for leaver in play.table.roster.players:
                _check_leaving(play, leaver, f"after {leaver} left in the phase {phase}")
        _move_on(play)


def _check_leaving(play: Play, leaver: PlayerId, when: str) -> None:
    fork = Play(play.game, 0, start=False)
    fork.table = play.table
    fork.leave(leaver)
    expected = "finished" if play.game.can_go_on(fork.table.scene()) else "aborted"
    fork.wait(_MONTH_SECONDS)
    assert fork.status == expected, f"the game is {fork.status} {when}"
    assert fork.results().seats[leaver].status == "left", f"the results do not say so {when}"


CHECKS: tuple[Check, ...] = (
    check_it_loads,
    check_secrets_are_declared,
    check_random_play,
    check_timers_end_the_game,
    check_bots_play_a_match_game,
    check_turns_have_text,
    check_speed_decides_no_match,
    check_anyone_may_leave,
)


def check_game(game: AnyGame) -> None:
    """Run every check, and stop at the first that fails."""
    for check in CHECKS:
        check(game)
