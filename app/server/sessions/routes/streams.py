"""The response that streams a caller's turns."""

import asyncio
from collections.abc import Awaitable

from fastapi import Response
from starlette.types import Receive, Scope, Send

from app.engine.errors import Unavailable
from app.server.sessions.callers import Caller
from app.server.sessions.listening.rooms import Listener
from app.server.sessions.listening.waiting import ListeningService

_HEADERS = [
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"x-accel-buffering", b"no"),  # or nginx would hold the events back
]


async def _notice_hang_up(receive: Receive, listener: Listener) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
    listener.hang_up()


class TurnStream(Response):
    media_type = "text/event-stream"

    def __init__(self, listening: ListeningService, caller: Caller) -> None:
        self._listening = listening
        self._caller = caller
        self.background = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        def send_event(body: bytes) -> Awaitable[None]:
            return send({"type": "http.response.body", "body": body, "more_body": True})

        with self._listening.listen(self._caller) as listener:
            await send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
            hang_up = asyncio.create_task(_notice_hang_up(receive, listener))
            try:
                await self._listening.stream(self._caller, listener, send_event)
            except Unavailable:
                pass  # a key that cannot be checked is sent nothing more
            finally:
                hang_up.cancel()
        await send({"type": "http.response.body", "body": b""})
