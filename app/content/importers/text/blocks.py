"""Groups lines into blocks: a question with its options, answer and explanation, or a numbered item with none."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

from app.content.importers import answers
from app.content.importers.styled import Styled, join
from app.content.importers.text.context import asks
from app.content.importers.text.lines import Kind, Line
from app.engine.messages import Message

READ_AS_HEADING = Message(
    "This text was read as a heading or as notes, and not as part of a question.", reason="read_as_heading"
)
_PARAGRAPHS_JOINED = Message("Several paragraphs were read as one question; check it.", reason="paragraphs_joined")
_LINE_JOINED = Message(
    "A line without a letter was joined to the option above it; check it.", reason="line_joined_to_option"
)
_TEXT_BEFORE_ANSWER = Message(
    "All the text before the answer, on its line, was read as the last option; check it.", reason="text_before_answer"
)
_PICTURE_UNUSED = Message(
    "A picture stands outside every question and was not kept; put it under its question's text.",
    reason="picture_unused",
)
_READ_AS_EXPLANATION = Message(
    "This text was read as the explanation of the answer above it, and not as part of the next question.",
    reason="read_as_explanation",
)
_LOOK_AHEAD = 30
_FULL_LINE = 55
_STOPS = (".", "!", ":", "…")


@dataclass
class Block:
    line: int
    label: Line | None = None
    """The line with its number, or with `Question`."""
    stem: list[Styled] = field(default_factory=list)
    options: list[Line] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)
    explanation: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    is_in_key: bool = False
    """Whether it stands under a heading such as `Answer key`."""
    has_all_options: bool = False
    """Whether an answer or an explanation has followed them."""
    notes: list[Message] = field(default_factory=list)
    fault: Message | None = None
    """Why no answer may be taken from the key for it."""

    @property
    def number(self) -> int | None:
        return self.label.place if self.label else None

    def text(self) -> Styled:
        return join(self.stem, "\n").cut(0)

    def is_bare(self) -> bool:
        """Is it only a label so far, such as `Question 3`?"""
        return not (self.options or self.answers or any(part.text for part in self.stem))

    def option_at(self, place: int | None) -> Line | None:
        return next((line for line in self.options[:_LOOK_AHEAD] if line.place == place), None)


class Grouper:
    """Takes lines in order. Prose waits until the next labelled line shows what it belongs to."""

    def __init__(self, lines: list[Line]) -> None:
        self.blocks: list[Block] = []
        self.warnings: list[tuple[Message, int]] = []
        self._lines = lines
        self._index = 0
        self._open: Block | None = None
        self._waiting: list[Line] = []
        self._topic: list[str] = []
        self._is_in_key = False
        for self._index, line in enumerate(lines):
            self._take(line)
        self._close()

    def _take(self, line: Line) -> None:
        block = self._open
        is_bare = block is not None and block.is_bare() and not self._waiting
        match line.kind:
            case Kind.QUESTION if block and is_bare and line.place is None:
                block.stem.append(line.body)
            case Kind.QUESTION:
                self._close()
                self._start(line.number, line).stem.append(line.body)
            case Kind.OPTION:
                self._option(line)
            case Kind.BULLET:
                self._bullet(line)
            case Kind.ANSWER:
                self._answer(line)
            case Kind.EXPLANATION if block and (block.options or block.answers or self._is_in_key):
                self._settle(is_followed=True)
                block.explanation.append(line.body.text)
                block.has_all_options = bool(block.options)
            case Kind.TOPIC:
                self._tag(line)
            case Kind.KEY_HEADING if self.blocks and self._next_kind() is not Kind.OPTION and not is_bare:
                self._close()
                self._is_in_key = True
            case Kind.RULE if self._next_kind() is not Kind.ANSWER:
                self._close()
            case Kind.RULE | Kind.ASIDE:
                pass
            case Kind.CODE:
                self._waiting.append(line)
            case _:
                if line.is_heading and not is_bare:
                    self._close()
                self._waiting.append(line.as_prose())

    def _next_kind(self, *passed: Kind) -> Kind | None:
        ahead = self._lines[self._index + 1 : self._index + _LOOK_AHEAD]
        return next((line.kind for line in ahead if line.kind not in passed), None)

    def _start(self, line: int, label: Line | None = None) -> Block:
        self._open = Block(line, label, tags=self._topic, is_in_key=self._is_in_key)
        self.blocks.append(self._open)
        return self._open

    def _close(self) -> None:
        self._settle()
        self._open = None

    def _tag(self, line: Line) -> None:
        """A topic inside a question is its own. One that stands apart is for the questions that follow."""
        tags = line.body.text.split(",")
        if self._open and not line.is_heading and not (line.after_gap and self._open.options):
            self._open.tags = tags
        else:
            self._topic = tags

    # Waiting prose

    def _settle(self, *, is_followed: bool = False) -> None:
        """Give the open block the prose that is its own, now that it starts no question. The rest is notes."""
        block, waiting, self._waiting = self._open, self._waiting, []
        own = waiting[: _first_paragraph(waiting)]
        if block is None or not waiting:
            own = []
        elif not block.answers and not (block.options and any(line.text for line in waiting)):
            block.stem += [line.content for line in waiting]  # more of its text, or a picture under its options
            return
        elif block.answers or block.explanation:
            is_farewell = own[0].after_gap and own[-1].text.endswith("?")
            own = [] if is_farewell else own
            block.explanation += [line.text for line in own]
        else:
            own = own if _continues(block.options[-1], own[0], is_followed) and not _is_remark(block, own) else []
            _extend_option(block, own)
        if len(own) < len(waiting) and not self._is_in_key:
            self.warnings.append((READ_AS_HEADING, waiting[len(own)].number))
        self.warnings += [(_PICTURE_UNUSED, line.number) for line in waiting if line.content.media]

    def _start_from_prose(self, line: Line) -> Block:
        """Start a question that has no number. Its text is the end of the waiting prose."""
        start = self._stem_start(self._waiting) if self._waiting else 0
        stem, self._waiting = self._waiting[start:], self._waiting[:start]
        self._close()
        block = self._start(stem[0].number if stem else line.number)
        block.stem = [each.content for each in stem]
        if _paragraph_starts(stem):
            block.notes.append(_PARAGRAPHS_JOINED)
        return block

    def _stem_start(self, waiting: list[Line]) -> int:
        """Where a question's text starts, in prose that may begin with a title or with the end of the last question."""
        block, starts = self._open, _paragraph_starts(waiting)
        if block is None:
            return 0 if waiting[0].is_heading and "?" in waiting[0].text else max(starts, default=0)
        if starts and (not waiting[0].after_gap or block.explanation == [""]):
            return starts[0]
        ends_sentence = len(waiting) > 1 and waiting[-2].text.endswith((".", "!")) and waiting[-1].kind is Kind.PROSE
        if ends_sentence and not waiting[0].after_gap and block.has_all_options and len(block.stem) == 1:
            self.warnings.append((_READ_AS_EXPLANATION, waiting[0].number))
            return len(waiting) - 1
        return 0

    # Options

    def _option(self, line: Line) -> None:
        block = self._open
        if block and not self._waiting and self._repeats_as_answer(line, block):
            self._answer(replace(line, start=next(at for at, char in enumerate(line.text) if char.isalnum())))
        elif line.place == 0 and not self._starts_commentary():
            self._first_option(line)
        elif block and block.options and not block.has_all_options and self._is_further_option(line, block):
            self._further_option(line, block)
        else:
            self._waiting.append(line.as_prose())

    def _repeats_as_answer(self, line: Line, block: Block) -> bool:
        """Is it `✅ B) Mars` under the options, or a second option under `Answer: A) Venus`?"""
        earlier = block.option_at(line.place)
        if earlier is None or (line.place == 0 and self._next_kind() is Kind.OPTION):
            return False
        if block.has_all_options:
            return line.body.text == earlier.body.text
        return line.as_option().verdict is True and self._next_kind() is not Kind.OPTION

    def _is_further_option(self, line: Line, block: Block) -> bool:
        """After a gap, a line such as `E. coli is` may start the next question."""
        is_alike = line.form == block.options[0].form
        if line.place == len(block.options):
            return is_alike or not (line.after_gap or self._waiting)
        is_mislettered = block.option_at(line.place) is None and not line.after_gap and line.form.endswith(")")
        return (is_alike or is_mislettered) and not self._waiting

    def _starts_commentary(self) -> bool:
        """Does a list under an answer go through the options again, to say why each is wrong?"""
        block = self._open
        if not block or not block.has_all_options or self._next_kind(self._lines[self._index].kind) is Kind.ANSWER:
            return False
        return not self._waiting or (block.label is not None and "?" not in self._waiting[-1].text)

    def _bullet(self, line: Line) -> None:
        block = self._open
        is_in_list = block and block.options and block.options[0].kind is Kind.BULLET and not block.has_all_options
        prose = [each for each in self._waiting[-_LOOK_AHEAD:] if each.kind is not Kind.CODE]
        if block and is_in_list and not any(line.after_gap or each.after_gap or asks(each.text) for each in prose):
            self._further_option(line, block)
        elif self._starts_bullets(block):
            self._first_option(line)
        else:
            self._waiting.append(line.as_prose())

    def _starts_bullets(self, block: Block | None) -> bool:
        """Are bullets a question's options, and not a part of its text or of an explanation?"""
        has_no_options = block is not None and not block.options
        is_first = self._index == 0 or self._lines[self._index - 1].kind is not Kind.BULLET
        passed = (Kind.BULLET, Kind.CODE, Kind.PROSE) if has_no_options else (Kind.BULLET, Kind.CODE)
        is_list = is_first and self._next_kind(Kind.CODE) is Kind.BULLET and self._next_kind(*passed) is not Kind.OPTION
        has_question = bool(self._waiting) or (block is not None and has_no_options and not block.answers)
        return is_list and has_question and not self._starts_commentary()

    def _first_option(self, line: Line) -> None:
        block = self._open
        if block and not block.options and not (block.answers and self._waiting):
            block.stem += [each.content for each in self._waiting]
            self._waiting = []
        else:
            block = self._start_from_prose(line)
        block.options.append(line)
        if line.kind is Kind.OPTION and block.text().text and self._next_kind() is Kind.OPTION:
            block.is_in_key = self._is_in_key = False

    def _further_option(self, line: Line, block: Block) -> None:
        _extend_option(block, self._waiting)
        self._waiting = []
        block.options.append(line)

    # Answers

    def _answer(self, line: Line) -> None:
        block, waiting, value = self._open, self._waiting, line.body.text
        if block and block.answers and block.options and not waiting and not answers.starts_with_letter(value):
            block.explanation.append(value)  # `Solution: …` under `Answer: B`
            return
        # Prose between options and an answer may be another question, whose answer this is.
        is_apart = any(
            each.kind is Kind.PROSE and each.text and (each.after_gap or "?" in each.text) for each in waiting
        )
        if not block and all(each.is_heading for each in waiting) and self._awaits_answer():
            block = self._open = self.blocks[-1]
            self._waiting = []
        elif not block or (waiting and (block.answers or (block.options and is_apart))):
            block = self._start_from_prose(line)
        self._settle(is_followed=True)
        if block.options and block.options[-1].number == line.number and _runs_on(block.options):
            block.notes.append(_TEXT_BEFORE_ANSWER)
        block.answers.append(value)
        block.has_all_options = bool(block.options)

    def _awaits_answer(self) -> bool:
        """Is the last question the only one with no answer? Then one under a heading of its own can only be for it."""
        recent = [block for block in self.blocks[-_LOOK_AHEAD:] if block.options]
        return [block for block in recent if not block.answers] == self.blocks[-1:] != []


def _paragraph_starts(lines: list[Line]) -> list[int]:
    """Where the further paragraphs start. Code or a picture goes with the text on both its sides."""

    def is_text(line: Line) -> bool:
        return line.kind is Kind.PROSE and bool(line.text)

    pairs = enumerate(pairwise(lines), 1)
    return [
        at for at, (above, line) in pairs if is_text(above) and is_text(line) and (line.after_gap or above.is_heading)
    ]


def _first_paragraph(lines: list[Line]) -> int:
    """How many of the lines stand together at the start."""
    breaks = (at for at, line in enumerate(lines) if at and line.after_gap and line.kind is not Kind.CODE)
    return next(breaks, len(lines))


def _continues(option: Line, line: Line, is_followed: bool) -> bool:
    """Is a line the rest of the last option? With no answer below it, one with a capital may be a heading."""
    is_wrapped = len(option.text) > _FULL_LINE and not option.text.endswith((".", ";"))
    return line.kind is Kind.CODE or (not line.after_gap and (is_followed or is_wrapped or not line.text[:1].isupper()))


def _is_remark(block: Block, lines: list[Line]) -> bool:
    """Is the prose under the last option a sentence of its own? One that ends as the options do may be their end."""
    first, last, text = block.options[0], block.options[-1], " ".join(line.text for line in lines)
    is_sentence = lines[0].kind is Kind.PROSE and text[:1].isupper() and text.endswith(_STOPS) and text.count(" ") > 1
    may_go_on = not last.body.text or len(last.text) > _FULL_LINE or first.text.endswith(_STOPS)
    return is_sentence and (last.body.text.endswith(".") or not may_go_on)


def _runs_on(options: list[Line]) -> bool:
    """Does the last option end as a sentence does, and several words later than any other?"""
    *others, last = (line.body.text for line in options)
    longest = max((len(text.split()) for text in others), default=0)
    return last.endswith((*_STOPS, ")")) and len(last.split()) > longest + 2


def _extend_option(block: Block, lines: list[Line]) -> None:
    if lines:
        last, is_code = block.options[-1], lines[0].kind is Kind.CODE
        content = join([last.content, *(line.content for line in lines)], "\n" if is_code else " ")
        block.options[-1] = replace(last, content=content)
        is_like_others = is_code and (len(block.options) == 1 or "\n" in block.options[0].text)
        block.notes += [] if is_like_others or not last.body.text else [_LINE_JOINED]
