"""Webhooks: each notice becomes a call to each of its key's receivers, signed as Standard Webhooks says."""

from datetime import UTC, datetime
from functools import partial
from typing import Any

import httpx
import msgspec
from pydantic import TypeAdapter
from standardwebhooks.webhooks import Webhook as Signer

from app.contract.times import optional_timestamp, timestamp
from app.contract.webhooks import PlayerFinishedCall, SessionFinishedCall, SessionStartedCall, TurnReadyCall
from app.engine.game import ERASED
from app.server.deliveries.service import (
    PLAYER_FINISHED,
    DeliveryOutcome,
    DeliveryRow,
    delivered,
    enqueue_delivery,
    failed,
    try_again,
)
from app.server.kit.clock import Clock
from app.server.kit.database import Connection, Database
from app.server.kit.outgoing import Outgoing, retry_after_seconds
from app.server.sessions.service import TURN_READY, Notice, OpenStep
from app.server.webhooks import queries

KIND = "webhook"
TIMEOUT_SECONDS = 20
Call = SessionStartedCall | PlayerFinishedCall | SessionFinishedCall | TurnReadyCall
_CALL: TypeAdapter[Call] = TypeAdapter(Call)


def _addressed(connection: Connection, delivery: DeliveryRow) -> str | None:
    """Give a stored `turn.ready` its `external_id` and `metadata`, or give None if its person has been erased.

    They are read for each try, so that the queue holds nothing for an erasure to remove.
    """
    call = TurnReadyCall.model_validate_json(delivery.payload)
    seat = queries.read_addressee(connection, call.data.session_id, call.data.player_id)
    if seat is None or (seat.name == ERASED and seat.token_hash is None):
        return None
    added = {"external_id": seat.external_id, "metadata": msgspec.json.decode(seat.config).get("metadata", {})}
    return call.model_copy(update={"data": call.data.model_copy(update=added)}).model_dump_json()


class WebhookSender:
    """The outbox's consumer and the courier's sender, for webhooks."""

    def __init__(self, clock: Clock, database: Database, outgoing: Outgoing) -> None:
        self._clock = clock
        self._database = database
        self._outgoing = outgoing

    def queue_calls(self, connection: Connection, notice: Notice) -> None:
        player_id = notice.player_id if notice.topic in (PLAYER_FINISHED, TURN_READY) else None
        subject: dict[str, Any] = {"session_id": notice.session_id, "player_id": player_id}
        dedupe_key = None
        if notice.topic == TURN_READY:
            opened = msgspec.json.decode(str(notice.details), type=OpenStep)
            subject |= {"phase": opened.phase, "step": opened.step, "deadline": optional_timestamp(opened.deadline)}
            subject |= {"external_id": None, "metadata": {}}  # until it is sent
            dedupe_key = f"{notice.session_id} {player_id} {opened.step}"
        call = _CALL.validate_python({"type": notice.topic, "timestamp": timestamp(notice.at), "data": subject})
        payload = call.model_dump_json()
        for webhook_id in queries.listening(connection, notice.owner, notice.topic):
            enqueue_delivery(
                connection,
                kind=KIND,
                target=webhook_id,
                topic=notice.topic,
                payload=payload,
                now=self._clock.now(),
                session_id=notice.session_id,
                player_id=player_id,
                webhook_id=webhook_id,
                dedupe_key=dedupe_key,
            )

    async def send(self, delivery: DeliveryRow) -> DeliveryOutcome:
        webhook = await self._database.read(lambda connection: queries.read_active(connection, delivery.target))
        if webhook is None:
            return failed("It was not sent: the webhook is switched off, or its key is revoked.")
        payload: str | None = delivery.payload
        if delivery.topic == TURN_READY:
            payload = await self._database.read(partial(_addressed, delivery=delivery))
        if payload is None:
            return failed("It was not sent: the person has been erased.")
        now = self._clock.now()
        sent_at = datetime.fromtimestamp(now // 1000, UTC)
        headers = {
            "content-type": "application/json",
            "webhook-id": delivery.id,
            "webhook-timestamp": str(now // 1000),
            "webhook-signature": Signer(webhook.secret).sign(delivery.id, sent_at, payload),
        }
        reply = await self._outgoing.request(
            "POST",
            webhook.url,
            headers=headers,
            content=payload.encode(),
            max_bytes=0,
            timeout_seconds=TIMEOUT_SECONDS,
        )
        answered = f"The receiver answered {reply.status_code}"
        if reply.is_success:
            return delivered(f"{answered}.")
        if reply.status_code == httpx.codes.GONE:
            await self._database.write(lambda connection: queries.change(connection, webhook.id, disabled_at=now))
            return failed(f"{answered}, so the webhook is switched off.")
        if reply.is_redirect:
            return try_again(f"{answered}. Redirects are not followed: give the webhook the final address.")
        return try_again(f"{answered}.", not_before_seconds=retry_after_seconds(reply, self._clock.now()))
