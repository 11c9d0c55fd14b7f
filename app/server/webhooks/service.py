"""A key's webhooks, and their delivery log."""

import base64
import secrets
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from app.contract import webhooks as wire
from app.contract.times import optional_timestamp, timestamp
from app.engine.errors import Conflict, InvalidRequest, NotFound, Unavailable
from app.server.access.service import CreatedReply, Idempotency, IdempotencyClaim
from app.server.deliveries.service import (
    DeliveryRow,
    delete_deliveries,
    deliveries_of_webhook,
    read_delivery,
    reopen_delivery,
)
from app.server.kit.clock import Clock
from app.server.kit.database import Connection, Database
from app.server.kit.ids import new_id
from app.server.kit.outgoing import Outgoing, TargetRefused
from app.server.kit.replies import cut_page, to_json
from app.server.webhooks import queries
from app.server.webhooks.subscriptions import Subscriptions
from app.server.webhooks.tables import WebhookRow

MAX_WEBHOOKS = 10
_DELETES_PER_TRANSACTION = 250  # on SQLite, moves wait for each


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


def describe_webhook(row: WebhookRow) -> wire.Webhook:
    events = [topic for topic in wire.TOPICS + wire.OPT_IN_TOPICS if topic in row.topics.split()]
    enabled = row.disabled_at is None
    return wire.Webhook(id=row.id, url=row.url, events=events, enabled=enabled, created_at=timestamp(row.created_at))


def _describe_delivery(row: DeliveryRow) -> wire.WebhookDelivery:
    times = {"created_at": row.created_at, "attempted_at": row.attempted_at, "next_attempt_at": row.due_at}
    written = {name: optional_timestamp(at) for name, at in times.items()}
    return wire.WebhookDelivery.model_validate({**row.model_dump(), "type": row.topic, **written})


def _topic_columns(events: Collection[str]) -> dict[str, Any]:
    return {"topics": " ".join(sorted(set(events))), "has_opt_in": not set(events).isdisjoint(wire.OPT_IN_TOPICS)}


def _find(connection: Connection, key: str, webhook_id: str) -> WebhookRow:
    if (webhook := queries.read(connection, key, webhook_id)) is None:
        raise NotFound("There is no such webhook.", reason="no_such_webhook")
    return webhook


class WebhookService:
    def __init__(
        self,
        clock: Clock,
        database: Database,
        outgoing: Outgoing,
        idempotency: Idempotency,
        subscriptions: Subscriptions,
    ) -> None:
        self._clock = clock
        self._database = database
        self._outgoing = outgoing
        self._idempotency = idempotency
        self._subscriptions = subscriptions

    async def _refresh_subscriptions(self) -> None:
        """Follow a stored change at once in this process. If that fails, the regular refresh will."""
        with suppress(Unavailable):
            await self._subscriptions.refresh()

    async def _check_address(self, url: str) -> None:
        try:
            await self._outgoing.check(url)
        except TargetRefused as refusal:
            raise InvalidRequest(refusal.args[0], field="url") from None

    async def create(self, key: str, body: wire.WebhookCreate, claim: IdempotencyClaim | None) -> bytes:
        """Add a webhook, and give the JSON of `WebhookCreated`."""
        if earlier := await self._idempotency.earlier_reply(claim):  # its address may not resolve just now
            return earlier
        await self._check_address(body.url)
        now = self._clock.now()
        webhook = WebhookRow(
            id=new_id("whk", now),
            owner=key,
            url=body.url,
            secret=new_secret(),
            created_at=now,
            **_topic_columns(body.events),
        )

        def create(connection: Connection) -> CreatedReply:
            if queries.count_for_adding(connection, key) >= MAX_WEBHOOKS:
                raise Conflict(
                    "too_many_webhooks",
                    "A key may have {limit} webhooks. Delete one first.",
                    reason="too_many_webhooks",
                    limit=MAX_WEBHOOKS,
                )
            queries.add(connection, webhook)
            return CreatedReply(to_json(wire.WebhookCreated(**dict(describe_webhook(webhook)), secret=webhook.secret)))

        reply = await self._idempotency.create_once(claim, create)
        await self._refresh_subscriptions()
        return reply

    async def owned(self, key: str, webhook_id: str) -> WebhookRow:
        return await self._database.read(lambda connection: _find(connection, key, webhook_id))

    async def page(self, key: str, after: str, limit: int) -> wire.WebhookPage:
        found = await self._database.read(lambda connection: queries.of_owner(connection, key, after, limit + 1))
        webhooks, following = cut_page(found, limit, lambda webhook: webhook.id)
        return wire.WebhookPage(items=[describe_webhook(webhook) for webhook in webhooks], next=following)

    async def update(self, webhook: WebhookRow, body: wire.WebhookUpdate) -> wire.Webhook:
        changes: dict[str, Any] = {}
        if body.url is not None:
            await self._check_address(body.url)
            changes["url"] = body.url
        if body.events is not None:
            changes |= _topic_columns(body.events)
        if body.enabled is not None:
            changes["disabled_at"] = None if body.enabled else self._clock.now()

        def update(connection: Connection) -> WebhookRow:
            queries.change(connection, webhook.id, **changes)
            return _find(connection, webhook.owner, webhook.id)

        updated = await self._database.write(update)
        await self._refresh_subscriptions()
        return describe_webhook(updated)

    async def delete(self, webhook: WebhookRow) -> None:
        """Delete a webhook's log a part at a time, and the webhook with the last."""

        def delete_some(connection: Connection) -> bool:
            if done := delete_deliveries(connection, webhook.id, _DELETES_PER_TRANSACTION) < _DELETES_PER_TRANSACTION:
                queries.remove(connection, webhook.id)
            return done

        while not await self._database.write_paced(webhook.owner, delete_some):
            pass
        await self._refresh_subscriptions()

    async def deliveries(
        self, webhook: WebhookRow, status: str | None, after: str, limit: int
    ) -> wire.WebhookDeliveryPage:
        found = await self._database.read(lambda c: deliveries_of_webhook(c, webhook.id, status, after, limit + 1))
        rows, following = cut_page(found, limit, lambda delivery: delivery.id)
        return wire.WebhookDeliveryPage(items=[_describe_delivery(row) for row in rows], next=following)

    async def retry(self, webhook: WebhookRow, delivery_id: str, claim: IdempotencyClaim | None) -> bytes:
        """Make a delivery due now, and give the JSON of `WebhookDelivery`."""

        def reopen(connection: Connection) -> CreatedReply:
            reopen_delivery(connection, delivery_id, self._clock.now())
            delivery = read_delivery(connection, delivery_id)
            if delivery is None or delivery.webhook_id != webhook.id:
                raise NotFound("There is no such delivery.", reason="no_such_delivery")  # which rolls the change back
            return CreatedReply(to_json(_describe_delivery(delivery)), delivery.session_id)

        return await self._idempotency.create_once(claim, reopen)
