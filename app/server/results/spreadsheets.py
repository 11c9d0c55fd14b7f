"""Results as tables. A CSV file has the JSON's field names, for programs; a workbook is in the session's language."""

from collections import Counter
from collections.abc import Callable
from typing import Literal

from app.content.spreadsheet import Sheet, Value, write_csv
from app.content.wording import wording
from app.contract.lessons import GradebookRow, LessonResults
from app.contract.results import ResultRow, SessionResults
from app.engine.game import AnyGame
from app.engine.shapes import Answer
from app.server.results.labels import label

TableName = Literal["players", "questions", "answers"]
AnyResults = SessionResults | LessonResults
Rows = list[list[Value]]
StatusText = Callable[[ResultRow | GradebookRow], str]
_WHO: tuple[str, ...] = ("player_id", "name", "external_id")
_QUESTION_FIELDS = (
    "title",
    "right_answer",
    "asked",
    "right",
    "unanswered",
    "mean_points",
    "top_wrong",
    "top_wrong_count",
)
_BANK_FIELDS = ("question_id", "tags", "explanation")
_WIDEST = 30


def results_csv(results: AnyResults, table: TableName) -> bytes:
    return write_csv(_TABLES[table](results, str, lambda row: row.status))


def results_sheets(game: AnyGame, results: AnyResults) -> list[Sheet]:
    texts, sheets = wording("forms", results.language), []

    def status(row: ResultRow | GradebookRow) -> str:
        return str(texts["statuses"]["not_begun" if isinstance(row, GradebookRow) and row.not_begun else row.status])

    for name, build in _TABLES.items():
        rows = build(results, lambda field: label(game, results.language, field), status)
        sheets.append(Sheet(texts["results"][name], rows, widths=_widths(rows) if name == "players" else ()))
    return sheets


def _widths(rows: Rows) -> list[int]:
    """Fit each column to its cells, up to a width at which a question wraps."""
    return [min(_WIDEST, 2 + max(len(str(cell or "")) for cell in column)) for column in zip(*rows, strict=True)]


def _plain(value: object) -> Value:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, list):
        return " | ".join(map(str, value)) or None
    return value if value is None or isinstance(value, str | int | float) else str(value)


def _cells(row: object, fields: tuple[str, ...]) -> list[Value]:
    return [_plain(getattr(row, field)) for field in fields]


def _mark(answer: Answer) -> Value:
    """Points, or 1 for right and 0 for wrong, or the text of what is not marked, such as a clue."""
    if answer.points is not None:
        return answer.points
    return answer.given if answer.right is None else int(answer.right)


def _gradebook(results: LessonResults, heading: Callable[[str], str], status: StatusText) -> Rows:
    """List each pupil's grade, and then the percent of each of their attempts."""
    most = max((len(row.attempts) for row in results.rows), default=0)
    attempts = [f"{heading('attempt')} {number}" for number in range(1, most + 1)]
    rows: Rows = [[*map(heading, (*_WHO, "group", "status", "percent", "percent_override")), *attempts]]
    for row in results.rows:
        percents = [row.percent, row.percent_override, *(each.percent for each in row.attempts)]
        cells = [None if each is None else _plain(round(each, 2)) for each in percents]
        rows.append([*_cells(row, (*_WHO, "group")), status(row), *cells, *[None] * (most - len(row.attempts))])
    return rows


def _players(results: AnyResults, heading: Callable[[str], str], status: StatusText) -> Rows:
    if isinstance(results, LessonResults):
        return _gradebook(results, heading, status)
    figures = ("grade", "out_of", "rank", *results.figures)
    fixed = [heading(field) for field in (*_WHO, "status", *figures)]
    uses = Counter([*fixed, *(column.title for column in results.columns)])
    titles = [each.title if uses[each.title] == 1 else f"{each.title} ({each.key})" for each in results.columns]

    def line(row: ResultRow) -> list[Value]:
        marks = {answer.column: _mark(answer) for answer in row.answers}
        return [
            *_cells(row, _WHO),
            status(row),
            *_cells(row, figures),
            *(marks.get(c.key) for c in results.columns),
        ]

    return [[*fixed, *titles], *map(line, results.rows)]


def _has_questions(results: AnyResults) -> bool:
    return any(column.question_id for column in results.columns)


def _questions(results: AnyResults, heading: Callable[[str], str], status: StatusText) -> Rows:
    fields = (*_QUESTION_FIELDS, *(_BANK_FIELDS if _has_questions(results) else ()))
    return [[*map(heading, fields)], *(_cells(column, fields) for column in results.columns)]


def _answers(results: AnyResults, heading: Callable[[str], str], status: StatusText) -> Rows:
    titles = {column.key: column.title for column in results.columns}
    ids = {column.key: [column.question_id] for column in results.columns} if _has_questions(results) else {}
    parts: list[tuple[list[Value], list[Answer]]]
    if isinstance(results, LessonResults):
        whose = (*_WHO, "attempt")
        numbered = ((row, *each) for row in results.rows for each in enumerate(row.attempts, start=1))
        parts = [([*_cells(row, _WHO), number], attempt.answers) for row, number, attempt in numbered]
    else:
        whose, parts = _WHO, [(_cells(row, _WHO), row.answers) for row in results.rows]
    rows: Rows = [
        [heading(field) for field in (*whose, "title", "given", "right", "points", *(["question_id"] if ids else []))]
    ]
    for who, answers in parts:
        for answer in answers:
            right = None if answer.right is None else int(answer.right)
            rows.append(
                [*who, titles.get(answer.column), answer.given, right, answer.points, *ids.get(answer.column, ())]
            )
    return rows


_TABLES = {"players": _players, "questions": _questions, "answers": _answers}
