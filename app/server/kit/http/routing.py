"""Routers whose routes take and give JSON."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel

from app.engine.model import Input
from app.server.kit.http.bodies import body_read, parse_body, read_body, read_json
from app.server.kit.http.languages import declare_noted_language
from app.server.kit.http.services import get_service
from app.server.kit.replies import to_json
from app.server.kit.validation import validated
from app.settings import Settings

_JSON = (b"content-type", b"application/json")


class _ParsedRequest(Request):
    """A request whose body has been read already. FastAPI does not validate a model a second time."""

    parsed: Any

    async def body(self) -> bytes:
        return body_read(self)

    async def json(self) -> Any:
        return self.parsed


class _JsonRoute(APIRoute):
    """Reads a declared body by our own rules before FastAPI does, and as JSON whatever type `curl -d` gave it.

    It also declares the language of a reply that was translated.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        model: Any = self.body_field and self.body_field.field_info.annotation

        async def handle_json(request: Request) -> Response:
            if self.body_field is not None:
                scope = request.scope
                scope["headers"] = [*(header for header in scope["headers"] if header[0] != _JSON[0]), _JSON]
                request = _ParsedRequest(scope, request.receive)
                request.parsed = await read_json(request, model, optional=not self.body_field.field_info.is_required())
            return declare_noted_language(request, await handle(request))

        return handle_json


def json_router(tag: str, prefix: str = "/v1") -> APIRouter:
    """Make a router whose operation ids are the names of its functions."""
    return APIRouter(prefix=prefix, tags=[tag], route_class=_JsonRoute, generate_unique_id_function=lambda r: r.name)


def reply(body: BaseModel | bytes | None, status: int = 200) -> Response:
    return Response(to_json(body) if isinstance(body, BaseModel) else body, status, media_type="application/json")


class _Nothing(Input):
    """No fields."""


async def _refuse_fields(request: Request) -> None:
    body = await read_body(request, get_service(request, Settings).max_json_bytes)
    if body.strip() and (value := await parse_body(request, body)) is not None:
        validated(_Nothing, value)


NO_BODY = [Depends(_refuse_fields)]
"""For a POST that takes no body. A field that was ignored there, such as a rematch's `seed`, would seem to work."""
