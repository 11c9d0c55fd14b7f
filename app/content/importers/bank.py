"""The checks that every question passes, whatever format it came in."""

import re
import zlib
from collections.abc import Collection, Sequence
from typing import NamedTuple

from app.content.importers.answers import is_true_or_false
from app.content.importers.lexicon import key, keys, lexicons, mentions, own_words, phrases, plain_words
from app.content.importers.limits import Quota
from app.content.importers.options import own_letters, read_option, without_hints
from app.content.importers.pictures import Media, Picture
from app.content.importers.report import Report
from app.content.importers.result import EmbeddedPicture, SkippedItem, several_answers
from app.content.importers.styled import STRESS_END, STRESS_START, Styled, unstressed
from app.content.packs import MAX_ALT, MAX_ITEMS, MAX_TAGS, Question
from app.engine.messages import Message
from app.engine.text import MAX_PROSE, clean

MAX_TEXT = 2000
MAX_OPTION = 500
MAX_OPTIONS = 6
_DEALT_OPTIONS = 4
# The replacement character, or UTF-8 that some earlier program read as Windows-1252.
_GARBLED = re.compile("\ufffd|Ã[\xa1-\xbf]|â€|Â[¡¿]|È[™›]|Äƒ")
_THE_QUESTION = Message("The question", reason="the_question")
_AN_OPTION = Message("An option", reason="an_option")
_LABELS = frozenset("abcdef")
_MAX_TAG = 60
_FILE_NAME = re.compile(r"\.(?:png|jpe?g|gif|webp|bmp|svg)\b", re.IGNORECASE)
_STRESSED = re.compile(f"{STRESS_START}(\\s*+)([^{STRESS_START}{STRESS_END}]*?)(\\s?){STRESS_END}")


class Extras(NamedTuple):
    """What a question may have beside its text and options."""

    media: Sequence[Media] = ()
    explanation: str = ""
    tags: Sequence[str] = ()
    keep_order: bool = False


_NO_EXTRAS = Extras()


class Bank(Report):
    """The questions read so far."""

    def __init__(self, language: str) -> None:
        super().__init__(language)
        self.questions: list[Question] = []
        self.pictures: list[EmbeddedPicture] = []
        self._seen: set[tuple[str, frozenset[str], bytes | None]] = set()
        self._quota = Quota(MAX_ITEMS, Message("questions", reason="counted_questions"))

    def add(self, text: str, options: Sequence[str], right: Collection[int], extras: Extras = _NO_EXTRAS) -> None:
        """Keep a question, or raise `SkippedItem`. `right` indexes `options`, of which some may be blank."""
        picture = _only_picture(extras.media)
        text, *options = self._with_stress_settled([text, *options])
        text = _clean_text(text, MAX_TEXT, _THE_QUESTION)
        if not text:
            raise SkippedItem(
                "no_question",
                Message("The question has no text; write it before its options.", reason="question_missing"),
            )
        tidied = (_clean_text(option, MAX_OPTION, _AN_OPTION) for option in options)
        filled = {index: option for index, option in enumerate(tidied) if option}
        place = _right_place(filled, right)
        kept = _without_giveaways(list(filled.values()), place)
        if kept.count(kept[place]) > 1:
            raise SkippedItem(
                "ambiguous_answer",
                Message("The right option is listed twice; change or remove one.", reason="right_option_twice"),
            )
        self._quota.spend()
        self._add_warnings(text, kept, picture.data if picture else None)
        if picture:
            self.pictures.append(EmbeddedPicture(question=len(self.questions), line=self.line, data=picture.data))
        self.questions.append(
            Question(
                text=text,
                options=kept,
                answer=place,
                keep_order=extras.keep_order or any(map(_refers_to_others, kept)) or _may_be_lettered(kept),
                explanation=self._explanation(extras.explanation),
                image_alt=_description(picture.alt, kept[place]) if picture else None,
                tags=[tag for each in extras.tags if key(tag := _printable(each)[:_MAX_TAG])][:MAX_TAGS],
            )
        )

    def add_statement(self, text: str, is_true: bool, extras: Extras = _NO_EXTRAS) -> None:
        """Keep a true/false question, with two options in the pack's language."""
        if self.language not in lexicons():
            self.note(Message("True and False are in English; edit them in the pack.", reason="truth_in_english"))
        options = [own_words(self.language, topic)[0] for topic in ("true", "false")]
        self.add(text, options, [0 if is_true else 1], extras._replace(keep_order=True))

    def add_unordered(self, text: str, right: str, wrong: Sequence[str], extras: Extras = _NO_EXTRAS) -> None:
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
        return self.add(text, options, [options.index(right)], extras)

    def _with_stress_settled(self, texts: list[str]) -> list[str]:
        """Show emphasis as `*word*` where the question speaks of it. Elsewhere drop it, since it may be the key."""
        if not any(STRESS_START in text for text in texts):
            return texts
        texts = [text.replace(STRESS_END + STRESS_START, "") for text in texts]
        plain = list(map(unstressed, texts))
        if mentions(plain[0][:MAX_TEXT], "emphasis"):
            shown = texts if all(STRESS_START in option for option in texts[1:]) else [texts[0], *plain[1:]]
            return [unstressed(_STRESSED.sub(r"\1*\2*\3", text)) for text in shown]
        if key(_STRESSED.sub("", texts[0])) not in ("", key(plain[0])):
            self.note(
                Message(
                    "Bold, italics or colour was dropped; check that the question does without.",
                    reason="emphasis_dropped",
                )
            )
        return plain

    def _explanation(self, text: str) -> str | None:
        """Tidy an explanation. A bare "Correct!" is none, and would be shown to those who were wrong too."""
        text = clean("\n".join(map(_printable, unstressed(text[: 2 * MAX_PROSE]).split("\n"))))
        if len(text) > MAX_PROSE:
            self.note(
                Message("The explanation was cut to {limit:,} characters.", reason="explanation_cut", limit=MAX_PROSE)
            )
            text = text[: MAX_PROSE - 1] + "…"
        return None if key(text) in {"", *keys("marked_right"), *keys("praise")} else text

    def _add_warnings(self, text: str, options: list[str], picture: bytes | None) -> None:
        if len(options) < _DEALT_OPTIONS and not is_true_or_false(options):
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
        if (text, frozenset(options), picture) in self._seen:
            self.note(Message("The question repeats an earlier one, options included.", reason="question_repeated"))
        self._seen.add((text, frozenset(options), picture))


def _only_picture(media: Sequence[Media]) -> Picture | None:
    pictures = {}
    for each in media:
        if isinstance(each, Message):
            raise SkippedItem("needs_media", each)
        pictures[each.data] = each
    if len(pictures) > 1:
        raise SkippedItem(
            "needs_media",
            Message(
                "The question has {count} pictures and can show one; join them into one picture.",
                reason="several_pictures",
                count=len(pictures),
            ),
        )
    return next(iter(pictures.values()), None)


def _right_place(filled: dict[int, str], right: Collection[int]) -> int:
    """Return the right option's place among those that are not blank."""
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
    (index,) = right
    if index not in filled:
        raise SkippedItem(
            "unknown_answer",
            Message("The answer points at an empty option; correct one of the two.", reason="answer_is_empty_option"),
        )
    return list(filled).index(index)


def _without_giveaways(options: list[str], right: int) -> list[str]:
    """Drop the options' own letters and semicolons, which a shuffle would muddle, and a tick on the right one."""
    if len(options) > 2 and all(each[1:].endswith(";") for each in options[:-1]) and options[-1][1:].endswith("."):
        options = [option[:-1].rstrip() for option in options]
    if letters := own_letters(options):
        options = [option[length:] for option, (_, length) in zip(options, letters, strict=True)]
    marked = [read_option(Styled(option)) for option in options]
    if [at for at, option in enumerate(marked) if option.verdict] == [right]:
        options = [option.text for option in marked]
    return without_hints(options, right)


def _description(alt: str, right_option: str) -> str | None:
    """A picture's own description, unless it could give the answer away."""
    alt = clean(_printable(alt))[:MAX_ALT]
    gives_away = (
        _FILE_NAME.search(alt) or f" {' '.join(plain_words(right_option))} " in f" {' '.join(plain_words(alt))} "
    )
    return None if gives_away else alt or None


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))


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


def _may_be_lettered(options: list[str]) -> bool:
    """Do they run `A …`, `B …`, `C …`? Those may be labels or musical keys, so they stay, in their order."""
    return len(options) > 2 and all(
        option[:2].lower() == f"{letter} " for letter, option in zip("abcdef", options, strict=False)
    )


def _refers_to_others(option: str) -> bool:
    """Does an option refer to the others, as "All of the above" and "Both A and C" do?

    Such options mean something only in the order given.
    """
    words = plain_words(option[:MAX_OPTION])
    if mentions(" ".join(words), "keep_order") or key(option) in keys("keep_order_alone"):
        return True
    labels = _LABELS.intersection(words)
    others = set(words) - labels
    # Italian for "and" is a label too, so "A e B" has no other word.
    joined = bool(others) or "e" in labels
    return len(labels) > 1 and joined and others <= phrases("around_labels")
