"""The rules of the memory game, in the order of play."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from app.content.packs import PackObject, identity
from app.engine import Conflict, Context, InvalidMove, PlayerId, Scene, Thing
from app.games.bowl_memory import state as s
from app.games.bowl_memory import supply
from app.games.bowl_memory.options import BowlMemoryOptions
from app.games.bowl_memory.state import Item, State

Look = Scene[BowlMemoryOptions]
Ctx = Context[BowlMemoryOptions]


def waiting(state: State, scene: Scene[BowlMemoryOptions]) -> tuple[PlayerId, ...]:
    """Return whom the step still waits for. Those who have left are among them, and get their default moves."""
    players, number = scene.roster.players, scene.options.objects_per_player
    match state.phase:
        case s.Gathering() if scene.options.take_back:
            return tuple([each for each in players if each not in state.done])
        case s.Gathering():
            return tuple([each for each in players if state.parts[each].brought < number])
        case s.Picking():
            return tuple([each for each in players if len(state.parts[each].bowl) < number])
        case s.Hiding(owner):
            return (owner,)
        case s.Showing(owner) | s.Recalling(owner) | s.ShowingRest(owner) | s.Guessing(owner):
            return tuple([each for each in players if each != owner and each not in state.done])
    return () if state.done else (scene.referee,)


def with_place(state: State, player: PlayerId, **changes: Any) -> State:
    return replace(state, parts={**state.parts, player: replace(state.parts[player], **changes)})


def setup(ctx: Ctx) -> State:
    state = State(s.Gathering(), dict.fromkeys(ctx.roster.players, s.Place()), since=ctx.now)
    if ctx.options.objects == "own":
        return state
    return _lay_table(state, supply.draw(ctx.options.objects_per_player * len(state.parts), (), ctx, "table"), ctx)


def done(state: State, player: PlayerId, ctx: Ctx) -> State:
    return _go_on_once_all_done(replace(state, done=(*state.done, player)), ctx)


def _open(state: State, phase: s.Phase, ctx: Ctx) -> State:
    return replace(state, phase=phase, done=(), steps=state.steps + 1, since=ctx.now)


def _go_on_once_all_done(state: State, ctx: Ctx) -> State:
    """Open the next phase, once the step waits for nobody."""
    if waiting(state, ctx):
        return state
    players, review = ctx.roster.players, ctx.options.review
    match state.phase:
        case s.Gathering(table):
            return _lay_table(state, table, ctx)
        case s.Picking():
            return _show(state, players[0], ctx)
        case s.Showing(owner):
            return _open(state, s.Recalling(owner), ctx)
        case s.Recalling(owner) if owner != players[-1]:
            return _show(state, players[players.index(owner) + 1], ctx)
        case s.Recalling():
            return _open(replace(state, rounds_marked=1), s.Reviewing() if review else s.Hiding(players[0]), ctx)
        case s.Reviewing():
            return _open(state, s.Hiding(players[0]), ctx)
        case s.ShowingRest(owner):
            return _open(state, s.Guessing(owner), ctx)
        case s.Guessing(owner) if owner != players[-1]:
            return _open(state, s.Hiding(players[players.index(owner) + 1]), ctx)
        case s.Guessing() if review:
            return _open(replace(state, rounds_marked=2), s.FinalReviewing(), ctx)
    return finish(state, ctx)


def finish(state: State, ctx: Ctx) -> State:
    """End the game early. Every note that is sealed and every guess that is in counts."""
    return _open(replace(state, rounds_marked=2), s.Ended(), ctx)


# Filling the bowls


def bring(state: State, phase: s.Gathering, player: PlayerId, objects: Sequence[PackObject], ctx: Ctx) -> State:
    place = state.parts[player]
    if len(objects) > (room := ctx.options.objects_per_player - place.brought):
        raise InvalidMove(
            "You have {room} more to bring, not {count}.",
            field="action.objects",
            reason="too_many_objects_brought",
            room=room,
            count=len(objects),
        )
    on_table = {identity(item.thing.name, item.thing.traits) for item in phase.table}
    for each in objects:
        if identity(each.name, each.traits) in on_table:
            raise Conflict(
                "duplicate_object",
                "{name!r} with those traits is on the table. Bring another.",
                reason="duplicate_object",
                name=each.name,
            )
        on_table.add(identity(each.name, each.traits))
    items = supply.labelled(objects, ctx.random("labels", player, place.brought + place.taken_back))
    if ctx.options.take_back:
        state = with_place(state, player, brought_ids=(*place.brought_ids, *(item.id for item in items)))
    return _put_on_table(state, phase, player, items, ctx)


def take_back(state: State, phase: s.Gathering, player: PlayerId, object_id: str) -> State:
    place = state.parts[player]
    if object_id not in place.brought_ids:
        raise InvalidMove(
            "You can take back only an object that you brought.", field="action.object_id", reason="object_not_yours"
        )
    kept = tuple([each for each in place.brought_ids if each != object_id])
    state = with_place(state, player, brought=len(kept), brought_ids=kept, taken_back=place.taken_back + 1)
    return replace(state, phase=s.Gathering(tuple([item for item in phase.table if item.id != object_id])))


def bring_from_catalogue(state: State, phase: s.Gathering, player: PlayerId, ctx: Ctx) -> State:
    missing = ctx.options.objects_per_player - state.parts[player].brought
    if ctx.options.take_back:
        state = replace(state, done=(*state.done, player))
    return _put_on_table(state, phase, player, supply.draw(missing, phase.table, ctx, player), ctx)


def _put_on_table(state: State, phase: s.Gathering, player: PlayerId, items: tuple[Item, ...], ctx: Ctx) -> State:
    state = with_place(state, player, brought=state.parts[player].brought + len(items))
    return _go_on_once_all_done(replace(state, phase=s.Gathering(phase.table + items)), ctx)


def _lay_table(state: State, table: Sequence[Item], ctx: Ctx) -> State:
    """Lay out the objects in the order of their random ids, which is the same whoever brought theirs first."""
    state = _open(state, s.Picking(tuple(sorted(table, key=lambda item: item.id))), ctx)
    while not ctx.options.pick and isinstance(state.phase, s.Picking):
        state = deal_rest(state, state.phase, waiting(state, ctx)[0], ctx)
    return state


def take(state: State, phase: s.Picking, player: PlayerId, ids: Sequence[str], ctx: Ctx) -> State:
    """Move objects from the table to a player's bowl: first come, first served."""
    room = ctx.options.objects_per_player - len(state.parts[player].bowl)
    if len(set(ids)) != len(ids):
        raise InvalidMove("An object is listed twice.", field="action.object_ids", reason="object_listed_twice")
    if len(ids) > room:
        raise InvalidMove(
            "Your bowl has room for {room} more, not {count}.",
            field="action.object_ids",
            reason="bowl_full",
            room=room,
            count=len(ids),
        )
    on_table = {item.id: item for item in phase.table}
    for wanted in ids:
        if wanted in on_table:
            continue
        if any(item.id == wanted for place in state.parts.values() for item in place.bowl):
            raise Conflict(
                "object_taken",
                "Object {object_id} is gone, so nothing was taken. Pick from the table.",
                reason="object_taken",
                object_id=wanted,
            )
        raise InvalidMove(
            "There is no object {object_id!r}.", field="action.object_ids", reason="no_such_object", object_id=wanted
        )
    taken = [on_table.pop(wanted) for wanted in ids]
    state = with_place(state, player, bowl=(*state.parts[player].bowl, *taken))
    return _go_on_once_all_done(replace(state, phase=s.Picking(tuple(on_table.values()))), ctx)


def deal_rest(state: State, phase: s.Picking, player: PlayerId, ctx: Ctx) -> State:
    room = ctx.options.objects_per_player - len(state.parts[player].bowl)
    return take(state, phase, player, [item.id for item in ctx.random("deal", player).sample(phase.table, room)], ctx)


# Round 1: remember a bowl


def _things(state: State, owner: PlayerId) -> list[Thing]:
    return [item.thing for item in state.parts[owner].bowl]


def _show(state: State, owner: PlayerId, ctx: Ctx) -> State:
    order = ctx.random("show", owner).shuffled(range(ctx.options.objects_per_player))
    return _open(state, s.Showing(owner, tuple(order)), ctx)


def save_draft(state: State, writer: PlayerId, draft: s.Draft) -> State:
    """Keep a writer's draft. One that arrives after a later one changes nothing."""
    saved = state.parts[writer].draft
    return state if saved and saved.revision >= draft.revision else with_place(state, writer, draft=draft)


def seal(state: State, phase: s.Recalling, writer: PlayerId, text: str, ctx: Ctx) -> State:
    """Seal a note, and mark it. Nobody sees the marks before the review."""
    text = text.rstrip()
    note = s.Note(phase.owner, ctx.judge.mark_note(text, _things(state, phase.owner)) if text else ())
    return done(with_place(state, writer, draft=None, notes=(*state.parts[writer].notes, note)), writer, ctx)


# Round 2: name what is missing


def index_in_bowl(state: State, owner: PlayerId, object_id: str) -> int:
    for index, item in enumerate(state.parts[owner].bowl):
        if item.id == object_id:
            return index
    raise InvalidMove(
        "There is no object {object_id!r} in that bowl.",
        field="action.object_id",
        reason="object_not_in_bowl",
        object_id=object_id,
    )


def hide(state: State, owner: PlayerId, hidden: int, ctx: Ctx) -> State:
    """Take an object out of its owner's bowl. The rest is shown in a new order, which says nothing about the gap."""
    rest = [index for index in range(ctx.options.objects_per_player) if index != hidden]
    order = tuple(ctx.random("show rest", owner).shuffled(rest))
    return _open(with_place(state, owner, hidden=hidden), s.ShowingRest(owner, order), ctx)


def guess(state: State, phase: s.Guessing, player: PlayerId, text: str, ctx: Ctx) -> State:
    right = ctx.judge.identify(text, _things(state, phase.owner)) == state.parts[phase.owner].hidden
    guesses = (*state.parts[player].guesses, s.Guess(phase.owner, text, right))
    return done(with_place(state, player, guesses=guesses), player, ctx)
