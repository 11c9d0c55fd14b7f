"""uvicorn's HTTP connection, with limits on clients that send slowly, send too much, or do not read."""

from functools import partial
from http import HTTPStatus
from typing import Any

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

from app.engine.messages import Message
from app.server.kit.http.event_streams import SEND_AT_ONCE
from app.server.kit.http.problems import problem
from app.server.kit.serving.coalescing import CoalescingTransport, WriteCoalescer
from app.settings import Settings

ON_HANG_UP = "parlour.on_hang_up"
"""A request that waits may leave a function here, in its scope, to be called if its client goes."""
MAX_HEAD_BYTES = 64 * 1024
MIN_BODY_BYTES_PER_SECOND = 4096
_MAX_PIPELINED = 128
_READ_TIMEOUT_AT_SHUTDOWN_SECONDS = 2


def _send_at_once(cycle: RequestResponseCycle, body: bytes) -> bool:
    """Send a piece of a streamed reply without its task, unless the reader is behind or gone."""
    if cycle.flow.write_paused or cycle.disconnected or cycle.response_complete or not cycle.chunked_encoding:
        return False
    cycle.transport.write(b"%x\r\n%b\r\n" % (len(body), body))
    return True


class HttpConnection(HttpToolsProtocol):
    """One client's connection. The server calls `inspect` now and then, since a timer would slow every move."""

    def __init__(self, settings: Settings, coalescer: WriteCoalescer, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._coalescer = coalescer
        self._max_connections = settings.max_connections
        self._timeout = settings.client_timeout_seconds
        self._read_timeout: float | None = self._timeout  # seconds left for a request to arrive; None once it has
        self._head_bytes = 0  # since the last whole head or piece of body
        self._is_idle = False
        self._unsent = 0
        self._stalled = 0.0

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self.transport = CoalescingTransport(transport, self._coalescer)  # type: ignore[assignment]
        if self.client and "." in self.client[0]:  # on `::` IPv4 arrives mapped, and would match no trusted proxy
            self.client = self.client[0].removeprefix("::ffff:"), self.client[1]
        if len(self.connections) > self._max_connections:
            self._refuse(
                503,
                "unavailable",
                Message("This server has all the connections that it takes. Retry.", reason="too_many_connections"),
            )

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        if self.cycle is not None and (notify := self.cycle.scope.get(ON_HANG_UP)):
            notify()  # type: ignore[operator]

    def data_received(self, data: bytes) -> None:
        if self._read_timeout is None or self._is_idle:
            self._read_timeout, self._is_idle = self._timeout, False
        self._head_bytes += len(data)
        try:
            self._parse(data)
        except HttpParserError:
            self._refuse(400, "invalid_request", Message("This is not a valid HTTP request.", reason="not_http"))
        if self._head_bytes > MAX_HEAD_BYTES:
            self._refuse(
                431,
                "too_large",
                Message(
                    "The request's headers are over the limit of {limit} bytes.",
                    reason="headers_too_large",
                    limit=MAX_HEAD_BYTES,
                ),
            )
        elif len(self.pipeline) > _MAX_PIPELINED:
            self.transport.abort()

    def _parse(self, data: bytes | memoryview) -> None:
        """Parse what has arrived, ignoring any offer to upgrade.

        The parser takes what follows such a request's head for another protocol, and so skips its body.
        A new parser is therefore given the head again, without the offer.
        """
        while data:
            try:
                self.parser.feed_data(data)
                return
            except HttpParserUpgrade as offer:
                data = memoryview(data)[offer.args[0] :]
            method, version = self.parser.get_method(), self.parser.get_http_version().encode()
            if method == b"CONNECT":
                raise HttpParserError("a tunnel is no offer that could be ignored")
            headers = b"".join(b"%b: %b\r\n" % header for header in self.headers if header[0] != b"upgrade")
            self.parser = HttpRequestParser(self)
            self.parser.set_dangerous_leniencies(lenient_data_after_close=True)  # as uvicorn sets its own
            self.parser.feed_data(b"%b %b HTTP/%b\r\n%b\r\n" % (method, self.url, version, headers))

    def on_headers_complete(self) -> None:
        if self.parser.should_upgrade():
            return
        self._head_bytes, self._read_timeout = 0, self._timeout
        super().on_headers_complete()
        if self.scope["path"].endswith("/stream"):
            self.scope[SEND_AT_ONCE] = partial(_send_at_once, self.cycle)  # type: ignore[literal-required]

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        if self._read_timeout is not None and not self.cycle.response_complete:  # a refused body earns no more time
            self._read_timeout = min(self._timeout, self._read_timeout + len(body) / MIN_BODY_BYTES_PER_SECOND)
        super().on_body(body)

    def on_message_complete(self) -> None:
        if self.parser.should_upgrade():
            return
        self._head_bytes, self._read_timeout = 0, None
        if self.cycle.response_complete:  # the reply came before the body's end
            self._idle()
        super().on_message_complete()

    def on_response_complete(self) -> None:
        """As uvicorn's, but that `inspect` ends an idle connection, in place of a timer for each reply."""
        if self.pipeline:
            super().on_response_complete()
            return
        self.flow.resume_reading()
        if self._read_timeout is None:
            self._idle()

    def _idle(self) -> None:
        self._read_timeout, self._is_idle = self.timeout_keep_alive, True

    def shutdown(self) -> None:
        self._timeout = min(self._timeout, _READ_TIMEOUT_AT_SHUTDOWN_SECONDS)
        if self._read_timeout is not None:
            self._read_timeout = min(self._read_timeout, self._timeout)
        super().shutdown()

    def inspect(self, seconds: float) -> None:
        """`seconds` have passed. Drop a client that has read nothing, or sent too little, for too long."""
        unsent = self.transport.get_write_buffer_size()
        self._stalled = self._stalled + seconds if 0 < self._unsent <= unsent else 0
        self._unsent = unsent
        if self._stalled >= self._timeout:
            self.transport.abort()
        elif self._read_timeout is not None and not self.flow.read_paused:
            self._read_timeout -= seconds
            if self._read_timeout >= 0:
                return
            if self._head_bytes or (self.cycle is not None and not self.cycle.response_started):
                self._refuse(
                    408,
                    "too_slow",
                    Message("The request took too long to arrive. Send it again.", reason="request_too_slow"),
                )
            else:
                self.transport.close()

    def _refuse(self, status: int, code: str, message: Message) -> None:
        if self.transport.is_closing():
            return
        if self.cycle is None or self.cycle.response_complete or not self.cycle.response_started:
            scope = self.scope or {}  # with the headers that have been read so far
            reply = problem(scope, status, code, message, {"connection": "close", "retry-after": "1"})
            lines = [f"HTTP/1.1 {status} {HTTPStatus(status).phrase}".encode(), *map(b": ".join, reply.raw_headers)]
            self.transport.write(b"\r\n".join([*lines, b"", bytes(reply.body)]))
        if self.cycle is not None:
            self.cycle.disconnected = True
        self.transport.close()
