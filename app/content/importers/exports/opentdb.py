"""Reads Open Trivia DB's JSON: `results`, each with a question, its right answer and the wrong ones."""

import base64
import json
import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote

from app.content.importers.answers import truth
from app.content.importers.bank import Bank, Extras
from app.content.importers.lexicon import key
from app.content.importers.limits import MAX_CELLS, too_many
from app.content.importers.markup import unescape
from app.content.importers.result import SkippedItem, UnusableFile
from app.engine.messages import Message

_START = re.compile(r'\s*+(?:\{\s*+["}]|\[\s*+[\[{"\]])')
_LIST = re.compile(r'\A\s*+\[|"results"\s*+:\s*+\[')
_BETWEEN = re.compile(r"[\s,]*+")
_BASE64_TYPES = ("bXVsdGlwbGU=", "Ym9vbGVhbg==")
_OTHER_JSON = Message(
    'This JSON is not in Open Trivia DB\'s form; it needs "results", each with "question", '
    '"correct_answer" and "incorrect_answers".',
    reason="json_not_opentdb",
)
# Numbers stay as they were written: 1.50 is an option's text.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)


def is_json(text: str) -> bool:
    return bool(_START.match(text))


def read(text: str, bank: Bank) -> None:
    if sum(map(text.count, ",[{")) > MAX_CELLS:
        raise too_many(MAX_CELLS, Message("JSON values", reason="counted_json_values"))
    bank.markup_quota.spend(text.count("&"))
    if '"question"' not in text:
        raise UnusableFile(_OTHER_JSON)
    try:
        for line, entry in _entries(text):
            with bank.item(line):
                _add(entry, bank)
    except json.JSONDecodeError as error:
        raise UnusableFile(
            Message(
                "The JSON is broken on line {line} ({cause}); correct it or download it again.",
                reason="json_broken",
                line=error.lineno,
                cause=error.msg,
            )
        ) from None
    except RecursionError:
        raise UnusableFile(_OTHER_JSON) from None


def _entries(text: str) -> Iterator[tuple[int, object]]:
    """The entries of every list of results, since the service gives 50 at a time and people join them."""
    if not _LIST.search(text):
        raise UnusableFile(_OTHER_JSON)
    line, counted, position = 1, 0, 0
    while found := _LIST.search(text, position):
        position = found.end()
        while (gap := _BETWEEN.match(text, position)) and not text.startswith("]", gap.end()):
            line += text.count("\n", counted, gap.end())
            counted = gap.end()
            entry, position = _DECODER.raw_decode(text, counted)
            page = entry.get("results") if isinstance(entry, dict) else None
            for each in page if isinstance(page, list) else [entry]:
                yield line, each


def _add(entry: object, bank: Bank) -> None:
    match entry:
        case {"question": text, "correct_answer": right, "incorrect_answers": list(wrong), **rest}:
            values = [text, right, *wrong]
            kind = rest.get("type") or "multiple"
        case _:
            raise SkippedItem(
                "malformed",
                Message(
                    'Give this entry a "question", a "correct_answer" and a list of "incorrect_answers".',
                    reason="opentdb_entry_incomplete",
                ),
            )
    if isinstance(right, list):
        raise SkippedItem(
            "several_answers",
            Message('The "correct_answer" is a list; give one right option.', reason="opentdb_answer_is_list"),
        )
    if not all(value is None or isinstance(value, str | bool) for value in values):
        raise SkippedItem(
            "malformed",
            Message("The question or an option is not text; put it in double quotes.", reason="opentdb_not_text"),
        )
    decode = _decoder(str(kind), str(text))
    stem, answer, *others = (json.dumps(value) if isinstance(value, bool) else decode(value or "") for value in values)
    extras = Extras(tags=[decode(category)] if isinstance(category := rest.get("category"), str) else [])
    if key(decode(str(kind))) == "boolean" and (is_true := truth(answer)) is not None:
        bank.add_statement(stem, is_true, extras)
    else:
        bank.add_unordered(stem, answer, others, extras)


def _decoder(kind: str, text: str) -> Callable[[str], str]:
    """Return the decoder for an entry's text. The service offers three encodings, and the file names none."""
    if kind in _BASE64_TYPES:
        return _from_base64
    return unquote if "%20" in text and " " not in text else unescape


def _from_base64(text: str) -> str:
    try:
        return base64.b64decode(text, validate=True).decode()
    except ValueError:
        raise SkippedItem(
            "malformed",
            Message("This entry is only partly in Base64; download the file again.", reason="opentdb_partly_base64"),
        ) from None
