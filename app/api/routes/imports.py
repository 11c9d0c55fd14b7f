"""Importing files as packs, and the question template."""

from app.api.bodies import json_router

router = json_router("Packs")
