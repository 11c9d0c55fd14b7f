"""How `parlour demo` puts a game into words. Views and actions come as JSON, and `names` is by player id."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

Json = Mapping[str, Any]
Sentence = Sequence[str | tuple[str, str]]
"""Pieces of text, each plain or paired with a style such as `bold`."""

_MOST_LISTED = 4


class Narrator:
    """Tells each move by its type and its values. A game's subclass says more."""

    def heading(self, view: Json, names: Mapping[str, str]) -> str | None:
        """Name the part of the game that this view is in. None keeps the last heading."""
        return None

    def sights(self, view: Json, names: Mapping[str, str]) -> Iterable[Sentence]:
        """Describe what the first player to move in a step sees."""
        return ()

    def deed(self, action: Json, view: Json) -> tuple[str, str]:
        """Describe a move as a verb, and what it was done to."""
        return self.verb(action), ", ".join(str(value) for field, value in action.items() if field != "type")

    def verb(self, action: Json) -> str:
        kind = self.label(action["type"])
        return kind + ("es" if kind.endswith("s") else "s")

    def total(self, value: Any) -> str:
        """Describe a field of the scoreboard that is in no row, such as a team's score."""
        return str(value)

    @staticmethod
    def label(field: str) -> str:
        """Write a field's name as words: `round1` is "round 1"."""
        return re.sub(r"(?<=\D)(?=\d)", " ", field.replace("_", " "))

    @staticmethod
    def some(items: Sequence[str]) -> str:
        """List the first few items, and count the rest."""
        more = f" and {len(items) - _MOST_LISTED} more" if len(items) > _MOST_LISTED else ""
        return (", ".join(items[:_MOST_LISTED]) + more) or "nothing"

    @staticmethod
    def mark(right: bool) -> tuple[str, str]:
        return ("right", "green") if right else ("wrong", "red")
