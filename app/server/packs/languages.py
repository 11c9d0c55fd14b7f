"""Each language's judge and vocabulary, loaded off the event loop when first needed and shared by all sessions."""

import asyncio
import threading
from collections.abc import Iterable
from functools import cache, partial
from typing import NamedTuple

from app.content import builtin
from app.engine.game import AnyGame
from app.engine.judge import Judge
from app.engine.vocabulary import Vocabulary
from app.judge.language import LanguageJudge
from app.server.kit.single_flight import SingleFlight


class Language(NamedTuple):
    judge: Judge
    vocabulary: Vocabulary


_loading = threading.Lock()


@cache
def _language(code: str) -> Language:
    vocabulary = builtin.vocabulary(code)
    return Language(LanguageJudge(vocabulary), vocabulary)


def load_language(code: str) -> Language:
    with _loading:
        return _language(code)


class LanguageCache:
    def __init__(self, games: Iterable[AnyGame]) -> None:
        self.loaded: dict[str, Language] = {}
        self._games = games
        self._loads: SingleFlight[Language] = SingleFlight()

    async def load(self, code: str) -> Language:
        """Load a language. It is awaited before a session reaches the writer, so no batch waits for a dictionary."""
        if code not in self.loaded:
            self.loaded[code] = await self._loads.run(code, partial(asyncio.to_thread, self._prepare, code))
        return self.loaded[code]

    def _prepare(self, code: str) -> Language:
        language = load_language(code)
        for game in self._games:
            game.prepare(language.vocabulary)
        return language
