"""The routes of our keys and of Dynamic Registration."""

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from app.server.kit.http.addresses import base_url
from app.server.kit.http.services import get_service
from app.server.lti.registration import Registrar
from app.server.lti.routes.pages import page, page_router
from app.server.lti.signing import MessageSigner

router = page_router()


@router.get("/jwks")
async def get_key_set(request: Request) -> Response:
    return JSONResponse(await get_service(request, MessageSigner).key_set())


@router.get("/register/{invitation}")
async def register(request: Request, invitation: str) -> Response:
    given = request.query_params
    details = await get_service(request, Registrar).register_dynamically(
        base_url(request), invitation, given.get("openid_configuration"), given.get("registration_token")
    )
    return page(request, "registered", details=details)
