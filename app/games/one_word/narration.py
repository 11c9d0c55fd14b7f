"""The word game in words, for `parlour demo`."""

from collections.abc import Iterator, Mapping

from app.engine import Json, Narrator, Sentence


class OneWordNarrator(Narrator):
    def heading(self, view: Json, names: Mapping[str, str]) -> str:
        return f"Turn {len(view['history']) + 1}: {names[view['guesser']]} guesses ({view['score']} won so far)"

    def sights(self, view: Json, names: Mapping[str, str]) -> Iterator[Sentence]:
        match view:
            case {"outcome": "pass"}:
                yield ["The card is given up."]
            case {"outcome": outcome}:
                yield ["That is ", self.mark(outcome == "right"), "."]
            case {"word": word, "own_clues": _}:
                yield ["The word is ", (word, "bold"), "."]
            case {"clues": clues, "word": _} if cancelled := [each for each in clues if each.get("cancelled")]:
                faults = dict.fromkeys(f"{each['word']} ({self.label(each['reason'])})" for each in cancelled)
                yield [f"Cancelled: {self.some(list(faults))}."]

    def deed(self, action: Json, view: Json) -> tuple[str, str]:
        if action["type"] == "clues":
            return "writes", self.some([f"“{word}”" for word in action["words"]])
        return super().deed(action, view)

    def total(self, value: Json) -> str:
        return f"{value['score']}. {value['verdict']}"
