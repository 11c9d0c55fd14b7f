"""Corrects the kinds of lines that mean one thing alone and another among their neighbours."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, takewhile

from app.content.importers import answers
from app.content.importers.lexicon import any_of, flat, key, mentions, verbose
from app.content.importers.options import LETTERS
from app.content.importers.styled import Styled, join
from app.content.importers.text import labels
from app.content.importers.text.key_lines import unnumbered_keys
from app.content.importers.text.lines import Kind, Line

_TRUE, _FALSE = f"(?:{any_of('true')}|a)", any_of("false")  # A is Romanian's adevărat.
_TRUTH = rf"(?P<truth>{_TRUE}|{_FALSE})"
_BOTH_TRUTHS = verbose(rf"""
    (?<=[\s.]) [(\[]?
    (?P<true> [☐□☒☑]? [ ]? {_TRUE} )
    (?: [\s☐□☒☑✔✓✅]*? [/|-] \s*+ | \s {any_of("and_or")} \s | \s++ )   # V / F   V o F   V  F
    (?P<false> [☐□☒☑]? [ ]? {_FALSE} )
    [)\]]? \?? $
""")
_SET_APART = verbose(rf"""
    (?: (?<=[.?!]) \s++ | (?<=\w\w[.?!])                                  # after the sentence's end
      | \s*+ (?: [(\[→] | [-=]> | (?<=\s)[-–—] | :(?=\s) | __++ ) \s*+    # after a bracket, arrow, dash or blank
      | \t \s*+ | \s\s++                                                  # after a wide gap
    )
    [(\[]? {_TRUTH} [ ]? [)\]]? \.? $
""")
_AFTER_A_SPACE = re.compile(rf"\s{_TRUTH}\.?$")
_IN_FRONT = re.compile(rf"[(\[_]++ ?{_TRUTH} ?[)\]_]++\s*+")
_WITH_REMARK = verbose(rf"""
    (?<=\w\w[.?!]) \s++ (?: [(\[→–—-] [ ]? )? {_TRUTH} [)\]]?
    (?: (?<=\w\w)[.:,] | \s[-–—(] ) \s? (?=\w)                            # Whales are fish. False: they are mammals
""")
_BARE_NUMBER = re.compile(r"(\d{1,4}) ++(\w)")
_MOST_OPTIONS = 8


def asks(text: str) -> bool:
    """Does a text ask something, or leave something to be completed?"""
    return "?" in text or "___" in text or text.endswith((":", "...", "…"))


def in_context(lines: list[Line]) -> list[Line]:
    for correct in (
        unnumbered_keys,
        _letters_above,
        _bare_letters,
        _initials,
        _joined_answers,
        _false_options,
        _bare_numbers,
        _statements,
        _numbered_lists,
        _unlabelled_options,
    ):
        lines = list(correct(lines))
    return lines


def _kind_at(lines: list[Line], index: int) -> Kind | None:
    return lines[index].kind if 0 <= index < len(lines) else None


def _letters_above(lines: list[Line]) -> Iterator[Line]:
    """Join each of `A`, `B`, `C` to its option on the next line, as they come when a web page is copied."""
    until = 0
    for index, line in enumerate(lines):
        if index < until:
            continue
        ahead = lines[index : index + 2 * _MOST_OPTIONS] if line.text == "A" else []
        rows = zip(LETTERS.upper(), ahead[::2], ahead[1::2], strict=False)
        options = list(takewhile(lambda row: row[1].text == row[0] and row[1].kind is Kind.PROSE, rows))
        if len(options) > 2:
            yield from (replace(label, content=join([label.content, text.content], " ")) for _, label, text in options)
            until = index + 2 * len(options)
        else:
            yield line


def _bare_letters(lines: list[Line]) -> Iterator[Line]:
    """Read `A Venus`, `B Mars`, `C Earth` as options. One such list alone may be of musical keys, and stays text."""

    def has_letter(line: Line, letter: str) -> bool:
        # `D 10` was taken for Italian's Domanda 10.
        return line.kind in (Kind.PROSE, Kind.QUESTION) and line.text.startswith(f"{letter} ")

    places: dict[int, int] = {}
    for start, line in enumerate(lines):
        if has_letter(line, "A") or has_letter(line, "a"):
            letters = LETTERS.upper() if line.text[0] == "A" else LETTERS
            below = zip(lines[start : start + _MOST_OPTIONS], letters, strict=False)
            length = len(list(takewhile(lambda pair: has_letter(*pair), below)))
            places |= {start + place: place for place in range(length) if length > 2}
    is_habit = Counter(places.values())[0] > 1
    for at, line in enumerate(lines):
        yield (
            replace(line, kind=Kind.OPTION, start=1, place=places[at], form="A") if is_habit and at in places else line
        )


def _initials(lines: list[Line]) -> Iterator[Line]:
    """Among bullets, `- A. Machado` has an initial and no letter."""
    for is_list, group in groupby(lines, lambda line: line.kind is Kind.BULLET or _may_have_initial(line)):
        run = list(group)
        places = [line.place for line in run if line.kind is Kind.OPTION]
        is_lettered = len(places) == len(run) or places[:2] == [0, 1]
        for line in run:
            bullet = labels.BULLET.match(line.text) if is_list and not is_lettered else None
            yield replace(line.as_prose(), kind=Kind.BULLET, start=bullet.end()) if bullet else line


def _may_have_initial(line: Line) -> bool:
    return line.kind is Kind.OPTION and line.form == "A." and bool(labels.BULLET.match(line.text))


def _joined_answers(lines: list[Line]) -> Iterator[Line]:
    """Join a bare `Answer:` to the line below it. Above a list, it is a heading."""
    taken = -1
    for index, line in enumerate(lines):
        below = lines[index + 1 : index + 3]
        if index == taken:
            continue
        if line.kind is not Kind.ANSWER or key(line.body.text) or line.body.text.strip("_. …"):
            yield line
        elif line.body.text or not below or below[0].kind in (Kind.ANSWER, Kind.RULE, Kind.CODE):
            continue  # a blank for the pupil, or a label that is said twice
        elif below[0].kind is Kind.QUESTION or below[0].text.startswith("|"):
            if below[0].place == 1 or below[0].kind is not Kind.QUESTION:
                yield replace(line, kind=Kind.KEY_HEADING)
        elif not (below[0].kind is below[-1].kind in (Kind.OPTION, Kind.BULLET) and len(below) > 1):
            start = below[0].start if below[0].kind is Kind.BULLET else 0
            yield replace(line, content=below[0].content, start=start, is_heading=False)
            taken = index + 1
        elif len(line.text.split()) > 2:
            yield line.as_prose()  # `The solution is:` may be the question


def _false_options(lines: list[Line]) -> Iterator[Line]:
    """Undo letters that start no list: the initial of `A. Lincoln was`, or the `A:` that goes with `Q:`."""
    following: Line | None = None
    corrected = []
    for line in reversed(lines):
        if line.kind is Kind.OPTION and line.place == 0:
            follows = following is not None and following.kind is Kind.OPTION
            if line.form == "A:" and not (follows and following and following.form == "A:" and following.place):
                line = replace(line, kind=Kind.ANSWER)
            elif follows and following and following.place == 0 and line.form.endswith("."):
                line = line.as_prose()
        if line.kind in (Kind.OPTION, Kind.ANSWER, Kind.QUESTION):
            following = line
        corrected.append(line)
    return reversed(corrected)


def _bare_numbers(lines: list[Line]) -> Iterator[Line]:
    """Settle numbers by their sequence: `2 Which…` after question 1 starts one, and a wrapped `1492. Who…` does not."""
    last = 0
    for index, line in enumerate(lines):
        found = _BARE_NUMBER.match(line.text) if line.kind is Kind.PROSE else None
        if found and int(found[1]) == last + 1 and found[2].isupper() and _kind_at(lines, index + 1) is Kind.OPTION:
            line = replace(line, kind=Kind.QUESTION, start=found.end(1), place=last + 1, form="1")
        elif line.form == "1." and last and (line.place or 0) > last + 100 and not line.after_gap:
            line = line.as_prose() if _kind_at(lines, index - 1) in (Kind.QUESTION, Kind.PROSE) else line
        last = line.place or last if line.kind is Kind.QUESTION else last
        yield line


def _statements(lines: list[Line]) -> Iterator[Line]:
    """Split each statement that ends in true or false from its answer.

    `Charles V` and `Give the force (F)` also end so. A lone letter therefore counts only beside another statement, and
    one after a mere space only where that is the file's habit.
    """
    candidates = {at: flat(line.text) for at, line in enumerate(lines) if _may_be_statement(lines, at)}
    both = {at: found for at, text in candidates.items() if (found := _BOTH_TRUTHS.search(text))}
    truths = {at: found for at, text in candidates.items() if at not in both and (found := _truth_in(lines[at], text))}
    habits = Counter(found.re for found in truths.values())
    values = {(found.re, found["truth"]) for found in truths.values()}
    if habits[_AFTER_A_SPACE] <= max(habits[_SET_APART], 2) or sum(each is _AFTER_A_SPACE for each, _ in values) < 2:
        truths = {at: found for at, found in truths.items() if found.re is not _AFTER_A_SPACE}
    if any(line.kind is Kind.OPTION for line in lines) and not {(_IN_FRONT, "t"), (_IN_FRONT, "v")} & values:
        truths = {at: found for at, found in truths.items() if found.re is not _IN_FRONT}  # `1. (A) Mars` in a key
    ends = {
        at: found
        for at, found in truths.items()
        if any(at + step in truths for step in (-3, -2, -1, 1, 2, 3))
        or (len(found["truth"]) > 1 and lines[at].kind is Kind.QUESTION)
    }
    for at, line in enumerate(lines):
        if at in both and len(line.text[line.start : both[at].start()].split()) > 1:
            yield from _with_truth_options(line, both[at], _kind_at(lines, at + 1) is Kind.ANSWER)
        elif at in ends and _kind_at(lines, at + 1) is not Kind.ANSWER:
            yield from _with_answer(line, ends[at])
        else:
            yield line


def _truth_in(line: Line, text: str) -> re.Match[str] | None:
    """Find where a line says true or false. `text` is its own, flat."""
    if found := _IN_FRONT.match(text, len(text) - len(text[line.start :].lstrip())):
        return found if found.end() < len(text) else None
    if answers.is_short(line.body.text):
        return None  # an entry of a key
    searches = (pattern.search(text, line.start + 3) for pattern in (_SET_APART, _WITH_REMARK, _AFTER_A_SPACE))
    found = next(filter(None, searches), None)
    needs_capital = found and (found.re is _AFTER_A_SPACE or found["truth"] == "a")
    return None if found and needs_capital and line.text[found.start("truth")].islower() else found


def _may_be_statement(lines: list[Line], index: int) -> bool:
    line = lines[index]
    if line.kind in (Kind.OPTION, Kind.BULLET):
        above = next((each for each in reversed(lines[max(index - 30, 0) : index]) if each.kind is not line.kind), None)
        return above is not None and mentions(above.text, "true_or_false")
    is_text = line.kind in (Kind.QUESTION, Kind.PROSE) and line.form != "key" and not line.text.startswith("|")
    return is_text and _kind_at(lines, index + 1) is not Kind.OPTION


def _as_question(line: Line, content: Styled) -> Line:
    place = line.place if line.kind is Kind.QUESTION else None
    return replace(line, content=content, kind=Kind.QUESTION, start=0, place=place, form="statement")


def _with_answer(line: Line, found: re.Match[str]) -> Iterator[Line]:
    end = None if found.re is _WITH_REMARK else found.end("truth")
    if found.re is _IN_FRONT:
        yield _as_question(line, line.content.cut(found.end()))
    else:
        statement = re.sub(r"[\s_–—:-]++$|[\s.…]{4,}+$", "", line.text[: found.start()])
        yield _as_question(line, line.content.cut(line.start, len(statement)))
    yield replace(line.part(found.start("truth"), end), kind=Kind.ANSWER)


def _with_truth_options(line: Line, found: re.Match[str], is_answered: bool) -> Iterator[Line]:
    """Read a statement that ends in `V / F`. Its answer follows it, or one of the two is marked."""
    yield _as_question(line, line.content.cut(line.start, found.start()))
    if not is_answered:
        for place, name in enumerate(("true", "false")):
            yield replace(line.part(*found.span(name)), kind=Kind.OPTION, place=place, form="truth")


def _numbered_lists(lines: list[Line]) -> Iterator[Line]:
    """Tell a list 1, 2, 3 under a question from further questions. It is the options, or a part of the text."""
    index, is_open, is_numbered = 0, False, False
    while index < len(lines):
        line = lines[index]
        run = _numbered_run(lines, index) if is_open else []
        above, below = lines[index - 1], _kind_at(lines, index + len(run))
        if len(run) > 1 and (is_numbered or asks(above.text)):
            is_marked = any(each.as_option().is_marked() for each in run)
            if below is Kind.OPTION or (below is Kind.PROSE and _kind_at(lines, index + len(run) + 1) is Kind.OPTION):
                yield from (each.as_prose() for each in run)
            elif below is Kind.ANSWER or is_marked or "?" in above.text or (is_numbered and asks(above.text)):
                yield from (replace(each, kind=Kind.OPTION, place=at, form="1") for at, each in enumerate(run))
            else:
                yield from run
            index, is_open = index + len(run), False
            continue
        if line.kind not in (Kind.PROSE, Kind.CODE) or line.is_heading:
            is_numbered = line.kind is Kind.QUESTION and (not line.is_heading or line.form == "question")
        is_open = line.kind in (Kind.PROSE, Kind.CODE, Kind.QUESTION)
        yield line
        index += 1


def _unlabelled_options(lines: list[Line]) -> Iterator[Line]:
    """Make bullets of the plain lines under a question that has no number, where just one of them is marked."""
    until = 0
    for index, line in enumerate(lines):
        if index < until:
            line = replace(line, kind=Kind.BULLET)
        elif line.kind is Kind.PROSE and asks(line.text):
            run = list(takewhile(_may_be_option, lines[index + 1 : index + _MOST_OPTIONS]))
            is_whole = _kind_at(lines, index + len(run) + 1) not in (Kind.OPTION, Kind.BULLET)
            if 3 <= len(run) <= 6 and is_whole and sum(each.as_option().is_marked() for each in run) == 1:
                until = index + len(run) + 1
        yield line


def _may_be_option(line: Line) -> bool:
    return line.kind is Kind.PROSE and bool(line.text) and not (line.after_gap or line.is_heading or asks(line.text))


def _numbered_run(lines: list[Line], start: int) -> list[Line]:
    """The lines numbered from 1 that stand together here and ask nothing."""
    run: list[Line] = []
    for line in lines[start : start + _MOST_OPTIONS + 1]:
        is_next = line.kind is Kind.QUESTION and line.place == len(run) + 1 and line.form == lines[start].form
        spacing_changes = len(run) > 1 and line.after_gap != run[1].after_gap
        if not is_next or not line.form.startswith("1") or spacing_changes or asks(line.text):
            break
        run.append(line)
    return run if len(run) <= _MOST_OPTIONS else []
