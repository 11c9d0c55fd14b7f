"""Every error is RFC 9457 `application/problem+json`, with a stable code."""

import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

import msgspec
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.routing import Match

from app.engine.errors import InvalidRequest, Refusal, TryLater, Unauthenticated

MEDIA_TYPE = "application/problem+json"
CRASH_DETAIL = "Something went wrong on the server. A change may have been stored: retry with the same Idempotency-Key."
_MAX_ERRORS = 20
_MAX_ERRORS_READ = 20_000  # pydantic gives all or none, and holds up every thread while it does
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
log = logging.getLogger("parlour.api")


class InvalidFields(InvalidRequest):
    """Validation errors, each naming its field. The value itself is never echoed."""

    def __init__(self, errors: Sequence[Mapping[str, Any]], within: str = "", tags: Sequence[str] = ()) -> None:
        self.errors = [_describe(error, within, tags) for error in errors[:_MAX_ERRORS]]
        super().__init__("; ".join(f"{each['field']}: {each['message']}" for each in self.errors[:3]))

    @classmethod
    def of(cls, error: ValidationError, within: str = "", tags: Sequence[str] = ()) -> "InvalidFields":
        if (count := error.error_count()) > _MAX_ERRORS_READ:
            return cls([{"loc": (), "msg": f"has {count} faults; send a part of it to see them", "type": ""}], within)
        return cls(error.errors(include_url=False, include_input=False), within, tags)


def union_tags(body: object) -> list[str]:
    """The tag by which a body chose its member of a union."""
    kind = body.get("kind") if isinstance(body, dict) else None
    return [kind] if isinstance(kind, str) else []


def _describe(error: Mapping[str, Any], within: str, tags: Sequence[str]) -> dict[str, str]:
    path = [str(part)[:60] for part in error["loc"]]
    if len(path) > 1 and path[0] in tags:  # a union puts its member's tag in the path, and it is no field
        del path[0]
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] in ("union_tag_invalid", "union_tag_not_found"):
        path.append(error["ctx"]["discriminator"].strip("'"))
        expected = error["ctx"].get("expected_tags")
        message = f"must be one of {expected}" if expected else "Field required"
    elif error["type"] == "extra_forbidden":
        message = "is not a known field"
    return {"field": ".".join(filter(None, [within, *path])) or "body", "message": message}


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
    """The error goes on to the gate, which logs it."""
    return crash_response()


def answer_with_problems(app: FastAPI) -> None:
    app.add_exception_handler(Exception, _on_crash)
    app.add_exception_handler(Refusal, _on_refusal)
    app.add_exception_handler(RequestValidationError, _on_invalid_request)
    app.add_exception_handler(HTTPException, _on_no_route)
