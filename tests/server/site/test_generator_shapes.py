"""The document has no shape that is known to break a client generator. `make clients` runs the generators."""

import copy
import json
import re
from typing import Literal

import pytest
import yaml
from fastapi import FastAPI
from pydantic import BaseModel, Field

from app.engine.model import Input
from app.games.registry import BUILT_IN
from app.server.routes import include_routers
from app.server.site.openapi.document import build_document
from app.server.site.openapi.schemas import (
    NULL,
    members_of,
    name_of,
    operations,
    reachable,
    reply_schemas,
    request_schemas,
    successes,
    walk,
)
from tests.generated.recordings import later_session, later_turns
from tests.server.site.test_contract import DOCUMENT, SCHEMAS, validator
from tests.support.paths import ROOT

JAVA = yaml.safe_load((ROOT / "openapi/generators/java.yaml").read_text())
# What the Java, Kotlin and Dart models use unqualified, and the generator does not rename.
TAKEN = {"Objects", "Arrays", "Locale", "Optional", "Duration", "Instant", "Type", "Logger", "Level", "Any"}
TAKEN -= JAVA["modelNameMappings"].keys()


def faults_of(part, is_named):
    members = [each for each in members_of(part) if each != NULL]
    if len(members) > 1:
        if "anyOf" in part:
            yield "is a union whose members overlap: give each a tag, as a Literal"
        if not is_named or not all("$ref" in each for each in members):
            yield "is a union with no name, or with a member that has none"
    if "properties" in part and not is_named:
        yield "is an object with no name: make it a model"
    if "prefixItems" in part:
        yield "is a tuple: make it a model or a list"
    for inner, kind in ((part.get("items"), "list"), (part.get("additionalProperties"), "map")):
        if isinstance(inner, dict) and inner.get("additionalProperties"):
            yield f"is a {kind} of maps"


def faults(document):
    schemas = document["components"]["schemas"]
    for name, schema in schemas.items():
        if name in TAKEN or not re.fullmatch(r"[A-Z][A-Za-z0-9]*", name):
            yield f"{name} cannot be a class's name"
        if any(members_of(schemas[name_of(each)]) for each in schema.get("oneOf", ())):
            yield f"{name} is a union of unions"
        for place, part in walk(schema, name, conditions=False):
            yield from (f"{place} {fault}" for fault in faults_of(part, part is schema))
    for name in reachable(reply_schemas(document), schemas):
        if members_of(schemas[name]) and "x-fallback" not in schemas[name]:
            yield f"{name} is a reply's union with no tag: give each member one, as a Literal"
        yield from (f"{place} is a closed enum" for place, part in walk(schemas[name], name) if "enum" in part)
    for schema in (*request_schemas(document), *reply_schemas(document)):
        yield from (f"{schema} {fault}" for _, part in walk(schema) for fault in faults_of(part, is_named=False))
    for route in operations(document, "paths"):
        fields = [schemas[name_of(body)].get("properties", {}).keys() for _, body in successes(route)]
        if any(each - fields[0] for each in fields):
            yield f"{route['operationId']} is read as its first success, which lacks fields of another"
    tags = [{tag for each in operations(document, part) for tag in each["tags"]} for part in ("paths", "webhooks")]
    yield from (f"{tag} is the tag of both routes and webhooks' calls" for tag in tags[0] & tags[1])


def test_no_shape_breaks_a_generator():
    assert list(faults(DOCUMENT)) == []


def test_the_check_names_what_broke_generators_in_the_first_release():
    found = "\n".join(faults(json.loads((ROOT / "tests/release/v1/openapi.json").read_text())))
    for place in (
        "Submission",
        "OneWordReplayMove.verdicts.item",
        "Phrases.topics",
        "You.role",
        "Turn",
        "Webhooks",
        "import_pack",
    ):
        assert re.search(f"^{place} is", found, re.MULTILINE), place


class Circle(BaseModel):
    """A round thing."""

    form: Literal["circle"]
    size: Literal["small", "large"]


class Square(BaseModel):
    """A square thing."""

    form: Literal["square"]


class Drawing(Input):
    """Every shape that is mended, in a model that is both sent and received."""

    figure: Circle | Square | None
    params: dict[str, str | int | list[str]]
    grid: dict[str, dict[str, int]]


class Sketch(BaseModel):
    """What cannot be mended."""

    corner: tuple[int, str] = Field(examples=[[1, "a"]])


def test_a_new_route_is_mended_or_named():
    app = FastAPI()
    include_routers(app)

    @app.post("/v1/drawings", operation_id="draw", tags=["Art"])
    def draw(drawing: Drawing, after: int | str = 0) -> Drawing: ...

    @app.get("/v1/sketch", operation_id="sketch", tags=["Art"])
    def sketch() -> Sketch: ...

    document = build_document(app, BUILT_IN)

    assert list(faults(document)) == ["Sketch.corner is a tuple: make it a model or a list"]
    sent, received = (validator(name, document, exact=False) for name in ("Drawing", "DrawingOutput"))
    known = {"figure": {"form": "circle", "size": "small"}, "params": {"a": ["b"]}, "grid": {"a": {"b": 1}}}
    later = [{"figure": {"form": "star"}}, {"figure": {"form": "circle", "size": "huge"}}, {"colour": "red"}]
    wrong = [{"figure": {"form": "circle"}}, {"params": {"a": {}}}, {"grid": {"a": {"b": "c"}}}]
    verdicts = [(sent.is_valid(known | each), received.is_valid(known | each)) for each in [{}, *later, *wrong]]
    assert verdicts == [(True, True), *[(False, True)] * 3, *[(False, False)] * 3]


@pytest.mark.parametrize("new", later_turns())
def test_a_later_server_s_turn_fits_the_contract(new):
    validator("Turn", exact=False).validate(later_turns()[new])


def test_a_fallback_takes_no_broken_view_of_a_known_kind():
    turn = copy.deepcopy(SCHEMAS["OneWordTurn"]["examples"][0])
    del turn["view"]["word"]
    assert not validator("Turn", exact=False).is_valid(turn)


def test_a_request_stays_exact_where_its_reply_is_open():
    validator("Session", exact=False).validate(later_session())
    creation = validator("SessionCreate", exact=False)
    options = ({"pace": "together"}, {"pace": "relay"}, {"hints": 2})
    assert [creation.is_valid({"game": "suit-quiz", "options": each}) for each in options] == [True, False, False]
    assert not validator("Submission", exact=False).is_valid({"step": "s1", "action": {"type": "vote"}})
