"""Says what each line of a text is, by how it starts, and splits one that holds several things."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise

from app.content.importers import answers
from app.content.importers.lexicon import any_of, flat, mentions
from app.content.importers.limits import too_many
from app.content.importers.options import BOX, LETTERS, Option, read_option
from app.content.importers.styled import Styled
from app.content.packs import MAX_ITEMS
from app.engine.messages import Message


class Kind(Enum):
    PROSE = auto()
    CODE = auto()
    RULE = auto()
    QUESTION = auto()
    """It starts with a number or with `Question`. An entry of a key does too."""
    OPTION = auto()
    BULLET = auto()
    ANSWER = auto()
    EXPLANATION = auto()
    TOPIC = auto()
    ASIDE = auto()
    """Points, a hint or a level, which no question keeps."""
    KEY_HEADING = auto()


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    content: Styled
    after_gap: bool = False
    is_heading: bool = False
    kind: Kind = Kind.PROSE
    start: int = 0
    """Where the text after its label starts."""
    place: int | None = None
    """A question's number, or an option's place from 0."""
    form: str = ""
    """Its label with the number or letter made alike, such as `A)`, `1.` or `question`."""

    @property
    def text(self) -> str:
        return self.content.text

    @property
    def body(self) -> Styled:
        return self.content.cut(self.start)

    def as_prose(self) -> "Line":
        return Line(self.number, self.content, self.after_gap, self.is_heading)

    def part(self, start: int, end: int | None = None) -> "Line":
        content = self.content.cut(start, end)
        return Line(self.number, content, self.after_gap and not start, self.is_heading and not start)

    def as_option(self) -> Option:
        """The option on this line, with whatever sets its label apart: a tick, a bullet or a style."""
        option, label = read_option(self.body), self.content.cut(0, self.start)
        if box := _BOX.search(label.text):
            option.verdict = True if box["right"] else option.verdict
        option.signs |= {f"{style} label" for style in label.whole_styles()}
        if bullet := re.match(r"[*+=>→➡xX](?=.)" if self.kind is Kind.OPTION else r"[+*=●]", label.text):
            option.signs.add(f"bullet {bullet.group()}")
        return option


_BOX = re.compile(BOX)
_DECORATION = r"""[^\w¿¡"'`$\\<(\[]{0,6}+"""
_BULLET = r"(?:[-*+–•◦▪■●·]\s++|[•◦▪●]|[🔘🔹🔸⚪🔵]\s*+)"
_OPTION = re.compile(
    rf"(?:{_BULLET}|[*+=>→➡]\ufe0f? ?|x )?(?:{BOX}\s*+)?(?:(?P<word>{any_of('option')}) )?[(\[]?(?P<letter>[a-j])"
    r"(?P<mark> ?\)\.?-?|\]|\.-|\.\)|\.(?![a-z]\.)|:(?=\s)|\s?[-–—](?=\s)|\t|/(?=\s))"
)
_FIRST_OPTION = re.compile(r"\W{0,4}[aA][.)]")
_NUMBERED_OPTION = re.compile(rf"{_BULLET}?{any_of('option')} ?(?P<number>[1-9]) ?[:.)]")
_BULLETED = re.compile(rf"(?:{_BULLET})?{BOX}|{_BULLET}")
_NUMBER = re.compile(
    rf"{_DECORATION}(?:(?P<word>{any_of('question', 'question_label', 'answer', 'right')})\.? ?(?:n[or.º°]{{1,2}} ?|#)?"
    r"(?P<named>\d{1,4})(?:(?:/| (?:of|de|di|din) )\d++)?"
    r"(?: ?\([^()]{1,30}\))?(?: ?(?:\.-|[.):–—-])(?!\d)|$|(?=\s+[¿¡])|(?=\s.*\?))"
    r"|\(?(?:\d{1,2}\.(?=\d{1,3}[.)]\s))?(?P<bare>\d{1,4})"
    r"(?P<mark>\ufe0f?\u20e3|[º°]?(?: ?\.-|\.?\)-?| ?[.:](?!\d)|\s?[-–—→](?=\s+\D|[^\W\d]{2}|[¿¡])|\t|(?= [¿¡]))))"
)
_QUESTION_LABEL = re.compile(rf"{_DECORATION}{any_of('question', 'question_label')} ?:(?!:)")
_ANSWER_WORDS = rf"(?:{any_of('article')} )?{any_of('answer', 'right', 'answer_label')}"
_ANSWER = re.compile(
    rf"\W{{0,8}}?{_ANSWER_WORDS}(?:\(s\))?(?![\w'’])\.?\s*+"
    rf"(?:(?P<sure>(?:{any_of('is')} ?)?[:=]|$)|{any_of('is')}\s|/|[-–—→]>?)?[\s:]*+"
)
# `Your answer: A`, which is no key and no part of an option either
_OTHER_LABEL = re.compile(rf"\W{{0,8}}+(?:\w++ ){{0,2}}?{any_of('answer', 'right')}(?: \w++){{0,3}}: *+")
_POINTED_ANSWER = re.compile(r"(?:[-=]>|[→⇒➡👉✅✔✓]\ufe0f?)\s*+")
_LATE_ANSWER = re.compile(rf"(?<=\s)[(\[]?(?:[✅✔→]\ufe0f? ?)?{_ANSWER_WORDS} ?:\s*+(?=\S)")
_LABELS = {
    kind: re.compile(rf"\W{{0,8}}?{any_of(topic)}\s*+(?::|$|[-–—]\s)")
    for kind, topic in ((Kind.EXPLANATION, "explanation"), (Kind.TOPIC, "tags"), (Kind.ASIDE, "aside"))
}
_KEY_HEADING = re.compile(rf"(?:\W*+\w++\W++){{0,3}}?\W*+{any_of('key_heading')}\b(?:[^\w?:]++\w++){{0,4}}[^\w?]*+")
_KEY_LEAD = re.compile(r"[^\d:][^:]{1,40}:\s*+(?=\D{0,10}\d)")
_VALUE = rf"(?:{any_of('true', 'false')}|[a-j])"
_PAIR = re.compile(
    rf"(?:[qp]|{any_of('question')} )?(\d{{1,4}})[\s.):|=→>–—-]{{0,6}}\(?({_VALUE})\b\)?[\s.,;|/·•–—-]*+"
)
_CELLS = re.compile(r" *+[|\t] *+")
_INNER_LETTER = re.compile(r"(?<=[\s;,?:])[*✅]?\(?([A-Ha-h])(\)|\.(?=\s))")


def classify(lines: Iterable[Line]) -> list[Line]:
    """Give each line its kind. A line with several options, or several entries of a key, becomes several."""
    found: list[Line] = []
    written = list(lines)
    # No more questions can be kept and left out together, and this refuses a larger file before the slow part.
    if sum(bool(_FIRST_OPTION.match(line.text)) for line in written) > 2 * MAX_ITEMS:
        raise too_many(MAX_ITEMS, Message("questions", reason="counted_questions"))
    for above, line, below in zip([None, *written], written, [*written[1:], None], strict=False):
        if line.kind is not Kind.PROSE:
            found.append(line)
        elif (entries := _key_entries(line, above, found)) is not None:
            found += entries
        else:
            found += _split(_labelled(line), below)
    return found


def _labelled(line: Line) -> Line:
    text = flat(line.text)
    if found := _OPTION.match(text):
        form = ("A" if line.text[found.start("letter")].isupper() else "a") + found["mark"].strip()
        return replace(line, kind=Kind.OPTION, start=found.end(), place=LETTERS.index(found["letter"]), form=form)
    if found := _NUMBERED_OPTION.match(text):
        return replace(line, kind=Kind.OPTION, start=found.end(), place=int(found["number"]) - 1, form="1")
    if (found := _NUMBER.match(text)) and not _is_part_of_text(line.text, found.end()):
        form = "question" if found["word"] else f"1{found['mark'].strip()}"
        return replace(
            line, kind=Kind.QUESTION, start=found.end(), place=int(found["named"] or found["bare"]), form=form
        )
    if found := _QUESTION_LABEL.match(text):
        return replace(line, kind=Kind.QUESTION, start=found.end(), form="question")
    if (found := _ANSWER.match(text)) and (found.end() < len(text) or not _KEY_HEADING.fullmatch(text)):
        value = line.text[found.end() :]
        is_sentence = text[: found.end()].count(" ") > 3 and not text.endswith((":", "?", "…", "..."))
        if found["sure"] is not None or is_sentence or answers.is_short(value):
            return replace(line, kind=Kind.ANSWER, start=found.end())
    if text.startswith("@ "):  # as Respondus writes feedback
        return replace(line, kind=Kind.EXPLANATION, start=1)
    for kind, pattern in _LABELS.items():
        if (found := pattern.match(text)) and (kind is Kind.EXPLANATION or not re.search(r"\?|___", text)):
            return replace(line, kind=kind, start=found.end())
    if (found := _POINTED_ANSWER.match(text)) and answers.is_short(line.text[found.end() :]):
        return replace(line, kind=Kind.ANSWER, start=found.end())
    if (found := _OTHER_LABEL.match(text)) and answers.is_short(line.text[found.end() :]):
        return replace(line, kind=Kind.ASIDE)
    if found := _BULLETED.match(text):
        return replace(line, kind=Kind.BULLET, start=found.end())
    if len(text) < 80 and _KEY_HEADING.fullmatch(text):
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
    late = _LATE_ANSWER.search(flat(line.text), line.start)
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
    found = list(_INNER_LETTER.finditer(line.text, line.start + 1, end))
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


def _key_entries(line: Line, above: Line | None, found: list[Line]) -> list[Line] | None:
    """Read a line of a key that is not simply `1. B`: a run such as `1-B, 2-C`, or a row of a table."""
    text = flat(line.text)
    if pairs := _pairs(line, len(text) - len(text.lstrip("|-*• "))):
        return pairs
    if (lead := _KEY_LEAD.match(text)) and len(pairs := _pairs(line, lead.end())) > 1:
        # `Answer: 1-b, 2-a` answers one question that asks for a matching.
        is_one_answer = _ANSWER.match(text) and not mentions(lead.group(), "key_heading")
        return None if is_one_answer else pairs
    if "|" not in text and "\t" not in text:
        return None
    cells = _cells(line)
    if set(text) <= set("|-: "):
        return [replace(line, kind=Kind.CODE)]
    values = [cell for cell in cells[1:] if answers.is_short(cell)]
    if (number := re.fullmatch(r"[QP]?(\d{1,4})\.?", cells[0])) and len(values) == 1 and text.startswith("|"):
        at = cells.index(values[0], 1)
        return [_entry(line, number[1], " – ".join(filter(None, cells[at:])))]
    # A key that runs across, with the numbers in the row above
    heads = next((_cells(each) for each in reversed(found[-2:]) if set(each.text) - set("|-: ")), [])
    heads = _cells(above) if above and "\t" in above.text else heads
    across = [(head, cell) for head, cell in zip(heads, cells, strict=False) if head.rstrip(".").isdecimal()]
    if len(heads) == len(cells) and len(across) > 1 and all(answers.is_short(cell) for _, cell in across):
        return [_entry(line, head.rstrip(".")[:4], cell) for head, cell in across]
    return None


def _pairs(line: Line, position: int) -> list[Line]:
    """The entries of a key, if the rest of the line is nothing but numbers and their letters."""
    text, entries = flat(line.text), []
    while pair := _PAIR.match(text, position):
        entries.append(_entry(line, pair[1], line.text[pair.start(2) : pair.end(2)]))
        position = pair.end()
    return entries if position == len(text) else []


def _cells(line: Line) -> list[str]:
    return _CELLS.split(line.text.strip("| "))


def _entry(line: Line, number: str, value: str) -> Line:
    content = Styled(f"{number}. {value}")
    return Line(line.number, content, kind=Kind.QUESTION, start=len(number) + 1, place=int(number), form="key")
