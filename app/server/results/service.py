"""Results in each of their forms. All are worked out in the time budget, since a class's can take a while."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from app.content.spreadsheet import write_xlsx
from app.contract.results import SessionResults
from app.server.kit.budget import TimeBudget
from app.server.kit.processes import ProcessPool
from app.server.kit.replies import to_json
from app.server.results import forms
from app.server.results.spreadsheets import TableName, results_csv, results_sheets
from app.server.results.summary import session_results
from app.server.sessions.service import SessionRecords, SessionState

T = TypeVar("T")
_CELLS_FOR_A_THREAD = 3000  # a class's workbook is written sooner than a process starts


class ResultService:
    def __init__(self, budget: TimeBudget, processes: ProcessPool, records: SessionRecords) -> None:
        self._budget = budget
        self._processes = processes
        self._records = records

    async def _written(self, session: SessionState, write: Callable[[SessionResults], T]) -> T:
        results = await self._budget.run(session.tenant, partial(session_results, session))
        return await self._budget.run(session.tenant, partial(write, results))

    async def json(self, session: SessionState) -> bytes:
        return await self._written(session, to_json)

    async def csv(self, session: SessionState, table: TableName) -> bytes:
        return await self._written(session, partial(results_csv, table=table))

    async def workbook(self, session: SessionState) -> bytes:
        sheets = await self._written(session, partial(results_sheets, session.table.rules.game))
        if sum(len(row) for sheet in sheets for row in sheet.rows) <= _CELLS_FOR_A_THREAD:
            return await self._budget.run(session.tenant, partial(write_xlsx, sheets))
        return await self._processes.run(partial(write_xlsx, sheets))

    async def evaluation_sheet(self, session: SessionState) -> str:
        return await self._written(session, partial(forms.evaluation_sheet, session.table.rules.game))

    async def answer_sheets(self, session: SessionState, blanks: int | None) -> str:
        return await self._budget.run(session.tenant, partial(forms.answer_sheets, session, blanks))

    async def page(self, key: str, after: str, limit: int) -> bytes:
        return await self._records.page_of_sessions(key, after, limit, session_results)
