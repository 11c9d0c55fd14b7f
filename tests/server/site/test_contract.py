"""The OpenAPI document, and what every reply has in common."""

import json
import re

import jsonschema_rs
import pytest

from app.api.app import create_app
from app.contract.fill_examples import PLACEHOLDER
from app.games.registry import BUILT_IN
from app.server.site.openapi.open_replies import FALLBACK, KNOWN_VALUES
from tests.support.paths import ROOT
from tests.support.table import Table, bearer, legal_move, ok, refused

DOCUMENT = json.loads((ROOT / "openapi" / "openapi.json").read_text())
SCHEMAS = DOCUMENT["components"]["schemas"]


def closed(part):
    """A document that allows only the enum values and union members that it knows, as its own server must."""
    if isinstance(part, list):
        return [closed(each) for each in part]
    if not isinstance(part, dict):
        return part
    shape = {"enum" if key == KNOWN_VALUES else key: closed(value) for key, value in part.items()}
    if fallback := shape.pop(FALLBACK, None):
        shape["oneOf"].remove({"$ref": shape["discriminator"]["mapping"].pop(fallback)})
    return shape


def validator(name, document=DOCUMENT, *, exact=True):
    components = closed(document["components"]) if exact else document["components"]
    schema = {"$ref": f"#/components/schemas/{name}", "components": components}
    return jsonschema_rs.Draft202012Validator(schema, validate_formats=True)


def test_the_committed_contract_is_that_of_the_code():
    assert json.loads(json.dumps(create_app(games=BUILT_IN).openapi())) == DOCUMENT, "run `make openapi`"


def test_every_shape_has_a_description_and_an_example_that_fits_it():
    assert [name for name, schema in SCHEMAS.items() if not schema.get("description")] == []
    examples = {name: schema["examples"][0] for name, schema in SCHEMAS.items()}
    assert [name for name in SCHEMAS if not validator(name, exact=False).is_valid(examples[name])] == []


def test_no_example_holds_a_placeholder():
    placeholder = re.compile(f'(: |\\[)"{PLACEHOLDER}"')
    unfinished = [name for name, schema in SCHEMAS.items() if placeholder.search(json.dumps(schema["examples"]))]
    assert unfinished == [], "give each required string a value, with `model_config = example(...)`"


def test_the_examples_of_requests_are_accepted(sqlite_server):
    for path, union in (("sessions", "SessionCreate"), ("packs", "PackCreate"), ("matches", "MatchCreate")):
        for member in SCHEMAS[union]["oneOf"]:
            (example,) = SCHEMAS[member["$ref"].rpartition("/")[2]]["examples"]
            made = ok(sqlite_server.http.post(f"/v1/{path}", json=example), 201)
            validator(f"{union}d").validate(made)
            if path == "matches":
                ok(
                    sqlite_server.http.delete(
                        f"/v1/matches/{made['match']['id']}", headers=bearer(made["match_token"])
                    ),
                    204,
                )


def test_a_match_s_options_are_typed_by_its_game():
    request = {"game": "bowl-memory", "games": 2, "players": [{}, {}]}
    options = ({"objects_per_player": 14}, {"objects_per_player": 2}, {"timers": {}}, {"pick": True}, {"words": "x"})
    fits = [validator("MatchCreate").is_valid(request | {"options": each}) for each in options]
    assert fits == [True, False, False, False, False]


def test_an_import_s_refusal_is_described(sqlite_server):
    sent = sqlite_server.http.post("/v1/packs/import", content=b"question,a,b,c,d,answer\nWhy?,1,2,3,4,Z\n")
    problem = refused(sent, 422, "invalid_request")
    response = DOCUMENT["paths"]["/v1/packs/import"]["post"]["responses"]["422"]["$ref"].rpartition("/")[2]
    shape = DOCUMENT["components"]["responses"][response]["content"]["application/problem+json"]["schema"]["$ref"]
    validator(name := shape.rpartition("/")[2]).validate(problem)
    assert "skipped" in problem
    assert set(problem) <= set(SCHEMAS[name]["properties"])


def test_every_conflict_that_the_api_raises_is_named():
    sources = [path.read_text() for path in (ROOT / "app").rglob("*.py") if "lti" not in path.parts]
    codes = {code for source in sources for code in re.findall(r'Conflict\(\s*"(\w+)"', source)}
    assert "step_closed" in codes
    for text in (
        DOCUMENT["components"]["responses"]["Conflict"]["description"],
        (ROOT / "docs/building/errors.md").read_text(),
    ):
        assert {code for code in codes if f"`{code}`" not in text} == set()


def test_every_operation_is_described_and_has_a_readable_id():
    operations = [operation for path in DOCUMENT["paths"].values() for operation in path.values()]
    ids = [operation["operationId"] for operation in operations]
    assert len(set(ids)) == len(ids)
    assert [each for each in ids if not re.fullmatch(r"[a-z]+(_[a-z]+){0,3}", each)] == []
    assert [operation["operationId"] for operation in operations if not operation.get("description")] == []
    parameters = [each for operation in operations for each in operation.get("parameters", ())]
    assert [each["name"] for each in parameters if not each.get("description")] == []


@pytest.mark.parametrize(
    ("game", "players", "options"),
    [
        ("one-word", 3, {}),
        ("bowl-memory", 2, {"objects": "own"}),
        ("suit-quiz", 2, {}),
        ("suit-quiz", 2, {"pace": "together"}),
    ],
)
def test_every_turn_of_a_whole_game_fits_the_contract(sqlite_server, game, players, options):
    turns, submissions = validator("Turn"), validator("Submission")
    table = Table(sqlite_server, game, players, options=options, start=False)

    def check_all():
        for who in table.tokens:
            turns.validate(turn := table.turn(who))
            assert {*turn, "text"} == set(SCHEMAS["OneWordTurn"]["properties"])

    def checked_move(turn):
        check_all()
        submissions.validate({"step": turn["step"], "action": legal_move(turn)})
        return legal_move(turn)

    for command in ("start", "pause", "resume"):
        check_all()
        ok(table.post(command))
    table.play(checked_move)
    check_all()
    validator("Scores").validate(ok(table.get("scores")))
    validator("EventPage").validate(log := ok(table.get("events", limit=1000)))
    named = SCHEMAS["Event"]["properties"]["type"]["description"]
    assert {event["type"] for event in log["items"] if f"`{event['type']}`" not in named} == set()


def test_the_docs_page_loads_nothing_from_another_host(sqlite_server):
    addresses = re.findall(r"""(?:src=|href=|url: )["']([^"']+)""", sqlite_server.http.get("/docs").text)
    assert len(addresses) == 4
    for address in addresses:
        assert "//" not in address
        assert sqlite_server.http.get(f"/{address}").status_code == 200


def test_errors_outside_any_route_are_problems_too(sqlite_server):
    refused(sqlite_server.http.get("/v1/nothing"), 404, "not_found")
    wrong_method = sqlite_server.http.put("/v1/sessions")
    refused(wrong_method, 405, "method_not_allowed")
    assert wrong_method.headers["allow"] == "GET, HEAD, POST"
    refused(sqlite_server.http.post("/v1/sessions", content=b"{nope"), 422, "invalid_request")
    refused(sqlite_server.http.post("/v1/sessions"), 422, "invalid_request")


def test_a_page_on_another_origin_can_call_and_read_errors(sqlite_server):
    origin = {"Origin": "https://front.example"}
    asks = {"Access-Control-Request-Method": "PATCH", "Access-Control-Request-Headers": "authorization,idempotency-key"}
    preflight = sqlite_server.http.options("/v1/sessions/x", headers=origin | asks)
    assert "idempotency-key" in preflight.headers["access-control-allow-headers"]
    for method, path in (("GET", "/v1/me"), ("POST", "/v1/sessions/x/submissions")):
        assert sqlite_server.http.request(method, path, headers=origin).headers["access-control-allow-origin"] == "*"


def test_the_judge_answers_with_a_reason_to_show(sqlite_server):
    body = {"language": "it", "pairs": [["gatto", "gatta"], ["cane", "pane"]]}
    same, different = ok(sqlite_server.http.post("/v1/judge/compare", json=body))["verdicts"]
    assert (same["same"], different["same"], different["explanation"]) == (True, False, "Sono parole diverse.")
    refused(sqlite_server.http.post("/v1/judge/compare", json={"pairs": [["a", "b"]] * 1001}), 422, "invalid_request")


def test_the_pictures_that_views_name_are_served(sqlite_server):
    objects = Table(sqlite_server, "bowl-memory", 2).turn()["view"]["table"]
    hand = Table(sqlite_server, "suit-quiz", 1, options={"variant": "cards"}, seed="a").move("p1", "ready")["view"][
        "hand"
    ]
    for each in objects + hand:
        assert sqlite_server.http.get(each["image"]).headers["content-type"] == "image/svg+xml"
    refused(sqlite_server.http.get("/v1/pictures/cards/oros-8.svg"), 404, "not_found")
