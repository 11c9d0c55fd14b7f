"""A view as JSON, just as pydantic would write it. msgspec writes the plain ones, since it is the quicker."""

from collections.abc import Mapping
from functools import cache, cached_property
from typing import Any

import msgspec
from pydantic import BaseModel

_MOST_PARTS = 8192
_LARGEST_PART_BYTES = 2048  # so that the count bounds the memory
_parts: dict[int, tuple[BaseModel, msgspec.Raw]] = {}  # by id; holding the model keeps that id its own
_SCALARS = ("str", "int", "float", "bool", "none")


def encode_view(view: BaseModel) -> bytes:
    fields, (plain, extended) = vars(view), _inspect(type(view))
    for name, declared in extended:
        # Given a subclass, pydantic writes only the declared class's fields. The others may be secret.
        value = fields[name]
        for part in value if type(value) in (list, tuple) else (value,):
            if part is not None and type(part) is not declared:
                return _by_pydantic(view)
    return _encode_fields(fields) if plain else _by_pydantic(view)


def _by_pydantic(model: BaseModel) -> bytes:
    return model.__pydantic_serializer__.to_json(model, by_alias=True)


def _encode_part(part: BaseModel) -> msgspec.Raw:
    """A game hands out the same immutable parts, such as its history, in view after view. Each is encoded once."""
    if (known := _parts.get(id(part))) is None:
        if len(_parts) >= _MOST_PARTS:
            _parts.clear()
        known = part, msgspec.Raw(_by_pydantic(part))
        if len(known[1]) <= _LARGEST_PART_BYTES:
            _parts[id(part)] = known
    return known[1]


_encode_fields = msgspec.json.Encoder(enc_hook=_encode_part).encode


@cache
def _inspect(view: type[BaseModel]) -> tuple[bool, tuple[tuple[str, type], ...]]:
    """Whether its JSON is just its attributes, and the fields that hold a model which has subclasses."""
    schema: Mapping[str, Any] = view.__pydantic_core_schema__
    shared = {each["ref"]: each for each in schema.get("definitions", ())}
    if shared:
        schema = schema["schema"]
    if schema["type"] != "model" or _is_customised(schema) or (body := schema["schema"])["type"] != "model-fields":
        return False, ()
    keeps_more = any(isinstance(each, cached_property) for base in view.__mro__ for each in vars(base).values())
    if keeps_more or body.get("computed_fields") or view.model_config.get("extra") == "allow":
        return False, ()
    leaves = {name: _leaf(field, shared) for name, field in body["fields"].items()}
    if None in leaves.values():
        return False, ()
    models = {name: leaf["cls"] for name, leaf in leaves.items() if leaf and leaf["type"] == "model"}
    return True, tuple((name, model) for name, model in models.items() if model.__subclasses__())


def _is_customised(schema: Mapping[str, Any]) -> bool:
    """By a serializer, an alias or an exclusion."""
    return any(key.startswith("serialization") for key in schema)


def _leaf(schema: Mapping[str, Any], shared: Mapping[str, Any]) -> Mapping[str, Any] | None:
    """The scalar or frozen model that a field holds, or None for whatever is not known to be plain."""
    if _is_customised(schema):
        return None
    match schema:
        case {"type": "model-field" | "default" | "nullable", "schema": inner}:
            return _leaf(inner, shared)
        case {"type": "list", "items_schema": inner} | {"type": "tuple", "items_schema": [inner]}:
            return _leaf(inner, shared)
        case {"type": "dict", "keys_schema": keys, "values_schema": inner} if keys == {"type": "str"}:
            return _leaf(inner, shared)
        case {"type": "definition-ref", "schema_ref": name} if name in shared and shared[name]["type"] == "model":
            return _leaf(shared[name], shared)
        case {"type": "model", "cls": model} if model.model_config.get("frozen"):
            return schema
        case {"type": "literal", "expected": values} if all(type(value) in (str, int, bool) for value in values):
            return schema
    return schema if schema["type"] in _SCALARS else None
