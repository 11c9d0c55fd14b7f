"""The word game, as the engine meets it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, get_args

from app.content.packs import Words
from app.engine import ERASED, Game, Model, PackRef, PlayerId, Ready, Results, Scores, Share, Step, Vocabulary
from app.games.one_word import actions as a
from app.games.one_word import bots, rules, scores, views
from app.games.one_word.associations import associations
from app.games.one_word.measures import MEASURES
from app.games.one_word.narration import OneWordNarrator
from app.games.one_word.options import PHRASES, OneWordOptions
from app.games.one_word.rules import Ctx, Look
from app.games.one_word.state import (
    WORDS_A_CARD,
    Choosing,
    Ended,
    Guessing,
    Revealing,
    Reviewing,
    State,
    Writing,
)
from app.games.one_word.turn_text import OneWordWriter


class OneWord(Game[State, OneWordOptions, a.OneWordAction]):
    id = "one-word"
    title = "One Word"
    rules = (
        "One player guesses a word that only the others can see. Each of them writes a one-word clue in secret. "
        "Clues that are the same cancel each other, and the guesser sees what is left. A right guess wins the "
        "card, a wrong one loses two, and a pass loses one. The team scores out of 13."
    )
    min_players, max_players = 3, 12
    package = __package__
    rules_version = 2
    state_type = State
    options_type = OneWordOptions
    action_types = get_args(a.OneWordAction)
    view_types = views.VIEWS
    scores_type = scores.OneWordScores
    measure = "team.score"
    role_measures = MEASURES
    bots = bots.BOTS
    narrator = OneWordNarrator()
    turn_writer = OneWordWriter()
    match_options = {"review": False}
    match_defaults = {"strict_clues": True}  # nobody is there to strike an invented clue out
    page_options = {"partial_clues": True, "accept_own_guess": True}
    lesson_options = {"accept_own_guess": False}  # a pupil alone with bots would set their own grade
    cooperative = True
    turn_example = {"phase": "clues", "actions": ["clues"], "view": views.WriterCluesView}

    def packs(self, options: OneWordOptions, settings: Mapping[str, Any] | None = None) -> Sequence[PackRef]:
        return options.deck, PHRASES

    def share(self, pack: PackRef, options: OneWordOptions, players: int) -> Share | None:
        return Share(options.cards, options.cards * WORDS_A_CARD) if pack == options.deck else None

    def seen(self, state: State, player: PlayerId, scene: Look) -> Iterable[object]:
        """The words that were played, and the card that is or was last in play."""
        return {*(played.word for played in state.history), *state.card}

    def glimpsed(self, state: State, ctx: Ctx) -> Iterable[object]:
        return rules.words_shown(state, ctx)

    def offered(self, state: State, player: PlayerId, scene: Look) -> float | None:
        """The cards that were played, with those that wrong guesses cost."""
        return min(scene.options.cards, sum(2 if played.outcome == "wrong" else 1 for played in state.history))

    def bot_packs(self, options: OneWordOptions) -> Sequence[PackRef]:
        return (options.deck,) if options.words else ()  # the built-in deck is in their vocabulary

    def known_to_bots(self, pack: Words, vocabulary: Vocabulary) -> int:
        return associations(vocabulary).percent_known(pack.words)

    def prepare(self, vocabulary: Vocabulary) -> None:
        associations(vocabulary)

    def setup(self, ctx: Ctx) -> State:
        return rules.setup(ctx)

    def step(self, state: State, viewer: PlayerId, scene: Look) -> Step:
        phase, name = state.phase, state.phase.name
        ready: tuple[PlayerId, ...] = ()
        if isinstance(phase, (Reviewing, Revealing)):
            waiting, ready = rules.not_ready(state, phase, scene), phase.ready
        elif isinstance(phase, Writing):
            waiting = tuple(
                [each for each in scene.roster.active if each != state.guesser and each not in phase.written]
            )
        else:
            waiting = (state.guesser,)
        return Step(name, f"s{state.steps}", state.since, waiting, name, ready)

    def actions(self, state: State, actor: PlayerId, scene: Look) -> tuple[str, ...]:
        match state.phase:
            case Choosing():
                return ("choose",)
            case Writing() if scene.options.ask_another and state.refused_number is None and len(state.card) > 1:
                return ("clues", "ask_another")
            case Writing():
                return ("clues",)
            case Reviewing(clues=clues) if clues:
                return ("rule", "ready")
            case Guessing():
                return ("guess", "pass")
            case Revealing() as reveal if rules.may_accept(state, reveal, actor, scene):
                return ("accept", "ready")
        return ("ready",)

    def apply(self, state: State, actor: PlayerId, action: a.OneWordAction, ctx: Ctx) -> State:
        match state.phase, action:
            case Choosing(), a.Choose(number=number):
                return rules.choose(state, number, ctx)
            case Writing() as writing, a.Clues(words=words):
                return rules.write(state, writing, actor, words, ctx)
            case Writing() as writing, a.AskAnother():
                return rules.ask_another(state, writing, ctx)
            case Reviewing() as review, a.Rule(clue_id=clue_id, cancelled=cancelled):
                return rules.overrule(state, review, clue_id, cancelled)
            case Guessing() as guessing, a.GuessWord(word=word):
                return rules.guess(state, guessing, word, ctx)
            case Revealing() as reveal, a.Accept():
                return rules.accept(state, reveal, (*reveal.accepted_by, actor), ctx)
        assert isinstance(action, a.Pass | Ready)  # each is its phase's default move
        return self.expire(state, actor, ctx)

    def expire(self, state: State, actor: PlayerId, ctx: Ctx) -> State:
        match phase := state.phase:
            case Choosing():
                number = ctx.random("number", state.steps).choice(rules.open_numbers(state))
                return rules.choose(state, number, ctx)
            case Writing():
                return rules.put_down(state, phase, actor, (), ctx)
            case Guessing():
                return rules.guess(state, phase, None, ctx)
            case Reviewing() | Revealing():
                return rules.ready(state, phase, actor, ctx)
        return state

    def remove(self, state: State, player: PlayerId, ctx: Ctx) -> State:
        return rules.remove(state, player, ctx)

    def finish(self, state: State, ctx: Ctx) -> State:
        return rules.finish(state, ctx)

    def is_over(self, state: State, scene: Look) -> bool:
        return isinstance(state.phase, Ended)

    def view(self, state: State, viewer: PlayerId, scene: Look) -> Model:
        return views.view(state, viewer, scene)

    def paused_view(self, state: State, scene: Look) -> Model:
        return views.OneWordPausedView(**views.table_fields(state))

    def scores(self, state: State, viewer: PlayerId, scene: Look, names: Mapping[PlayerId, str]) -> Scores:
        return scores.scores(state, scene, names)

    def results(self, state: State, scene: Look, names: Mapping[PlayerId, str]) -> Results:
        return scores.results(state, scene)

    def is_public(self, action: a.OneWordAction, options: OneWordOptions) -> bool:
        return not isinstance(action, a.Rule)  # it would tell the guesser that a clue was in doubt

    def redact(self, action: a.OneWordAction) -> a.OneWordAction:
        match action:
            case a.Clues(words=words):
                return a.Clues(words=[ERASED] * len(words))
            case a.GuessWord():
                return a.GuessWord(word=ERASED)
        return action
