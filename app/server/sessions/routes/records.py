"""The routes of a session's scores and its public log."""

from typing import Annotated

from fastapi import Query, Response
from pydantic import BeforeValidator, WithJsonSchema

from app.contract.sessions import EventPage
from app.engine import sight
from app.engine.shapes import Scores
from app.server.kit.http import paging
from app.server.kit.http.routing import json_router, reply
from app.server.sessions.describing import visible_events
from app.server.sessions.routes.dependencies import Member, Records

router = json_router("Records", "/v1/sessions/{session_id}")

# A page's `next` is a string, and a generated client must be able to pass it as it is.
_AfterEvent = Annotated[
    int,
    Query(ge=0, le=2**53, description="The last `seq` that you have, or a `next`."),
    BeforeValidator(lambda given: given or 0),
    WithJsonSchema({"anyOf": [{"type": "integer", "minimum": 0}, {"type": "string", "pattern": "^[0-9]*$"}]}),
]


@router.get("/scores", response_model=Scores)
async def get_scores(caller: Member) -> Response:
    """The scoreboard, best first. It holds no mark before its time."""
    return reply(sight.scores(caller.session.table, caller.viewer, caller.session.people.names))


@router.get("/events")
async def list_events(
    records: Records, caller: Member, after: _AfterEvent = 0, limit: paging.Limit = paging.DEFAULT_LIMIT
) -> EventPage:
    """The public log, oldest first. In a self-paced lesson, a pupil is not told which classmate played when."""
    page = await records.page_of_events(caller.session.id, after, limit)
    return visible_events(caller.session, caller.viewer, page)
