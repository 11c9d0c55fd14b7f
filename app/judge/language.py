"""The judge of one language: words and notes together."""

from collections.abc import Sequence

from app.engine.judge import ClueVerdict, Entry, Thing, Verdict
from app.engine.vocabulary import Vocabulary
from app.judge.notes import NoteMarker
from app.judge.words import WordJudge


class LanguageJudge:
    """The engine's `Judge` for one language. Building one loads the language, so keep it off the event loop."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._words = WordJudge(vocabulary.language, vocabulary.words)
        self._notes = NoteMarker(vocabulary, self._words)

    def compare(self, a: str, b: str) -> Verdict:
        return self._words.compare(a, b)

    def check_clue(self, clue: str, word: str) -> ClueVerdict:
        return self._words.check_clue(clue, word)

    def check_guess(self, guess: str, word: str) -> Verdict:
        return self._words.check_guess(guess, word)

    def mark_note(self, text: str, bowl: Sequence[Thing]) -> tuple[Entry, ...]:
        return self._notes.mark(text, bowl)

    def identify(self, text: str, bowl: Sequence[Thing]) -> int | None:
        return self._notes.identify(text, bowl)
