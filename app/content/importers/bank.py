"""The checks that every question passes, whatever format it came in."""

import re
import zlib
from collections.abc import Collection, Sequence
from functools import cache

from app.content.importers.lexicon import phrases, plain_words
from app.content.importers.limits import Quota
from app.content.importers.report import Report
from app.content.importers.result import SkippedItem, several_answers
from app.content.packs import MAX_ITEMS, Question
from app.engine.text import clean

MAX_TEXT = 2000
MAX_OPTION = 500
MAX_OPTIONS = 6
_DEALT_OPTIONS = 4
# The replacement character, or UTF-8 that some earlier program read as Windows-1252.
_GARBLED = re.compile("\ufffd|Ã[\xa1-\xbf]|â€|Â[¡¿]|È[™›]|Äƒ")
_LABELS = frozenset("abcdef")


class Bank(Report):
    """The questions read so far."""

    def __init__(self, language: str) -> None:
        super().__init__(language)
        self.questions: list[Question] = []
        self._seen: set[tuple[str, frozenset[str]]] = set()
        self._quota = Quota(MAX_ITEMS, "questions")

    def add(self, text: str, options: Sequence[str], right: Collection[int]) -> None:
        """Keep a question, or raise `SkippedItem`. `right` indexes `options`, of which some may be blank."""
        text = _clean_text(text, MAX_TEXT, "The question")
        if not text:
            raise SkippedItem("no_question", "The question has no text; write it before its options.")
        tidied = (_clean_text(option, MAX_OPTION, "An option") for option in options)
        filled = {index: option for index, option in enumerate(tidied) if option}
        if len(filled) < 2:
            raise SkippedItem("too_few_options", "The question has fewer than two options; give it four.")
        if len(right) > 1:
            raise several_answers()
        if not right:
            raise SkippedItem("no_answer", "No option is marked as fully right; mark one.")
        if len(filled) > MAX_OPTIONS:
            raise SkippedItem("too_many_options", f"The question has {len(filled)} options; keep six at most.")
        (place,) = right
        if place not in filled:
            raise SkippedItem("unknown_answer", "The answer points at an empty option; correct one of the two.")
        kept = list(filled.values())
        if kept.count(filled[place]) > 1:
            raise SkippedItem("ambiguous_answer", "The right option is listed twice; change or remove one.")
        self._quota.spend()
        self._add_warnings(text, kept)
        self.questions.append(
            Question(
                text=text,
                options=kept,
                answer=list(filled).index(place),
                keep_order=any(map(_refers_to_others, kept)),
            )
        )

    def add_unordered(self, text: str, right: str, wrong: Sequence[str]) -> None:
        """Keep a question whose format names the right option apart.

        The right option's place varies, for games that do not shuffle.
        """
        options = [option for option in wrong if option.strip()]
        if not right.strip():
            return self.add(text, options, ())
        place = zlib.crc32(" ".join(plain_words(text[:MAX_TEXT])).encode()) % (len(options) + 1)
        options.insert(place, right)
        if len(options) <= MAX_OPTIONS:
            options.sort(key=_refers_to_others)
        return self.add(text, options, [options.index(right)])

    def _add_warnings(self, text: str, options: list[str]) -> None:
        if len(options) < _DEALT_OPTIONS:
            self.note("The question has fewer than four options, so it is easier to guess.")
        if len(options) > _DEALT_OPTIONS:
            self.note("The question has more than four options; a game deals the right one and three others.")
        if len(set(options)) < len(options):
            self.note("A wrong option is listed twice.")
        if _GARBLED.search(" ".join([text, *options])):
            self.note("Some letters look garbled; correct them and save the file as UTF-8.")
        if (text, frozenset(options)) in self._seen:
            self.note("The question repeats an earlier one, options included.")
        self._seen.add((text, frozenset(options)))


def _clean_text(text: str, limit: int, what: str) -> str:
    try:
        text = clean(text.replace("\xa0", " "))
    except ValueError as error:
        raise SkippedItem("invalid", f"{what} {error}; type it again.") from None
    if len(text) > limit:
        raise SkippedItem("too_long", f"{what} is longer than {limit:,} characters; shorten it.")
    return text


@cache
def _reference() -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(phrases('keep_order'))))})\b")


def _refers_to_others(option: str) -> bool:
    """Does an option refer to the others, as "All of the above" and "Both A and C" do?

    Such options mean something only in the order given.
    """
    words = plain_words(option[:MAX_OPTION])
    if _reference().search(" ".join(words)):
        return True
    labels = _LABELS.intersection(words)
    others = set(words) - labels
    # Italian for "and" is a label too, so "A e B" has no other word.
    joined = bool(others) or "e" in labels
    return len(labels) > 1 and joined and others <= phrases("around_labels")
