"""The games."""

from typing import Annotated

from fastapi import Request

from app.contract.games import GameInfo, GamePage
from app.server.kit.http import paging
from app.server.kit.http.languages import reply_translator
from app.server.kit.http.routing import json_router
from app.server.kit.http.services import provided
from app.server.site.service import SiteService

router = json_router("Games")
Site = Annotated[SiteService, provided(SiteService)]


@router.get("/games")
async def list_games(
    request: Request, site: Site, after: paging.After = "", limit: paging.Limit = paging.DEFAULT_LIMIT
) -> GamePage:
    """Every game that this server referees, in the order of their ids."""
    return site.page_of_games(after, limit, reply_translator(request).language)


@router.get("/games/{game}")
async def get_game(request: Request, site: Site, game: str) -> GameInfo:
    """One game: its rules in short, its bots, and the schemas of its options and actions."""
    return site.game(game, reply_translator(request).language)
