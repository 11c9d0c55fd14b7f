"""The routes that come before a lesson: reading its class list, and checking it. Neither stores anything."""

from functools import partial
from typing import Annotated

from fastapi import Query, Request

from app.content.importers import FileTooLarge, UnusableFile
from app.content.importers.roster import read_roster
from app.content.languages import DEFAULT_LANGUAGE
from app.contract.common import GivenLanguage
from app.contract.lessons import MAX_PUPILS, LessonCheck, LessonCreate, Roster
from app.engine.errors import InvalidRequest, TooLarge
from app.engine.seats import HOST
from app.server.access.routes import Creator
from app.server.kit.http.languages import reply_translator
from app.server.kit.http.routing import json_router
from app.server.kit.http.services import get_service
from app.server.kit.http.uploads import FILE_BODY, read_upload
from app.server.kit.processes import ProcessPool
from app.server.lessons.creating import LessonFactory
from app.server.lessons.routes.dependencies import reader_of

router = json_router("Lessons")
_MAX_ROSTER_BYTES = 2 * 1024 * 1024


@router.post("/rosters", openapi_extra={"requestBody": FILE_BODY})
async def parse_roster(
    request: Request,
    owner: Creator,
    language: Annotated[GivenLanguage, Query(description="The language of the file.")] = DEFAULT_LANGUAGE,
) -> Roster:
    """Read a class list from a file, and give the `players` for a new lesson. Nothing is stored.

    The file is text with one name on each line, CSV or XLSX, of up to 2 MB. Send it as the body, or as the field `file`
    of a form. Headings such as name, first name, surname, id, email and group are known in each language, and other
    columns are ignored.
    """
    upload = await read_upload(request, _MAX_ROSTER_BYTES)
    try:
        found = await get_service(request, ProcessPool).run(partial(read_roster, upload.data, language, MAX_PUPILS))
    except UnusableFile as error:
        raise InvalidRequest(error.detail) from None
    except FileTooLarge as error:
        raise TooLarge(error.detail) from None
    warnings = [*map(reply_translator(request).explain, found.warnings)]
    players = [each._asdict() for each in found.pupils]
    return Roster.model_validate(
        {"players": players, "warnings": [w.detail for w in warnings], "warning_details": warnings}
    )


@router.post("/lesson-checks")
async def check_lesson(request: Request, owner: Creator, body: LessonCreate) -> LessonCheck:
    """Say how a lesson would seat its roster, and what it would warn of. Nothing is stored.

    It takes the body of `POST /v1/lessons`, and refuses what that would refuse.
    """
    return await get_service(request, LessonFactory).check(body, owner, reader_of(request, HOST))
