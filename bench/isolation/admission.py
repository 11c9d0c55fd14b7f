"""Floods from a school's address, while its own people try to get in."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from app.settings import Settings
from bench.isolation.trial import Outcome, Trial, up_to
from bench.tables import Session
from bench.wire import Http, encode, require

_WRONG_CODES_PER_SECOND = 10
_FLOODING_CONNECTIONS = 4


class _Request(NamedTuple):
    method: str
    path: str
    token: str | None = None
    body: bytes = b""


def _default(setting: str) -> int:
    return Settings.model_fields[setting].default


def _join(fields: Mapping[str, Any], name: str) -> _Request:
    return _Request("POST", "/v1/join", body=encode({**fields, "name": name}))


async def _arrivals(trial: Trial) -> dict[str, list[_Request]]:
    """First requests by each way in. No token has been used yet, and a QR code holds the code or the `join_url`."""
    ways: dict[str, list[_Request]] = {"right_codes": [], "qr_codes": [], "seat_links": [], "host_tokens": []}
    for _ in range(trial.sizes.arrivals):
        body = {"game": "suit-quiz", "joining": "open", "players": [{"name": "Linked"}]}
        made = await trial.http.post("/v1/sessions", trial.keys.healthy, body)
        session, code = Session.from_reply(made), {"code": made["session"]["code"]}
        link = dict(parse_qsl(urlsplit(made["session"].get("join_url") or "").fragment))
        ways["right_codes"].append(_join(code, "Typed"))
        ways["qr_codes"].append(_join(code | link, "Scanned"))
        ways["seat_links"].append(_Request("GET", "/v1/me", session.tokens[0]))
        ways["host_tokens"].append(_Request("GET", session.path, session.host))
    return ways


async def _arrive(trial: Trial, requests: Sequence[_Request]) -> str:
    http, admitted = trial.connection(), 0
    for request in requests:
        await asyncio.sleep(trial.sizes.seconds / len(requests))
        status, reply = await http.request(*request)
        require(status < 300 or status == 429, f"{request.method} {request.path} gave {status}: {reply[:300]!r}")
        admitted += status < 300
    return f"{admitted} of {len(requests)}"


async def _flood(
    trial: Trial, send: Callable[[Http], Awaitable[None]], allowance: int, connections: int, pause_seconds: float
) -> Outcome:
    """Spend the address's allowance until it is refused, then keep it spent until everyone has tried."""
    ways, flooders = await _arrivals(trial), [trial.connection() for _ in range(connections)]
    sizes = trial.sizes

    def is_spent() -> bool:
        return any(refusal.startswith("429") for refusal in trial.refusals)

    async def spend(http: Http) -> None:
        for _ in up_to(sizes.flood_requests // connections, 3 * sizes.most_seconds):
            await send(http)
            if is_spent():
                return

    async def keep_spent(http: Http, arriving: asyncio.Future[list[str]]) -> None:
        while not arriving.done():
            await send(http)
            await asyncio.sleep(pause_seconds)

    async with trial.measured():
        await asyncio.gather(*map(spend, flooders))
        require(is_spent() or sizes.flood_requests <= allowance, f"The flood never got a 429: {dict(trial.refusals)}.")
        arriving = asyncio.gather(*(_arrive(trial, requests) for requests in ways.values()))
        await asyncio.gather(arriving, *(keep_spent(http, arriving) for http in flooders))
    return dict(zip(ways, arriving.result(), strict=True))


async def wrong_codes(trial: Trial) -> Outcome:
    guess = _join({"code": "000000"}, "Guesser")

    async def send(http: Http) -> None:
        require(await trial.attempt(*guess, expecting=(404,), http=http) is None, "A wrong code got a seat.")

    return await _flood(trial, send, _default("wrong_codes_per_hour"), 1, 1 / _WRONG_CODES_PER_SECOND)


async def no_token(trial: Trial) -> Outcome:
    async def send(http: Http) -> None:
        reply = await trial.attempt("GET", "/v1/me", expecting=(401,), http=http)
        require(reply is None, "A request without a token was served.")

    return await _flood(trial, send, _default("address_requests_per_minute"), _FLOODING_CONNECTIONS, 0)
