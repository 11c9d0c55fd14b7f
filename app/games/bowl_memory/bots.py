"""The house bots of the memory game. As referee, both leave the judge's marks as they are."""

from collections.abc import Iterable, Sequence
from itertools import islice

from app.content.packs import PackObject, identity
from app.engine import MAX_LINE, MAX_PROSE, Action, Bot, BotTurn, Ready
from app.games.bowl_memory import views as v
from app.games.bowl_memory.actions import Bring, GuessObject, Hide, Take, WriteNote

KEEPS_AN_OBJECT = 0.7
KEEPS_A_TRAIT = 0.6
RANDOM_ENTRIES = 12

Recollection = list[str]  # a name, and then those of its traits that stuck


def _names(turn: BotTurn) -> list[str]:
    return [terms.name for terms in turn.vocabulary.objects if terms.dealt]


def _bring(turn: BotTurn, view: v.GatherView) -> Bring:
    """Bring objects, with new names first. Each has a material, the one trait that needs no gender to agree."""
    on_table = {identity(each.name, each.traits) for each in view.table}
    names_on_table = {each.name for each in view.table}
    names = turn.random.shuffled(_names(turn))
    names.sort(key=names_on_table.__contains__)
    materials = [terms.forms[0] for terms in turn.vocabulary.traits if terms.dimension == "material"]
    first = turn.random.below(len(materials))
    looks = (
        (name, [materials[(first + place + lap) % len(materials)]])
        for lap in range(len(materials))
        for place, name in enumerate(names)
    )
    free = (PackObject(name=name, traits=traits) for name, traits in looks if identity(name, traits) not in on_table)
    return Bring(objects=list(islice(free, view.needed)))


def _note(lines: Iterable[str]) -> WriteNote:
    return WriteNote(text="\n".join(lines)[:MAX_PROSE])


def play_at_random(turn: BotTurn) -> Action:
    match view := turn.view:
        case v.GatherView() if view.needed:
            return _bring(turn, view)
        case v.PickView():
            return Take(object_ids=[each.id for each in turn.random.sample(view.table, view.needed)])
        case v.RecallView():
            names = _names(turn)
            return _note(turn.random.choice(names) for _ in range(RANDOM_ENTRIES))
        case v.OwnerHideView():
            return Hide(object_id=turn.random.choice(view.bowl).id)
        case v.GuessMissingView():
            return GuessObject(text=turn.random.choice(_names(turn)))
    return Ready()


def _glimpse(turn: BotTurn, objects: Sequence[v.TableObject]) -> list[Recollection]:
    stuck = turn.random.chance
    return [
        [each.name, *(trait for trait in each.traits if stuck(KEEPS_A_TRAIT))]
        for each in objects
        if stuck(KEEPS_AN_OBJECT)
    ]


def _not_among(recollections: Iterable[Recollection], shown: Sequence[v.TableObject]) -> list[Recollection]:
    return [
        [name, *traits]
        for name, *traits in recollections
        if not any(each.name == name and set(traits) <= set(each.traits) for each in shown)
    ]


def play_with_skill(turn: BotTurn) -> Action:
    """Play from memory, which holds what it kept of each owner's bowl, and in round 2 what it then missed there."""
    memory = turn.memory
    match view := turn.view:
        case v.PickView():  # each trait in its own bowl is a point on offer to the others
            plainest = sorted(view.table, key=lambda each: len(each.traits))
            return Take(object_ids=[each.id for each in plainest[: view.needed]])
        case v.ShowView():
            memory[view.owner] = _glimpse(turn, view.objects)
        case v.RecallView():
            return _note(" ".join(each) for each in memory.get(view.owner, ()))
        case v.ShowRestView():
            memory[view.owner] = _not_among(memory.get(view.owner, ()), view.objects)
        case v.GuessMissingView() if memory.get(view.owner):
            return GuessObject(text=" ".join(turn.random.choice(memory[view.owner]))[:MAX_LINE])
    return play_at_random(turn)


BOTS = {
    "random": Bot("Never looks at a bowl, and names objects by lot.", play_at_random),
    "skilled": Bot(
        "Remembers about seven objects in ten and some of their traits, and looks for them in round 2.",
        play_with_skill,
    ),
}
