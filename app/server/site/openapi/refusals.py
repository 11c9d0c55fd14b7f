"""The error responses of the OpenAPI document, each with its codes and an example."""

from collections.abc import Sequence
from http import HTTPStatus
from typing import Any, NamedTuple

from app.contract.game_schemas import REF
from app.engine.game import AnyGame
from app.server.kit.http.problems import CRASH_DETAIL, MEDIA_TYPE


class _Response(NamedTuple):
    status: int
    description: str
    code: str
    detail: str
    shape: str = "Problem"


_INVALID = (
    "`invalid_request`: a field is wrong, and `errors` names it. `invalid_move`: the move breaks a rule, and the step "
    "stays open. `idempotency_key_reused`: the same key came with another request."
)
_CONFLICT = """\
The request does not fit the present state. Expect new codes.

- A move at the wrong time, checked in this order: `game_over`, `paused`, `step_closed`, `not_your_move`.
- A seat: `session_full`, `joining_closed`, `name_taken`, `external_id_taken`.
- The session: `already_started`, `not_started`, `not_over`, `too_few_players`, `too_many_moves`.
- A lesson's pupil: `attempt_under_way`, `no_attempts_left`.
{games}- A pack: `version_conflict`.
- A key: `too_many_webhooks`, `quota_exceeded`."""
_RESPONSES = {
    "Unauthenticated": _Response(
        401, "`unauthenticated`: the token is missing, unknown or dead.", "unauthenticated", "This token is not valid."
    ),
    "Forbidden": _Response(
        403, "`forbidden`: the caller's role may not do this.", "forbidden", "Only the host may do this."
    ),
    "NotFound": _Response(
        404, "`not_found`: there is no such thing, or it is somebody else's.", "not_found", "There is no such session."
    ),
    "Conflict": _Response(409, _CONFLICT, "step_closed", "That step has closed. Read your turn for the present one."),
    "TooLarge": _Response(
        413, "`too_large`: the body is over its limit.", "too_large", "The body is over the limit of 1048576 bytes."
    ),
    "InvalidRequest": _Response(422, _INVALID, "invalid_request", "language: must be one of en, es, it, ro"),
    "InvalidImport": _Response(
        422,
        "`invalid_request`: a parameter is wrong, or nothing in the file can be used. Or `idempotency_key_reused`.",
        "invalid_request",
        "The file holds no questions; add some and save it again.",
        "ImportProblem",
    ),
    "RateLimited": _Response(429, "`rate_limited`: wait for `Retry-After` seconds.", "rate_limited", "Slow down."),
    "ServerFault": _Response(
        500,
        "`internal_error`: a fault of the server, before or after the change was stored. "
        "`session_damaged`: the session's stored state cannot be read.",
        "internal_error",
        CRASH_DETAIL,
    ),
    "Unavailable": _Response(
        503,
        "`unavailable`: the database is away, the server is busy, or this node lacks the session's game. "
        "Retry with the same `Idempotency-Key`.",
        "unavailable",
        "The database does not answer.",
    ),
}
# Python has renamed these, and the document must not depend on its version.
_TITLES = {413: "Content Too Large", 422: "Unprocessable Content"}


def _component(response: _Response) -> dict[str, Any]:
    status = response.status
    title = _TITLES.get(status) or HTTPStatus(status).phrase
    example = {"type": "about:blank", "title": title, "status": status, "code": response.code}
    content = {"schema": {"$ref": REF + response.shape}, "example": {**example, "detail": response.detail}}
    component: dict[str, Any] = {"description": response.description, "content": {MEDIA_TYPE: content}}
    if status in (429, 503):
        component["headers"] = {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}
    return component


def _error_codes(game: AnyGame) -> str:
    return f"- {game.known_as or game.title}: {', '.join(f'`{code}`' for code in game.error_codes)}.\n"


def components(games: Sequence[AnyGame]) -> dict[str, Any]:
    conflicts = _CONFLICT.format(games="".join(_error_codes(game) for game in games if game.error_codes))
    responses = _RESPONSES | {"Conflict": _RESPONSES["Conflict"]._replace(description=conflicts)}
    return {name: _component(response) for name, response in responses.items()}


def responses_of(method: str, operation: dict[str, Any]) -> dict[str, Any]:
    names = ["NotFound", "RateLimited", "ServerFault", "Unavailable"]
    names.append("InvalidImport" if operation["operationId"] == "import_pack" else "InvalidRequest")
    if "security" in operation:
        names += ["Unauthenticated", "Forbidden"]
    if method != "get":
        names += ["Conflict", "TooLarge"]
    return {str(_RESPONSES[name].status): {"$ref": f"#/components/responses/{name}"} for name in names}
