"""The QR codes that open the web client."""

import io
from typing import Annotated

import segno
from fastapi import Path, Request, Response

from app.engine.errors import NotFound
from app.server.access.routes import Token
from app.server.access.service import required_token
from app.server.kit.http.addresses import base_url
from app.server.kit.http.routing import json_router
from app.server.kit.http.services import get_service
from app.server.sessions.routes.dependencies import Member
from app.server.sessions.service import Callers, join_url, play_url, read_code
from app.server.site.routes.pictures import SVG

router = json_router("Pictures")


def _qr_code(link: str) -> Response:
    picture = io.BytesIO()
    # A fixed mask: trying all eight would hold up the event loop for longer.
    segno.make(link, error="m", micro=False, mask=2).save(picture, kind="svg", omitsize=True, light="#fff")
    headers = {"Content-Security-Policy": "default-src 'none'"}
    return Response(picture.getvalue(), headers=headers, media_type="image/svg+xml")


@router.get("/join-codes/{code}/qr.svg", response_class=Response, responses=SVG)
async def get_join_qr_code(request: Request, code: Annotated[str, Path(pattern=r"^[A-Za-z0-9-]{1,40}$")]) -> Response:
    """A QR code that opens the web client with this join code filled in.

    It needs no token, so that `<img>` can load it. It is drawn for any code, and so does not tell which exist.
    """
    return _qr_code(f"{base_url(request)}/play#code={read_code(code)}")


@router.get("/sessions/{session_id}/qr.svg", response_class=Response, responses=SVG)
async def get_session_qr_code(request: Request, caller: Member) -> Response:
    """A QR code of the session's `join_url`. For a lesson's, give its `waiting_room_id`.

    It holds the `invite`, so whoever scans it gets in even from an address that is over its rate limits.
    """
    if (link := join_url(caller.session, base_url(request))) is None:
        raise NotFound("This session has no join code.", reason="no_join_code")
    return _qr_code(link)


@router.get("/me/qr.svg", response_class=Response, responses=SVG)
async def get_seat_qr_code(request: Request, token: Token) -> Response:
    """A QR code of the caller's own `play_url`, to carry a seat to a phone. It is as secret as the token."""
    await get_service(request, Callers).newest_seat(token)
    return _qr_code(play_url(base_url(request), required_token(token)))
