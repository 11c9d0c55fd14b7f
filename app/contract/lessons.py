"""Lessons: a class, the sessions that it plays, and its gradebook."""

from typing import Annotated, Any, Literal

from pydantic import Field

from app.content.languages import DEFAULT_LANGUAGE
from app.contract import samples
from app.contract.common import GivenLanguage, Page, Sparse
from app.contract.results import ResultColumn
from app.contract.sessions import ExternalId, Joining, Metadata, Naming, PlayerUpdate, Seat
from app.contract.times import GivenTime, Timestamp
from app.engine.examples import example
from app.engine.messages import Explanation
from app.engine.model import Input, Model
from app.engine.seats import PlayerId
from app.engine.shapes import Answer, SeatStatus, Status
from app.engine.text import Id, Name, Title

MAX_PUPILS = 1000
LessonStatus = Literal["lobby", "playing", "paused", "finished"]
PupilStatus = Literal["waiting", "playing", "watching", "completed", "absent", "left"]
Grading = Literal["best", "last", "first", "mean"]
Seating = Literal["present", "all"]
Attempts = Annotated[int, Field(ge=1, le=100)]


class LessonPlayerCreate(Input):
    """A pupil for the host to enrol."""

    model_config = example(name="Ana", external_id="pupil-1042")

    name: Name
    external_id: ExternalId | None = None
    """Their id in your own system. Only the host sees it."""
    group: Title | None = None
    """Pupils with the same group sit together."""


class LessonCreate(Input):
    """A new lesson."""

    model_config = example(title="Year 5, Tuesday")

    game: str
    title: Title | None = None
    language: GivenLanguage = DEFAULT_LANGUAGE
    options: dict[str, Any] = Field(default_factory=dict)
    """The options of every table. What is left out is as in the game's `lesson_options`, or else as in a session."""
    table_size: int | None = None
    """How many pupils sit at one table, as nearly as the class divides. By default, the game's `lesson_size`."""
    joining: Joining | None = None
    """Whether the code admits pupils. By default `closed` when `players` is given, and otherwise `open`."""
    naming: Naming = "anyone"
    """With `host`, only the host names pupils: whoever joins by the code gets a numbered name."""
    opens_at: GivenTime | None = None
    """When the lesson starts by itself. Without it, the host starts it."""
    closes_at: GivenTime | None = None
    """When the round closes. A lesson that has a closing time is homework."""
    attempts: Attempts = 1
    """How many attempts a pupil has in each round, in a game that one can play alone. The host may give more."""
    grading: Grading = "best"
    """Which of a pupil's attempts, over all rounds, gives their `percent`."""
    metadata: Metadata = Field(default_factory=dict)
    """Any JSON of your own, up to 4 KB. Only the host sees it."""
    players: list[LessonPlayerCreate] | None = Field(default=None, max_length=MAX_PUPILS)
    """The roster: the pupils to enrol now. Pupils of the same name are told apart by a number."""
    claiming: bool = False
    """If true, the pupils whom the host enrols get no token. Each takes their seat once, by joining with the code and
    their name."""


class Roster(Model):
    """A class list that was read from a file."""

    model_config = example(warnings=[], warning_details=[])

    players: list[LessonPlayerCreate]
    """Send them as the `players` of a new lesson."""
    warnings: list[str]
    """What to check, in the language of `Accept-Language`."""
    warning_details: list[Explanation]
    """The same warnings, in the same order, each with its reason."""


class PlannedTable(Model):
    """A table that starting the lesson would form."""

    model_config = example(pupils=5, bots=0)

    pupils: int
    """How many pupils would sit there."""
    bots: int
    """How many house bots would fill it up to the game's minimum."""


class LessonCheck(Model):
    """What a lesson would be like, if all of its roster came."""

    model_config = example(warnings=[], warning_details=[])

    self_paced: bool
    """True where each pupil plays at their own pace and waits for nobody, as in the quiz with `pace` set to
    `together`."""
    tables: list[PlannedTable]
    warnings: list[str]
    """Sentences for the host, in the language of `Accept-Language`."""
    warning_details: list[Explanation]
    """The same warnings, in the same order, each with its reason."""


class LessonUpdate(Input):
    """Changes to a lesson. What is left out stays as it is, and null removes a title or a time."""

    model_config = example(title="Year 5, Wednesday")

    title: Title | None = None
    table_size: int | None = None
    """It applies from the next round on."""
    joining: Joining | None = None
    naming: Naming | None = None
    opens_at: GivenTime | None = None
    closes_at: GivenTime | None = None
    """Moving it changes no grade or deal. A later time reopens homework that closed because its time had come."""
    attempts: Attempts | None = None
    grading: Grading | None = None
    metadata: Metadata | None = None
    options: dict[str, Any] | None = None
    """The options to change, until the first table opens. A pack that is named here is read again, with its edits."""


class LessonStart(Input):
    """How to start a lesson."""

    model_config = example(seat="all")

    seat: Seating | None = None
    """Whom to seat: the pupils who are `present`, or `all`. The default is `present`, and in homework `all`."""


class RoundCreate(LessonStart):
    """Another round of a lesson, at new tables."""

    closes_at: GivenTime | None = None
    """When this round closes. If it is left out, the lesson keeps a closing time that is still ahead."""


class AttemptCreate(Input):
    """Another attempt for one pupil."""

    model_config = example(closes_at="2030-02-07T17:00:00Z")

    closes_at: GivenTime | None = None
    """Host only: this pupil's own deadline. By default the lesson's, if that is still ahead."""


class LessonPlayerUpdate(PlayerUpdate):
    """Changes to a pupil, at every table. What is left out stays as it is. All but `name` are the host's to change."""

    model_config = example(percent_override=80)

    group: Title | None = None
    """Pupils with the same group sit together, from the next round on. Null takes them out of their group."""
    percent_override: float | None = Field(default=None, ge=0, le=100)
    """A grade that stands in place of the one that they earned. Null takes it back."""
    session_id: Id | None = None
    """A table to place them at. They play there if its game seats latecomers, and otherwise watch. Null places them at
    no table."""


class LessonPlayer(Sparse):
    """A pupil of a lesson."""

    model_config = example(
        player_id="p2", name="Ana", status="playing", session_id=samples.SESSION_ID, percent=None, attempts_left=0
    )

    player_id: PlayerId
    """The same at every table."""
    name: str
    status: PupilStatus
    """Their state in this round. `waiting` is for a table, and `watching` is at one without playing."""
    session_id: str | None
    """The session that they should be in: their table, or else the waiting room. Null once they are removed."""
    percent: float | None
    """Their grade so far, from 0 to 100, as in the lesson's results. Null if they have none."""
    attempts_left: int
    """How many more attempts they may start by themselves in this round."""
    external_id: str | None = None
    """Their id in your own system. This field and those that follow are for the host alone."""
    group: str | None = None
    last_seen_at: Timestamp | None = None
    """When their client was last seen, to within about 15 seconds. Null if they have never come."""
    present: bool | None = None
    """True if they were seen in the last 45 seconds, so that a start would seat them."""
    phase: str | None = None
    """The phase in which their table is waiting for their move. Null if it is not waiting for them."""
    percent_override: float | None = None
    """The grade that the host set in place of the one that they earned."""
    time_factor: float | None = None
    """It multiplies their time in every phase."""
    name_locked: bool | None = None
    """True where only the host may change their name."""
    settings: dict[str, Any] | None = None
    """The game's own settings for their seat."""


class LessonTable(Model):
    """One table of a lesson. It is an ordinary session."""

    model_config = example(
        session_id=samples.SESSION_ID,
        round=1,
        status="playing",
        phase="clues",
        waiting_for=["p7"],
        players=["p2", "p7"],
    )

    session_id: str
    round: int
    status: Status
    phase: str | None
    """The table's phase, as in the host's turn. Null once it has ended."""
    waiting_for: list[PlayerId]
    """Whose moves are open, as in the reader's turn. `host` stands for the host, as referee."""
    players: list[PlayerId]
    """The ids of its pupils, and then of its house bots, which are `b1`, `b2` and so on."""


class Lesson(Sparse):
    """A class that plays at many tables. A pupil is shown only their own row and their own tables."""

    model_config = example(
        id=samples.LESSON_ID,
        title="Year 5, Tuesday",
        language="en",
        status="playing",
        code="HK7M3X",
        join_url=None,
        waiting_room_id=samples.SESSION_ID,
        self_paced=False,
        table_size=5,
        claiming=False,
        opens_at=None,
        closes_at=None,
        ended_at=None,
        warnings=[],
        warning_details=[],
    )

    id: str
    game: str
    title: str | None
    language: str
    status: LessonStatus
    round: int
    """The present round, counted from 1. It is 0 until the start."""
    code: str | None
    """What pupils type to join. Null once the host has finished the lesson, or it has closed."""
    join_url: str | None
    """Opens the web client with the code and its `invite` in the fragment. Null where `code` is."""
    waiting_room_id: str
    """The session in which pupils wait for a table. Its status is always `lobby`."""
    options: dict[str, Any]
    self_paced: bool
    """True where each pupil plays at their own pace and waits for nobody, as in the quiz with `pace` set to
    `together`."""
    table_size: int
    """How many pupils sit at one table, as nearly as the class divides."""
    joining: Joining
    """Whether the code admits pupils."""
    claiming: bool
    """If true, the pupils whom the host enrols get no token. Each takes their seat once, by joining with the code and
    their name."""
    naming: Naming
    """With `host`, only the host names pupils: whoever joins by the code gets a numbered name."""
    opens_at: Timestamp | None
    """When the lesson starts by itself. Null if the host starts it."""
    closes_at: Timestamp | None
    """When the round closes. A lesson that has a closing time is homework."""
    attempts: int
    """How many attempts a pupil has in each round, in a game that one can play alone. The host may give more."""
    grading: Grading
    """Which of a pupil's attempts, over all rounds, gives their `percent`."""
    players: list[LessonPlayer]
    """In order of joining."""
    tables: list[LessonTable]
    """The tables of every round, oldest first."""
    warnings: list[str]
    """Sentences for the host, in the language of `Accept-Language`."""
    warning_details: list[Explanation]
    """The same warnings, in the same order, each with its reason."""
    created_at: Timestamp
    changed_at: Timestamp
    """When its settings, pupils, tables or grades last changed."""
    ended_at: Timestamp | None
    """When the round's last table ended, once the lesson is finished."""
    metadata: dict[str, Any] | None = None
    """For the host alone."""


class LessonPage(Page[Lesson]):
    """A key's lessons."""


class LessonCreated(Model):
    """A new lesson, with its tokens. They are shown only here."""

    model_config = example(
        host_token="seat_HOST_EXAMPLE", host_url="https://parlour.example/play#token=seat_HOST_EXAMPLE"
    )

    lesson: Lesson
    host_token: str
    """It hosts this lesson and each of its tables, and nothing else."""
    host_url: str
    """Opens the web client as the host."""
    seats: list[Seat]
    """One for each of `players`, in their order."""


class LessonAttempt(Model):
    """One pupil's part at one table."""

    model_config = example(
        session_id=samples.SESSION_ID, round=1, status="completed", grade=3, out_of=13, offered=3, percent=100
    )

    session_id: str
    """The table's session, which may have been deleted since."""
    round: int
    status: SeatStatus
    grade: float | None
    """The pupil's points, as in the session's results."""
    out_of: float | None
    """The points that a whole game offers, as in the session's results."""
    offered: float | None
    """The points that `percent` is measured against: `out_of`, or the part of it that had been played where the game
    was ended early."""
    percent: float | None
    """`grade` as a percentage of `offered`."""
    answers: list[Answer]


class GradebookRow(Model):
    """One pupil's grade, and the attempts that led to it."""

    model_config = example(
        player_id="p2",
        name="Ana",
        external_id="pupil-1042",
        group=None,
        status="completed",
        percent=100,
        percent_override=None,
    )

    player_id: PlayerId
    name: str
    external_id: str | None
    group: str | None
    status: PupilStatus
    """Their state over all rounds."""
    not_begun: bool = False
    """True where they are `playing` a self-paced game, such as homework, and have not yet begun it."""
    percent: float | None
    """From 0 to 100, by the lesson's `grading`, or the override. Null without either: an absence is not a 0."""
    percent_override: float | None
    """The grade that the host set in place of the one that they earned."""
    attempts: list[LessonAttempt]
    """Oldest first."""


class LessonResults(Model):
    """A lesson's gradebook. It outlives the sessions that it was made from."""

    model_config = example(
        lesson_id=samples.LESSON_ID,
        game="one-word",
        title="Year 5, Tuesday",
        language="en",
        status="finished",
        final=True,
    )

    lesson_id: str
    game: str
    title: str | None
    language: str
    status: LessonStatus
    final: bool
    """True once the lesson is finished, and no retake or extension is still being played."""
    grading: Grading
    created_at: Timestamp
    ended_at: Timestamp | None
    metadata: dict[str, Any]
    columns: list[ResultColumn]
    """Each question, bowl or card, over all tables and attempts. House bots count in no figure."""
    rows: list[GradebookRow]
    """In order of joining."""
