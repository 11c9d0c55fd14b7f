"""Erasing a pupil."""

from app.api.bodies import json_router

router = json_router("Players")
