"""Each language's `imports.toml`: the words that files use, and how its spreadsheets write."""

import re
import tomllib
import unicodedata
from functools import cache

import msgspec

from app.content.languages import DATA, DEFAULT_LANGUAGE
from app.engine.model import Record


class Locale(Record, frozen=True):
    """A language's old code pages, and how its spreadsheets write numbers and dates."""

    encodings: list[str]
    stand_ins: dict[str, str]
    decimal_mark: str
    short_date: str
    months: list[str]
    weekdays: list[str]


class Template(Record, frozen=True):
    sheet: str
    header: list[str]
    help_sheet: str
    help: list[str]


class Lexicon(Record, frozen=True):
    writing: Locale
    words: dict[str, list[str]]
    template: Template


@cache
def lexicons() -> dict[str, Lexicon]:
    return {
        path.parent.name: msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8")), Lexicon)
        for path in sorted(DATA.glob("*/imports.toml"))
    }


def lexicon(language: str) -> Lexicon:
    return lexicons().get(language) or lexicons()[DEFAULT_LANGUAGE]


def own_words(language: str, topic: str) -> list[str]:
    """A topic's words in one language alone, as they are written."""
    return lexicon(language).words.get(topic, [])


_ACCENTS = re.compile("[\u0300-\u036f\u00ad]")
_WORDS = re.compile(r"[^\W_]+")


def plain_words(text: str) -> list[str]:
    """The words of a text, without case, accents or punctuation."""
    return _WORDS.findall(_ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()))


def key(text: str) -> str:
    """The form in which `Correct answer`, `CORRECT_ANSWER` and `correctAnswer` are one."""
    return "".join(plain_words(text))


@cache
def phrases(topic: str) -> frozenset[str]:
    """A topic's plain words in every language, since a file's headings need not be in the pack's."""
    return frozenset(
        " ".join(plain_words(phrase)) for each in lexicons().values() for phrase in each.words.get(topic, ())
    )


@cache
def keys(topic: str) -> frozenset[str]:
    return frozenset(phrase.replace(" ", "") for phrase in phrases(topic))


class _FlatLetters(dict[int, str]):
    def __missing__(self, code: int) -> str:
        return unicodedata.normalize("NFD", chr(code))[0].lower()[0]


_FLAT = _FlatLetters({code: _FlatLetters()[code] for code in range(0x250)})


def flat(text: str) -> str:
    """The text in small letters without accents, at the same length, so that a match's places hold in the original."""
    return text.translate(_FLAT)


@cache
def any_of(*topics: str) -> str:
    """A pattern that matches any phrase of the topics in `flat` text, the longest first. It may be `verbose`."""
    every = sorted({phrase for topic in topics for phrase in phrases(topic)}, key=lambda each: (-len(each), each))
    return "(?:" + "|".join(re.escape(phrase).replace(r"\ ", r"[ /'’-]{1,3}") for phrase in every) + ")"


def verbose(pattern: str) -> re.Pattern[str]:
    """Compile a pattern that has spaces and comments for its reader. A space to be matched is written `[ ]`."""
    return re.compile(pattern, re.VERBOSE)


def mentions(text: str, *topics: str) -> bool:
    return bool(re.search(rf"\b{any_of(*topics)}\b", flat(text)))
