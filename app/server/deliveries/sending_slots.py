"""Shares one process's outgoing calls among keys and their targets, so that those that hang delay only themselves."""

from collections import Counter
from collections.abc import Collection, Iterable
from time import monotonic

from app.server.deliveries.queries import Backlog

PER_TARGET = 4
PER_KEY = 16
SHARED_SLOTS = 64
# Even with the shared slots taken, a key may have this many calls open to healthy targets, and one to a failing one.
RESERVED_PER_KEY = 4
ALL_SLOTS = 256
_FAILING_PER_KEY = PER_KEY - PER_TARGET


class SendingSlots:
    """Allots calls. A target whose last call failed gets one at a time."""

    def __init__(self, rest_seconds: float) -> None:
        self._rest_seconds = rest_seconds  # between a failing target's calls, or one that fails at once would spin
        self._failed_at: dict[str, float] = {}

    def failed(self, target: str) -> None:
        self._failed_at[target] = monotonic()

    def succeeded(self, target: str) -> None:
        self._failed_at.pop(target, None)

    def keep_only(self, targets: Collection[str]) -> None:
        """Forget the failures of targets that have nothing left to send."""
        self._failed_at = {target: at for target, at in self._failed_at.items() if target in targets}

    def allot(self, due: Iterable[Backlog], open_calls: Iterable[Backlog]) -> Counter[str]:
        """How many calls each target may start. Slots go round one at a time, to the keys that have fewest first."""
        usage = _Usage()
        for call in open_calls:
            usage.add(call, failing=call.target in self._failed_at)
        rested_since = monotonic() - self._rest_seconds
        waiting = [each for each in due if self._failed_at.get(each.target, rested_since) <= rested_since]
        allotted: Counter[str] = Counter()
        while waiting:
            waiting.sort(key=lambda each: self._rank(each, usage))
            served = []
            for backlog in waiting:
                if usage.has_room(backlog, failing=(failing := backlog.target in self._failed_at)):
                    usage.add(backlog, failing=failing)
                    served.append(backlog)
            allotted.update(backlog.target for backlog in served)
            waiting = served
        return allotted

    def _rank(self, backlog: Backlog, usage: "_Usage") -> tuple[float, ...]:
        """Give the key to sort by. Failing targets come last, the one that failed longest ago first."""
        failed_at = self._failed_at.get(backlog.target, float("-inf"))
        return failed_at, usage.by_key[backlog.owner], usage.by_target[backlog.target], backlog.due_at or 0


class _Usage:
    def __init__(self) -> None:
        self.total = 0
        self.by_target: Counter[str] = Counter()
        self.by_key: Counter[str | None] = Counter()
        self.failing_by_key: Counter[str | None] = Counter()

    def add(self, call: Backlog, *, failing: bool) -> None:
        self.total += 1
        self.by_target[call.target] += 1
        self.by_key[call.owner] += 1
        self.failing_by_key[call.owner] += failing

    def has_room(self, call: Backlog, *, failing: bool) -> bool:
        to_target, of_key = self.by_target[call.target], self.by_key[call.owner]
        failing_of_key = self.failing_by_key[call.owner]
        if of_key >= PER_KEY:
            return False
        if failing:
            fits, is_reserved = to_target == 0 and failing_of_key < _FAILING_PER_KEY, failing_of_key == 0
        else:
            fits, is_reserved = to_target < PER_TARGET, of_key - failing_of_key < RESERVED_PER_KEY
        return fits and self.total < (ALL_SLOTS if is_reserved else SHARED_SLOTS)
