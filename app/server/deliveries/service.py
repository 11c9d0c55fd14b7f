"""A durable queue of calls to outside systems, each made at least once.

Call `register(runtime, kind, sender)` from a chore's `start`, and `enqueue(connection, ...)` in any write transaction.
A sender is an async function of the `DeliveryRow`. It returns `delivered(detail)`, `try_again(detail)` or
`failed(detail)`; if it raises, or takes over `SEND_SECONDS`, it is tried again. Tries back off by `runtime.clock` for
about three days. If it raises `Unsupported`, the delivery is left to other nodes and no try is counted. Deliveries are
not ordered.

A node leases a delivery before sending it, so only one sends, and another takes over if it dies. `SendingSlots`
decides whose turn it is; a delivery belongs to the key that owns its session. The rows are the log
(`app.server.deliveries.queries` reads them), and go with their session or webhook.
"""

import asyncio
import itertools
import logging
import random
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

from sqlalchemy import Connection

from app.engine.errors import Unavailable, Unsupported
from app.server.deliveries import queries as stored
from app.server.deliveries.sending_slots import ALL_SLOTS, SendingSlots
from app.server.deliveries.tables import DeliveryRow
from app.server.kit.outgoing import CallFailed, retry_after_seconds
from app.server.kit.tidying import at_shutdown
from app.server.runtime import Runtime

log = logging.getLogger("parlour.deliveries")

SEND_SECONDS = 25
LEASE_SECONDS = 30
BACKOFF_SECONDS = (5, 30, 300, 1800, *(hours * 3600 for hours in (2, 5, 10, 14, 20, 24)))
JITTER = 0.2  # the share by which a wait may be shorter, so that calls that failed together do not return together
_LEAVE_TO_OTHERS_MS = 60_000
_POLL_SECONDS = 0.2
_MAX_DETAIL = 500
_serial = itertools.count()  # in ids, so that the log keeps the order of one millisecond's events


class Outcome(NamedTuple):
    status: Literal["delivered", "pending", "failed"]
    detail: str
    not_before_seconds: float = 0


def delivered(detail: str) -> Outcome:
    return Outcome("delivered", detail)


def try_again(detail: str, *, not_before_seconds: float = 0) -> Outcome:
    return Outcome("pending", detail, not_before_seconds)


def failed(detail: str) -> Outcome:
    """For what no further try would mend."""
    return Outcome("failed", detail)


Sender = Callable[[DeliveryRow], Awaitable[Outcome]]
_senders: WeakKeyDictionary[Runtime, dict[str, Sender]] = WeakKeyDictionary()


def register(runtime: Runtime, kind: str, sender: Sender) -> None:
    _senders.setdefault(runtime, {})[kind] = sender


def enqueue(
    connection: Connection,
    *,
    kind: str,
    target: str,
    topic: str,
    payload: str,
    now: int,
    session_id: str | None = None,
    player_id: str | None = None,
    webhook_id: str | None = None,
) -> DeliveryRow:
    """Queue a call, due `now`. `target` is any name for the receiver, and `payload` any text without people's names."""
    delivery = DeliveryRow(
        id=f"msg_{now:011x}{next(_serial) % 2**32:08x}{secrets.token_hex(8)}",
        kind=kind,
        target=target,
        topic=topic,
        session_id=session_id,
        webhook_id=webhook_id,
        player_id=player_id,
        payload=payload,
        status="pending",
        attempts=0,
        created_at=now,
        due_at=now,
    )
    stored.add(connection, delivery)
    return delivery


def start(runtime: Runtime) -> None:
    courier = _Courier(runtime)
    runtime.repeat(0, courier.run)
    at_shutdown(runtime, courier.stop)


class _Call(NamedTuple):
    delivery: DeliveryRow
    backlog: stored.Backlog


class _Courier:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._sending: dict[asyncio.Task[None], _Call] = {}
        self._slots = SendingSlots(rest_seconds=_POLL_SECONDS)
        self._unsupported: dict[str, int] = {}  # sessions that are left to other nodes, and until when
        self._freed = asyncio.Event()

    async def run(self) -> None:
        self._freed.clear()
        if not await self._send_due():
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    await self._freed.wait()

    async def _send_due(self) -> bool:
        runtime, now = self._runtime, self._runtime.clock.now()
        if len(self._sending) >= ALL_SLOTS or not await runtime.fast_store.has_deliveries(now):
            return False
        self._unsupported = {session: until for session, until in self._unsupported.items() if until > now}
        due = stored.Due(now, [call.delivery.id for call in self._sending.values()], list(self._unsupported))
        backlogs = {each.target: each for each in await runtime.database.read(lambda c: stored.backlogs(c, due))}
        self._slots.keep_only(backlogs)
        sendable = (each for each in backlogs.values() if each.kind in _senders.get(runtime, ()))
        if not (slots := self._slots.allot(sendable, (call.backlog for call in self._sending.values()))):
            return False
        leased = await runtime.database.write(lambda c: stored.lease(c, due, slots, now + LEASE_SECONDS * 1000))
        for delivery in leased:
            task = asyncio.create_task(self._send(delivery))
            self._sending[task] = _Call(delivery, backlogs[delivery.target])
            task.add_done_callback(self._free)
        return bool(leased)

    def _free(self, task: asyncio.Task[None]) -> None:
        del self._sending[task]
        self._freed.set()

    async def _send(self, delivery: DeliveryRow) -> None:
        with suppress(Unavailable):  # the lease runs out, and it is sent again
            try:
                outcome = await self._try(delivery)
            except Unsupported:
                await self._leave_to_others(delivery)
            else:
                await self._settle(delivery, outcome)

    async def _leave_to_others(self, delivery: DeliveryRow) -> None:
        now = self._runtime.clock.now()
        self._unsupported[str(delivery.session_id)] = now + _LEAVE_TO_OTHERS_MS
        await self._runtime.database.write(lambda connection: stored.release(connection, delivery, now))

    async def _settle(self, delivery: DeliveryRow, outcome: Outcome) -> None:
        status, detail, not_before = outcome
        if status == "delivered":
            self._slots.succeeded(delivery.target)
        elif status == "pending":
            self._slots.failed(delivery.target)
        due_at = None
        if status == "pending" and delivery.attempts > len(BACKOFF_SECONDS):
            status = "failed"
        elif status == "pending":
            backoff = BACKOFF_SECONDS[delivery.attempts - 1] * random.uniform(1 - JITTER, 1)
            due_at = self._runtime.clock.now() + round(1000 * min(max(backoff, not_before), BACKOFF_SECONDS[-1]))
        printable = "".join(each if each.isprintable() else " " for each in detail[:_MAX_DETAIL])
        await self._runtime.database.write(lambda c: stored.settle(c, delivery, status, printable, due_at))

    async def _try(self, delivery: DeliveryRow) -> Outcome:
        try:
            async with asyncio.timeout(SEND_SECONDS):
                return await _senders[self._runtime][delivery.kind](delivery)
        except TimeoutError:
            return try_again(f"There was no answer in {SEND_SECONDS} seconds.")
        except Unsupported:
            raise
        except Unavailable as error:
            return try_again(str(error))
        except CallFailed as error:
            wait = retry_after_seconds(error.reply, self._runtime.clock.now()) if error.reply else 0
            return try_again(str(error), not_before_seconds=wait)
        except Exception:
            log.exception("delivery %s could not be sent", delivery.id)
            return try_again("The server failed to send it. Its log has the cause.")

    async def stop(self) -> None:
        """At shutdown, hand back what is under way, so that the next start need not wait for the leases."""
        cut_short, now = dict(self._sending), self._runtime.clock.now()
        for task in cut_short:
            task.cancel()
        await asyncio.gather(*cut_short, return_exceptions=True)
        _senders.pop(self._runtime, None)  # they may refer to the runtime, and so keep it alive

        def hand_back(connection: Connection) -> None:
            for delivery, _ in cut_short.values():
                stored.settle(connection, delivery, "pending", "The server stopped before the answer came.", now)

        if cut_short:
            with suppress(Unavailable):
                await self._runtime.database.write(hand_back)
