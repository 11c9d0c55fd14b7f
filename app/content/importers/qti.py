"""Reads QTI 1.2, as Canvas exports it: one XML file, or a zip of them."""

import html
from collections import defaultdict
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from app.content.importers import markup, xml_stream
from app.content.importers.archive import Archive
from app.content.importers.bank import Bank
from app.content.importers.result import SkippedItem, other_type, several_answers
from app.engine.messages import Message

ROOT = "questestinterop"
_TYPE_FIELDS = ("question_type", "cc_profile")
_CHOICE_TYPES = ("multiple_choice_question", "cc.multiple_choice.v0p1")
_OTHER_RESPONSES = ("response_str", "response_num", "response_xy", "response_grp")
_MEDIA = ("matimage", "mataudio", "matvideo", "matapplet", "matapplication")
_WANTED = frozenset({"item", "sourcebank_ref"})


def read(text: str, bank: Bank) -> None:
    _read(xml_stream.elements(xml_stream.in_chunks(text), _WANTED, xml_stream.element_quota()), bank, set())


def members(archive: Archive) -> list[str]:
    def starts_as_qti(name: str) -> bool:
        start = next(archive.chunks(name), b"")[:2000].replace(b"\0", b"")
        return ROOT.encode() in start

    names = (name for name in archive.members if name.endswith((".xml", ".qti", ".dat")))
    return sorted(name for name in names if not name.startswith("__macosx/") and starts_as_qti(name))


def read_archive(archive: Archive, names: list[str], bank: Bank) -> None:
    earlier: set[int] = set()
    for name in names:
        bank.part = name.rpartition("/")[2] if len(names) > 1 else ""
        earlier |= _read(archive.elements(name, _WANTED), bank, earlier)


def _read(items: Iterable[tuple[int, Element]], bank: Bank, earlier: set[int]) -> set[int]:
    """Read one file's items, and return their hashes.

    A course export holds each quiz twice, so items met in `earlier` files are passed over.
    """
    met = set()
    for line, item in items:
        if item.tag != "item":
            bank.warn(
                Message(
                    "The quiz draws on a question bank; its questions count only if they were exported too.",
                    reason="quiz_uses_bank",
                )
            )
            continue
        mark = hash((item.get("ident"), *xml_stream.all_text(item.find("presentation")).split()))
        met.add(mark)
        if mark not in earlier:
            with bank.item(line):
                _add(item, bank)
    return met


def _add(item: Element, bank: Bank) -> None:
    for entry in item.iter("qtimetadatafield"):
        kind = (entry.findtext("fieldentry") or "").strip()
        if (entry.findtext("fieldlabel") or "").strip() in _TYPE_FIELDS and kind not in _CHOICE_TYPES:
            raise other_type(kind.removesuffix("_question").replace("_", " "))
    presentation = item.find("presentation")
    responses = list(item.iter("response_lid"))
    if presentation is None or not responses or any(each.tag in _OTHER_RESPONSES for each in item.iter()):
        raise other_type("written answer")
    if len(responses) > 1:
        raise other_type("matching")
    if responses[0].get("rcardinality", "Single").lower() != "single":
        raise other_type("multiple answers")
    labels = list(responses[0].iter("response_label"))
    scores = _scores(item)
    best = max(scores.values(), default=0)
    right = [index for index, label in enumerate(labels) if scores.get(label.get("ident", "").strip()) == best > 0]
    text = markup.question_text("<br>".join(_materials(presentation)), "html", bank)
    options = [markup.option_text(" ".join(_materials(label)), "html", bank) for label in labels]
    bank.add(text, options, right)


def _materials(parent: Element) -> Iterator[str]:
    """The content under an element as HTML, without that of the options inside it."""
    for child in parent:
        if child.tag in ("mattext", "matemtext", "mat_formattedtext"):
            source = xml_stream.inner_markup(child)
            is_html = "html" in child.get("texttype", child.get("type", "")).lower() or len(child) > 0
            yield source if is_html else html.escape(source.strip()).replace("\n", "<br>")
        elif child.tag in _MEDIA:
            yield "<img>"
        elif child.tag not in ("response_label", "altmaterial"):
            yield from _materials(child)


def _scores(item: Element) -> dict[str, float]:
    """What choosing each option scores. Conditions that only show feedback set nothing."""
    scores: defaultdict[str, float] = defaultdict(float)
    for condition in item.iter("respcondition"):
        test = condition.find("conditionvar")
        for setting in condition.findall("setvar"):
            if test is None or "incorrect" in setting.get("varname", "").lower():
                continue
            amount, action = _amount(setting), setting.get("action", "Set").lower()
            chosen = list(_chosen(test))
            if len(chosen) > 1 and amount > 0 and action in ("set", "add") and test.find("and") is not None:
                raise several_answers()
            for ident in chosen:
                if action == "set":
                    scores[ident] = amount
                elif action in ("add", "subtract"):
                    scores[ident] += amount if action == "add" else -amount
    return scores


def _amount(setting: Element) -> float:
    written = (setting.text or "").strip()
    try:
        return 100 if written == "SCORE.max" else float(written.replace(",", "."))
    except ValueError:
        raise SkippedItem(
            "malformed", Message("An option's score is no number; export the quiz again.", reason="score_not_a_number")
        ) from None


def _chosen(test: Element) -> Iterator[str]:
    for child in test:
        if child.tag == "varequal":
            yield (child.text or "").strip()
        elif child.tag != "not":
            yield from _chosen(child)
