"""Reads XML with expat one element at a time, with line numbers and in bounded memory.

defusedxml and lxml refuse a whole file over the HTML that people paste into questions: an undeclared `&nbsp;`, or
Word's `<o:p>`. Declarations that could expand are refused here, and nothing external is fetched.
"""

import html
from collections.abc import Collection, Iterable, Iterator
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from app.content.importers.limits import MAX_XML_ELEMENTS, MEGABYTE, Quota, too_many
from app.content.importers.result import FileTooLarge, UnusableFile
from app.engine.messages import Message

CHUNK = 128 * 1024
_MAX_DEPTH = 100
_MAX_ELEMENTS_IN_ONE = 20_000
_MAX_TAG_BYTES = 2 * MEGABYTE


def element_quota() -> Quota:
    return Quota(MAX_XML_ELEMENTS, Message("XML elements", reason="counted_xml_elements"))


def in_chunks(text: str) -> Iterator[str]:
    """Yield the text in pieces, with blank lines in place of its XML declaration.

    People leave blank lines above the declaration, which the standard forbids.
    """
    body = text.lstrip()
    if body.startswith("<?xml") and "?>" in body:
        end = text.index("?>") + 2
        yield "\n" * text.count("\n", 0, end)
    else:
        end = 0
    for start in range(end, len(text), CHUNK):
        yield text[start : start + CHUNK]


def elements(
    chunks: Iterable[str] | Iterable[bytes], wanted: Collection[str], quota: Quota
) -> Iterator[tuple[int, Element]]:
    """Each outermost element with a wanted name, and its line. Names lose their namespace prefixes."""
    stream = _ElementCollector(wanted, quota)
    fed = 0
    try:
        for chunk in chunks:
            stream.parser.Parse(chunk, False)
            fed += len(chunk)
            # Expat keeps an unfinished tag or comment, and reads it again with every chunk.
            if fed - stream.parser.CurrentByteIndex > _MAX_TAG_BYTES:
                raise FileTooLarge(
                    Message(
                        "The file holds an XML tag of several megabytes; export it again.", reason="xml_tag_too_large"
                    )
                )
            yield from stream.take()
        stream.parser.Parse(b"", True)
    except expat.ExpatError as error:
        raise UnusableFile(
            Message(
                "The XML is broken on line {line} ({cause}); correct it or export the file again.",
                reason="xml_broken",
                line=error.lineno,
                cause=expat.ErrorString(error.code),
            )
        ) from None
    except (LookupError, ValueError):
        raise UnusableFile(
            Message(
                "The XML declares an encoding that cannot be read; save it as UTF-8.", reason="xml_encoding_unreadable"
            )
        ) from None
    yield from stream.take()


def all_text(element: Element | None) -> str:
    return "" if element is None else "".join(element.itertext())


def inner_markup(element: Element | None) -> str:
    """An element's text. HTML that was written straight into it, unescaped, comes back as tags."""
    if element is None:
        return ""
    parts = [element.text or ""]
    for child in element:
        attributes = "".join(f' {name}="{html.escape(value)}"' for name, value in child.items())
        parts += [f"<{child.tag}{attributes}>", inner_markup(child), f"</{child.tag}>", child.tail or ""]
    return "".join(parts)


class _ElementCollector:
    def __init__(self, wanted: Collection[str], quota: Quota) -> None:
        self._wanted = wanted
        self._quota = quota
        self._finished: list[tuple[int, Element]] = []
        self._builder: TreeBuilder | None = None
        self._depth = self._first_depth = self._first_line = self._size = 0
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        # With a notional DTD, which is never fetched, `&nbsp;` reaches `_entity` and is no error.
        self.parser.UseForeignDTD(True)
        self.parser.SkippedEntityHandler = self._entity
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._text
        self.parser.EntityDeclHandler = self.parser.AttlistDeclHandler = _refuse_declaration

    def take(self) -> list[tuple[int, Element]]:
        finished, self._finished = self._finished, []
        return finished

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._quota.spend(1 + len(attributes) // 8)
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise FileTooLarge(
                Message(
                    "The XML is nested more than {limit} deep; export the file again.",
                    reason="xml_too_deep",
                    limit=_MAX_DEPTH,
                )
            )
        name = name.rpartition(":")[2]
        if self._builder is None:
            if name not in self._wanted:
                return
            self._builder = TreeBuilder()
            self._first_depth, self._first_line, self._size = self._depth, self.parser.CurrentLineNumber, 0
        self._size += 1 + len(attributes) // 4
        if self._size > _MAX_ELEMENTS_IN_ONE:
            raise too_many(
                _MAX_ELEMENTS_IN_ONE, Message("XML elements in one item", reason="counted_xml_elements_in_item")
            )
        self._builder.start(name, attributes)

    def _end(self, name: str) -> None:
        if self._builder is not None:
            element = self._builder.end(name.rpartition(":")[2])
            if self._depth == self._first_depth:
                self._finished.append((self._first_line, element))
                self._builder = None
        self._depth -= 1

    def _text(self, text: str) -> None:
        if self._builder is not None:
            self._builder.data(text)

    def _entity(self, name: str, _is_parameter: bool) -> None:
        self._quota.spend()
        self._text(html.unescape(f"&{name};"))


def _refuse_declaration(*_: object) -> NoReturn:
    raise FileTooLarge(
        Message(
            "The XML declares entities or defaults of its own, which can expand without limit; remove its "
            "DOCTYPE or export the file again.",
            reason="xml_has_entities",
        )
    )


def local_name(element: Element) -> str:
    """An element's tag without its namespace."""
    return str(element.tag).rpartition("}")[2]
