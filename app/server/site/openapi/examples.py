"""An example for every shape, put together from one telling value for each field."""

from typing import Any

from app.server.site.openapi.games import REF, Schemas
from app.server.site.openapi.samples import BY_FIELD, BY_SHAPE, Like

PLACEHOLDER = "text"
_BY_TYPE: dict[str, Any] = {"string": PLACEHOLDER, "integer": 1, "number": 1, "boolean": False, "null": None}


def add_examples(schemas: Schemas) -> None:
    for name in schemas:
        _example_of(name, schemas)


def _example_of(name: str, schemas: Schemas) -> Any:
    schema = schemas[name]
    if "examples" not in schema:
        if "properties" in schema:
            shared = (fields for key, fields in BY_SHAPE.items() if key[0] == "*" and name.endswith(key[1:]))
            schema["examples"] = [_object(schema, BY_SHAPE.get(name) or next(shared, {}), schemas)]
        else:
            schema["examples"] = [_value(schema, "", schemas)]
    return schema["examples"][0]


def _given(value: Any, schemas: Schemas) -> Any:
    if isinstance(value, Like):
        return _example_of(value.shape, schemas)
    return [_given(each, schemas) for each in value] if isinstance(value, list) else value


def _value(schema: dict[str, Any], field: str, schemas: Schemas) -> Any:
    known = BY_FIELD.get(field)
    if "examples" in schema:
        return schema["examples"][0]
    if "$ref" in schema:
        return _example_of(schema["$ref"].removeprefix(REF), schemas)
    if "const" in schema:
        return schema["const"]
    if members := schema.get("oneOf") or schema.get("anyOf"):
        is_null = field in BY_FIELD and known is None and {"type": "null"} in members
        return None if is_null else _value(members[0], field, schemas)
    if "enum" in schema:
        return known if known in schema["enum"] else schema["enum"][0]
    if schema.get("format") == "date-time":
        return known or "2030-01-31T10:00:12.345Z"
    kind = schema.get("type")
    if kind == "object":
        return _object(schema, {}, schemas)
    if kind == "array":
        if isinstance(known, list):
            return known
        return [_value(schema.get("items", {}), field, schemas)] * schema.get("minItems", 1)
    fallback = _BY_TYPE.get(str(kind))
    return known if type(known) is type(fallback) else schema.get("minimum", fallback)


def _object(schema: dict[str, Any], given: dict[str, Any], schemas: Schemas) -> dict[str, Any]:
    """The given fields, the required ones, and the optional ones that have a default worth showing."""
    example = {}
    for field, shape in schema.get("properties", {}).items():
        if field in given:
            example[field] = _given(given[field], schemas)
        elif field in schema.get("required", ()):
            example[field] = _value(shape, field, schemas)
        elif shape.get("default") is not None:
            example[field] = shape["default"]
    return example
