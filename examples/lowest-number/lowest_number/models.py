"""What callers send, what is stored, and what callers see."""

from typing import Literal

from pydantic import Field

from app.engine import Action, Input, Model, Options, PlayerId, Record, ScoreRow, Scores, Seconds, example


class LowestNumberTimers(Input):
    """Seconds for each phase, or null for no limit."""

    bid: Seconds = 20


class LowestNumberOptions(Options):
    """The options of the number game."""

    rounds: int = Field(default=3, ge=1, le=9)
    timers: LowestNumberTimers = LowestNumberTimers()


class Bid(Action):
    """Write a number in secret. It must differ from your last one."""

    type: Literal["bid"] = "bid"
    number: int = Field(ge=1, le=9, examples=[4])


class State(Record, frozen=True):
    bids: dict[PlayerId, int] = {}  # secret until all are in
    past: tuple[dict[PlayerId, int], ...] = ()
    since: int = 0


class BiddingView(Model):
    """The finished rounds, and the caller's own bid in this one."""

    model_config = example(past=[{"p1": 2, "p2": 5}], own_bid=4)

    kind: Literal["bidding"] = "bidding"
    past: tuple[dict[PlayerId, int], ...]
    own_bid: int | None


class LowestNumberRow(ScoreRow):
    """One player's rounds won."""

    rounds_won: int


class LowestNumberScores(Scores):
    """The scoreboard of the number game, best first."""

    game: Literal["lowest-number"] = "lowest-number"
    rows: list[LowestNumberRow] = Field(default_factory=list)
