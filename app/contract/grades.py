"""Grades on their way to a learning platform's gradebook."""

from typing import Literal

from app.contract.common import Page
from app.contract.times import Timestamp
from app.engine.examples import example
from app.engine.model import Model
from app.engine.seats import PlayerId


class GradeDelivery(Model):
    """One pupil's newest grade, and what became of it. Whoever has no grade, as an absent pupil, has no delivery."""

    model_config = example(
        player_id="p2",
        name="Ana",
        grade=4,
        out_of=5,
        detail="The gradebook answered 503.",
        next_attempt_at="2030-01-31T10:05:12.345Z",
    )

    player_id: PlayerId
    name: str
    grade: float
    out_of: float
    """100 in a lesson, whose `grade` is the pupil's `percent`. Both are 0 where a grade has been taken back."""
    status: Literal["pending", "delivered", "failed"]
    """A pending delivery is tried for about three days. A pending or failed one is tried again when a teacher opens the
    link."""
    detail: str | None
    """How the last try ended. Null before the first has."""
    attempts: int
    attempted_at: Timestamp | None
    """When the last try began."""
    next_attempt_at: Timestamp | None


class GradeDeliveryPage(Page[GradeDelivery]):
    """A page of grade deliveries, oldest first."""
