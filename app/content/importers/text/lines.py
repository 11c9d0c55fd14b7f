"""A line of a text, with what it is and where its label ends."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from app.content.importers.options import BOX, Option, read_option
from app.content.importers.styled import Styled

_BOX = re.compile(BOX)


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
