"""Reads QTI 1.2, as Canvas exports it: one XML file, or a zip of them."""

import html
from collections import defaultdict
from collections.abc import Iterable, Iterator
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from app.content.importers import answers, markup, xml_stream
from app.content.importers.archive import Archive
from app.content.importers.bank import Bank, Extras
from app.content.importers.pictures import Files, no_files
from app.content.importers.result import SkippedItem, other_type, several_answers
from app.engine.messages import Message

ROOT = "questestinterop"
_TYPE_FIELDS = ("question_type", "cc_profile")
_CHOICE_TYPES = ("multiple_choice_question", "cc.multiple_choice.v0p1", "true_false_question", "cc.true_false.v0p1")
_OTHER_RESPONSES = ("response_str", "response_num", "response_xy", "response_grp")
_MEDIA = ("mataudio", "matvideo", "matapplet", "matapplication")
_WANTED = frozenset({"item", "sourcebank_ref"})


def read(text: str, bank: Bank) -> None:
    _read(xml_stream.elements(xml_stream.in_chunks(text), _WANTED, xml_stream.element_quota()), bank, no_files, set())


def members(archive: Archive) -> list[str]:
    def starts_as_qti(name: str) -> bool:
        start = next(archive.chunks(name), b"")[:2000].replace(b"\0", b"")
        return ROOT.encode() in start

    names = (name for name in archive.members if name.endswith((".xml", ".qti", ".dat")))
    return sorted(name for name in names if not name.startswith("__macosx/") and starts_as_qti(name))


def read_archive(archive: Archive, names: list[str], bank: Bank) -> None:
    paths = {name.removeprefix("web_resources/"): name for name in archive.members}

    def attached(address: str) -> bytes | None:
        path = unquote(address.partition("?")[0]).rpartition("$/")[2].lower().removeprefix("../")
        name = paths.get(path.removeprefix("web_resources/"))
        return archive.read(name) if name else None

    earlier: set[int] = set()
    for name in names:
        bank.part = name.rpartition("/")[2] if len(names) > 1 else ""
        earlier |= _read(archive.elements(name, _WANTED), bank, attached, earlier)


def _read(items: Iterable[tuple[int, Element]], bank: Bank, files: Files, earlier: set[int]) -> set[int]:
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
                _add(item, bank, files)
    return met


def _add(item: Element, bank: Bank, files: Files) -> None:
    fields = item.iter("qtimetadatafield")
    kinds = [each.findtext("fieldentry", "").strip() for each in fields if _is_type(each)]
    if other := next((kind for kind in kinds if kind not in _CHOICE_TYPES), None):
        raise other_type(other.removesuffix("_question").replace("_", " "))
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
    stem = markup.render("<br>".join(_materials(presentation)), "html", bank, files)
    options = [markup.option_text(markup.render(" ".join(_materials(each)), "html", bank), bank) for each in labels]
    extras = Extras(
        media=stem.media,
        explanation=_feedback(item, [labels[at].get("ident", "") for at in right], bank),
        keep_order=any(each.get("shuffle", "").lower() == "no" for each in item.iter("render_choice")),
    )
    # Canvas writes True and False in English, whatever the course's language.
    if "true_false" in "".join(kinds) and len(right) == 1 and (is_true := answers.truth(options[right[0]])) is not None:
        bank.add_statement(stem.text, is_true, extras)
    else:
        bank.add(stem.text, options, right, extras)


def _is_type(field: Element) -> bool:
    return field.findtext("fieldlabel", "").strip() in _TYPE_FIELDS


def _feedback(item: Element, right: list[str], bank: Bank) -> str:
    """The feedback for everyone, or else that for a right answer."""
    given = {each.get("ident", ""): each for each in item.iter("itemfeedback")}
    wanted = ["general_fb", "correct_fb", *(f"{ident}_fb" for ident in right)]
    sources = ("<br>".join(_materials(given[name])) for name in wanted if name in given)
    return markup.feedback_text(next(sources, ""), "html", bank)


def _materials(parent: Element) -> Iterator[str]:
    """The content under an element as HTML, without that of the options inside it."""
    for child in parent:
        if child.tag in ("mattext", "matemtext", "mat_formattedtext"):
            source = xml_stream.inner_markup(child)
            is_html = "html" in child.get("texttype", child.get("type", "")).lower() or len(child) > 0
            yield source if is_html else html.escape(source.strip()).replace("\n", "<br>")
        elif child.tag == "matimage":
            inline = "data:image/any;base64," + "".join((child.text or "").split())
            yield f'<img src="{html.escape(child.get("uri", inline))}">'
        elif child.tag in _MEDIA:
            yield "<audio>"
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
