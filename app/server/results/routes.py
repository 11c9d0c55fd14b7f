"""The routes of results and printable forms."""

from typing import Annotated, Literal

from fastapi import Query, Response
from fastapi.responses import HTMLResponse

from app.contract.results import ResultsPage, SessionResults
from app.contract.times import timestamp
from app.server.access.routes import Key
from app.server.kit.http import paging
from app.server.kit.http.downloads import SPREADSHEET_CONTENT, download_headers
from app.server.kit.http.routing import json_router, reply
from app.server.kit.http.services import provided
from app.server.results import forms
from app.server.results.service import ResultService
from app.server.results.spreadsheets import TableName
from app.server.sessions.routes.dependencies import Host

router = json_router("Classroom")
Results = Annotated[ResultService, provided(ResultService)]

_FILES = {**SPREADSHEET_CONTENT, "text/html": {"schema": {"type": "string"}}}


def _printable(page: str) -> Response:
    return HTMLResponse(page, headers={"Content-Security-Policy": forms.SECURITY_POLICY})


@router.get("/sessions/{session_id}/results", response_model=SessionResults, responses={200: {"content": _FILES}})
async def get_results(
    results: Results,
    host: Host,
    format: Annotated[
        Literal["json", "csv", "xlsx", "html"], Query(description="`html` is the evaluation sheet, to print.")
    ] = "json",
    table: Annotated[TableName, Query(description="For `csv`. A workbook has all three.")] = "players",
) -> Response:
    """Each player's status, grade and answers, and how each question went. Answers show once they are not secret."""
    session = host.session
    if format == "json":
        return reply(await results.json(session))
    if format == "html":
        return _printable(await results.evaluation_sheet(session))
    file = await results.csv(session, table) if format == "csv" else await results.workbook(session)
    name = f"{session.config.game}-{timestamp(session.created_at)[:10]}-{session.id[-6:]}"
    return Response(file, headers=download_headers(name, format))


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
    results: Results, key: Key, after: paging.After = "", limit: paging.Limit = paging.DEFAULT_LIMIT
) -> Response:
    """The results of all the key's sessions. A page of large sessions is cut short, so follow `next`."""
    return reply(await results.page(key, after, limit))
