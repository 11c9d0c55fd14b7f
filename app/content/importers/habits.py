"""Takes off what a file repeats around its questions: an unknown mark on the right options, numbers and points.

In one question each may be a part of the text. Only the whole file shows that it is not.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from app.content.importers.lexicon import any_of, flat, verbose
from app.content.importers.report import Report
from app.content.importers.result import excerpt
from app.content.packs import Question
from app.engine.messages import Message

_MARKED = [
    re.compile(r"<\w++[^<>]*+>(?P<text>[^<>]++)</\w++>"),
    re.compile(r"[_=`\[]{1,2}+(?P<text>[^_=`\[\]]++)[_=`\]]{1,2}"),
    re.compile(r"[^\w\s]{1,3}+ (?P<text>.++)"),
    verbose(r"""
        (?P<text> .*?\S ) [ ]
        (?: [(\[] [^()\[\]]{1,30}+ [)\]]      # (this one)   [1 point]
          | [^\w\s]{1,4}+                     # +   <<<   an emoji
          | [←⬅👈] \ufe0f? [ ] \w++           # ← this
          | :\w++: | OK | ok | x
        )
    """),
]
_EMPHASIS = re.compile(r"(?<![\w=])(?P<mark>_{1,3}+|==)(?P<text>[^\s_=][^_=]*+)(?<!\s)(?P=mark)(?![\w=])")
_NAME_IN_CODE = re.compile(r"__(?:[a-z]++|[A-Z]++)__")
_SYNTAX = re.compile(r"[*#~<>`\[\]_=]")
_NUMBER = re.compile(r"(\d{1,4})(?:\.-|[.)])\s++(?=\S)")
_ENDING = verbose(rf"""
    (?<=\S) [ ]? [(\[] \d{{1,3}} (?:[.,]\d\d?)? [ ]? {any_of("points")} \.? [)\]] $   # (0,5 points)
  | (?<=\w\w[.?!]) [ ] __++ $                                                       # a blank for the pupil's answer
""")


def without_habits(questions: Sequence[Question], report: Report) -> list[Question]:
    texts = _without_endings(_without_numbers([each.text for each in questions]))
    marks = _marks_of_right_options(questions)
    return [
        each.model_copy(
            update={"text": text, "options": _without_emphasis(_without_marks(each, marks), each.answer, report)}
        )
        for each, text in zip(questions, texts, strict=True)
    ]


def _is_habit(count: int, total: int) -> bool:
    return count > 2 and count * 2 > total


def _marks(option: str) -> dict[str, str]:
    """What may be a mark around an option, and the text that each would leave."""
    found = filter(None, (pattern.fullmatch(option) for pattern in _MARKED))
    return {f"{option[: each.start('text')]}…{option[each.end('text') :]}": each["text"] for each in found}


def _marks_of_right_options(questions: Sequence[Question]) -> set[str]:
    """The marks that are on most right options, and on no wrong one."""
    counts = Counter(mark for each in questions for mark in _marks(each.options[each.answer]))
    usual = {mark for mark, count in counts.items() if _is_habit(count, len(questions))}
    wrong = (option for each in questions for at, option in enumerate(each.options) if at != each.answer)
    return usual.difference(*map(_marks, wrong)) if usual else usual


def _without_marks(question: Question, marks: set[str]) -> list[str]:
    options = list(question.options)
    for mark, text in _marks(options[question.answer]).items():
        if mark in marks and text.strip() and text.strip() not in options:
            options[question.answer] = text.strip()
    return options


def _without_emphasis(options: list[str], right: int, report: Report) -> list[str]:
    """Take Markdown's `__`, `_` or `==` off the right option, if it alone has them. What may be code gets a warning."""
    option, wrong = options[right], options[:right] + options[right + 1 :]
    if not (found := _EMPHASIS.search(option)) or any(found["mark"] in each for each in wrong):
        return options
    plain = _EMPHASIS.sub(r"\g<text>", option)
    may_be_code = _NAME_IN_CODE.fullmatch(found.group()) or any(map(_SYNTAX.search, wrong))
    if found.group() == option.rstrip(".") and not may_be_code and plain not in wrong:
        return [*wrong[:right], plain, *wrong[right:]]
    if not set(option) & set("`$\\"):
        report.warn(
            Message(
                'Only the right option "{option}" has {mark} around a word, which may give the answer away; check it.',
                reason="right_option_marked",
                option=excerpt(option),
                mark=found["mark"],
            )
        )
    return options


def _without_numbers(texts: list[str]) -> list[str]:
    """Drop the questions' own rising numbers, as in a table's cells, since a game asks them in another order."""
    found = [_NUMBER.match(text) for text in texts]
    numbers = [int(each[1]) for each in found if each]
    if not _is_habit(sum(second == first + 1 for first, second in pairwise(numbers)), len(texts)):
        return texts
    return [text[each.end() :] if each else text for text, each in zip(texts, found, strict=True)]


def _without_endings(texts: list[str]) -> list[str]:
    found = [_ENDING.search(flat(text)) for text in texts]
    if not _is_habit(sum(map(bool, found)), len(texts)):
        return texts
    return [text[: each.start()] if each else text for text, each in zip(texts, found, strict=True)]
