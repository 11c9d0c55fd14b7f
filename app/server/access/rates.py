"""Rate limits, counted in this process's memory: by token, by address for callers with none, and wrong join codes.

A token gets an allowance of its own only once a route has accepted it. Until then it spends its address's, so
making tokens up gains nothing, and a pupil who is playing is safe from a classmate who floods.
Once an address is over its limit, a token that proves valid still gets in, and so does a code with its invite.
"""

import re
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable, MutableMapping
from math import ceil
from typing import Any

from app.engine.errors import RateLimited
from app.server.kit.clock import HOUR_MS, MINUTE_MS, Clock
from app.server.kit.http.addresses import address_of
from app.settings import Settings

TOKEN_READ = "parlour.token"
"""Where a route notes, in the scope, the token that it checked."""
OVER_LIMIT = "parlour.over_limit"
"""Where a join or a look-up finds, in the scope, the refusal that it must raise unless its invite is right."""
Scope = MutableMapping[str, Any]  # ASGI's
MAX_CALLERS = 100_000
_SESSIONS = "/v1/sessions/"
_tries_a_code = re.compile(r"/v1/join(-codes/[^/]+)?").fullmatch  # a join, or a look-up
_FREE = ("/healthz", "/readyz", "/play")  # answered from memory, at no more cost than a refusal
_PICTURES = ("/v1/pictures/", "/v1/media/")
_FORMULAS = "/play/formulas"  # unlike the files of /play, they take work
_PICTURE_COST = 0.1  # a page's pictures are many requests, and cheap ones
_LTI = "/lti/"
_READS_PER_MOVE = 2


class LeakyBuckets:
    """A leaky bucket for each caller. Past `capacity` callers, those not seen for longest are forgotten."""

    def __init__(self, amount: int, period_ms: int, capacity: int = MAX_CALLERS) -> None:
        self._amount = amount
        self._refill = amount / period_ms
        self._capacity = capacity
        self._buckets: OrderedDict[Hashable, tuple[float, int]] = OrderedDict()  # what is left, and when

    def __len__(self) -> int:
        return len(self._buckets)

    def __contains__(self, caller: Hashable) -> bool:
        return caller in self._buckets

    def spend(self, caller: Hashable, cost: float, now: int, *, owed: bool = False) -> int:
        """Spend and give 0, or spend nothing and give the seconds to wait. What is `owed` is spent even into debt."""
        left, at = self._buckets.pop(caller, None) or (self._amount, now)
        if now > at:
            left += (now - at) * self._refill
        if left > self._amount:
            left = self._amount
        wait = 0 if owed or left >= (cost or 1) else ceil(((cost or 1) - left) / self._refill / 1000)
        self._buckets[caller] = (left if wait else left - cost, now)
        if len(self._buckets) > self._capacity:
            self._buckets.popitem(last=False)
        return wait

    def wait(self, caller: Hashable, now: int) -> int:
        """The seconds until one could be spent."""
        return self.spend(caller, 0, now) if caller in self else 0


def _source(scope: Scope) -> tuple[str, str]:
    """Name an address's bucket. It has three, for pictures, LTI and the rest, so a flood of one spares the others."""
    path = scope["path"]
    kind = "pictures" if path.startswith((*_PICTURES, _FORMULAS)) else "lti" if path.startswith(_LTI) else ""
    return address_of(scope), kind


def _session_in(path: str) -> str:
    return path.split("/", 4)[3] if path.startswith(_SESSIONS) else ""


def _holder(token: bytes, path: str) -> tuple[bytes, str]:
    """Name a token's bucket. A key or a match's agent is in many sessions at once, and has one in each."""
    return token, _session_in(path)


Prover = Callable[[Scope, bytes, str], Awaitable[bytes | None]]
"""Given a request, its token and its session's id: the token or ticket that it carries, if that is valid there."""


class RateLimiter:
    def __init__(self, settings: Settings, clock: Clock, prove: Prover) -> None:
        self._prove = prove
        self._now = clock.now
        self._tokens = LeakyBuckets(settings.token_requests_per_minute, MINUTE_MS)
        self._addresses = LeakyBuckets(settings.address_requests_per_minute, MINUTE_MS)
        self._wrong_codes = LeakyBuckets(settings.wrong_codes_per_hour, HOUR_MS)

    async def admit(self, scope: Scope, token: bytes) -> bool:
        """Count a request, or refuse it. Gives whether it was counted against its token, and not its address."""
        path, now = scope["path"], self._now()
        if _tries_a_code(path) and (wait := self._wrong_codes.wait(address_of(scope), now)):
            scope[OVER_LIMIT] = RateLimited(
                "Too many wrong join codes from this address. Retry in {seconds} s.",
                retry_after=wait,
                reason="too_many_wrong_codes",
                seconds=wait,
            )
        if token and (holder := _holder(token, path)) in self._tokens:
            self._spend_token(holder, now)
            return True
        cost = _PICTURE_COST if path.startswith(_PICTURES) else 1
        is_free = path in _FREE or (path.startswith("/play/") and path != _FORMULAS)
        if is_free or not (wait := self._addresses.spend(_source(scope), cost, now)):
            return False
        refusal = RateLimited(
            "Too many requests from this address. Retry in {seconds} s.",
            retry_after=wait,
            reason="address_rate_limit",
            seconds=wait,
        )
        if _tries_a_code(path):
            scope.setdefault(OVER_LIMIT, refusal)
            return False
        if (proven := await self._prove(scope, token, _session_in(path))) is None:
            raise refusal
        self._spend_token(_holder(proven, path), now)
        return True

    def _spend_token(self, holder: Hashable, now: int) -> None:
        if wait := self._tokens.spend(holder, 1, now):
            raise RateLimited(
                "Too many requests with this token. Retry in {seconds} s.",
                retry_after=wait,
                reason="token_rate_limit",
                seconds=wait,
            )

    def settle(self, scope: Scope, token: bytes, known: bool, status: int) -> None:
        """Learn from the reply to a request that was admitted."""
        path = scope["path"]
        if status >= 400:
            if status == 404 and _tries_a_code(path):
                self._wrong_codes.spend(address_of(scope), 1, self._now(), owed=True)
            return
        if not known and token and scope.get(TOKEN_READ) == token.decode("latin-1"):
            self._addresses.spend(_source(scope), -1, self._now(), owed=True)
            self._tokens.spend(_holder(token, path), 1, self._now(), owed=True)
        # An agent asks its match where to move next, as often as it moves.
        if path.endswith("/submissions") and (token, "") in self._tokens:
            self._tokens.spend((token, ""), -_READS_PER_MOVE, self._now(), owed=True)
