"""Rewrites a key that is a run, a table or a list of letters as the plain entries `1. B`, `2. C`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from app.content.importers import answers
from app.content.importers.lexicon import any_of, flat, mentions, verbose
from app.content.importers.styled import Styled
from app.content.importers.text import labels
from app.content.importers.text.lines import Kind, Line

UNNUMBERED = "unnumbered key"
"""The `form` of an entry whose number is only its place in the key."""
_LEAD = re.compile(r"[^\d:][^:]{1,40}:\s*+(?=\D{0,10}\d)")
"""`Part A:` before a run of entries."""
_PAIR = verbose(rf"""
    (?: [qp] | {any_of("question")} [ ] )? (?P<number> \d{{1,4}} )
    [\s.):|=→>–—-]{{0,6}}
    \(? (?P<value> {any_of("true", "false")} | [a-j] ) \b \)?
    [\s.,;|/·•–—-]*+
""")
_ONLY_LETTERS = re.compile(r"(?:[A-Fa-f]\b[\s.,;/|–-]*+)++")
_CELLS = re.compile(r" *+[|\t] *+")
_TABLE_RULE = set("|-: ")
_FEWEST_LETTERS = 3
_MOST_LINES = 200


def key_entries(line: Line, above: Line | None, below: Line | None, found: list[Line]) -> list[Line] | None:
    """Read a run such as `1-B, 2-C`, or a row of a table. `found` is the lines so far. Any other line gives None."""
    text = flat(line.text)
    if pairs := _pairs(line, len(text) - len(text.lstrip("|-*• "))):
        return pairs
    if (lead := _LEAD.match(text)) and len(pairs := _pairs(line, lead.end())) > 1:
        # `Answer: 1-b, 2-a` answers one question that asks for a matching.
        is_one_answer = labels.ANSWER.match(text) and not mentions(lead.group(), "key_heading")
        return None if is_one_answer else pairs
    if "|" not in text and "\t" not in text:
        return None
    if set(text) <= _TABLE_RULE:
        return [replace(line, kind=Kind.CODE)]
    if below and _across(line, below):
        return [replace(line, kind=Kind.ASIDE)]
    cells = _cells(line)
    values = [cell for cell in cells[1:] if answers.is_short(cell)]
    if (number := re.fullmatch(r"[QP]?(\d{1,4})\.?", cells[0])) and len(values) == 1 and text.startswith("|"):
        at = cells.index(values[0], 1)
        return [_entry(line, number[1], " – ".join(filter(None, cells[at:])))]
    if not (above and "\t" in above.text):
        above = next((each for each in reversed(found[-2:]) if set(each.text) - _TABLE_RULE), None)
    return _across(above, line) or None if above else None


def unnumbered_keys(lines: list[Line]) -> Iterator[Line]:
    """Read `Answers: b, c, a`, and bare letters under a key's heading."""
    until = 0
    for index, line in enumerate(lines):
        if index < until:
            continue
        heading, _, rest = line.text.partition(":")
        is_heading = line.kind is not Kind.CODE and len(heading) < 80 and labels.KEY_HEADING.fullmatch(flat(heading))
        if is_heading and (not rest or _ONLY_LETTERS.fullmatch(rest.strip())):
            below = list(
                takewhile(lambda each: _ONLY_LETTERS.fullmatch(each.text), lines[index + 1 : index + _MOST_LINES])
            )
            letters = re.findall("[A-Fa-f]", " ".join([rest, *(each.text for each in below)]))
            # `Answers: a, b, d` may be several right options of the last question.
            if len(letters) >= _FEWEST_LETTERS and letters != sorted(set(letters)):
                yield replace(line, kind=Kind.KEY_HEADING)
                yield from (replace(_entry(line, str(at), each), form=UNNUMBERED) for at, each in enumerate(letters, 1))
                until = index + 1 + len(below)
                continue
        yield line


def _across(numbers: Line, values: Line) -> list[Line]:
    """The entries of a key that runs across, with its numbers in one row and its letters in the next."""
    heads, cells = [head.rstrip(".") for head in _cells(numbers)], _cells(values)
    pairs = [(head, cell) for head, cell in zip(heads, cells, strict=False) if head.isdecimal()]
    is_key = len(heads) == len(cells) and len(pairs) > 1 and all(answers.is_short(cell) for _, cell in pairs)
    return [_entry(values, head[:4], cell) for head, cell in pairs] if is_key else []


def _pairs(line: Line, position: int) -> list[Line]:
    """The entries of a key, if the rest of the line is nothing but numbers and their letters."""
    text, entries = flat(line.text), []
    while pair := _PAIR.match(text, position):
        entries.append(_entry(line, pair["number"], line.text[slice(*pair.span("value"))]))
        position = pair.end()
    return entries if position == len(text) else []


def _cells(line: Line) -> list[str]:
    return _CELLS.split(line.text.strip("| "))


def _entry(line: Line, number: str, value: str) -> Line:
    content = Styled(f"{number}. {value}")
    return Line(line.number, content, kind=Kind.QUESTION, start=len(number) + 1, place=int(number), form="key")
