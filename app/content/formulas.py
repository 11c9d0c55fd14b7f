"""Turn the LaTeX in a question's text into MathML, for the web client and the printed forms.

A formula stands between `\\(` and `\\)`, `\\[` and `\\]`, or two `$$`. A single `$` is money.
What cannot be read stays as it was written.
"""

import html
import re
from typing import Any
from xml.etree import ElementTree

from math_core import LatexError, LatexToMathML

Node = str | list[Any]
"""Text, or an element as `[tag, attributes, *children]`, which is JsonML."""

_FORMULA = re.compile(r"(\\\(.+?\\\)|\\\[.+?\\\]|\$\$.+?\$\$)", re.DOTALL)
_BARE_PERCENT = re.compile(r"(?<!\\)%")  # LaTeX would drop the rest of the line, which no teacher means
_HTML_ENTITY = re.compile(r"&(?!lt;|gt;|amp;|quot;)\w+;")  # such as `&ApplyFunction;`, which XML lacks
_MAX_DEPTH = 40
_DROPPED_ATTRIBUTES = ("id", "href")
# Commands that teachers' banks use, and the converter lacks.
_MACROS = {
    "mbox": r"\text{#1}",
    "degree": r"^{\circ}",
    "euro": r"\text{€}",
    "ohm": r"\Omega",
    "sen": r"\operatorname{sen}",
    "tg": r"\operatorname{tg}",
    "ctg": r"\operatorname{ctg}",
}
_converter = LatexToMathML(macros=_MACROS, allow_unreliable_rendering=True, fancy_error=False, max_expansions=50)


class _TooDeep(Exception):
    pass


def with_mathml(text: str) -> list[Node]:
    """Split text into its plain parts and its formulas. Every element is MathML, and none links or loads anything."""
    parts = enumerate(_FORMULA.split(text))
    return [_formula(part) if place % 2 else part for place, part in parts if part]


def _formula(written: str) -> Node:
    # It stays in its line, since teachers put `$$` within sentences, but is set as large as a displayed one.
    style = "" if written.startswith(r"\(") else r"\displaystyle "
    latex = _BARE_PERCENT.sub(r"\\%", written[2:-2].replace("\xa0", " "))
    try:
        mathml = _converter.convert_with_local_state(style + latex, displaystyle=False)
        xml = _HTML_ENTITY.sub(lambda entity: html.unescape(entity[0]), mathml)
        return _node(ElementTree.fromstring(xml), _MAX_DEPTH)
    except (LatexError, ElementTree.ParseError, _TooDeep):
        return written


def _node(element: ElementTree.Element, depth_left: int) -> list[Any]:
    if not depth_left:
        raise _TooDeep
    tag = element.tag if element.tag.startswith("m") else "mrow"
    attributes = {name: value for name, value in element.items() if name not in _DROPPED_ATTRIBUTES}
    children = (part for child in element for part in (_node(child, depth_left - 1), child.tail))
    return [tag, attributes, *filter(None, (element.text, *children))]
