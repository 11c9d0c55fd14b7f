"""Matches: create one, play an agent's turns in all its games, and read the standings."""

import json
import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from hashlib import sha256
from typing import Any, ClassVar, Generic, Literal, NamedTuple, Self, TypeVar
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
    """Raised by an agent that has been stopped at the move limit. It is counted as a timeout."""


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


class _Failure(NamedTuple):
    kind: Literal["refused", "crash", "timeout", "missed"]
    what: str
    refusal: str = ""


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
        agent: Callable[..., Move | None],
        *,
        lane: int | None = None,
        on_fault: Callable[[Fault], object] = _warn,
        text: bool = True,
        tries: int = 1,
    ) -> None:
        """Ask the agent for each of its moves, until the match is over or it has forfeited.

        A crash or a refused move costs that move alone. With more `tries`, a refused agent is first asked again,
        as `agent(turn, refusal="why")`. Each turn has its plain `text`, unless that is false.
        In a `parallel` match, each worker plays one `lane`.
        """
        params, beaten = {"wait": POLL_SECONDS, "lane": lane, "text": text or None}, set[tuple[str, str]]()
        while True:
            reply = self._request("GET", f"{_path(self.match_id)}/turns", params=params, wait=POLL_SECONDS)
            if reply["status"] == "finished" or reply["forfeited"]:
                return
            if not reply["items"]:
                continue
            # The others will come again, as they stand once this one has been answered.
            number, turn = reply["items"][0]["game_number"], self._readers.turn(reply["items"][0]["turn"])
            if (failure := self._answer(agent, turn, tries, beaten)) is None:
                continue
            on_fault(Fault(self.name, number, turn.phase, failure.what))
            with suppress(_Missed):
                if failure.kind == "timeout" and reply.get("waits_for_agents"):
                    self._skip(turn, timed_out=True)
                elif failure.kind == "timeout":
                    self._sit_out(turn)
                elif failure.kind != "missed":
                    self._skip(turn)

    def _answer(
        self, agent: Callable[..., Move | None], turn: TurnT, tries: int, beaten: set[tuple[str, str]]
    ) -> _Failure | None:
        failure = self._try(agent, turn, 0, beaten)
        for attempt in range(1, tries):
            if failure is None or failure.kind != "refused":
                break
            failure = self._try(partial(agent, refusal=failure.refusal), turn, attempt, beaten)
        return failure

    def _try(
        self, agent: Callable[[TurnT], Move | None], turn: TurnT, attempt: int, beaten: set[tuple[str, str]]
    ) -> _Failure | None:
        """Ask for a move and submit it. Gives what went wrong, if anything did."""
        try:
            action = sendable(agent(turn))
        except OutOfTime as error:
            return _Failure("timeout", str(error))
        except NotAnAction as error:
            with suppress(ApiError, _Missed):
                self._submit(turn, None, attempt)  # to have it counted
            return _Failure("refused", str(error), f"It {error}.")
        except Exception as error:
            return _Failure("crash", str(error) if isinstance(error, AgentError) else f"crashed with {error!r:.200}")
        try:
            self._submit(turn, action, attempt)
        except _Missed:
            return _Failure("missed", "answered after the turn had closed")
        except ApiError as error:
            if error.status not in (409, 413, 422):
                raise
            seen = (turn.session_id, turn.cursor)
            if error.status == 409 and error.code != "not_your_move" and seen not in beaten:
                beaten.add(seen)  # another player may have been quicker, and then the turn has changed
                return None
            what = f"played {json.dumps(action, ensure_ascii=False):.80}, which was refused: {error.detail}"
            return _Failure("refused", what, error.detail)
        return None

    def _request(self, method: str, path: str, **given: Any) -> Any:
        return self._client.request(method, path, token=self.token, **given)

    def _in_game(self, method: str, path: str, **given: Any) -> Any:
        try:
            return self._request(method, path, **given)
        except ApiError as error:
            if error.code in _TOO_LATE or error.status in (401, 404):  # or the host has deleted it, or kicked us
                raise _Missed from error
            raise

    def _submit(self, turn: TurnT, action: object, attempt: int) -> None:
        """Submit under a key made of the move, so that a program which starts again has no mistake counted twice."""
        body = {"step": turn.step, "action": action}
        headers = {"Idempotency-Key": sha256(json.dumps([turn.version, attempt, body]).encode()).hexdigest()}
        self._in_game("POST", f"/v1/sessions/{turn.session_id}/submissions", json=body, headers=headers)

    def _skip(self, turn: TurnT, **fields: bool) -> None:
        body = {"session_id": turn.session_id, "step": turn.step, **fields}
        self._in_game("POST", f"{_path(self.match_id)}/skips", json=body)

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

    def export(self, *, views: bool = False, after: int = 0, up_to: int | None = None) -> Iterator[bytes]:
        """Every move as JSON Lines, in chunks of whole games. A chunk that is cut off is asked for again.

        `after` and `up_to` are game numbers. By default it gives all the games that are done.
        """
        last = self.describe().games_done if up_to is None else up_to
        for done in range(after, last, _GAMES_A_PAGE):
            params = {"after": done, "limit": min(_GAMES_A_PAGE, last - done), "views": views}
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
