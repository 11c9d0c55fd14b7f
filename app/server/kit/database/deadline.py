"""How long one operation may wait for the database, in all."""

from collections.abc import Mapping
from contextvars import ContextVar
from time import monotonic

DEADLINE_SECONDS = 8.0  # a request may meet two in a row, and must be answered within 20 s


class Deadline:
    """A countdown. It is paused while our own code runs inside a transaction, since that is no stall."""

    __slots__ = ("_ends_at", "_paused_with")

    def __init__(self) -> None:
        self._ends_at = monotonic() + DEADLINE_SECONDS
        self._paused_with: float | None = None

    @property
    def seconds_left(self) -> float:
        paused_with = self._paused_with  # read once, since another thread may resume it
        return max(0.0, self._ends_at - monotonic()) if paused_with is None else paused_with

    @property
    def paused(self) -> bool:
        return self._paused_with is not None

    def pause(self) -> None:
        self._paused_with = self.seconds_left

    def resume(self) -> None:
        self._ends_at = monotonic() + self.seconds_left
        self._paused_with = None


thread_deadline: ContextVar[Deadline | None] = ContextVar("thread_deadline", default=None)
"""That of the transaction which this thread runs. Migrations and commands have none."""


def server_timeouts_ms(lock_timeout_ms: int) -> dict[str, int]:
    """PostgreSQL's own limits. The second ends a statement that its client has given up on."""
    return {"lock_timeout": lock_timeout_ms, "statement_timeout": round(1000 * (DEADLINE_SECONDS + 1))}


def set_timeouts(timeouts_ms: Mapping[str, int], *, local: bool = True) -> str:
    """The one statement that sets them all, for the transaction or else for the session."""
    return "SELECT " + ", ".join(f"set_config('{name}', '{value}', {local})" for name, value in timeouts_ms.items())
