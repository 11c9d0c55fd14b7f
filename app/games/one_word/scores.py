"""The team's score and rating, and each player's figures. Only finished turns count."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field

from app.content.packs import Phrases
from app.engine import Answer, Column, Model, PlayerId, Results, Scene, ScoreRow, Scores, SeatResult, example
from app.games.one_word.options import PHRASES, OneWordOptions
from app.games.one_word.state import CARDS, Played, State

Rating = Literal["perfect", "celebrate", "good", "average", "beginning", "try_again"]
RATINGS: tuple[tuple[int, Rating], ...] = (
    (13, "perfect"),
    (11, "celebrate"),
    (9, "good"),
    (7, "average"),
    (4, "beginning"),
    (0, "try_again"),
)


class Team(Model):
    """The cards won together, out of the option `cards`."""

    model_config = example(
        score=9, rating="good", rating_name="Good", verdict="A strong game: you know each other well."
    )

    score: int
    rating: Rating
    """The verdict on the score. With fewer than 13 cards, it goes by the share of them that was won."""
    rating_name: str
    """The rating in the session's language."""
    verdict: str
    """A sentence about it, in the session's language."""


class OneWordRow(ScoreRow):
    """One player's share in the team's game. Everyone has rank 1."""

    guessed_right: int
    guessed_wrong: int
    passed: int
    clues_given: int
    clues_cancelled: int


class OneWordScores(Scores):
    """The scoreboard of the word game."""

    game: Literal["one-word"] = "one-word"
    team: Team | None = None
    """Null until the start."""
    rows: list[OneWordRow] = Field(default_factory=list)


def scores(state: State, scene: Scene[OneWordOptions], names: Mapping[PlayerId, str]) -> OneWordScores:
    rating = next(rating for lowest, rating in RATINGS if state.score * CARDS >= lowest * scene.options.cards)
    # The sentence for a perfect game counts its thirteen cards.
    verdict = "good" if rating == "perfect" and scene.options.cards != CARDS else rating
    phrases = scene.content(PHRASES, Phrases).topics
    team = Team(
        score=state.score,
        rating=rating,
        rating_name=phrases["ratings"][rating],
        verdict=phrases["verdicts"][verdict],
    )
    rows = []
    for player in scene.roster.players:
        outcomes = [played.outcome for played in state.history if played.guesser == player]
        clues = [clue for played in state.history for clue in played.clues if clue.player_id == player]
        rows.append(
            OneWordRow(
                **scene.seat_of(player, names),
                rank=1,
                guessed_right=outcomes.count("right"),
                guessed_wrong=outcomes.count("wrong"),
                passed=outcomes.count("pass"),
                clues_given=len(clues),
                clues_cancelled=sum(clue.cancelled for clue in clues),
            )
        )
    return OneWordScores(final=scene.over, team=team, rows=rows)


def _answer(column: Column, played: Played, player: PlayerId) -> Answer:
    """Report what a player gave for a card. A guess is right or not; a writer's clues are neither."""
    if player == played.guesser:
        return Answer(column=column.key, given=played.guess, right=played.outcome == "right")
    clues = ", ".join(clue.word for clue in played.clues if clue.player_id == player)
    return Answer(column=column.key, given=clues or None)


def results(state: State, scene: Scene[OneWordOptions]) -> Results:
    """Grade everyone by the team's score."""
    columns = [
        Column(key=f"card{number}", title=played.word, right_answer=played.word)
        for number, played in enumerate(state.history, start=1)
    ]
    seats = {
        player: SeatResult(
            status="completed" if scene.over else "playing",
            grade=state.score if scene.over else None,
            out_of=scene.options.cards,
            answers=[_answer(*each, player) for each in zip(columns, state.history, strict=True)],
        )
        for player in scene.roster.players
    }
    return Results(columns=columns, seats=seats)
