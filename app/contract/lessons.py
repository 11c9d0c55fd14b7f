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
    """Those of every table. What is left out is as in the game's `lesson_options`, or else as in a session."""
    table_size: int | None = None
    """The pupils at one table, as nearly as the class divides. By default, the game's `lesson_size`."""
    joining: Joining | None = None
    """Whether the code admits pupils. By default `closed` when `players` is given, and otherwise `open`."""
    naming: Naming = "anyone"
    """With `host`, only the host names pupils."""
    opens_at: GivenTime | None = None
    """The lesson starts by itself then."""
    closes_at: GivenTime | None = None
    """The round closes then. A lesson that has one is homework."""
    attempts: Attempts = 1
    """How often a pupil may play in one round without asking, in a game that one can play alone."""
    grading: Grading = "best"
    """Which of a pupil's attempts, over all rounds, gives their `percent`."""
    metadata: Metadata = Field(default_factory=dict)
    """Any JSON of your own, up to 4 KB. Only the host sees it."""
    players: list[LessonPlayerCreate] | None = Field(default=None, max_length=MAX_PUPILS)
    """The roster. Namesakes are told apart by a number."""
    claiming: bool = False
    """Those whom the host enrols get no token. Each takes their seat once, by joining with the code and their name."""


class Roster(Model):
    """A class list, as it was read."""

    model_config = example(warnings=[], warning_details=[])

    players: list[LessonPlayerCreate]
    warnings: list[str]
    """What to check, in the language of `Accept-Language`."""
    warning_details: list[Explanation]


class PlannedTable(Model):
    """A table that a start would form."""

    model_config = example(pupils=5, bots=0)

    pupils: int
    bots: int


class LessonCheck(Model):
    """What a lesson would be like, if all of its roster came."""

    model_config = example(warnings=[], warning_details=[])

    self_paced: bool
    tables: list[PlannedTable]
    warnings: list[str]
    warning_details: list[Explanation]


class LessonUpdate(Input):
    """Changes to a lesson. What is left out stays as it is, and null removes a title or a time."""

    model_config = example(title="Year 5, Wednesday")

    title: Title | None = None
    table_size: int | None = None
    """From the next round on."""
    joining: Joining | None = None
    naming: Naming | None = None
    opens_at: GivenTime | None = None
    closes_at: GivenTime | None = None
    """No grade or deal changes with it. Homework that has closed by its date opens again."""
    attempts: Attempts | None = None
    grading: Grading | None = None
    metadata: Metadata | None = None
    options: dict[str, Any] | None = None
    """Until its first table opens: the options to change. A pack that is named here is read again, with its edits."""


class LessonStart(Input):
    """Whom to seat."""

    model_config = example(seat="all")

    seat: Seating | None = None
    """By default those who are `present`, and in homework `all`."""


class RoundCreate(LessonStart):
    """Another round."""

    closes_at: GivenTime | None = None
    """If left out, the lesson keeps one that is still ahead."""


class AttemptCreate(Input):
    """Another attempt for one pupil."""

    model_config = example(closes_at="2030-02-07T17:00:00Z")

    closes_at: GivenTime | None = None
    """Host only: this pupil's own deadline. By default the lesson's, if that is still ahead."""


class LessonPlayerUpdate(PlayerUpdate):
    """Changes to a pupil, at every table. What is left out stays as it is. All but `name` are the host's to change."""

    model_config = example(percent_override=80)

    group: Title | None = None
    """From the next round on. Null takes them out of their group."""
    percent_override: float | None = Field(default=None, ge=0, le=100)
    """It stands in place of the grade that they earned. Null takes it back."""
    session_id: Id | None = None
    """A table to place them at: to play if its game seats latecomers, and otherwise to watch. Null is no table."""


class LessonPlayer(Sparse):
    """A pupil."""

    model_config = example(
        player_id="p2", name="Ana", status="playing", session_id=samples.SESSION_ID, percent=None, attempts_left=0
    )

    player_id: PlayerId
    """The same at every table."""
    name: str
    status: PupilStatus
    """In this round."""
    session_id: str | None
    """The session that they should be in: their table, or else the waiting room. Null once they are removed."""
    percent: float | None
    attempts_left: int
    external_id: str | None = None
    """For the host alone, as are the fields that follow."""
    group: str | None = None
    last_seen_at: Timestamp | None = None
    """Right to about 15 seconds. Null if they have never come."""
    present: bool | None = None
    """They were seen in the last 45 seconds, so a start would seat them."""
    phase: str | None = None
    """That of the move which their table awaits from them. Null if it awaits none."""
    percent_override: float | None = None
    time_factor: float | None = None
    name_locked: bool | None = None
    settings: dict[str, Any] | None = None


class LessonTable(Model):
    """One session of a lesson."""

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
    """As in the host's turn."""
    waiting_for: list[PlayerId]
    """As in the reader's turn. `host` stands for the host, as referee."""
    players: list[PlayerId]
    """House bots, who are `b1`, `b2` and so on, come last."""


class Lesson(Sparse):
    """A lesson. A pupil is shown only their own row and their own tables."""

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
    """0 until the start."""
    code: str | None
    """What pupils type to join. Null once the host has finished the lesson, or it has closed."""
    join_url: str | None
    waiting_room_id: str
    """The session in which pupils wait for a table. Its status is always `lobby`."""
    options: dict[str, Any]
    self_paced: bool
    """Each pupil has steps of their own and waits for nobody, as in the quiz with everyone at once."""
    table_size: int
    joining: Joining
    claiming: bool
    naming: Naming
    opens_at: Timestamp | None
    closes_at: Timestamp | None
    attempts: int
    grading: Grading
    players: list[LessonPlayer]
    """In order of joining."""
    tables: list[LessonTable]
    """Of every round, oldest first."""
    warnings: list[str]
    """Sentences for the host, in the language of `Accept-Language`."""
    warning_details: list[Explanation]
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
    seats: list[Seat]
    """One for each of `players`, in their order."""


class LessonAttempt(Model):
    """One pupil's part at one table."""

    model_config = example(
        session_id=samples.SESSION_ID, round=1, status="completed", grade=3, out_of=13, offered=3, percent=100
    )

    session_id: str
    """The session itself may have been deleted since."""
    round: int
    status: SeatStatus
    grade: float | None
    """As in the session's results."""
    out_of: float | None
    offered: float | None
    """What `percent` is of: `out_of`, or the part of it that had been played when the game was ended."""
    percent: float | None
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
    """Over all rounds."""
    not_begun: bool = False
    """True where they are `playing` a self-paced game, such as homework, and have not yet begun it."""
    percent: float | None
    """From 0 to 100, by the lesson's `grading`, or the override. Null without either: an absence is not a 0."""
    percent_override: float | None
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
    """The lesson is finished, and no retake or extension is still being played."""
    grading: Grading
    created_at: Timestamp
    ended_at: Timestamp | None
    metadata: dict[str, Any]
    columns: list[ResultColumn]
    """Each question, bowl or card, over all tables and attempts. House bots count in no figure."""
    rows: list[GradebookRow]
    """In order of joining."""
