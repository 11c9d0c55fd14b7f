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
from app.engine.messages import Message
from app.engine.text import clean

MAX_TEXT = 2000
MAX_OPTION = 500
MAX_OPTIONS = 6
_DEALT_OPTIONS = 4
# The replacement character, or UTF-8 that some earlier program read as Windows-1252.
_GARBLED = re.compile("\ufffd|Ã[\xa1-\xbf]|â€|Â[¡¿]|È[™›]|Äƒ")
_THE_QUESTION = Message("The question", reason="the_question")
_AN_OPTION = Message("An option", reason="an_option")
_LABELS = frozenset("abcdef")


class Bank(Report):
    """The questions read so far."""

    def __init__(self, language: str) -> None:
        super().__init__(language)
        self.questions: list[Question] = []
        self._seen: set[tuple[str, frozenset[str]]] = set()
        self._quota = Quota(MAX_ITEMS, Message("questions", reason="counted_questions"))

    def add(self, text: str, options: Sequence[str], right: Collection[int]) -> None:
        """Keep a question, or raise `SkippedItem`. `right` indexes `options`, of which some may be blank."""
        text = _clean_text(text, MAX_TEXT, _THE_QUESTION)
        if not text:
            raise SkippedItem(
                "no_question",
                Message("The question has no text; write it before its options.", reason="question_missing"),
            )
        tidied = (_clean_text(option, MAX_OPTION, _AN_OPTION) for option in options)
        filled = {index: option for index, option in enumerate(tidied) if option}
        if len(filled) < 2:
            raise SkippedItem(
                "too_few_options",
                Message("The question has fewer than two options; give it four.", reason="too_few_options"),
            )
        if len(right) > 1:
            raise several_answers()
        if not right:
            raise SkippedItem(
                "no_answer", Message("No option is marked as fully right; mark one.", reason="no_right_option")
            )
        if len(filled) > MAX_OPTIONS:
            raise SkippedItem(
                "too_many_options",
                Message(
                    "The question has {count} options; keep six at most.", reason="too_many_options", count=len(filled)
                ),
            )
        (place,) = right
        if place not in filled:
            raise SkippedItem(
                "unknown_answer",
                Message(
                    "The answer points at an empty option; correct one of the two.", reason="answer_is_empty_option"
                ),
            )
        kept = list(filled.values())
        if kept.count(filled[place]) > 1:
            raise SkippedItem(
                "ambiguous_answer",
                Message("The right option is listed twice; change or remove one.", reason="right_option_twice"),
            )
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
            self.note(
                Message("The question has fewer than four options, so it is easier to guess.", reason="few_options")
            )
        if len(options) > _DEALT_OPTIONS:
            self.note(
                Message(
                    "The question has more than four options; a game deals the right one and three others.",
                    reason="many_options",
                )
            )
        if len(set(options)) < len(options):
            self.note(Message("A wrong option is listed twice.", reason="wrong_option_twice"))
        if _GARBLED.search(" ".join([text, *options])):
            self.note(
                Message("Some letters look garbled; correct them and save the file as UTF-8.", reason="letters_garbled")
            )
        if (text, frozenset(options)) in self._seen:
            self.note(Message("The question repeats an earlier one, options included.", reason="question_repeated"))
        self._seen.add((text, frozenset(options)))


def _clean_text(text: str, limit: int, what: Message) -> str:
    try:
        text = clean(text.replace("\xa0", " "))
    except ValueError as error:
        raise SkippedItem(
            "invalid",
            Message("{subject} {cause}; type it again.", reason="text_unusable", subject=what, cause=error.args[0]),
        ) from None
    if len(text) > limit:
        raise SkippedItem(
            "too_long",
            Message(
                "{subject} is longer than {limit:,} characters; shorten it.",
                reason="text_over_limit",
                subject=what,
                limit=limit,
            ),
        )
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
