"""A response of server-sent events."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from starlette.types import Receive, Scope, Send

from app.engine.errors import Unavailable
from app.server.kit.replies import EventSender

SEND_AT_ONCE = "parlour.send_at_once"
"""Where our server leaves, in a stream's scope, a function that writes straight to its socket."""
Headers = Sequence[tuple[bytes, bytes]]
STREAM_HEADERS: Headers = (
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"x-accel-buffering", b"no"),  # or nginx would hold the events back
)


async def send_events(
    scope: Scope,
    receive: Receive,
    send: Send,
    headers: Headers,
    stream: Callable[[EventSender], Awaitable[None]],
    on_hang_up: Callable[[], None],
) -> None:
    """Answer with what `stream` sends, until it returns. It should do so soon after `on_hang_up` is called."""

    def send_event(body: bytes) -> Awaitable[None]:
        return send({"type": "http.response.body", "body": body, "more_body": True})

    async def notice_hang_up() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        on_hang_up()

    await send({"type": "http.response.start", "status": 200, "headers": headers})
    hang_up = asyncio.create_task(notice_hang_up())
    try:
        with suppress(Unavailable):  # a key that cannot be checked is sent nothing more
            await stream(EventSender(send_event, scope.pop(SEND_AT_ONCE, lambda event: False)))
    finally:
        hang_up.cancel()
    await send({"type": "http.response.body", "body": b""})
