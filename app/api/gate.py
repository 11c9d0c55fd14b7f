"""What every request passes through. Plain ASGI, since Starlette's base middleware triples the cost of one."""

import logging

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.problems import crash_response, refusal_response
from app.engine.errors import InvalidRequest

log = logging.getLogger("parlour.api")
_NO_SNIFFING = (b"x-content-type-options", b"nosniff")
_NO_STORE = (b"cache-control", b"no-store")


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = False

        async def send_with_headers(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                headers = message["headers"] = [*message.get("headers", ()), _NO_SNIFFING]
                if not any(name == _NO_STORE[0] for name, _ in headers):
                    headers.append(_NO_STORE)  # a browser's cache must not remember a bowl
            await send(message)

        if "\0" in scope["path"] or b"%00" in scope["query_string"]:
            refusal = InvalidRequest("The address must not hold the character NUL.")
            return await refusal_response(refusal)(scope, receive, send_with_headers)
        try:
            await self._app(scope, receive, send_with_headers)
        except Exception:
            log.exception("a request failed")
            if not started:
                await crash_response()(scope, receive, send_with_headers)
        return None
