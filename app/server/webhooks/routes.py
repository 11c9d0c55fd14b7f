"""Webhooks, their delivery log, and the description of the calls that they make."""

from collections.abc import Collection
from typing import Annotated, Any

from fastapi import Depends, Header, Query, Request, Response
from sqlalchemy import Connection

from app.contract import webhooks as wire
from app.contract.times import optional_timestamp, timestamp
from app.engine.errors import Conflict, InvalidRequest, NotFound
from app.server.access import tokens
from app.server.access.idempotency import CreatedReply, create_once, earlier_reply
from app.server.access.retries import retry_of
from app.server.access.routes import Key, Service
from app.server.deliveries import queries as deliveries
from app.server.deliveries.tables import DeliveryRow, WebhookRow
from app.server.kit.http import paging
from app.server.kit.http.bodies import json_router, reply, to_json
from app.server.kit.http.no_body import NO_BODY
from app.server.kit.outgoing import Outgoing, TargetRefused
from app.server.runtime import Runtime
from app.server.webhooks import queries as stored
from app.server.webhooks.sending import TIMEOUT_SECONDS, new_secret

router = json_router("Webhooks")
outgoing = json_router("Webhooks", "")
MAX_WEBHOOKS = 10
_DELETES_PER_TRANSACTION = 250  # on SQLite, moves wait for each


def _describe(row: WebhookRow) -> wire.Webhook:
    events = [topic for topic in wire.TOPICS if topic in row.topics.split()]
    enabled = row.disabled_at is None
    return wire.Webhook(id=row.id, url=row.url, events=events, enabled=enabled, created_at=timestamp(row.created_at))


def _describe_delivery(row: DeliveryRow) -> wire.WebhookDelivery:
    times = {"created_at": row.created_at, "attempted_at": row.attempted_at, "next_attempt_at": row.due_at}
    written = {name: optional_timestamp(at) for name, at in times.items()}
    return wire.WebhookDelivery.model_validate({**row.model_dump(), "type": row.topic, **written})


def _topics(events: Collection[str]) -> str:
    return " ".join(sorted(set(events)))


async def _check_address(runtime: Runtime, url: str) -> None:
    try:
        await Outgoing(allow_private=runtime.settings.allow_private_targets).check(url)
    except TargetRefused as refusal:
        raise InvalidRequest(str(refusal), field="url") from None


def _find(connection: Connection, key: str, webhook_id: str) -> WebhookRow:
    if (webhook := stored.read(connection, key, webhook_id)) is None:
        raise NotFound("There is no such webhook.")
    return webhook


async def _own_webhook(webhook_id: str, runtime: Service, key: Key) -> WebhookRow:
    return await runtime.database.read(lambda connection: _find(connection, key, webhook_id))


OwnWebhook = Annotated[WebhookRow, Depends(_own_webhook)]


@router.post("/webhooks", response_model=wire.WebhookCreated, status_code=201)
async def create_webhook(request: Request, runtime: Service, key: Key, body: wire.WebhookCreate) -> Response:
    """Have the events of the key's sessions posted to an address. A key may have ten webhooks."""
    claim, now = retry_of(request, key, holds_tokens=True), runtime.clock.now()
    if earlier := await earlier_reply(runtime.database, claim):  # its address may not resolve just now
        return reply(earlier, 201)
    await _check_address(runtime, body.url)
    webhook = WebhookRow(
        id=tokens.new_id("whk", now),
        owner=key,
        url=body.url,
        secret=new_secret(),
        topics=_topics(body.events),
        created_at=now,
    )

    def create(connection: Connection) -> CreatedReply:
        if stored.count_for_adding(connection, key) >= MAX_WEBHOOKS:
            raise Conflict("too_many_webhooks", f"A key may have {MAX_WEBHOOKS} webhooks. Delete one first.")
        stored.add(connection, webhook)
        return CreatedReply(to_json(wire.WebhookCreated(**dict(_describe(webhook)), secret=webhook.secret)))

    return reply(await create_once(runtime.database, claim, now, create), 201)


@router.get("/webhooks")
async def list_webhooks(
    runtime: Service, key: Key, after: paging.After = "", limit: paging.Limit = paging.DEFAULT_LIMIT
) -> wire.WebhookPage:
    """The key's own webhooks."""
    found = await runtime.database.read(lambda connection: stored.of_owner(connection, key, after, limit + 1))
    webhooks, following = paging.cut(found, limit, lambda webhook: webhook.id)
    return wire.WebhookPage(items=[_describe(webhook) for webhook in webhooks], next=following)


@router.get("/webhooks/{webhook_id}")
async def get_webhook(webhook: OwnWebhook) -> wire.Webhook:
    """A webhook, without its secret."""
    return _describe(webhook)


@router.patch("/webhooks/{webhook_id}")
async def update_webhook(runtime: Service, webhook: OwnWebhook, body: wire.WebhookUpdate) -> wire.Webhook:
    """Change the address or the events, or switch it on or off. Pending deliveries go to the new address."""
    changes: dict[str, Any] = {}
    if body.url is not None:
        await _check_address(runtime, body.url)
        changes["url"] = body.url
    if body.events is not None:
        changes["topics"] = _topics(body.events)
    if body.enabled is not None:
        changes["disabled_at"] = None if body.enabled else runtime.clock.now()

    def update(connection: Connection) -> WebhookRow:
        stored.change(connection, webhook.id, **changes)
        return _find(connection, webhook.owner, webhook.id)

    return _describe(await runtime.database.write(update))


@router.delete("/webhooks/{webhook_id}", status_code=204)
async def delete_webhook(runtime: Service, webhook: OwnWebhook) -> None:
    """Delete a webhook, with its log and whatever is still to be sent."""

    def remove_some(connection: Connection) -> bool:
        done = deliveries.remove_of_webhook(connection, webhook.id, _DELETES_PER_TRANSACTION) < _DELETES_PER_TRANSACTION
        if done:
            stored.remove(connection, webhook.id)
        return done

    while not await runtime.database.write(remove_some):
        pass


@router.get("/webhooks/{webhook_id}/deliveries")
async def list_deliveries(
    runtime: Service,
    webhook: OwnWebhook,
    status: Annotated[wire.DeliveryStatus | None, Query(description="Only those with this status.")] = None,
    after: paging.After = "",
    limit: paging.Limit = paging.DEFAULT_LIMIT,
) -> wire.WebhookDeliveryPage:
    """The delivery log. An entry is kept for as long as its session is."""
    found = await runtime.database.read(lambda c: deliveries.of_webhook(c, webhook.id, status, after, limit + 1))
    rows, following = paging.cut(found, limit, lambda delivery: delivery.id)
    return wire.WebhookDeliveryPage(items=[_describe_delivery(row) for row in rows], next=following)


@router.post(
    "/webhooks/{webhook_id}/deliveries/{delivery_id}/retry", response_model=wire.WebhookDelivery, dependencies=NO_BODY
)
async def retry_delivery(request: Request, runtime: Service, webhook: OwnWebhook, delivery_id: str) -> Response:
    """Send a delivery again now, with the same `webhook-id`, whatever became of it."""
    now = runtime.clock.now()

    def reopen(connection: Connection) -> CreatedReply:
        deliveries.reopen(connection, delivery_id, now)
        delivery = deliveries.read(connection, delivery_id)
        if delivery is None or delivery.webhook_id != webhook.id:
            raise NotFound("There is no such delivery.")  # which rolls the change back
        return CreatedReply(to_json(_describe_delivery(delivery)), delivery.session_id)

    return reply(await create_once(runtime.database, retry_of(request, webhook.owner), now, reopen))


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
