"""Replays."""

from fastapi import Response
from fastapi.responses import StreamingResponse

from app.contract.replays import Replay
from app.server.access.routes import Member, Service
from app.server.kit.http.bodies import json_router
from app.server.replays.service import stream_replay

router = json_router("Records")


@router.get(
    "/sessions/{session_id}/replay",
    response_model=Replay,
    responses={409: {"$ref": "#/components/responses/Conflict"}},
)
async def get_replay(runtime: Service, caller: Member) -> Response:
    """Once the game is over: the seed, the content, every move with its verdicts, and the scores.

    Players and spectators get a copy without pack ids, external ids, metadata and time factors. In a quiz and in a
    match it is for the host alone.
    """
    return StreamingResponse(await stream_replay(runtime, caller.session, caller.viewer), media_type="application/json")
