"""Webhooks: each notice becomes a call to each of its key's receivers, signed as Standard Webhooks says."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import httpx
import msgspec
from pydantic import TypeAdapter
from standardwebhooks.webhooks import Webhook as Signer

from app.contract import webhooks as wire
from app.contract.times import optional_timestamp, timestamp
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
from app.server.lessons.service import LessonHead, LessonNotice
from app.server.sessions.service import TURN_READY, Notice, OpenStep, waiting_room_id
from app.server.webhooks import queries

KIND = "webhook"
TIMEOUT_SECONDS = 20
_READS_AT_ONCE = 2  # calls start in dozens, and each busy thread takes the interpreter from moves
Call = (
    wire.SessionStartedCall
    | wire.PlayerFinishedCall
    | wire.SessionFinishedCall
    | wire.TurnReadyCall
    | wire.LessonFinishedCall
    | wire.GradeChangedCall
)
_CALL: TypeAdapter[Call] = TypeAdapter(Call)


def _payload(topic: str, at: int, subject: dict[str, Any]) -> str:
    """Write a call as the queue keeps it: with ids alone, so that it holds nothing for an erasure to remove."""
    call = _CALL.validate_python({"type": topic, "timestamp": timestamp(at), "data": subject})
    return call.model_dump_json()


def _completed(connection: Connection, delivery: DeliveryRow) -> str | None:
    """Give a stored call its `metadata`, `external_id` and grade as they are now, or None if it must not be sent."""
    now = queries.read_subject(connection, str(delivery.session_id), delivery.player_id)
    if now is None or (delivery.topic == TURN_READY and now.name in (ERASED, None) and now.token_hash is None):
        return None
    call, metadata = _CALL.validate_json(delivery.payload), msgspec.json.decode(now.config).get("metadata", {})
    facts = {"lesson_id": now.lesson_id, "metadata": metadata, "external_id": now.external_id, "percent": now.percent}
    added = {name: value for name, value in facts.items() if name in type(call.data).model_fields}
    return call.model_copy(update={"data": call.data.model_copy(update=added)}).model_dump_json()


class WebhookSender:
    """The outbox's consumer and the courier's sender, for webhooks."""

    def __init__(self, clock: Clock, database: Database, outgoing: Outgoing) -> None:
        self._clock = clock
        self._database = database
        self._outgoing = outgoing
        self._reading = asyncio.Semaphore(_READS_AT_ONCE)

    def queue_calls(self, connection: Connection, notice: Notice) -> None:
        player_id = notice.player_id if notice.topic in (PLAYER_FINISHED, TURN_READY) else None
        subject: dict[str, Any] = {"session_id": notice.session_id, "player_id": player_id}
        dedupe_key = None
        if notice.topic == TURN_READY:
            opened = msgspec.json.decode(str(notice.details), type=OpenStep)
            subject |= {"phase": opened.phase, "step": opened.step, "deadline": optional_timestamp(opened.deadline)}
            dedupe_key = f"{notice.session_id} {player_id} {opened.step}"
        payload = _payload(notice.topic, notice.at, subject)
        for webhook_id in queries.listening(connection, notice.owner, notice.topic):
            self._queue(connection, webhook_id, notice.topic, payload, notice.session_id, player_id, dedupe_key)

    def queue_lesson_calls(self, connection: Connection, lesson: LessonHead, notices: Sequence[LessonNotice]) -> None:
        """Consume the gradebook's notices. Their calls are logged under the lesson's waiting room."""
        if lesson.owner is None:
            return
        room = waiting_room_id(lesson.id)
        wanting = {topic: queries.listening(connection, lesson.owner, topic) for topic in {n.topic for n in notices}}
        for notice in notices:
            for webhook_id in wanting[notice.topic]:
                payload = _payload(notice.topic, notice.at, {"lesson_id": lesson.id, "player_id": notice.player_id})
                self._queue(connection, webhook_id, notice.topic, payload, room, notice.player_id)

    def _queue(
        self,
        connection: Connection,
        webhook_id: str,
        topic: str,
        payload: str,
        session_id: str,
        player_id: str | None,
        dedupe_key: str | None = None,
    ) -> None:
        enqueue_delivery(
            connection,
            kind=KIND,
            target=webhook_id,
            topic=topic,
            payload=payload,
            now=self._clock.now(),
            session_id=session_id,
            player_id=player_id,
            webhook_id=webhook_id,
            dedupe_key=dedupe_key,
        )

    async def send(self, delivery: DeliveryRow) -> DeliveryOutcome:
        async with self._reading:
            webhook, payload = await self._database.read(
                lambda c: (queries.read_active(c, delivery.target), _completed(c, delivery))
            )
        if webhook is None:
            return failed("It was not sent: the webhook is switched off, or its key is revoked.")
        if payload is None:
            return failed("It was not sent: the person has been erased, or the session deleted.")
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
