"""Matches: create one, play an agent's turns in all its games, and read the standings."""

import json
import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar
from urllib.parse import quote

from parlour_client import envelopes
from parlour_client.actions import Move, action_json
from parlour_client.blocking import BaseClient
from parlour_client.errors import AgentError, ApiError
from parlour_client.flows import POLL_SECONDS
from parlour_client.readers import RECORDS, AnyMatch, Readers, TurnT
from parlour_client.records import read
from parlour_client.replies import MatchDescription, MatchStandings, Turn

AgentT = TypeVar("AgentT")
DescriptionT = TypeVar("DescriptionT", bound=AnyMatch)
StandingsT = TypeVar("StandingsT")

log = logging.getLogger("parlour.client")
_PROGRESS_SECONDS = 0.2
_GAMES_A_PAGE = 20
_TOO_LATE = ("step_closed", "game_over", "paused")


class OutOfTime(AgentError):
    """Raised by an agent that has been stopped at the move limit. The server then counts a timeout."""


class NotAnAction(AgentError):
    """What an agent returned cannot be sent. The server counts an invalid move."""


class Fault(NamedTuple):
    """A turn that an agent did not manage. The default move is made in its place."""

    agent: str
    game_number: int
    phase: str | None
    what: str

    def __str__(self) -> str:
        return f"{self.agent}, in game {self.game_number} ({self.phase}): {self.what}"


def sendable(action: object) -> dict[str, Any]:
    """What an agent returned, as the JSON of an action."""
    try:
        fields = action_json(action)
        json.dumps(fields, allow_nan=False, ensure_ascii=False).encode()
    except (AgentError, TypeError, ValueError, RecursionError):
        raise NotAnAction(f"returned {action!r:.80}, and an action is a model or JSON with a `type`") from None
    return fields


def _warn(fault: Fault) -> None:
    log.warning("%s", fault)


def _path(match_id: str) -> str:
    return f"/v1/matches/{quote(match_id, safe='')}"


class BaseMatchAgent(Generic[TurnT]):
    """An agent's place in a match, whatever the type of its turns."""

    _readers: ClassVar[Readers]

    def __init__(self, client: BaseClient[Any, Any, Any], match_id: str, token: str, name: str = "agent") -> None:
        self._client = client
        self.match_id = match_id
        self.token = token
        self.name = name

    def play(
        self,
        agent: Callable[[TurnT], Move | None],
        *,
        lane: int | None = None,
        on_fault: Callable[[Fault], object] = _warn,
    ) -> None:
        """Ask the agent for each of its moves, until the match is over or it has forfeited.

        A crash or a refused move costs that move alone. In a `parallel` match, each worker plays one `lane`.
        """
        params, beaten = {"wait": POLL_SECONDS, "lane": lane}, set[tuple[str, str]]()
        while True:
            reply = self._request("GET", f"{_path(self.match_id)}/turns", params=params, wait=POLL_SECONDS)
            if reply["status"] == "finished" or reply["forfeited"]:
                return
            if not reply["items"]:
                continue
            # The others will come again, as they stand once this one has been answered.
            number, turn = reply["items"][0]["game_number"], self._readers.turn(reply["items"][0]["turn"])
            what, then = self._try(agent, turn, beaten)
            if what:
                on_fault(Fault(self.name, number, turn.phase, what))
            if then:
                with suppress(_Missed):
                    then(turn)

    def _try(
        self, agent: Callable[[TurnT], Move | None], turn: TurnT, beaten: set[tuple[str, str]]
    ) -> tuple[str | None, Callable[[TurnT], None] | None]:
        """Gives what went wrong, if anything did, and how to get past this turn."""
        try:
            action = sendable(agent(turn))
        except OutOfTime as error:
            return str(error), self._sit_out
        except NotAnAction as error:
            with suppress(ApiError, _Missed):
                self._submit(turn, None)  # to have it counted
            return str(error), self._skip
        except Exception as error:
            return str(error) if isinstance(error, AgentError) else f"crashed with {error!r:.200}", self._skip
        try:
            self._submit(turn, action)
        except _Missed:
            return "answered after the turn had closed", None
        except ApiError as error:
            if error.status not in (409, 413, 422):
                raise
            seen = (turn.session_id, turn.cursor)
            if error.status == 409 and error.code != "not_your_move" and seen not in beaten:
                beaten.add(seen)  # another player may have been quicker, and then the turn has changed
                return None, None
            return f"played {json.dumps(action, ensure_ascii=False):.80}, which was refused: {error.detail}", self._skip
        return None, None

    def _request(self, method: str, path: str, **given: Any) -> Any:
        return self._client.request(method, path, token=self.token, **given)

    def _in_game(self, method: str, path: str, **given: Any) -> Any:
        try:
            return self._request(method, path, **given)
        except ApiError as error:
            if error.code in _TOO_LATE or error.status in (401, 404):  # or the host has deleted it, or kicked us
                raise _Missed from error
            raise

    def _submit(self, turn: TurnT, action: object) -> None:
        self._in_game("POST", f"/v1/sessions/{turn.session_id}/submissions", json={"step": turn.step, "action": action})

    def _skip(self, turn: TurnT) -> None:
        self._in_game("POST", f"{_path(self.match_id)}/skips", json={"session_id": turn.session_id, "step": turn.step})

    def _sit_out(self, turn: TurnT) -> None:
        now = turn
        while now.step == turn.step and now.actions:
            params = {"after": now.cursor, "wait": POLL_SECONDS}
            now = self._readers.turn(
                self._in_game("GET", f"/v1/sessions/{turn.session_id}/turn", params=params, wait=POLL_SECONDS)
            )


class _Missed(Exception):
    """The turn is no longer there to be answered."""


class BaseMatch(Generic[AgentT, DescriptionT, StandingsT]):
    """A match, whatever the types of its replies."""

    _readers: ClassVar[Readers]
    _agent_type: Callable[..., AgentT]

    def __init__(self, client: BaseClient[Any, Any, Any], match_id: str, token: str | None = None) -> None:
        self._client = client
        self.id = match_id
        self.token = token
        self.agents: list[AgentT] = []

    @classmethod
    def create(
        cls,
        client: BaseClient[Any, Any, Any],
        game: str,
        players: Iterable[Mapping[str, Any]],
        games: int,
        **fields: Any,
    ) -> Self:
        """A player is `{"bot": "skilled"}` or, for an agent, `{"name": "Mine"}`. `fields` are the request's."""
        body = {"game": game, "games": games, "players": [dict(each) for each in players], **fields}
        made = read(envelopes.MatchCreated, client.request("POST", "/v1/matches", json=body))
        match = cls(client, cls._readers.match(made.match).id, made.match_token)
        match.agents = [match._agent_type(client, match.id, each.token, each.name) for each in made.agents]
        return match

    def describe(self) -> DescriptionT:
        match: DescriptionT = self._readers.match(self._client.request("GET", _path(self.id), token=self.token))
        return match

    def progress(self) -> Iterator[DescriptionT]:
        """The match a few times a second, up to its end."""
        while (match := self.describe()).status != "finished":
            yield match
            time.sleep(_PROGRESS_SECONDS)
        yield match

    def standings(self) -> StandingsT:
        """Over the games that are done."""
        reply = self._client.request("GET", f"{_path(self.id)}/standings", token=self.token)
        standings: StandingsT = self._readers.standings(reply)
        return standings

    def wait(self) -> StandingsT:
        """The final standings."""
        for _ in self.progress():
            pass
        return self.standings()

    def export(self, *, views: bool = False) -> Iterator[bytes]:
        """Every move as JSON Lines, in chunks of whole games. A chunk that is cut off is asked for again."""
        for after in range(0, self.describe().games_done, _GAMES_A_PAGE):
            params = {"after": after, "limit": _GAMES_A_PAGE, "views": views}
            yield self._client.send("GET", f"{_path(self.id)}/moves", token=self.token, params=params).content

    def delete(self) -> None:
        self._client.request("DELETE", _path(self.id), token=self.token)


class MatchAgent(BaseMatchAgent[Turn]):
    """An outside agent's place in a match. The match's id and the agent's token are all that it needs."""

    _readers = RECORDS


class Match(BaseMatch[MatchAgent, MatchDescription, MatchStandings]):
    """A match, for its owner. Without `token`, the client's key is sent."""

    _readers = RECORDS
    _agent_type = MatchAgent
