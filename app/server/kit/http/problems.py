"""Every error is RFC 9457 `application/problem+json`, with a stable code and reason, in its reader's language."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

import msgspec
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.routing import Match
from starlette.types import Scope

from app.engine.errors import InvalidRequest, NotFound, Refusal, TryLater, Unauthenticated
from app.engine.messages import Message
from app.server.kit.http.languages import declare_languages, translator_for
from app.server.kit.validation import Fault, InvalidFields, summary, union_tags

MEDIA_TYPE = "application/problem+json"
CRASH_DETAIL = "Something went wrong on the server. A change may have been stored: retry with the same Idempotency-Key."
_CRASH = Message(CRASH_DETAIL, reason="internal_error")
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


def problem(
    scope: Mapping[str, Any],
    status: int,
    code: str,
    message: Message,
    headers: Mapping[str, str] | None = None,
    **more: Any,
) -> Response:
    said = translator_for(scope).explain(message)
    body = {"reason": said.reason, "params": said.params, "detail": said.detail, **more}
    return declare_languages(_response(status, code, body, headers), [said.language])


def refusal_response(scope: Scope, refusal: Refusal) -> Response:
    headers = {}
    if isinstance(refusal, TryLater):
        headers["Retry-After"] = str(refusal.retry_after)
    elif isinstance(refusal, Unauthenticated):
        headers["WWW-Authenticate"] = "Bearer"
    faults = refusal.faults if isinstance(refusal, InvalidFields) else [Fault(refusal.field or "", refusal.message)]
    translator = translator_for(scope).for_game(refusal.package)
    said = [translator.explain(fault.message) for fault in faults]
    body: dict[str, Any] = {"reason": said[0].reason, "params": said[0].params, "detail": said[0].detail}
    if faults[0].field:
        body["errors"] = [
            {"field": fault.field, "message": each.detail, "reason": each.reason, "params": each.params}
            for fault, each in zip(faults, said, strict=True)
        ]
        body["detail"] = summary((each["field"], each["message"]) for each in body["errors"])
    return declare_languages(_response(refusal.status, refusal.code, body, headers), (each.language for each in said))


def crash_response(scope: Scope) -> Response:
    return problem(scope, 500, "internal_error", _CRASH)


def _response(status: int, code: str, body: Mapping[str, Any], headers: Mapping[str, str] | None) -> Response:
    head = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "code": code}
    return Response(msgspec.json.encode({**head, **body}), status, headers, MEDIA_TYPE)


async def _on_refusal(request: Request, error: Any) -> Response:
    return refusal_response(request.scope, error)


async def _on_invalid_request(request: Request, error: Any) -> Response:
    errors = [{**each, "loc": each["loc"][1:]} for each in error.errors()]  # without "body" or "query"
    return refusal_response(request.scope, InvalidFields.from_errors(errors, tags=union_tags(error.body)))


async def _on_no_route(request: Request, error: Any) -> Response:
    scope = request.scope
    if error.status_code == 404:
        return refusal_response(
            scope, NotFound("There is no such route. The routes are listed at /docs.", reason="no_such_route")
        )
    if error.status_code != 405:
        return refusal_response(scope, InvalidRequest("{cause}", reason="request_unreadable", cause=str(error.detail)))
    allowed = [
        name
        for method in _METHODS
        if any(route.matches({**scope, "method": method})[0] == Match.FULL for route in request.app.routes)
        for name in (("GET", "HEAD") if method == "GET" else (method,))
    ]
    message = Message("This route takes {methods}.", reason="method_not_allowed", methods=allowed)
    return problem(scope, 405, "method_not_allowed", message, {"Allow": ", ".join(allowed)})


async def _on_crash(request: Request, error: Exception) -> Response:
    """Answer 500. The error goes on to `RequestMiddleware`, which logs it."""
    return crash_response(request.scope)


def answer_with_problems(app: FastAPI) -> None:
    app.add_exception_handler(Exception, _on_crash)
    app.add_exception_handler(Refusal, _on_refusal)
    app.add_exception_handler(RequestValidationError, _on_invalid_request)
    app.add_exception_handler(HTTPException, _on_no_route)
