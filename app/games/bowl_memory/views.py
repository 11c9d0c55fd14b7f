"""What each caller sees. Memory is the game: a bowl shows only in the phases that tip it out."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, assert_never

from app.engine import Model, PlayerId, Scene, example
from app.games.bowl_memory import marks
from app.games.bowl_memory import state as s
from app.games.bowl_memory.options import BowlMemoryOptions


class TableObject(Model):
    """A small object."""

    model_config = example(
        id="9c41e07b52aa", name="button", traits=["green", "small"], image="/v1/pictures/objects/button_green_small.svg"
    )

    id: str
    name: str
    traits: tuple[str, ...]
    image: str | None
    """The address of its picture; a path is relative to this server."""


class Bowl(Model):
    """One player's bowl, uncovered."""

    model_config = example(owner="p1")

    owner: PlayerId
    objects: list[TableObject]


class MarkedEntry(Model):
    """One entry of a note, with what it names."""

    model_config = example(id="p2.p1.1", text="green button", object_id="9c41e07b52aa", traits=["green"], points=2)

    id: str
    text: str
    """Empty where the referee added it."""
    object_id: str | None
    traits: tuple[str, ...]
    points: int


class MarkedNote(Model):
    """What `player_id` remembered of the bowl of `owner`."""

    model_config = example(id="p2.p1", player_id="p2", owner="p1", points=2)

    id: str = ""
    player_id: PlayerId
    owner: PlayerId
    points: int
    entries: list[MarkedEntry]


class HiddenObject(Model):
    """The object that an owner took out."""

    model_config = example(owner="p1")

    owner: PlayerId
    object: TableObject


class MarkedGuess(Model):
    """What `player_id` thought was missing from the bowl of `owner`."""

    model_config = example(id="p2.p1", player_id="p2", owner="p1", text="green button", right=True)

    id: str
    player_id: PlayerId
    owner: PlayerId
    text: str
    right: bool


class GatherView(Model):
    """Players put their own objects on the table."""

    model_config = example(needed=11, own_ids=["9c41e07b52aa"])

    kind: Literal["gather"] = "gather"
    table: list[TableObject]
    needed: int
    """How many more this caller has to bring."""
    own_ids: tuple[str, ...] = ()
    """With the option `take_back`: the objects that this caller brought."""


class PickView(Model):
    """All grab objects from the table."""

    model_config = example(needed=11)

    kind: Literal["pick"] = "pick"
    table: list[TableObject]
    bowl: list[TableObject]
    """The caller's own."""
    needed: int
    """How many more this caller has to take."""


class _BowlView(Model):
    model_config = example(owner="p1")

    round: int
    owner: PlayerId


class ShowView(_BowlView):
    """A bowl is tipped out for all."""

    kind: Literal["show"] = "show"
    objects: list[TableObject]


class RecallView(_BowlView):
    """The bowl is covered, and the others write what they remember."""

    model_config = example(draft="green button, small key")

    kind: Literal["recall"] = "recall"
    draft: str | None
    """The caller's own draft, until it is sealed."""
    revision: int | None


class ReviewView(Model):
    """All bowls and notes of round 1, marked entry by entry."""

    model_config = example(referee="host", winners=["p2"])

    kind: Literal["review"] = "review"
    round: int = 1
    referee: PlayerId
    bowls: list[Bowl]
    notes: list[MarkedNote]
    winners: list[PlayerId]


class HideView(_BowlView):
    """The owner is taking an object out, unseen."""

    model_config = example(round=2)

    kind: Literal["hide"] = "hide"


class OwnerHideView(_BowlView):
    """The owner looks into their bowl to take an object out."""

    model_config = example(round=2)

    kind: Literal["owner_hide"] = "owner_hide"
    bowl: list[TableObject]


class ShowRestView(_BowlView):
    """What is left in the bowl, in a new order."""

    model_config = example(round=2)

    kind: Literal["show_rest"] = "show_rest"
    objects: list[TableObject]


class GuessMissingView(_BowlView):
    """The bowl is covered again, and the others name what is missing."""

    model_config = example(round=2)

    kind: Literal["guess"] = "guess"


class FinalReviewView(Model):
    """The hidden objects and the guesses, marked."""

    model_config = example(round=2, referee="host")

    kind: Literal["final_review"] = "final_review"
    round: int = 2
    referee: PlayerId
    hidden: list[HiddenObject]
    guesses: list[MarkedGuess]


class BowlMemoryOverView(Model):
    """The game has ended."""

    model_config = example(winners=["p2"])

    kind: Literal["over"] = "over"
    winners: list[PlayerId]


VIEWS = (
    GatherView,
    PickView,
    ShowView,
    RecallView,
    ReviewView,
    HideView,
    OwnerHideView,
    ShowRestView,
    GuessMissingView,
    FinalReviewView,
    BowlMemoryOverView,
)


@lru_cache(maxsize=8192)  # the same objects go to every viewer at every move
def _object(item: s.Item) -> TableObject:
    return TableObject(id=item.id, name=item.thing.name, traits=item.thing.traits, image=item.image)


def _objects(items: Iterable[s.Item]) -> list[TableObject]:
    return [_object(item) for item in items]


def view(state: s.State, viewer: PlayerId, scene: Scene[BowlMemoryOptions]) -> Model:
    places, number = state.parts, scene.options.objects_per_player
    own = places.get(viewer)
    match phase := state.phase:
        case s.Gathering(table):
            needed, own_ids = (number - own.brought, own.brought_ids) if own else (0, ())
            return GatherView(table=_objects(table), needed=needed, own_ids=own_ids)
        case s.Picking(table):
            bowl = own.bowl if own else ()
            return PickView(table=_objects(table), bowl=_objects(bowl), needed=number - len(bowl) if own else 0)
        case s.Showing(owner, order):
            return ShowView(round=1, owner=owner, objects=_objects(places[owner].bowl[i] for i in order))
        case s.Recalling(owner):
            text, revision = (own.draft.text, own.draft.revision) if own and own.draft else (None, None)
            return RecallView(round=1, owner=owner, draft=text, revision=revision)
        case s.Reviewing():
            return _review(state, scene)
        case s.Hiding(owner) if viewer == owner:
            return OwnerHideView(round=2, owner=owner, bowl=_objects(places[owner].bowl))
        case s.Hiding(owner):
            return HideView(round=2, owner=owner)
        case s.ShowingRest(owner, order):
            return ShowRestView(round=2, owner=owner, objects=_objects(places[owner].bowl[i] for i in order))
        case s.Guessing(owner):
            return GuessMissingView(round=2, owner=owner)
        case s.FinalReviewing():
            return _final_review(state, scene)
        case s.Ended():
            totals = {each: marks.round1(places[each]) + marks.round2(places[each]) for each in scene.roster.players}
            return BowlMemoryOverView(winners=marks.leaders(totals))
        case _:
            assert_never(phase)


@lru_cache(maxsize=512)  # a full table's review holds thousands of entries, and an amendment changes one
def _marked(writer: PlayerId, note: s.Note, object_ids: tuple[str, ...]) -> MarkedNote:
    points = marks.entry_points(note)
    entries = [
        MarkedEntry(
            id=marks.entry_id(writer, note.owner, index),
            text=entry.text,
            object_id=None if entry.thing is None else object_ids[entry.thing],
            traits=entry.traits,
            points=points[index],
        )
        for index, entry in enumerate(note.entries)
    ]
    return MarkedNote(
        id=marks.note_id(writer, note.owner),
        player_id=writer,
        owner=note.owner,
        points=sum(points),
        entries=[entries[index] for index in note.reading_order],
    )


def _review(state: s.State, scene: Scene[BowlMemoryOptions]) -> ReviewView:
    places = {player: state.parts[player] for player in scene.roster.players}
    ids = {owner: tuple(item.id for item in place.bowl) for owner, place in places.items()}
    notes = [_marked(writer, note, ids[note.owner]) for writer, place in places.items() for note in place.notes]
    totals = {player: sum(note.points for note in notes if note.player_id == player) for player in places}
    return ReviewView(
        referee=scene.referee,
        bowls=[Bowl(owner=owner, objects=_objects(place.bowl)) for owner, place in places.items()],
        notes=notes,
        winners=marks.leaders(totals),
    )


def _final_review(state: s.State, scene: Scene[BowlMemoryOptions]) -> FinalReviewView:
    places = {player: state.parts[player] for player in scene.roster.players}
    return FinalReviewView(
        referee=scene.referee,
        hidden=[
            HiddenObject(owner=owner, object=_object(place.bowl[place.hidden]))
            for owner, place in places.items()
            if place.hidden is not None
        ],
        guesses=[
            MarkedGuess(
                id=marks.guess_id(writer, guess.owner),
                player_id=writer,
                owner=guess.owner,
                text=guess.text,
                right=guess.right,
            )
            for writer, place in places.items()
            for guess in place.guesses
        ],
    )
