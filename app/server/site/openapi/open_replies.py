"""Open the document's replies to what a later server may send, and leave its requests exact.

An enum becomes a string that lists its known values, and a tagged union gains a member for every other tag. A shape
that needs either, and that requests hold too, gets a twin for replies: `SuitQuizOptionsOutput`.
"""

import json
from copy import deepcopy
from typing import Any

from app.contract.fill_examples import Schema
from app.contract.game_schemas import REF, Schemas
from app.server.site.openapi.schemas import (
    NULL,
    free_name,
    members_of,
    name_of,
    reachable,
    reply_schemas,
    request_schemas,
    walk,
)

KNOWN_VALUES = "x-extensible-enum"
FALLBACK = "x-fallback"
_ANY_OBJECT = {"type": "object", "additionalProperties": True}
_NEW_TAG = "added-later"


def open_replies(document: dict[str, Any]) -> None:
    """Rewrite the document in place, after `make_portable`."""
    schemas: Schemas = document["components"]["schemas"]
    in_requests = reachable(request_schemas(document), schemas)
    replies = reply_schemas(document)
    shared = sorted(reachable(replies, schemas) & in_requests)
    twins = {name: _add_twin(name, schemas) for name in shared if _is_closed(name, schemas)}
    for name in reachable(replies, schemas) - in_requests | set(twins.values()):
        _redirect(schemas[name], twins)
    for reply in replies:
        _redirect(reply, twins)

    own = sorted(reachable(replies, schemas) - in_requests)
    for schema in (*replies, *(schemas[name] for name in own)):
        for _, part in walk(schema):
            _open(part)
    for name in own:
        if "discriminator" in schemas[name]:
            _add_fallback(name, schemas)


def _is_closed(name: str, schemas: Schemas) -> bool:
    """Tell whether a schema holds an enum or a tagged union, however deep."""
    held = reachable([{"$ref": REF + name}], schemas)
    return any("enum" in part or "discriminator" in part for each in held for _, part in walk(schemas[each]))


def _add_twin(name: str, schemas: Schemas) -> str:
    twin = free_name(f"{name}Output", schemas)
    schemas[twin] = {**deepcopy(schemas[name]), "title": twin}
    return twin


def _redirect(schema: Schema, twins: dict[str, str]) -> None:
    def target(reference: str) -> str:
        name = reference.removeprefix(REF)
        return REF + twins.get(name, name)

    for _, part in walk(schema):
        if "$ref" in part:
            part["$ref"] = target(part["$ref"])
        if tagged := part.get("discriminator"):
            tagged["mapping"] = {tag: target(reference) for tag, reference in tagged["mapping"].items()}


def _open(schema: Schema) -> None:
    if schema.get("additionalProperties") is False:
        del schema["additionalProperties"]
    if "enum" in schema:
        schema[KNOWN_VALUES] = schema.pop("enum")
        known = ", ".join(f"`{value}`" for value in schema[KNOWN_VALUES])
        schema["description"] = f"{schema.get('description', '')} Known values: {known}.".strip()


def _add_fallback(name: str, schemas: Schemas) -> None:
    """Add the member that takes every unknown tag. It has the fields that all the known members have."""
    union = schemas[name]
    tag, known = union["discriminator"]["propertyName"], list(union["discriminator"]["mapping"])
    members = [schemas[name_of(each)] for each in union["oneOf"]]
    shared = [field for field in members[0]["properties"] if all(field in each["properties"] for each in members)]
    properties = {field: _common_shape([each["properties"][field] for each in members], schemas) for field in shared}
    fallback = free_name(f"Unknown{name}", schemas)
    example = {field: value for field, value in members[0]["examples"][0].items() if field in shared}
    schemas[fallback] = {
        "title": fallback,
        "description": f"A `{name}` whose `{tag}` is newer than this document.",
        "type": "object",
        "properties": properties | {tag: {"type": "string", "not": {"enum": known}}},
        "required": [field for field in shared if all(field in each.get("required", ()) for each in members)],
        "examples": [example | {tag: _NEW_TAG}],
    }
    union["oneOf"] = [*union["oneOf"], {"$ref": REF + fallback}]
    union[FALLBACK] = fallback
    # OpenAPI implies this entry, but Redocly's validator needs it. The server never sends this tag.
    union["discriminator"]["mapping"][fallback] = REF + fallback


def _common_shape(shapes: list[Schema], schemas: Schemas) -> Schema:
    """Return a field's shape where all members agree on it, and else no more than its type."""
    if len({json.dumps(each, sort_keys=True) for each in shapes}) == 1:
        return deepcopy(shapes[0])
    types = {_type_of(each, schemas) for each in shapes}
    if types == {"array"}:
        item = _common_shape([each.get("items", {}) for each in shapes], schemas)
        return {"type": "array", "items": {} if item == _ANY_OBJECT else item}  # Dart has no list of maps
    if types == {"object"}:
        return dict(_ANY_OBJECT)
    return {"type": types.pop()} if len(types) == 1 and None not in types else {}


def _type_of(shape: Schema, schemas: Schemas) -> str | None:
    if "$ref" not in shape:
        return shape.get("type")
    named = schemas[name_of(shape)]
    is_object = "properties" in named or (members_of(named) and NULL not in members_of(named))
    return "object" if is_object else None
