"""Webhooks that never answer, beside a healthy key's that does. The receivers listen on loopback."""

import asyncio
import time
from contextlib import closing

from bench.isolation.trial import Outcome, Trial
from bench.tables import SEATS, Session
from bench.wire import HOST, require

_HANGING, _WEBHOOKS_PER_KEY = 16, 10


class _Receiver(asyncio.Protocol):
    """One call. Its bytes are kept in `calls`, and it is answered once its JSON has ended, or never."""

    def __init__(self, trial: Trial, calls: list[bytearray], answers: bool) -> None:
        self._trial = trial
        self._answers = answers
        self._received = bytearray()
        calls.append(self._received)

    def connection_made(self, transport: asyncio.Transport) -> None:
        self._transport = self._trial.stack.enter_context(closing(transport))

    def data_received(self, data: bytes) -> None:
        self._received += data
        if self._answers and data.endswith(b"}"):
            self._transport.write(b"HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n")
            self._transport.close()


async def _subscribe(trial: Trial, key: str, calls: list[bytearray], *, answers: bool) -> None:
    server = await asyncio.get_running_loop().create_server(lambda: _Receiver(trial, calls, answers), HOST, 0)
    trial.stack.callback(server.close)
    made = await trial.http.post("/v1/webhooks", key, {"url": f"http://{HOST}:{server.sockets[0].getsockname()[1]}/"})
    trial.stack.push_async_callback(trial.http.request, "DELETE", f"/v1/webhooks/{made['id']}", key)


async def _start_game(trial: Trial, key: str) -> Session:
    session = await Session.create(trial.http, "one-word", SEATS, {}, key)
    await session.start(trial.http)
    return session


async def webhooks(trial: Trial) -> Outcome:
    keys, hanging, healthy = trial.keys, [], []
    for number in range(_HANGING):
        await _subscribe(trial, keys.load if number < _WEBHOOKS_PER_KEY else keys.second_load, hanging, answers=False)
    await _subscribe(trial, keys.healthy, healthy, answers=True)
    async with trial.measured():
        for key in (keys.load, keys.second_load) * trial.sizes.webhook_sessions:
            session = await _start_game(trial, key)
            await trial.http.post(f"{session.path}/abort", session.host)
        await asyncio.sleep(trial.sizes.seconds)
        session_id = (await _start_game(trial, keys.healthy)).id.encode()
        start = time.monotonic()
        async for _ in trial.polls():
            if has_come := any(session_id in call for call in healthy):
                break
        seconds = time.monotonic() - start
    require(any(hanging), "No hanging webhook was called.")
    return {"hanging_calls": len(hanging), "healthy_event_seconds": seconds if has_come else f"over {seconds:.0f}"}
