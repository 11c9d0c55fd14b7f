"""Matches: many seeded games for one line-up of house bots and outside agents.

In the OpenAPI document `MatchCreate` and `Match` are unions, with each game's own options.
"""

from typing import Any, Literal

from pydantic import Field

from app.content.languages import DEFAULT_LANGUAGE
from app.contract import samples
from app.contract.common import GivenLanguage, Page, Sparse
from app.contract.times import Timestamp
from app.contract.turns import GivenStep, Turn
from app.engine.examples import example
from app.engine.model import Input, Model
from app.engine.seats import PlayerId
from app.engine.text import Id, Line, Name

MAX_PARALLEL = 32
MAX_WAIT_SECONDS = 30
DEFAULT_MOVE_LIMIT = 30
TIMEOUTS_TO_FORFEIT = 3
MatchStatus = Literal["waiting", "playing", "finished"]


class MatchPlayerCreate(Input):
    """A house bot or, without `bot`, an outside agent."""

    model_config = example(bot="skilled")

    name: Name | None = None
    """By default the bot's id, or `agent`. Namesakes are told apart by a number."""
    bot: Id | None = None


class MatchCreate(Input):
    """A new match. Every player sits in every game."""

    model_config = example(games=6)

    game: str
    games: int = Field(ge=1)
    players: list[MatchPlayerCreate] = Field(min_length=1, max_length=300)
    language: GivenLanguage = DEFAULT_LANGUAGE
    options: dict[str, Any] = Field(default_factory=dict)
    """The game's own, packs included. Timers, and the options that hang on who is quicker, cannot be set."""
    seed: Line | None = None
    """The same seed gives the same deals to every line-up of one size. By default, one that cannot be guessed."""
    repeat_deals: bool = False
    """Play each deal once in every rotation of the seats. An agent that remembers earlier games can then cheat."""
    move_limit: float = Field(default=DEFAULT_MOVE_LIMIT, ge=0.1, le=600)
    """Seconds for an agent's move. Then the default move is made, and counted as a timeout."""
    parallel: int = Field(default=1, ge=1, le=MAX_PARALLEL)
    """The games that agents play at once. A turn may queue behind the others, so it gets this many move limits."""
    start_within: float = Field(default=60, ge=0, le=86_400)
    """The first game starts when every agent has asked for its turns, or after this many seconds."""
    waits_for_agents: bool = False
    """If true, the server waits for an agent for as long as it keeps a game, so that the agent can stop and come back.
    Players then move one at a time. Whoever runs an agent enforces `move_limit`, by skipping with `timed_out`."""


class MatchPlayer(Model):
    """One of the line-up."""

    model_config = example(name="Ana", bot=None)

    name: str
    bot: str | None
    """Null for an outside agent."""


class Match(Model):
    """A match and how far it has come. It holds the seed, so it is for its owner alone."""

    model_config = example(
        id="mat_1a2b3c4d5e6b1c2d3e4f5061728394a5b6c",
        language="en",
        status="playing",
        games=6,
        options={},
        seed="friday",
        move_limit=30,
        ended_at=None,
    )

    id: str
    game: str
    language: str
    status: MatchStatus
    """`waiting` is for the agents to ask for their first turns."""
    games: int
    games_done: int
    players: list[MatchPlayer]
    options: dict[str, Any]
    seed: str
    repeat_deals: bool
    move_limit: float
    parallel: int
    waits_for_agents: bool = False
    """True where the server does not enforce `move_limit`, and whoever runs an agent does."""
    created_at: Timestamp
    ended_at: Timestamp | None


class MatchPage(Page[Match]):
    """A key's matches, oldest first."""


class MatchAgentToken(Model):
    """An outside agent's one token, for all its games."""

    model_config = example(name="Ana", token="agent_EXAMPLE")

    name: str
    token: str


class MatchCreated(Model):
    """A new match, with its tokens. They are shown only here."""

    model_config = example(match_token="match_EXAMPLE")

    match: Match
    match_token: str
    """Reads and deletes the match, and hosts its games. Give it to no agent."""
    agents: list[MatchAgentToken]
    """In the order of the line-up."""


class MatchTurn(Model):
    """A turn in which an agent can move. Answer it at its session's `submissions`."""

    game_number: int
    """Counts from 1."""
    turn: Turn


class MatchTurns(Sparse):
    """An agent's open turns, the most urgent first. There are none if the wait ran out."""

    model_config = example(status="playing")

    status: MatchStatus
    forfeited: bool
    """True once the agent has timed out too often, and is seated in no further game."""
    items: list[MatchTurn]
    waits_for_agents: bool = False
    """Present, and true, where the match was created so. The server then does not enforce `move_limit`."""


class MatchSkip(Input):
    """The turn that an agent has no move for."""

    model_config = example(session_id=samples.SESSION_ID, step="s17")

    session_id: Id
    step: GivenStep
    timed_out: bool = False
    """Count it as a timeout: the agent was stopped at the move limit."""


class MatchEstimate(Model):
    """A mean, with its 95% confidence interval. That is null until two deals have been played."""

    model_config = example(mean=31.5, low=27.2, high=35.8)

    mean: float
    low: float | None
    high: float | None


class MatchRating(Model):
    """An OpenSkill (Plackett-Luce) rating, from the games' ranks in the order of the games."""

    model_config = example(mu=28, sigma=7, ordinal=7)

    mu: float
    sigma: float
    ordinal: float
    """`mu` less three times `sigma`."""


class MatchRoleScore(Model):
    """How a player did in one role, by one of the game's measures. Expect new ones."""

    model_config = example(
        role="observer", measure="spotted", is_share=True, out_of=12, score={"mean": 0.5, "low": 0.2, "high": 0.8}
    )

    role: str
    measure: str
    is_share: bool
    """True where `score` is a share of the player's chances, from 0 to 1. False where it is a mean."""
    out_of: float
    """How many chances, or games, the score rests on."""
    score: MatchEstimate


class MatchStanding(Model):
    """One player's results. Wins, draws, losses and the rating are null where players do not compete."""

    model_config = example(
        name="Ana", bot=None, played=6, figures={"total": 31.5}, wins=4, aborted=0, forfeited_in_game=None
    )

    name: str
    bot: str | None
    played: int
    """The games that ended with a score for this player. Only these count in means, ranks and ratings."""
    score: MatchEstimate | None
    figures: dict[str, float]
    """The mean of every number in this player's score rows."""
    roles: list[MatchRoleScore] = Field(default_factory=list)
    """How they did in each role. A measure in which they had no chance is left out."""
    rating: MatchRating | None
    wins: int | None
    draws: int | None
    """First places that were shared."""
    losses: int | None
    invalid_moves: int
    """Submissions that were refused as malformed, against the rules or of the wrong type."""
    skipped_moves: int
    """Turns that it gave up for the default move."""
    timeouts: int
    aborted: int
    """The games that were aborted, or that it left, forfeited or was absent from."""
    forfeited_in_game: int | None
    """The game in which it timed out for the third time in a row."""


class MatchStandings(Model):
    """The results so far. They hold no id and no time: the same seed and line-up give the same bytes."""

    model_config = example(
        game="bowl-memory",
        language="en",
        seed="friday",
        measure="total",
        final=True,
        games=6,
        finished=6,
        aborted=0,
        team=None,
    )

    game: str
    language: str
    seed: str
    measure: str
    """The figure of the game's scores that `score` is the mean of."""
    final: bool
    games: int
    finished: int
    aborted: int
    team: MatchEstimate | None
    """In a cooperative game: the score over the games that the whole line-up finished."""
    players: list[MatchStanding]
    """Highest mean first, and then in the order of the line-up."""


class MatchCount(Model):
    """What one game adds to a role's score, which is the sum of each `amount` over the sum of each `out_of`."""

    model_config = example(amount=1, out_of=2)

    amount: float
    out_of: float


class MatchGamePlayer(Model):
    """How one player did in one game."""

    model_config = example(name="Ana", score=31, rank=1, roles={"observer.spotted": {"amount": 1, "out_of": 2}})

    name: str
    score: float | None
    """The game's `measure`. Null, as is `rank`, where the game does not count for this player."""
    rank: int | None
    roles: dict[str, MatchCount]
    """What this game adds to each of their role scores, under keys such as `observer.spotted`: a role and a measure."""


class MatchGame(Model):
    """The outcome of one game of a match."""

    model_config = example(finished=True)

    game_number: int
    deal: int
    """Which deal was played. It differs from `game_number` only with `repeat_deals`. Games of one deal are not
    independent samples."""
    finished: bool
    """False where the game was aborted, and so counts for nobody."""
    players: list[MatchGamePlayer]
    """In the order of the line-up."""


class MatchGamePage(Page[MatchGame]):
    """A match's games that are done, in order."""


class MatchMove(Sparse):
    """A line of a match's export. Expect new types."""

    model_config = example(
        session_id=samples.SESSION_ID, type="submit", player_id="p2", name="Ana", action={"type": "ready"}
    )

    game_number: int
    session_id: str
    seq: int
    """Its place in the session's log. An `invalid` line has that of the last move before it."""
    at: Timestamp
    type: str
    """`submit`, `invalid`, `timeout`, `skip`, `leave` or, once a game, `end`."""
    player_id: PlayerId | None = None
    name: str | None = None
    action: dict[str, Any] | None = None
    """For `submit`."""
    verdicts: list[Any] | None = None
    """The judge's, where the move needed any."""
    view: dict[str, Any] | None = None
    """With `views=true`: what the player saw before the move."""
    detail: str | None = None
    """For `invalid`: why it was refused."""
    status: str | None = None
    """For `end`, as are `seed` and `scores`."""
    seed: str | None = None
    scores: dict[str, Any] | None = None
