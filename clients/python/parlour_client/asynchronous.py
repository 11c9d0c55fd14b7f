"""The client for asyncio. `blocking.py` is its twin, and the logic of both is in `flows.py`."""

import asyncio
import inspect
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable, Mapping
from contextlib import aclosing
from typing import Any, Generic, Self, TypeVar

import httpx

from parlour_client import flows
from parlour_client.actions import Move
from parlour_client.errors import ApiError
from parlour_client.flows import Flow, NewSession, NewSessionT, SeatT
from parlour_client.readers import EventT, JoinPreviewT, ScoresT, SessionT, TurnT
from parlour_client.replies import Event, JoinPreview, Pack, Scores, Session, Turn
from parlour_client.streaming import Follower

T = TypeVar("T")
AsyncAgent = Callable[[Turn], Move | Awaitable[Move | None] | None]


async def _run(http: httpx.AsyncClient, flow: Flow[T]) -> T:
    result: Any = None
    while True:
        try:
            need = flow.throw(result) if isinstance(result, httpx.RequestError) else flow.send(result)
        except StopIteration as stop:
            done: T = stop.value
            return done
        if isinstance(need, flows.Pause):
            await asyncio.sleep(need.seconds)
            result = None
        elif isinstance(need, flows.Ask):
            result = need.agent(need.turn)
            if inspect.isawaitable(result):
                result = await result
        else:
            try:
                result = await http.send(need)
            except httpx.RequestError as error:
                result = error


class BaseAsyncSeat(Generic[TurnT, ScoresT, SessionT, EventT]):
    """A seat, whatever the types of its replies."""

    def __init__(self, http: httpx.AsyncClient, caller: flows.Caller[TurnT, ScoresT, SessionT, EventT]) -> None:
        self._http = http
        self._caller = caller
        self.player_id = caller.player_id
        self.token = caller.token

    @property
    def session_id(self) -> str:
        """It changes only when a lobby sends this seat on to its table."""
        return self._caller.session_id

    async def play(
        self, agent: Callable[[TurnT], Move | Awaitable[Move | None] | None], *, text: bool = False
    ) -> ScoresT:
        """Ask the agent whenever this seat can move, until the game is over. After a lost race it is asked again.

        With `text`, each turn that the agent gets has its plain text.
        """
        return await _run(self._http, self._caller.play(agent, text))

    async def turn(self, after: TurnT | None = None) -> TurnT:
        """The turn now or, with `after`, as soon as it differs from that one."""
        return await _run(self._http, self._caller.next_turn(after))

    async def turns(self, *, stream: bool = False) -> AsyncGenerator[TurnT, None]:
        """The turn now and whenever it changes, up to the end of the game: by long poll, or over one stream."""
        if stream:
            async with aclosing(self._stream()) as turns:
                async for streamed in turns:
                    yield streamed
            return
        turn = None
        while turn is None or not turn.over:
            yield (turn := await self.turn(turn))

    async def _stream(self) -> AsyncGenerator[TurnT, None]:
        follower = Follower(self._caller)
        while True:
            failure: httpx.RequestError | ApiError | None = None
            try:
                async with aclosing(await self._http.send(self._caller.stream_request(), stream=True)) as response:
                    if not response.is_success:
                        await response.aread()
                        raise ApiError.of(response)
                    async for chunk in response.aiter_bytes():
                        for turn in follower.feed(chunk):
                            yield turn
                            if turn.over:
                                return
                        if follower.moved:
                            break
            except (httpx.RequestError, ApiError) as error:
                failure = error
            await asyncio.sleep(follower.pause_after(failure))

    async def follow_rematch(self, wait_seconds: float = 0) -> Self | None:
        """This token's seat in the session that followed this one, or None if there is none within that time."""
        caller = await _run(self._http, self._caller.follow_rematch(wait_seconds))
        return type(self)(self._http, caller) if caller else None

    async def submit(self, turn: TurnT, action: Move) -> TurnT:
        """Answer a turn, and get the one that follows."""
        return await _run(self._http, self._caller.submit(turn, action))

    async def session(self) -> SessionT:
        return await _run(self._http, self._caller.session())

    async def scores(self) -> ScoresT:
        return await _run(self._http, self._caller.scores())

    async def events(self, after: int = 0) -> list[EventT]:
        """The public log, from the event after that `seq`."""
        return await _run(self._http, self._caller.events(after))

    async def replay(self) -> Any:
        """The JSON that `parlour verify` checks, once the game is over."""
        return await self.request("GET", "replay")

    async def start(self) -> TurnT:
        return await _run(self._http, self._caller.command("start"))

    async def pause(self) -> TurnT:
        return await _run(self._http, self._caller.command("pause"))

    async def resume(self) -> TurnT:
        return await _run(self._http, self._caller.command("resume"))

    async def finish(self) -> TurnT:
        return await _run(self._http, self._caller.command("finish"))

    async def abort(self) -> TurnT:
        return await _run(self._http, self._caller.command("abort"))

    async def skip(self, turn: TurnT, player_id: str | None = None) -> TurnT:
        """Do now what the timer of the host's turn would do."""
        return await _run(self._http, self._caller.skip(turn, player_id))

    async def request(self, method: str, route: str, **given: Any) -> Any:
        """As `AsyncClient.request`, with this seat's token, for a route under the session such as `results`."""
        return await _run(self._http, self._caller.call(method, route, **given))


class BaseAsyncClient(Generic[SeatT, NewSessionT, JoinPreviewT]):
    """A client, whatever the types of its replies. A subclass names them."""

    _server_type: type[flows.Server]
    _seat_type: Callable[..., SeatT]
    _new_session_type: Callable[..., NewSessionT]

    def __init__(
        self,
        url: str = flows.DEFAULT_URL,
        key: str | None = None,
        *,
        timeout: float = flows.TIMEOUT,
        retries: int = flows.RETRIES,
        transport: httpx.AsyncBaseTransport | None = None,
        language: str | None = None,
    ) -> None:
        self._server = self._server_type(url, timeout, retries, language)
        self._key = key
        self._http = httpx.AsyncClient(transport=transport, **flows.http_settings(url))

    async def create_session(
        self, game: str, players: Iterable[str | Mapping[str, Any]] = (), **fields: Any
    ) -> NewSessionT:
        """A player is a name, or a dict such as `{"name": "Bo", "bot": "skilled"}`. `fields` are the request's."""
        session, host, seats = await _run(self._http, self._server.create_session(self._key, game, players, fields))
        seated = [self._seat_type(self._http, each) for each in seats]
        return self._new_session_type(session, self._seat_type(self._http, host), seated)

    async def look_up(self, code: str) -> JoinPreviewT:
        """A join code's game and language, and whom it admits now. It seats nobody."""
        preview: JoinPreviewT = await _run(self._http, self._server.look_up(code))
        return preview

    async def join(self, code: str, name: str, role: str = "player") -> SeatT:
        return self._seat_type(self._http, await _run(self._http, self._server.join(code, name, role)))

    async def seat(self, token: str, session_id: str | None = None) -> SeatT:
        """Take up a seat from its token. An API key hosts many sessions, so it needs the id too."""
        return self._seat_type(self._http, await _run(self._http, self._server.identify(token, session_id)))

    async def create_pack(self, kind: str, items: Iterable[Any], **fields: Any) -> Pack:
        """Store `words`, `questions` or `objects`. `fields` are the request's, such as `title` and `language`."""
        return await _run(self._http, self._server.create_pack(self._key, kind, items, fields))

    async def pack(self, pack_id: str, token: str | None = None) -> Pack:
        """A pack, for its `pack_token` or for the key that owns it."""
        return await _run(self._http, self._server.pack(token or self._key, pack_id))

    async def update_pack(self, pack: Mapping[str, Any], token: str | None = None) -> Pack:
        """Store a changed copy of a pack that was read. An edit made since gives the error `version_conflict`."""
        return await _run(self._http, self._server.update_pack(token or pack.get("pack_token") or self._key, pack))

    async def upload_picture(self, picture: bytes) -> str:
        """Store a PNG, JPEG, GIF or WebP, and give the address for an `image`."""
        return await _run(self._http, self._server.upload_picture(self._key, picture))

    async def request(self, method: str, path: str, *, token: str | None = None, **given: Any) -> Any:
        """The JSON of any route, with retries and, for a POST or a PUT, an idempotency key.

        It takes httpx's `json`, `params`, `content`, `files` and `headers`, and `wait`: the seconds for which the
        server may hold the request, which are added to the timeout.
        """
        return await _run(self._http, self._server.call(method, path, token or self._key, **given))

    async def send(self, method: str, path: str, *, token: str | None = None, **given: Any) -> httpx.Response:
        """As `request`, for a reply that is not JSON."""
        return await _run(self._http, self._server.send(self._server.build(method, path, token or self._key, **given)))

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.aclose()


class AsyncSeat(BaseAsyncSeat[Turn, Scores, Session, Event]):
    """A player's, a spectator's or the host's place in a session."""


class AsyncClient(BaseAsyncClient[AsyncSeat, NewSession[AsyncSeat], JoinPreview]):
    """A connection to a server.

    `key` is an API key, or any token to send where no other is given. `language` is that of refusals and warnings.
    """

    _server_type = flows.Server
    _seat_type = AsyncSeat
    _new_session_type = NewSession
