"""What the game keeps secret, and from whom. The conformance suite checks that none of it leaks."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

from msgspec.structs import replace

from app.engine import HOST, PlayerId, Scene
from app.engine.testing import Secret
from app.games.suit_quiz import state as s
from app.games.suit_quiz.options import SuitQuizOptions


def secrets(state: s.State, scene: Scene[SuitQuizOptions]) -> Iterator[Secret]:
    if not scene.over:
        for player, turn in state.parts.items():
            yield from _of_one_turn(state, scene.options, player, turn)


def _of_one_turn(state: s.State, options: SuitQuizOptions, player: PlayerId, turn: s.Turn) -> Iterator[Secret]:
    if not isinstance(turn.stage, s.Answering | s.Swapping | s.Done | s.AtResult):
        return
    stage = turn.stage
    together = options.pace == "together"

    def secret(name: str, knowers: Collection[PlayerId], **changes: Any) -> Secret:
        twin = replace(state, parts={**state.parts, player: replace(turn, stage=replace(stage, **changes))})
        return Secret(f"{name} of {player}", (stage.name, len(stage.sheet.chosen)), knowers, twin)

    def dealt(change: Callable[[int, s.Dealt], s.Dealt]) -> s.Sheet:
        questions = tuple(change(number, each) for number, each in enumerate(stage.sheet.questions))
        return replace(stage.sheet, questions=questions)

    def another_answer(number: int, each: s.Dealt) -> s.Dealt:
        return replace(each, answer=(each.answer + 1) % len(each.options))

    def another_that_was_not_chosen(number: int, each: s.Dealt) -> s.Dealt:
        chosen = stage.sheet.chosen[number]
        others = set(range(len(each.options))) - {chosen, each.answer}
        return each if chosen == each.answer else replace(each, answer=min(others, default=each.answer))

    def unasked(first: int) -> Callable[[int, s.Dealt], s.Dealt]:
        return lambda number, each: s.Dealt(None, (0, 1, 2, 3), 0) if number >= first else each

    if isinstance(stage, s.Answering):
        yield secret("answers", (), sheet=dealt(another_answer))
        yield secret("later questions", (), sheet=dealt(unasked(len(stage.sheet.chosen) + 1)))
        if together or state.repeats:
            yield secret("question", {player}, sheet=dealt(unasked(0)))
    elif isinstance(stage, s.Swapping):
        yield secret("answers", (), sheet=dealt(another_answer))
        if together or options.scoreboard == "private":
            yield secret("hand", {player}, hand=replace(stage.hand, sample=(stage.hand.sample + 10) % 40))
    elif isinstance(stage, s.Done) and together:  # the host's results hold a finished turn's answers
        yield secret("answers", {HOST}, sheet=dealt(another_that_was_not_chosen))
    elif isinstance(stage, s.AtResult) and (state.repeats or options.scoreboard == "private"):
        yield secret("answers", {player, HOST}, sheet=dealt(another_that_was_not_chosen))
