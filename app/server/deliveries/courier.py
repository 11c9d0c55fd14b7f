"""Sends the deliveries that are due.

A node leases a delivery before sending it, so only one sends, and another takes over if it dies. `SendingSlots`
decides whose turn it is; a delivery belongs to the key that owns its session.
"""

import asyncio
import logging
import random
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Literal, NamedTuple

from app.engine.errors import Unavailable, Unsupported
from app.engine.text import printable
from app.server.deliveries import queries
from app.server.deliveries.sending_slots import ALL_SLOTS, SendingSlots
from app.server.deliveries.tables import DeliveryRow
from app.server.kit.clock import Clock
from app.server.kit.database import Connection, Database, FastSql
from app.server.kit.outgoing import CallFailed, retry_after_seconds
from app.server.kit.scheduler import wait_for

log = logging.getLogger("parlour.deliveries")
SEND_SECONDS = 25
LEASE_SECONDS = 30
BACKOFF_SECONDS = (5, 30, 300, 1800, *(hours * 3600 for hours in (2, 5, 10, 14, 20, 24)))
JITTER = 0.2  # the share by which a wait may be shorter, so that calls that failed together do not return together
_LEAVE_TO_OTHERS_MS = 60_000
_POLL_SECONDS = 0.2
_SECONDS_BETWEEN_CALLS = 0.005  # dozens that begin at once keep the interpreter from moves for a tenth of a second
_MAX_DETAIL = 500


class DeliveryOutcome(NamedTuple):
    status: Literal["delivered", "pending", "failed"]
    detail: str
    not_before_seconds: float = 0


def delivered(detail: str) -> DeliveryOutcome:
    return DeliveryOutcome("delivered", detail)


def try_again(detail: str, *, not_before_seconds: float = 0) -> DeliveryOutcome:
    return DeliveryOutcome("pending", detail, not_before_seconds)


def failed(detail: str) -> DeliveryOutcome:
    """Give up, for what no further try would mend."""
    return DeliveryOutcome("failed", detail)


Sender = Callable[[DeliveryRow], Awaitable[DeliveryOutcome]]
"""Makes one call. If it raises, or takes over `SEND_SECONDS`, it is tried again.

If it raises `Unsupported`, the delivery is left to other nodes and no try is counted.
"""


class _Call(NamedTuple):
    delivery: DeliveryRow
    backlog: queries.Backlog


class Courier:
    def __init__(self, clock: Clock, database: Database, fast_sql: FastSql, senders: Mapping[str, Sender]) -> None:
        self._clock = clock
        self._database = database
        self._fast_sql = fast_sql
        self.senders = dict(senders)
        self._sending: dict[asyncio.Task[None], _Call] = {}
        self._slots = SendingSlots(rest_seconds=_POLL_SECONDS)
        self._unsupported: dict[str, int] = {}  # sessions that are left to other nodes, and until when
        self._freed = asyncio.Event()

    async def run(self) -> None:
        """Start the calls that are due, or else wait a little."""
        self._freed.clear()
        if not await self._send_due():
            await wait_for(self._freed, _POLL_SECONDS)

    async def _send_due(self) -> bool:
        now = self._clock.now()
        if len(self._sending) >= ALL_SLOTS or not await queries.has_deliveries(self._fast_sql, now):
            return False
        self._unsupported = {session: until for session, until in self._unsupported.items() if until > now}
        due = queries.Due(now, [call.delivery.id for call in self._sending.values()], list(self._unsupported))
        backlogs = {each.target: each for each in await self._database.read(lambda c: queries.backlogs(c, due))}
        self._slots.keep_only(backlogs)
        sendable = (each for each in backlogs.values() if each.kind in self.senders)
        if not (slots := self._slots.allot(sendable, (call.backlog for call in self._sending.values()))):
            return False
        leased = await self._database.write(lambda c: queries.lease(c, due, slots, now + LEASE_SECONDS * 1000))
        for delivery in leased:
            task = asyncio.create_task(self._send(delivery))
            self._sending[task] = _Call(delivery, backlogs[delivery.target])
            task.add_done_callback(self._free)
            await asyncio.sleep(_SECONDS_BETWEEN_CALLS)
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
        now = self._clock.now()
        self._unsupported[str(delivery.session_id)] = now + _LEAVE_TO_OTHERS_MS
        await self._database.write(lambda connection: queries.release(connection, delivery, now))

    async def _settle(self, delivery: DeliveryRow, outcome: DeliveryOutcome) -> None:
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
            due_at = self._clock.now() + round(1000 * min(max(backoff, not_before), BACKOFF_SECONDS[-1]))
        detail = printable(detail[:_MAX_DETAIL])
        await self._database.write(lambda c: queries.settle(c, delivery, status, detail, due_at))

    async def _try(self, delivery: DeliveryRow) -> DeliveryOutcome:
        try:
            async with asyncio.timeout(SEND_SECONDS):
                return await self.senders[delivery.kind](delivery)
        except TimeoutError:
            return try_again(f"There was no answer in {SEND_SECONDS} seconds.")
        except Unsupported:
            raise
        except Unavailable as error:
            return try_again(str(error))
        except CallFailed as error:
            wait = retry_after_seconds(error.reply, self._clock.now()) if error.reply else 0
            return try_again(str(error), not_before_seconds=wait)
        except Exception:
            log.exception("delivery %s could not be sent", delivery.id)
            return try_again("The server failed to send it. Its log has the cause.")

    async def stop(self) -> None:
        """At shutdown, hand back what is under way, so that the next start need not wait for the leases."""
        cut_short, now = dict(self._sending), self._clock.now()
        for task in cut_short:
            task.cancel()
        await asyncio.gather(*cut_short, return_exceptions=True)

        def hand_back(connection: Connection) -> None:
            for delivery, _ in cut_short.values():
                queries.settle(connection, delivery, "pending", "The server stopped before the answer came.", now)

        if cut_short:
            with suppress(Unavailable):
                await self._database.write(hand_back)
