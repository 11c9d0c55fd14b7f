"""The web client's files and formulas."""

import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import Field

from app.content.formulas import with_mathml
from app.engine.errors import NotFound
from app.engine.model import Input
from app.engine.text import Prose
from app.server.kit.budget import TimeBudget
from app.server.kit.http.addresses import address_of
from app.server.kit.http.routing import json_router, reply
from app.server.kit.http.services import get_service
from app.server.site.service import SiteService

# No `frame-ancestors`: learning platforms frame the page. Trusted Types turn any use of innerHTML into an error.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {"Content-Security-Policy": _POLICY, "Referrer-Policy": "no-referrer", "Cache-Control": "no-cache"}
_MATHML_GROWTH = 15  # about so many bytes for a character of LaTeX

_pages = APIRouter(include_in_schema=False)
_formulas = json_router("Pictures", "/play")


def _serve(request: Request, name: str) -> Response:
    if (file := get_service(request, SiteService).web_file(name)) is None:
        raise NotFound("There is no such file. The web client is at /play.", reason="no_such_web_file")
    headers = {**_HEADERS, "ETag": file.etag}
    if file.etag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(file.content, headers=headers, media_type=file.media_type)


def _to_page(request: Request, relative: str) -> Response:
    """Relative, so that it holds behind a proxy that adds a prefix."""
    return RedirectResponse(f"{relative}?{request.url.query}" if request.url.query else relative)


@_pages.api_route("/", methods=["GET", "HEAD"])
async def get_root(request: Request) -> Response:
    return _to_page(request, "play")


@_pages.api_route("/play", methods=["GET", "HEAD"])
async def get_page(request: Request) -> Response:
    return _serve(request, "index.html")


@_pages.get("/play/{name:path}")
async def get_page_file(request: Request, name: str) -> Response:
    if name in ("", "index.html"):
        return _to_page(request, "../play")
    return _serve(request, name)


class _Texts(Input):
    texts: list[Prose] = Field(max_length=40)


@_formulas.post("/formulas", include_in_schema=False)
async def convert_formulas(request: Request, body: _Texts) -> Response:
    """Each text, with its formulas as MathML. It is the page's own, and no part of the API."""

    def convert() -> bytes:
        return msgspec.json.encode([with_mathml(text) for text in body.texts])

    size = _MATHML_GROWTH * sum(map(len, body.texts))
    return reply(await get_service(request, TimeBudget).run(address_of(request.scope), convert, size=size))


router = APIRouter()
router.include_router(_formulas)
router.include_router(_pages)
