"""Reads sums of money, so that "£1", "1 pound" and "a quid" are one word, and "10 euro" is another."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from operator import attrgetter
from typing import NamedTuple

from app.judge.notes.tokens import Token, TokenType, plain
from app.judge.words.letters import bare

_SYMBOLS = "[$£€¥₹¢]"
_FIGURE = r"\d{1,6}(?:[.,]\d\d?)?"
_HUNDREDTHS = {"£": "p", "€": "¢", "$": "¢", "lei": "bani"}
_WORD = re.compile(r"([\d.]+) (\S+)")
_SMALLEST_BANKNOTE = 5


class Amount(NamedTuple):
    figure: str
    unit: str

    @classmethod
    def of(cls, word: str) -> "Amount | None":
        """Return the amount that a token's text stands for, if it does."""
        return cls(*found.groups()) if (found := _WORD.fullmatch(word)) else None

    @property
    def objects(self) -> tuple[str, ...]:
        """The keys of the built-in objects that can be worth this much."""
        if self.unit in _HUNDREDTHS.values():
            return ("coin",)
        return ("banknote",) if float(self.figure) >= _SMALLEST_BANKNOTE else ("coin", "banknote")


class Amounts:
    """One language's words for money, from the table `[money]` of its `notes.toml`."""

    def __init__(self, table: Mapping[str, Mapping[str, str]], links: Sequence[str]) -> None:
        self._units, self._figures, self._nicknames = (
            {word: meaning for meaning, words in table.get(name, {}).items() for word in plain(words).split()}
            for name in ("units", "figures", "nicknames")
        )
        units, figures, nicknames, link = (
            "|".join(map(re.escape, words)) or "(?!)" for words in (self._units, self._figures, self._nicknames, links)
        )
        self._pattern = re.compile(
            rf"""(?<![\w{_SYMBOLS[1:]})(?:
                  (?P<symbol>{_SYMBOLS})\ ?(?P<digits>{_FIGURE})
                | (?P<figure>{_FIGURE}|(?:{figures})(?=[ -]\w\w))[ -]?(?:(?:{link})\ )?(?P<unit>{_SYMBOLS}|{units})
                | (?P<nickname>{nicknames})
            )(?!\w)""",
            re.VERBOSE,
        )

    def join(self, tokens: list[Token], text: str) -> list[Token]:
        """Replace the tokens of each amount with one word, such as "50 p". It is spelt as its unit was written."""
        letters = bare(text.replace("İ", "i").lower())  # one letter for one, so that places in it hold for the text
        amounts = [
            Token(TokenType.WORD, self._word(found), found["unit"] or "", *found.span())
            for found in self._pattern.finditer(letters)
        ]
        if not amounts:
            return tokens
        within = {place + 1 for each in amounts for place in range(each.start, each.end)}
        return sorted(amounts + [each for each in tokens if each.end not in within], key=attrgetter("end"))

    def contradict(self, words: Sequence[str], amounts: Sequence[Amount]) -> bool:
        """Do the words state a sum, a currency or a banknote's figure that is none of these amounts'?"""
        stated = {Amount.of(word) or self._units.get(word) for word in words} - {None}
        stated.update(word for word in words[1:] if word.isdecimal() and int(word) >= _SMALLEST_BANKNOTE)
        return not stated <= {part for each in amounts for part in (each, *each)}

    def words_for(self, amount: Amount) -> list[str]:
        """Return the single words that are part of saying an amount: "5", "five", "pounds"."""
        return [amount.figure, *(word for word, meaning in (self._figures | self._units).items() if meaning in amount)]

    def _word(self, found: re.Match[str]) -> str:
        if found["nickname"]:
            return self._nicknames[found["nickname"]]
        written, unit = found["digits"] or found["figure"], found["symbol"] or found["unit"]
        figure, unit = Decimal(self._figures.get(written, written).replace(",", ".")), self._units.get(unit, unit)
        if figure < 1 and unit in _HUNDREDTHS:
            figure, unit = figure * 100, _HUNDREDTHS[unit]
        return f"{figure.normalize():f} {unit}"
