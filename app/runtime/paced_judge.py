"""A judge that limits how long one job marks notes on the event loop, since a timeout can seal eleven at once."""

from collections.abc import Sequence
from time import monotonic

from app.engine.judge import Entry, Judge, Thing

_MARKING_SECONDS = 0.02
Marks = dict[tuple[str, tuple[Thing, ...]], tuple[Entry, ...]]


class OutOfTime(Exception):
    """The job must go on in a thread. The notes that it has marked are kept."""


class PacedJudge:
    """It keeps each note's marks, so that a job which is run again marks none twice."""

    def __init__(self, judge: Judge, marks: Marks, *, on_loop: bool) -> None:
        self.compare, self.check_clue = judge.compare, judge.check_clue
        self.check_guess, self.identify = judge.check_guess, judge.identify
        self._judge = judge
        self._marks = marks
        self._on_loop = on_loop
        self._spent_seconds = 0.0

    def mark_note(self, text: str, bowl: Sequence[Thing]) -> tuple[Entry, ...]:
        if (note := (text, tuple(bowl))) not in self._marks:
            if self._on_loop and self._spent_seconds > _MARKING_SECONDS:
                raise OutOfTime
            began = monotonic()
            self._marks[note] = self._judge.mark_note(text, bowl)
            self._spent_seconds += monotonic() - began
        return self._marks[note]
