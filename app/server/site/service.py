"""The games and the judge, as they are shown outside any session."""

from collections.abc import Mapping
from functools import cache

from app.content import builtin
from app.content.languages import DEFAULT_LANGUAGE, LANGUAGES
from app.contract.games import BotInfo, CompareRequest, Comparison, GameInfo, GamePage, Verdict
from app.engine.errors import NotFound
from app.engine.examples import WithoutExampleValues
from app.engine.game import AnyGame
from app.plugins.files import game_text
from app.server.kit.budget import TimeBudget
from app.server.kit.replies import cut_page
from app.server.packs.service import LanguageCache
from app.server.site.web_files import WebFile, web_files

_MAX_PAIRS_AT_ONCE = 10
"""A larger request waits for slices of the time budget."""


@cache
def _describe(game: AnyGame, language: str) -> GameInfo:
    settings, rules = game.settings_type, game_text(game, language).rules
    is_translated = rules != game_text(game, DEFAULT_LANGUAGE).rules  # English fills any gap
    return GameInfo(
        id=game.id,
        title=game.title,
        rules=" ".join(rules) if is_translated else game.rules,
        rules_language=language if is_translated else DEFAULT_LANGUAGE,
        rules_version=game.rules_version,
        min_players=game.min_players,
        max_players=game.max_players,
        cooperative=game.cooperative,
        lesson_size=game.table_size_for_lessons,
        lesson_options=dict(game.lesson_options),
        languages=list(LANGUAGES),
        bots=[BotInfo(id=bot_id, description=bot.description) for bot_id, bot in game.bots.items()],
        options_schema=game.options_type.model_json_schema(schema_generator=WithoutExampleValues),
        actions_schema=game.action_adapter.json_schema(schema_generator=WithoutExampleValues),
        settings_schema=settings.model_json_schema(schema_generator=WithoutExampleValues) if settings else None,
    )


class SiteService:
    def __init__(self, games: Mapping[str, AnyGame], budget: TimeBudget, languages: LanguageCache) -> None:
        self._games = games
        self._budget = budget
        self._languages = languages

    def page_of_games(self, after: str, limit: int, language: str) -> GamePage:
        ids, following = cut_page([each for each in sorted(self._games) if each > after], limit, str)
        return GamePage(items=[_describe(self._games[each], language) for each in ids], next=following)

    def game(self, game_id: str, language: str) -> GameInfo:
        if game_id not in self._games:
            raise NotFound(
                "There is no such game. The games are {games}.", reason="no_such_game", games=list(self._games)
            )
        return _describe(self._games[game_id], language)

    def web_file(self, name: str) -> WebFile | None:
        return web_files(tuple(self._games.values())).get(name)

    async def compare(self, body: CompareRequest) -> Comparison:
        judge = (await self._languages.load(body.language)).judge
        explanations = builtin.phrases(body.language).topics["likeness"]

        def verdict(pair: list[str]) -> Verdict:
            found = judge.compare(*pair)
            return Verdict(
                same=found.same, sure=found.sure, reason=found.reason, explanation=explanations[found.reason]
            )

        if len(body.pairs) <= _MAX_PAIRS_AT_ONCE:
            return Comparison(verdicts=[verdict(pair) for pair in body.pairs])
        verdicts: list[Verdict] = []
        while len(verdicts) < len(body.pairs):
            # The route takes no key, so all its callers share one turn.
            async with self._budget.slice("judge"):
                verdicts += map(verdict, self._budget.timed(body.pairs[len(verdicts) :]))
        return Comparison(verdicts=verdicts)
