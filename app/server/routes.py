"""Every router, in the order in which they are tried and documented. The busiest come first."""

from fastapi import Depends, FastAPI

from app.contract.matches import MAX_PARALLEL
from app.server.access.routes import OpenRequests
from app.server.lessons.routes import hosting as lesson_hosting
from app.server.lessons.routes import lessons, preparing, pupils
from app.server.lti.routes import choice, grades, launch, registration
from app.server.matches import routes as matches
from app.server.packs import routes as packs
from app.server.privacy import routes as privacy
from app.server.replays import routes as replays
from app.server.results import routes as results
from app.server.sessions.routes import hosting, players, records, sessions, turns
from app.server.site.routes import docs, games, judge, operations, pictures, qr_codes, web
from app.server.webhooks import routes as webhooks

ROUTERS = (
    turns.router,
    sessions.router,
    players.router,
    hosting.router,
    records.router,
    replays.router,
    results.router,
    privacy.router,
    lessons.router,
    preparing.router,
    lesson_hosting.router,
    pupils.router,
    matches.router,
    packs.router,
    webhooks.router,
    games.router,
    judge.router,
    pictures.router,
    operations.router,
    grades.router,
    launch.router,
    choice.router,
    registration.router,
    qr_codes.router,
    web.router,
    docs.router,
)
HELD_OPEN = (matches.router, replays.router)  # their requests wait, or stream for as long as the reader takes


def include_routers(app: FastAPI) -> None:
    a_poll_for_each_lane = [Depends(OpenRequests(MAX_PARALLEL))]
    for router in ROUTERS:
        app.include_router(router, dependencies=a_poll_for_each_lane if router in HELD_OPEN else None)
    app.webhooks.include_router(webhooks.outgoing)
