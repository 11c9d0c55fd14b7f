"""Rates, counted in this process's memory: by token, by address for callers with none, and wrong join codes.

A token gets an allowance of its own only once a route has accepted it. Until then it spends its address's, so
making tokens up gains nothing, and a pupil who is playing is safe from a classmate who floods.
"""

from collections.abc import Hashable
from functools import lru_cache
from ipaddress import IPv6Address, ip_address
from math import ceil

from starlette.types import Scope

from app.engine.errors import RateLimited
from app.runtime.clock import Clock
from app.settings import Settings

TOKEN_READ = "parlour.token"
"""Where a route notes, in the scope, the token that it checked."""
MAX_CALLERS = 100_000
_MINUTE, _HOUR = 60_000, 3_600_000
_SESSIONS = "/v1/sessions/"
_PROBES = ("/healthz", "/readyz")
_FILES = ("/v1/pictures/", "/play")
_FILE_COST = 0.1  # a page and its pictures are many requests, and cheap ones
_READS_A_MOVE = 2


class Allowances:
    """A leaky bucket for each caller. Past `capacity` callers, those not seen for longest are forgotten."""

    def __init__(self, amount: int, period: int, capacity: int = MAX_CALLERS) -> None:
        self._amount = amount
        self._refill = amount / period
        self._half = capacity // 2
        self._recent: dict[Hashable, tuple[float, int]] = {}
        self._older: dict[Hashable, tuple[float, int]] = {}

    def __len__(self) -> int:
        return len(self._recent) + len(self._older)

    def __contains__(self, caller: Hashable) -> bool:
        return caller in self._recent or caller in self._older

    def spend(self, caller: Hashable, cost: float, now: int, *, owed: bool = False) -> int:
        """Gives 0, or spends nothing and gives the seconds to wait. What is `owed` is spent even into debt."""
        left, at = self._recent.get(caller) or self._older.pop(caller, None) or (self._amount, now)
        if now > at:
            left += (now - at) * self._refill
        if left > self._amount:
            left = self._amount
        wait = 0 if owed or left >= (cost or 1) else ceil(((cost or 1) - left) / self._refill / 1000)
        self._recent[caller] = (left if wait else left - cost, now)
        if len(self._recent) >= self._half:
            self._recent, self._older = {}, self._recent
        return wait

    def wait(self, caller: Hashable, now: int) -> int:
        """The seconds until one could be spent."""
        return self.spend(caller, 0, now) if caller in self else 0


@lru_cache(maxsize=4096)
def _network(host: str) -> str:
    """One IPv6 subscriber has a whole /64 to choose from."""
    try:
        address = ip_address(host)
    except ValueError:
        return "unknown"
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or address.packed[:8].hex())
    return host


def _address(scope: Scope) -> str:
    client = scope.get("client")
    return _network(client[0][:64] if client else "")


def _holder(token: bytes, path: str) -> tuple[bytes, str]:
    """A key or a match's agent is in many sessions at once, and has an allowance in each."""
    return token, path.split("/", 4)[3] if path.startswith(_SESSIONS) else ""


class Rates:
    def __init__(self, settings: Settings, clock: Clock) -> None:
        self._now = clock.now
        self._tokens = Allowances(settings.token_requests_per_minute, _MINUTE)
        self._addresses = Allowances(settings.address_requests_per_minute, _MINUTE)
        self._wrong_codes = Allowances(settings.wrong_codes_per_hour, _HOUR)

    def admit(self, scope: Scope, token: bytes) -> bool:
        """Count a request, or refuse it. Gives whether its token is a known one."""
        path, now = scope["path"], self._now()
        # A right code is refused too, or the refusals would tell which codes are wrong.
        if path == "/v1/join" and (wait := self._wrong_codes.wait(_address(scope), now)):
            raise RateLimited(f"Too many wrong join codes from this address. Retry in {wait} s.", retry_after=wait)
        if token and (holder := _holder(token, path)) in self._tokens:
            if wait := self._tokens.spend(holder, 1, now):
                raise RateLimited(f"Too many requests with this token. Retry in {wait} s.", retry_after=wait)
            return True
        cost = _FILE_COST if path.startswith(_FILES) else 1
        if path not in _PROBES and (wait := self._addresses.spend(_address(scope), cost, now)):
            raise RateLimited(f"Too many requests from this address. Retry in {wait} s.", retry_after=wait)
        return False

    def settle(self, scope: Scope, token: bytes, known: bool, status: int) -> None:
        """Learn from the reply to a request that was admitted."""
        path = scope["path"]
        if status >= 400:
            if status == 404 and path == "/v1/join":
                self._wrong_codes.spend(_address(scope), 1, self._now(), owed=True)
            return
        if not known and token and scope.get(TOKEN_READ) == token.decode("latin-1"):
            self._addresses.spend(_address(scope), -1, self._now(), owed=True)
            self._tokens.spend(_holder(token, path), 1, self._now(), owed=True)
        # An agent asks its match where to move next, as often as it moves.
        if path.endswith("/submissions") and (token, "") in self._tokens:
            self._tokens.spend((token, ""), -_READS_A_MOVE, self._now(), owed=True)
