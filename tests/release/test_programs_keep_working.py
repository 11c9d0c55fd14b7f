"""The first promise: a program written against any release works with this one."""

import copy
import json
import tomllib
from pathlib import Path

import pytest

import app
from tests.release import compatibility, surface
from tests.server.site.test_contract import DOCUMENT
from tests.support.paths import ROOT

RELEASES = sorted(Path(__file__).parent.glob("v*/"))
releases = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def test_the_first_release_is_kept():
    assert RELEASES[0].name == "v1"


@releases
def test_the_contract_only_adds_to_a_released_one(release):
    changes = compatibility.breaking_changes(json.loads((release / "openapi.json").read_text()), DOCUMENT)
    assert changes == sorted(compatibility.EXCEPTIONS.get(release.name, ()))


@releases
def test_the_client_the_command_and_the_settings_only_add_to_a_released_one(release):
    assert surface.breaking_changes(json.loads((release / "surface.json").read_text()), surface.surface()) == []


def test_what_programs_imported_from_the_first_release_is_still_there():
    """Later releases keep these names in their surface.json. This file is `imports()` as run on 1.0.0."""
    released = json.loads((RELEASES[0].parent / "v1_imports.json").read_text())
    assert surface.breaking_changes(released, surface.imports()) == []


def test_the_surface_holds_the_authors_api_and_both_clients():
    found = surface.surface()
    assert {"app.engine.Game.apply", "app.engine.testing.Play.move", "app.environment.ParlourEnv.step"} < found.keys()
    assert {"parlour_client.Client.join", "sdk.SeatState.turn", "sdk.ParlourError.retryable"} < found.keys()
    assert (found["sdk.Client.join"], found["sdk.Seat.submit"]) == (["1!", "2!", "3"], ["1!", "2!", "3"])


def test_every_package_has_the_same_version():
    declared = {
        tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"],
        json.loads((surface.SDK / "package.json").read_text())["version"],
        DOCUMENT["info"]["version"],
    }
    assert declared == {app.__version__}


def changed(change):
    document = copy.deepcopy(DOCUMENT)
    change(document["paths"], document["components"]["schemas"])
    return compatibility.breaking_changes(DOCUMENT, document)


TURN = "/v1/sessions/{session_id}/turn"
BREAKS = {
    "GET /v1/me is gone": lambda paths, _: paths.pop("/v1/me"),
    "POST /v1/join has another operation id": lambda paths, _: paths["/v1/join"]["post"].update(operationId="join"),
    "POST /v1/join no longer answers 201": lambda paths, _: paths["/v1/join"]["post"]["responses"].pop("201"),
    "POST /v1/sessions asks for other credentials": lambda paths, _: paths["/v1/sessions"]["post"]["security"].pop(),
    f"GET {TURN}.query.wait is gone": lambda paths, _: paths[TURN]["get"]["parameters"].pop(),
    "OneWordTurn.cursor is gone": lambda _, shapes: shapes["OneWordTurn"]["properties"].pop("cursor"),
    "HandCard.matches may now be missing": lambda _, shapes: shapes["HandCard"]["required"].remove("matches"),
    "Team.score is of another type": lambda _, shapes: shapes["Team"]["properties"]["score"].update(type="string"),
    "Team.score can now be null": lambda _, shapes: shapes["Team"]["properties"].update(
        score={"anyOf": [{"type": "integer"}, {"type": "null"}]}
    ),
    "JoinRequest.role is now required": lambda _, shapes: shapes["JoinRequest"]["required"].append("role"),
    "JoinRequest.role has fewer values": lambda _, shapes: shapes["JoinRequest"]["properties"]["role"]["enum"].pop(),
    "Swap.position has a stricter maximum": lambda _, shapes: shapes["Swap"]["properties"]["position"].update(
        maximum=3
    ),
    "SuitQuizAction can no longer be Ready": lambda _, shapes: shapes["SuitQuizAction"]["oneOf"].pop(),
    "Team.verdict is of another type": lambda _, shapes: shapes["Team"]["properties"].update(
        verdict={"$ref": "#/components/schemas/Turn"}
    ),
    "You.role has fewer values": lambda _, shapes: shapes["You"]["properties"]["role"]["x-extensible-enum"].pop(),
    "OneWordView can no longer be LobbyView": lambda _, shapes: shapes["OneWordView"]["oneOf"].pop(0),
    "GameAction can no longer be Bring": lambda _, shapes: shapes["GameAction"]["oneOf"].pop(0),
    "OneWordTurn.you is now named Caller": lambda _, shapes: (
        shapes.update(Caller=shapes["You"]),
        shapes["OneWordTurn"]["properties"].update(you={"$ref": "#/components/schemas/Caller"}),
    ),
}


@pytest.mark.parametrize("expected", BREAKS)
def test_the_check_fails_on_a_breaking_change(expected):
    assert changed(BREAKS[expected]) == [expected]


def test_the_check_passes_additions():
    def add(paths, shapes):
        paths["/v1/new"] = paths["/v1/me"]
        shapes["JoinRequest"]["properties"]["colour"] = {"type": "string"}
        shapes["JoinRequest"]["properties"]["name"]["maxLength"] += 1
        shapes["Team"]["properties"]["streak"] = {"type": "integer"}
        shapes["Team"]["required"].append("streak")
        shapes["OneWordView"]["oneOf"].append({"$ref": "#/components/schemas/DoneView"})

    assert changed(add) == []


def test_the_check_fails_on_a_lost_name_flag_or_order():
    old = {"gone": [], "serve": ["--host", "--port"], "join": ["code!", "name!"], "grown": ["a!"]}
    new = {"serve": ["--host!"], "join": ["name!", "code!"], "grown": ["a", "b", "--c"], "new": ["a!"]}
    assert surface.breaking_changes(old, new) == [
        "gone is gone",
        "join takes its arguments in another order",
        "serve lost --port",
        "serve now needs --host",
    ]
