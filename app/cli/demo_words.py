"""Putting turns and moves into words. It goes by their shapes, so a game that it has never met is still told."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rich.text import Text

from app.client import Turn
from app.engine.shapes import Action

Json = Mapping[str, Any]
_LISTED = 4  # of a longer list, the rest are counted


def label(field: str) -> str:
    return re.sub(r"(?<=\D)(?=\d)", " ", field.replace("_", " "))


def _thing(thing: Json) -> str:
    return f"{thing['name']} ({', '.join(thing['traits'])})" if thing.get("traits") else str(thing["name"])


def _some(items: Sequence[str]) -> str:
    more = f" and {len(items) - _LISTED} more" if len(items) > _LISTED else ""
    return (", ".join(items[:_LISTED]) + more) or "nothing"


def _named(ids: Sequence[str], things: Sequence[Json]) -> str:
    return _some([thing["name"] for thing in things if thing["id"] in ids])


def _mark(right: bool) -> tuple[str, str]:
    return ("right", "green") if right else ("wrong", "red")


def _deed(action: Json, view: Json) -> tuple[str, str]:
    """A verb, and what it was done to."""
    kind = label(action["type"])
    verb = kind + ("es" if kind.endswith("s") else "s")
    match {**view, **action}:
        case {"object_ids": ids, "table": table}:
            return verb, _named(ids, table)
        case {"object_id": one, "bowl": bowl}:
            return verb, _named([one], bowl)
        case {"option": option, "question": {"options": options}}:
            return verb, f"“{options[option]}”"
        case {"position": position, "hand": hand}:
            return f"{verb} the", hand[position]["name"]
        case {"words": words}:
            return "writes", _some([f"“{word}”" for word in words])
        case {"text": text}:
            return verb, _some([f"“{line}”" for line in text.splitlines()])
    return verb, ", ".join(str(value) for field, value in action.items() if field != "type")


class Narrator:
    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names
        self._heading = "Setting up"
        self._headed = ""

    def heading(self, turn: Turn) -> str | None:
        """Whose part of the game this is, where that has changed."""
        match turn.view.model_dump():
            case {"round": number, "owner": owner}:
                self._heading = f"Round {number}: {self._names[owner]}'s bowl"
            case {"round": number}:
                self._heading = f"Round {number}: the marks"
            case {"guesser": guesser, "history": history, "score": score}:
                self._heading = f"Turn {len(history) + 1}: {self._names[guesser]} guesses ({score} won so far)"
            case {"player": str(player)}:
                self._heading = f"{self._names[player]}'s turn"
        fresh, self._headed = self._heading != self._headed, self._heading
        return self._heading if fresh else None

    def tell(self, step: Sequence[tuple[Turn, Action]]) -> list[Text]:
        """What the first to move in a step saw, and then what each did. A short step is one line."""
        lines = list(self._sights(step[0][0].view.model_dump(mode="json")))
        for turn, action in step:
            if action.type != "ready":
                verb, what = _deed(action.model_dump(mode="json"), turn.view.model_dump(mode="json"))
                lines.append(
                    Text.assemble(f"{turn.you.name or 'The host'} {verb}", (f" {what}".rstrip(), "yellow"), ".")
                )
        return [Text(" ").join(lines)] if 0 < sum(map(len, lines)) < 80 else lines

    def _sights(self, view: Json) -> Iterator[Text]:
        match view:
            case {"objects": objects}:
                yield Text(f"All look at {_some([_thing(each) for each in objects])}.")
            case {"notes": notes}:
                for note in notes:
                    writer, owner = self._names[note["player_id"]], self._names[note["owner"]]
                    yield Text(f"{writer}'s note on {owner}'s bowl earns {note['points']}.")
            case {"guesses": guesses}:
                for guess in guesses:
                    guesser, owner = self._names[guess["player_id"]], self._names[guess["owner"]]
                    yield Text.assemble(f"{guesser} was ", _mark(guess["right"]), f" about {owner}'s bowl.")
            case {"outcome": "pass"}:
                yield Text("The card is given up.")
            case {"outcome": outcome}:
                yield Text.assemble("That is ", _mark(outcome == "right"), ".")
            case {"word": word, "own_clues": _}:
                yield Text.assemble("The word is ", (word, "bold"), ".")
            case {"clues": clues, "word": _} if cancelled := [each for each in clues if each.get("cancelled")]:
                faults = dict.fromkeys(f"{each['word']} ({label(each['reason'])})" for each in cancelled)
                yield Text(f"Cancelled: {_some(list(faults))}.")
            case {"question": {"text": text}}:
                yield Text(text)
            case {"answers": list(answers), "sample": sample, "hand": hand}:
                right = sum(each["chosen"] == each["answer"] for each in answers)
                yield Text(f"Right answers: {right} of {len(answers)}.")
                yield self._hand(sample, hand)
            case {"sample": {"name": _} as sample, "hand": hand}:
                yield self._hand(sample, hand)

    def _hand(self, sample: Json, hand: Sequence[Json]) -> Text:
        matches = sum(card["matches"] for card in hand)
        return Text(f"Cards in the suit of the {sample['name']}: {matches} of {len(hand)}.")
