"""The quiz in words, for `parlour demo`."""

from collections.abc import Iterator, Mapping

from app.engine import Json, Narrator, Sentence


class SuitQuizNarrator(Narrator):
    def heading(self, view: Json, names: Mapping[str, str]) -> str | None:
        return f"{names[view['player']]}'s turn" if view.get("player") else None

    def sights(self, view: Json, names: Mapping[str, str]) -> Iterator[Sentence]:
        if view.get("question"):
            yield [view["question"]["text"]]
        if (answers := view.get("answers")) is not None:
            yield [f"Right answers: {sum(each['chosen'] == each['answer'] for each in answers)} of {len(answers)}."]
        if hand := view.get("hand"):
            matches = sum(card["matches"] for card in hand)
            yield [f"Cards in the suit of the {view['sample']['name']}: {matches} of {len(hand)}."]

    def deed(self, action: Json, view: Json) -> tuple[str, str]:
        match action:
            case {"option": option}:
                return self.verb(action), f"“{view['question']['options'][option]}”"
            case {"position": position}:
                return f"{self.verb(action)} the", view["hand"][position]["name"]
        return super().deed(action, view)
