"""Write coalescing: what one pass of the event loop has written is sent together.

A write to a socket is the largest single cost of a move. Coalesced, a reply's head and body are one write, and a
batch's replies and events leave in one burst.
"""

import asyncio
from typing import Any

_MAX_BYTES = 64 * 1024  # past this a writer must feel its reader's pace at once


class WriteCoalescer:
    """The transports of one server that have something to send."""

    def __init__(self) -> None:
        self._waiting: list[CoalescingTransport] = []

    def add(self, transport: "CoalescingTransport") -> None:
        if not self._waiting:
            asyncio.get_running_loop().call_soon(self._flush)
        self._waiting.append(transport)

    def _flush(self) -> None:
        waiting, self._waiting = self._waiting, []
        for transport in waiting:
            transport.flush()


class CoalescingTransport:
    __slots__ = ("_coalescer", "_transport", "_unsent", "is_closing")

    def __init__(self, transport: asyncio.Transport, coalescer: WriteCoalescer) -> None:
        self._transport = transport
        self._coalescer = coalescer
        self._unsent = b""
        self.is_closing = transport.is_closing

    def write(self, data: bytes) -> None:
        if not self._unsent:
            self._coalescer.add(self)
        self._unsent += data
        if len(self._unsent) > _MAX_BYTES:
            self.flush()

    def flush(self) -> None:
        data, self._unsent = self._unsent, b""
        if data and not self.is_closing():
            self._transport.write(data)

    def close(self) -> None:
        self.flush()
        self._transport.close()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)
