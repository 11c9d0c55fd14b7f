"""Text with its bold, colour and pictures, since a teacher may mark the right option with any style."""

import colorsys
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from app.content.importers.pictures import Media

STRESS_START, STRESS_END = "\ufdd0", "\ufdd1"
"""Stand around emphasised words until `Bank` knows whether the question needs them. Unicode keeps both for such use."""
_HUES = ("red", "yellow", "green", "cyan", "blue", "magenta")
_WHOLE = 0.9
_STRESS = re.compile(f"[{STRESS_START}{STRESS_END}]")


class Span(NamedTuple):
    start: int
    end: int
    style: str


@dataclass(frozen=True, slots=True)
class Styled:
    text: str
    spans: tuple[Span, ...] = ()
    media: tuple[Media, ...] = ()

    def cut(self, start: int, end: int | None = None) -> "Styled":
        """Return a part, without the spaces around it. Each part keeps the pictures."""
        part = self.text[start:end]
        if not self.spans:
            return Styled(part.strip(), (), self.media)
        start += len(part) - len(part.lstrip())
        end = start + len(part.strip())
        spans = (Span(max(a, start) - start, min(b, end) - start, style) for a, b, style in self.spans)
        return Styled(part.strip(), tuple(span for span in spans if span.start < span.end), self.media)

    def styles(self) -> set[str]:
        """The styles of any of its letters."""
        return {style for start, end, style in self.spans if _letters(self.text[start:end])}

    def whole_styles(self) -> set[str]:
        """The styles of all its letters, or nearly: people miss one when they select."""
        if not self.spans:
            return set()
        covered = dict.fromkeys(self.styles(), 0)
        for start, end, style in self.spans:
            if style in covered:
                covered[style] += _letters(self.text[start:end])
        return {style for style, count in covered.items() if count >= _WHOLE * _letters(self.text)}

    def stressed(self) -> str:
        """The text, with the stress marks around the words that stand out from the rest."""
        partial = self.styles() - self.whole_styles()
        pieces, position = [], 0
        for start, end, style in sorted(self.spans):
            if style in partial and start >= position:
                pieces += [self.text[position:start], STRESS_START, self.text[start:end], STRESS_END]
                position = end
        return "".join([*pieces, self.text[position:]])


def join(parts: Iterable[Styled], separator: str = "") -> Styled:
    texts: list[str] = []
    spans: list[Span] = []
    media: list[Media] = []
    length = 0
    for part in parts:
        spans += [Span(start + length, end + length, style) for start, end, style in part.spans]
        media += part.media
        texts.append(part.text)
        length += len(part.text) + len(separator)
    return Styled(separator.join(texts), tuple(spans), tuple(media))


def colour_name(rgb: str) -> str | None:
    """Name the hue of `RRGGBB`, so that two shades of green are one style. Black, white and grey have none."""
    if not re.fullmatch("[0-9A-Fa-f]{6}", rgb):
        return None
    channels = [value / 255 for value in bytes.fromhex(rgb)]
    hue = colorsys.rgb_to_hsv(*channels)[0]
    return _HUES[round(hue * len(_HUES)) % len(_HUES)] if max(channels) - min(channels) > 0.07 else None


def unstressed(text: str) -> str:
    return _STRESS.sub("", text)


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))
