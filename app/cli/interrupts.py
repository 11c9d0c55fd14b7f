"""Ctrl-C and SIGTERM, for a command that has results to give before it stops."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from app.server.kit.serving.shutdown import STOP_SIGNALS


class Interrupts:
    """A signal ends the command at once, unless it is the first within `deferred`, which only sets `exit_status`."""

    def __init__(self) -> None:
        self.exit_status = 0
        self._deferring = False

    def __bool__(self) -> bool:
        return bool(self.exit_status)

    def _on_signal(self, number: int, _: object) -> None:
        is_first, self.exit_status = not self, 128 + number
        if not (is_first and self._deferring):
            sys.exit(self.exit_status)

    @contextmanager
    def handled(self) -> Iterator[None]:
        before = [signal.signal(number, self._on_signal) for number in STOP_SIGNALS]
        try:
            yield
        finally:
            for number, handler in zip(STOP_SIGNALS, before, strict=True):
                signal.signal(number, handler)

    @contextmanager
    def deferred(self, deferring: bool = True) -> Iterator[None]:
        before, self._deferring = self._deferring, deferring
        try:
            yield
        finally:
            self._deferring = before
