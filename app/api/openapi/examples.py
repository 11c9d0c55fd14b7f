"""An example for every shape, put together from one telling value for each field name."""

from typing import Any

from app.api.openapi.games import REF, Schemas

_BY_FIELD: dict[str, Any] = {
    "id": "c1",
    "session_id": "ses_1a2b3c4d5e6f708192a3b4c5d6e7f80912a",
    "player_id": "p2",
    "player": "p2",
    "owner": "p1",
    "guesser": "p1",
    "referee": "p3",
    "waiting_for": "p2",
    "winners": "p2",
    "accepted_by": "p3",
    "name": "Ana",
    "external_id": "pupil-1042",
    "language": "en",
    "languages": "en",
    "token": "seat_EXAMPLE",
    "host_token": "seat_EXAMPLE",
    "pack_token": "pack_EXAMPLE",
    "code": "HK7M3X",
    "step": "s17",
    "cursor": "5f1d0c9a7be24e63",
    "version": 17,
    "word": "lighthouse",
    "guess": "lighthouse",
    "words": "beacon",
    "own_clues": "beacon",
    "pairs": ["mouse", "mice"],
    "card": ["lighthouse", "pencil", "otter", "violin", "bread"],
    "text": "green button",
    "draft": "green button, small key",
    "traits": "green",
    "aliases": "fastener",
    "object_id": "9c41e07b52aa",
    "object_ids": "9c41e07b52aa",
    "entry_id": "p2.p1.1",
    "guess_id": "p2.p1",
    "clue_id": "c1",
    "options": ["Venus", "Mars", "Jupiter", "Saturn"],
    "title": "The solar system",
    "image": "/v1/pictures/cards/oros-1.svg",
    "play_url": "https://parlour.example/play#token=seat_EXAMPLE",
    "host_url": "https://parlour.example/play#token=seat_EXAMPLE",
    "seed": "friday",
    **dict.fromkeys(("seed_hash", "digest", "check", "deal"), "5f1d0c9a7be24e63" * 4),
    "salt": "4f6d2c0b9e8a47d1b3c5a7e9f1028364",
    "url": "https://school.example/parlour",
}
# Where a field's name means something else in one shape.
_BY_SHAPE: dict[str, dict[str, Any]] = {
    "Problem": {
        "type": "about:blank",
        "title": "Conflict",
        "status": 409,
        "code": "step_closed",
        "detail": "That step has closed. Read your turn for the present one.",
    },
    "FieldError": {"field": "action.words", "message": "A clue is one word."},
    "Event": {"type": "moved"},
    "ReplayMove": {"type": "start", "verdicts": []},
    "TableObject": {"id": "9c41e07b52aa", "name": "button", "image": "/v1/pictures/objects/button_green_small.svg"},
    "PackObject": {"name": "button"},
    "Card": {"name": "ace of coins"},
    "HandCard": {"name": "ace of coins"},
    **{name: {"text": "Which planet is the largest?"} for name in ("Question", "AskedQuestion", "AnsweredQuestion")},
}
_BY_TYPE: dict[str, Any] = {"string": "text", "integer": 1, "number": 1, "boolean": True, "null": None}


def add_examples(schemas: Schemas) -> None:
    for name in schemas:
        _example_of(name, schemas)


def _example_of(name: str, schemas: Schemas) -> Any:
    schema = schemas[name]
    if "examples" not in schema:
        example = _value(schema, "", schemas)
        shape = "ReplayMove" if name.endswith("ReplayMove") else name  # each game has its own
        schema["examples"] = [{**example, **_BY_SHAPE[shape]} if shape in _BY_SHAPE else example]
    return schema["examples"][0]


def _value(schema: dict[str, Any], field: str, schemas: Schemas) -> Any:
    if "examples" in schema:
        return schema["examples"][0]
    if "$ref" in schema:
        return _example_of(schema["$ref"].removeprefix(REF), schemas)
    if "const" in schema:
        return schema["const"]
    if members := schema.get("oneOf") or schema.get("anyOf"):
        return None if field in ("next", "rematch", "bot") else _value(members[0], field, schemas)
    if "enum" in schema:
        return schema["enum"][0]
    if schema.get("format") == "date-time":
        return "2030-01-31T10:00:12.345Z"
    kind, known = schema.get("type"), _BY_FIELD.get(field)
    if kind == "object":
        return _object(schema, schemas)
    if kind == "array":
        items = schema.get("items", {})
        if isinstance(known, list) and items.get("type") == "string":
            return known
        item, count = _value(items, field, schemas), schema.get("minItems", 1)
        return [f"{item}{number}" for number in range(count)] if count > 1 and isinstance(item, str) else [item] * count
    fallback = _BY_TYPE.get(str(kind))
    return known if type(known) is type(fallback) else schema.get("minimum", fallback)


def _object(schema: dict[str, Any], schemas: Schemas) -> dict[str, Any]:
    """The required fields, and the optional ones that have a default worth showing."""
    required = schema.get("required", ())
    return {
        field: _value(shape, field, schemas) if field in required else shape["default"]
        for field, shape in schema.get("properties", {}).items()
        if field in required or shape.get("default") is not None
    }
