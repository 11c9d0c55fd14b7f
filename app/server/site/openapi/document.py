"""The OpenAPI document: FastAPI's, with each game's shapes and what all operations have in common."""

import json
import re
from collections.abc import Sequence
from typing import Any

from fastapi import FastAPI
from pydantic.json_schema import models_json_schema

from app.contract.common import Problem
from app.contract.fill_examples import add_examples
from app.contract.game_schemas import REF, Schemas, game_schemas
from app.contract.imports import ImportProblem
from app.engine.game import AnyGame
from app.server.access.routes import IDEMPOTENCY_HEADER, MAX_KEY_LENGTH
from app.server.site.openapi import refusals
from app.server.site.openapi.open_replies import open_replies
from app.server.site.openapi.portable import make_portable
from app.server.site.openapi.schemas import operations

DESCRIPTION = """\
Parlour referees table games. `GET /v1/games` lists them, with their rules and options.

- A **session** is one playing of a game. Create it and seat players. Each player then reads their **turn** and sends
  **submissions** until the game is over.
- A **lesson** seats a class at many sessions, under one host and with one gradebook.
- A **match** plays many seeded sessions between house bots and your own agents, and gives their standings.
- A **pack** holds your own words, questions or objects, for any of these to be dealt from.

These rules hold for every route:

- Send `Authorization: Bearer TOKEN`.
- Every POST and PUT takes an `Idempotency-Key`. Send one, and retry with it after a timeout, a 429 or a 503.
- Every error is `application/problem+json`. Its `code` gives the kind of fault and its `reason` the rule that was
  broken. Both are stable.
- Errors, warnings and rules are in the language of `Accept-Language`, or in English where there is no translation.
- Lists are `{items, next}`. Pass `next` as `after` until it is null.
- Unknown fields in a body are refused. In replies, expect new fields, games, views, event types and enum values.
"""
_IDEMPOTENCY_KEY = {
    "name": IDEMPOTENCY_HEADER,
    "in": "header",
    "required": False,
    "description": "The same caller, key and body has one effect for a day, and succeeds again. Where the reply "
    "holds tokens, the key must be as long as a UUID.",
    "schema": {"type": "string", "minLength": 1, "maxLength": MAX_KEY_LENGTH},
}
_IN_PATH = {
    "media_id": "The last part of a picture's `url`.",
    "session_id": "The session's `id`. `GET /v1/me` gives it for a token.",
    "player_id": "A player's or a spectator's `player_id`.",
    "lesson_id": "The lesson's `id`. `GET /v1/me` gives it for a token.",
    "match_id": "The match's `id`.",
    "pack_id": "The pack's `id`.",
    "webhook_id": "The webhook's `id`.",
    "delivery_id": "The delivery's `id`.",
    "game": "The game's `id`, such as `one-word`.",
    "code": "The join code of a session or a lesson.",
    "name": "As it stands in an `image` of a view.",
}
# In open access these take no token at all.
_TOKEN_OPTIONAL = (
    *("create_session", "create_pack", "import_pack", "upload_media", "create_match"),
    *("create_lesson", "parse_roster", "check_lesson", "check_session"),
)
# Under the tag of a route, openapi-generator would write the calls' class over that of the routes.
_CALLS_TAG = "Calls"


def build_document(app: FastAPI, games: Sequence[AnyGame]) -> dict[str, Any]:
    document = FastAPI.openapi(app)
    schemas: Schemas = document["components"]["schemas"]
    problems = models_json_schema(
        [(Problem, "serialization"), (ImportProblem, "serialization")], ref_template=REF + "{model}"
    )
    schemas.update(problems[1]["$defs"])
    schemas.update(game_schemas(games, schemas.keys()))
    for update in ("PlayerUpdate", "LessonPlayerUpdate"):
        schemas[update]["properties"]["settings"]["anyOf"][0] = {"$ref": REF + "SeatSettings"}
    document["components"]["responses"] = refusals.components(games)
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            if path.startswith("/v1/"):
                _complete(path, method, operation)
    for call in operations(document, "webhooks"):
        call["responses"].pop("422", None)
        call.update(tags=[_CALLS_TAG], security=[])
    for unused in ("HTTPValidationError", "ValidationError", "ReplayMove"):
        if json.dumps(document).count(f'"{REF}{unused}"') == 0:
            schemas.pop(unused, None)
    for schema in schemas.values():
        _require_tags(schema)
    add_examples(schemas)
    make_portable(document)
    for update in schemas["PackUpdate"]["oneOf"]:  # a field that an edit leaves out keeps its value
        for shape in schemas[update["$ref"].removeprefix(REF)]["properties"].values():
            shape.pop("default", None)
    for schema in schemas.values():
        _tidy_fields(schema)
    open_replies(document)
    document["servers"] = [{"url": "/", "description": "The server that gave this document."}]
    document["components"]["schemas"] = dict(sorted(schemas.items()))
    return document


def _complete(path: str, method: str, operation: dict[str, Any]) -> None:
    parameters = operation.setdefault("parameters", [])
    for name in re.findall(r"{(\w+)}", path):
        if not any(each["name"] == name for each in parameters):
            parameters.insert(0, {"name": name, "in": "path", "required": True, "schema": {"type": "string"}})
    for parameter in parameters:
        if parameter["in"] == "path" and parameter["name"] in _IN_PATH:
            parameter.setdefault("description", _IN_PATH[parameter["name"]])
    if method in ("post", "put"):
        parameters.append(_IDEMPOTENCY_KEY)
    if operation["operationId"] in _TOKEN_OPTIONAL:
        operation["security"].append({})
    responses = refusals.responses_of(method, operation)
    operation["responses"] = dict(sorted({**operation["responses"], **responses}.items()))
    operation.setdefault("security", [])
    if stream := operation["responses"].get("200", {}).get("content", {}).get("text/event-stream"):
        stream["schema"] = {"$ref": REF + ("Lesson" if "Lessons" in operation["tags"] else "Turn")}
    operation["summary"] = operation["operationId"].replace("_", " ").capitalize()


def _require_tags(schema: dict[str, Any]) -> None:
    """Mark each tag as required. It has a default for Python's sake, but the wire always carries it."""
    for field, shape in schema.get("properties", {}).items():
        if "const" in shape and field not in schema.setdefault("required", []):
            schema["required"].insert(0, field)


def _tidy_fields(schema: dict[str, Any]) -> None:
    """Drop titles, and tell defaults in words, since generators make a field with a `default` mandatory."""
    for field, shape in schema.get("properties", {}).items():
        shape.pop("title", None)
        default = shape.pop("default", None)
        if default not in (None, "") and field not in schema.get("required", ()) and not isinstance(default, dict):
            shape["description"] = f"{shape.get('description', '')} Default: `{json.dumps(default)}`.".strip()
