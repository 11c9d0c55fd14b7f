"""Cuts text into words, numbers and punctuation, and keeps where each stood."""

import re
import unicodedata
from collections.abc import Container
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from app.engine.text import fold


class TokenType(Enum):
    WORD = auto()
    NUMBER = auto()
    PAUSE = auto()
    """A comma or the like: what follows may belong to the same entry."""
    STOP = auto()
    """A line end, semicolon, bullet or list number."""


class Token(NamedTuple):
    type: TokenType
    plain: str
    spelt: str
    start: int
    end: int
    opens_aside: bool = False
    """It follows an opening bracket."""


_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f])"
_EMOJI = r"[\u231a-\u23ff\u2600-\u27bf\u2b00-\u2b55\U0001f0cf\U0001f300-\U0001faff]"
_TOKEN = re.compile(
    rf"""
      (?P<stop> [\n\r\v\f\x85\u2028\u2029;•·▪●◦‣*!?] | \.(?!\d) | \d{{1,2}}[.)](?!\d)
              | (?<![^\n])[ \t]{{0,8}}(?:[a-z][.)]|\d{{1,2}}\ ?[-:](?!{_LETTER}+ed\b)) )
    | (?P<pause> [,/\\|+&\t…，、)\]] | (?<!\S)[-–—]+ | [-–—](?!\S) )
    | (?P<skip> (?<={_LETTER})['’]s\b )
    | (?P<word> {_LETTER}+(?:['’]t\b)? | {_EMOJI} )
    | (?P<number> \d+ )
    """,
    re.VERBOSE,
)
_TOKEN_TYPES = {"stop": TokenType.STOP, "pause": TokenType.PAUSE, "word": TokenType.WORD, "number": TokenType.NUMBER}
_SHORTEST_BARE_LIST = 3
_LONGEST_TOKEN = 40
"""A longer word is known by its first letters, before folding and after: one letter may fold to 18."""
_ACCENTS = re.compile("[\u0300-\u036f'’]")


def plain(word: str) -> str:
    """Return a word without case or accents, which people in a hurry leave out."""
    return _without_accents(fold(word))


def is_emoji(word: str) -> bool:
    return bool(re.fullmatch(_EMOJI, word))


def _without_accents(folded: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFD", folded))


def end_of_tokens(text: str, most: int) -> int:
    """Where the token after the first `most` begins, or the end of the text."""
    if len(text) <= most:
        return len(text)
    return next((found.start() for found in islice(_TOKEN.finditer(text), most, None)), len(text))


def tokenise(text: str, most: int | None = None, numbered: Container[str] = ()) -> list[Token]:
    """Cut text into at most `most` tokens.

    After one of the `numbered` words, "12." is a number and a full stop, and no list number.
    """
    tokens: list[Token] = []
    for found in islice(_TOKEN.finditer(text), most):
        token_type = _TOKEN_TYPES.get(found.lastgroup or "")
        if token_type is None:
            continue
        written = found.group()[:_LONGEST_TOKEN]
        if token_type is TokenType.STOP and written[:-1].isdigit() and tokens and tokens[-1].plain in numbered:
            tokens.append(Token(TokenType.NUMBER, written[:-1], written[:-1], found.start(), found.end() - 1))
        if written.isascii() and "'" not in written:
            bare = spelt = written.lower()
        else:
            spelt = fold(written)[:_LONGEST_TOKEN]
            bare = _without_accents(spelt)
        if bare:
            tokens.append(Token(token_type, bare, spelt, *found.span(), text.endswith(("(", "["), 0, found.start())))
    return _with_list_numbers(tokens)


def _with_list_numbers(tokens: list[Token]) -> list[Token]:
    """Turn bare list numbers into stops. In "1 key 2 button 3 cork", the numbers count nothing."""
    numbers = [token.plain for token in tokens if token.type is TokenType.NUMBER]
    in_order = numbers == [str(place + 1) for place in range(len(numbers))]
    if len(numbers) < _SHORTEST_BARE_LIST or not in_order or tokens[0].type is not TokenType.NUMBER:
        return tokens
    return [token._replace(type=TokenType.STOP) if token.type is TokenType.NUMBER else token for token in tokens]
