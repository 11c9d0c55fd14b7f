"""Webhooks: each notice becomes a call to each of its key's receivers, signed as Standard Webhooks says."""

import base64
import secrets
from datetime import UTC, datetime
from functools import partial

import httpx
from pydantic import TypeAdapter
from sqlalchemy import Connection
from standardwebhooks.webhooks import Webhook as Signer

from app.contract.times import timestamp
from app.contract.webhooks import PlayerFinishedCall, SessionFinishedCall, SessionStartedCall
from app.server.deliveries import outbox
from app.server.deliveries import service as deliveries
from app.server.deliveries.tables import DeliveryRow
from app.server.kit.outgoing import Outgoing, retry_after_seconds
from app.server.runtime import Runtime
from app.server.sessions.queries.changes import Notice
from app.server.webhooks import queries as stored

KIND = "webhook"
TIMEOUT_SECONDS = 20
Call = SessionStartedCall | PlayerFinishedCall | SessionFinishedCall
_CALL: TypeAdapter[Call] = TypeAdapter(Call)


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


def start(runtime: Runtime) -> None:
    outgoing = Outgoing(allow_private=runtime.settings.allow_private_targets)
    outbox.subscribe(runtime, partial(_queue_calls, runtime))
    deliveries.register(runtime, KIND, partial(_send, runtime, outgoing))


def _queue_calls(runtime: Runtime, connection: Connection, notice: Notice) -> None:
    player_id = notice.player_id if notice.topic == outbox.PLAYER_FINISHED else None
    subject = {"session_id": notice.session_id, "player_id": player_id}
    call = _CALL.validate_python({"type": notice.topic, "timestamp": timestamp(notice.at), "data": subject})
    payload = call.model_dump_json()
    for webhook_id in stored.listening(connection, notice.owner, notice.topic):
        deliveries.enqueue(
            connection,
            kind=KIND,
            target=webhook_id,
            topic=notice.topic,
            payload=payload,
            now=runtime.clock.now(),
            session_id=notice.session_id,
            player_id=player_id,
            webhook_id=webhook_id,
        )


async def _send(runtime: Runtime, outgoing: Outgoing, delivery: DeliveryRow) -> deliveries.Outcome:
    webhook = await runtime.database.read(lambda connection: stored.read_active(connection, delivery.target))
    if webhook is None:
        return deliveries.failed("It was not sent: the webhook is switched off, or its key is revoked.")
    now = runtime.clock.now()
    sent_at = datetime.fromtimestamp(now // 1000, UTC)
    headers = {
        "content-type": "application/json",
        "webhook-id": delivery.id,
        "webhook-timestamp": str(now // 1000),
        "webhook-signature": Signer(webhook.secret).sign(delivery.id, sent_at, delivery.payload),
    }
    reply = await outgoing.request(
        "POST",
        webhook.url,
        headers=headers,
        content=delivery.payload.encode(),
        max_bytes=0,
        timeout_seconds=TIMEOUT_SECONDS,
    )
    answered = f"The receiver answered {reply.status_code}"
    if reply.is_success:
        return deliveries.delivered(f"{answered}.")
    if reply.status_code == httpx.codes.GONE:
        await runtime.database.write(lambda connection: stored.change(connection, webhook.id, disabled_at=now))
        return deliveries.failed(f"{answered}, so the webhook is switched off.")
    if reply.is_redirect:
        return deliveries.try_again(f"{answered}. Redirects are not followed: give the webhook the final address.")
    return deliveries.try_again(f"{answered}.", not_before_seconds=retry_after_seconds(reply, runtime.clock.now()))
