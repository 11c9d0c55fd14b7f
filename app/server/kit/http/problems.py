"""Every error is RFC 9457 `application/problem+json`, with a stable code."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

import msgspec
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.routing import Match

from app.engine.errors import InvalidRequest, Refusal, TryLater, Unauthenticated
from app.server.kit.validation import InvalidFields, union_tags

MEDIA_TYPE = "application/problem+json"
CRASH_DETAIL = "Something went wrong on the server. A change may have been stored: retry with the same Idempotency-Key."
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


def problem(status: int, code: str, detail: str, headers: Mapping[str, str] | None = None, **more: Any) -> Response:
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "code": code, "detail": detail}
    return Response(msgspec.json.encode({**body, **more}), status, headers, MEDIA_TYPE)


def refusal_response(refusal: Refusal) -> Response:
    headers, more, detail = {}, {}, refusal.detail
    if isinstance(refusal, TryLater):
        headers["Retry-After"] = str(refusal.retry_after)
    elif isinstance(refusal, Unauthenticated):
        headers["WWW-Authenticate"] = "Bearer"
    if isinstance(refusal, InvalidFields):
        more["errors"] = refusal.errors
    elif refusal.field:
        more["errors"], detail = [{"field": refusal.field, "message": detail}], f"{refusal.field}: {detail}"
    return problem(refusal.status, refusal.code, detail, headers, **more)


def crash_response() -> Response:
    return problem(500, "internal_error", CRASH_DETAIL)


async def _on_refusal(request: Request, error: Any) -> Response:
    return refusal_response(error)


async def _on_invalid_request(request: Request, error: Any) -> Response:
    errors = [{**each, "loc": each["loc"][1:]} for each in error.errors()]  # without "body" or "query"
    return refusal_response(InvalidFields(errors, tags=union_tags(error.body)))


async def _on_no_route(request: Request, error: Any) -> Response:
    if error.status_code == 404:
        return problem(404, "not_found", "There is no such route. The routes are listed at /docs.")
    if error.status_code != 405:
        return refusal_response(InvalidRequest(str(error.detail)))
    allowed = ", ".join(
        "GET, HEAD" if method == "GET" else method
        for method in _METHODS
        if any(route.matches({**request.scope, "method": method})[0] == Match.FULL for route in request.app.routes)
    )
    return problem(405, "method_not_allowed", f"This route takes {allowed}.", {"Allow": allowed})


async def _on_crash(request: Request, error: Exception) -> Response:
    """Answer 500. The error goes on to `RequestMiddleware`, which logs it."""
    return crash_response()


def answer_with_problems(app: FastAPI) -> None:
    app.add_exception_handler(Exception, _on_crash)
    app.add_exception_handler(Refusal, _on_refusal)
    app.add_exception_handler(RequestValidationError, _on_invalid_request)
    app.add_exception_handler(HTTPException, _on_no_route)
