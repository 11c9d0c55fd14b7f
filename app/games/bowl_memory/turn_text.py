"""A turn of the memory game as plain text. Its phrases are in `text/turns/`."""

from collections.abc import Iterable, Iterator, Mapping

from app.engine import TextTurn, TurnWriter, one_among, quoted
from app.games.bowl_memory import views as v
from app.games.bowl_memory.marks import POINTS_A_GUESS
from app.games.bowl_memory.options import BowlMemoryOptions


def _named(thing: v.TableObject) -> str:
    return quoted(f"{thing.name} ({', '.join(thing.traits)})" if thing.traits else thing.name)


def _listed(things: Iterable[v.TableObject], *, with_ids: bool = False) -> Iterator[str]:
    return (f"- {each.id}: {_named(each)}" if with_ids else f"- {_named(each)}" for each in things)


def _review(view: v.ReviewView, turn: TextTurn) -> Iterator[str]:
    yield turn.say("now.review", referee=view.referee)
    for bowl in view.bowls:
        yield turn.say("now.bowl", owner=bowl.owner)
        yield from _listed(bowl.objects, with_ids=True)
    for note in view.notes:
        yield turn.say("now.note", player=note.player_id, owner=note.owner, points=note.points)
        for entry in note.entries:
            yield f"- {entry.id}: {quoted(entry.text)} = {entry.object_id or '-'} (+{entry.points})"


def _final_review(view: v.FinalReviewView, turn: TextTurn) -> Iterator[str]:
    yield turn.say("now.review", referee=view.referee)
    for hidden in view.hidden:
        yield turn.say("now.hidden", owner=hidden.owner, object=_named(hidden.object))
        for guess in (each for each in view.guesses if each.owner == hidden.owner):
            said = turn.say(
                "now.right" if guess.right else "now.wrong", player=guess.player_id, text=quoted(guess.text)
            )
            yield f"- {guess.id}: {said}"


class BowlMemoryWriter(TurnWriter):
    def rules(self, turn: TextTurn) -> Iterator[str]:
        assert isinstance(turn.options, BowlMemoryOptions)
        for topic in ("bowls", "round1", "notes", "round2", "winner"):
            yield turn.say(f"rules.{topic}", objects=turn.options.objects_per_player, points=POINTS_A_GUESS)

    def situation(self, turn: TextTurn) -> Iterator[str]:
        match view := turn.view:
            case v.GatherView():
                yield turn.say("now.gather", needed=view.needed)
                yield from _listed(view.table)
                if view.own_ids:
                    yield turn.say("now.brought")
                    yield from _listed((each for each in view.table if each.id in view.own_ids), with_ids=True)
            case v.PickView():
                yield turn.say("now.pick", needed=view.needed)
                yield from _listed(view.table, with_ids=True)
                if view.bowl:
                    yield turn.say("now.bowl", owner=turn.player_id)
                    yield from _listed(view.bowl)
            case v.ShowView() | v.ShowRestView():
                yield turn.say(f"now.{view.kind}", owner=view.owner)
                yield from _listed(view.objects)
            case v.RecallView():
                yield turn.say("now.recall", owner=view.owner)
                if view.draft:
                    yield turn.say("now.draft", text=quoted(view.draft))
            case v.OwnerHideView():
                yield turn.say("now.owner_hide")
                yield from _listed(view.bowl, with_ids=True)
            case v.HideView() | v.GuessMissingView():
                yield turn.say(f"now.{view.kind}", owner=view.owner)
            case v.ReviewView():
                yield from _review(view, turn)
            case v.FinalReviewView():
                yield from _final_review(view, turn)
            case v.BowlMemoryOverView():
                yield turn.say("now.winners", winners=", ".join(view.winners))

    def fields(self, action_type: str, turn: TextTurn) -> Mapping[str, str]:
        traits = {"traits": '["…", …]'}
        match action_type, turn.view:
            case "bring", _:
                return {"objects": '[{"name": "…", "traits": ["…", …]}, …]'}
            case "add_entry", v.ReviewView(notes=notes):
                return {"note_id": one_among(note.id for note in notes), **traits}
            case "amend" | "split_entry", _:
                return traits
        return {}
