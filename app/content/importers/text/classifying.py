"""Says what each line of a text is, by how it starts, and splits one that holds several things."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from app.content.importers import answers
from app.content.importers.lexicon import flat
from app.content.importers.limits import too_many
from app.content.importers.options import LETTERS
from app.content.importers.text import labels
from app.content.importers.text.key_lines import key_entries
from app.content.importers.text.lines import Kind, Line
from app.content.packs import MAX_ITEMS
from app.engine.messages import Message

_LABELS = {Kind.EXPLANATION: labels.EXPLANATION, Kind.TOPIC: labels.TOPIC, Kind.ASIDE: labels.ASIDE}


def classify(lines: Iterable[Line]) -> list[Line]:
    """Give each line its kind. A line with several options, or several entries of a key, becomes several."""
    found: list[Line] = []
    written = list(lines)
    # No more questions can be kept and left out together, and this refuses a larger file before the slow part.
    if sum(bool(labels.FIRST_OPTION.match(line.text)) for line in written) > 2 * MAX_ITEMS:
        raise too_many(MAX_ITEMS, Message("questions", reason="counted_questions"))
    for above, line, below in zip([None, *written], written, [*written[1:], None], strict=False):
        if line.kind is not Kind.PROSE:
            found.append(line)
        elif (entries := key_entries(line, above, below, found)) is not None:
            found += entries
        else:
            found += _split(_labelled(line), below)
    return found


def _labelled(line: Line) -> Line:
    text = flat(line.text)
    if found := labels.LETTERED_OPTION.match(text):
        form = ("A" if line.text[found.start("letter")].isupper() else "a") + found["mark"].strip()
        return replace(line, kind=Kind.OPTION, start=found.end(), place=LETTERS.index(found["letter"]), form=form)
    if found := labels.NUMBERED_OPTION.match(text):
        return replace(line, kind=Kind.OPTION, start=found.end(), place=int(found["number"]) - 1, form="1")
    if (found := labels.NUMBERED_QUESTION.match(text)) and not _is_part_of_text(line.text, found.end()):
        form = "question" if found["word"] else f"1{found['mark'].strip()}"
        return replace(
            line, kind=Kind.QUESTION, start=found.end(), place=int(found["named"] or found["bare"]), form=form
        )
    if found := labels.QUESTION.match(text):
        return replace(line, kind=Kind.QUESTION, start=found.end(), form="question")
    if (found := labels.ANSWER.match(text)) and (found.end() < len(text) or not labels.KEY_HEADING.fullmatch(text)):
        value = line.text[found.end() :]
        is_sentence = text[: found.end()].count(" ") > 3 and not text.endswith((":", "?", "…", "..."))
        if found["sure"] is not None or is_sentence or answers.is_short(value):
            return replace(line, kind=Kind.ANSWER, start=found.end())
    if text.startswith("@ "):  # as Respondus writes feedback
        return replace(line, kind=Kind.EXPLANATION, start=1)
    for kind, pattern in _LABELS.items():
        if (found := pattern.match(text)) and (kind is Kind.EXPLANATION or not re.search(r"\?|___", text)):
            return replace(line, kind=kind, start=found.end())
    if (found := labels.POINTED_ANSWER.match(text)) and answers.is_short(line.text[found.end() :]):
        return replace(line, kind=Kind.ANSWER, start=found.end())
    if (found := labels.OTHER_ANSWER.match(text)) and answers.is_short(line.text[found.end() :]):
        return replace(line, kind=Kind.ASIDE)
    if found := labels.BULLET.match(text):
        return replace(line, kind=Kind.BULLET, start=found.end())
    if len(text) < 80 and labels.KEY_HEADING.fullmatch(text):
        return replace(line, kind=Kind.KEY_HEADING)
    return line


def _is_part_of_text(text: str, end: int) -> bool:
    """Is a number no label, as in `P53 is what?` and `5-year plans`?"""
    is_attached = text[end - 1].isalnum() or (
        text[end - 1] == "-" and text[end - 2].isdecimal() and text[end:][:1] != " "
    )
    return is_attached and text[end:].lstrip()[:1].islower() and not answers.is_short(text[end:].strip())


def _split(line: Line, below: Line | None) -> Iterator[Line]:
    """Split off the options and the answer that share a line with a question or with each other."""
    if line.kind not in (Kind.PROSE, Kind.QUESTION, Kind.OPTION):
        yield line
        return
    late = labels.LATE_ANSWER.search(flat(line.text), line.start)
    if late and line.kind is Kind.PROSE and not re.search(r"[.?!)]", line.text[: late.start()]):
        late = None  # `Wrong answer: A`, or `Your answer: A`
    end = late.start() if late and answers.is_short(line.text[late.end() :].rstrip(")]")) else len(line.text)
    cuts = _option_starts(line, end, below)
    if not cuts and end == len(line.text):
        yield line
        return
    for start, stop in pairwise([0, *cuts, end]):
        yield _labelled(line.part(start, len(line.text[:stop].rstrip(" \t;,|/"))))
    if late and end < len(line.text):
        bracketed = line.text[end] in "([" and line.text[-1] in ")]"
        yield replace(line.part(late.end(), -1 if bracketed else None), kind=Kind.ANSWER)


def _option_starts(line: Line, end: int, below: Line | None) -> list[int]:
    """Find further options in a line: in columns, with wide gaps, or lettered in a row."""
    found = list(labels.INNER_LETTER.finditer(line.text, line.start + 1, end))
    if not found:
        return []
    if line.kind is Kind.OPTION:
        found = [each for each in found if ("A" if each[1].isupper() else "a") + each[2] == line.form]
        apart = [each.start() for each in found if line.text[: each.start()].endswith(("  ", "\t", "\xa0 ", "\u2003"))]
        if apart:
            return apart
    first = wanted = 0 if line.place is None or line.kind is not Kind.OPTION else line.place + 1
    starts = []
    for each in found:
        if LETTERS.index(each[1].lower()) == wanted:
            starts.append(each.start())
            wanted += 1
    # In `D) A) and B)`, or in a question that lists its cases, the letters are text.
    next_place = _labelled(below) if below and below.kind is Kind.PROSE else None
    if next_place and next_place.kind is Kind.OPTION and (next_place.place or 0) < wanted:
        return starts if next_place.place == 0 and first and wanted > 2 else []
    needed = 1 if found and found[0][2] == ")" and first else 2
    return starts if len(starts) >= needed else []
