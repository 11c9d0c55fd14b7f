"""Reading bodies within the limits, and writing replies.

What is read is left in `Request._body` and `_json`, where FastAPI looks for it. No other module touches those.
"""

from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect

from app.api.problems import InvalidFields
from app.engine.errors import InvalidRequest, TooLarge
from app.engine.seats import PlayerId
from app.runtime.live import Live
from app.runtime.service import Runtime
from app.runtime.turns import render_turn

ModelT = TypeVar("ModelT", bound=BaseModel)
_LARGEST_NUMBER = 2**63 - 1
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
    try:
        value = _decode(body.removeprefix(b"\xef\xbb\xbf"))
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InvalidRequest(f"The body must be valid JSON in UTF-8 ({error}).") from None
    except RecursionError:
        raise _too_deep(max_depth) from None
    _check(value, (), max_depth)
    return value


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
        for key, item in value.items() if kind is dict else enumerate(value):
            _check(key, path, max_depth)
            _check(item, (*path, key), max_depth)
    if fault:
        raise InvalidFields([{"loc": path, "msg": fault, "type": ""}])


async def read_json(request: Request) -> Any:
    settings = runtime_of(request).settings
    request._json = value = parse_json(await read_body(request, settings.max_json_bytes), settings.max_json_depth)
    return value


def json_read(request: Request) -> Any:
    """What `read_json` gave, or None if it gave nothing."""
    return getattr(request, "_json", None)


def canonical_body(request: Request) -> bytes:
    """The body that has been read. JSON gives the same bytes however it was spaced and ordered."""
    return _canonical(request._json) if hasattr(request, "_json") else getattr(request, "_body", b"")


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

        async def handle_json(request: Request) -> Response:
            headers = request.scope["headers"]
            request.scope["headers"] = [*(header for header in headers if header[0] != _JSON[0]), _JSON]
            await read_json(request)
            return await handle(request)

        return handle_json


def json_router(tag: str, prefix: str = "/v1") -> APIRouter:
    """A router whose operation ids are the names of its functions."""
    return APIRouter(prefix=prefix, tags=[tag], route_class=_JsonRoute, generate_unique_id_function=lambda r: r.name)


def to_json(model: BaseModel) -> bytes:
    return model.__pydantic_serializer__.to_json(model)


def reply(body: BaseModel | bytes | None, status: int = 200) -> Response:
    return Response(to_json(body) if isinstance(body, BaseModel) else body, status, media_type="application/json")


def turn_reply(runtime: Runtime, live: Live, viewer: PlayerId) -> Response:
    turn = render_turn(runtime.sessions.rooms, live, viewer)
    return reply(turn.json(live.version, runtime.clock.now()))
