"""Works out from a table's rows the roles that its header does not name, where the whole table bears them out."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from statistics import fmean

from app.content.importers import answers
from app.content.importers.lexicon import mentions
from app.content.importers.options import own_letters, read_option
from app.content.importers.sheets.columns import Columns
from app.content.importers.sheets.rows import MAX_COLUMNS, Row
from app.content.importers.styled import Styled
from app.content.importers.text.context import asks

_MOST = 0.7
_SOME = 0.2
_SAMPLE_ROWS = 200
_MOST_OPTIONS = 7
_OPTIONS_INSIDE = re.compile(r"(?:^|\s)\(?[aA][).].++(?:\n|$)", re.MULTILINE)
_SECOND_OPTION = re.compile(r"\s\(?[bB][).]")
_LETTER = re.compile(r"[A-Fa-f][).]?")
_IDENTIFIER = re.compile(r"[^\W\d]{0,8}[ _.-]?\d[\d._/-]*+\w?\)?")


class _Support(IntEnum):
    """How firmly a table's rows bear out an arrangement of its columns: by what their answers name the options."""

    NONE = 0
    NUMBER = 1
    LETTER = 2
    TEXT = 3


def complete(columns: Columns, rows: Sequence[Row]) -> None:
    """Add to the roles of a header those that its rows show."""
    rows = _sample(rows)
    if not columns.having("question") and (question := _question_column(rows, columns.unknown())) is not None:
        columns.roles[question] = "question"
    if not columns.options() and not _has_options_inside(rows, columns.having("question")):
        _add_options(columns, rows)
    if not columns.having("answer") and columns.options():
        _add_answers(columns, rows)
    elif columns.options():
        _settle_wrong_or_option(columns, rows)


def guess(rows: Sequence[Row]) -> Columns | None:
    """Find the question, options and answer of a table with no header that is known."""
    rows = _sample(rows)
    width = _width(rows)
    question = _question_column(rows, range(_first_repeated_column(rows) or width))
    if question is None:
        return None
    short = [at for at in range(question + 1, width) if _are_answers(rows, at, question)]
    if len(short) == 1 and (_has_options_inside(rows, [question]) or _are_statements(rows, question, short[0])):
        return Columns({question: "question", short[0]: "answer"})
    supports = {each: _support(rows, *each) for each in _arrangements(rows, question)}
    best = [each for each, support in supports.items() if support and support == max(supports.values())]
    after = range(question + 1, width)
    if not best and _are_marked(rows, after):
        return Columns({question: "question", **dict.fromkeys(after, "option")})
    # Where the right option always comes first and is repeated last, either may be called the answer.
    if not best or (len(best) > 1 and supports[best[0]] < _Support.TEXT):
        return None
    answer, options = best[0]
    return Columns({question: "question", answer: "answer", **dict.fromkeys(options, "option")})


def _width(rows: Sequence[Row]) -> int:
    return min(max((len(row.cells) for row in rows), default=0), MAX_COLUMNS)


def _first_repeated_column(rows: Sequence[Row]) -> int | None:
    """Where most rows repeat an option as their answer, the first column that takes part. The question is before it."""
    firsts = []
    for row in rows:
        counts = Counter(cell for cell in row.cells[:MAX_COLUMNS] if len(cell) > 2)
        firsts += [at for at, cell in enumerate(row.cells[:MAX_COLUMNS]) if counts[cell] > 1][:1]
    return min(firsts) if len(firsts) * 2 > len(rows) else None


def _sample(rows: Sequence[Row]) -> list[Row]:
    """Rows from all through the table, without titles."""
    return [row for row in rows[:: len(rows) // _SAMPLE_ROWS + 1] if len(row.filled()) > 1]


def _most(rows: Sequence[Row], holds: Callable[[Row], object]) -> bool:
    """Does it hold for most rows? The first may be a header."""
    results = [bool(holds(row)) for row in rows]
    results = results[1:] if len(results) > 2 and not results[0] else results
    return bool(results) and fmean(results) >= _MOST


def _cells(rows: Sequence[Row], column: int) -> list[str]:
    return [cell for row in rows if (cell := row.cell(column))]


def _is_label_column(rows: Sequence[Row], column: int) -> bool:
    """Does a column repeat a few values, as a topic, a type or a time does?"""
    cells = _cells(rows, column)
    return len(cells) > 1 and len(set(cells)) <= max(1, len(cells) // 2)


def _question_column(rows: Sequence[Row], candidates: Iterable[int]) -> int | None:
    """The one column that asks. If none does, the first with text, provided that none after it has longer texts."""
    filled = [at for at in candidates if len(_cells(rows, at)) >= _MOST * len(rows) > 0]
    texts = [at for at in filled if not all(map(_IDENTIFIER.fullmatch, _cells(rows, at)[len(rows) > 2 :]))]
    shares = {at: fmean(map(asks, _cells(rows, at))) for at in texts}
    if (most := max(shares.values(), default=0)) >= _SOME:
        asking = [at for at, share in shares.items() if share * 3 > most]
        return asking[0] if len(asking) == 1 else None
    lengths = {at: _length(rows, at) for at in texts if not _is_label_column(rows, at)}
    long = [at for at, length in lengths.items() if length * 2 > max(lengths.values())]
    # Were the question short, the longest column could be an option.
    is_first_and_longest = bool(long) and long[0] == min(lengths) and lengths[long[0]] == max(lengths.values())
    return long[0] if len(long) == 1 or is_first_and_longest else None


def _length(rows: Sequence[Row], column: int) -> float:
    return fmean(map(len, _cells(rows, column) or [""]))


def _has_options_inside(rows: Sequence[Row], columns: list[int]) -> bool:
    cells = [cell for column in columns for cell in _cells(rows, column)]
    inside = [cell for cell in cells if _OPTIONS_INSIDE.search(cell) and _SECOND_OPTION.search(cell)]
    return len(inside) * 2 >= len(cells) > 0


def _are_answers(rows: Sequence[Row], column: int, question: int) -> bool:
    """Does a column answer questions with no columns of options: by a letter, true or false, or an option inside?"""

    def answers_it(row: Row) -> bool:
        answer = row.cell(column)
        return answers.is_short(answer) or (bool(answer) and f" {answer}\n" in f"{row.cell(question)}\n")

    return _most(rows, answers_it)


def _are_marked(rows: Sequence[Row], options: range) -> bool:
    """Do most rows mark one of these cells, with a tick, a star or a style?"""

    def marks(row: Row) -> int:
        return sum(bool(row.styles.get(at)) or read_option(Styled(row.cell(at))).is_marked() for at in options)

    # A column that is bold from top to bottom may be an answer, or anything.
    varies = len({tuple(filter(row.styles.get, options)) for row in rows} - {()}) != 1
    return (
        2 <= len(options) <= 4
        and varies
        and _most(rows, lambda row: marks(row) == 1)
        and not _has_stray(rows, options, set())
    )


def _are_statements(rows: Sequence[Row], question: int, answer: int) -> bool:
    truths = _most(rows, lambda row: answers.truth(row.cell(answer)) is not None or row.cell(answer) == "A")
    return truths and answer == question + 1 and _width(rows) <= answer + 2


def _arrangements(rows: Sequence[Row], question: int) -> Iterable[tuple[int, range]]:
    """The places that the answer and the options can have: the options follow the question, before or after it."""
    last = max((at for at in range(_width(rows)) if _cells(rows, at)), default=0)
    for answer in range(question + 3, min(last, question + _MOST_OPTIONS + 1) + 1):
        yield answer, range(question + 1, answer)
    if 2 <= last - question - 1 <= _MOST_OPTIONS:
        yield question + 1, range(question + 2, last + 1)


def _support(every_row: Sequence[Row], answer: int, options: range) -> _Support:
    rows = [row for row in every_row if sum(bool(row.cell(at)) for at in options) > 1]
    texts = [[row.cell(at) for at in options] for row in rows]
    found = {row.line: answers.matches(row.cell(answer), each) for row, each in zip(rows, texts, strict=True)}
    named = {options[place] for each in found.values() for place in each.values()}
    if len(rows) * 4 < len(every_row) or sum(map(_repeats, texts)) * 2 > len(rows) or _has_stray(rows, options, named):
        return _Support.NONE
    # With more than four columns, the last of which is never right, one may be something else.
    is_full = options[-1] in named
    is_whole = is_full or len(options) <= 4
    if _most(rows, lambda row: "text" in found[row.line]):
        return _Support.TEXT if is_whole or answer > options[-1] else _Support.NONE
    if _most(rows, lambda row: "letter" in found[row.line]):
        is_lettered = all(own_letters([text for text in each if text]) for each in texts[1:])
        is_sparse = len(_cells(rows, options[-1])) * 2 < len(rows)
        return _Support.LETTER if is_whole or is_lettered or is_sparse else _Support.NONE
    is_last = answer > options[-1] and not any(_is_number(rows, at) for at in range(answer + 1, answer + 3))
    return (
        _Support.NUMBER
        if is_full and is_last and _most(rows, lambda row: "number" in found[row.line])
        else _Support.NONE
    )


def _has_stray(rows: Sequence[Row], options: range, named: set[int]) -> bool:
    """Is one of these columns no option, but a topic, a time, a remark or the question? It would move the letters."""
    labels = [at for at in options if _is_label_column(rows, at) and len(_cells(rows, at)) * 2 > len(rows)]
    labels = [at for at in labels if not any(answers.truth(cell) is not None for cell in _cells(rows, at))]
    if len(labels) < len(options) and any(at not in named or at == options[0] for at in labels):
        return True
    lengths = {at: _length(rows, at) for at in options}
    ends = [options[0], *{options[-1]} - named]
    return any(lengths[end] > 2 * max(lengths[at] for at in options if at != end) + 2 for end in ends)


def _repeats(options: list[str]) -> bool:
    filled = [each for each in options if each]
    return len(set(filled)) < len(filled)


def _is_number(rows: Sequence[Row], column: int) -> bool:
    return _most(rows, lambda row: row.cell(column) in ("1", "2", "3", "4"))


def _add_options(columns: Columns, rows: Sequence[Row]) -> None:
    """Take for the options the unknown columns that stand together, if the answers name them."""
    unknown = [at for at in range(_width(rows)) if at not in columns.roles]
    unknown = [at for at in unknown if at > max(columns.having("question"), default=0) and _cells(rows, at)]
    together = range(unknown[0], unknown[0]) if unknown else range(0)
    while together.stop in unknown:
        together = range(together.start, together.stop + 1)
    if 2 <= len(together) <= _MOST_OPTIONS and any(_support(rows, at, together) for at in columns.having("answer")):
        columns.roles |= dict.fromkeys(together, "option")


def _add_answers(columns: Columns, rows: Sequence[Row]) -> None:
    """Find the answers in a column with no known heading. Letters under `Level` or `Group` are not answers."""
    width = _width(rows)
    header, options = Row(0, list(columns.header)), columns.options()

    def kinds(column: int) -> Counter[str]:
        found = (answers.matches(row.cell(column), [row.cell(at) for at in options]) for row in rows)
        places = [(kind, place) for each in found for kind, place in each.items()]
        # Numbers under a heading such as "index" may count from 0, unless one of them names the last option.
        return Counter([kind for kind, _ in places] + ["last"] * (("number", len(options) - 1) in places))

    choices = sum(any(map(row.cell, options)) for row in rows)
    fitting = []
    for column in (at for at in range(width) if at not in columns.roles):
        counts, name = kinds(column), header.cell(column)
        says_so = mentions(name.replace("_", " "), "right", "answer")
        by_label = counts["letter"] + counts["number"] * (says_so and counts["last"] > 0) if says_so or not name else 0
        if max(counts["text"], by_label) >= _MOST * choices > 0:
            fitting.append(column)
    if len(fitting) == 1:
        (column,) = fitting
        # Socrative gives each right option a column of its own.
        while column == fitting[0] or (
            column < width and not header.cell(column) and all(map(_LETTER.fullmatch, _cells(rows, column)))
        ):
            columns.roles[column] = "answer"
            column += 1
        columns.roles |= dict.fromkeys(columns.having("wrong"), "option")


def _settle_wrong_or_option(columns: Columns, rows: Sequence[Row]) -> None:
    """Say whether the columns beside the answer hold all the options or the wrong ones. Headings mislead both ways."""
    beside = columns.options()
    (answer, *_) = columns.having("answer")
    written = [(row.cell(answer), [row.cell(at) for at in beside]) for row in rows if row.cell(answer)]
    written = [(text, options) for text, options in written if sum(map(bool, options)) > 0]
    found = [answers.matches(text, [read_option(Styled(each)).text for each in options]) for text, options in written]
    if columns.having("wrong"):
        # Among the notes A, C and D, or the numbers 5, 6 and 7, a lone B or 2 is the right option itself.
        is_option = [
            "text" in matches or bool(matches and not all(_is_like(text, each) for each in options if each))
            for matches, (text, options) in zip(found, written, strict=True)
        ]
        all_labels = len(found) > 3 and len(beside) > 3 and all(found)
        if sum(is_option) * 2 > len(is_option) or all_labels:
            columns.roles |= dict.fromkeys(columns.having("wrong"), "option")
            columns.tool = "template"
    elif len(beside) == 3 and len(found) > 1 and not any("text" in each for each in found):
        is_text = [
            not each and not answers.is_short(text) and not answers.names_several(text, 6)
            for each, (text, _) in zip(found, written, strict=True)
        ]
        if fmean(is_text) > 0.5:
            columns.roles |= dict.fromkeys(columns.having("option"), "wrong")


def _is_like(answer: str, option: str) -> bool:
    return any(map(str.isdecimal, option)) if answer[0].isdecimal() else len(option) <= len(answer) + 1
