"""Matches a written answer to an option: by its letter, its number from 1, or its text."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import islice
from typing import Literal

from rapidfuzz import fuzz

from app.content.importers.lexicon import any_of, flat, key, keys, phrases, plain_words, verbose
from app.content.importers.limits import MAX_CELL
from app.content.importers.options import LETTERS
from app.content.importers.result import SkippedItem, excerpt, several_answers
from app.engine.messages import Message

MatchKind = Literal["letter", "number", "text"]
NUMERAL = re.compile(r"[+-]?[0-9]{1,15}(?:[.,][0-9]{1,2})?")
_LEAD = rf"(?:(?:la|the)[ ])?(?:{any_of('option', 'answer', 'letter')}[ _]?)?"
_LABEL = re.compile(rf"{_LEAD}[(\[\"'«“]?(?:([a-j])|([0-9]{{1,2}})(?:[.,]0++)?)[)\]\"'»”]?[.:]?")
_LETTER_AND_MORE = verbose(rf"""
    {_LEAD} [(\[]? ([a-j])
    (?: ( [)\]] | \.- | [.:,](?=\s) | \s++[-–—→=]>?   # B) Mars   B. Mars   B - Mars
        | \s*+(?=\() | \s++(?=pts:) )                 # B (Mars)   B  PTS: 1
      | \s                                            # A mere space leaves group 2 empty: `A planet` may be words.
    )
    \s*+ (?=\S)
""")
_NUMBER_AND_TEXT = re.compile(r"\(?([1-9])[.)]\s++")
_TEXT_AND_LETTER = re.compile(r"\s\(([a-j])\)\.?$")
_REMARK = re.compile(r"[.!]\s|\s[-–—→(]\s?|\n")
_PAUSE = re.compile(rf"{_REMARK.pattern}|,\s(?!\d)")
_MOST_PAUSES = 4
_FURTHER_LETTER = re.compile(rf"(?:[,;/&+]|\b{any_of('and_or')}|^)\s*+\(?[a-j](?:\)|\.\s|\s\()")
_SECOND_THOUGHT = re.compile(rf"\b{any_of('answer', 'right')}(?: {any_of('is')}:?|:) {_LEAD}\(?([a-j])(?:[).,]|$)")
_ALIKE = 80


def matches(answer: str, options: Sequence[str]) -> dict[MatchKind, int]:
    """The option that the answer names, by each way of reading it that names one."""
    found: dict[MatchKind, int] = {}
    answer, options = answer[:MAX_CELL], [option[:MAX_CELL] for option in options]
    if label := _LABEL.fullmatch(flat(answer)):
        letter, number = label.groups()
        index = LETTERS.index(letter) if letter else int(number) - 1
        if 0 <= index < len(options) and options[index]:
            found["letter" if letter else "number"] = index
    if (same := _with_text(answer, options)) is not None:
        found["text"] = same
    elif not label and (named := _with_remark(answer, options)):
        found[named[0]] = named[1]
        # `C. It is in oranges` and `A. Machado, a poet` may start with a letter or with an option's text.
        if by_text := _text_with_remark(answer, options):
            found.setdefault("text", by_text[0])
    return found


def remark(answer: str, options: Sequence[str]) -> str:
    """What an answer says beyond naming its option, as in `B) Mars. Its dust is red.`"""
    if is_true_or_false(options) and truth(answer) is not None:
        return truth_remark(answer)
    named = _with_text(answer, options) is None and _with_remark(answer, options)
    text = named[2].lstrip(" .,:;!-–—→)") if named else ""
    return text[1:].rstrip(".").removesuffix(")") if text.startswith("(") else text


def starts_with_letter(answer: str) -> bool:
    """Does it name an option by its letter, whatever the options are?"""
    written = flat(answer[:MAX_CELL])
    alone, more = _LABEL.fullmatch(written), _LETTER_AND_MORE.match(written)
    return bool((alone and alone[1]) or (more and more[2] is not None))


def truth(answer: str) -> bool | None:
    """Read `True`, `Falso`, `V` and their like, with any remark after them. A Romanian `A` is the caller's to judge."""
    word = key(_REMARK.split(answer[:MAX_CELL].replace(",", " - ").replace(":", " - "), maxsplit=1)[0])
    return True if word in keys("true") else False if word in keys("false") else None


def is_short(answer: str) -> bool:
    """Is it an answer wherever it stands: a letter, or true or false?"""
    return starts_with_letter(answer) or truth(answer) is not None


def truth_remark(answer: str) -> str:
    text = re.sub(r"^\W*+\w++[^\w¿¡]*+", "", answer)
    return text if "(" in text else text.removesuffix(")")


def is_true_or_false(options: Sequence[str]) -> bool:
    filled = [key(option) for option in options if option]
    return len(filled) == 2 and not keys("true").isdisjoint(filled) and not keys("false").isdisjoint(filled)


def names_several(answer: str, count: int) -> bool:
    """Is it a list of letters or numbers, such as `A, C`, `AC` or `1 and 3`?"""
    labels = [word for word in plain_words(answer[:MAX_CELL]) if word not in phrases("around_labels")]
    if len(labels) == 1 and answer.isupper() and list(labels[0]) == sorted(set(labels[0])):
        labels = list(labels[0])
    valid = {*LETTERS[:count], *map(str, range(1, count + 1))}
    return len(valid.intersection(labels)) > 1 and set(labels) <= valid | {"e"}


def no_match_error(answer: str, options: Sequence[str]) -> SkippedItem:
    """Return the error that says why an answer names no option."""
    if not answer:
        return SkippedItem(
            "no_answer",
            Message("The answer is missing; write the letter of the right option.", reason="answer_missing"),
        )
    if _lists_several(answer, len(options)):
        return several_answers()
    return SkippedItem(
        "unknown_answer",
        Message(
            'The answer "{answer}" does not name one of the options; write the letter of the right one.',
            reason="answer_unknown",
            answer=excerpt(answer),
        ),
    )


def _lists_several(answer: str, count: int) -> bool:
    first_part = _REMARK.split(answer, maxsplit=1)[0]
    return names_several(answer, count) or names_several(first_part, count)


def _with_remark(answer: str, options: Sequence[str]) -> tuple[MatchKind, int, str] | None:
    """Read an answer that says more than one thing: a letter with the option's text, or either with a remark."""
    written = flat(answer)
    if found := _TEXT_AND_LETTER.search(written):
        index = LETTERS.index(found[1])
        if _with_text(answer[: found.start()], options) == index:
            return "letter", index, ""
    if _lists_several(answer, len(options)) and not _repeats_own_text(answer, options):
        return None
    if found := _LETTER_AND_MORE.match(written):
        index, rest = LETTERS.index(found[1]), answer[found.end() :]
        is_taken_back = any(letter != found[1] for letter in _SECOND_THOUGHT.findall(written))
        if index < len(options) and options[index] and not is_taken_back:
            after = _after_text(re.sub(r"^(?:\(|[-–—:] )", "", rest), options, index)
            if after is not None:
                return None if _adds_another(after, options) else ("letter", index, after)
            if found[2] is not None:
                return None if _contradicts(rest, options, index) else ("letter", index, rest)
    if (found := _NUMBER_AND_TEXT.match(written)) and _with_text(answer[found.end() :], options) == int(found[1]) - 1:
        return "text", int(found[1]) - 1, ""
    by_text = None if _TEXT_AND_LETTER.search(written) else _text_with_remark(answer, options)
    return ("text", *by_text) if by_text else None


def _repeats_own_text(answer: str, options: Sequence[str]) -> bool:
    """Is what follows the letter its option's text, and so no second label, as in `B) 3` and `C – A. Machado`?"""
    found = _LETTER_AND_MORE.match(flat(answer))
    if not found or found[2] in (None, ","):
        return False
    own = options[LETTERS.index(found[1]) :][:1]
    return bool(own) and _after_text(answer[found.end() :].removeprefix("("), own, 0) is not None


def _text_with_remark(answer: str, options: Sequence[str]) -> tuple[int, str] | None:
    """The longest option that the answer starts with, and the remark after it."""
    for found in reversed(list(islice(_PAUSE.finditer(answer), _MOST_PAUSES))):
        if (same := _with_text(answer[: found.start()], options)) is not None:
            rest = answer[found.start() :]
            is_list = rest.startswith(",") and _mentions_any(rest, [*options[:same], *options[same + 1 :]])
            return None if is_list or _adds_another(rest, options) else (same, rest)
    return None


def _mentions_any(text: str, options: Sequence[str]) -> bool:
    words = f" {' '.join(plain_words(text))} "
    return any(f" {' '.join(plain_words(option))} " in words for option in options)


def _after_text(text: str, options: Sequence[str], index: int) -> str | None:
    """What follows an option's own text, if the text starts with it and with no longer option."""
    written = flat(text)
    starts = [flat(option).rstrip(".") for option in options]
    fitting = [start for start in starts if written.startswith(start) and not written[len(start) :][:1].isalnum()]
    return text[len(starts[index]) :] if starts[index] == max(fitting, key=len, default=None) else None


def _adds_another(rest: str, options: Sequence[str]) -> bool:
    rest = rest.lstrip(")")
    other = re.sub(rf"^\W*+(?:{any_of('and_or')}\s)?", "", flat(rest)).rstrip(".)")
    names_one = _LABEL.fullmatch(other) or (other and other in (flat(option).rstrip(".") for option in options))
    return bool(names_one or _FURTHER_LETTER.match(flat(rest).lstrip()))


def _contradicts(rest: str, options: Sequence[str], index: int) -> bool:
    """Do the words after a letter name another option? They may also be a remark, or the option in other words."""
    first_part = flat(_REMARK.split(rest, maxsplit=1)[0]).strip("().")
    likeness = [fuzz.ratio(first_part, flat(option)) for option in options]
    names_another = max(likeness) >= _ALIKE and likeness[index] < max(likeness)
    return names_another or _adds_another(rest, options) or bool(_FURTHER_LETTER.search(flat(rest)))


def _with_text(answer: str, options: Sequence[str]) -> int | None:
    """Return the option whose text is the answer.

    The closest kind of match wins, so that options which differ only in case stay apart.
    """
    if not answer:
        return None
    if answer in options:
        return options.index(answer)
    written = _loose(answer)
    same = [index for index, option in enumerate(options) if option and _loose(option) == written]
    if not same and is_true_or_false(options) and truth(answer) is not None:
        same = [index for index, option in enumerate(options) if truth(option) is truth(answer)]
    if not same and is_true_or_false(options) and answer == "A":
        same = [index for index, option in enumerate(options) if option.startswith("A") and truth(option)]  # adevărat
    return same[0] if len({options[index] for index in same}) == 1 else None


def is_numeral(answer: str) -> bool:
    return isinstance(_loose(answer), Decimal)


def _loose(text: str) -> str | Decimal:
    """A text without its case, quotes and last full stop, or the number that is then left."""
    # Not `fold`, under which 2² is 22.
    words = " ".join(text.casefold().split()).rstrip(".;")
    if len(words) > 2 and words[0] in "\"'“«„`" and words[-1] in "\"'”»`":
        words = words[1:-1]
    return Decimal(words.replace(",", ".")) if NUMERAL.fullmatch(words) else words
