"""Results in each of their forms. All are worked out in the time budget, since a class's can take a while."""

from datetime import tzinfo
from functools import partial

from app.content.spreadsheet import write_xlsx
from app.contract.results import OwnGrade, SessionResults
from app.engine import sight
from app.engine.errors import Forbidden
from app.engine.seats import PlayerId
from app.server.kit.budget import TimeBudget
from app.server.kit.processes import ProcessPool
from app.server.kit.replies import to_json
from app.server.results import forms
from app.server.results.spreadsheets import AnyResults, TableName, results_csv, results_sheets
from app.server.results.summary import column_summary, headed_column, session_results
from app.server.sessions.service import ListFilter, SessionRecords, SessionState

__all__ = ["ResultService", "column_summary", "headed_column"]


class ResultService:
    def __init__(self, budget: TimeBudget, processes: ProcessPool, records: SessionRecords) -> None:
        self._budget = budget
        self._processes = processes
        self._records = records

    async def of_session(self, session: SessionState) -> SessionResults:
        return await self._budget.run(session.tenant, partial(session_results, session))

    async def own_grade(self, session: SessionState, player: PlayerId) -> OwnGrade:
        if player not in session.table.roster.players:
            raise Forbidden("Only a player has a grade. Send a player's token.", reason="only_players_have_grades")
        results = await self._budget.run(session.tenant, partial(sight.results, session.table, session.people.names))
        own = results.seats[player]
        return OwnGrade(status=own.status, grade=own.grade, out_of=own.out_of)

    async def json(self, session: SessionState, results: AnyResults) -> bytes:
        return await self._budget.run(session.tenant, partial(to_json, results))

    async def csv(self, session: SessionState, results: AnyResults, table: TableName) -> bytes:
        return await self._budget.run(session.tenant, partial(results_csv, results, table))

    async def workbook(self, session: SessionState, results: AnyResults) -> bytes:
        sheets = await self._budget.run(session.tenant, partial(results_sheets, session.table.rules.game, results))
        return await self._processes.run(partial(write_xlsx, sheets))

    async def evaluation_sheet(self, session: SessionState, results: AnyResults, base_url: str, zone: tzinfo) -> str:
        return await self._budget.run(
            session.tenant, partial(forms.evaluation_sheet, session.table.rules.game, results, base_url, zone)
        )

    async def answer_sheets(self, session: SessionState, blanks: int | None) -> str:
        return await self._budget.run(session.tenant, partial(forms.answer_sheets, session, blanks))

    async def page(self, key: str, wanted: ListFilter, limit: int) -> bytes:
        return await self._records.page_of_sessions(key, wanted, limit, session_results)
