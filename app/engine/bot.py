"""A house bot: a function of its own seat's turn. It is given no state, seed or answer key."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from app.engine.model import Model
from app.engine.random import Stream
from app.engine.seats import PlayerId
from app.engine.shapes import Action
from app.engine.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class BotTurn:
    """All that a house bot is given when it must move."""

    player_id: PlayerId
    actions: tuple[str, ...]
    view: Model
    random: Stream
    """Fresh for each step, and the same whenever that step is played again."""
    vocabulary: Vocabulary
    """The language's general knowledge, the same for every session."""
    memory: dict[str, Any]
    """JSON values that the bot keeps between its moves. It replaces entries, and they are stored."""
    packs: tuple[Any, ...] = ()
    """The packs that the game's `bot_packs` names. Each is whole, even where the table was dealt a share of it."""


@dataclass(frozen=True, slots=True)
class Bot:
    """A house bot: a description for users, and a function from its turn to an action."""

    description: str
    play: Callable[[BotTurn], Action]


def default_bot(bot_ids: Collection[str]) -> str:
    """Choose the bot for a seat where nobody has named one: `skilled`, or else the game's first. There must be one."""
    return "skilled" if "skilled" in bot_ids else next(iter(bot_ids))
