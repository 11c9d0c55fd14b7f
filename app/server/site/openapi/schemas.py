"""Helpers to walk the schemas of an OpenAPI document."""

from collections.abc import Iterator
from typing import Any

from app.contract.fill_examples import Schema
from app.contract.game_schemas import REF, Schemas

NULL = {"type": "null"}
_LISTS = ("oneOf", "anyOf", "allOf", "prefixItems")


def name_of(reference: Schema) -> str:
    return str(reference["$ref"]).removeprefix(REF)


def members_of(schema: Schema) -> list[Schema]:
    return schema.get("oneOf") or schema.get("anyOf") or []


def walk(schema: Schema, place: str = "", *, conditions: bool = True) -> Iterator[tuple[str, Schema]]:
    """Yield a schema and those written inside it, each with its place, such as `Turn.actions.item`.

    References are not followed. Without `conditions`, nor is `then`, which generators skip.
    """
    yield place, schema
    for field, part in schema.get("properties", {}).items():
        yield from walk(part, f"{place}.{field}", conditions=conditions)
    for keyword, word in (("items", "item"), ("additionalProperties", "value")):
        if isinstance(schema.get(keyword), dict):
            yield from walk(schema[keyword], f"{place}.{word}", conditions=conditions)
    if conditions and "then" in schema:
        yield from walk(schema["then"], place)
    for keyword in _LISTS:
        for part in schema.get(keyword, ()):
            yield from walk(part, place, conditions=conditions)


def references(schema: Schema) -> set[str]:
    return {name_of(part) for _, part in walk(schema) if "$ref" in part}


def reachable(roots: list[Schema], schemas: Schemas) -> set[str]:
    found: set[str] = set()
    pending = list(roots)
    while pending:
        names = references(pending.pop()) - found
        found |= names
        pending += [schemas[name] for name in names]
    return found


def operations(document: dict[str, Any], section: str) -> list[dict[str, Any]]:
    """Return the operations of `paths` or of `webhooks`."""
    return [operation for methods in document.get(section, {}).values() for operation in methods.values()]


def successes(operation: dict[str, Any]) -> list[tuple[str, Schema]]:
    """Return each status of success that has a named JSON body, with the reference to it."""
    bodies = {
        status: reply.get("content", {}).get("application/json", {}).get("schema", {})
        for status, reply in operation["responses"].items()
    }
    return [(status, body) for status, body in bodies.items() if status.startswith("2") and "$ref" in body]


def _bodies(parts: list[dict[str, Any]]) -> list[Schema]:
    return [media["schema"] for part in parts for media in part.get("content", {}).values() if "schema" in media]


def request_schemas(document: dict[str, Any]) -> list[Schema]:
    """Return the schemas of the parameters and bodies that clients send."""
    routes = operations(document, "paths")
    parameters = [parameter["schema"] for route in routes for parameter in route.get("parameters", ())]
    return parameters + _bodies([route.get("requestBody", {}) for route in routes])


def reply_schemas(document: dict[str, Any]) -> list[Schema]:
    """Return the schemas of the bodies that the server sends: replies, errors and webhooks' calls."""
    replies = [reply for route in operations(document, "paths") for reply in route["responses"].values()]
    calls = [call["requestBody"] for call in operations(document, "webhooks")]
    return _bodies([*replies, *document["components"]["responses"].values(), *calls])


def free_name(name: str, schemas: Schemas) -> str:
    """Return a name for a new schema that displaces none, since a plug-in's models may be called anything."""
    return free_name(f"{name}Shape", schemas) if name in schemas else name
