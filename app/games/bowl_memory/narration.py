"""The memory game in words, for `parlour demo`."""

from collections.abc import Iterator, Mapping, Sequence

from app.engine import Json, Narrator, Sentence


def _described(thing: Json) -> str:
    return f"{thing['name']} ({', '.join(thing['traits'])})" if thing["traits"] else str(thing["name"])


class BowlMemoryNarrator(Narrator):
    def heading(self, view: Json, names: Mapping[str, str]) -> str:
        match view:
            case {"round": number, "owner": owner}:
                return f"Round {number}: {names[owner]}'s bowl"
            case {"round": number}:
                return f"Round {number}: the marks"
        return "Setting up"

    def sights(self, view: Json, names: Mapping[str, str]) -> Iterator[Sentence]:
        match view:
            case {"objects": objects}:
                yield [f"All look at {self.some([_described(each) for each in objects])}."]
            case {"notes": notes}:
                for note in notes:
                    writer, owner = names[note["player_id"]], names[note["owner"]]
                    yield [f"{writer}'s note on {owner}'s bowl earns {note['points']}."]
            case {"guesses": guesses}:
                for guess in guesses:
                    guesser, owner = names[guess["player_id"]], names[guess["owner"]]
                    yield [f"{guesser} was ", self.mark(guess["right"]), f" about {owner}'s bowl."]

    def deed(self, action: Json, view: Json) -> tuple[str, str]:
        match action:
            case {"type": "take", "object_ids": ids}:
                return self.verb(action), self._named(ids, view["table"])
            case {"type": "hide", "object_id": one}:
                return self.verb(action), self._named([one], view["bowl"])
            case {"text": text}:
                return self.verb(action), self.some([f"“{line}”" for line in text.splitlines()])
        return super().deed(action, view)

    def _named(self, ids: Sequence[str], things: Sequence[Json]) -> str:
        return self.some([thing["name"] for thing in things if thing["id"] in ids])
