"""The middleware of every request: its id, rate limits, safe headers, metrics and log line.

It is plain ASGI, since Starlette's base middleware triples the cost of a request.
"""

import logging
import re
from random import getrandbits
from time import perf_counter
from typing import Protocol

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.engine.errors import InvalidRequest, Refusal
from app.server.kit.http.problems import crash_response, refusal_response
from app.server.kit.logs import REQUEST_ID, current_request
from app.server.kit.metrics import Metrics
from app.settings import Settings

log = logging.getLogger("parlour.api")
_NO_SNIFFING = (b"x-content-type-options", b"nosniff")
_NO_STORE = (b"cache-control", b"no-store")
_is_request_id = re.compile(rb"[\w.:-]{1,63}").fullmatch
_is_session_id = re.compile(r"ses_[0-9a-f]{35}").fullmatch


class Limiter(Protocol):
    async def admit(self, scope: Scope, token: bytes) -> bool:
        """Count a request, or raise `RateLimited`. Gives whether its token is known to be valid."""

    def settle(self, scope: Scope, token: bytes, known: bool, status: int) -> None:
        """Learn from the reply to a request that was admitted."""


class RequestMiddleware:
    def __init__(self, app: ASGIApp, settings: Settings, metrics: Metrics, rates: Limiter | None) -> None:
        self._app = app
        self._metrics = metrics
        self._rates = rates
        self._logs_all = settings.log_level == "debug"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        arrival, token, request_id, started = perf_counter(), b"", b"", False
        known: bool | None = None  # whether its token is, once the request has been counted
        for name, value in scope["headers"]:
            if name == b"authorization":
                token = token or value[len(b"Bearer ") :]
            elif name == b"x-request-id" and _is_request_id(value):
                request_id = value
        scope[REQUEST_ID] = request_id = request_id or b"%016x" % getrandbits(64)

        async def send_with_headers(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                headers = message["headers"] = [*message.get("headers", ()), _NO_SNIFFING]
                if _NO_STORE[0] not in dict(headers):
                    headers.append(_NO_STORE)  # a browser's cache must not remember a bowl
                headers.append((b"x-request-id", request_id))
                if self._rates is not None and known is not None:
                    self._rates.settle(scope, token, known, message["status"])
                self._record(scope, message["status"], perf_counter() - arrival)
            await send(message)

        current_request.set(scope)
        try:
            if self._rates is not None:
                known = await self._rates.admit(scope, token)
            if "\0" in scope["path"] or b"%00" in scope["query_string"]:
                raise InvalidRequest("The address must not hold the character NUL.", reason="nul_in_address")
            await self._app(scope, receive, send_with_headers)
        except Exception as error:
            if isinstance(error, Refusal) and not started:
                return await refusal_response(scope, error)(scope, receive, send_with_headers)
            log.exception("a request failed")
            if not started:
                await crash_response(scope)(scope, receive, send_with_headers)
        return None

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        """Count and log a request by its route's template, since its address can hold a ticket or a user's text."""
        route = getattr(scope.get("route"), "path", "none")
        self._metrics.count(scope["method"], route, status, seconds)
        if not self._logs_all and (status < 400 or status == 429):  # a flood must not fill the disk
            return
        fields = {"method": scope["method"], "route": route, "status": status, "ms": round(seconds * 1000, 1)}
        if _is_session_id(session_id := scope.get("path_params", {}).get("session_id", "")):
            fields["session_id"] = session_id
        level = logging.WARNING if status >= 500 else logging.INFO if status >= 400 else logging.DEBUG
        log.log(level, "request", extra={"fields": fields})
