"""The scoreboard and the results. A row appears when its turn is over."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field

from app.content.packs import Question
from app.content.question_ids import question_id
from app.engine import HOST, Answer, Column, PlayerId, Results, ScoreRow, Scores, SeatResult, example, ranked
from app.games.suit_quiz.dealing import Look, bank_of, dealt_to
from app.games.suit_quiz.state import Absent, AtResult, Done, State
from app.games.suit_quiz.views import wording


class SuitQuizRow(ScoreRow):
    """One player's turn. Ranked by matches, then right answers, then unused question time."""

    model_config = example(matches=3, correct=4, seconds_left=96.412)

    matches: int
    correct: int
    seconds_left: float


class SuitQuizScores(Scores):
    """The scoreboard of the quiz, best first."""

    game: Literal["suit-quiz"] = "suit-quiz"
    rows: list[SuitQuizRow] = Field(default_factory=list)


def scores(state: State, viewer: PlayerId, scene: Look, names: Mapping[PlayerId, str]) -> SuitQuizScores:
    figures = {
        player: (stage.hand.matches, stage.sheet.correct, stage.sheet.milliseconds_left)
        for player in scene.roster.players
        if isinstance(stage := state.parts[player].stage, AtResult | Done)
    }
    rows = [
        SuitQuizRow(
            **scene.seat_of(player, names),
            rank=rank,
            matches=matches,
            correct=correct,
            seconds_left=left / 1000,
        )
        for rank, (player, (matches, correct, left)) in ranked(figures.items(), key=lambda item: item[1])
        if scene.options.scoreboard == "public" or viewer in (HOST, player)
    ]
    return SuitQuizScores(final=scene.over, rows=rows)


def _column(key: str, question: Question) -> Column:
    return Column(
        key=key,
        title=question.text,
        right_answer=question.options[question.answer],
        question_id=question_id(question),
        explanation=question.explanation,
        image=question.image,
        image_alt=question.image_alt,
        tags=question.tags,
    )


def results(state: State, scene: Look) -> Results:
    """Grade each player by their right answers. Luck and cards earn none."""
    out_of = scene.options.questions_per_turn if scene.options.variant == "questions" else None
    columns: dict[tuple[str, int | None], Column] = {}
    seats = {}
    for player in scene.roster.players:
        stage = state.parts[player].stage
        if not isinstance(stage, AtResult | Done):
            seats[player] = SeatResult(status="absent" if isinstance(stage, Absent) else "playing", out_of=out_of)
        elif out_of is None:
            seats[player] = SeatResult(status="completed")
        else:
            answers = []
            asked = zip(dealt_to(state, player, scene), stage.sheet.questions, stage.sheet.chosen, strict=True)
            for question, dealt, chosen in asked:
                _, options = wording(dealt, player, scene)
                if (place := (bank_of(player, scene).key, dealt.index)) not in columns:
                    columns[place] = _column(f"q{len(columns) + 1}", question)
                given, right = None if chosen is None else options[chosen], chosen == dealt.answer
                answers.append(Answer(column=columns[place].key, given=given, right=right, points=int(right)))
            seats[player] = SeatResult(status="completed", grade=stage.sheet.correct, out_of=out_of, answers=answers)
    return Results(columns=list(columns.values()), seats=seats)
