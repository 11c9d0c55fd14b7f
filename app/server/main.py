"""The one place that wires the HTTP layer together."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path

from fastapi import Depends, FastAPI
from starlette.types import ASGIApp, Receive, Scope, Send

from app import __version__
from app.contract.matches import MAX_PARALLEL
from app.engine.game import AnyGame
from app.games.registry import GAMES
from app.server import chores as classroom_chores
from app.server.kit.clock import Clock
from app.server.kit.http.cors import Cors
from app.server.kit.http.fast_routes import FastRoutes
from app.server.kit.http.head import HeadMiddleware
from app.server.kit.http.middleware import RequestMiddleware
from app.server.kit.http.problems import answer_with_problems
from app.server.kit.metrics import SHARE_SECONDS, Metrics
from app.server.lti import purge as lti_chores
from app.server.lti.routes import registration as lti
from app.server.matches import routes as matches
from app.server.matches import scheduling as match_chores
from app.server.packs import pack_routes as packs
from app.server.packs import routes as imports
from app.server.privacy import retention
from app.server.privacy import routes as erasure
from app.server.replays import routes as replays
from app.server.results import routes as results
from app.server.runtime import Runtime
from app.server.sessions.listening.waiting import OpenRequests, watch_revocations
from app.server.sessions.routes import hosting, players, records, sessions, turns
from app.server.site.openapi.document import DESCRIPTION, build_document
from app.server.site.routes import docs, games, judge, operations, pictures, web
from app.server.webhooks import routes as webhooks
from app.settings import Settings

# Routes are tried in this order, so the busiest come first.
ROUTERS = (
    turns.router,
    sessions.router,
    players.router,
    hosting.router,
    records.router,
    replays.router,
    results.router,
    erasure.router,
    matches.router,
    imports.router,
    packs.router,
    webhooks.router,
    games.router,
    judge.router,
    pictures.router,
    operations.router,
    lti.router,
    web.router,
    docs.router,
)
HELD_OPEN = (matches.router, replays.router)  # their requests wait, or stream for as long as the reader takes
CHORES = (watch_revocations, match_chores.start, retention.start, classroom_chores.start, lti_chores.start)


class _Application(FastAPI):
    """FastAPI with our own layers in front of all of its own, so that the shortcut can pass those by."""

    front: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["app"] = self
        await self.front(scope, receive, send)

    async def framework(self, scope: Scope, receive: Receive, send: Send) -> None:
        await super().__call__(scope, receive, send)


def create_app(
    settings: Settings | None = None,
    *,
    games: Sequence[AnyGame] = GAMES,
    clock: Clock | None = None,
    metrics_folder: Path | None = None,
) -> FastAPI:
    """The application. Its database must have been migrated."""
    settings = settings or Settings()
    clock, metrics = clock or Clock(), Metrics(metrics_folder)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        app.state.runtime = runtime = Runtime(settings, games, clock)
        async with runtime.running():
            for start in CHORES:
                start(runtime)
            if metrics_folder is not None:
                runtime.repeat(SHARE_SECONDS, lambda: metrics.share(runtime))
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
    app.state.metrics, app.state.stopping = metrics, False
    a_poll_for_each_lane = [Depends(OpenRequests(MAX_PARALLEL))]
    for router in ROUTERS:
        app.include_router(router, dependencies=a_poll_for_each_lane if router in HELD_OPEN else None)
    app.webhooks.include_router(webhooks.outgoing)
    answer_with_problems(app)
    routes = HeadMiddleware(FastRoutes(app.framework, turns.DIRECT))
    app.front = Cors(RequestMiddleware(routes, settings, clock, metrics), settings.cors_origins)
    app.openapi = cache(lambda: build_document(app, games))  # type: ignore[method-assign]
    return app
