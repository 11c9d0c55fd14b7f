"""The games."""

from typing import Annotated

from app.contract.games import GameInfo, GamePage
from app.server.kit.http import paging
from app.server.kit.http.routing import json_router
from app.server.kit.http.services import provided
from app.server.site.service import SiteService

router = json_router("Games")
Site = Annotated[SiteService, provided(SiteService)]


@router.get("/games")
async def list_games(site: Site, after: paging.After = "", limit: paging.Limit = paging.DEFAULT_LIMIT) -> GamePage:
    """Every game that this server referees, in the order of their ids."""
    return site.page_of_games(after, limit)


@router.get("/games/{game}")
async def get_game(site: Site, game: str) -> GameInfo:
    """One game: its rules in short, its bots, and the schemas of its options and actions."""
    return site.game(game)
