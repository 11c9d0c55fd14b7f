"""The client for asyncio, with the contract's models for replies."""

from collections.abc import Awaitable, Callable

from app.client.flows import Move, NewSession, Server
from app.client.reading import Turn
from app.contract.sessions import Event, JoinPreview, Session
from app.engine.shapes import Scores
from parlour_client.asynchronous import BaseAsyncClient, BaseAsyncSeat

AsyncAgent = Callable[[Turn], Move | Awaitable[Move | None] | None]


class AsyncSeat(BaseAsyncSeat[Turn, Scores, Session, Event]):
    """A player's, a spectator's or the host's place in a session."""


class AsyncClient(BaseAsyncClient[AsyncSeat, NewSession[AsyncSeat], JoinPreview]):
    """A connection to a server. `key` is an API key, or any token to send where no other is given."""

    _server_type = Server
    _seat_type = AsyncSeat
    _new_session_type = NewSession
