"""The games."""

from functools import cache

from app.content.languages import LANGUAGES
from app.contract.games import BotInfo, GameInfo, GamePage
from app.engine.errors import NotFound
from app.engine.game import AnyGame
from app.server.access.routes import Service
from app.server.kit.http import paging
from app.server.kit.http.bodies import json_router

router = json_router("Games")


@cache
def _describe(game: AnyGame) -> GameInfo:
    return GameInfo(
        id=game.id,
        title=game.title,
        rules=game.rules,
        rules_version=game.rules_version,
        min_players=game.min_players,
        max_players=game.max_players,
        cooperative=game.cooperative,
        languages=list(LANGUAGES),
        bots=[BotInfo(id=bot_id, description=bot.description) for bot_id, bot in game.bots.items()],
        options_schema=game.options_type.model_json_schema(),
        actions_schema=game.action_adapter.json_schema(),
        settings_schema=game.settings_type.model_json_schema() if game.settings_type else None,
    )


@router.get("/games")
async def list_games(
    runtime: Service, after: paging.After = "", limit: paging.Limit = paging.DEFAULT_LIMIT
) -> GamePage:
    """Every game that this server referees, in the order of their ids."""
    ids, following = paging.cut([each for each in sorted(runtime.games) if each > after], limit, str)
    return GamePage(items=[_describe(runtime.games[each]) for each in ids], next=following)


@router.get("/games/{game}")
async def get_game(runtime: Service, game: str) -> GameInfo:
    """One game: its rules in short, its bots, and the schemas of its options and actions."""
    if game not in runtime.games:
        raise NotFound(f"There is no such game. The games are {', '.join(runtime.games)}.")
    return _describe(runtime.games[game])
