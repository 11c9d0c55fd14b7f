"""Takes off what a file repeats around its questions: an unknown mark on the right options, numbers and points.

In one question each may be a part of the text. Only the whole file shows that it is not.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from app.content.importers.lexicon import any_of, flat, verbose
from app.content.packs import Question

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
_NUMBER = re.compile(r"(\d{1,4})(?:\.-|[.)])\s++(?=\S)")
_ENDING = verbose(rf"""
    (?<=\S) [ ]? [(\[] \d{{1,3}} (?:[.,]\d\d?)? [ ]? {any_of("points")} \.? [)\]] $   # (0,5 points)
  | (?<=\w\w[.?!]) [ ] __++ $                                                       # a blank for the pupil's answer
""")


def without_habits(questions: Sequence[Question]) -> list[Question]:
    texts = _without_endings(_without_numbers([each.text for each in questions]))
    marks = _marks_of_right_options(questions)
    return [
        each.model_copy(update={"text": text, "options": _without_marks(each, marks)})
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
