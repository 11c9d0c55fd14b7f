"""Formulas become LaTeX between `\\(` and `\\)`, from MathML, from Word's equations and from between single `$`."""

import html
import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from app.content.importers.xml_stream import local_name

_BETWEEN_DOLLARS = re.compile(r"`[^`]*+`|\$\$[^$]*+\$\$|(?<![\\\w])\$(?!\s)([^$\n]++)(?<!\s)\$(?!\w)")
_LATEX_SIGN = re.compile(r"\\[A-Za-z]{2}|\^|_\{|\w ?[=<>] ?-?\w")
_DISPLAYED = re.compile(r"\\\[((?:[^\\]|\\[^\[\]])*+)\\\]")
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")
_FRACTION = re.compile(r"\\frac\{(\d+)\}\{(\d+)\}")
_NAMED_ENTITY = re.compile(r"&(?!lt;|gt;|amp;|quot;)\w{2,31};")
_ANNOTATION = re.compile(r"<annotation\b[^<>]*+>[^<]*+</annotation>")
_WORD_FORMS = {
    "f": r"\frac{{{num}}}{{{den}}}",
    "sSup": "{{{e}}}^{{{sup}}}",
    "sSub": "{{{e}}}_{{{sub}}}",
    "sSubSup": "{{{e}}}_{{{sub}}}^{{{sup}}}",
    "sPre": "{{}}_{{{sub}}}^{{{sup}}}{e}",
    "rad": r"\sqrt[{deg}]{{{e}}}",
    "func": r"\mathrm{{{fName}}}\,{e}",
    "limLow": r"\underset{{{lim}}}{{{e}}}",
    "bar": r"\overline{{{e}}}",
    "nary": "{sign}_{{{sub}}}^{{{sup}}}{e}",
}
_WORD_GROUPS = ("oMathPara", "oMath", "e", "num", "den", "sup", "sub", "deg", "fName", "lim", "box")
_WORD_ACCENTS = {"\u20d7": "vec", "\u0302": "hat", "\u0305": "overline", "\u0307": "dot", "\u0303": "tilde"}
_ESCAPES = str.maketrans({sign: f"\\{sign}" for sign in "{}%#&$_"})


def has_dollar_formulas(texts: Sequence[str]) -> bool:
    """Is there plainly a formula between single dollar signs? `$5 and $6` is money, and `$a` a variable."""
    found = (each.group(1) or "" for text in texts if "$" in text for each in _BETWEEN_DOLLARS.finditer(text))
    return any(map(_LATEX_SIGN.search, found))


def with_our_delimiters(texts: Sequence[str]) -> list[str]:
    """Rewrite `$x^2$` and `\\[x^2\\]` in the texts of one question."""
    if has_dollar_formulas(texts):
        texts = [_BETWEEN_DOLLARS.sub(lambda at: rf"\({at[1]}\)" if at[1] else at[0], text) for text in texts]
    return [_DISPLAYED.sub(lambda at: f"$${at[1]}$$" if _LATEX_SIGN.search(at[1]) else at[0], text) for text in texts]


def from_mathml(source: str) -> str | None:
    from mathml_to_latex.converter import MathMLToLaTeX  # a hundred modules, which few files need

    source = _NAMED_ENTITY.sub(lambda entity: html.unescape(entity.group()), _ANNOTATION.sub("", source))
    try:
        return _delimited(MathMLToLaTeX().convert(source))
    except Exception:  # The library has no base class for its errors.
        return None


def from_word(equation: Element) -> str | None:
    """Convert the constructs of school mathematics. No maintained library does so on every Python that we support."""
    try:
        return _delimited(_word_latex(equation).replace(r"\sqrt[]", r"\sqrt"))
    except (KeyError, RecursionError):
        return None


def _delimited(latex: str) -> str | None:
    """Put LaTeX between its delimiters. A bare number or fraction needs none."""
    latex = latex.strip()
    if fraction := _FRACTION.fullmatch(latex):
        return "/".join(fraction.groups())
    return latex or None if not latex or _NUMBER.fullmatch(latex) else rf"\({latex}\)"


def _setting(element: Element, name: str, default: str) -> str:
    found = element.find(f"{{*}}{local_name(element)}Pr/{{*}}{name}")
    return default if found is None else next(iter(found.attrib.values()), "")


def _word_latex(element: Element) -> str:
    name = local_name(element)
    if name == "r":
        return "".join(text.text or "" for text in element.findall("{*}t")).translate(_ESCAPES)
    children = [child for child in element if not local_name(child).endswith(("Pr", "Start", "End", "Err"))]
    parts = [_word_latex(child) for child in children]
    if name in _WORD_GROUPS:
        return "".join(parts)
    if name == "d":
        opening, closing = (_setting(element, *each).translate(_ESCAPES) for each in (("begChr", "("), ("endChr", ")")))
        return rf"\left{opening or '.'}{_setting(element, 'sepChr', '|').join(parts)}\right{closing or '.'}"
    if name == "acc":
        accent = _WORD_ACCENTS[_setting(element, "chr", "\u0302")]
        return rf"\{accent}{{{''.join(parts)}}}"
    named = dict(zip(map(local_name, children), parts, strict=True))
    if _setting(element, "type", "") == "noBar":
        return r"{{{num} \atop {den}}}".format(**named)
    return _WORD_FORMS[name].format(**{"deg": "", "sub": "", "sup": "", "sign": _setting(element, "chr", "∫")} | named)
