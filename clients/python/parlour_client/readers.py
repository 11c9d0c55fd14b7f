"""The seam between the client's logic and the types of its replies.

The logic is generic. `parlour_client` runs it with records, and the server's `app.client` with its pydantic models.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, TypeVar

from parlour_client import replies
from parlour_client.records import read


class _HasPlayerId(Protocol):
    @property
    def player_id(self) -> str | None: ...


class AnyTurn(Protocol):
    """What the logic reads of a turn."""

    @property
    def session_id(self) -> str: ...
    @property
    def status(self) -> str: ...
    @property
    def version(self) -> int: ...
    @property
    def cursor(self) -> str: ...
    @property
    def phase(self) -> str | None: ...
    @property
    def step(self) -> str | None: ...
    @property
    def you(self) -> _HasPlayerId: ...
    @property
    def actions(self) -> Sequence[str]: ...
    @property
    def rematch(self) -> str | None: ...
    @property
    def over(self) -> bool: ...


class AnyMatch(Protocol):
    """What the logic reads of a match."""

    @property
    def status(self) -> str: ...
    @property
    def games_done(self) -> int: ...


TurnT = TypeVar("TurnT", bound=AnyTurn)
ScoresT = TypeVar("ScoresT")
SessionT = TypeVar("SessionT")
EventT = TypeVar("EventT")
JoinPreviewT = TypeVar("JoinPreviewT")


@dataclass(frozen=True)
class Readers:
    """For each reply that callers get, a function of its JSON. It raises `BadReply` for anything else."""

    turn: Callable[[Any], Any]
    scores: Callable[[Any], Any]
    session: Callable[[Any], Any]
    event: Callable[[Any], Any]
    join_preview: Callable[[Any], Any]
    match: Callable[[Any], Any]
    standings: Callable[[Any], Any]


RECORDS = Readers(
    turn=replies.read_turn,
    scores=partial(read, replies.Scores),
    session=partial(read, replies.Session),
    event=partial(read, replies.Event),
    join_preview=partial(read, replies.JoinPreview),
    match=partial(read, replies.MatchDescription),
    standings=partial(read, replies.MatchStandings),
)
