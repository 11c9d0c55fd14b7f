"""The memory game, as the engine meets it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, get_args

from app.content.packs import PackObject
from app.engine import ERASED, Game, Model, PackRef, PlayerId, Results, Scores, Share, Step
from app.games.bowl_memory import actions as a
from app.games.bowl_memory import bots, referee, rules, scores, views
from app.games.bowl_memory import state as s
from app.games.bowl_memory.measures import MEASURES
from app.games.bowl_memory.narration import BowlMemoryNarrator
from app.games.bowl_memory.options import BowlMemoryOptions
from app.games.bowl_memory.rules import Ctx, Look
from app.games.bowl_memory.state import State
from app.games.bowl_memory.turn_text import BowlMemoryWriter

_ACTIONS = {
    "gather": ("bring",),
    "pick": ("take",),
    "show": ("ready",),
    "recall": ("note",),
    "hide": ("hide",),
    "show_rest": ("ready",),
    "guess": ("guess",),
}
_ENDED_BY_READY = ("gather", "show", "review", "show_rest", "final_review")


def _open_ones(**actions: bool) -> tuple[str, ...]:
    return tuple([action for action, is_open in actions.items() if is_open])


class BowlMemory(Game[State, BowlMemoryOptions, a.BowlMemoryAction]):
    id = "bowl-memory"
    title = "Bowl Memory"
    rules = (
        "Each player grabs twelve small objects into a covered bowl. In round 1 each bowl is shown for a minute, "
        "and the others write what they remember: a point an object, and one more a trait. In round 2 each owner "
        "hides one object, and naming it is worth ten points. The highest total wins."
    )
    min_players, max_players = 2, 12
    package = __package__
    rules_version = 2  # it has options that version 1 would take for a forgery
    state_type = State
    part_type = s.Place
    options_type = BowlMemoryOptions
    action_types = get_args(a.BowlMemoryAction)
    view_types = views.VIEWS
    scores_type = scores.BowlMemoryScores
    measure = "total"
    role_measures = MEASURES
    bots = bots.BOTS
    narrator = BowlMemoryNarrator()
    turn_writer = BowlMemoryWriter()
    match_options = {"pick": False, "review": False}
    page_options = {"take_back": True, "referee_tools": True}
    lesson_size = 4
    has_referee = True
    error_codes = ("object_taken", "duplicate_object", "not_enough_objects")
    known_as = "The memory game"
    turn_example = {"phase": "show", "actions": ["ready"], "view": views.ShowView}

    def packs(self, options: BowlMemoryOptions, settings: Mapping[str, Any] | None = None) -> Sequence[PackRef]:
        return (options.source,)

    def share(self, pack: PackRef, options: BowlMemoryOptions, players: int) -> Share | None:
        return Share(options.objects_per_player * players, options.objects_per_player * players)

    def seen(self, state: State, player: PlayerId, scene: Look) -> Iterable[object]:
        things = (item.thing for place in state.parts.values() for item in place.bowl)
        return [PackObject.model_construct(name=each.name, traits=list(each.traits), aliases=[]) for each in things]

    def offered(self, state: State, player: PlayerId, scene: Look) -> float | None:
        return scores.offered(state, player, scene)

    def setup(self, ctx: Ctx) -> State:
        return rules.setup(ctx)

    def step(self, state: State, viewer: PlayerId, scene: Look) -> Step:
        phase = state.phase.name
        ready = state.done if phase in _ENDED_BY_READY else ()
        return Step(phase, f"s{state.steps}", state.since, rules.waiting(state, scene), phase, ready)

    def actions(self, state: State, actor: PlayerId, scene: Look) -> tuple[str, ...]:
        places, options = state.parts.values(), scene.options
        can_extend = options.referee_tools and getattr(options.timers, state.phase.name) is not None
        match state.phase:
            case s.Gathering() if options.take_back:
                brought = state.parts[actor].brought
                is_full = brought == options.objects_per_player
                return _open_ones(bring=not is_full, take_back=brought > 0, ready=is_full)
            case s.Reviewing():
                written, tools = any(note.entries for place in places for note in place.notes), options.referee_tools
                return _open_ones(
                    amend=written, split_entry=written and tools, add_entry=tools, extend=can_extend, ready=True
                )
            case s.FinalReviewing():
                return _open_ones(amend_guess=any(place.guesses for place in places), extend=can_extend, ready=True)
        return _ACTIONS[state.phase.name]

    def apply(self, state: State, actor: PlayerId, action: a.BowlMemoryAction, ctx: Ctx) -> State:
        match state.phase, action:
            case s.Gathering() as gathering, a.Bring(objects=objects):
                return rules.bring(state, gathering, actor, objects, ctx)
            case s.Gathering() as gathering, a.TakeBack(object_id=object_id):
                return rules.take_back(state, gathering, actor, object_id)
            case s.Picking() as picking, a.Take(object_ids=ids):
                return rules.take(state, picking, actor, ids, ctx)
            case s.Recalling() as recalling, a.WriteNote(text=text, final=True):
                return rules.seal(state, recalling, actor, text, ctx)
            case _, a.WriteNote(text=text, revision=revision):
                return rules.save_draft(state, actor, s.Draft(text, revision))
            case _, a.Amend() as amendment:
                return referee.amend_entry(state, amendment, ctx)
            case _, a.SplitEntry() as split:
                return referee.split_entry(state, split, ctx)
            case _, a.AddEntry() as addition:
                return referee.add_entry(state, addition, ctx)
            case _, a.Extend():
                return referee.extend(state, ctx)
            case _, a.Hide(object_id=object_id):
                return rules.hide(state, actor, rules.index_in_bowl(state, actor, object_id), ctx)
            case s.Guessing() as guessing, a.GuessObject(text=text):
                return rules.guess(state, guessing, actor, text, ctx)
            case _, a.AmendGuess() as ruling:
                return referee.amend_guess(state, ruling, ctx)
        return rules.done(state, actor, ctx)

    def expire(self, state: State, actor: PlayerId, ctx: Ctx) -> State:
        match phase := state.phase:
            case s.Gathering():
                return rules.bring_from_catalogue(state, phase, actor, ctx)
            case s.Picking():
                return rules.deal_rest(state, phase, actor, ctx)
            case s.Recalling():
                draft = state.parts[actor].draft
                return rules.seal(state, phase, actor, draft.text if draft else "", ctx)
            case s.Hiding():
                return rules.hide(state, actor, ctx.random("hide", actor).below(ctx.options.objects_per_player), ctx)
        return rules.done(state, actor, ctx)

    def finish(self, state: State, ctx: Ctx) -> State:
        return rules.finish(state, ctx)

    def is_over(self, state: State, scene: Look) -> bool:
        return isinstance(state.phase, s.Ended)

    def view(self, state: State, viewer: PlayerId, scene: Look) -> Model:
        return views.view(state, viewer, scene)

    def scores(self, state: State, viewer: PlayerId, scene: Look, names: Mapping[PlayerId, str]) -> Scores:
        return scores.scores(state, scene, names)

    def results(self, state: State, scene: Look, names: Mapping[PlayerId, str]) -> Results:
        return scores.results(state, scene, names)

    def is_public(self, action: a.BowlMemoryAction, options: BowlMemoryOptions) -> bool:
        return not isinstance(action, a.WriteNote) or action.final

    def redact(self, action: a.BowlMemoryAction) -> a.BowlMemoryAction:
        if isinstance(action, a.WriteNote | a.GuessObject) and action.text:
            return action.model_copy(update={"text": ERASED})
        return action
