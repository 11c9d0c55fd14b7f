"""The routes of results and printable forms."""

from datetime import datetime
from functools import cache
from typing import Annotated, Literal
from zoneinfo import ZoneInfo, available_timezones

from fastapi import Query, Request, Response
from fastapi.responses import HTMLResponse
from pydantic import AfterValidator

from app.contract.results import OwnGrade, ResultsPage, SessionResults
from app.engine.messages import Message
from app.server.access.routes import Key
from app.server.kit.http import paging
from app.server.kit.http.addresses import base_url
from app.server.kit.http.downloads import SPREADSHEET_CONTENT, download_headers
from app.server.kit.http.routing import json_router, reply
from app.server.kit.http.services import get_service, provided
from app.server.results import forms
from app.server.results.service import ResultService
from app.server.results.spreadsheets import AnyResults, TableName
from app.server.sessions.routes.dependencies import Host, Listing, Member
from app.server.sessions.service import SessionState

_zones = cache(available_timezones)


def _known_zone(name: str) -> str:
    if name != "UTC" and name not in _zones():
        raise ValueError(Message("must be a time zone, such as Europe/Madrid", reason="unknown_time_zone"))
    return name


router = json_router("Classroom")
Results = Annotated[ResultService, provided(ResultService)]

FILES = {**SPREADSHEET_CONTENT, "text/html": {"schema": {"type": "string"}}}
Format = Annotated[
    Literal["json", "csv", "xlsx", "html"], Query(description="`html` is the evaluation sheet, to print.")
]
Table = Annotated[TableName, Query(description="For `csv`. A workbook has all three.")]
TimeZone = Annotated[
    str,
    AfterValidator(_known_zone),
    Query(max_length=64, description="An IANA name, for the printed time and the date in a file's name."),
]


def _printable(page: str, pictures_from: str = "") -> Response:
    return HTMLResponse(page, headers={"Content-Security-Policy": forms.security_policy(pictures_from)})


async def results_response(
    request: Request, session: SessionState, results: AnyResults, format: Format, table: TableName, time_zone: str
) -> Response:
    """Answer with a session's results, or with those of the lesson whose waiting room it is."""
    service, zone = get_service(request, ResultService), ZoneInfo(time_zone)
    if format == "json":
        return reply(await service.json(session, results))
    if format == "html":
        base = base_url(request) if any(column.image for column in results.columns) else ""
        return _printable(await service.evaluation_sheet(session, results, base, zone), base)
    file = await (service.csv(session, results, table) if format == "csv" else service.workbook(session, results))
    name = f"{session.config.game}-{datetime.fromtimestamp(session.created_at / 1000, zone):%Y-%m-%d}-{session.id[-6:]}"
    return Response(file, headers=download_headers(name, format))


@router.get("/sessions/{session_id}/results", response_model=SessionResults, responses={200: {"content": FILES}})
async def get_results(
    request: Request,
    results: Results,
    host: Host,
    format: Format = "json",
    table: Table = "players",
    time_zone: TimeZone = "UTC",
) -> Response:
    """Each player's status, grade and answers, and how each question went. Answers show once they are not secret."""
    return await results_response(
        request, host.session, await results.of_session(host.session), format, table, time_zone
    )


@router.get("/sessions/{session_id}/grade")
async def get_own_grade(results: Results, caller: Member) -> OwnGrade:
    """The calling player's own grade. In a lesson, the one that counts is in their row of the lesson."""
    return await results.own_grade(caller.session, caller.viewer)


@router.get("/sessions/{session_id}/answer-sheets", response_class=HTMLResponse)
async def get_answer_sheets(
    results: Results,
    host: Host,
    blanks: Annotated[
        int | None, Query(ge=0, le=300, description="Sheets without a name. By default 6 if nobody is seated.")
    ] = None,
) -> Response:
    """Forms to print and cut apart, for each player, in the session's language. They never carry answers."""
    return _printable(await results.answer_sheets(host.session, blanks))


@router.get("/results", response_model=ResultsPage)
async def list_results(
    results: Results, key: Key, wanted: Listing, limit: paging.Limit = paging.DEFAULT_LIMIT
) -> Response:
    """The results of all the key's sessions. A page of large sessions is cut short, so follow `next`."""
    return reply(await results.page(key, wanted, limit))
