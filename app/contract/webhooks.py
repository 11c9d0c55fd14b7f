"""Webhooks, their log, and the calls that they make."""

from typing import Annotated, Any, Literal, get_args

from pydantic import Field

from app.contract import samples
from app.contract.common import Page
from app.contract.times import Timestamp
from app.engine.examples import example
from app.engine.model import Input, Model
from app.engine.seats import PlayerId

Topic = Literal[
    "session.started", "player.finished", "session.finished", "turn.ready", "lesson.finished", "grade.changed"
]
TOPICS: tuple[Topic, ...] = ("session.started", "player.finished", "session.finished")
"""What a webhook gets by default. It never grows, since a receiver may know no others."""
OPT_IN_TOPICS: tuple[Topic, ...] = tuple(topic for topic in get_args(Topic) if topic not in TOPICS)
"""What a webhook gets only if it names it."""
DeliveryStatus = Literal["pending", "delivered", "failed"]
Address = Annotated[str, Field(max_length=2000, pattern=r"^https?://[^\x00-\x20\x7f]+$")]
Topics = Annotated[list[Topic], Field(min_length=1, max_length=20)]


class WebhookCreate(Input):
    """A receiver for the events of the key's sessions."""

    model_config = example(url="https://school.example/parlour")

    url: Address
    """It must be a public address, unless the server allows private ones."""
    events: Topics = Field(default_factory=lambda: list(TOPICS))
    """By default `session.started`, `player.finished` and `session.finished`. Any other must be named."""


class WebhookUpdate(Input):
    """Changes to a webhook. What is left out stays as it is."""

    model_config = example(enabled=False)

    url: Address | None = None
    events: Topics | None = None
    enabled: bool | None = None


class Webhook(Model):
    """A receiver for the events of a key's sessions."""

    model_config = example(
        id="whk_1a2b3c4d5e6a0b1c2d3e4f5061728394a5b", url="https://school.example/parlour", enabled=True
    )

    id: str
    url: str
    events: list[Topic]
    enabled: bool
    """A reply of 410 switches it off. Events are not kept for it while it is off."""
    created_at: Timestamp


class WebhookCreated(Webhook):
    """A new webhook, with the secret that signs its calls. The secret is shown only here."""

    secret: str = Field(examples=["whsec_EXAMPLE"])


class WebhookPage(Page[Webhook]):
    """A key's webhooks, oldest first."""


class WebhookDelivery(Model):
    """One event on its way to one receiver."""

    model_config = example(
        id="msg_EXAMPLE",
        type="player.finished",
        session_id=samples.SESSION_ID,
        player_id="p2",
        next_attempt_at="2030-01-31T10:05:12.345Z",
    )

    id: str
    """The call's `webhook-id`, the same on every try."""
    type: Topic
    session_id: str
    """For an event of a whole lesson, it is the id of the lesson's waiting room."""
    player_id: PlayerId | None
    status: DeliveryStatus
    attempts: int
    detail: str | None = Field(examples=["The receiver answered 503."])
    """How the last try ended."""
    created_at: Timestamp
    attempted_at: Timestamp | None
    """When the last try began."""
    next_attempt_at: Timestamp | None


class WebhookDeliveryPage(Page[WebhookDelivery]):
    """A webhook's deliveries, oldest first."""


class SessionSubject(Model):
    """The session that an event is about."""

    model_config = example(session_id=samples.SESSION_ID, lesson_id=None, metadata={"class": "4B"})

    session_id: str
    lesson_id: str | None = None
    """The lesson that the session is a table of. Otherwise null."""
    metadata: dict[str, Any] = {}
    """The session's `metadata`, as it is when the call is sent."""


class PlayerSubject(SessionSubject):
    """The player that an event is about."""

    model_config = example(player_id="p2", external_id="pupil-1042")

    player_id: PlayerId
    external_id: str | None = None


class TurnSubject(PlayerSubject):
    """A seat that is waited for, and the step. For the host as referee, `player_id` is `host`."""

    model_config = example(phase="clues", step="s2")

    phase: str
    step: str
    deadline: Timestamp | None
    """The seat's deadline when the step opened, or null where there is no timer. A pause or more time moves it."""


class LessonSubject(Model):
    """The lesson that an event is about."""

    model_config = example(lesson_id=samples.LESSON_ID, metadata={"class": "4B"})

    lesson_id: str
    metadata: dict[str, Any] = {}
    """The lesson's `metadata`, as it is when the call is sent."""


class GradeSubject(LessonSubject):
    """A pupil's grade in a lesson."""

    model_config = example(player_id="p2", external_id="pupil-1042", percent=80)

    player_id: PlayerId
    external_id: str | None = None
    percent: float | None = None
    """The grade as it is when the call is sent, so that a late try carries no old one. Null where their only grade was
    an override that has been taken back."""


class SessionStartedCall(Model):
    """A session has left its lobby."""

    type: Literal["session.started"] = "session.started"
    timestamp: Timestamp
    data: SessionSubject


class PlayerFinishedCall(Model):
    """A player's part is over, and their row in the results has its grade."""

    type: Literal["player.finished"] = "player.finished"
    timestamp: Timestamp
    data: PlayerSubject


class SessionFinishedCall(Model):
    """A session has finished or was aborted, and its results are final."""

    type: Literal["session.finished"] = "session.finished"
    timestamp: Timestamp
    data: SessionSubject


class TurnReadyCall(Model):
    """A game has begun to wait for a seat's move. The step may have closed by the time that this arrives."""

    type: Literal["turn.ready"] = "turn.ready"
    timestamp: Timestamp
    data: TurnSubject


class LessonFinishedCall(Model):
    """A lesson's round is over, and its last grade is in. Another round sends it again."""

    type: Literal["lesson.finished"] = "lesson.finished"
    timestamp: Timestamp
    data: LessonSubject


class GradeChangedCall(Model):
    """A pupil's `percent` in a lesson has changed: by an attempt, an override or another `grading`."""

    type: Literal["grade.changed"] = "grade.changed"
    timestamp: Timestamp
    data: GradeSubject
