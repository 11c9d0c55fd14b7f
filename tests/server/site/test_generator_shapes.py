"""The document has no shape that is known to break a client generator. `make clients` runs the generators."""

import copy
import json
import re
from typing import Literal

import pytest
from fastapi import FastAPI
from pydantic import BaseModel, Field

from app.engine.model import Input
from app.games.registry import BUILT_IN
from app.server.routes import include_routers
from app.server.site.openapi.document import build_document
from tests.generated.recordings import later_session, later_turns
from tests.generated.shapes import faults
from tests.server.site.test_contract import DOCUMENT, SCHEMAS, validator
from tests.support.paths import ROOT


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
    line_1: int
    line1: int


def test_a_new_route_is_mended_or_named():
    app = FastAPI()
    include_routers(app)

    @app.post("/v1/drawings", operation_id="draw", tags=["Art"])
    def draw(drawing: Drawing, after: int | str = 0) -> Drawing: ...

    @app.get("/v1/sketch", operation_id="sketch", tags=["Art"])
    def sketch() -> Sketch: ...

    form = {"requestBody": {"content": {"multipart/form-data": {}}}}
    picture = {200: {"content": {"image/png": {"schema": {"type": "string"}}}}}

    @app.post("/v1/scans", operation_id="scan", tags=["Art", "Post"], openapi_extra=form, responses=picture)
    def scan() -> Square: ...

    document = build_document(app, BUILT_IN)

    assert [re.split("[:,]", fault)[0] for fault in faults(document)] == [
        "Sketch has names that are spelt too much alike",
        "Sketch.corner is a tuple",
        "scan is written once for each tag",
        "scan is sent as a form",
        "scan is said to give image/png as text",
    ]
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
