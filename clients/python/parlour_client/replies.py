"""The replies that the client reads. openapi/openapi.json describes each field, and a test holds these to it.

An enumeration is a `str`, since a later server may add values. A time is its RFC 3339 text.
"""

from typing import Any

from parlour_client.records import OpenRecord, Record, read


class You(Record):
    """The caller. The host has no id and no name."""

    player_id: str | None
    role: str
    name: str | None


class View(OpenRecord):
    """What the caller sees of the game. Its other fields follow from its `kind`."""

    kind: str


class Turn(Record):
    """All that a client needs to draw the screen and to move."""

    session_id: str
    game: str
    status: str
    version: int
    cursor: str
    phase: str | None
    step: str | None
    you: You
    waiting_for: list[str]
    deadline: str | None
    server_time: str
    actions: list[str]
    rematch: str | None
    view: View
    text: str | None = None

    @property
    def over(self) -> bool:
        return self.status in ("finished", "aborted")


def read_turn(data: Any) -> Turn:
    """A turn from its JSON."""
    return read(Turn, data)


class ScoreRow(OpenRecord):
    """One player's line on the scoreboard, with the game's own figures."""

    player_id: str
    name: str
    left: bool
    rank: int


class Scores(OpenRecord):
    """A scoreboard, with the game's own fields, such as `team`."""

    game: str
    final: bool
    rows: list[ScoreRow]


class Player(Record):
    """A player or a spectator."""

    player_id: str
    name: str
    bot: str | None
    left: bool
    time_factor: float | None = None
    name_locked: bool | None = None
    external_id: str | None = None
    settings: dict[str, Any] | None = None
    last_seen_at: str | None = None


class Explanation(Record):
    """A sentence in the reader's language, with the reason that names it."""

    reason: str
    params: dict[str, Any]
    detail: str
    language: str


class Session(Record):
    """A session of a game."""

    id: str
    game: str
    language: str
    status: str
    version: int
    code: str | None
    join_url: str | None = None
    joining: str
    spectating: str = "open"
    naming: str = "anyone"
    referee: str | None
    options: dict[str, Any]
    players: list[Player]
    spectators: list[Player]
    seed_hash: str
    seeded: bool
    rules_version: int
    warnings: list[str]
    warning_details: list[Explanation] = []
    created_at: str
    closes_at: str | None
    ended_at: str | None
    end_reason: str | None
    rematch: str | None
    lesson_id: str | None = None
    metadata: dict[str, Any] | None = None


class FieldError(Record):
    """One thing that is wrong with a request."""

    field: str
    message: str
    reason: str = ""
    params: dict[str, Any] = {}


class Problem(Record):
    """A refusal that is part of a reply. One that is the whole reply is raised, as `ApiError`."""

    type: str
    title: str
    status: int
    code: str
    reason: str = ""
    params: dict[str, Any] = {}
    detail: str
    errors: list[FieldError] | None = None


class JoinOutcome(Record):
    """Whether a join code would seat someone now."""

    admitted: bool
    refusal: Problem | None


class JoinPreview(Record):
    """What a join code leads to."""

    game: str
    language: str
    naming: str
    as_player: JoinOutcome
    as_spectator: JoinOutcome


class Event(Record):
    """A line of the public log."""

    seq: int
    at: str
    type: str
    player_id: str | None = None
    action: str | None = None
    phase: str | None = None
    reason: str | None = None
    outcome: str | None = None
    points: int | None = None


class MatchPlayer(Record):
    """One of a match's line-up."""

    name: str
    bot: str | None


class MatchDescription(Record):
    """A match and how far it has come."""

    id: str
    game: str
    language: str
    status: str
    games: int
    games_done: int
    players: list[MatchPlayer]
    options: dict[str, Any]
    seed: str
    repeat_deals: bool
    move_limit: float
    parallel: int
    waits_for_agents: bool = False
    created_at: str
    ended_at: str | None


class MatchEstimate(Record):
    """A mean, with its 95% confidence interval."""

    mean: float
    low: float | None
    high: float | None


class MatchRating(Record):
    """An OpenSkill rating."""

    mu: float
    sigma: float
    ordinal: float


class MatchRoleScore(Record):
    """How a player did in one role, by one of the game's measures."""

    role: str
    measure: str
    is_share: bool
    out_of: float
    score: MatchEstimate


class MatchStanding(Record):
    """One player's results in a match."""

    name: str
    bot: str | None
    played: int
    score: MatchEstimate | None
    figures: dict[str, float]
    roles: list[MatchRoleScore] = []
    rating: MatchRating | None
    wins: int | None
    draws: int | None
    losses: int | None
    invalid_moves: int
    skipped_moves: int
    timeouts: int
    aborted: int
    forfeited_in_game: int | None


class MatchStandings(Record):
    """A match's results so far."""

    game: str
    language: str
    seed: str
    measure: str
    final: bool
    games: int
    finished: int
    aborted: int
    team: MatchEstimate | None
    players: list[MatchStanding]


class LessonPlayer(Record):
    """A lesson's pupil. The fields that have a default are for the host alone."""

    player_id: str
    name: str
    status: str
    session_id: str | None
    percent: float | None
    attempts_left: int
    external_id: str | None = None
    group: str | None = None
    last_seen_at: str | None = None
    present: bool | None = None
    phase: str | None = None
    percent_override: float | None = None
    time_factor: float | None = None
    name_locked: bool | None = None
    settings: dict[str, Any] | None = None


class LessonTable(Record):
    """One session of a lesson."""

    session_id: str
    round: int
    status: str
    phase: str | None
    waiting_for: list[str]
    players: list[str]


class LessonDescription(OpenRecord):
    """A lesson, with its settings as further fields."""

    id: str
    game: str
    title: str | None
    status: str
    round: int
    code: str | None
    players: list[LessonPlayer]
    tables: list[LessonTable]
    warnings: list[str]
    ended_at: str | None


class GradebookRow(OpenRecord):
    """One pupil's grade, with the `attempts` that led to it."""

    player_id: str
    name: str
    external_id: str | None
    status: str
    percent: float | None


class LessonResults(OpenRecord):
    """A lesson's gradebook, with each question's figures in `columns`."""

    final: bool
    rows: list[GradebookRow]


class Pack(OpenRecord):
    """A pack. Its items are in the field that `kind` names, and a new one also has its `pack_token`."""

    id: str
    kind: str
    language: str
    title: str
    size: int
    created_at: str
    version: int = 1
