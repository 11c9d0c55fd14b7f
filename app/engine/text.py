"""Users' text: normalised and trimmed on the way in, and never interpreted."""

import re
import unicodedata
from collections.abc import Callable
from typing import Annotated

from pydantic import AfterValidator, StringConstraints

MAX_LINE = 200
MAX_PROSE = 2000

# Controls other than tab and line ends, lone surrogates and the two non-characters that XML refuses.
_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
# Zero-width and direction marks would let two equal-looking words differ. Joiners stay, for emoji.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")


def clean(text: str) -> str:
    """Normalise and trim, keeping line breaks. Raises ValueError for what cannot be stored as text."""
    if found := _UNSTORABLE.search(text):
        raise ValueError(f"must not hold the control character U+{ord(found.group()):04X}")
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).strip()


def clean_line(text: str) -> str:
    """As `clean`, on one line and not blank."""
    line = " ".join(clean(text).split())
    if not line:
        raise ValueError("must not be blank")
    return line


def fold(text: str) -> str:
    """The form in which two names or words count as identical, whatever their case."""
    return unicodedata.normalize("NFKC", text).casefold().replace("ş", "ș").replace("ţ", "ț")


def cleaned(cleaner: Callable[[str], str], limit: int) -> AfterValidator:
    """Normalising makes some text longer, and what is stored must pass the same limit when it is read back."""

    def validate(text: str) -> str:
        if len(text := cleaner(text)) > limit:
            raise ValueError(f"must be {limit} characters or fewer once normalised")
        return text

    return AfterValidator(validate)


Name = Annotated[str, StringConstraints(min_length=1, max_length=80), cleaned(clean_line, 80)]
Word = Annotated[str, StringConstraints(min_length=1, max_length=60), cleaned(clean_line, 60)]
Line = Annotated[str, StringConstraints(min_length=1, max_length=MAX_LINE), cleaned(clean_line, MAX_LINE)]
Prose = Annotated[str, StringConstraints(max_length=MAX_PROSE), cleaned(clean, MAX_PROSE)]
Id = Annotated[str, StringConstraints(min_length=1, max_length=64, pattern=r"^[A-Za-z0-9_.:-]+$")]
