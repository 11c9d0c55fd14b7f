"""The routes of webhooks and their delivery log, and the description of the calls that they make."""

from typing import Annotated, Any

from fastapi import Depends, Header, Query, Request, Response

from app.contract import webhooks as wire
from app.server.access.routes import Key, idempotency_claim
from app.server.kit.http import paging
from app.server.kit.http.routing import NO_BODY, json_router, reply
from app.server.kit.http.services import provided
from app.server.webhooks.sending import TIMEOUT_SECONDS
from app.server.webhooks.service import WebhookService, describe_webhook
from app.server.webhooks.tables import WebhookRow

router = json_router("Webhooks")
outgoing = json_router("Webhooks", "")
Webhooks = Annotated[WebhookService, provided(WebhookService)]


async def _own_webhook(webhook_id: str, webhooks: Webhooks, key: Key) -> WebhookRow:
    return await webhooks.owned(key, webhook_id)


OwnWebhook = Annotated[WebhookRow, Depends(_own_webhook)]


@router.post("/webhooks", response_model=wire.WebhookCreated, status_code=201)
async def create_webhook(request: Request, webhooks: Webhooks, key: Key, body: wire.WebhookCreate) -> Response:
    """Have the events of the key's sessions posted to an address. A key may have ten webhooks."""
    return reply(await webhooks.create(key, body, idempotency_claim(request, key, holds_tokens=True)), 201)


@router.get("/webhooks")
async def list_webhooks(
    webhooks: Webhooks, key: Key, after: paging.After = "", limit: paging.Limit = paging.DEFAULT_LIMIT
) -> wire.WebhookPage:
    """The key's own webhooks."""
    return await webhooks.page(key, after, limit)


@router.get("/webhooks/{webhook_id}")
async def get_webhook(webhook: OwnWebhook) -> wire.Webhook:
    """A webhook, without its secret."""
    return describe_webhook(webhook)


@router.patch("/webhooks/{webhook_id}")
async def update_webhook(webhooks: Webhooks, webhook: OwnWebhook, body: wire.WebhookUpdate) -> wire.Webhook:
    """Change the address or the events, or switch it on or off. Pending deliveries go to the new address."""
    return await webhooks.update(webhook, body)


@router.delete("/webhooks/{webhook_id}", status_code=204)
async def delete_webhook(webhooks: Webhooks, webhook: OwnWebhook) -> None:
    """Delete a webhook, with its log and whatever is still to be sent."""
    await webhooks.delete(webhook)


@router.get("/webhooks/{webhook_id}/deliveries")
async def list_deliveries(
    webhooks: Webhooks,
    webhook: OwnWebhook,
    status: Annotated[wire.DeliveryStatus | None, Query(description="Only those with this status.")] = None,
    after: paging.After = "",
    limit: paging.Limit = paging.DEFAULT_LIMIT,
) -> wire.WebhookDeliveryPage:
    """The delivery log. An entry is kept for as long as its session is."""
    return await webhooks.deliveries(webhook, status, after, limit)


@router.post(
    "/webhooks/{webhook_id}/deliveries/{delivery_id}/retry", response_model=wire.WebhookDelivery, dependencies=NO_BODY
)
async def retry_delivery(request: Request, webhooks: Webhooks, webhook: OwnWebhook, delivery_id: str) -> Response:
    """Send a delivery again now, with the same `webhook-id`, whatever became of it."""
    return reply(await webhooks.retry(webhook, delivery_id, idempotency_claim(request, webhook.owner)))


def _signed(
    webhook_id: Annotated[str, Header(description="The same on every try. Use it to drop repeats.")],
    webhook_timestamp: Annotated[int, Header(description="The time of this try, in Unix seconds.")],
    webhook_signature: Annotated[str, Header(description="A Standard Webhooks `v1` signature.")],
) -> None:
    """The headers of every call."""


_CALL: dict[str, Any] = {
    "dependencies": [Depends(_signed)],
    "response_class": Response,
    "response_description": f"Any 2xx within {TIMEOUT_SECONDS} seconds. Otherwise it is retried for about three days.",
    "responses": {410: {"description": "Switches the webhook off."}},
}


@outgoing.post("session.started", **_CALL)
def session_started(body: wire.SessionStartedCall) -> None:
    """Sent when one of the key's sessions starts."""


@outgoing.post("player.finished", **_CALL)
def player_finished(body: wire.PlayerFinishedCall) -> None:
    """Sent when a player's own turn is over or, in a game without such turns, at its end for each who completed it."""


@outgoing.post("session.finished", **_CALL)
def session_finished(body: wire.SessionFinishedCall) -> None:
    """Sent when a session finishes or is aborted. Calls can arrive in any order, so read the results for the state."""


@outgoing.post("turn.ready", **_CALL)
def turn_ready(body: wire.TurnReadyCall) -> None:
    """Sent once for each step and seat that a game waits for, but a house bot's. Only to a webhook that names it."""


@outgoing.post("lesson.finished", **_CALL)
def lesson_finished(body: wire.LessonFinishedCall) -> None:
    """Sent when a lesson is finished and its last table has ended. Only to a webhook that names it."""


@outgoing.post("grade.changed", **_CALL)
def grade_changed(body: wire.GradeChangedCall) -> None:
    """Sent when a pupil's grade in a lesson changes. Only to a webhook that names it."""
