"""Turns plain text or Markdown into styled lines. Code, formulas and most HTML stay as they were typed."""

import re
from collections.abc import Iterator
from dataclasses import replace

from app.content.importers.decoding import filled_lines
from app.content.importers.lexicon import mentions, verbose
from app.content.importers.limits import MAX_CELL
from app.content.importers.markup import MARKDOWN_PICTURE, attributes
from app.content.importers.pictures import Media
from app.content.importers.report import Report
from app.content.importers.styled import Span, Styled, join
from app.content.importers.text.lines import Kind, Line

_EMPHASIS = verbose(r"""
    # Code and formulas match first, and have no group, so that their stars stay.
    `[^`]++` | \$\$[^$]++\$\$ | \$(?!\s)[^$]++(?<!\s)\$(?!\d) | \\\( (?:[^\\]|\\[^()])*+ \\\)
  | (?<![^\W_]|[*/]) \*\*(?!/)                                   # not in 2**3 or **/*.py
    (?P<bold> \*?[^\s*] (?: [^*] | \*(?!\*) | \*(?=\*\*) )*+ )
    (?<![^:.?)]\s) \*\*(?!\d)
  | (?<![^\s(¿¡]) \* (?P<italic> [\w¿¡][^*]*+ ) (?<!\s) \* (?![^\s.,;:?!)])
    # Underscores count around several words or a label, and so not in __init__.
  | ^ _ (?P<italic_line> [^\s_][^_]*? [ ] [^_]*+ ) _ $
  | (?<!\w) __ (?P<bold_words> [^\s_]++ [ ] [^_]++ | [^\W\d_]++: ) __ (?!\w)
""")
_IMAGE_TAG = re.compile(r"<img\s[^<>]*?\bsrc\s*+=[^<>]++>", re.IGNORECASE)
_PICTURE = re.compile(rf"`[^`]++`|{MARKDOWN_PICTURE.pattern}|(?P<tag>(?i:{_IMAGE_TAG.pattern}))")
_HEADING = re.compile(r"#{1,6}\s++(?!\S+$(?<=#))")
_RULE = re.compile(r"([-*_=─━—⸻])(?: ?\1){2,}+|⸻")
_MARGIN = re.compile(r"(?:>\s++|>$|&(?:nb|em|en)sp;\s*+)++(?:\[!\w++\][-+]?\s*+)?")
_TAGGED_OPTION = re.compile(r"^(\W{0,3})<(?:b|strong|mark|u)>(\(?[A-Ha-h][.)][^<>]*+)</\w++>")
_ESCAPED_LABEL = re.compile(r"^(\W{0,3}\w{1,3})\\([.)])")
_LINE_END = re.compile(r"(?<=\S)<br ?/?>$")
_SUMMARY = re.compile(r"<summary\b[^<>]*+>(.*?)</summary>")
_FOLDING_TAGS = re.compile(r"</?(?:details|summary|p|b|strong|em|i|blockquote|br)\b[^<>]*+>")
_COMMENT = re.compile(r"^ *+<!--(?:[^<-]++|-(?!->)|<(?!!--))*+-->[^\S\n]*+$", re.MULTILINE)


def read_lines(text: str, report: Report) -> Iterator[Line]:
    text = _COMMENT.sub(lambda found: "\n" * found.group().count("\n"), text)
    report.markup_quota.spend(text.count("*") // 2)
    previous, fences_left, fence_indent = 0, len(re.findall(r"^[^\S\n]*+```[^`\n]*+$", text, re.MULTILINE)), None
    is_folded = False
    for number, written in filled_lines(text):
        line = Line(number, Styled(written.strip()[:MAX_CELL]), after_gap=number > previous + 1)
        previous = number
        if is_fence := line.text.startswith("```") and line.text.count("```") == 1:
            fences_left -= 1
        if fence_indent is not None:
            code = written[:fence_indent].lstrip() + written[fence_indent:MAX_CELL]
            yield replace(line, content=Styled(code), kind=Kind.CODE)
            fence_indent = None if is_fence else fence_indent
        elif is_fence and fences_left > 0:
            yield replace(line, kind=Kind.CODE)
            fence_indent = len(written) - len(written.lstrip())
        else:
            is_folded |= line.text.startswith("<details")
            parts = _unfolded(line.text) if is_folded else [line.text]
            is_folded &= "</details>" not in line.text
            yield from filter(None, (_styled_line(line, part, report) for part in parts))


def _unfolded(text: str) -> list[str]:
    """Read a line of `<details>`, in which an answer is folded away. Its summary becomes an answer's label."""

    def label(summary: re.Match[str]) -> str:
        words = _FOLDING_TAGS.sub("", summary[1])
        if not mentions(words, "answer", "right", "key_heading"):
            return f"{words}\n"
        number = re.search(r"\d{1,4}", words)
        return f"Question {number.group()}\nAnswer:\n" if number else "Answer:\n"

    return _FOLDING_TAGS.sub("", _SUMMARY.sub(label, text)).split("\n")


def _styled_line(line: Line, text: str, report: Report) -> Line | None:
    text = text.strip()
    if _RULE.fullmatch(text):
        return replace(line, content=Styled(""), kind=Kind.RULE)
    if margin := _MARGIN.match(text):
        text = text[margin.end() :]
    text = _TAGGED_OPTION.sub(r"\1\2" if text.startswith("**") else r"\1**\2**", text)
    heading = _HEADING.match(text)
    text = _ESCAPED_LABEL.sub(r"\1\2", text[heading.end() if heading else 0 :])
    content = with_pictures(_LINE_END.sub("", text), report)
    return replace(line, content=content, is_heading=bool(heading)) if content.text or content.media else None


def with_pictures(text: str, report: Report) -> Styled:
    """Read emphasis and take out pictures. An `<img>` that is all of an option may be its text, and stays."""
    media: list[Media] = []

    def take(found: re.Match[str]) -> str:
        tag = attributes(found["tag"] or "")
        address = tag.get("src", found["address"])
        is_whole_option = found["tag"] and re.fullmatch(r"\W{0,3}\w\W{1,3}|- .{0,4}", text[: found.start()])
        if address is None or (is_whole_option and not address.startswith("inline-picture")):
            return found.group()
        media.append(report.inline_pictures.find(address, tag.get("alt") or found["alt"] or ""))
        return ""

    content = emphasised(_PICTURE.sub(take, text).strip() if "![" in text or "<" in text else text)
    return replace(content, media=tuple(media)) if media else content


def emphasised(text: str) -> Styled:
    """Turn `**bold**` and `*italics*` into styles. The stars of pointers, powers and patterns stay."""
    parts, position = [], 0
    for found in _EMPHASIS.finditer(text):
        if found.lastgroup:
            inner = emphasised(found[found.lastgroup])
            span = Span(0, len(inner.text), found.lastgroup.partition("_")[0])
            parts += [Styled(text[position : found.start()]), Styled(inner.text, (*inner.spans, span))]
            position = found.end()
    return join([*parts, Styled(text[position:])]) if parts else Styled(text)
