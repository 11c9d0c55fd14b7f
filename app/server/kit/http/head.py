"""HEAD on every GET route."""

from collections.abc import Awaitable
from urllib.parse import unquote_to_bytes

from starlette.types import ASGIApp, Message, Receive, Scope, Send


class HeadMiddleware:
    """Answers HEAD with the status and headers of GET, at once: a stream ends there, and a long poll does not wait."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    def __call__(self, scope: Scope, receive: Receive, send: Send) -> Awaitable[None]:
        return (self._head if scope.get("method") == "HEAD" else self._app)(scope, receive, send)

    async def _head(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_headers_only(message: Message) -> None:
            if message["type"] == "http.response.start":
                scope["method"] = "HEAD"
                await send(message)
                await send({"type": "http.response.body"})  # a stream now receives `http.disconnect`

        # Changed in place, since the outer layers read what routes note in the scope.
        scope.update(method="GET", query_string=_without_wait(scope["query_string"]))
        try:
            return await self._app(scope, receive, send_headers_only)
        finally:
            scope["method"] = "HEAD"


def _without_wait(query: bytes) -> bytes:
    return b"&".join(pair for pair in query.split(b"&") if unquote_to_bytes(pair.partition(b"=")[0]) != b"wait")
