"""Scripted matches."""

from app.api.bodies import json_router

router = json_router("Matches")
