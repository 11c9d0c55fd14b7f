"""The routes of results and printable forms."""

from typing import Annotated, Literal

from fastapi import Query, Request, Response
from fastapi.responses import HTMLResponse

from app.contract.results import ResultsPage, SessionResults
from app.contract.times import timestamp
from app.server.access.routes import Key
from app.server.kit.http import paging
from app.server.kit.http.addresses import base_url
from app.server.kit.http.downloads import SPREADSHEET_CONTENT, download_headers
from app.server.kit.http.routing import json_router, reply
from app.server.kit.http.services import get_service, provided
from app.server.results import forms
from app.server.results.service import ResultService
from app.server.results.spreadsheets import AnyResults, TableName
from app.server.sessions.routes.dependencies import Host, Listing
from app.server.sessions.service import SessionState

router = json_router("Classroom")
Results = Annotated[ResultService, provided(ResultService)]

FILES = {**SPREADSHEET_CONTENT, "text/html": {"schema": {"type": "string"}}}
Format = Annotated[
    Literal["json", "csv", "xlsx", "html"], Query(description="`html` is the evaluation sheet, to print.")
]
Table = Annotated[TableName, Query(description="For `csv`. A workbook has all three.")]


def _printable(page: str, pictures_from: str = "") -> Response:
    return HTMLResponse(page, headers={"Content-Security-Policy": forms.security_policy(pictures_from)})


async def results_response(
    request: Request, session: SessionState, results: AnyResults, format: Format, table: TableName
) -> Response:
    """Answer with a session's results, or with those of the lesson whose waiting room it is."""
    service = get_service(request, ResultService)
    if format == "json":
        return reply(await service.json(session, results))
    if format == "html":
        base = base_url(request) if any(column.image for column in results.columns) else ""
        return _printable(await service.evaluation_sheet(session, results, base), base)
    file = await (service.csv(session, results, table) if format == "csv" else service.workbook(session, results))
    name = f"{session.config.game}-{timestamp(session.created_at)[:10]}-{session.id[-6:]}"
    return Response(file, headers=download_headers(name, format))


@router.get("/sessions/{session_id}/results", response_model=SessionResults, responses={200: {"content": FILES}})
async def get_results(
    request: Request, results: Results, host: Host, format: Format = "json", table: Table = "players"
) -> Response:
    """Each player's status, grade and answers, and how each question went. Answers show once they are not secret."""
    return await results_response(request, host.session, await results.of_session(host.session), format, table)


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
