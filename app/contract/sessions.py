"""Sessions, their players and their public log.

In the OpenAPI document `SessionCreate` and `Session` are unions, with each game's own options.
"""

import json
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, StringConstraints

from app.content.languages import DEFAULT_LANGUAGE
from app.contract import samples
from app.contract.common import GivenLanguage, Page, Problem, Sparse
from app.contract.times import GivenTime, Timestamp
from app.engine.commands import EndReason
from app.engine.examples import example
from app.engine.messages import Explanation, Message
from app.engine.model import Input, Model
from app.engine.seats import PlayerId, Role
from app.engine.shapes import Status
from app.engine.text import Id, Line, Name

MAX_METADATA_BYTES = 4096
Joining = Literal["open", "closed"]
Naming = Literal["anyone", "host"]
Placement = Literal["play", "watch", "wait"]


def _small(metadata: dict[str, Any]) -> dict[str, Any]:
    if len(json.dumps(metadata, ensure_ascii=False).encode()) > MAX_METADATA_BYTES:
        raise ValueError(
            Message("must be {limit} bytes of JSON or less", reason="metadata_too_large", limit=MAX_METADATA_BYTES)
        )
    return metadata


Metadata = Annotated[dict[str, Any], AfterValidator(_small)]
# Another system's id is kept exactly as it was given.
ExternalId = Annotated[str, StringConstraints(min_length=1, max_length=255, pattern=r"^[^\x00-\x1f\x7f]+$")]


class PlayerCreate(Input):
    """Someone for the host to seat."""

    model_config = example(name="Ana")

    name: Name
    external_id: ExternalId | None = None
    """Their id in your own system. Only the host sees it."""
    bot: Id | None = None
    """The id of one of the game's house bots, which will play this seat."""


class SessionCreate(Input):
    """A new session."""

    game: str
    language: GivenLanguage = DEFAULT_LANGUAGE
    options: dict[str, Any] = Field(default_factory=dict)
    seed: Line | None = None
    """Makes the deal repeatable, and sets `seeded` for all to see."""
    joining: Joining | None = None
    """Whether the code admits players. By default `closed` when `players` is given, and otherwise `open`."""
    spectating: Joining = "open"
    """Whether the code admits spectators."""
    naming: Naming = "anyone"
    """With `host`, only the host names people: whoever joins by the code gets a numbered name, whatever they typed."""
    closes_at: GivenTime | None = None
    """The session finishes then. Without it, it is aborted after an idle day."""
    metadata: Metadata = Field(default_factory=dict)
    """Any JSON of your own, up to 4 KB. Only the host sees it."""
    players: list[PlayerCreate] | None = Field(default=None, max_length=1000)
    """Seated in this order. Namesakes are told apart by a number."""


class SessionUpdate(Input):
    """Changes to a session. What is left out stays as it is."""

    model_config = example(joining="closed")

    joining: Joining | None = None
    spectating: Joining | None = None
    naming: Naming | None = None
    referee: Id | None = None
    """A player or a spectator, or null for the host."""
    closes_at: GivenTime | None = None
    """Null removes it. That of a lesson's table is changed through its lesson."""
    options: dict[str, Any] | None = None
    """In the lobby only: the options to change. A pack that is named here is read again, with its edits."""


class SessionCheck(Model):
    """What a session would be like."""

    model_config = example(max_players=8, warnings=[], warning_details=[])

    max_players: int
    """The most that the game and its packs allow."""
    warnings: list[str]
    """Without `players`, they include what would go wrong if house bots were seated."""
    warning_details: list[Explanation]


class Player(Sparse):
    """A player or a spectator."""

    model_config = example(player_id="p2", name="Ana", bot=None)

    player_id: PlayerId
    name: str
    bot: str | None
    """The house bot that plays this seat, or null for a person or an outside program."""
    left: bool
    """They left or were kicked. Their row stays in the scores."""
    time_factor: float | None = None
    """For the host and this player alone."""
    name_locked: bool | None = None
    """True where only the host may change the name, and otherwise absent. For the host and this player alone."""
    external_id: str | None = None
    """For the host alone."""
    settings: dict[str, Any] | None = None
    """For the host alone."""
    last_seen_at: Timestamp | None = None
    """When they were last seen, to within about 15 seconds, or null if never. For the host's `GET` of one session."""


class Session(Sparse):
    """A session of a game."""

    model_config = example(
        id=samples.SESSION_ID,
        language="en",
        version=17,
        code="HK7M3X",
        referee=None,
        spectators=[],
        seed_hash=samples.DIGEST,
        warnings=[],
        warning_details=[],
        closes_at=None,
        ended_at=None,
        end_reason=None,
        rematch=None,
    )

    id: str
    game: str
    language: str
    status: Status
    version: int
    """Grows with every change, as in a turn."""
    code: str | None
    """What players type to join. Null after the end."""
    join_url: str | None = None
    """Opens the web client with the code and its `invite` in the fragment. Null after the end."""
    joining: Joining
    """Whether the code admits players."""
    spectating: Joining = "open"
    """Whether the code admits spectators."""
    naming: Naming = "anyone"
    """Who may choose and change names."""
    referee: PlayerId | None
    """Null where it is the host."""
    options: dict[str, Any]
    """All but the host see `custom` in place of a pack's id."""
    players: list[Player]
    """In order of joining."""
    spectators: list[Player]
    seed_hash: str
    """The hex SHA-256 of the salt followed by the seed. Both are in the replay."""
    seeded: bool
    """True where the host chose the seed, and so could know the deal."""
    rules_version: int
    warnings: list[str]
    """Sentences for the host, such as that questions will repeat, in the language of `Accept-Language`."""
    warning_details: list[Explanation] = []
    """The same warnings, in the same order, each with its reason."""
    created_at: Timestamp
    closes_at: Timestamp | None
    ended_at: Timestamp | None
    end_reason: EndReason | None
    """Null until the end."""
    rematch: str | None
    """The id of the session that followed this one. In a lesson it differs by reader, as in their turn."""
    lesson_id: str | None = None
    """The lesson whose table or waiting room this is. Otherwise null."""
    metadata: dict[str, Any] | None = None
    """For the host alone."""


class SessionPage(Page[Session]):
    """A key's sessions, oldest first."""


class Seat(Model):
    """A seat, with the token that plays it."""

    model_config = example(
        session_id=samples.SESSION_ID,
        player_id="p2",
        name="Ana",
        token="seat_EXAMPLE",
        play_url="https://parlour.example/play#token=seat_EXAMPLE",
        lesson_id=None,
        placement=None,
    )

    session_id: str
    player_id: PlayerId
    name: str
    token: str | None
    """It is shown only here. Null for a house bot, and for a pupil who is to claim their seat."""
    play_url: str | None
    """Opens the web client in this seat. The token is in its fragment."""
    lesson_id: str | None = None
    placement: Placement | None = None
    """In a lesson: whether they play now, watch a table, or wait for one. Otherwise null."""


class SessionCreated(Model):
    """A new session, with its tokens. They are shown only here."""

    model_config = example(
        host_token="seat_HOST_EXAMPLE", host_url="https://parlour.example/play#token=seat_HOST_EXAMPLE"
    )

    session: Session
    host_token: str
    host_url: str
    """Opens the web client as the host."""
    seats: list[Seat]
    """One for each of `players`, in their order."""


JoinCode = Annotated[str, StringConstraints(min_length=1, max_length=40)]
Invite = Annotated[str, StringConstraints(max_length=64)]


class JoinRequest(Input):
    """A request to join by code."""

    model_config = example(code="HK7M3X", name="Ana")

    code: JoinCode
    """Read whatever its case, spaces or dashes."""
    name: Name
    role: Literal["player", "spectator"] = "player"
    invite: Invite | None = None
    """From the session's `join_url`. With it, the join is accepted even from an address that is over its rate
    limits."""


class JoinOutcome(Model):
    """What a join would get now, under a name that is free."""

    model_config = example(admitted=True, refusal=None)

    admitted: bool
    refusal: Problem | None
    """The 409 that a join would get, such as `joining_closed`, `already_started` or `session_full`. Null if none."""


class JoinPreview(Model):
    """What a join code leads to, for the screen that asks for a name."""

    model_config = example(game="one-word", language="en")

    game: str
    language: str
    naming: Naming
    """With `host`, whoever joins gets a numbered name, whatever they typed."""
    as_player: JoinOutcome
    """What a join with the role `player` would get."""
    as_spectator: JoinOutcome
    """What a join with the role `spectator` would get."""


class PlayerUpdate(Input):
    """Changes to a seat. What is left out stays as it is."""

    model_config = example(time_factor=1.5)

    name: Name | None = None
    """A name that the host changes becomes locked."""
    name_locked: bool | None = None
    """Host only. False lets the player change their name again."""
    time_factor: float | None = Field(default=None, ge=1, le=10)
    """Host only. It multiplies this player's time in every phase, and classmates are not told."""
    settings: dict[str, Any] | None = None
    """Host only. The game's own settings for this seat."""


class Me(Model):
    """Whose token this is. After a rematch, it names the newest session, and in a lesson the one to be in now."""

    model_config = example(
        session_id=samples.SESSION_ID, player_id="p2", role="player", lesson_id=None, attempts_left=None, placement=None
    )

    session_id: str
    player_id: PlayerId | None
    """Null for the host."""
    role: Role
    lesson_id: str | None = None
    attempts_left: int | None = None
    """For a lesson's pupil: how many more they may start by themselves."""
    placement: Placement | None = None
    """For a lesson's pupil: whether they play at that session, watch it, or wait there for a table."""


class Event(Sparse):
    """A line of the public log. Expect new types."""

    model_config = example(type="moved", player_id="p2", action="ready")

    seq: int
    """Counts from 1, with no gaps."""
    at: Timestamp
    type: str
    """`player_joined`, `player_left`, `spectator_joined`, `spectator_left`, `referee_changed`, `started`, `paused`,
    `resumed`, `phase_started`, `moved`, `timed_out`, `skipped`, `finished` or `aborted`; in `one-word`, `card_played`;
    in `bowl-memory`, `mark_amended`; in `suit-quiz`, `player_finished` or `player_absent`."""
    player_id: PlayerId | None = None
    action: str | None = None
    """For `moved`: the type of the move."""
    phase: str | None = None
    """For `phase_started`."""
    reason: str | None = None
    """For `finished` and `aborted`."""
    outcome: str | None = None
    """For `card_played`."""
    points: int | None = None
    """For `mark_amended`: by how much the player's points changed."""


class EventPage(Page[Event]):
    """A part of the public log. To follow it, pass the last `seq` that you have as `after`."""
