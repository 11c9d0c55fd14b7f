"""A turn as plain text, for language models. It is written from the caller's view, so it can tell no secret."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from app.engine.model import Model
from app.engine.seats import PlayerId
from app.engine.shapes import Action, Options

ANY_TEXT = '"…"'
_MAX_DEPTH = 4  # of a move's fields, whose schema may refer to itself


@dataclass(frozen=True, slots=True)
class TextTurn:
    """All that a turn's text is written from. It holds no state, seed or name."""

    player_id: PlayerId
    players: Sequence[PlayerId]
    view: Model
    options: Options
    """Without the ids of packs, which are null here."""
    general_rules: Sequence[str]
    """The game's `rules`, in the session's language as far as it has them."""
    phrases: Mapping[str, Mapping[str, str]]
    """The tables of the game's `text/turns/LANGUAGE.toml`, and those that all games share."""

    def say(self, key: str, /, **values: object) -> str:
        """Fill in the phrase `TABLE.NAME`."""
        table, _, name = key.partition(".")
        return self.phrases[table][name].format_map(values)


def quoted(text: str) -> str:
    """Mark text as a player's or a pack's. Its later lines start with `>`, so none passes for one of ours."""
    return "“" + "\n> ".join(text.splitlines()) + "”"


def one_among(values: Iterable[object]) -> str:
    """Write the place of a field that takes one of these values."""
    return "<" + "|".join(json.dumps(each, ensure_ascii=False) for each in values) + ">"


class TurnWriter:
    """Writes any game's turn from its rules, the fields of its view and the schemas of its actions.

    A game's subclass says it better. Each method gives lines.
    """

    def rules(self, turn: TextTurn) -> Iterable[str]:
        yield from turn.general_rules
        if options := turn.options.model_dump(mode="json", exclude={"timers"}, exclude_none=True):
            yield turn.say("turn.options", options=json.dumps(options, ensure_ascii=False))

    def situation(self, turn: TextTurn) -> Iterable[str]:
        """Describe one of the game's own views. The lobby and a pause are described for every game."""
        return _outline(turn.view.model_dump(mode="json"))

    def fields(self, action_type: str, turn: TextTurn) -> Mapping[str, str]:
        """Say what an action's fields take in this turn, where the view tells more than their schema."""
        return {}

    def move(self, action: type[Action], turn: TextTurn) -> str:
        """Give the JSON to fill in, with the phrase `moves.TYPE` or else the action's docstring."""
        kind = action.model_fields["type"].default
        fields = {"type": f'"{kind}"', **_required_fields(action), **self.fields(kind, turn)}
        about = turn.phrases["moves"].get(kind) or " ".join((action.__doc__ or "").split())
        return f"{_braced(fields)} {about}".rstrip()


def _outline(value: Any, indent: str = "") -> Iterator[str]:
    """Write JSON as indented lines, with whatever holds nothing nested on one line."""
    is_object = isinstance(value, dict)
    for key, inner in value.items() if is_object else enumerate(value):
        label = f"{indent}{json.dumps(key, ensure_ascii=False)[1:-1]}:" if is_object else f"{indent}-"
        parts = inner.values() if isinstance(inner, dict) else inner if isinstance(inner, list) else ()
        if any(isinstance(each, dict | list) for each in parts):
            yield label
            yield from _outline(inner, indent + "  ")
        else:
            yield f"{label} {json.dumps(inner, ensure_ascii=False)}"


def _braced(fields: Mapping[str, str]) -> str:
    return "{" + ", ".join(f'"{name}": {place}' for name, place in fields.items()) + "}"


@cache
def _required_fields(action: type[Action]) -> dict[str, str]:
    whole = action.model_json_schema()

    def fields(schema: dict[str, Any], depth: int) -> dict[str, str]:
        if "$ref" in schema:
            schema = whole["$defs"][schema["$ref"].rpartition("/")[2]]
        return {name: place(schema["properties"][name], depth + 1) for name in schema.get("required", ())}

    def place(schema: dict[str, Any], depth: int) -> str:
        match schema:
            case _ if depth > _MAX_DEPTH:
                return "…"
            case {"$ref": reference}:
                return place(whole["$defs"][reference.rpartition("/")[2]], depth)
            case {"const": constant}:
                return json.dumps(constant, ensure_ascii=False)
            case {"enum": choices}:
                return one_among(choices)
            case {"anyOf": members} | {"oneOf": members}:
                return "<" + "|".join(place(each, depth + 1) for each in members) + ">"
            case {"properties": _}:
                return _braced(fields(schema, depth))
            case {"prefixItems": items}:
                return "[" + ", ".join(place(each, depth + 1) for each in items) + "]"
            case {"type": "array", "items": item}:
                return f"[{place(item, depth + 1)}, …]"
            case {"type": "integer" | "number"}:
                return f"<{schema.get('minimum', '')}..{schema.get('maximum', '')}>"
            case {"type": "boolean"}:
                return "<true|false>"
            case {"type": "null"}:
                return "null"
            case {"type": "string"}:
                return ANY_TEXT
        return "…"

    return fields(whole, 0)
