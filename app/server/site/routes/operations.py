"""Health, readiness and metrics."""

from hmac import compare_digest

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from app.engine.errors import Unauthenticated, Unavailable
from app.server.access import routes as auth
from app.server.access.routes import Service
from app.server.kit.http.bodies import reply
from app.server.site.readiness import Readiness

router = APIRouter(include_in_schema=False)
_OK = b'{"status":"ok"}'


@router.api_route("/healthz", methods=["GET", "HEAD"])
async def get_health() -> Response:
    """The process answers. It asks nothing of the database, whose outage a restart would not mend."""
    return reply(_OK)


@router.api_route("/readyz", methods=["GET", "HEAD"])
async def get_readiness(request: Request, runtime: Service) -> Response:
    """Moves can be stored, and this process is not on its way out."""
    state = request.app.state
    if state.stopping:
        raise Unavailable("This server is shutting down. Use another.")
    if not hasattr(state, "readiness"):
        state.readiness = Readiness(runtime.database, runtime.fast_store)
    await state.readiness.check()
    return reply(_OK)


@router.get("/metrics")
async def get_metrics(request: Request, runtime: Service) -> Response:
    if (secret := runtime.settings.metrics_token) is not None:
        if not compare_digest((auth.bearer_token(request) or "").encode(), secret.get_secret_value().encode()):
            raise Unauthenticated("Send the value of PARLOUR_METRICS_TOKEN as `Authorization: Bearer TOKEN`.")
    elif runtime.settings.needs_key:
        await auth.creator(runtime, auth.bearer_token(request))
    return Response(await request.app.state.metrics.exposition(runtime), media_type=CONTENT_TYPE_PLAIN_0_0_4)
