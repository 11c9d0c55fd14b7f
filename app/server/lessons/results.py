"""A lesson's results: each pupil's grade and attempts, and how each question went over all tables."""

from collections import defaultdict
from collections.abc import Sequence

from app.content.wording import stand_in_name
from app.contract.lessons import GradebookRow, LessonAttempt, LessonResults
from app.contract.times import optional_timestamp, timestamp
from app.engine.seats import PlayerId
from app.engine.shapes import Answer, Column
from app.server.lessons.grading import StoredAnswer, read_answers
from app.server.lessons.queries import AttemptText
from app.server.lessons.state import LessonState
from app.server.results.service import column_summary


class _Columns:
    """Gathers answers by question. The same question at two tables is one column, but a player's bowl is not."""

    def __init__(self, lesson: LessonState) -> None:
        self._room = lesson.room
        self.columns: dict[tuple[str | None, ...], Column] = {}
        self.answers: dict[str, list[Answer]] = defaultdict(list)

    def _name(self, player: PlayerId) -> str:
        return self._room.people.names.get(player) or stand_in_name(self._room.config.language, "bot", player[1:])

    def add(self, stored: StoredAnswer, table: str) -> Answer:
        place = table if stored.names_a_player else None
        identity = (stored.about.get("question_id"), stored.title, stored.right_answer, place)
        if identity not in self.columns:
            key, title = f"q{len(self.columns) + 1}", stored.title_with(self._name)
            self.columns[identity] = Column(key=key, title=title, right_answer=stored.right_answer, **stored.about)
        answer = Answer(column=self.columns[identity].key, given=stored.given, right=stored.right, points=stored.points)
        self.answers[answer.column].append(answer)
        return answer


def lesson_results(lesson: LessonState, stored_answers: Sequence[AttemptText]) -> LessonResults:
    texts = {(each.player_id, each.session_id): each.text for each in stored_answers}
    columns, rows, head = _Columns(lesson), [], lesson.head
    for player in lesson.listed:
        attempts = [
            LessonAttempt(
                session_id=each.session_id,
                round=each.round,
                status=each.status,
                grade=each.grade,
                out_of=each.out_of,
                offered=each.offered,
                percent=each.percent,
                answers=[
                    columns.add(answer, each.session_id)
                    for answer in read_answers(texts.get((player, each.session_id), "[]"))
                ],
            )
            for each in lesson.attempts.get(player, ())
        ]
        person, pupil = lesson.room.people.by_id[player], lesson.pupils[player]
        rows.append(
            GradebookRow(
                player_id=player,
                name=person.name,
                external_id=person.external_id,
                group=pupil.group_name,
                status=lesson.status_over_all(player),
                not_begun=lesson.has_yet_to_begin(player),
                percent=pupil.percent,
                percent_override=pupil.percent_override,
                attempts=attempts,
            )
        )
    return LessonResults(
        lesson_id=head.id,
        game=head.game,
        title=head.config.title,
        language=lesson.room.config.language,
        status=head.status,
        final=lesson.is_final,
        grading=head.config.grading,
        created_at=timestamp(head.created_at),
        ended_at=optional_timestamp(head.ended_at),
        metadata=lesson.room.config.metadata,
        columns=[column_summary(each, columns.answers[each.key]) for each in columns.columns.values()],
        rows=rows,
    )
