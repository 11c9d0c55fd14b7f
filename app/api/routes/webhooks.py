"""Webhooks."""

from app.api.bodies import json_router

router = json_router("Webhooks")
outgoing = json_router("Webhooks", "")
