"""A bypass of FastAPI's routing for moves and turns, since its layers would add a third to a move's cost."""

from collections.abc import Sequence

from fastapi import Request, Response
from fastapi.routing import APIRoute
from starlette.types import ASGIApp, Receive, Scope, Send


class FastRoutes:
    """Middleware that calls endpoints which take the request alone. `RequestMiddleware` answers their refusals."""

    def __init__(self, app: ASGIApp, routes: Sequence[APIRoute]) -> None:
        self._app = app
        self._routes = routes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        for route in self._routes:
            if scope.get("method") in (route.methods or ()) and (found := route.path_regex.match(scope["path"])):
                scope["route"], scope["path_params"] = route, found.groupdict()
                response: Response = await route.endpoint(Request(scope, receive))
                return await response(scope, receive, send)
        return await self._app(scope, receive, send)
