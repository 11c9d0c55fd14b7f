"""Results and printable forms."""

from functools import partial
from typing import Annotated, Literal

from fastapi import Query, Response
from fastapi.responses import HTMLResponse

from app.content.spreadsheet import write_xlsx
from app.contract.results import ResultsPage, SessionResults
from app.server.access.routes import Host, Key, Service
from app.server.kit.http import paging
from app.server.kit.http.bodies import json_router, reply, to_json
from app.server.kit.http.downloads import SPREADSHEET_CONTENT, download_headers
from app.server.kit.processes import in_another_process
from app.server.results import forms
from app.server.results.spreadsheets import TableName, results_csv, results_sheets
from app.server.results.summary import session_results
from app.server.runtime import Runtime
from app.server.sessions.routes import listing

router = json_router("Classroom")

_CELLS_FOR_A_THREAD = 3000  # a class's workbook is written sooner than a process starts
_FILES = {**SPREADSHEET_CONTENT, "text/html": {"schema": {"type": "string"}}}


def _printable(page: str) -> Response:
    return HTMLResponse(page, headers={"Content-Security-Policy": forms.SECURITY_POLICY})


async def _workbook(runtime: Runtime, tenant: str, results: SessionResults) -> bytes:
    sheets = await runtime.budget.run(tenant, partial(results_sheets, results))
    if sum(len(row) for sheet in sheets for row in sheet.rows) <= _CELLS_FOR_A_THREAD:
        return await runtime.budget.run(tenant, partial(write_xlsx, sheets))
    return await in_another_process(runtime, partial(write_xlsx, sheets))


@router.get("/sessions/{session_id}/results", response_model=SessionResults, responses={200: {"content": _FILES}})
async def get_results(
    runtime: Service,
    host: Host,
    format: Annotated[
        Literal["json", "csv", "xlsx", "html"], Query(description="`html` is the evaluation sheet, to print.")
    ] = "json",
    table: Annotated[TableName, Query(description="For `csv`. A workbook has all three.")] = "players",
) -> Response:
    """Each player's status, grade and answers, and how each question went. Answers show once they are not secret."""
    session, run = host.session, runtime.budget.run
    results = await run(session.tenant, partial(session_results, session))
    if format == "json":
        return reply(await run(session.tenant, partial(to_json, results)))
    if format == "html":
        return _printable(await run(session.tenant, partial(forms.evaluation_sheet, session.table.rules.game, results)))
    if format == "csv":
        file = await run(session.tenant, partial(results_csv, results, table))
    else:
        file = await _workbook(runtime, session.tenant, results)
    return Response(
        file, headers=download_headers(f"{results.game}-{results.created_at[:10]}-{session.id[-6:]}", format)
    )


@router.get("/sessions/{session_id}/answer-sheets", response_class=HTMLResponse)
async def get_answer_sheets(
    runtime: Service,
    host: Host,
    blanks: Annotated[
        int | None, Query(ge=0, le=300, description="Sheets without a name. By default 6 if nobody is seated.")
    ] = None,
) -> Response:
    """Forms to print and cut apart, for each player, in the session's language. They never carry answers."""
    return _printable(await runtime.budget.run(host.session.tenant, partial(forms.answer_sheets, host.session, blanks)))


@router.get("/results", response_model=ResultsPage)
async def list_results(
    runtime: Service, key: Key, after: paging.After = "", limit: paging.Limit = paging.DEFAULT_LIMIT
) -> Response:
    """The results of all the key's sessions. A page of large sessions is cut short, so follow `next`."""
    return await listing.page_of_sessions(runtime, key, after, limit, session_results)
