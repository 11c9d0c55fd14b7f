"""The scoreboard and the results. A round's marks show only once it is over."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field

from app.engine import Answer, Column, PlayerId, Results, ScoreRow, Scores, SeatResult, example, ranked
from app.games.bowl_memory import marks
from app.games.bowl_memory.rules import Look
from app.games.bowl_memory.state import Ended, FinalReviewing, Place, Reviewing, State


class BowlMemoryRow(ScoreRow):
    """One player's points."""

    model_config = example(round1=17, round2=10, total=27)

    round1: int
    round2: int
    total: int


class BowlMemoryScores(Scores):
    """The scoreboard of the memory game, best first."""

    game: Literal["bowl-memory"] = "bowl-memory"
    rows: list[BowlMemoryRow] = Field(default_factory=list)


def _points(state: State, player: PlayerId) -> tuple[int, int]:
    place = state.parts[player]
    return (
        marks.round1(place) if state.rounds_marked >= 1 else 0,
        marks.round2(place) if state.rounds_marked >= 2 else 0,
    )


def scores(state: State, scene: Look, names: Mapping[PlayerId, str]) -> BowlMemoryScores:
    points = {player: _points(state, player) for player in scene.roster.players}
    rows = [
        BowlMemoryRow(**scene.seat_of(player, names), rank=rank, round1=first, round2=second, total=first + second)
        for rank, (player, (first, second)) in ranked(points.items(), key=lambda item: sum(item[1]))
    ]
    return BowlMemoryScores(final=scene.over, rows=rows)


def _bowls_guessed(state: State, scene: Look) -> tuple[PlayerId, ...]:
    """List the owners whose round 2 had closed when the game ended. A guess that timed out leaves no other trace."""
    players = scene.roster.players
    first_hide = 2 + 2 * len(players) + scene.options.review  # after the pick, each show and recall, and the review
    last_step = state.steps - 1
    return players[: max(0, last_step - first_hide) // 3]  # hide, show the rest, guess


def offered(state: State, player: PlayerId, scene: Look) -> int:
    """Add up the best marks for the notes that a player sealed, and for the guesses that they made or missed."""
    place = state.parts[player]
    guessed = {*_bowls_guessed(state, scene), *(guess.owner for guess in place.guesses)} - {player}
    return sum(marks.best_note(state.parts[note.owner]) for note in place.notes) + marks.POINTS_A_GUESS * len(guessed)


def _notes(place: Place) -> list[Answer]:
    return [
        Answer(
            column=f"round1.{note.owner}",
            given="; ".join(filter(None, (note.entries[index].text for index in note.reading_order))) or None,
            points=sum(marks.entry_points(note)),
        )
        for note in place.notes
    ]


def _guesses(place: Place) -> list[Answer]:
    return [
        Answer(column=f"round2.{g.owner}", given=g.text, right=g.right, points=marks.POINTS_A_GUESS * g.right)
        for g in place.guesses
    ]


def results(state: State, scene: Look, names: Mapping[PlayerId, str]) -> Results:
    """Grade each player by their total, out of what the others' bowls offered. Answers show as the table sees them."""
    places = {player: state.parts[player] for player in scene.roster.players}
    show_notes = scene.status != "paused" and isinstance(state.phase, Reviewing | Ended)
    show_guesses = scene.status != "paused" and isinstance(state.phase, FinalReviewing | Ended)
    columns = [Column(key=f"round1.{owner}", title=names[owner]) for owner in places if show_notes]
    columns += [
        Column(
            key=f"round2.{owner}",
            title=names[owner],
            right_answer=place.bowl[place.hidden].thing.name,
        )
        for owner, place in places.items()
        if show_guesses and place.hidden is not None
    ]
    seats = {}
    for player, place in places.items():
        answers = (_notes(place) if show_notes else []) + (_guesses(place) if show_guesses else [])
        if scene.over:
            out_of = sum(marks.best_possible(other) for owner, other in places.items() if owner != player)
            grade = sum(_points(state, player))
            seats[player] = SeatResult(status="completed", grade=grade, out_of=out_of, answers=answers)
        else:
            seats[player] = SeatResult(status="playing", answers=answers)
    return Results(columns=columns, seats=seats)
