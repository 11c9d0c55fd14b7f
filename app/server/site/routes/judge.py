"""The judge, on its own."""

from typing import Annotated

from app.contract.games import CompareRequest, Comparison
from app.server.kit.http.routing import json_router
from app.server.kit.http.services import provided
from app.server.site.service import SiteService

router = json_router("Judge")
Site = Annotated[SiteService, provided(SiteService)]


@router.post("/judge/compare")
async def compare_words(site: Site, body: CompareRequest) -> Comparison:
    """Would these words cancel each other as clues?"""
    return await site.compare(body)
