"""Health, readiness and metrics."""

from hmac import compare_digest

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from app.engine.errors import Unauthenticated, Unavailable
from app.server.access.routes import bearer_token
from app.server.access.service import AccessService
from app.server.kit.http.routing import reply
from app.server.kit.http.services import get_service
from app.server.kit.metrics import Metrics
from app.server.site.readiness import Readiness
from app.settings import Settings

router = APIRouter(include_in_schema=False)
_OK = b'{"status":"ok"}'


@router.api_route("/healthz", methods=["GET", "HEAD"])
async def get_health() -> Response:
    """Say that the process answers. It asks nothing of the database, whose outage a restart would not mend."""
    return reply(_OK)


@router.api_route("/readyz", methods=["GET", "HEAD"])
async def get_readiness(request: Request) -> Response:
    """Say whether moves can be stored, and this process is not on its way out."""
    if request.app.state.stopping:
        raise Unavailable("This server is shutting down. Use another.", reason="draining")
    await get_service(request, Readiness).check()
    return reply(_OK)


@router.get("/metrics")
async def get_metrics(request: Request) -> Response:
    settings = get_service(request, Settings)
    if (secret := settings.metrics_token) is not None:
        if not compare_digest((bearer_token(request) or "").encode(), secret.get_secret_value().encode()):
            raise Unauthenticated(
                "Send the value of PARLOUR_METRICS_TOKEN as `Authorization: Bearer TOKEN`.",
                reason="metrics_token_required",
            )
    elif settings.needs_key:
        await get_service(request, AccessService).require_key(bearer_token(request))
    return Response(await get_service(request, Metrics).exposition(), media_type=CONTENT_TYPE_PLAIN_0_0_4)
