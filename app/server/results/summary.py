"""The results of a session of any game: its grades, its scoreboard's figures, and how each question went."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from statistics import fmean
from typing import get_args

from app.contract.results import ResultColumn, ResultRow, SessionResults
from app.contract.times import optional_timestamp, timestamp
from app.engine import sight
from app.engine.game import ERASED, AnyGame
from app.engine.seats import HOST
from app.engine.shapes import Answer, Column, ScoreRow, SeatResult
from app.engine.text import fold
from app.server.results.labels import label
from app.server.sessions.service import SessionState


def session_results(session: SessionState) -> SessionResults:
    table, names = session.table, session.people.names
    results, scores = sight.results(table, names), sight.scores(table, HOST, names)
    figures = _figures(table.rules.game)
    scored = {row.player_id: row for row in scores.rows}
    rows, answers = [], defaultdict(list)
    for player, seat in results.seats.items():
        score = scored.get(player) if _took_part(seat) else None
        rows.append(
            ResultRow(
                player_id=player,
                name=names[player],
                external_id=session.people.by_id[player].external_id,
                bot=table.roster.seats[player].bot,
                **dict(seat),
                **{figure: getattr(score, figure, None) for figure in ("rank", *figures)},
            )
        )
        for answer in seat.answers:
            answers[answer.column].append(answer)
    return SessionResults(
        session_id=session.id,
        game=session.config.game,
        language=session.config.language,
        status=table.head.status,
        final=table.over,
        created_at=timestamp(session.created_at),
        ended_at=optional_timestamp(session.ended_at),
        metadata=session.config.metadata,
        figures=list(figures),
        columns=[column_summary(headed_column(session, each), answers[each.key]) for each in results.columns],
        rows=rows,
        **scores.model_dump(mode="json", exclude=set(SessionResults.model_fields)),
    )


@cache
def _figures(game: AnyGame) -> list[str]:
    (row_type,) = get_args(game.scores_type.model_fields["rows"].annotation)
    return [name for name in row_type.model_fields if name not in ScoreRow.model_fields | ResultRow.model_fields]


def _took_part(seat: SeatResult) -> bool:
    """Say whether a seat has figures to report. The scoreboard shows zeros even for someone who never came."""
    if seat.status == "left":
        return seat.grade is not None or bool(seat.answers)
    return seat.status != "absent"


def headed_column(session: SessionState, column: Column) -> Column:
    """Name the figure in the title of a column whose key is `FIGURE.x`: "Round 1 · Ana"."""
    game, figure = session.table.rules.game, column.key.partition(".")[0]
    if figure not in _figures(game):
        return column
    return column.model_copy(update={"title": f"{label(game, session.config.language, figure)} · {column.title}"})


def column_summary(column: Column, answers: Sequence[Answer]) -> ResultColumn:
    marked = [answer for answer in answers if answer.right is not None]
    counted = marked or answers
    points = [answer.points for answer in counted if answer.points is not None]
    wrong = [str(answer.given) for answer in marked if not answer.right and answer.given not in (None, ERASED)]
    spelling = {fold(given): given for given in reversed(wrong)}
    drew = Counter(map(fold, wrong))
    most = max(drew.values(), default=0)
    return ResultColumn(
        **dict(column),
        asked=len(counted),
        right=sum(answer.right is True for answer in marked) if marked else None,
        unanswered=sum(answer.given is None for answer in counted),
        mean_points=round(fmean(points), 2) if points else None,
        top_wrong=sorted(spelling[given] for given, count in drew.items() if count == most),
        top_wrong_count=most,
    )
