"""The log's entries, and playing them again. Verdicts are logged, so a better judge changes no old game."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

import msgspec

from app.engine import machine
from app.engine.commands import Command
from app.engine.game import ERASED
from app.engine.judge import ClueVerdict, Entry, Judge, Thing, Verdict
from app.engine.model import Record
from app.engine.table import Rules, Table

T = TypeVar("T")


class Move(Record, frozen=True):
    at: int
    command: Command
    verdicts: Sequence[Any] = ()


class LogMismatch(Exception):
    """A move's logged verdicts are not those that its rules ask for."""


def _as_written(text: str, entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    """Blank the text of an erased note's entries. Their marks stand."""
    return tuple(Entry(ERASED, entry.thing, entry.traits) for entry in entries) if text == ERASED else entries


class RecordingJudge:
    """Asks a judge, and keeps each verdict in the order given."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self.verdicts: list[Any] = []

    def _kept(self, verdict: T) -> T:
        self.verdicts.append(verdict)
        return verdict

    def compare(self, a: str, b: str) -> Verdict:
        return self._kept(self._judge.compare(a, b))

    def check_clue(self, clue: str, word: str) -> ClueVerdict:
        return self._kept(self._judge.check_clue(clue, word))

    def check_guess(self, guess: str, word: str) -> Verdict:
        return self._kept(self._judge.check_guess(guess, word))

    def mark_note(self, text: str, bowl: Sequence[Thing]) -> tuple[Entry, ...]:
        return self._kept(_as_written(text, self._judge.mark_note(text, bowl)))

    def identify(self, text: str, bowl: Sequence[Thing]) -> int | None:
        return self._kept(self._judge.identify(text, bowl))


class LoggedJudge:
    """Gives the verdicts of one logged move again."""

    def __init__(self, verdicts: Iterable[Any]) -> None:
        self._verdicts = list(verdicts)[::-1]

    @property
    def spent(self) -> bool:
        return not self._verdicts

    def _next(self, kind: Any) -> Any:
        try:
            return msgspec.convert(msgspec.to_builtins(self._verdicts.pop()), kind)
        except (IndexError, msgspec.ValidationError) as error:
            raise LogMismatch("a verdict of the judge is missing, or of the wrong kind") from error

    def compare(self, a: str, b: str) -> Verdict:
        verdict: Verdict = self._next(Verdict)
        return verdict

    def check_guess(self, guess: str, word: str) -> Verdict:
        return self.compare(guess, word)

    def check_clue(self, clue: str, word: str) -> ClueVerdict:
        verdict: ClueVerdict = self._next(ClueVerdict)
        return verdict

    def mark_note(self, text: str, bowl: Sequence[Thing]) -> tuple[Entry, ...]:
        return _as_written(text, self._next(tuple[Entry, ...]))

    def identify(self, text: str, bowl: Sequence[Thing]) -> int | None:
        index: int | None = self._next(int | None)
        return index


def replay_steps(rules: Rules, moves: Iterable[Move]) -> Iterator[machine.Outcome]:
    """Replay the moves, and yield the outcome of each."""
    table = Table(rules)
    for move in moves:
        judge = LoggedJudge(move.verdicts)
        outcome = machine.apply(table, move.command, move.at, judge)
        if not judge.spent:
            raise LogMismatch("there are more verdicts than the judge was asked for")
        table = outcome.table
        yield outcome


def replay(rules: Rules, moves: Iterable[Move]) -> Table:
    table = Table(rules)
    for outcome in replay_steps(rules, moves):
        table = outcome.table
    return table
