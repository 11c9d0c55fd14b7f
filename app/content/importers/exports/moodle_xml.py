"""Reads Moodle XML: `question` elements, whose answers carry a percentage of the mark."""

import re
from functools import partial
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from app.content.importers import answers, markup, xml_stream
from app.content.importers.bank import Bank, Extras
from app.content.importers.pictures import ELSEWHERE, Picture, from_base64
from app.content.importers.result import SkippedItem, other_type, several_answers
from app.content.importers.styled import Styled
from app.engine.messages import Message

_MARKUPS = {"html": "html", "markdown": "markdown", "plain_text": "plain"}
_MOODLES_OWN = re.compile(r"\$\w+\$|top|(?:Default for|Por defecto en|Default per|Implicit pentru) .*")


def read(text: str, bank: Bank) -> None:
    chunks = xml_stream.in_chunks(text)
    category: list[str] = []
    for line, question in xml_stream.elements(chunks, {"question"}, xml_stream.element_quota()):
        if question.get("type") == "category":
            category = category_tags(question.findtext("category/text", ""))
        else:
            with bank.item(line):
                _add(question, category, bank)


def category_tags(path: str) -> list[str]:
    """The names in a path such as `$course$/top/Rivers`, without those that Moodle gives."""
    names = (name.strip().replace("//", "/") for name in re.split(r"(?<!/)/(?!/)", path[:1000]))
    return [name for name in names if not _MOODLES_OWN.fullmatch(name)]


def _add(question: Element, category: list[str], bank: Bank) -> None:
    if (kind := question.get("type", "unknown")) not in ("multichoice", "truefalse"):
        raise other_type(kind)
    choices = question.findall("answer")
    shares = [_share(choice) for choice in choices]
    right = [index for index, share in enumerate(shares) if share >= 100]
    if (_is_off(question, "single") or not right) and sum(share > 0 for share in shares) > 1:
        raise several_answers()
    stem = _content(question.find("questiontext"), bank)
    if question.findtext("image", "").strip():  # as Moodle 1.9 attached a picture
        data = from_base64(question.findtext("image_base64", ""))
        stem = Styled(stem.text, media=(*stem.media, Picture(data) if data else ELSEWHERE))
    options = [markup.option_text(_content(choice, bank), bank) for choice in choices]
    feedback = [question.find("generalfeedback"), *(choices[at].find("feedback") for at in right)]
    extras = Extras(
        media=stem.media,
        explanation=next(filter(None, (markup.feedback_text(*_source(each), bank) for each in feedback)), ""),
        tags=[*category, *(tag.text or "" for tag in question.iterfind("tags/tag/text"))],
        keep_order=_is_off(question, "shuffleanswers"),
    )
    if kind == "truefalse" and len(right) == 1 and (is_true := answers.truth(options[right[0]])) is not None:
        bank.add_statement(stem.text, is_true, extras)
    else:
        bank.add(stem.text, options, right, extras)


def _is_off(question: Element, setting: str) -> bool:
    return question.findtext(setting, "").strip().lower() in ("false", "0")


def _source(element: Element | None) -> tuple[str, str]:
    """An element's text and the name of its markup."""
    if element is None:
        return "", ""
    return xml_stream.inner_markup(element.find("text")), _MARKUPS.get(element.get("format", ""), "")


def _content(element: Element | None, bank: Bank) -> Styled:
    return Styled("") if element is None else markup.render(*_source(element), bank, partial(_attached, element))


def _attached(element: Element, address: str) -> bytes | None:
    path = unquote(address.partition("?")[0]).removeprefix("@@PLUGINFILE@@")
    files = (file for file in element.iterfind("file") if file.get("path", "/") + file.get("name", "") == path)
    return next((from_base64(file.text or "") for file in files), None)


def _share(choice: Element) -> float:
    try:
        return float(choice.get("fraction", "0").replace(",", ".").strip("% ") or 0)
    except ValueError:
        raise SkippedItem(
            "malformed", Message("An answer's fraction is no number; write 100 or 0.", reason="fraction_not_a_number")
        ) from None
