"""Reads Aiken: a question, lettered options and an `ANSWER:` line, all in plain text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from app.content.importers import answers
from app.content.importers.bank import Bank
from app.content.importers.decoding import filled_lines
from app.content.importers.lexicon import key, keys
from app.content.importers.result import SkippedItem
from app.engine.messages import Message

_OPTION = re.compile(r"\(?([A-Za-z]) ?(\)|\.-|\.(?![A-Za-z]\.))\s*+(.*)")
_LABELLED = re.compile(r"([^\W\d][^:=\d]{1,30})[:=]\s*+(.*)")
_BARE_ANSWER = re.compile(r"([^\W\d]{2,20})\s++([A-J])")
_NUMBER = re.compile(r"(?:([^\W\d]{1,12}) ?)?\d{1,4}(?:\.-|[.):])(?:\s++|(?=[¿¡])|$)")


class _Line(NamedTuple):
    number: int
    text: str


class _Option(NamedTuple):
    place: int
    style: tuple[bool, str]
    text: str


@dataclass
class _RawQuestion:
    stem: list[_Line] = field(default_factory=list)
    options: list[_Line] = field(default_factory=list)
    """The lines from the first option on."""
    answer: _Line | None = None


def format_score(sample: str) -> int:
    """How many questions the text seems to hold in this format."""
    lines = [text.strip() for _, text in filled_lines(sample)]
    places = [option.place for line in lines if (option := _option(line))]
    return sum(pair == (0, 1) for pair in pairwise(places))


def read(text: str, bank: Bank) -> None:
    for index, question in enumerate(_raw_questions(text)):
        stem = _without_heading(question.stem, bank, is_first=index == 0) if question.options else question.stem
        first = next(iter([*stem, *question.options]), question.answer)
        with bank.item(first.number if first else 1):
            _add(stem, question, bank)


def _option(line: str) -> _Option | None:
    if found := _OPTION.match(line):
        letter, mark, text = found.groups()
        return _Option(ord(letter.lower()) - ord("a"), (letter.isupper(), mark), text)
    return None


def _labelled(line: str, *topics: str) -> str | None:
    """What follows `ANSWER:`, or another label of these topics."""
    found = _LABELLED.match(line) or _BARE_ANSWER.fullmatch(line)
    return found.group(2) if found and any(key(found.group(1)) in keys(topic) for topic in topics) else None


def _raw_questions(text: str) -> Iterator[_RawQuestion]:
    block: list[_Line] = []
    after_answer = False
    for number, raw in filled_lines(text):
        line = raw.strip()
        if (answer := _labelled(line, "answer", "right")) is not None:
            *unanswered, last = _split(block)
            yield from unanswered
            last.answer = _Line(number, answer)
            yield last
            block, after_answer = [], True
        elif block or not after_answer or _labelled(line, "feedback") is None:
            block.append(_Line(number, line))
    if block:
        yield from _split(block)


def _split(block: list[_Line]) -> list[_RawQuestion]:
    """Split lines with no `ANSWER:` between them into one question for each list of options that starts A, B."""
    lettered = [(index, option) for index, line in enumerate(block) if (option := _option(line.text))]
    starts = [at for at, ((_, a), (_, b)) in enumerate(pairwise(lettered)) if (a.place, b.place) == (0, 1)]
    starts = starts or [at for at, (_, option) in enumerate(lettered) if option.place == 0][-1:]
    questions, begin = [], 0
    for at, following in zip(starts, [*starts[1:], None], strict=False):
        first, end = lettered[at][0], len(block)
        if following is not None:
            style = lettered[at][1].style
            run = enumerate(lettered[at:following])
            end = 1 + max(index for n, (index, each) in run if n < 2 or (each.place == n and each.style == style))
            # A mislettered option right below the others must not open the next question's text.
            while end < lettered[following][0] - 1 and _is_stray(block[end - 1], block[end], style):
                end += 1
        questions.append(_RawQuestion(block[begin:first], block[first:end]))
        begin = end
    return questions or [_RawQuestion(block)]


def _is_stray(above: _Line, line: _Line, style: tuple[bool, str]) -> bool:
    option = _option(line.text)
    return option is not None and option.style == style and line.number == above.number + 1


def _numbering(line: str) -> int:
    """The length of a leading `12.` or `Question 12:`."""
    found = _NUMBER.match(line)
    return found.end() if found and (not found.group(1) or key(found.group(1)) in keys("question")) else 0


def _without_heading(stem: list[_Line], bank: Bank, *, is_first: bool) -> list[_Line]:
    breaks = [at for at in range(1, len(stem)) if stem[at].number > stem[at - 1].number + 1]
    numbered = [at for at, line in enumerate(stem) if _numbering(line.text)]
    if len(numbered) == 1:
        start = numbered[0]
    elif breaks and is_first and numbered[:1] != [0]:
        start = breaks[-1]
    else:
        start = 0
    if start:
        bank.warn(
            Message("This text was read as a heading, and not as part of the next question.", reason="read_as_heading"),
            stem[0].number,
        )
    elif breaks:
        bank.warn(
            Message("Several paragraphs were read as one question; check it.", reason="paragraphs_joined"),
            stem[0].number,
        )
    return stem[start:]


def _add(stem: list[_Line], question: _RawQuestion, bank: Bank) -> None:
    if not question.options:
        raise SkippedItem(
            "too_few_options",
            Message("No options follow this text; start each on its own line, from A).", reason="aiken_no_options"),
        )
    options = _options(question.options, bank)
    if question.answer is None:
        raise SkippedItem(
            "no_answer",
            Message("The question has no ANSWER line; add one such as ANSWER: B.", reason="aiken_no_answer"),
        )
    text = "\n".join(line.text for line in stem)
    matches = answers.matches(question.answer.text, options)
    if "letter" in matches:
        matches = {"letter": matches["letter"]}
    if not matches:
        raise answers.no_match_error(question.answer.text, options)
    if len(set(matches.values())) > 1:
        raise SkippedItem(
            "ambiguous_answer",
            Message(
                "The answer is one option's number and another's text; write its letter.",
                reason="answer_number_or_text",
            ),
        )
    bank.add(text[_numbering(text) :], options, set(matches.values()))


def _options(lines: list[_Line], bank: Bank) -> list[str]:
    options: list[list[str]] = []
    style = None
    for line in lines:
        option = _option(line.text)
        if option and option.place == len(options):
            options.append([option.text])
            style = option.style
        elif option and (option.style == style or option.place < len(answers.LETTERS)):
            raise SkippedItem(
                "malformed",
                Message(
                    "The option on line {option_line} is out of order; letter them A, B, C, D.",
                    reason="option_out_of_order",
                    option_line=line.number,
                ),
            )
        elif _labelled(line.text, "feedback") is None:
            options[-1].append(line.text)
            bank.note(
                Message(
                    "A line without a letter was joined to the option above it; check it.",
                    reason="line_joined_to_option",
                )
            )
    return [" ".join(parts).strip() for parts in options]
