"""The time, in Unix milliseconds.

It runs on the machine's uptime, and is set by a reference: the database server's clock, so that nodes agree, or on
SQLite the machine's own. A jump of the reference is believed only once it has lasted, so a short one changes nothing.
"""

import logging
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

log = logging.getLogger("parlour.runtime")
MINUTE_MS, HOUR_MS, DAY_MS = 60_000, 3_600_000, 86_400_000
FOLLOW_SECONDS = 1
_SLOWEST_USEFUL_ANSWER_SECONDS = 0.05
_DRIFT_SECONDS = 2
_JUMP_HOLD_SECONDS = 300
_STEADY_SECONDS = 15
_PLAUSIBLE_GAP_MS = HOUR_MS

# It must count the time that a laptop sleeps, which `time.monotonic` does on Windows alone.
_UPTIME_CLOCK = getattr(time, "CLOCK_BOOTTIME", getattr(time, "CLOCK_MONOTONIC", None))
_uptime = time.monotonic if _UPTIME_CLOCK is None else partial(time.clock_gettime, _UPTIME_CLOCK)


class _Jump(NamedTuple):
    offset: float
    since: float


class Clock:
    _offset: float | None = None  # from the uptime to Unix time, in seconds
    _jump: _Jump | None = None
    _set_at = 0.0
    _trusted_from = 0
    _last_stored: int | None = None

    def now(self) -> int:
        return int(1000 * (time.time() if self._offset is None else _uptime() + self._offset))

    @property
    def trusted_from(self) -> int:
        """The time until which whatever cannot be undone, such as a purge or a session's closing, must wait."""
        return self._trusted_from if self._jump is None else self.now() + 1000 * _JUMP_HOLD_SECONDS

    @property
    def is_steady(self) -> bool:
        """Whether it agrees with the reference, and has done so for a while."""
        return self._offset is not None and self._jump is None and _uptime() - self._set_at > _STEADY_SECONDS

    def check_against(self, last_stored: int | None) -> None:
        """At the start, compare the time with one in the database. A long gap may be a weekend, or a wrong clock."""
        self._last_stored = last_stored
        if self._offset is not None and last_stored is not None and self.now() - last_stored > _PLAUSIBLE_GAP_MS:
            self._trusted_from = self.now() + 1000 * _JUMP_HOLD_SECONDS

    async def follow(self, database_time: Callable[[], Awaitable[float | None]]) -> None:
        """Compare the time with the reference: the database's Unix time, or else the machine's."""
        asked = _uptime()
        server = await database_time()
        answered = _uptime()
        if server is None:
            self._observe(time.time() - answered, answered)
        elif self._offset is None or answered - asked < _SLOWEST_USEFUL_ANSWER_SECONDS:
            self._observe(server - (asked + answered) / 2, answered)

    def _observe(self, offset: float, uptime: float) -> None:
        if self._offset is None:
            self._offset, self._set_at = offset, uptime
        elif abs(offset - self._offset) <= _DRIFT_SECONDS:
            self._offset, self._jump = offset, None
        elif self._began_ahead(offset, uptime):
            self._set(offset, uptime)
        elif self._jump is None or abs(offset - self._jump.offset) > _DRIFT_SECONDS:
            log.warning("the clock has jumped by %+.0f s, which is ignored unless it lasts", offset - self._offset)
            self._jump = _Jump(offset, uptime)
        elif uptime - self._jump.since >= _JUMP_HOLD_SECONDS:
            self._set(offset, uptime)

    def _began_ahead(self, offset: float, uptime: float) -> bool:
        """Did the process start during a jump that has now ended? It must then rejoin the others at once."""
        if self._last_stored is None or uptime - self._set_at > _JUMP_HOLD_SECONDS:
            return False
        return self._last_stored <= 1000 * (uptime + offset) < self.now()

    def _set(self, offset: float, uptime: float) -> None:
        log.warning("the time moves by %+.0f s", uptime + offset - self.now() / 1000)
        self._offset, self._jump, self._set_at, self._last_stored = offset, None, uptime, None
        self._trusted_from = self.now() + 1000 * _JUMP_HOLD_SECONDS
