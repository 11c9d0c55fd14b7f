"""The response that streams to a session's listener, and the ticket that opens it."""

from collections.abc import Awaitable, Callable
from functools import partial

from fastapi import Response
from starlette.types import Receive, Scope, Send

from app.contract.turns import StreamTicket
from app.engine.errors import Forbidden
from app.server.access.service import required_token, ticket_for
from app.server.kit.http.event_streams import STREAM_HEADERS, send_events
from app.server.kit.replies import EventSender
from app.server.sessions.callers import Caller
from app.server.sessions.listening.rooms import Listener
from app.server.sessions.listening.waiting import ListeningService

Stream = Callable[[Caller, Listener, EventSender], Awaitable[None]]


class EventStream(Response):
    """Enters the caller's room, and sends what `stream` makes of it."""

    media_type = "text/event-stream"

    def __init__(self, listening: ListeningService, caller: Caller, stream: Stream) -> None:
        self._listening = listening
        self._caller = caller
        self._stream = stream
        self.raw_headers = list(STREAM_HEADERS)
        self.background = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._listening.listen(self._caller) as listener:
            stream = partial(self._stream, self._caller, listener)
            await send_events(scope, receive, send, self.raw_headers, stream, listener.hang_up)


def stream_ticket(caller: Caller, token: str | None, path: str) -> StreamTicket:
    if caller.key:
        raise Forbidden(
            "A ticket stands for a seat's token. Send the host's token, or stream with the key itself.",
            reason="ticket_needs_seat",
        )
    ticket = ticket_for(required_token(token))
    return StreamTicket(ticket=ticket, url=f"{path}?ticket={ticket}")
