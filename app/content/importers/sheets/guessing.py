"""Works out from a table's rows the roles that its header does not name, where the whole table bears them out."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean

from app.content.importers import answers
from app.content.importers.lexicon import mentions
from app.content.importers.options import own_letters, read_option
from app.content.importers.sheets.columns import Columns
from app.content.importers.sheets.rows import MAX_COLUMNS, Row
from app.content.importers.styled import Styled
from app.content.importers.text.context import asks

_MOST = 0.7
_SAMPLE_ROWS = 200
_MOST_OPTIONS = 7
_OPTIONS_INSIDE = re.compile(r"(?:^|\s)\(?[aA][).].++(?:\n|$)", re.MULTILINE)
_SECOND_OPTION = re.compile(r"\s\(?[bB][).]")
_LETTER = re.compile(r"[A-Fa-f][).]?")
_IDENTIFIER = re.compile(r"[^\W\d]{0,8}[ _.-]?\d[\d._/-]*+\w?\)?")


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
    width = max((len(row.cells[:MAX_COLUMNS]) for row in rows), default=0)
    question = _question_column(rows, range(width))
    if question is None:
        return None
    if _has_options_inside(rows, [question]) or width < 4:
        after = [at for at in range(question + 1, width) if _are_short(rows, at)]
        is_clear = len(after) == 1 and (_has_options_inside(rows, [question]) or _are_truths(rows, after[0]))
        if is_clear:
            return Columns({question: "question", after[0]: "answer"})
    fitting = [
        (rank, answer, options)
        for answer, options in _arrangements(rows, question, width)
        if (rank := _support(rows, answer, options))
    ]
    best = [each for each in fitting if each[0] == max(rank for rank, _, _ in fitting)]
    if len(best) != 1:
        return None
    _, answer, options = best[0]
    return Columns({question: "question", answer: "answer", **dict.fromkeys(options, "option")})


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
    asking = [at for at in texts if fmean(map(asks, _cells(rows, at))) >= 0.4]
    if asking:
        return asking[0] if len(asking) == 1 else None
    lengths = {at: fmean(map(len, _cells(rows, at))) for at in texts if not _is_label_column(rows, at)}
    longest = max(lengths, key=lengths.__getitem__, default=None)
    is_clear = all(at >= (longest or 0) or length * 2 < max(lengths.values()) for at, length in lengths.items())
    # Were the question short, the longest column could be an option.
    is_first_or_plain = (
        longest == next(iter(lengths), None) or sum(2 * each > max(lengths.values()) for each in lengths.values()) == 1
    )
    return longest if is_clear and is_first_or_plain else None


def _has_options_inside(rows: Sequence[Row], columns: list[int]) -> bool:
    cells = [cell for column in columns for cell in _cells(rows, column)]
    inside = [cell for cell in cells if _OPTIONS_INSIDE.search(cell) and _SECOND_OPTION.search(cell)]
    return len(inside) * 2 >= len(cells) > 0


def _are_short(rows: Sequence[Row], column: int) -> bool:
    return _most(rows, lambda row: answers.is_short(row.cell(column)))


def _are_truths(rows: Sequence[Row], column: int) -> bool:
    return _most(rows, lambda row: answers.truth(row.cell(column)) is not None or row.cell(column) == "A")


def _arrangements(rows: Sequence[Row], question: int, width: int) -> Iterable[tuple[int, range]]:
    """The places that the answer and the options can have: the options follow the question, before or after it."""
    for answer in range(question + 3, min(width, question + _MOST_OPTIONS + 2)):
        yield answer, range(question + 1, answer)
    last = max((at for at in range(width) if _cells(rows, at)), default=0)
    if 2 <= last - question - 1 <= _MOST_OPTIONS:
        yield question + 1, range(question + 2, last + 1)


def _support(rows: Sequence[Row], answer: int, options: range) -> int:
    """How firmly the rows bear out an arrangement: 3 by the answers' texts, 2 by letters, 1 by numbers, or else 0."""
    texts = [[row.cell(at) for at in options] for row in rows]
    found = {row.line: answers.matches(row.cell(answer), each) for row, each in zip(rows, texts, strict=True)}
    named = {place for each in found.values() for place in each.values()}
    # An option's column that is really a topic or a time would move every letter after it.
    labels = [at for at in options if _is_label_column(rows, at) and len(_cells(rows, at)) * 2 > len(rows)]
    if 0 < len(labels) < len(options) and any(options.index(at) not in named or at == options[0] for at in labels):
        is_truth = all(answers.truth(cell) is not None for at in labels for cell in _cells(rows, at)[1:2])
        if not is_truth:
            return 0
    if sum(_repeats(each) for each in texts) > len(rows) / 2:
        return 0
    is_lettered = all(own_letters([text for text in each if text]) for each in texts[1:])
    is_full = len(options) - 1 in named
    if _most(rows, lambda row: "text" in found[row.line]):
        return 3 if is_full or len(options) <= 4 or answer > options[-1] else 0
    if _most(rows, lambda row: "letter" in found[row.line]):
        return 2 if is_full or is_lettered or len(options) <= 4 else 0
    is_last = answer > options[-1] and not any(_is_number(rows, at) for at in range(answer + 1, answer + 3))
    return int(_most(rows, lambda row: "number" in found[row.line]) and is_full and is_last)


def _repeats(options: list[str]) -> bool:
    filled = [each for each in options if each]
    return len(set(filled)) < len(filled)


def _is_number(rows: Sequence[Row], column: int) -> bool:
    return _most(rows, lambda row: row.cell(column) in ("1", "2", "3", "4"))


def _add_options(columns: Columns, rows: Sequence[Row]) -> None:
    """Take for the options the unknown columns that stand together, if the answers name them."""
    unknown = [at for at in range(max((len(row.cells) for row in rows), default=0)) if at not in columns.roles]
    unknown = [
        at for at in unknown[:MAX_COLUMNS] if at > max(columns.having("question"), default=0) and _cells(rows, at)
    ]
    together = range(unknown[0], unknown[0]) if unknown else range(0)
    while together.stop in unknown:
        together = range(together.start, together.stop + 1)
    if 2 <= len(together) <= _MOST_OPTIONS and any(_support(rows, at, together) for at in columns.having("answer")):
        columns.roles |= dict.fromkeys(together, "option")


def _add_answers(columns: Columns, rows: Sequence[Row]) -> None:
    """Find the answers in a column with no known heading. Letters under `Level` or `Group` are not answers."""
    width = max((len(row.cells[:MAX_COLUMNS]) for row in rows), default=0)
    header, options = Row(0, list(columns.header)), columns.options()

    def kinds(column: int) -> Counter[str]:
        found = (answers.matches(row.cell(column), [row.cell(at) for at in options]) for row in rows)
        return Counter(kind for each in found for kind in each)

    choices = sum(any(map(row.cell, options)) for row in rows)
    fitting = []
    for column in (at for at in range(width) if at not in columns.roles):
        counts, name = kinds(column), header.cell(column)
        says_so = mentions(name.replace("_", " "), "right", "answer")
        by_label = counts["letter"] + counts["number"] * says_so if says_so or not name else 0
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
