"""Compose an example for every schema, from its model's `example(...)`, its fields' `examples` and their types."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from app.contract.game_schemas import REF, Schemas
from app.engine.examples import EXAMPLE_OF, EXAMPLE_VALUES

Schema = dict[str, Any]
PLACEHOLDER = "text"
_BY_TYPE: dict[str, Any] = {"string": PLACEHOLDER, "integer": 1, "number": 1, "boolean": False, "null": None}
_TIME = "2030-01-31T10:00:12.345Z"


class _Recursive(ValueError):
    """A model holds itself. Its example stops at the nearest list or union."""


def add_examples(schemas: Schemas) -> None:
    """Give each schema its `examples`, in place."""
    composer = _Composer(schemas)
    for name in schemas:
        composer.example_of(name)
    for schema in schemas.values():
        schema.pop(EXAMPLE_VALUES, None)


def _members(schema: Schema) -> list[Schema]:
    return schema.get("oneOf") or schema.get("anyOf") or []


class _Composer:
    def __init__(self, schemas: Schemas) -> None:
        self._schemas = schemas

    def example_of(self, name: str, within: tuple[str, ...] = ()) -> Any:
        schema = self._schemas[name]
        if name in within:
            raise _Recursive(f"{name} holds itself without end")
        if "examples" not in schema:
            schema["examples"] = [self._value(schema, (*within, name))]
        return schema["examples"][0]

    def _value(self, schema: Schema, within: tuple[str, ...]) -> Any:
        match schema:
            case {"examples": [value, *_]} | {"const": value} | {"enum": [value, *_]}:
                return value
            case {"$ref": ref}:
                return self.example_of(ref.removeprefix(REF), within)
            case {"oneOf": [*members, last]} | {"anyOf": [*members, last]}:
                for member in members:
                    with suppress(_Recursive):
                        return self._value(member, within)
                return self._value(last, within)
            case {"format": "date-time"}:
                return _TIME
            case {"type": "object"}:
                return self._object(schema, within)
            case {"prefixItems": items}:
                return [self._value(each, within) for each in items]
            case {"type": "array"}:
                with suppress(_Recursive):
                    return [self._value(schema.get("items", {}), within)] * schema.get("minItems", 1)
                return []
        return schema.get("minimum", _BY_TYPE.get(str(schema.get("type"))))

    def _object(self, schema: Schema, within: tuple[str, ...]) -> dict[str, Any]:
        """Compose the fields that have a value, the required ones, and those with a default worth showing."""
        given, example = json.loads(schema.get(EXAMPLE_VALUES, "{}")), {}
        if unknown := given.keys() - schema.get("properties", {}).keys():
            raise ValueError(f"the example of {within[-1]} has no field {min(unknown)}")
        for field, shape in schema.get("properties", {}).items():
            if field in given:
                example[field] = self._resolved(given[field], shape, within)
            elif field in schema.get("required", ()) or "examples" in shape:
                example[field] = self._value(shape, within)
            elif shape.get("default") is not None:
                example[field] = shape["default"]
        return example

    def _resolved(self, value: Any, shape: Schema, within: tuple[str, ...]) -> Any:
        """Replace each model class in a given value with that model's example."""
        if isinstance(value, list):
            return [self._resolved(each, shape, within) for each in value]
        if not (isinstance(value, dict) and EXAMPLE_OF in value):
            return value
        # By title, since a game's model is renamed where its name is taken.
        for name in self._models_in(shape):
            if self._schemas[name].get("title") == value[EXAMPLE_OF]:
                return self.example_of(name, within)
        raise ValueError(f"the example of {within[-1]} names {value[EXAMPLE_OF]}, which its field cannot hold")

    def _models_in(self, shape: Schema) -> Iterator[str]:
        if "$ref" in shape:
            yield (name := shape["$ref"].removeprefix(REF))
            shape = self._schemas[name]
        for inner in [shape["items"]] if "items" in shape else _members(shape):
            yield from self._models_in(inner)
