"""Reading bodies within the limits, and writing replies.

What is read is left in `Request._body` and `_json`, where FastAPI looks for it. No other module touches those.
"""

import logging
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, TypeVar

import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect

from app.engine.errors import InvalidRequest, ReplyFailed, TooLarge, Unavailable
from app.engine.seats import PlayerId
from app.server.access.rates import address_of
from app.server.kit.budget import SMALL_JSON_BYTES
from app.server.kit.http.problems import InvalidFields, union_tags
from app.server.runtime import Runtime
from app.server.sessions.state import SessionState

log = logging.getLogger("parlour.api")
T = TypeVar("T")
ModelT = TypeVar("ModelT", bound=BaseModel)
_LARGEST_NUMBER = 2**63 - 1
_MAX_FIELDS = 1000
_MAX_CONTAINERS = 30_000  # or fields; the largest pack has 20,000
_MAX_VALUES = 200_000
_PARSED = "parlour.json"
_JSON = (b"content-type", b"application/json")
_decode = msgspec.json.Decoder().decode
_canonical = msgspec.json.Encoder(order="sorted").encode


def runtime_of(request: Request) -> Runtime:
    runtime: Runtime = request.scope["app"].state["runtime"]
    return runtime


async def read_body(request: Request, limit: int) -> bytes:
    """The body, counted as it streams in, so that one with no length is refused as soon as it is too large."""
    declared = request.headers.get("content-length", "")
    chunks, size = [], int(declared) if declared.isdecimal() and int(declared) > limit else 0
    try:
        if size <= limit:
            async for chunk in request.stream():
                chunks.append(chunk)
                if (size := size + len(chunk)) > limit:
                    break
    except ClientDisconnect:
        raise InvalidRequest("The connection closed before the body had arrived.") from None
    if size > limit:
        raise TooLarge(f"The body is over the limit of {limit} bytes.")
    request._body = body = b"".join(chunks)
    return body


def parse_json(body: bytes, max_depth: int) -> Any:
    """JSON that both databases can store: no NaN, lone surrogate, NUL, huge number or deep nesting."""
    if len(body) > SMALL_JSON_BYTES:
        _refuse_many_values(body)
    try:
        value = _decode(body.removeprefix(b"\xef\xbb\xbf"))
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InvalidRequest(f"The body must be valid JSON in UTF-8 ({error}).") from None
    except RecursionError:
        raise _too_deep(max_depth) from None
    _check(value, (), max_depth)
    return value


def _refuse_many_values(body: bytes) -> None:
    """Count them before they are built, since a mebibyte of empty lists would take seconds."""
    outside_strings = b"".join(body.replace(b"\\\\", b"").replace(b'\\"', b"").split(b'"')[::2])
    if outside_strings.count(b"[") + outside_strings.count(b"{") > _MAX_CONTAINERS:
        raise InvalidRequest(f"The body holds more than {_MAX_CONTAINERS} objects and lists.")
    if outside_strings.count(b":") > _MAX_CONTAINERS:
        raise InvalidRequest(f"The body holds more than {_MAX_CONTAINERS} fields.")
    if outside_strings.count(b",") >= _MAX_VALUES:
        raise InvalidRequest(f"The body holds more than {_MAX_VALUES} values.")


def _too_deep(max_depth: int) -> InvalidRequest:
    return InvalidRequest(f"The body is nested more than {max_depth} deep.")


def _check(value: Any, path: tuple[str | int, ...], max_depth: int) -> None:
    kind, fault = type(value), None
    if kind is str:
        fault = "must not hold the character NUL" if "\0" in value else None
    elif kind is int:
        fault = "is too large a number" if abs(value) > _LARGEST_NUMBER else None
    elif kind is dict or kind is list:
        if len(path) >= max_depth:
            raise _too_deep(max_depth)
        if kind is dict and len(value) > _MAX_FIELDS:
            raise InvalidFields([{"loc": path, "msg": f"must have {_MAX_FIELDS} fields or fewer", "type": ""}])
        for key, item in value.items() if kind is dict else enumerate(value):
            _check(key, path, max_depth)
            _check(item, (*path, key), max_depth)
    if fault:
        raise InvalidFields([{"loc": path, "msg": fault, "type": ""}])


async def _paced(request: Request, size: int, work: Callable[[], T]) -> T:
    """Work on a body. A large one is done in the time budget, in its address's turn, since no token is checked yet."""
    if size <= SMALL_JSON_BYTES:
        return work()
    return await runtime_of(request).budget.run(address_of(request.scope), work)


async def parse_body(request: Request, body: bytes) -> Any:
    return await _paced(request, len(body), partial(parse_json, body, runtime_of(request).settings.max_json_depth))


async def read_json(request: Request) -> Any:
    body = await read_body(request, runtime_of(request).settings.max_json_bytes)
    request.scope[_PARSED] = value = await parse_body(request, body)
    return value


def json_read(request: Request) -> Any:
    """What `read_json` gave, or None if it gave nothing."""
    return request.scope.get(_PARSED)


def canonical_body(request: Request) -> bytes:
    """The body that has been read. JSON gives the same bytes however it was spaced and ordered."""
    return _canonical(request.scope[_PARSED]) if _PARSED in request.scope else getattr(request, "_body", b"")


def validated(model: type[ModelT], value: Any, within: str = "") -> ModelT:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise InvalidFields.of(error, within) from None


class _JsonRoute(APIRoute):
    """Reads a declared body by our own rules before FastAPI does, and as JSON whatever type `curl -d` gave it."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        if self.body_field is None:
            return handle

        model: Any = self.body_field.field_info.annotation

        def read(request: Request, body: bytes) -> Any:
            request.scope[_PARSED] = value = parse_json(body, runtime_of(request).settings.max_json_depth)
            if len(body) <= SMALL_JSON_BYTES:
                return value
            try:
                return model.model_validate(value)  # here, in the budget: FastAPI does not check a model again
            except ValidationError as error:
                raise InvalidFields.of(error, tags=union_tags(value)) from None

        async def handle_json(request: Request) -> Response:
            headers = request.scope["headers"]
            request.scope["headers"] = [*(header for header in headers if header[0] != _JSON[0]), _JSON]
            body = await read_body(request, runtime_of(request).settings.max_json_bytes)
            request._json = await _paced(request, len(body), partial(read, request, body))
            return await handle(request)

        return handle_json


def json_router(tag: str, prefix: str = "/v1") -> APIRouter:
    """A router whose operation ids are the names of its functions."""
    return APIRouter(prefix=prefix, tags=[tag], route_class=_JsonRoute, generate_unique_id_function=lambda r: r.name)


def to_json(model: BaseModel) -> bytes:
    return model.__pydantic_serializer__.to_json(model)


def reply(body: BaseModel | bytes | None, status: int = 200) -> Response:
    return Response(to_json(body) if isinstance(body, BaseModel) else body, status, media_type="application/json")


async def turn_reply(runtime: Runtime, session: SessionState, viewer: PlayerId) -> Response:
    turn = await runtime.sessions.turn(session, viewer)
    return reply(turn.json(session.version, runtime.clock.now()))


async def turn_after_change(runtime: Runtime, session: SessionState, viewer: PlayerId) -> Response:
    """The reply to a change that is stored. If the game cannot draw the turn, the caller must still hear that."""
    try:
        return await turn_reply(runtime, session, viewer)
    except Unavailable:
        raise
    except Exception as error:
        log.exception("a view failed in session %s", session.id)
        raise ReplyFailed("Your change was stored, but the server failed to draw your turn. Read it again.") from error
