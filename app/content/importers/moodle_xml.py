"""Reads Moodle XML: `question` elements, whose answers carry a percentage of the mark."""

from xml.etree.ElementTree import Element

from app.content.importers import markup, xml_stream
from app.content.importers.bank import Bank
from app.content.importers.result import SkippedItem, other_type, several_answers
from app.engine.messages import Message

_MARKUPS = {"html": "html", "markdown": "markdown", "plain_text": "plain"}


def read(text: str, bank: Bank) -> None:
    chunks = xml_stream.in_chunks(text)
    for line, question in xml_stream.elements(chunks, {"question"}, xml_stream.element_quota()):
        if question.get("type") != "category":
            with bank.item(line):
                _add(question, bank)


def _add(question: Element, bank: Bank) -> None:
    if (kind := question.get("type", "unknown")) != "multichoice":
        raise other_type(kind)
    choices = question.findall("answer")
    shares = [_share(choice) for choice in choices]
    right = [index for index, share in enumerate(shares) if share >= 100]
    takes_several = (question.findtext("single") or "").strip().lower() in ("false", "0")
    if (takes_several or not right) and sum(share > 0 for share in shares) > 1:
        raise several_answers()
    stem = question.find("questiontext")
    style = "" if stem is None else _MARKUPS.get(stem.get("format", ""), "")
    text = markup.question_text(xml_stream.inner_markup(question.find("questiontext/text")), style, bank)
    options = [
        markup.option_text(
            xml_stream.inner_markup(choice.find("text")), _MARKUPS.get(choice.get("format", ""), ""), bank
        )
        for choice in choices
    ]
    bank.add(text, options, right)


def _share(choice: Element) -> float:
    try:
        return float(choice.get("fraction", "0").replace(",", ".").strip("% ") or 0)
    except ValueError:
        raise SkippedItem(
            "malformed", Message("An answer's fraction is no number; write 100 or 0.", reason="fraction_not_a_number")
        ) from None
