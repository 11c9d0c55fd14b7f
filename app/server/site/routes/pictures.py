"""Pictures of the built-in objects and the Spanish cards. They need no token, so that `<img>` can load them."""

from typing import Any

from fastapi import Response

from app.content import pictures
from app.server.kit.http.routing import json_router
from app.server.kit.http.uploads import BYTES
from app.server.packs.service import no_such_picture

router = json_router("Pictures", "/v1/pictures")
SVG: dict[int | str, dict[str, Any]] = {200: {"content": {"image/svg+xml": {"schema": BYTES}}}}
_HEADERS = {"Cache-Control": "public, max-age=86400", "Content-Security-Policy": "default-src 'none'"}


def _picture(svg: bytes | None) -> Response:
    if svg is None:
        raise no_such_picture()
    return Response(svg, headers=_HEADERS, media_type="image/svg+xml")


@router.get("/objects/{name}.svg", response_class=Response, responses=SVG)
async def get_object_picture(name: str) -> Response:
    """A built-in object with its traits."""
    return _picture(pictures.object_svg(name))


@router.get("/cards/{name}.svg", response_class=Response, responses=SVG)
async def get_card_picture(name: str) -> Response:
    """A card's face, such as `oros-1`."""
    return _picture(pictures.card_svg(name))
