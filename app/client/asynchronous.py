"""The client for asyncio. `blocking.py` is its twin, and the logic of both is in `flows.py`."""

import asyncio
import inspect
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable, Mapping
from contextlib import aclosing
from typing import Any, Self, TypeVar

import httpx

from app.client import flows
from app.client.errors import ApiError
from app.client.flows import Flow, Move, NewSession
from app.client.reading import Turn
from app.client.streaming import Follower
from app.contract.sessions import Event, Session
from app.engine.shapes import Scores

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


class AsyncSeat:
    """A player's, a spectator's or the host's place in a session."""

    def __init__(self, http: httpx.AsyncClient, caller: flows.Caller) -> None:
        self._http = http
        self._caller = caller
        self.session_id = caller.session_id
        self.player_id = caller.player_id
        self.token = caller.token

    async def play(self, agent: AsyncAgent) -> Scores:
        """Ask the agent whenever this seat can move, until the game is over. After a lost race it is asked again."""
        return await _run(self._http, self._caller.play(agent))

    async def turn(self, after: Turn | None = None) -> Turn:
        """The turn now or, with `after`, as soon as it differs from that one."""
        return await _run(self._http, self._caller.next_turn(after))

    async def turns(self, *, stream: bool = False) -> AsyncGenerator[Turn, None]:
        """The turn now and whenever it changes, up to the end of the game: by long poll, or over one stream."""
        if stream:
            async with aclosing(self._stream()) as turns:
                async for streamed in turns:
                    yield streamed
            return
        turn = None
        while turn is None or not turn.over:
            yield (turn := await self.turn(turn))

    async def _stream(self) -> AsyncGenerator[Turn, None]:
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
            except (httpx.RequestError, ApiError) as error:
                failure = error
            await asyncio.sleep(follower.pause_after(failure))

    async def submit(self, turn: Turn, action: Move) -> Turn:
        """Answer a turn, and get the one that follows."""
        return await _run(self._http, self._caller.submit(turn, action))

    async def session(self) -> Session:
        return await _run(self._http, self._caller.session())

    async def scores(self) -> Scores:
        return await _run(self._http, self._caller.scores())

    async def events(self, after: int = 0) -> list[Event]:
        """The public log, from the event after that `seq`."""
        return await _run(self._http, self._caller.events(after))

    async def replay(self) -> Any:
        """The JSON that `parlour verify` checks, once the game is over."""
        return await self.request("GET", "replay")

    async def start(self) -> Turn:
        return await _run(self._http, self._caller.command("start"))

    async def pause(self) -> Turn:
        return await _run(self._http, self._caller.command("pause"))

    async def resume(self) -> Turn:
        return await _run(self._http, self._caller.command("resume"))

    async def finish(self) -> Turn:
        return await _run(self._http, self._caller.command("finish"))

    async def abort(self) -> Turn:
        return await _run(self._http, self._caller.command("abort"))

    async def skip(self, turn: Turn, player_id: str | None = None) -> Turn:
        """Do now what the timer of the host's turn would do."""
        return await _run(self._http, self._caller.skip(turn, player_id))

    async def request(self, method: str, route: str, **given: Any) -> Any:
        """As `AsyncClient.request`, with this seat's token, for a route under the session such as `results`."""
        return await _run(self._http, self._caller.call(method, route, **given))


class AsyncClient:
    """A connection to a server. `key` is an API key, or any token to send where no other is given."""

    def __init__(
        self,
        url: str = flows.DEFAULT_URL,
        key: str | None = None,
        *,
        timeout: float = flows.TIMEOUT,
        retries: int = flows.RETRIES,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        self._server = flows.Server(url, timeout, retries)
        self._key = key
        self._http = httpx.AsyncClient(transport=transport, **flows.http_settings(url))

    async def create_session(
        self, game: str, players: Iterable[str | Mapping[str, Any]] = (), **fields: Any
    ) -> NewSession[AsyncSeat]:
        """A player is a name, or a dict such as `{"name": "Bo", "bot": "skilled"}`. `fields` are the request's."""
        session, host, seats = await _run(self._http, self._server.create_session(self._key, game, players, fields))
        return NewSession(session, AsyncSeat(self._http, host), [AsyncSeat(self._http, each) for each in seats])

    async def join(self, code: str, name: str, role: str = "player") -> AsyncSeat:
        return AsyncSeat(self._http, await _run(self._http, self._server.join(code, name, role)))

    async def seat(self, token: str, session_id: str | None = None) -> AsyncSeat:
        """Take up a seat from its token. An API key hosts many sessions, so it needs the id too."""
        return AsyncSeat(self._http, await _run(self._http, self._server.identify(token, session_id)))

    async def request(self, method: str, path: str, *, token: str | None = None, **given: Any) -> Any:
        """The JSON of any route, with retries and, for a POST, an idempotency key.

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
