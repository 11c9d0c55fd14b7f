"""The shapes that every game shares: options, actions, views, scores and results."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from pydantic import Field

from app.engine.examples import example
from app.engine.model import Input, Model
from app.engine.seats import PlayerId

T = TypeVar("T")
Seconds = Annotated[float, Field(ge=1, le=30 * 24 * 3600)] | None
Status = Literal["lobby", "playing", "paused", "finished", "aborted"]
SeatStatus = Literal["playing", "completed", "absent", "left"]


class Options(Input):
    """A game's options. Each game declares `timers`: a model with a field for each timed phase."""

    if TYPE_CHECKING:

        @property
        def timers(self) -> Input: ...


class Action(Input):
    """A move. Each kind declares its `type`."""

    if TYPE_CHECKING:

        @property
        def type(self) -> str: ...


class Ready(Action):
    """I am done here. The phase ends once all whom it waits for have said so."""

    type: Literal["ready"] = "ready"


class LobbyPlayer(Model):
    """A player who is waiting for the start."""

    model_config = example(player_id="p2", name="Ana", bot=None)

    player_id: PlayerId
    name: str
    bot: str | None


class LobbyView(Model):
    """The game has not started, or ended before it did."""

    kind: Literal["lobby"] = "lobby"
    players: list[LobbyPlayer]


class PausedView(Model):
    """The clocks are stopped, so whatever is shown against one is hidden."""

    kind: Literal["paused"] = "paused"


class ScoreRow(Model):
    """One player's line on the scoreboard."""

    model_config = example(player_id="p2", name="Ana")

    player_id: PlayerId
    name: str
    left: bool
    rank: int
    """Equal results share a rank: 1, 1, 3."""


class Scores(Model):
    """A scoreboard. Each game declares `game` and `rows`, with defaults that fit the lobby."""

    model_config = example(final=True)

    final: bool

    if TYPE_CHECKING:

        @property
        def rows(self) -> Sequence[ScoreRow]: ...


def measured(measure: str, scores: Scores, row: ScoreRow) -> Any:
    """Give the figure that a game's `measure` names, for the player of one row."""
    return attrgetter(measure)(scores if measure.startswith("team.") else row)


class Column(Model):
    """Something that players were asked: a question, a bowl or a card."""

    model_config = example(
        key="q1",
        title="Which planet is the largest?",
        right_answer="Jupiter",
        question_id="q_3fa29c01b7de",
        explanation=None,
        image=None,
        image_alt=None,
        tags=["planets"],
    )

    key: str
    title: str
    right_answer: str | None = None
    question_id: str | None = None
    """For a question: its `id` in its pack, which is the same in every session, while `key` is not."""
    explanation: str | None = None
    image: str | None = None
    image_alt: str | None = None
    tags: list[str] = []


class Answer(Model):
    """What one player gave for one column."""

    model_config = example(column="q1", given="Jupiter", right=True)

    column: str
    given: str | None
    """Null where the time ran out."""
    right: bool | None = None
    points: int | None = None


class SeatResult(Model):
    """One player's result, with the answers that are no longer secret."""

    status: SeatStatus
    grade: float | None = None
    out_of: float | None = None
    answers: list[Answer] = Field(default_factory=list)


class Results(Model):
    """What a game reports to the host."""

    columns: list[Column]
    seats: dict[PlayerId, SeatResult]


def ranked(items: Iterable[T], key: Callable[[T], Any]) -> Iterator[tuple[int, T]]:
    """Yield each item with its rank, best first. Equal results share a rank, and keep their order."""
    rank, previous = 0, None
    for place, item in enumerate(sorted(items, key=key, reverse=True), start=1):
        if key(item) != previous:
            rank, previous = place, key(item)
        yield rank, item
