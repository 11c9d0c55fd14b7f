"""A judge that marks only short notes on the event loop, since a timeout can seal eleven long ones at once."""

from collections.abc import Sequence

from app.engine.judge import Entry, Judge, Thing

_CHARACTERS_ON_LOOP = 500  # for each job: a whole ordinary note, and at worst several milliseconds
Marks = dict[tuple[str, tuple[Thing, ...]], tuple[Entry, ...]]


class NeedsThread(Exception):
    """The job has too much to mark on the event loop."""


class PacedJudge:
    """Wraps a judge for one job. It keeps each note's marks, so a job that is run again marks none twice."""

    def __init__(self, judge: Judge, marks: Marks, *, on_loop: bool) -> None:
        self.compare, self.check_clue = judge.compare, judge.check_clue
        self.check_guess, self.identify = judge.check_guess, judge.identify
        self._judge = judge
        self._marks = marks
        self._on_loop = on_loop
        self._characters = 0

    def mark_note(self, text: str, bowl: Sequence[Thing]) -> tuple[Entry, ...]:
        if (note := (text, tuple(bowl))) not in self._marks:
            self._characters += len(text)
            if self._on_loop and self._characters > _CHARACTERS_ON_LOOP:
                raise NeedsThread
            self._marks[note] = self._judge.mark_note(text, bowl)
        return self._marks[note]
