"""Rewrite the shapes that client generators cannot build into ones that they can. See docs/building/generators.md.

A union is left in one of two forms: `T or null`, or a named `oneOf` of named objects that exclude each other.
"""

import re
from copy import deepcopy
from itertools import combinations
from typing import Any

from app.contract.fill_examples import Schema
from app.contract.game_schemas import REF, Schemas, for_validators_only
from app.server.site.openapi.schemas import NULL, free_name, members_of, name_of, operations, successes, walk

_FORM = "multipart/form-data"


def make_portable(document: dict[str, Any]) -> None:
    """Rewrite the document in place. Its schemas must have their examples."""
    schemas: Schemas = document["components"]["schemas"]
    for operation in operations(document, "paths"):
        for parameter in operation.get("parameters", ()):
            _as_one_type(parameter["schema"])
        _name_form(operation, schemas)
        _widen_first_success(operation, schemas)
    for name, schema in list(schemas.items()):
        for place, part in list(walk(schema, name, conditions=False)):
            if members_of(part):
                _rewrite_union(part, place, schemas)
            for inner in ("items", "additionalProperties"):
                if _is_map(part.get(inner)):  # in Dart, a list or a map of maps does not compile
                    part[inner] = for_validators_only(part[inner])


def _is_map(schema: Schema | bool | None) -> bool:
    return isinstance(schema, dict) and bool(schema.get("additionalProperties"))


def _as_one_type(parameter: Schema) -> None:
    """Give a parameter of several types the one that they all have in a URL."""
    if len([each for each in members_of(parameter) if each != NULL]) > 1:
        del parameter["anyOf"]
        parameter["type"] = "string"
        if "default" in parameter:
            parameter["default"] = str(parameter["default"])


def _name_form(operation: dict[str, Any], schemas: Schemas) -> None:
    """Name a form that may be sent in place of another body.

    openapi-generator imports a model for such a form, but writes it only if something other than a form refers to it.
    So the other body says that it is not the form.
    """
    content = operation.get("requestBody", {}).get("content", {})
    if _FORM not in content or len(content) == 1:
        return
    name, form = operation["operationId"], content[_FORM]["schema"]
    example = dict.fromkeys(form["required"], "(a file)")
    marked = {"description": f"The form of `{name}`.", **form, "x-form": True}  # for our Dart template
    reference = _named(marked, f"{name}.form", example, schemas)
    for media_type, body in content.items():
        body["schema"] = reference if media_type == _FORM else {**body["schema"], "not": reference}


def _widen_first_success(operation: dict[str, Any], schemas: Schemas) -> None:
    """Give the reply of the lowest status the other successes' fields, as optional ones.

    openapi-generator reads every success as that one, so an import would return a preview, without the pack's id.
    """
    for (_, first), (status, other) in combinations(successes(operation), 2):
        if first != other:
            for field, shape in schemas[name_of(other)].get("properties", {}).items():
                only_there = {**deepcopy(shape), "description": f"Only in a reply with the status {status}."}
                schemas[name_of(first)].get("properties", {}).setdefault(field, only_there)


def _rewrite_union(union: Schema, place: str, schemas: Schemas) -> None:
    members = [each for each in members_of(union) if each != NULL]
    nullable, named = NULL in members_of(union), union is schemas.get(place)
    if nullable and len(members) == 1:
        return
    union.pop("oneOf", None)
    union.pop("anyOf", None)
    if all("$ref" in each and "properties" in schemas[name_of(each)] for each in members):
        shape = _union_of_objects(members, union.pop("discriminator", None), schemas)
        if not named:
            example = schemas[name_of(members[0])]["examples"][0]
            shape = _named({"description": f"What `{place}` holds.", **shape}, place, example, schemas)
    elif all(each.get("type") == "string" and ("enum" in each or "const" in each) for each in members):
        values = [value for each in members for value in each.get("enum") or [each["const"]]]
        shape = {"type": "string", "enum": list(dict.fromkeys(values))}
    else:  # any value: no generator has a type for a mixture of objects, lists and scalars
        union.update(for_validators_only({"anyOf": [*members, NULL] if nullable else members}))
        return
    union.update({"anyOf": [shape, NULL]} if nullable else shape)


def _union_of_objects(members: list[Schema], discriminator: Schema | None, schemas: Schemas) -> Schema:
    objects = [schemas[name_of(each)] for each in members]
    if discriminator := discriminator or _discriminator(members, objects):
        return {"oneOf": members, "discriminator": discriminator}
    if len(members) == 1:
        return {"allOf": members}
    exclusive = all(_excludes(one, other) or _excludes(other, one) for one, other in combinations(objects, 2))
    return {"oneOf" if exclusive else "anyOf": members}


def _tags(schema: Schema) -> dict[str, Any]:
    return {field: shape["const"] for field, shape in schema["properties"].items() if "const" in shape}


def _discriminator(members: list[Schema], objects: list[Schema]) -> Schema | None:
    """Find a field whose constant differs in every member."""
    for field in _tags(objects[0]):
        mapping = {_tags(schema).get(field): member["$ref"] for member, schema in zip(members, objects, strict=True)}
        if len(mapping) == len(members) and all(isinstance(tag, str) for tag in mapping):
            return {"propertyName": field, "mapping": mapping}
    return None


def _excludes(one: Schema, other: Schema) -> bool:
    """Tell whether `other` surely refuses whatever fits `one`."""
    if any(_tags(other).get(field, tag) != tag for field, tag in _tags(one).items()):
        return True
    return other.get("additionalProperties") is False and not set(one.get("required", ())) <= other["properties"].keys()


def _named(schema: Schema, place: str, example: Any, schemas: Schemas) -> Schema:
    """Add a schema to the components, under a name made of its place, and return the reference to it."""
    name = free_name("".join(word[:1].upper() + word[1:] for word in re.split(r"[._]", place)), schemas)
    schemas[name] = {"title": name, **schema, "examples": [example]}
    return {"$ref": REF + name}
