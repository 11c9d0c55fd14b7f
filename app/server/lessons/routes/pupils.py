"""The routes of a lesson's pupils."""

from typing import Annotated

from fastapi import Request, Response

from app.contract.erasure import Erasure, SessionErasureRequest
from app.contract.lessons import AttemptCreate, LessonPlayer, LessonPlayerCreate, LessonPlayerUpdate
from app.contract.sessions import Seat, Session
from app.server.kit.http.addresses import base_url
from app.server.kit.http.languages import reply_translator
from app.server.kit.http.routing import NO_BODY, json_router, reply
from app.server.kit.http.services import get_service, provided
from app.server.lessons.pupils import PupilService
from app.server.lessons.routes.dependencies import LessonHost, LessonMember, Lessons
from app.server.privacy.service import ErasureService
from app.server.sessions.routes.dependencies import claim_of
from app.server.sessions.service import describe_session

router = json_router("Lessons", "/v1/lessons/{lesson_id}")
Pupils = Annotated[PupilService, provided(PupilService)]
_DEFAULT_ATTEMPT = AttemptCreate()  # for a request with no body


@router.post("/players", status_code=201)
async def add_lesson_player(request: Request, pupils: Pupils, host: LessonHost, body: LessonPlayerCreate) -> Seat:
    """Enrol a pupil. `placement` says whether they play now or wait for the next round."""
    return await pupils.add(host, body, claim_of(request, host, holds_tokens=True), base_url(request))


@router.patch("/players/{player_id}")
async def update_lesson_player(
    pupils: Pupils, lessons: Lessons, caller: LessonMember, lesson_id: str, player_id: str, body: LessonPlayerUpdate
) -> LessonPlayer:
    """Rename yourself, unless the host has. The host may also group or place anyone, or set their time or grade."""
    await pupils.change(caller, player_id, body)
    return await lessons.pupil(lesson_id, player_id, caller.viewer)


@router.delete("/players/{player_id}", status_code=204)
async def remove_lesson_player(pupils: Pupils, caller: LessonMember, player_id: str) -> None:
    """Leave the lesson, or as the host remove someone. Their token dies, and any grade that they have stays."""
    await pupils.remove(caller, player_id)


@router.post("/players/{player_id}/token", status_code=201, dependencies=NO_BODY)
async def replace_lesson_token(request: Request, pupils: Pupils, host: LessonHost, player_id: str) -> Seat:
    """Replace a lost token, at every table. With `host` as the player's id, the owning key replaces the host's."""
    return await pupils.replace_token(host, player_id, claim_of(request, host, holds_tokens=True), base_url(request))


@router.post("/players/{player_id}/attempts", status_code=201)
async def create_attempt(
    request: Request, pupils: Pupils, caller: LessonMember, player_id: str, body: AttemptCreate = _DEFAULT_ATTEMPT
) -> Session:
    """Start a table for one pupil, in a game that one can play alone.

    A pupil may start their own while they have `attempts_left` and the lesson has not closed. The host may start one
    at any time, as a retake or an extension.
    """
    session = await pupils.start_attempt(caller, player_id, body, claim_of(request, caller))
    return describe_session(session, caller.viewer, base_url(request), reply_translator(request))


@router.post("/erasures", response_model=Erasure)
async def erase_lesson_player(request: Request, host: LessonHost, body: SessionErasureRequest) -> Response:
    """Erase a pupil from this lesson and all its tables, as `POST /v1/erasures` does."""
    return reply(await get_service(request, ErasureService).erase_from(host.session.id, body, claim_of(request, host)))
