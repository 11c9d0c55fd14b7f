"""Turns a fragment of HTML into the text that a pupil would see.

Tags are found by a pattern, because `html.parser` takes quadratic time on broken markup: on Python 3.11.7, 12 kB of
unclosed tags cost it seconds.
"""

import html
import re
from functools import partial

from app.content.importers import formulas, pictures
from app.content.importers.limits import MAX_MARKUP_CHARACTERS
from app.content.importers.pictures import Files, Media, no_files
from app.content.importers.report import Report
from app.content.importers.result import SkippedItem
from app.content.importers.styled import STRESS_END, STRESS_START, Styled, unstressed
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
MARKDOWN_PICTURE = re.compile(r"!\[(?P<alt>[^\[\]\n]*+)\][(\[](?P<address>[^()\[\]\s]*+)[^()\[\]\n]*+[)\]]")
_ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"']++))""")
_MATHML = re.compile(r"<math\b(?:[^<]++|<(?!/?math\b))*+</math>")
_STRESS_TAGS = ("b", "strong", "i", "em", "u", "mark")
# Moodle's two ways of writing one text in several languages
_TRANSLATIONS = [
    re.compile(
        r"""<span(?=[^<>]*multilang)[^<>]*?\slang=["'](?P<language>[\w-]++)[^<>]*+>"""
        r"(?P<text>(?:[^<]++|<span\b[^<>]*+>[^<]*+</span>|<(?!/?span\b))*+)</span>\s*+"
    ),
    re.compile(r"\{mlang\s++(?P<language>[\w, -]++)\}(?P<text>(?:[^{]++|\{(?!mlang))*+)\{mlang\}\s*+"),
]
_SPACES = re.compile(r"[ \t\r\n]+")
_SCRIPTS = {
    "sup": ("^", dict(zip("0123456789+-−()noa", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾ⁿºª", strict=True))),
    "sub": ("_", dict(zip("0123456789+-−()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₍₎", strict=True))),
}


def unescape(text: str) -> str:
    """Decode complete HTML entities only. `html.unescape` alone turns `a&notb` into `a¬b`."""
    return _ENTITY.sub(lambda entity: html.unescape(entity.group()), text)


def without_tags(text: str) -> str:
    return unescape(_TAG.sub(" ", text)).replace("\xa0", " ").strip()


def super_or_subscript(text: str, direction: str) -> str:
    """Write raised (`sup`) or lowered (`sub`) text in plain characters, so that 10² never becomes 102."""
    sign, forms = _SCRIPTS[direction]
    core = text.strip()
    if not core or core in ("st", "nd", "rd", "th", "er", "°", "º", "ª", "®"):
        return text
    if all(char in forms for char in core):
        return text.replace(core, "".join(forms[char] for char in core))
    return text.replace(core, sign + (core if len(core) == 1 else f"({core})"))


def attributes(tag: str) -> dict[str, str]:
    return {name.lower(): unescape("".join(value)) for name, *value in _ATTRIBUTE.findall(tag)}


def render(source: str, markup: str, report: Report, files: Files = no_files) -> Styled:
    """Return the plain text of a source, with its pictures.

    `markup` is `html`, `markdown`, `plain`, or anything else for text that may or may not be HTML.
    """
    source = report.inline_pictures.lift(source)
    if len(source) > MAX_MARKUP_CHARACTERS:
        raise SkippedItem(
            "too_long", Message("The question or an option is far too long; shorten it.", reason="markup_too_long")
        )
    report.markup_quota.spend(source.count("<") + source.count("&"))
    source = _in_one_language(source, report.language)
    if markup == "plain":
        return Styled(source)
    if markup == "markdown":
        found = MARKDOWN_PICTURE.finditer(source)
        media = tuple(report.inline_pictures.find(each["address"], each["alt"], files) for each in found)
        return Styled(MARKDOWN_PICTURE.sub("", source), media=media)
    if markup == "html" or _SURELY_HTML.search(source):
        return _HtmlToText(report, files).read(source)
    return Styled(unescape(source))


def option_text(option: Styled, report: Report) -> str:
    """Return an option's text, which must do without its picture."""
    if pictures.UNREADABLE_FORMULA in option.media:
        raise SkippedItem("needs_media", pictures.UNREADABLE_FORMULA)
    if option.media and not option.text.strip():
        raise SkippedItem(
            "needs_media",
            Message(
                "An option is a picture or a sound. Put the pictures together in the question, each with a "
                "label, and make the labels the options.",
                reason="option_is_media",
            ),
        )
    if option.media:
        report.note(
            Message(
                "An option's picture or sound was dropped and its text kept; check that it is enough.",
                reason="option_media_dropped",
            )
        )
    return option.text


def feedback_text(source: str, markup: str, report: Report) -> str:
    """Return the text of feedback, without its pictures. No fault of it costs the question."""
    return render(report.inline_pictures.lift(source)[:MAX_MARKUP_CHARACTERS], markup, report).text.strip()


def _in_one_language(source: str, language: str) -> str:
    """Keep the pack's language of a text in several, or else the first."""
    for pattern in _TRANSLATIONS if "lang" in source else ():
        offered = [found["language"] for found in pattern.finditer(source)]
        own = [each for each in offered if language[:2] in re.findall(r"(?<![\w-])[a-z]{2}(?![a-z])", each)]
        kept = next(iter(own or ["other"] * ("other" in offered) or offered), "")
        source = pattern.sub(partial(_if_in, kept), source)
    return source


def _if_in(language: str, translation: re.Match[str]) -> str:
    return translation["text"] + " " if translation["language"] == language else ""


class _HtmlToText:
    def __init__(self, report: Report, files: Files) -> None:
        self._report = report
        self._files = files
        self._pieces: list[str] = []
        self._media: list[Media] = []
        self._preformatted = False
        self._script_starts: list[int] = []
        self._item_number: int | None = None

    def read(self, source: str) -> Styled:
        source = _MATHML.sub(self._formula, _HIDDEN.sub("", source))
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
        return Styled("\n".join(line for line in lines if unstressed(line).strip()), media=tuple(self._media))

    def _formula(self, mathml: re.Match[str]) -> str:
        latex = formulas.from_mathml(mathml.group())
        if latex is None:
            self._media.append(pictures.UNREADABLE_FORMULA)
        return html.escape(latex or "")

    def _image(self, tag: dict[str, str]) -> None:
        if equation := tag.get("data-equation-content"):
            self._pieces.append(f"\\({equation}\\)")
        else:
            self._media.append(self._report.inline_pictures.find(tag.get("src", ""), tag.get("alt", ""), self._files))

    def _write(self, text: str) -> None:
        if not self._preformatted:
            text = _SPACES.sub(" ", text)
            if not self._pieces or self._pieces[-1].endswith((" ", "\n")):
                text = text.lstrip(" ")
        if text:
            self._pieces.append(unescape(text))

    def _open(self, name: str, inside: str) -> None:
        if _BLOCKS.fullmatch(name):
            self._pieces.append("\n")
        if name == "img":
            self._image(attributes(inside))
        elif name in _MEDIA or (name == "a" and _MEDIA_LINK.search(inside)):
            self._media.append(pictures.SOUND_OR_VIDEO)
        elif name in _STRESS_TAGS:
            self._pieces.append(STRESS_START)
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
        elif name in ("s", "del", "strike") or "text-decoration" in inside:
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
        elif name in _STRESS_TAGS:
            self._pieces.append(STRESS_END)
        elif name in _SCRIPTS and self._script_starts:
            start = self._script_starts.pop()
            self._pieces[start:] = [super_or_subscript(unstressed("".join(self._pieces[start:]))[:3000], name)]
