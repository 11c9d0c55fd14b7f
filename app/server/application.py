"""The ASGI application: its routes, its middleware and its OpenAPI document."""

import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from app import __version__
from app.engine.game import AnyGame
from app.games.registry import installed
from app.server.access.rates import RateLimiter
from app.server.kit.clock import Clock
from app.server.kit.http.fast_routes import FastRoutes
from app.server.kit.http.head import HeadMiddleware
from app.server.kit.http.headers import header
from app.server.kit.http.middleware import RequestMiddleware
from app.server.kit.http.problems import answer_with_problems
from app.server.kit.metrics import Metrics
from app.server.main import running_services
from app.server.routes import include_routers
from app.server.sessions.routes.dependencies import prove
from app.server.sessions.routes.turns import FAST_ROUTES
from app.server.sessions.storage.cache import SessionCache
from app.server.site.openapi.document import DESCRIPTION, build_document
from app.settings import Settings


class _Application(FastAPI):
    """FastAPI with our middleware in front of all of its own layers, so that `FastRoutes` can pass those by."""

    front: ASGIApp
    cors: ASGIApp
    services: dict[type, Any]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["app"] = self
        # CORS would add only `Vary` to a POST with no origin, whose reply nothing caches, and costs 1% of a move.
        skips_cors = scope.get("method") == "POST" and header(scope, b"origin") is None
        await (self.front if skips_cors else self.cors)(scope, receive, send)

    async def framework(self, scope: Scope, receive: Receive, send: Send) -> None:
        await super().__call__(scope, receive, send)


def _installed_games() -> Sequence[AnyGame]:
    """Return the built-in games and the plug-ins, and log each plug-in that did not load."""
    for failure in installed().failures:
        logging.getLogger("parlour.games").error("%s", failure)
    return installed().games


def create_app(
    settings: Settings | None = None,
    *,
    games: Sequence[AnyGame] | None = None,
    clock: Clock | None = None,
    metrics_folder: Path | None = None,
) -> FastAPI:
    """Build the application. Its database must have been migrated, and is first opened when it starts."""
    settings = settings or Settings()
    games = _installed_games() if games is None else games
    clock, metrics = clock or Clock(), Metrics(metrics_folder)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with running_services(settings, games, clock, metrics) as app.services:
            app.state.end_streams = app.services[SessionCache].rooms.close
            yield

    app = _Application(
        title="Parlour",
        version=__version__,
        description=DESCRIPTION,
        license_info={"name": "MIT", "identifier": "MIT"},
        lifespan=lifespan,
        openapi_url=None,
        redirect_slashes=False,
    )
    app.state.stopping = False
    include_routers(app)
    answer_with_problems(app)
    rates = RateLimiter(settings, clock, prove) if settings.rate_limits == "on" else None
    routes = HeadMiddleware(FastRoutes(app.framework, FAST_ROUTES))
    app.front = RequestMiddleware(routes, settings, metrics, rates)
    app.cors = CORSMiddleware(  # no cookie is ever a credential for the API, so any origin is safe by default
        app.front,
        allow_origins=[origin.strip() for origin in settings.cors_origins.split(",")],
        allow_methods=["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"],
        allow_headers=["*"],
        expose_headers=["Retry-After", "Content-Disposition", "X-Request-Id"],
        max_age=7200,
    )
    app.openapi = cache(lambda: build_document(app, games))  # type: ignore[method-assign]
    return app
