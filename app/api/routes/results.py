"""Results and printable forms."""

from app.api.bodies import json_router

router = json_router("Classroom")
