"""Health, readiness and metrics."""

import asyncio
from hmac import compare_digest

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from app.api import auth
from app.api.auth import Service
from app.api.bodies import reply
from app.engine.errors import Unauthenticated, Unavailable

router = APIRouter(include_in_schema=False)
_OK = b'{"status":"ok"}'
_READY_SECONDS = 2


@router.api_route("/healthz", methods=["GET", "HEAD"])
async def get_health() -> Response:
    """The process answers. It asks nothing of the database, whose outage a restart would not mend."""
    return reply(_OK)


@router.api_route("/readyz", methods=["GET", "HEAD"])
async def get_readiness(request: Request, runtime: Service) -> Response:
    """The database answers, and this process is not on its way out."""
    if request.app.state.stopping:
        raise Unavailable("This server is shutting down. Use another.")
    try:
        # Shielded: cancelling a query would disturb the connection that moves share.
        asking = asyncio.ensure_future(runtime.lane.versions([""]))
        asking.add_done_callback(lambda done: done.cancelled() or done.exception())
        await asyncio.wait_for(asyncio.shield(asking), _READY_SECONDS)
    except TimeoutError:
        raise Unavailable("The database does not answer.") from None
    return reply(_OK)


@router.get("/metrics")
async def get_metrics(request: Request, runtime: Service) -> Response:
    if (secret := runtime.settings.metrics_token) is not None:
        if not compare_digest((auth.bearer_token(request) or "").encode(), secret.get_secret_value().encode()):
            raise Unauthenticated("Send the value of PARLOUR_METRICS_TOKEN as `Authorization: Bearer TOKEN`.")
    elif runtime.settings.needs_key:
        await auth.creator(runtime, auth.bearer_token(request))
    return Response(await request.app.state.metrics.exposition(runtime), media_type=CONTENT_TYPE_PLAIN_0_0_4)
