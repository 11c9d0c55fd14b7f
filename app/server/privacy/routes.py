"""The routes that erase a pupil. The id is sent in a body, since proxies log addresses."""

from typing import Annotated

from fastapi import Request, Response

from app.contract.erasure import Erasure, ErasureRequest, SessionErasureRequest
from app.server.access.routes import Key, idempotency_claim
from app.server.kit.http.routing import json_router, reply
from app.server.kit.http.services import provided
from app.server.privacy.service import ErasureService
from app.server.sessions.routes.dependencies import Host, claim_of

router = json_router("Players")
Erasures = Annotated[ErasureService, provided(ErasureService)]


@router.post("/erasures", response_model=Erasure)
async def erase_person(request: Request, erasures: Erasures, key: Key, body: ErasureRequest) -> Response:
    """Erase someone from all of the key's sessions and lessons.

    They leave any game that is still on, and their token dies. Their name and `external_id` go, and so do their
    notes, drafts, clues and guesses, from the state and the log. Scores stay as they were.
    """
    return reply(await erasures.erase_everywhere(key, body.external_id, idempotency_claim(request, key)))


@router.post("/sessions/{session_id}/erasures", response_model=Erasure)
async def erase_player(request: Request, erasures: Erasures, host: Host, body: SessionErasureRequest) -> Response:
    """Erase someone from this session alone, as `POST /v1/erasures` does. A rematch is another session.

    From a session of a lesson, they are erased from the whole lesson.
    """
    return reply(await erasures.erase_from(host.session.id, body, claim_of(request, host)))
