"""The client's logic, without I/O. A flow yields what it needs done, and a sync or an async driver does it."""

import random
import time
import uuid
from collections.abc import Callable, Generator, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar
from urllib.parse import quote

import httpx

from parlour_client import envelopes
from parlour_client.actions import Move, action_json
from parlour_client.errors import ApiError, BadReply, ParlourError, Unreachable
from parlour_client.readers import RECORDS, AnyTurn, EventT, Readers, ScoresT, SessionT, TurnT
from parlour_client.records import read
from parlour_client.replies import Pack, Session
from parlour_client.version import __version__

DEFAULT_URL = "http://127.0.0.1:8000"
TIMEOUT = 15.0
RETRIES = 8
POLL_SECONDS = 25.0
_LONGEST_PAUSE = 60.0
_STREAM_SILENCE = 30.0  # three heartbeats
_TRY_AGAIN = (429, 502, 503, 504)
_LOOPBACK = ("127.0.0.1", "::1", "localhost")

T = TypeVar("T")
SeatT = TypeVar("SeatT")
NewSessionT = TypeVar("NewSessionT")
Flow = Generator["httpx.Request | Pause | Ask", Any, T]


@dataclass(frozen=True)
class Pause:
    seconds: float


@dataclass(frozen=True)
class Ask:
    agent: Callable[[Any], Any]
    turn: AnyTurn


@dataclass(frozen=True)
class NewSession(Generic[SeatT]):
    """A session that was just created, with its host's seat and those of its players that are not house bots."""

    session: Session
    host: SeatT
    seats: list[SeatT]


def http_settings(url: str) -> dict[str, Any]:
    """Give httpx's settings: no proxy for loopback, and no limit on the pool, which each waiting seat draws on."""
    try:
        address = httpx.URL(url)
    except httpx.InvalidURL:
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host:
        raise ParlourError(f"{url!r} is not a server's address, such as {DEFAULT_URL}.")
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=100, keepalive_expiry=4)
    return {"limits": limits, "trust_env": address.host not in _LOOPBACK}


@dataclass(frozen=True)
class Server:
    """Where requests go, how long they are tried, and how replies are read."""

    readers: ClassVar[Readers] = RECORDS

    url: str
    timeout: float
    retries: int
    language: str | None = None

    def build(self, method: str, path: str, token: str | None, wait: float = 0, **given: Any) -> httpx.Request:
        headers = httpx.Headers({"User-Agent": f"parlour/{__version__}"})
        if token:
            headers["Authorization"] = f"Bearer {token}"
        if self.language:
            headers["Accept-Language"] = self.language
        if method.upper() in ("POST", "PUT"):
            headers["Idempotency-Key"] = str(uuid.uuid4())
        headers.update(given.pop("headers", None))
        params = {name: value for name, value in (given.pop("params", None) or {}).items() if value is not None}
        timeout = {"timeout": httpx.Timeout(self.timeout, read=self.timeout + wait).as_dict()}
        url = f"{self.url.rstrip('/')}/{path.lstrip('/')}"
        request = httpx.Request(method, url, params=params or None, headers=headers, extensions=timeout, **given)
        request.read()  # so that it can be sent again
        return request

    def pause_after(self, failure: httpx.RequestError | ApiError, attempt: int) -> Pause:
        """How long to wait before trying again. Raises where that is of no use."""
        backoff = min(0.1 * 2**attempt, 5) * random.uniform(0.75, 1.25)
        if isinstance(failure, ApiError):
            asked = failure.retry_after or 0
            if failure.status not in _TRY_AGAIN or attempt >= self.retries or asked > _LONGEST_PAUSE:
                raise failure
            return Pause(max(asked, backoff))
        if attempt >= self.retries:
            raise Unreachable(f"No reply from {self.url}: {str(failure) or type(failure).__name__}") from failure
        return Pause(backoff)

    def send(self, request: httpx.Request) -> Flow[httpx.Response]:
        """Send a request with retries. Every attempt carries the same idempotency key, so it has one effect."""
        attempt = 0
        while True:
            try:
                response: httpx.Response = yield request
                if response.is_success:
                    return response
                failure: httpx.RequestError | ApiError = ApiError.of(response)
            except httpx.RequestError as error:
                failure = error
            yield self.pause_after(failure, attempt)
            attempt += 1

    def call(self, method: str, path: str, token: str | None, **given: Any) -> Flow[Any]:
        response = yield from self.send(self.build(method, path, token, **given))
        try:
            return response.json() if response.content else None
        except ValueError:
            raise BadReply(f"The reply to {method} {path} is not JSON. Is {self.url} a Parlour server?") from None

    def create_session(
        self, key: str | None, game: str, players: Iterable[str | Mapping[str, Any]], fields: Mapping[str, Any]
    ) -> Flow[tuple[Any, "AnyCaller", list["AnyCaller"]]]:
        seats = [{"name": each} if isinstance(each, str) else dict(each) for each in players]
        body = {"game": game, **({"players": seats} if seats else {}), **fields}
        made = read(envelopes.SessionCreated, (yield from self.call("POST", "/v1/sessions", key, json=body)))
        callers: list[AnyCaller] = [
            Caller(self, each.session_id, each.token, each.player_id) for each in made.seats if each.token
        ]
        session = self.readers.session(made.session)
        return session, Caller(self, session.id, made.host_token, None), callers

    def create_pack(self, key: str | None, kind: str, items: Iterable[Any], fields: Mapping[str, Any]) -> Flow[Pack]:
        body = {"kind": kind, kind: [*items], **fields}
        return read(Pack, (yield from self.call("POST", "/v1/packs", key, json=body)))

    def pack(self, token: str | None, pack_id: str) -> Flow[Pack]:
        return read(Pack, (yield from self.call("GET", f"/v1/packs/{quote(pack_id, safe='')}", token)))

    def update_pack(self, token: str | None, pack: Mapping[str, Any]) -> Flow[Pack]:
        given = Pack(**pack).to_dict()
        body = {name: given[name] for name in ("kind", "version", "title", "language", given["kind"]) if name in given}
        return read(Pack, (yield from self.call("PUT", f"/v1/packs/{quote(given['id'], safe='')}", token, json=body)))

    def upload_picture(self, key: str | None, picture: bytes) -> Flow[str]:
        return read(envelopes.Media, (yield from self.call("POST", "/v1/media", key, content=picture))).url

    def look_up(self, code: str) -> Flow[Any]:
        return self.readers.join_preview((yield from self.call("GET", f"/v1/join-codes/{quote(code, safe='')}", None)))

    def join(self, code: str, name: str, role: str) -> Flow["AnyCaller"]:
        body = {"code": code, "name": name, "role": role}
        seat = read(envelopes.Seat, (yield from self.call("POST", "/v1/join", None, json=body)))
        return Caller(self, seat.session_id, str(seat.token), seat.player_id)

    def identify(self, token: str, session_id: str | None) -> Flow["AnyCaller"]:
        if session_id is not None:
            turn: AnyTurn = yield from Caller(self, session_id, token, None).turn()
            return Caller(self, turn.session_id, token, turn.you.player_id)
        me = read(envelopes.Me, (yield from self.call("GET", "/v1/me", token)))
        return Caller(self, me.session_id, token, me.player_id)


class Caller(Generic[TurnT, ScoresT, SessionT, EventT]):
    """One token in one session, and the newest turn that it has seen."""

    def __init__(self, server: Server, session_id: str, token: str, player_id: str | None) -> None:
        self.server = server
        self.session_id = session_id
        self.token = token
        self.player_id = player_id
        self._read_turn: Callable[[Any], TurnT] = server.readers.turn
        self._read_scores: Callable[[Any], ScoresT] = server.readers.scores
        self._read_session: Callable[[Any], SessionT] = server.readers.session
        self._read_event: Callable[[Any], EventT] = server.readers.event
        self._newest: TurnT | None = None

    def _path(self, route: str) -> str:
        return f"/v1/sessions/{quote(self.session_id, safe='')}/{route}".rstrip("/")

    def call(self, method: str, route: str, **given: Any) -> Flow[Any]:
        return self.server.call(method, self._path(route), self.token, **given)

    def newest(self, data: Any) -> TurnT:
        """Read a turn, and keep the newest seen, since replies can overtake each other.

        A lobby that names a rematch will never start: it was a place to wait for a table. The caller moves there.
        """
        turn = self._read_turn(data)
        if turn.session_id != self.session_id:  # a late reply from such a lobby
            return turn
        if turn.status == "lobby" and turn.rematch:
            self.session_id, self._newest = turn.rematch, None
            return turn
        if self._newest is None or turn.version >= self._newest.version:
            self._newest = turn
        return self._newest

    def turn(self, after: TurnT | None = None, wait: float = 0) -> Flow[TurnT]:
        asked_session_id = self.session_id
        params = {"after": after.cursor, "wait": wait} if after else None
        data = yield from self.call("GET", "turn", params=params, wait=wait)
        turn = self.newest(data)
        if self.session_id != asked_session_id:
            return (yield from self.turn())
        if after and data["version"] < turn.version and turn.cursor == after.cursor:
            yield Pause(0.1)  # whatever is behind would answer each poll at once
        return turn

    def turn_with_text(self) -> Flow[TurnT]:
        return self._read_turn((yield from self.call("GET", "turn", params={"text": True})))

    def next_turn(self, after: TurnT | None) -> Flow[TurnT]:
        while True:
            turn = yield from self.turn(after, POLL_SECONDS)
            if after is None or turn.cursor != after.cursor:
                return turn

    def follow_rematch(self, wait_seconds: float) -> Flow["AnyCaller | None"]:
        first_session_id, give_up_at = self.session_id, time.monotonic() + wait_seconds
        turn = yield from self.turn()
        while self.session_id == first_session_id and not turn.rematch:
            if (seconds_left := give_up_at - time.monotonic()) <= 0:
                return None
            turn = yield from self.turn(turn, round(min(seconds_left, POLL_SECONDS), 3))
        next_session_id = turn.rematch if self.session_id == first_session_id else self.session_id
        return (yield from self.server.identify(self.token, next_session_id))

    def stream_request(self) -> httpx.Request:
        return self.server.build("GET", self._path("turn/stream"), self.token, wait=_STREAM_SILENCE)

    def command(self, route: str, body: Mapping[str, Any] | None = None) -> Flow[TurnT]:
        return self.newest((yield from self.call("POST", route, json=body)))

    def submit(self, turn: TurnT, action: Move) -> Flow[TurnT]:
        # A turn without a step still goes to the server, which says why it takes no move.
        return self.command("submissions", {"step": turn.step or "none", "action": action_json(action)})

    def skip(self, turn: TurnT, player_id: str | None) -> Flow[TurnT]:
        return self.command("skip", {"step": turn.step or "none", "player_id": player_id})

    def session(self) -> Flow[SessionT]:
        return self._read_session((yield from self.call("GET", "")))

    def scores(self) -> Flow[ScoresT]:
        return self._read_scores((yield from self.call("GET", "scores")))

    def events(self, after: int) -> Flow[list[EventT]]:
        events: list[EventT] = []
        following: str | None = str(after)
        while following is not None:
            page = read(envelopes.EventPage, (yield from self.call("GET", "events", params={"after": following})))
            events += map(self._read_event, page.items)
            following = page.next
        return events

    def play(self, agent: Callable[[TurnT], Any], text: bool = False) -> Flow[ScoresT]:
        turn = yield from self.turn()
        while not turn.over:
            if text and turn.actions and (turn := (yield from self.turn_with_text())).over:
                break
            if turn.actions and (action := (yield Ask(agent, turn))) is not None:
                turn = yield from self._try(turn, action)
            else:
                turn = yield from self.next_turn(turn)
        return (yield from self.scores())

    def _try(self, seen: TurnT, action: Move) -> Flow[TurnT]:
        """Submit an agent's move. A conflict is a lost race if the turn has changed, and otherwise its own mistake."""
        try:
            return (yield from self.submit(seen, action))
        except ApiError as error:
            if error.status != 409:
                raise
            turn = yield from self.turn()
            if turn.cursor == seen.cursor and error.code != "paused":
                raise
            return turn


AnyCaller = Caller[Any, Any, Any, Any]
