"""A session's results, for its host, and a player's own grade."""

from typing import Any

from pydantic import ConfigDict, Field

from app.contract import samples
from app.contract.common import Page
from app.contract.times import Timestamp
from app.engine.examples import example
from app.engine.model import Model
from app.engine.seats import PlayerId
from app.engine.shapes import Answer, Column, SeatStatus, Status


class OwnGrade(Model):
    """A player's own grade in one session, as the host's results have it."""

    model_config = example(status="completed", grade=4, out_of=5)

    status: SeatStatus
    grade: float | None
    """Null until they have finished, and where the game gives none."""
    out_of: float | None


class ResultColumn(Column):
    """A question, a bowl or a card, and how the players did on it."""

    model_config = example(asked=20, right=15, mean_points=0.75, top_wrong_count=3)

    asked: int
    """How many were asked. Where answers are right or wrong, how many were marked so."""
    right: int | None
    """How many were right. Null where answers only earn points."""
    unanswered: int
    mean_points: float | None
    top_wrong: list[str] = Field(examples=[["Saturn"]])
    """The wrong answer that drew most, or several in a tie. Empty where nobody gave a wrong one."""
    top_wrong_count: int


class ResultRow(Model):
    """One player's result. It also has the figures of the game's score row, which are null without a result."""

    model_config = ConfigDict(extra="allow") | example(
        player_id="p2", name="Ana", external_id="pupil-1042", bot=None, status="completed", grade=4, out_of=5
    )

    player_id: PlayerId
    name: str
    external_id: str | None
    bot: str | None
    status: SeatStatus
    """`playing` until this player is done, also in the lobby. `absent` is for whoever never played."""
    grade: float | None
    """Null until there is one, and for whoever never played: an absence is not a 0."""
    out_of: float | None
    rank: int | None
    answers: list[Answer]
    """Those that are no longer secret."""


class SessionResults(Model):
    """A session's grades and answers. It also has what the scoreboard holds besides its rows, such as `team`."""

    model_config = ConfigDict(extra="allow") | example(
        session_id=samples.SESSION_ID, language="en", status="finished", final=True, ended_at="2030-01-31T10:25:00.000Z"
    )

    session_id: str
    game: str = Field(examples=["suit-quiz"])
    language: str
    status: Status
    final: bool
    created_at: Timestamp
    ended_at: Timestamp | None
    metadata: dict[str, Any]
    figures: list[str] = Field(examples=[["matches", "correct", "seconds_left"]])
    """The names of the game's own fields in each row."""
    columns: list[ResultColumn]
    rows: list[ResultRow]
    """In order of joining."""


class ResultsPage(Page[SessionResults]):
    """The results of a key's sessions, oldest first."""
