"""Reading a request's body within the limits."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import msgspec
from fastapi import Request
from pydantic import BaseModel, ValidationError

from app.engine.errors import InvalidRequest, TooLarge
from app.engine.messages import Message
from app.server.kit.budget import SMALL_JSON_BYTES, TimeBudget
from app.server.kit.http.addresses import address_of
from app.server.kit.http.headers import header
from app.server.kit.http.services import get_service
from app.server.kit.validation import InvalidFields, union_tags
from app.settings import Settings

T = TypeVar("T")
_LARGEST_NUMBER = 2**63 - 1
_MAX_FIELDS = 1000
_MAX_CONTAINERS = 30_000
_MAX_FIELDS_IN_ALL = 46_000  # the largest pack has 45,000
_MAX_VALUES = 200_000
_PIECE_BYTES = 16 * 1024
_BODY = "parlour.body"
_PARSED = "parlour.json"
_decode = msgspec.json.Decoder().decode
_canonical = msgspec.json.Encoder(order="sorted").encode


async def read_body(request: Request, limit: int) -> bytes:
    """Read the body, counted as it streams in, so that one with no length is refused as soon as it is too large."""
    declared = header(request.scope, b"content-length") or ""
    chunks, size, more = [], int(declared) if declared.isdecimal() and int(declared) > limit else 0, True
    while more and size <= limit:
        message = await request.receive()
        if message["type"] == "http.disconnect":
            raise InvalidRequest("The connection closed before the body had arrived.", reason="body_cut_short")
        chunks.append(message.get("body", b""))
        size, more = size + len(chunks[-1]), message.get("more_body", False)
    if size > limit:
        raise TooLarge("The body is over the limit of {limit} bytes.", reason="body_too_large", limit=limit)
    request.scope[_BODY] = body = b"".join(chunks)
    return body


def reread(request: Request) -> Request:
    """Give a request whose body, which `read_body` has checked, can be read again, as by `form()`."""
    body, sent = request.scope[_BODY], 0

    async def receive() -> dict[str, Any]:
        nonlocal sent
        await asyncio.sleep(0)  # a piece at a time, so that parsing it holds up no move
        piece, sent = body[sent : sent + _PIECE_BYTES], sent + _PIECE_BYTES
        return {"type": "http.request", "body": piece, "more_body": sent < len(body)}

    return Request(request.scope, receive)


def parse_json(body: bytes, max_depth: int) -> Any:
    """Parse JSON that both databases can store: no NaN, lone surrogate, NUL, huge number or deep nesting."""
    if len(body) > SMALL_JSON_BYTES:
        _refuse_many_values(body)
    try:
        value = _decode(body.removeprefix(b"\xef\xbb\xbf"))
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InvalidRequest(
            "The body must be valid JSON in UTF-8 ({cause}).", reason="body_not_json", cause=str(error)
        ) from None
    except RecursionError:
        raise _too_deep(max_depth) from None
    _check(value, (), max_depth)
    return value


def _refuse_many_values(body: bytes) -> None:
    """Count a body's values before they are built, since a mebibyte of empty lists would take seconds."""
    outside_strings = b"".join(body.replace(b"\\\\", b"").replace(b'\\"', b"").split(b'"')[::2])
    if outside_strings.count(b"[") + outside_strings.count(b"{") > _MAX_CONTAINERS:
        raise InvalidRequest(
            "The body holds more than {limit} objects and lists.",
            reason="body_too_many_containers",
            limit=_MAX_CONTAINERS,
        )
    if outside_strings.count(b":") > _MAX_FIELDS_IN_ALL:
        raise InvalidRequest(
            "The body holds more than {limit} fields.", reason="body_too_many_fields", limit=_MAX_FIELDS_IN_ALL
        )
    if outside_strings.count(b",") >= _MAX_VALUES:
        raise InvalidRequest(
            "The body holds more than {limit} values.", reason="body_too_many_values", limit=_MAX_VALUES
        )


def _too_deep(max_depth: int) -> InvalidRequest:
    return InvalidRequest("The body is nested more than {limit} deep.", reason="body_too_deep", limit=max_depth)


def _check(value: Any, path: tuple[str | int, ...], max_depth: int) -> None:
    kind, fault = type(value), None
    if kind is str:
        fault = Message("must not hold the character NUL", reason="nul_in_text") if "\0" in value else None
    elif kind is int:
        fault = Message("is too large a number", reason="number_too_large") if abs(value) > _LARGEST_NUMBER else None
    elif kind is dict or kind is list:
        if len(path) >= max_depth:
            raise _too_deep(max_depth)
        if kind is dict and len(value) > _MAX_FIELDS:
            raise InvalidFields.at(
                path, Message("must have {limit} fields or fewer", reason="too_many_fields", limit=_MAX_FIELDS)
            )
        for key, item in value.items() if kind is dict else enumerate(value):
            if type(key) is str and "\0" in key:
                _check(key, path, max_depth)
            if type(item) is not str or "\0" in item:
                _check(item, (*path, key), max_depth)
    if fault:
        raise InvalidFields.at(path, fault)


async def _paced(request: Request, size: int, work: Callable[[], T]) -> T:
    """Work on a body. A large one is done in the time budget, in its address's turn, since no token is checked yet."""
    if size <= SMALL_JSON_BYTES:
        return work()
    return await get_service(request, TimeBudget).run(address_of(request.scope), work)


async def parse_body(request: Request, body: bytes) -> Any:
    return await _paced(request, len(body), partial(parse_json, body, get_service(request, Settings).max_json_depth))


async def read_json(request: Request, model: type[BaseModel] | None = None, *, optional: bool = False) -> Any:
    """Read and parse a JSON body. A large one is also validated as `model`, since that too must be paced."""
    settings = get_service(request, Settings)
    limit = settings.max_json_bytes
    if getattr(model, "as_large_as_a_file", False):
        limit = max(limit, settings.max_upload_bytes)
    body = await read_body(request, limit)

    def parse() -> Any:
        request.scope[_PARSED] = value = (
            {} if optional and not body.strip() else parse_json(body, settings.max_json_depth)
        )
        if model is None or len(body) <= SMALL_JSON_BYTES:
            return value
        try:
            return model.model_validate(value)
        except ValidationError as error:
            raise InvalidFields.of(error, tags=union_tags(value)) from None

    return await _paced(request, len(body), parse)


def body_read(request: Request) -> bytes:
    """What `read_body` gave."""
    body: bytes = request.scope.get(_BODY, b"")
    return body


def json_read(request: Request) -> Any:
    """What `read_json` gave, or None if it gave nothing."""
    return request.scope.get(_PARSED)


def canonical_body(request: Request) -> bytes:
    """The body that has been read. JSON gives the same bytes however it was spaced and ordered."""
    return _canonical(request.scope[_PARSED]) if _PARSED in request.scope else body_read(request)
