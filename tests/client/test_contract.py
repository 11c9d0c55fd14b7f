"""The records of `parlour_client` say what openapi/openapi.json says."""

import copy
import json
from types import NoneType, UnionType
from typing import get_args, get_origin, get_type_hints

import pytest

from parlour_client import OpenRecord, Record, envelopes, replies
from tests.support.paths import ROOT

SHAPES = json.loads((ROOT / "openapi" / "openapi.json").read_text())["components"]["schemas"]
SHAPE_NAMES = {"MatchDescription": "Match", "LessonDescription": "Lesson"}
JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", list: "array", NoneType: "null"}
ROOTS = [replies.Turn, replies.Scores, replies.Session, replies.Event, replies.MatchDescription, replies.MatchStandings]
NEWER_ROOTS = [replies.JoinPreview, replies.LessonDescription, replies.LessonResults, envelopes.LessonCreated]
NEWER_ROOTS += [envelopes.Media]
ROOTS += [replies.Pack, *NEWER_ROOTS]
ROOTS += [envelopes.Me, envelopes.SessionCreated, envelopes.EventPage, envelopes.MatchCreated]


def alternatives(shapes, schema):
    """Each plain schema that a value may match."""
    if "$ref" in schema:
        return alternatives(shapes, shapes[schema["$ref"].rpartition("/")[2]])
    if members := schema.get("oneOf") or schema.get("anyOf"):
        return [each for member in members for each in alternatives(shapes, member)]
    return [schema] if schema else []  # an empty one is that of a fallback, and claims nothing


def differences(shapes, annotation, schema, where):
    members = get_args(annotation) if get_origin(annotation) is UnionType else (annotation,)
    declared = {JSON_TYPES.get(get_origin(each) or each, "object"): each for each in members}
    for option in alternatives(shapes, schema):
        member = declared.get(option["type"])
        if member is None:
            yield f"{where} may be {option['type']}"
        elif option["type"] == "array":
            yield from differences(shapes, get_args(member)[0], option["items"], where)
        elif "properties" not in option:
            continue  # any object, such as the view of a game that is newer than the contract
        elif issubclass(get_origin(member) or member, Record):
            yield from record_differences(shapes, member, option)


def record_differences(shapes, record, schema):
    declared, name = get_type_hints(record), record.__name__
    if record.__module__ == replies.__name__ and not issubclass(record, OpenRecord):
        yield from (f"{name}.{field} is not declared" for field in schema["properties"] if field not in declared)
    for field, annotation in declared.items():
        if field not in schema["properties"]:
            yield f"{name}.{field} is not in the contract"
            continue
        if field not in schema["required"] and field not in vars(record):
            yield f"{name}.{field} needs a default"
        yield from differences(shapes, annotation, schema["properties"][field], f"{name}.{field}")


def all_differences(shapes, roots=ROOTS):
    schemas = {root: shapes[SHAPE_NAMES.get(root.__name__, root.__name__)] for root in roots}
    return sorted({each for root in roots for each in differences(shapes, root, schemas[root], root.__name__)})


def test_the_records_agree_with_the_contract():
    assert all_differences(SHAPES) == [], "Mend clients/python/parlour_client/replies.py. Give a new field a default."


def test_the_client_needs_no_field_that_the_first_release_lacks():
    released = json.loads((ROOT / "tests" / "release" / "v1" / "openapi.json").read_text())["components"]["schemas"]
    for difference in all_differences(released, set(ROOTS) - set(NEWER_ROOTS)):
        record, field, fault = difference.replace(".", " ").split(" ", 2)
        assert fault == "is not in the contract" and field in vars(getattr(replies, record)), difference


CHANGES = {
    "You.mood is not declared": lambda shapes: shapes["You"]["properties"].update(mood={"type": "string"}),
    "MatchRating.mu is not in the contract": lambda shapes: shapes["MatchRating"]["properties"].pop("mu"),
    "Player.left needs a default": lambda shapes: shapes["Player"]["required"].remove("left"),
    "Event.seq may be string": lambda shapes: shapes["Event"]["properties"]["seq"].update(type="string"),
}


@pytest.mark.parametrize("expected", CHANGES)
def test_the_check_finds_a_difference(expected):
    CHANGES[expected](shapes := copy.deepcopy(SHAPES))
    assert expected in all_differences(shapes)
