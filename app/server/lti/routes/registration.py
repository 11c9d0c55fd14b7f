"""LTI 1.3: our keys and Dynamic Registration. The launch, the choice and the grades have files of their own."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from app.server.access.routes import Service
from app.server.kit.http.links import base_url
from app.server.lti import registration, signing
from app.server.lti.routes import choice as lti_choice
from app.server.lti.routes import grades as lti_grades
from app.server.lti.routes import launch as lti_launch
from app.server.lti.routes.pages import page, page_router

_pages = page_router()


@_pages.get("/jwks")
async def get_key_set(runtime: Service) -> Response:
    return JSONResponse(await signing.key_set(runtime))


@_pages.get("/register/{invitation}")
async def register(request: Request, runtime: Service, invitation: str) -> Response:
    given = request.query_params
    details = await registration.register_dynamically(
        runtime, base_url(request), invitation, given.get("openid_configuration"), given.get("registration_token")
    )
    return page(request, "registered", details=details)


router = APIRouter()
for _each in (lti_grades.router, lti_launch.router, lti_choice.router, _pages):
    router.include_router(_each)
