"""Who may call a lesson's route is its parameter's type. Either is a caller in the lesson's waiting room."""

from typing import Annotated

from fastapi import Depends, Request

from app.engine.errors import NotFound
from app.server.access.routes import Token
from app.server.access.service import hash_ticket
from app.server.kit.http.addresses import base_url
from app.server.kit.http.languages import reply_translator
from app.server.kit.http.services import get_service, provided
from app.server.lessons.describing import Reader
from app.server.lessons.reading import LessonReader
from app.server.lessons.state import no_such_lesson
from app.server.sessions.service import Caller, Callers, only_the_host, waiting_room_id

Lessons = Annotated[LessonReader, provided(LessonReader)]


async def caller_in(request: Request, lesson_id: str, token: str | None, ticket: str | None = None) -> Caller:
    """Find a lesson's caller. A lesson that is somebody else's does not exist."""
    callers, room = get_service(request, Callers), waiting_room_id(lesson_id)
    try:
        caller = await (callers.identify(room, token) if ticket is None else callers.seated(room, hash_ticket(ticket)))
    except NotFound:
        raise no_such_lesson() from None
    if caller.session.lesson_id != lesson_id:
        raise no_such_lesson()
    return caller


async def _member(request: Request, lesson_id: str, token: Token) -> Caller:
    return await caller_in(request, lesson_id, token)


LessonMember = Annotated[Caller, Depends(_member)]


async def require_host(caller: LessonMember) -> Caller:
    if not caller.is_host:
        raise only_the_host()
    return caller


LessonHost = Annotated[Caller, Depends(require_host)]


def reader_of(request: Request, viewer: str) -> Reader:
    return Reader(viewer, base_url(request), reply_translator(request))
