"""Text as the judge reads it: without accents, and cut into words."""

import re
import unicodedata

from app.engine.text import fold

# One letter for one, so that an index into a word holds for its bare form too.
_BARE = {code: unicodedata.normalize("NFD", chr(code))[0] for code in (*range(0xC0, 0x250), *range(0x1E00, 0x1F00))}
# Apostrophes as phones type them, and the marks that only choose how an emoji is drawn.
_PLAIN = str.maketrans("’‘`ʼ‐–—", "''''---", "\ufe0e\ufe0f" + "".join(map(chr, range(0x1F3FB, 0x1F400))))
_AROUND = "\"'.,;:!?¡¿()[]«»“”„*"
# A mark that touches a digit may be a sign or a decimal point, so it stays.
_BETWEEN = re.compile(r"\s+|(?<=[^\W\d])[-_'./]+(?=[^\W\d])")
_LETTERS = re.compile(r"[^\W\d_]+")


def bare(word: str) -> str:
    return word if word.isascii() else word.translate(_BARE)


def split_words(text: str) -> tuple[str, ...]:
    """The folded words of a text, without the punctuation around them. Pure punctuation is kept."""
    folded = fold(text)
    if folded.isalpha():
        return (folded,)
    return tuple(part.strip(_AROUND) or part for part in _BETWEEN.split(folded.translate(_PLAIN)) if part)


def letter_runs(text: str) -> list[str]:
    """The folded runs of letters in a text, whatever stands between them."""
    return _LETTERS.findall(fold(text).translate(_PLAIN))
