"""Groups lines into blocks: a question with its options, answer and explanation, or a numbered item with none."""

from dataclasses import dataclass, field, replace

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
_READ_AS_EXPLANATION = Message(
    "This text was read as the explanation of the answer above it, and not as part of the next question.",
    reason="read_as_explanation",
)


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
    notes: list[Message] = field(default_factory=list)
    fault: Message | None = None
    """Why no answer may be taken from the key for it."""

    @property
    def number(self) -> int | None:
        return self.label.place if self.label else None

    def text(self) -> Styled:
        return join(self.stem, "\n").cut(0)


class Grouper:
    """Takes lines in order. Prose waits until the next labelled line shows what it belongs to."""

    def __init__(self, lines: list[Line]) -> None:
        self.blocks: list[Block] = []
        self.warnings: list[tuple[Message, int]] = []
        self._lines = lines
        self._open: Block | None = None
        self._waiting: list[Line] = []
        self._topic: list[str] = []
        self._is_in_key = self._is_explaining = self._skips_list = False
        for index, line in enumerate(lines):
            self._take(line, index)
        self._close()

    def _take(self, line: Line, index: int) -> None:
        match line.kind:
            case Kind.QUESTION:
                self._question(line)
            case Kind.OPTION:
                self._option(line, index)
            case Kind.BULLET:
                self._bullet(line, index)
            case Kind.ANSWER:
                self._answer(line)
            case Kind.EXPLANATION if self._open and (self._open.options or self._open.answers or self._is_in_key):
                self._settle()
                self._open.explanation.append(line.body.text)
                self._is_explaining = True
            case Kind.TOPIC:
                self._tag(line)
            case Kind.KEY_HEADING if (
                self.blocks and self._kind_after(index) is not Kind.OPTION and self._is_past_stem()
            ):
                self._close()
                self._is_in_key = True
            case Kind.RULE:
                if self._kind_after(index) is not Kind.ANSWER:
                    self._close()
            case Kind.ASIDE:
                pass
            case _:
                if line.is_heading and self._is_past_stem():
                    self._close()
                self._waiting.append(line.as_prose() if line.kind is not Kind.CODE else line)

    def _is_past_stem(self) -> bool:
        return self._open is None or bool(self._open.options or self._open.answers or self._open.text().text)

    def _kind_after(self, index: int, *passed: Kind) -> Kind | None:
        return next((each.kind for each in self._lines[index + 1 : index + 30] if each.kind not in passed), None)

    def _start(self, line: int, label: Line | None = None) -> Block:
        self._open = Block(line, label, tags=[*self._topic], is_in_key=self._is_in_key)
        self._is_explaining = self._skips_list = False
        self.blocks.append(self._open)
        return self._open

    def _close(self) -> None:
        self._settle()
        self._open = None

    def _settle(self) -> None:
        """Give the waiting prose to the open block, now that it starts no question."""
        block, waiting, self._waiting = self._open, self._waiting, []
        if block and not block.options and not block.answers:
            block.stem += [line.content for line in waiting]
            return
        if block and (block.answers or block.explanation):
            # Only what follows at once: further on, a text goes back to its notes or says goodbye.
            own = waiting[: _first_paragraph(waiting)]
            block.explanation += [line.text for line in own]
        elif block:
            own = waiting[: _first_paragraph(waiting)] if waiting and _continues(waiting[0]) else []
            self._extend_option(block, own)
        else:
            own = []
        if len(own) < len(waiting) and not self._is_in_key:
            self.warnings.append((READ_AS_HEADING, waiting[len(own)].number))

    def _extend_option(self, block: Block, lines: list[Line]) -> None:
        if lines:
            last = block.options[-1]
            is_code = lines[0].kind is Kind.CODE
            content = join([last.content, *(line.content for line in lines)], "\n" if is_code else " ")
            block.options[-1] = replace(last, content=content)
            block.notes += [] if is_code or not last.body.text else [_LINE_JOINED]

    def _question(self, line: Line) -> None:
        block = self._open
        if line.place is None and block and not self._waiting and not self._is_past_stem():
            block.stem.append(line.body)
        else:
            self._close()
            self._start(line.number, line).stem.append(line.body)

    def _tag(self, line: Line) -> None:
        """A topic inside a question is its own. One that stands apart is for the questions that follow."""
        tags = [each for each in line.body.text.split(",") if each.strip()]
        if self._open and not line.is_heading and not (line.after_gap and self._open.answers):
            self._open.tags = tags
        else:
            self._topic = tags

    def _option(self, line: Line, index: int) -> None:
        block = self._open
        if line.place == 0:
            self._skips_list = self._is_commentary(index)
        is_next = block is not None and line.place not in (each.place for each in block.options)
        if self._skips_list:
            self._waiting.append(line.as_prose())
        elif block and block.options and line.place and not block.answers and self._fits(line, block, is_next):
            self._extend_option(block, self._waiting)
            self._waiting = []
            block.options.append(line)
        elif line.place == 0:
            self._first_option(line)
        elif block and block.label and not block.options and not self._waiting and not block.text().text:
            block.stem.append(line.content)  # `B) Mars` under a number in a key
        else:
            self._waiting.append(line.as_prose())

    def _fits(self, line: Line, block: Block, is_next: bool) -> bool:
        """Is a lettered line a further option? After a gap, `E. coli` may start the next question."""
        is_alike = line.form == block.options[0].form
        if line.place == len(block.options):
            return is_alike or not (line.after_gap or self._waiting)
        return (is_alike or (is_next and not line.after_gap and line.form[-1] == ")")) and not self._waiting

    def _is_commentary(self, index: int) -> bool:
        """Does a list under an answer go through the options again, to say why each is wrong?"""
        block = self._open
        if not block or not block.options or not (block.answers or block.explanation):
            return False
        if self._kind_after(index, self._lines[index].kind) is Kind.ANSWER:
            return False
        return not self._waiting or (block.label is not None and not any("?" in each.text for each in self._waiting))

    def _bullet(self, line: Line, index: int) -> None:
        block = self._open
        is_in_list = block and block.options and block.options[0].kind is Kind.BULLET and not block.answers
        is_cut_off = any(line.after_gap or each.after_gap or asks(each.text) for each in self._waiting)
        if block and is_in_list and not is_cut_off:
            self._extend_option(block, self._waiting)
            self._waiting = []
            block.options.append(line)
            return
        is_in_stem = self._kind_after(index, Kind.BULLET, Kind.CODE) is Kind.OPTION or (
            self._kind_after(index, Kind.BULLET, Kind.PROSE, Kind.CODE) is Kind.OPTION and block and not block.options
        )
        follows_bullet = self._kind_after(index) is Kind.BULLET or not line.body.text
        is_under_question = bool(self._waiting) or (block is not None and not block.options and not block.answers)
        continues_prose = index > 0 and self._lines[index - 1].kind is Kind.BULLET
        if follows_bullet and is_under_question and not (is_in_stem or continues_prose or self._is_commentary(index)):
            self._first_option(line)
        else:
            self._waiting.append(line.as_prose())

    def _first_option(self, line: Line) -> None:
        block = self._open
        if block and not block.options and not (block.answers and self._waiting):
            block.stem += [each.content for each in self._waiting]
            self._waiting = []
        else:
            block = self._start_from_prose(line)
        block.options.append(line)
        if line.kind is Kind.OPTION and block.text().text:
            block.is_in_key = self._is_in_key = False

    def _answer(self, line: Line) -> None:
        block, waiting = self._open, self._waiting
        value = line.body.text
        is_apart = any(each.kind is Kind.PROSE and (each.after_gap or "?" in each.text) for each in waiting)
        if block and block.answers and block.options and not waiting and not answers.starts_with_letter(value):
            block.explanation.append(value)  # `Solution: …` under `Answer: B`
            return
        if not block or (waiting and (block.answers or (block.options and is_apart))):
            block = self._start_from_prose(line)
        self._settle()
        block.answers.append(value)

    def _start_from_prose(self, line: Line) -> Block:
        """Start a question that has no number. Its text is the end of the waiting prose."""
        waiting = self._waiting
        start = self._stem_start(waiting)
        stem, self._waiting = waiting[start:], waiting[:start]
        self._close()
        block = self._start(stem[0].number if stem else line.number)
        block.stem = [each.content for each in stem]
        if any(each.after_gap and each.kind is Kind.PROSE and each.text for each in stem[1:]):
            block.notes.append(_PARAGRAPHS_JOINED)
        return block

    def _stem_start(self, waiting: list[Line]) -> int:
        """Where a question's text starts, in prose that may begin with a title or with the end of the last question."""
        block = self._open
        paragraphs = [at for at, each in enumerate(waiting) if at and each.kind is Kind.PROSE and each.text]
        paragraphs = [at for at in paragraphs if waiting[at].after_gap or waiting[at - 1].is_heading]
        if not waiting or (block is None and waiting[0].is_heading and "?" in waiting[0].text):
            return 0
        if block is None:
            after_code = [at for at in paragraphs if waiting[at - 1].kind is Kind.CODE]
            return max(set(paragraphs) - set(after_code), default=0)
        if not waiting[0].after_gap and paragraphs:
            return paragraphs[0]
        if paragraphs and (self._is_explaining and not any(block.explanation)):
            return paragraphs[0]
        ends_sentence = len(waiting) > 1 and waiting[-2].text.endswith((".", "!")) and waiting[-1].kind is Kind.PROSE
        if not waiting[0].after_gap and ends_sentence and (block.answers or block.explanation) and len(block.stem) == 1:
            self.warnings.append((_READ_AS_EXPLANATION, waiting[0].number))
            return len(waiting) - 1
        return 0


def _first_paragraph(lines: list[Line]) -> int:
    """How many of the lines stand together at the start."""
    breaks = (at for at, line in enumerate(lines) if at and line.after_gap and line.kind is not Kind.CODE)
    return next(breaks, len(lines))


def _continues(line: Line) -> bool:
    return line.kind is Kind.CODE or not (line.after_gap or line.content.media or line.text[:1].isupper())
