"""The routes of the lesson itself: creating, listing, reading, following, changing and deleting it."""

from functools import partial
from typing import Annotated

from fastapi import Query, Request, Response

from app.contract.lessons import Lesson, LessonCreate, LessonCreated, LessonPage, LessonResults, LessonUpdate
from app.contract.turns import StreamTicket
from app.engine.seats import HOST
from app.server.access.routes import Creator, Key, Token, idempotency_claim
from app.server.kit.http import paging
from app.server.kit.http.routing import NO_BODY, json_router, reply
from app.server.kit.http.services import get_service
from app.server.lessons.creating import LessonFactory
from app.server.lessons.hosting import HostingService
from app.server.lessons.routes.dependencies import LessonHost, LessonMember, Lessons, caller_in, reader_of, require_host
from app.server.lessons.upkeep import LessonUpkeep
from app.server.results.routes import FILES, Format, Table, TimeZone, results_response
from app.server.sessions.routes.dependencies import Listing
from app.server.sessions.routes.streams import EventStream, stream_ticket
from app.server.sessions.service import ListeningService

router = json_router("Lessons")
_EVENTS = {"text/event-stream": {"schema": {"type": "string"}}}


@router.post("/lessons", response_model=LessonCreated, status_code=201)
async def create_lesson(request: Request, owner: Creator, body: LessonCreate) -> Response:
    """Open a lesson, and enrol any pupils that you name. Others join by its code, at `POST /v1/join`."""
    claim = idempotency_claim(request, owner, holds_tokens=True)
    return reply(await get_service(request, LessonFactory).create(body, owner, claim, reader_of(request, HOST)), 201)


@router.get("/lessons", response_model=LessonPage)
async def list_lessons(
    request: Request, lessons: Lessons, key: Key, wanted: Listing, limit: paging.Limit = paging.DEFAULT_LIMIT
) -> Response:
    """The key's own lessons, with each pupil's `percent`. A page of large lessons is cut short, so follow `next`."""
    return reply(await lessons.page(key, wanted, limit, reader_of(request, HOST)))


@router.get("/lessons/{lesson_id}", response_model=Lesson)
async def get_lesson(request: Request, lessons: Lessons, caller: LessonMember, lesson_id: str) -> Response:
    """The lesson. Its host sees every pupil and table, and a pupil sees only their own."""
    return reply(await lessons.describe(lesson_id, reader_of(request, caller.viewer)))


@router.patch("/lessons/{lesson_id}", response_model=Lesson)
async def update_lesson(
    request: Request, lessons: Lessons, host: LessonHost, lesson_id: str, body: LessonUpdate
) -> Response:
    """Change a lesson's settings. Its game's options can be changed only until the first table opens."""
    await get_service(request, HostingService).update(host, body)
    return reply(await lessons.describe(lesson_id, reader_of(request, HOST)))


@router.delete("/lessons/{lesson_id}", status_code=204)
async def delete_lesson(request: Request, host: LessonHost, lesson_id: str) -> None:
    """Delete the lesson, with its tables, its gradebook and every name in them."""
    await get_service(request, LessonUpkeep).delete(lesson_id)


@router.get(
    "/lessons/{lesson_id}/stream",
    response_class=Response,
    responses={200: {"description": "Events whose `data` is a `Lesson`.", "content": _EVENTS}},
    openapi_extra={"security": [{}]},
)
async def stream_lesson(
    request: Request,
    lessons: Lessons,
    lesson_id: str,
    token: Token,
    ticket: Annotated[str | None, Query(description="A stream ticket, in place of a token.")] = None,
) -> Response:
    """The lesson as server-sent events, for its host: at once, and then when it has changed, a few a second at most.

    A comment is sent as a heartbeat every ten seconds. The stream ends when the token dies or the server stops.
    """
    host = await require_host(await caller_in(request, lesson_id, token, ticket))
    return EventStream(get_service(request, ListeningService), host, partial(lessons.stream, reader_of(request, HOST)))


@router.post("/lessons/{lesson_id}/stream-tickets", status_code=201, dependencies=NO_BODY)
async def create_lesson_stream_ticket(host: LessonHost, lesson_id: str, token: Token) -> StreamTicket:
    """A ticket for `EventSource`. It only reads the host's streams, survives reconnects and dies with its token."""
    return stream_ticket(host, token, f"/v1/lessons/{lesson_id}/stream")


@router.get("/lessons/{lesson_id}/results", response_model=LessonResults, responses={200: {"content": FILES}})
async def get_lesson_results(
    request: Request,
    lessons: Lessons,
    host: LessonHost,
    lesson_id: str,
    format: Format = "json",
    table: Table = "players",
    time_zone: TimeZone = "UTC",
) -> Response:
    """The gradebook: each pupil's `percent` and attempts, and how each question went over all tables."""
    return await results_response(request, host.session, await lessons.results(lesson_id), format, table, time_zone)
