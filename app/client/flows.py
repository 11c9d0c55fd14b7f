"""The flows of `parlour_client`, with the contract's models for replies."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic

from app.client.reading import MODELS, Turn
from app.contract.sessions import Session
from app.engine.shapes import Action
from parlour_client import flows
from parlour_client.actions import action_json
from parlour_client.flows import DEFAULT_URL, POLL_SECONDS, RETRIES, TIMEOUT, Caller, SeatT

__all__ = [
    "DEFAULT_URL",
    "POLL_SECONDS",
    "RETRIES",
    "TIMEOUT",
    "Agent",
    "Caller",
    "Move",
    "NewSession",
    "Server",
    "action_json",
]

Move = Action | Mapping[str, Any]
Agent = Callable[[Turn], Move | None]
"""A function from a turn to an action. None means: not now, ask again when the turn has changed."""


@dataclass(frozen=True)
class NewSession(Generic[SeatT]):
    """A session that was just created, with its host's seat and those of its players that are not house bots."""

    session: Session
    host: SeatT
    seats: list[SeatT]


class Server(flows.Server):
    readers = MODELS
