"""Turns a Word document into styled lines, as its reader sees them: with list numbers, and without hidden text.

python-docx opens the file and finds its parts. It does not count lists, so that is done here. A line's number is its
paragraph's.
"""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from app.content.importers import formulas, pictures
from app.content.importers.archive import DAMAGED, Archive
from app.content.importers.limits import MAX_CELL, MAX_LINES, MAX_WORD_ELEMENTS, Quota
from app.content.importers.markup import super_or_subscript
from app.content.importers.pictures import Media, Picture
from app.content.importers.result import UnusableFile
from app.content.importers.sheets.rows import MAX_COLUMNS, Row, Table
from app.content.importers.styled import Span, Styled, colour_name, join
from app.content.importers.text.lines import Line
from app.content.importers.xml_stream import local_name
from app.engine.messages import Message

Element = Any
"""An element of lxml, which has no types."""
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_VALUE = f"{_W}val"
_TEXTS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_WRAPPERS = ("hyperlink", "ins", "moveTo", "smartTag", "sdt", "sdtContent", "fldSimple", "customXml", "bdo", "dir")
_SYMBOLS = {"F0FC": "✓", "F0FE": "☑", "F0FB": "✗", "F0FD": "☒", "F078": "☒", "F0A8": "☐", "F06F": "☐", "F0E0": "→"}
_ROMAN = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"]


def is_word(archive: Archive) -> bool:
    return any(re.fullmatch(r"word/document\d*\.xml", name) for name in archive.members)


class Document:
    """A document's lines, and its tables again as tables."""

    def __init__(self, archive: Archive) -> None:
        import docx  # only where a file is read: the server and the client would start slower for it

        _refuse_oversized(archive)
        try:
            document = docx.Document(io.BytesIO(archive.data))
            body = document.element.body
            children = list(body)
        except MemoryError:
            raise
        except Exception:  # python-docx lets through whatever zipfile, lxml or its own lookups raise.
            raise UnusableFile(DAMAGED) from None
        self._related = {name: link.target_part for name, link in document.part.rels.items() if not link.is_external}
        roots = [getattr(part, "element", None) for part in self._related.values()]
        self._styles = {each.get(f"{_W}styleId"): each for each in _children(roots, "style")}
        self._lists = _Lists(roots)
        self._inherited = cache(self._style_chain)
        self._quota = Quota(MAX_LINES, Message("lines", reason="counted_lines"))
        self._number, self._is_after_gap = 0, False
        self.tables: list[Table] = []
        self._extents: dict[int, range] = {}
        self._lines = list(self._blocks(children))

    def lines_outside(self, tables: list[Table]) -> list[Line]:
        inside = {number for table in tables for number in self._extents[id(table)]}
        return [line for line in self._lines if line.number not in inside]

    def plain_text(self) -> str:
        """The text, with a `#` before each heading. Each paragraph is on the line of its number."""
        texts = [""] * self._number
        for line in self._lines:
            texts[line.number - 1] += "\n" * bool(texts[line.number - 1]) + "# " * line.is_heading + line.text
        return "\n".join(texts)

    def _blocks(self, elements: Any) -> Iterator[Line]:
        for element in elements:
            if local_name(element) == "p":
                yield from self._paragraph(element)
            elif local_name(element) == "tbl":
                yield from self._table(element)
            elif local_name(element) in _WRAPPERS:
                yield from self._blocks(element)

    def _table(self, element: Element) -> Iterator[Line]:
        """Give a row as one line with tabs, or a paragraph at a time where a cell has several."""
        table, start = Table([]), self._number + 1
        self.tables.append(table)
        for row in element.iterfind(f"{_W}tr"):
            first = self._number + 1
            cells = [list(self._blocks(cell)) for cell in row.iterfind(f"{_W}tc")]
            contents = [join((line.content for line in cell), "\n") for cell in cells[:MAX_COLUMNS]]
            if any(each.text for each in contents):
                styles = {at: tuple(each.whole_styles()) for at, each in enumerate(contents)}
                table.rows.append(Row(first, [each.text for each in contents], styles=styles))
                table.media[first] = [media for each in contents for media in each.media]
            if any(len(cell) > 1 for cell in cells):
                yield from (line for cell in cells for line in cell)
            elif any(cells):
                yield Line(first, join(contents, "\t").cut(0, MAX_CELL))
        self._extents[id(table)] = range(start, self._number + 1)

    def _paragraph(self, element: Element) -> Iterator[Line]:
        self._quota.spend()
        self._number += 1
        own = element.find(f"{_W}pPr")
        style = _value(own, "pStyle")
        properties = [own, *(each.find(f"{_W}pPr") for each in self._inherited(style))]
        label = self._lists.label(properties, style)
        content = join(self._runs(element, style))
        if shade := _shade(own):
            content = replace(content, spans=(*content.spans, Span(0, len(content.text), shade)))
        if not content.text.strip() and not content.media:
            self._is_after_gap = True
            return
        content = join([Styled(label), content])
        is_heading = any(_value(each, "outlineLvl") not in (None, "9") for each in properties) or style == "Title"
        media = content.media
        for found in re.finditer(r"[^\n]*\S[^\n]*+|\A\s*+\Z", content.text[: 10 * MAX_CELL]):
            self._quota.spend()
            line = replace(content.cut(found.start(), min(found.end(), found.start() + MAX_CELL)), media=media)
            yield Line(self._number, line, self._is_after_gap, is_heading)
            self._is_after_gap, media = False, ()

    def _runs(self, parent: Element, style: str | None) -> Iterator[Styled]:
        for element in parent:
            if local_name(element) == "r":
                yield self._run(element, style)
            elif local_name(element) in ("oMath", "oMathPara"):
                latex = formulas.from_word(element)
                yield Styled(latex or "", media=() if latex else (pictures.UNREADABLE_FORMULA,))
            elif local_name(element) in _WRAPPERS:
                yield from self._runs(element, style)

    def _run(self, run: Element, paragraph_style: str | None) -> Styled:
        own = run.find(f"{_W}rPr")
        styles = (*self._inherited(_value(own, "rStyle")), *self._inherited(paragraph_style))
        # The nearest setting wins: the run's own, then its style's, then its paragraph's.
        layers = [each for each in (own, *(style.find(f"{_W}rPr") for style in styles)) if each is not None]
        settings = {local_name(each): each.get(_VALUE, "on") for layer in reversed(layers) for each in layer}
        on = {name for name, value in settings.items() if value not in ("0", "false", "none", "off", "auto")}
        if "vanish" in on:
            return Styled("")
        text = "".join(map(_text, run)).replace("\xa0", " ")
        if settings.get("vertAlign") in ("superscript", "subscript"):
            text = super_or_subscript(text, settings["vertAlign"][:3])
        shown = [name for tag, name in (("b", "bold"), ("i", "italic"), ("u", "underline")) if tag in on]
        shown += [f"{settings['highlight']} fill"] if "highlight" in on and settings["highlight"] != "white" else []
        shown += filter(None, (colour_name(settings.get("color", "")), _shade(own)))
        media = tuple(each for child in run for each in self._media(child))
        return Styled(text, tuple(Span(0, len(text), name) for name in shown), media)

    def _media(self, element: Element) -> Iterator[Media]:
        if local_name(element) == "object":
            yield pictures.UNREADABLE_FORMULA  # an equation of the old editor, or another program's object
        elif local_name(element) in ("drawing", "pict", "AlternateContent"):
            alt = next((each.get("descr", "") for each in element.iter("{*}docPr")), "")
            for image in element.iter("{*}blip", "{*}imagedata"):
                part = self._related.get(image.get(f"{_R}embed") or image.get(f"{_R}id"))
                yield Picture(part.blob, alt) if part else pictures.ELSEWHERE
            if next(element.iter("{*}chart", "{*}relIds", "{*}wgp", "{*}wpc"), None) is not None:
                yield pictures.SOUND_OR_VIDEO

    def _style_chain(self, name: str | None) -> tuple[Element, ...]:
        """A style and those that it is based on, the nearest first."""
        chain: list[Element] = []
        while name is not None and name in self._styles and len(chain) < 10:
            chain.append(self._styles[name])
            name = _value(chain[-1], "basedOn")
        return tuple(chain)


class _Lists:
    """Counts Word's automatic numbering. Lists that share a definition share their count, until one restarts it."""

    def __init__(self, roots: list[Element]) -> None:
        self._lists = {each.get(f"{_W}numId"): each for each in _children(roots, "num")}
        self._definitions = {each.get(f"{_W}abstractNumId"): each for each in _children(roots, "abstractNum")}
        self._counts: defaultdict[str | None, dict[int, int]] = defaultdict(dict)
        self._restarted: set[tuple[str | None, int]] = set()

    def label(self, properties: list[Element], style: str | None) -> str:
        """Count a paragraph, and return the label that Word shows before it."""
        numbering = [each.find(f"{_W}numPr") for each in properties if each is not None]
        name = next(filter(None, (_value(each, "numId") for each in numbering)), None)
        if name is None or name not in self._lists:
            return ""
        shared = _value(self._lists[name], "abstractNumId")
        overrides = {_level(each): each for each in self._lists[name].iterfind(f"{_W}lvlOverride")}
        defined = [*_children([self._definitions.get(shared)], "lvl"), *_children([*overrides.values()], "lvl")]
        levels = {_level(each): each for each in defined}
        by_style = (str(at) for at, each in levels.items() if style and _value(each, "pStyle") == style)
        depth = _integer(next(filter(None, (*(_value(each, "ilvl") for each in numbering), *by_style)), "0"))
        counts = self._counts[shared]
        restart = _value(overrides.get(depth), "startOverride")
        if restart is not None and (name, depth) not in self._restarted:
            counts[depth] = _integer(restart) - 1
            self._restarted.add((name, depth))
        counts[depth] = counts.get(depth, _integer(_value(levels.get(depth), "start") or "1") - 1) + 1
        for deeper in [each for each in counts if each > depth]:
            del counts[deeper]
        if _value(levels.get(depth), "numFmt") == "bullet":
            return "✓ " if _value(levels[depth], "lvlText") in ("\uf0fc", "✓", "✔") else "• "

        def numeral(found: re.Match[str]) -> str:
            at = int(found[1]) - 1
            return _numeral(counts.get(at, 1), _value(levels.get(at), "numFmt") or "")

        label = re.sub(r"%([1-9])", numeral, (_value(levels.get(depth), "lvlText") or "")[:40])
        return f"{label}. " if label[-1:].isalnum() else f"{label} "


def _numeral(count: int, form: str) -> str:
    text = str(count)
    if form.endswith("Letter"):
        text = chr(ord("a") + (count - 1) % 26) * min((count + 25) // 26, 3)
    elif form.endswith("Roman") and 0 < count <= len(_ROMAN):
        text = _ROMAN[count - 1]
    return text.upper() if form.startswith("upper") else text


def _refuse_oversized(archive: Archive) -> None:
    """Count the tags first, since python-docx holds them all in memory."""
    quota = Quota(MAX_WORD_ELEMENTS, Message("XML elements", reason="counted_xml_elements"))
    for name in archive.members:
        for chunk in archive.chunks(name):
            if chunk and name.endswith((".xml", ".rels")):
                quota.spend(chunk.count(b"<") - chunk.count(b"</"))


def _children(parents: list[Element], tag: str) -> Iterator[Element]:
    return (child for parent in parents if parent is not None for child in parent.iterfind(_W + tag))


def _value(parent: Element, tag: str) -> str | None:
    child = None if parent is None else parent.find(_W + tag)
    return None if child is None else str(child.get(_VALUE, ""))


def _integer(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 6 else 0


def _level(element: Element) -> int:
    return _integer(element.get(f"{_W}ilvl", ""))


def _text(element: Element) -> str:
    if local_name(element) == "sym":
        return _SYMBOLS.get(element.get(f"{_W}char", "").upper(), "\ufffd")
    return element.text or "" if local_name(element) == "t" else _TEXTS.get(local_name(element), "")


def _shade(properties: Element) -> str | None:
    shading = None if properties is None else properties.find(f"{_W}shd")
    colour = None if shading is None else colour_name(shading.get(f"{_W}fill", ""))
    return colour and f"{colour} fill"
