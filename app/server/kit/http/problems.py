"""Every error is RFC 9457 `application/problem+json`, with a stable code and reason, in its reader's language."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

import msgspec
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.routing import Match
from starlette.types import Scope

from app.engine.errors import InvalidRequest, NotFound, Refusal, TryLater, Unauthenticated
from app.engine.messages import Explanation, Message
from app.plugins.translations import Translator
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
    return _response(_body(status, code, said) | more, headers, [said])


def refusal_response(scope: Scope, refusal: Refusal) -> Response:
    headers = {}
    if isinstance(refusal, TryLater):
        headers["Retry-After"] = str(refusal.retry_after)
    elif isinstance(refusal, Unauthenticated):
        headers["WWW-Authenticate"] = "Bearer"
    body, said = _describe(refusal, translator_for(scope))
    return _response(body, headers, said)


def refusal_body(refusal: Refusal, translator: Translator) -> dict[str, Any]:
    """Give a refusal's problem, for a reply that quotes it."""
    return _describe(refusal, translator)[0]


def crash_response(scope: Scope) -> Response:
    return problem(scope, 500, "internal_error", _CRASH)


def _describe(refusal: Refusal, translator: Translator) -> tuple[dict[str, Any], list[Explanation]]:
    faults = refusal.faults if isinstance(refusal, InvalidFields) else [Fault(refusal.field or "", refusal.message)]
    said = [translator.for_game(refusal.package).explain(fault.message) for fault in faults]
    body = _body(refusal.status, refusal.code, said[0])
    if faults[0].field:
        body["errors"] = [
            {"field": fault.field, "message": each.detail, "reason": each.reason, "params": each.params}
            for fault, each in zip(faults, said, strict=True)
        ]
        body["detail"] = summary((each["field"], each["message"]) for each in body["errors"])
    return body, said


def _body(status: int, code: str, said: Explanation) -> dict[str, Any]:
    head = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "code": code}
    return {**head, "reason": said.reason, "params": said.params, "detail": said.detail}


def _response(body: Mapping[str, Any], headers: Mapping[str, str] | None, said: Sequence[Explanation]) -> Response:
    response = Response(msgspec.json.encode(body), body["status"], headers, MEDIA_TYPE)
    return declare_languages(response, (each.language for each in said))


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
