"""The list of games, and the judge."""

from typing import Annotated, Any

from pydantic import Field

from app.content.languages import DEFAULT_LANGUAGE
from app.contract.common import GivenLanguage, Page
from app.engine.examples import example
from app.engine.judge import Likeness
from app.engine.model import Input, Model
from app.engine.text import Word


class BotInfo(Model):
    """A house bot. Seat one with `bot`."""

    model_config = example(id="random", description="Makes any legal move.")

    id: str
    description: str


class GameInfo(Model):
    """A game that this server referees."""

    model_config = example(
        id="one-word",
        title="One Word",
        rules="One player guesses a word from the others' one-word clues.",
        rules_language="en",
        min_players=3,
        max_players=12,
        cooperative=True,
        languages=["en", "es", "it", "ro"],
        settings_schema=None,
    )

    id: str
    title: str
    rules: str
    """In the language of `Accept-Language`, or in English where the game has no translation."""
    rules_language: str = DEFAULT_LANGUAGE
    """The language that `rules` is in."""
    rules_version: int
    min_players: int
    max_players: int
    cooperative: bool
    lesson_size: int = 5
    """The default `table_size` of a lesson."""
    lesson_options: dict[str, Any] = {}
    """The defaults of a lesson, where they differ from those of a session."""
    languages: list[str]
    bots: list[BotInfo]
    options_schema: dict[str, Any]
    """The JSON Schema of its options, with their defaults."""
    actions_schema: dict[str, Any]
    """The JSON Schema of its actions."""
    settings_schema: dict[str, Any] | None
    """The JSON Schema of a seat's settings, where it has any."""


class GamePage(Page[GameInfo]):
    """The games. Expect new ones."""


class CompareRequest(Input):
    """Pairs of words to compare, as the word game compares clues."""

    model_config = example(pairs=[["mouse", "mice"]])

    language: GivenLanguage = DEFAULT_LANGUAGE
    pairs: list[Annotated[list[Word], Field(min_length=2, max_length=2)]] = Field(max_length=1000)


class Verdict(Model):
    """Whether two words would cancel each other."""

    model_config = example(same=True, sure=True, reason="inflection", explanation="They are forms of one word.")

    same: bool
    sure: bool
    """False where people might well decide otherwise."""
    reason: Likeness
    explanation: str
    """The reason as a sentence, in the language asked for."""


class Comparison(Model):
    """A verdict for each pair, in order."""

    verdicts: list[Verdict]
