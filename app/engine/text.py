"""Validate users' text. It is normalised and trimmed on the way in, and never interpreted."""

import re
import unicodedata
from collections.abc import Callable
from typing import Annotated

from pydantic import AfterValidator, StringConstraints, ValidationInfo

from app.engine.messages import Message

MAX_LINE = 200
MAX_PROSE = 2000
NEW = "new"  # the validation context of text that is coming in, as against text that is read back

# Controls other than tab and line ends, lone surrogates and the two non-characters that XML refuses.
_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
# Zero-width and direction marks would let two equal-looking words differ. Joiners stay, for emoji.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
# Characters that take up room and draw nothing: the Hangul fillers, the blank Braille cell and their like.
_FILLERS = r"\u115f\u1160\u2800\u3164\uffa0\ufffc\U00016fe4\U0001d159"
# Joiners, variation selectors and tags, which can change how an emoji or some scripts' letters are drawn.
_SHAPERS = r"\u180b-\u180f\u200c\u200d\ufe00-\ufe0f\U000e0020-\U000e007f\U000e0100-\U000e01ef"
# The rest of Unicode's Default_Ignorable_Code_Point, and the format controls that it leaves out.
_IGNORABLES = (
    r"\u00ad\u034f\u061c\u17b4\u17b5\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufeff\ufff0-\ufffb"
    r"\U00013430-\U0001343f\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    r"\U000e0000-\U000e001f\U000e0080-\U000e00ff\U000e01f0-\U000e0fff"
)
_FILLER = re.compile(f"[{_FILLERS}]")
_IGNORABLE = re.compile(f"[{_IGNORABLES}]")
_NO_GLYPH = re.compile(rf"[\s{_FILLERS}{_SHAPERS}{_IGNORABLES}]")
# Shapers do nothing at the start of a word, or after Latin, Greek or Cyrillic. Keycaps, (c) and (r) are emoji.
_IDLE_SHAPERS = re.compile(rf"(?<![^\x00-\xa8\xaa-\xad\xaf-\u052f\u1e00-\u1fff])(?!\ufe0f\u20e3)[{_SHAPERS}]+")


def clean(text: str) -> str:
    """Normalise and trim, keeping line breaks. Raises ValueError for what cannot be stored as text."""
    if found := _UNSTORABLE.search(text):
        character = f"U+{ord(found.group()):04X}"
        raise ValueError(
            Message("must not hold the control character {character}", reason="control_character", character=character)
        )
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).strip()


def refuse_blank(text: str) -> str:
    """Raise ValueError for text that shows nothing. A combining mark needs something to stand on."""
    if all(unicodedata.category(each).startswith("M") for each in _NO_GLYPH.sub("", text)):
        raise ValueError(Message("must not be blank", reason="blank"))
    return text


def clean_line(text: str) -> str:
    """Clean text as `clean` does, put it on one line, and refuse it if it is blank."""
    return refuse_blank(_one_line(text))


def clean_name(text: str) -> str:
    """Clean a name as `clean_line` does, and drop invisible characters, which could disguise a name that is taken."""
    spaced = " ".join(_FILLER.sub(" ", _IGNORABLE.sub("", clean(text))).split())
    return clean_line(_IDLE_SHAPERS.sub("", spaced))


def _clean_draft(text: str) -> str:
    """Clean text as `clean` does, but keep a last line break, after which its writer will go on."""
    kept = clean(text)
    return f"{kept}\n" if kept and text.rstrip(" \t").endswith(("\n", "\r")) and len(kept) < MAX_PROSE else kept


def _one_line(text: str) -> str:
    """Put text on one line. Stored text is validated again when it is read, so what 1.0 stored must always pass."""
    line = " ".join(clean(text).split())
    if not line:
        raise ValueError(Message("must not be blank", reason="blank"))
    return line


def printable(text: str, filler: str = " ") -> str:
    """Replace whatever is not printable, so that another's text cannot break a line or redraw a terminal."""
    return "".join(each if each.isprintable() else filler for each in text)


def fold(text: str) -> str:
    """Return the form in which two names or words count as identical, whatever their case."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", text).casefold().replace("ş", "ș").replace("ţ", "ț")


def fold_name(name: str) -> str:
    """Fold a name, and drop invisible characters. Stored packs and logs depend on `fold` as it is."""
    return fold(" ".join(filter(None, (_NO_GLYPH.sub("", word) for word in _FILLER.sub(" ", name).split()))))


def _shown_if_new(text: str, info: ValidationInfo) -> str:
    return refuse_blank(text) if info.context == NEW else text


def cleaned(cleaner: Callable[[str], str], limit: int) -> AfterValidator:
    """Make a validator that cleans text and then checks its length, since normalising makes some text longer."""

    def validate(text: str) -> str:
        if len(text := cleaner(text)) > limit:
            raise ValueError(
                Message(
                    "must be {max_length} characters or fewer once normalised",
                    reason="too_long_once_normalised",
                    max_length=limit,
                )
            )
        return text

    return AfterValidator(validate)


# A person's name.
Name = Annotated[str, StringConstraints(min_length=1, max_length=80), cleaned(clean_name, 80)]
# A word or a line in a move or a pack. One that only looks blank is refused under the context `NEW` alone.
Word = Annotated[
    str, StringConstraints(min_length=1, max_length=60), cleaned(_one_line, 60), AfterValidator(_shown_if_new)
]
Line = Annotated[
    str,
    StringConstraints(min_length=1, max_length=MAX_LINE),
    cleaned(_one_line, MAX_LINE),
    AfterValidator(_shown_if_new),
]
# A line for any other request: a title, a label or a note.
Title = Annotated[Line, AfterValidator(refuse_blank)]
# Several lines, which may be empty.
Prose = Annotated[str, StringConstraints(max_length=MAX_PROSE), cleaned(clean, MAX_PROSE)]
DraftProse = Annotated[str, StringConstraints(max_length=MAX_PROSE), cleaned(_clean_draft, MAX_PROSE)]
Id = Annotated[str, StringConstraints(min_length=1, max_length=64, pattern=r"^[A-Za-z0-9_.:-]+$")]
