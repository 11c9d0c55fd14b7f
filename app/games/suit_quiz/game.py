"""The quiz, as the engine meets it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, get_args

from app.engine import HOST, Game, Message, Model, PackRef, PlayerId, Results, Scores, Share, Step
from app.games.suit_quiz import actions as a
from app.games.suit_quiz import bots, dealing, rules, scores, views
from app.games.suit_quiz import state as s
from app.games.suit_quiz.dealing import Look
from app.games.suit_quiz.measures import MEASURES
from app.games.suit_quiz.narration import SuitQuizNarrator
from app.games.suit_quiz.options import PHRASES, SuitQuizOptions, SuitQuizSettings
from app.games.suit_quiz.rules import Ctx
from app.games.suit_quiz.state import State
from app.games.suit_quiz.turn_text import SuitQuizWriter

_ACTIONS = {"briefing": ("ready",), "question": ("answer",), "cards": ("swap", "stand"), "result": ("ready",)}
_NOTHING_OPEN = Step("waiting", "idle", 0, (), None)


class SuitQuiz(Game[State, SuitQuizOptions, a.SuitQuizAction]):
    id = "suit-quiz"
    title = "Suit Quiz"
    rules = (
        "Each player answers five questions, and every right answer buys a card swap. Then they are dealt a "
        "sample and five cards from a Spanish deck, and swap to match the sample's suit. Most matches wins, "
        "then most right answers, then most time left."
    )
    min_players, max_players = 1, 300
    package = __package__
    rules_version = 2  # it has options that version 1 would take for a forgery
    state_type = State
    part_type = s.Turn
    options_type = SuitQuizOptions
    settings_type = SuitQuizSettings
    action_types = get_args(a.SuitQuizAction)
    view_types = views.VIEWS
    scores_type = scores.SuitQuizScores
    measure = "matches"
    role_measures = MEASURES
    bots = bots.BOTS
    narrator = SuitQuizNarrator()
    turn_writer = SuitQuizWriter()
    match_options = {"pace": "together"}
    lesson_size = max_players
    lesson_options = {"pace": "together", "scoreboard": "private"}
    attempt_options = {"keep_open": False}
    seats_late = True
    drops_idle_latecomers = True
    replay_for_players = False
    turn_example = {"phase": "question", "actions": ["answer"], "view": views.QuestionView}

    def packs(self, options: SuitQuizOptions, settings: Mapping[str, Any] | None = None) -> Sequence[PackRef]:
        bank = options.bank(settings)
        return (bank, PHRASES) if options.variant == "questions" or bank.id else (PHRASES,)

    def warnings(self, scene: Look) -> list[Message]:
        return dealing.warnings(scene)

    def share(self, pack: PackRef, options: SuitQuizOptions, players: int) -> Share | None:
        if pack == PHRASES or options.variant != "questions":
            return None
        return Share(
            options.questions_per_turn, options.questions_per_turn * (1 if options.pace == "together" else players)
        )

    def seen(self, state: State, player: PlayerId, scene: Look) -> Iterable[object]:
        return dealing.dealt_to(state, player, scene)

    def offered(self, state: State, player: PlayerId, scene: Look) -> float | None:
        stage = state.parts[player].stage
        return scene.options.questions_per_turn - stage.sheet.unreached if isinstance(stage, s.Done) else None

    def apart(self, options: SuitQuizOptions) -> bool:
        return options.pace == "together"

    def setup(self, ctx: Ctx) -> State:
        return rules.setup(ctx)

    def step(self, state: State, viewer: PlayerId, scene: Look) -> Step:
        player = state.line[0] if state.line else viewer
        turn = state.parts.get(player)
        if turn is None or (phase := turn.stage.name) not in _ACTIONS:
            return _NOTHING_OPEN
        # Playing together, nobody is waiting for a pupil, so one who never comes is absent and not a 0.
        timer = None if phase == "briefing" and not state.line else phase
        key = f"{player}.{turn.steps}"
        if viewer != player and phase in ("cards", "result") and scene.options.scoreboard == "private":
            # A step for each swap would tell how many answers were right, and a leap to the result that none was.
            key, timer = (f"{player}.{phase}", timer) if viewer == HOST else (f"{player}.private", None)
        return Step(phase if viewer == player else "waiting", key, turn.since, (player,), timer)

    def actions(self, state: State, actor: PlayerId, scene: Look) -> tuple[str, ...]:
        return _ACTIONS[state.parts[actor].stage.name]

    def apply(self, state: State, actor: PlayerId, action: a.SuitQuizAction, ctx: Ctx) -> State:
        match state.parts[actor].stage, action:
            case s.Called(), _:
                return rules.begin(state, actor, ctx)
            case s.Answering(sheet), a.AnswerQuestion(option=option):
                return rules.answer(state, actor, sheet, option, ctx)
            case s.Swapping() as stage, a.Swap(position=position):
                return rules.swap(state, actor, stage, position, ctx)
        return rules.default_move(state, actor, ctx)  # `stand`, or `ready` at the result

    def expire(self, state: State, actor: PlayerId, ctx: Ctx) -> State:
        return rules.default_move(state, actor, ctx)

    def seat_changed(self, state: State, player: PlayerId, ctx: Ctx) -> State:
        return rules.seat(state, player, ctx)

    def readmit(self, state: State, player: PlayerId, ctx: Ctx) -> State | None:
        return rules.readmit(state, player, ctx)

    def remove(self, state: State, player: PlayerId, ctx: Ctx) -> State:
        return rules.close_turn(state, player, ctx)

    def can_go_on(self, scene: Look) -> bool:
        return scene.options.keep_open or super().can_go_on(scene)

    def finish(self, state: State, ctx: Ctx) -> State:
        return rules.finish(state, ctx)

    def is_over(self, state: State, scene: Look) -> bool:
        if scene.options.keep_open or state.line:
            return False
        return all(isinstance(turn.stage, s.Done | s.Absent) for turn in state.parts.values())

    def view(self, state: State, viewer: PlayerId, scene: Look) -> Model:
        return views.view(state, viewer, scene)

    def scores(self, state: State, viewer: PlayerId, scene: Look, names: Mapping[PlayerId, str]) -> Scores:
        return scores.scores(state, viewer, scene, names)

    def results(self, state: State, scene: Look, names: Mapping[PlayerId, str]) -> Results:
        return scores.results(state, scene)

    def is_public(self, action: a.SuitQuizAction, options: SuitQuizOptions) -> bool:
        """Keep swaps out of a private game's log, since their number tells how many answers were right."""
        return options.scoreboard == "public" or not isinstance(action, a.Swap | a.Stand)
