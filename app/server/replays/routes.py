"""The route of replays."""

from typing import Annotated

from fastapi import Response
from fastapi.responses import StreamingResponse

from app.contract.replays import Replay
from app.server.kit.http.routing import json_router
from app.server.kit.http.services import provided
from app.server.replays.service import ReplayService
from app.server.sessions.routes.dependencies import Member

router = json_router("Records")
Replays = Annotated[ReplayService, provided(ReplayService)]


@router.get(
    "/sessions/{session_id}/replay",
    response_model=Replay,
    responses={409: {"$ref": "#/components/responses/Conflict"}},
)
async def get_replay(replays: Replays, caller: Member) -> Response:
    """Once the game is over: the seed, the content, every move with its verdicts, and the scores.

    Players and spectators get a copy without pack ids, external ids, metadata and time factors. In a quiz and in a
    match it is for the host alone.
    """
    return StreamingResponse(await replays.stream(caller.session, caller.viewer), media_type="application/json")
