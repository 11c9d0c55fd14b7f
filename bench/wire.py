"""Clients that cost far less than the servers they load: HTTP, server-sent events and socket.io, on loopback."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterable
from random import choice, getrandbits
from typing import Any, Self, TypeVar, cast

import httptools
import msgspec

HOST = "127.0.0.1"
T = TypeVar("T")
R = TypeVar("R")
encode, decode = msgspec.json.encode, msgspec.json.decode
_VERSION = re.compile(rb'"version":(\d+)')
_STATE_ID = re.compile(rb'"_stateID":(\d+)')


class Failed(Exception):
    """The run proves nothing, so it gives no figure."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failed(otherwise)


def version_of(turn: bytes) -> int:
    return int(_VERSION.search(turn)[1])


def text_of(name: bytes, turn: bytes) -> bytes | None:
    """The first text field of that name, without parsing the rest."""
    start = turn.index(b'"%b":' % name) + len(name) + 4
    return turn[start : turn.index(b'"', start)] if turn[start - 1 : start] == b'"' else None


def request_bytes(method: str, path: str, token: str | None, body: bytes = b"") -> bytes:
    head = f"{method} {path} HTTP/1.1\r\nHost: {HOST}\r\n"
    if token:
        head += f"Authorization: Bearer {token}\r\n"
    if method in ("POST", "PATCH"):
        head += f"Idempotency-Key: {getrandbits(128):032x}\r\n"
        head += f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n"
    return head.encode() + b"\r\n" + body


class _Connection(asyncio.Protocol):
    transport: asyncio.Transport
    closed = True
    _waiter: asyncio.Future[None] | None = None

    async def _connect(self, port: int) -> None:
        await asyncio.get_running_loop().create_connection(lambda: self, HOST, port)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport, self.closed = cast(asyncio.Transport, transport), False

    def connection_lost(self, error: Exception | None) -> None:
        self.closed = True
        self._wake()

    def _wake(self) -> None:
        if self._waiter is not None and not self._waiter.done():
            self._waiter.set_result(None)

    def _news(self) -> asyncio.Future[None]:
        require(not self.closed, "The server closed a connection that was in use.")
        self._waiter = asyncio.get_running_loop().create_future()
        return self._waiter

    def close(self) -> None:
        if not self.closed:
            self.transport.close()


class Http(_Connection):
    """One request at a time on a connection that is kept alive."""

    def __init__(self, port: int) -> None:
        self._port = port
        self._parser = httptools.HttpResponseParser(self)
        self._parts: list[bytes] = []
        self._status = 0

    def data_received(self, data: bytes) -> None:
        self._parser.feed_data(data)

    def on_body(self, part: bytes) -> None:
        self._parts.append(part)

    def on_message_complete(self) -> None:
        self._status = self._parser.get_status_code()
        self._wake()

    async def request(self, method: str, path: str, token: str | None = None, body: bytes = b"") -> tuple[int, bytes]:
        """The status and the body."""
        if self.closed:
            await self._connect(self._port)
        self._parts, self._status = [], 0
        self.transport.write(request_bytes(method, path, token, body))
        while not self._status:
            await self._news()
        return self._status, b"".join(self._parts)

    async def send(self, method: str, path: str, token: str | None = None, body: bytes = b"") -> bytes:
        """Any refusal fails the run."""
        status, reply = await self.request(method, path, token, body)
        if status >= 300:
            raise Failed(f"{method} {path} gave {status}: {reply[:300]!r}")
        return reply

    async def get(self, path: str, token: str | None = None) -> Any:
        return decode(await self.send("GET", path, token))

    async def post(self, path: str, token: str | None = None, body: Any = None) -> Any:
        return decode(await self.send("POST", path, token, encode(body or {})))


class Balanced(Http):
    """Sends each request to any of some nodes, as a balancer with no affinity does."""

    def __init__(self, ports: Iterable[int]) -> None:
        self._nodes = [Http(port) for port in ports]

    async def request(self, method: str, path: str, token: str | None = None, body: bytes = b"") -> tuple[int, bytes]:
        return await choice(self._nodes).request(method, path, token, body)

    def close(self) -> None:
        for node in self._nodes:
            node.close()


async def each_over_http(
    port: int, work: Callable[[Http, T], Awaitable[R]], items: Iterable[T], at_once: int = 20
) -> list[R]:
    """Do the work for every item, in order, over so many connections."""
    waiting, results = enumerate(items), {}

    async def worker() -> None:
        http = Http(port)
        try:
            for index, item in waiting:
                results[index] = await work(http, item)
        finally:
            http.close()

    await asyncio.gather(*(worker() for _ in range(at_once)))
    return [results[index] for index in range(len(results))]


class Listener(_Connection):
    """Keeps the newest state that was pushed to one player, unparsed."""

    version = -1
    latest = b""
    pushes = 0
    pushed_bytes = 0

    def _pushed(self, version: int, state: bytes) -> None:
        self.version, self.latest = version, state
        self.pushes += 1
        self.pushed_bytes += len(state)
        self._wake()

    async def reach(self, version: int) -> None:
        while self.version < version:
            await self._news()


class EventStream(Listener):
    _ROUTE = "turn/stream"

    def __init__(self) -> None:
        self._parser = httptools.HttpResponseParser(self)
        self._partial = b""

    async def open(self, port: int, path: str, token: str) -> Self:
        await self._connect(port)
        self.transport.write(request_bytes("GET", f"{path}/{self._ROUTE}", token))
        while self.version < 0:
            await self._news()
            status = self._parser.get_status_code()
            require(status == 200, f"A stream gave {status}: {self._partial[:300]!r}")
        return self

    def data_received(self, data: bytes) -> None:
        self._parser.feed_data(data)

    def on_body(self, part: bytes) -> None:
        *events, self._partial = (self._partial + part).split(b"\n\n")
        for event in events:
            if (start := event.find(b"data: ")) >= 0:
                self._pushed(self._version_of(event), event[start + 6 :])

    def _version_of(self, event: bytes) -> int:
        return version_of(event)

    def on_message_complete(self) -> None:
        self.close()


class LessonStream(EventStream):
    """The teacher's. A lesson has no version, so its events are counted."""

    _ROUTE = "stream"

    def _version_of(self, event: bytes) -> int:
        return self.pushes


class SocketIo(Listener):
    """boardgame.io's socket. It starts as a WebSocket, which spares the peer its client's polling and upgrade."""

    _NAMESPACE = b"/one-word,"
    _EVENT = b"42" + _NAMESPACE
    _STATES = (_EVENT + b'["update"', _EVENT + b'["sync"')
    _UPGRADE = (
        b"GET /socket.io/?EIO=4&transport=websocket HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: Upgrade\r\n"
        b"Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
    )

    def __init__(self) -> None:
        self._partial = b""
        self._upgraded = self._joined = False

    async def open(self, port: int, match_id: str, player: str | None, credentials: str | None) -> Self:
        await self._connect(port)
        self.transport.write(self._UPGRADE)
        while not self._joined:
            await self._news()
        self.emit("sync", match_id, player, credentials)
        await self.reach(0)
        return self

    def emit(self, *event: Any) -> None:
        self._send(self._EVENT + encode(event))

    def _send(self, text: bytes) -> None:
        size = bytes([0x80 | len(text)]) if len(text) < 126 else b"\xfe" + len(text).to_bytes(2)
        self.transport.write(b"\x81" + size + bytes(4) + text)  # a mask of zeros leaves the text as it is

    def data_received(self, data: bytes) -> None:
        data = self._partial + data
        if not self._upgraded and b"\r\n\r\n" in data:
            self._upgraded, data = True, data.partition(b"\r\n\r\n")[2]
        while self._upgraded and len(data) >= 2:
            start = {126: 4, 127: 10}.get(data[1], 2)
            end = start + (data[1] if start == 2 else int.from_bytes(data[2:start]))
            if len(data) < end:
                break
            self._packet(data[start:end])
            data = data[end:]
        self._partial = data

    def _packet(self, packet: bytes) -> None:
        if packet.startswith(self._STATES):
            self._pushed(int(_STATE_ID.search(packet)[1]), packet[len(self._EVENT) :])
        elif packet == b"2":  # ping
            self._send(b"3")
        elif packet.startswith(b"0"):
            self._send(b"40" + self._NAMESPACE)
        elif packet.startswith(b"40"):
            self._joined = True
            self._wake()
