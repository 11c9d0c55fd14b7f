"""The web client's files and formulas, and the QR codes that open it."""

import io
from typing import Annotated, Any

import msgspec
import segno
from fastapi import APIRouter, Request, Response
from fastapi import Path as InPath
from fastapi.responses import RedirectResponse
from pydantic import Field

from app.content.formulas import with_mathml
from app.engine.errors import NotFound
from app.engine.model import Input
from app.engine.text import Prose
from app.server.access.routes import Token
from app.server.access.service import required_token
from app.server.kit.budget import TimeBudget
from app.server.kit.http.addresses import address_of, base_url
from app.server.kit.http.routing import json_router, reply
from app.server.kit.http.services import get_service
from app.server.sessions.routes.dependencies import Member
from app.server.sessions.service import Callers, join_url, play_url, read_code
from app.server.site.service import SiteService

# No `frame-ancestors`: learning platforms frame the page. Trusted Types turn any use of innerHTML into an error.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {"Content-Security-Policy": _POLICY, "Referrer-Policy": "no-referrer", "Cache-Control": "no-cache"}
_MATHML_GROWTH = 15  # about so many bytes for a character of LaTeX
_SVG: dict[int | str, dict[str, Any]] = {
    200: {"content": {"image/svg+xml": {"schema": {"type": "string", "format": "binary"}}}}
}

_pages = APIRouter(include_in_schema=False)
_codes = json_router("Pictures")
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


def _qr_code(link: str) -> Response:
    picture = io.BytesIO()
    # A fixed mask: trying all eight would hold up the event loop for longer.
    segno.make(link, error="m", micro=False, mask=2).save(picture, kind="svg", omitsize=True, light="#fff")
    headers = {"Content-Security-Policy": "default-src 'none'"}
    return Response(picture.getvalue(), headers=headers, media_type="image/svg+xml")


@_codes.get("/join-codes/{code}/qr.svg", response_class=Response, responses=_SVG)
async def get_join_qr_code(request: Request, code: Annotated[str, InPath(pattern=r"^[A-Za-z0-9-]{1,40}$")]) -> Response:
    """A QR code that opens the web client with this join code filled in.

    It needs no token, so that `<img>` can load it. It is drawn for any code, and so does not tell which exist.
    """
    return _qr_code(f"{base_url(request)}/play#code={read_code(code)}")


@_codes.get("/sessions/{session_id}/qr.svg", response_class=Response, responses=_SVG)
async def get_session_qr_code(request: Request, caller: Member) -> Response:
    """A QR code of the session's `join_url`. For a lesson's, give its `waiting_room_id`.

    It holds the `invite`, so whoever scans it gets in even from an address that is over its rate limits.
    """
    if (link := join_url(caller.session, base_url(request))) is None:
        raise NotFound("This session has no join code.", reason="no_join_code")
    return _qr_code(link)


@_codes.get("/me/qr.svg", response_class=Response, responses=_SVG)
async def get_seat_qr_code(request: Request, token: Token) -> Response:
    """A QR code of the caller's own `play_url`, to carry a seat to a phone. It is as secret as the token."""
    await get_service(request, Callers).newest_seat(token)
    return _qr_code(play_url(base_url(request), required_token(token)))


router = APIRouter()
router.include_router(_codes)
router.include_router(_formulas)
router.include_router(_pages)
