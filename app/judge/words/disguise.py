"""Finds a word in disguise: padded (horse1), backwards (esroh), in look-alikes (h0r53), or any mix of these."""

import re
import unicodedata
from functools import lru_cache

from app.engine.text import fold
from app.judge.words.comparison import Comparison
from app.judge.words.invention import Invention
from app.judge.words.letters import bare, letter_runs
from app.judge.words.lexicon import CACHE_SIZE
from app.judge.words.spelling import Spelling

# Digits, symbols, and Cyrillic and Greek letters that look like a Latin one, in either case.
_LOOK_ALIKES = {
    "a": "4@*аαд", "b": "86вьβъ", "c": "(<¢©сϲσ", "d": "ԁ", "e": "3€*еєэεξ", "g": "96ԍ", "h": "#нһη", "i": "1!|*lіιї",
    "j": "ј", "k": "кκ", "l": "1!|£iӏіι", "m": "мμ", "n": "пийηνπ", "o": "0*°оοσθ", "p": "рρ", "q": "9ԛ", "r": "®гя",
    "s": "5$§ѕ", "t": "7+тτ", "u": "*υμц", "v": "νѵ", "w": "шщԝω", "x": "×хχ", "y": "¥уүυγ", "z": "2ζ",
}  # fmt: skip
# Unicode's names give away its other styles of a letter: small capitals, squares, flags and strokes.
_STYLED_LETTER = re.compile(r"(?:LATIN|REGIONAL).* LETTER\b.*? ([A-Z])(?: WITH .*)?$")
# A shorter word is in too many others by chance, and a shorter number is just a number.
_SHORTEST_HIDDEN = 3
_SHORTEST_IN_DIGITS = 4
_MAX_LOOKUPS = 6
_PLAIN_TEXT = re.compile(r"[^\W\d_]{2,}(?:[-'’ ][^\W\d_]+)*|[^\W\d_][-'’][^\W\d_]{2,}")


@lru_cache(maxsize=CACHE_SIZE)
def _readings(character: str) -> frozenset[str]:
    """The letters that a folded character may stand for."""
    styled = _STYLED_LETTER.search(unicodedata.name(character, ""))
    plain = styled[1].lower() if styled else unicodedata.normalize("NFD", character)[0]
    return frozenset({character, plain, *(letter for letter, others in _LOOK_ALIKES.items() if plain in others)})


def _spells(text: str, word: str) -> bool:
    """Does the text hold the word's letters in a row? Each may be repeated, and anything but a letter may part them."""
    reached = {0}
    for character in text:
        letters = _readings(character)
        stays = reached if not character.isalpha() else {count for count in reached if word[count - 1] in letters}
        reached = {0, *stays, *(count + 1 for count in reached if word[count] in letters)}
        if len(word) in reached:
            return True
    return False


def _hides(text: str, word: str) -> bool:
    has_its_letters = frozenset().union(*map(_readings, text)).issuperset(word)
    return has_its_letters and (_spells(text, word) or _spells(text, word[::-1]))


def _is_telling(word: str, runs: list[str]) -> bool:
    """Is the word too long to turn up by chance in a clue with these letters?"""
    if not runs:
        return len(word) >= _SHORTEST_IN_DIGITS
    return len(word) >= min(_SHORTEST_HIDDEN, sum(map(len, runs)))


class Disguise:
    def __init__(self, spelling: Spelling, comparison: Comparison, invention: Invention) -> None:
        self._spelling = spelling
        self._comparison = comparison
        self._invention = invention

    def hides(self, clue: str, word: str) -> bool:
        """Is the clue the word in disguise? Real words that merely hold its letters are not: carpet, pop-art."""
        text, letters = fold(clue), bare("".join(letter_runs(word)))
        runs = letter_runs(text)
        if not _is_telling(letters, runs) or not _hides(text, letters):
            return False
        real = [run for run in runs[:_MAX_LOOKUPS] if self._is_another_word(run, fold(word))]
        if real == runs and _PLAIN_TEXT.fullmatch(text):
            return False
        for run in real:
            if _hides(run, letters):
                text = text.replace(run, "")
        return _hides(text, letters)

    def _is_another_word(self, run: str, word: str) -> bool:
        """Is it a real word, and no form of this one? The lists hold some rubbish, so a reversal must be well known."""
        is_real = self._spelling.is_word(run) if run == word[::-1] else self._invention.is_attested(run)
        return is_real and self._comparison.lemmas(run).isdisjoint(self._comparison.lemmas(word))
