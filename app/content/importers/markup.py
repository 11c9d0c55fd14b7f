"""Turns a fragment of HTML into the text that a pupil would see.

Tags are found by a pattern, because `html.parser` takes quadratic time on broken markup: on Python 3.11.7, 12 kB of
unclosed tags cost it seconds.
"""

import html
import re

from app.content.importers.limits import MAX_MARKUP_CHARACTERS
from app.content.importers.report import Report
from app.content.importers.result import SkippedItem, needs_media
from app.engine.messages import Message

_BLOCKS = re.compile("p|div|[bht]r|li|[uod]l|d[td]|table|caption|pre|blockquote|center|section|figure|h[1-6]")
_INLINE = re.compile(
    "[abiqsu]|abbr|big|body|cite|code|col|colgroup|del|em|font|html|ins|kbd|label|link|mark|meta|nolink|samp"
    "|small|source|span|strike|strong|su[bp]|tbody|t[dht]|tfoot|thead|track|var|wbr"
)
_MEDIA = frozenset({"img", "audio", "video", "iframe", "object", "embed", "svg", "math", "canvas", "picture"})
_TAG = re.compile(r"""<(/?)([A-Za-z][\w:]*+)((?:"[^"<]*+"|'[^'<]*+'|[^<>])*+)>""")
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1\s*+>|\Z)", re.DOTALL | re.IGNORECASE)
_SURELY_HTML = re.compile(r"</[a-z]\w{0,9}>|<br ?/?>(?=.)|<img\s[^<>]{0,200}src=", re.IGNORECASE | re.DOTALL)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|\w{2,31});")
_MEDIA_LINK = re.compile(r"\.(?:mp[34]|m4[av]|og[agv]|wav|webm|mov|jpe?g|png|gif|svg)\b|youtu\.?be|vimeo", re.I)
_MARKDOWN_PICTURE = re.compile(r"!\[[^\[\]\n]*+\]\(")
_EQUATION = re.compile(r'data-equation-content="([^"]*+)"')
_SPACES = re.compile(r"[ \t\r\n]+")
_SCRIPTS = {
    "sup": ("^", dict(zip("0123456789+-−()noa", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾ⁿºª", strict=True))),
    "sub": ("_", dict(zip("0123456789+-−()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₍₎", strict=True))),
}


def unescape(text: str) -> str:
    """Decode complete HTML entities only. `html.unescape` alone turns `a&notb` into `a¬b`."""
    return _ENTITY.sub(lambda entity: html.unescape(entity.group()), text)


def super_or_subscript(text: str, direction: str) -> str:
    """Write raised (`sup`) or lowered (`sub`) text in plain characters, so that 10² never becomes 102."""
    sign, forms = _SCRIPTS[direction]
    core = text.strip()
    if not core or core in ("st", "nd", "rd", "th", "er", "°", "º", "ª", "®"):
        return text
    if all(char in forms for char in core):
        return text.replace(core, "".join(forms[char] for char in core))
    return text.replace(core, sign + (core if len(core) == 1 else f"({core})"))


def question_text(source: str, markup: str, report: Report) -> str:
    text, has_media = _render(source, markup, report)
    if has_media:
        raise needs_media()
    return text


def option_text(source: str, markup: str, report: Report) -> str:
    text, has_media = _render(source, markup, report)
    if has_media and not text.strip():
        raise needs_media()
    if has_media:
        report.note(
            Message(
                "An option's picture or sound was dropped and its text kept; check that it is enough.",
                reason="option_media_dropped",
            )
        )
    return text


def _render(source: str, markup: str, report: Report) -> tuple[str, bool]:
    """Return the plain text, and whether the source has a picture, sound or video.

    `markup` is `html`, `markdown`, `plain`, or anything else for text that may or may not be HTML.
    """
    if len(source) > MAX_MARKUP_CHARACTERS:
        if "<img" in source:
            raise needs_media()
        raise SkippedItem(
            "too_long", Message("The question or an option is far too long; shorten it.", reason="markup_too_long")
        )
    report.markup_quota.spend(source.count("<") + source.count("&"))
    if markup == "plain":
        return source, False
    if markup == "markdown":
        return source, bool(_MARKDOWN_PICTURE.search(source))
    if markup == "html" or _SURELY_HTML.search(source):
        return _HtmlToText(report).read(source)
    return unescape(source), False


class _HtmlToText:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._pieces: list[str] = []
        self._has_media = False
        self._preformatted = False
        self._script_starts: list[int] = []
        self._item_number: int | None = None

    def read(self, source: str) -> tuple[str, bool]:
        source = _HIDDEN.sub("", source)
        position = 0
        for tag in _TAG.finditer(source):
            name = tag.group(2).lower()
            # `List<String>` is text. A name with a colon is a word processor's own tag.
            if name in _MEDIA or _BLOCKS.fullmatch(name) or _INLINE.fullmatch(name) or ":" in name:
                self._write(source[position : tag.start()])
                position = tag.end()
                if tag.group(1):
                    self._close(name)
                else:
                    self._open(name, tag.group(3))
        self._write(source[position:])
        lines = (line.rstrip() for line in "".join(self._pieces).split("\n"))
        return "\n".join(filter(None, lines)), self._has_media

    def _write(self, text: str) -> None:
        if not self._preformatted:
            text = _SPACES.sub(" ", text)
            if not self._pieces or self._pieces[-1].endswith((" ", "\n")):
                text = text.lstrip(" ")
        if text:
            self._pieces.append(unescape(text))

    def _open(self, name: str, attributes: str) -> None:
        if _BLOCKS.fullmatch(name):
            self._pieces.append("\n")
        if name == "img" and (equation := _EQUATION.search(attributes)):
            self._write(f"\\({equation.group(1)}\\)")
        elif name in _MEDIA or (name == "a" and _MEDIA_LINK.search(attributes)):
            self._has_media = True
        elif name in _SCRIPTS and len(self._script_starts) < 5:
            self._script_starts.append(len(self._pieces))
        elif name == "pre":
            self._preformatted = True
        elif name in ("ol", "ul"):
            self._item_number = 0 if name == "ol" else None
        elif name == "li" and self._item_number is not None:
            self._item_number += 1
            self._write(f"{self._item_number}. ")
        elif name in ("td", "th") and self._pieces and self._pieces[-1] != "\n":
            self._write(" | ")
        elif name in ("u", "s", "del", "strike") or "text-decoration" in attributes:
            self._report.note(
                Message(
                    "Underlining or striking out was dropped; check that the question does without.",
                    reason="underlining_dropped",
                )
            )

    def _close(self, name: str) -> None:
        if _BLOCKS.fullmatch(name):
            self._pieces.append("\n")
        if name == "pre":
            self._preformatted = False
        elif name in _SCRIPTS and self._script_starts:
            start = self._script_starts.pop()
            self._pieces[start:] = [super_or_subscript("".join(self._pieces[start:])[:3000], name)]
