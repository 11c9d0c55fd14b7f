"""For a POST that takes no body. A field that was ignored there, such as a rematch's `seed`, would seem to work."""

from fastapi import Depends, Request

from app.engine.model import Input
from app.server.access.routes import Service
from app.server.kit.http.bodies import parse_body, read_body, validated


class _Nothing(Input):
    """No fields."""


async def _refuse_fields(request: Request, runtime: Service) -> None:
    body = await read_body(request, runtime.settings.max_json_bytes)
    if body.strip() and (value := await parse_body(request, body)) is not None:
        validated(_Nothing, value)


NO_BODY = [Depends(_refuse_fields)]
