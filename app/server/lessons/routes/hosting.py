"""The routes of the host's controls. Each is done to every table or to none."""

from typing import Annotated

from fastapi import Request, Response

from app.contract.lessons import Lesson, LessonStart, RoundCreate
from app.engine.seats import HOST
from app.server.kit.http.routing import NO_BODY, json_router, reply
from app.server.kit.http.services import get_service, provided
from app.server.lessons.hosting import HostingService
from app.server.lessons.reading import LessonReader
from app.server.lessons.routes.dependencies import LessonHost, reader_of
from app.server.sessions.routes.dependencies import Sessions, claim_of

router = json_router("Lessons", "/v1/lessons/{lesson_id}")
Hosting = Annotated[HostingService, provided(HostingService)]
_DEFAULT_START, _DEFAULT_ROUND = LessonStart(), RoundCreate()  # for a request with no body


async def _lesson(request: Request, status: int = 200) -> Response:
    lessons = get_service(request, LessonReader)
    return reply(await lessons.describe(request.path_params["lesson_id"], reader_of(request, HOST)), status)


@router.post("/start", response_model=Lesson)
async def start_lesson(
    request: Request, hosting: Hosting, host: LessonHost, body: LessonStart = _DEFAULT_START
) -> Response:
    """Seat the pupils at tables, and start every table's game."""
    await hosting.start(host, body.seat, claim_of(request, host))
    return await _lesson(request)


@router.post("/pause", response_model=Lesson, dependencies=NO_BODY)
async def pause_lesson(request: Request, hosting: Hosting, host: LessonHost) -> Response:
    """Stop every table's clocks."""
    await hosting.set_paused(host, True, claim_of(request, host))
    return await _lesson(request)


@router.post("/resume", response_model=Lesson, dependencies=NO_BODY)
async def resume_lesson(request: Request, hosting: Hosting, host: LessonHost) -> Response:
    """Start every table's clocks again."""
    await hosting.set_paused(host, False, claim_of(request, host))
    return await _lesson(request)


@router.post("/finish", response_model=Lesson, dependencies=NO_BODY)
async def finish_lesson(request: Request, hosting: Hosting, host: LessonHost) -> Response:
    """Finish the lesson now. Every table ends, is graded on what was played, and shows its answers."""
    await hosting.finish(host, claim_of(request, host))
    return await _lesson(request)


@router.post("/rounds", response_model=Lesson, status_code=201)
async def create_round(
    request: Request, hosting: Hosting, host: LessonHost, body: RoundCreate = _DEFAULT_ROUND
) -> Response:
    """Play again, at new tables with new deals. Any table that is still on is finished first."""
    await hosting.next_round(host, body, claim_of(request, host))
    return await _lesson(request, 201)


@router.post("/code", response_model=Lesson, dependencies=NO_BODY)
async def replace_lesson_code(request: Request, sessions: Sessions, host: LessonHost) -> Response:
    """Replace the join code, as when strangers have it. The old code and its QR code die, and all keep their seats."""
    await sessions.replace_code(host, claim_of(request, host))
    return await _lesson(request)
