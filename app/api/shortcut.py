"""Moves go straight to their endpoint: FastAPI's routing and dependencies would add a third to the cost of one."""

from fastapi import Request
from fastapi.routing import APIRoute
from starlette.types import ASGIApp, Receive, Scope, Send


class Shortcut:
    """For a route whose endpoint takes the request alone and gives a response. The gate answers its refusals."""

    def __init__(self, app: ASGIApp, route: APIRoute) -> None:
        self._app = app
        self._route = route

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        route = self._route
        if scope.get("method") in route.methods and (found := route.path_regex.match(scope["path"])):
            scope["route"], scope["path_params"] = route, found.groupdict()
            response = await route.endpoint(Request(scope, receive))
            await response(scope, receive, send)
        else:
            await self._app(scope, receive, send)
