"""The small words of one language, read from its `notes.toml`."""

import re
import tomllib
from collections.abc import Container, Iterator
from enum import Enum, auto
from functools import lru_cache
from itertools import groupby
from pathlib import Path

from app.judge.notes.amounts import Amounts
from app.judge.notes.tokens import Token, TokenType, plain, tokenise

_DATA = Path(__file__).parent.parent / "data"
_SHORTEST_STEM = 3
_CACHED_SOUNDS = 1024


class Role(Enum):
    CONTENT = auto()
    ARTICLE = auto()
    NUMBER = auto()
    JOINER = auto()
    LINK = auto()
    WITH = auto()
    NEGATION = auto()
    PLACEHOLDER = auto()
    FILLER = auto()
    PAUSE = auto()
    STOP = auto()


# Where lists overlap once accents are dropped, the later wins.
_LISTS = {
    "fillers": Role.FILLER,
    "another": Role.FILLER,
    "placeholders": Role.PLACEHOLDER,
    "negations": Role.NEGATION,
    "with": Role.WITH,
    "links": Role.LINK,
    "joiners": Role.JOINER,
    "articles": Role.ARTICLE,
}
_TYPE_ROLES = {TokenType.NUMBER: Role.NUMBER, TokenType.PAUSE: Role.PAUSE, TokenType.STOP: Role.STOP}


def _read(language: str, name: str) -> str:
    file = _DATA / language / name
    return file.read_text(encoding="utf-8-sig") if file.exists() else ""


def _read_emoji(language: str) -> dict[str, list[str]]:
    """Return the names of what each emoji shows."""
    names: dict[str, list[str]] = {}
    for line in _read(language, "emoji.txt").splitlines():
        for group in line.partition("#")[0].split(","):
            pictures, _, name = group.strip().partition(" ")
            for picture in pictures:
                names.setdefault(picture, []).append(name)
    return names


class Grammar:
    def __init__(self, language: str) -> None:
        table = tomllib.loads(_read(language, "notes.toml"))

        def listed(name: str) -> list[str]:
            return plain(table.get(name, "")).split()

        self.head_first: bool = table.get("head", "first") == "first"
        self.another = frozenset(listed("another"))
        self.partitives = frozenset(listed("partitives"))
        self.portions = frozenset(listed("portions"))
        self.modifiers = frozenset(listed("modifiers"))
        self.both = frozenset(listed("both"))
        self.all = frozenset(listed("all"))
        self.plural_verbs = frozenset(listed("plural_verbs"))
        self.negations = tuple(listed("negations"))
        self.parts = frozenset(listed("parts"))
        self.counts = {
            word: count
            for count, words in enumerate(listed("numbers"), start=2)
            for word in (*words.split("|"), str(count))
        }
        self._roles = {word: role for name, role in _LISTS.items() for word in listed(name)}
        self._roles.update(dict.fromkeys(self.counts, Role.NUMBER))
        # "è" is not "e", when someone takes the trouble to type the accent.
        self._accented = {
            word: role for name, role in _LISTS.items() for word in table.get(name, "").split() if not word.isascii()
        }
        self._accented.update(dict.fromkeys(table.get("not_small", "").split(), Role.CONTENT))
        self.verb_endings = tuple(listed("verb_endings"))
        self._plural_traits = tuple(listed("plural_traits"))
        self._descriptions = frozenset(listed("descriptions"))
        self._description_endings = tuple(listed("description_endings"))
        self._trait_endings = listed("trait_endings")
        self._sounds = [(re.compile(letters), sound) for letters, sound in table.get("sounds", {}).items()]
        self._endings = [
            (plain(ending), [plain(base) for base in bases]) for ending, bases in table.get("endings", {}).items()
        ]
        self._noises = re.compile(table.get("noises", ""))
        self.amounts = Amounts(table.get("money", {}), listed("links"))
        self.emoji = _read_emoji(language)
        self.sound = lru_cache(_CACHED_SOUNDS)(self._sound)

    def tokenise(self, text: str, most: int | None = None, numbered: Container[str] = ()) -> list[Token]:
        """Cut text into at most `most` tokens, of which an amount of money is one."""
        return self.amounts.join(tokenise(text, most, numbered), text)[:most]

    def role(self, token: Token) -> Role:
        if token.type is not TokenType.WORD:
            return _TYPE_ROLES[token.type]
        listed = self._accented.get(token.spelt) or self._roles.get(token.plain)
        return listed or (Role.FILLER if self._noises.fullmatch(token.plain) else Role.CONTENT)

    def is_description(self, word: str) -> bool:
        return word in self._descriptions

    def describes(self, word: str) -> bool:
        """Does an unknown word look like an adjective, rather than the name of something?"""
        return word in self._descriptions or (len(word) > 4 and word.endswith(self._description_endings))

    def is_plural_beside(self, trait: str, name: str) -> bool:
        """Is the adjective plural, and the name not? The first ending listed is the one that plural names have."""
        return trait.endswith(self._plural_traits) and name[-1:] not in (trait[-1], self._plural_traits[0][-1])

    def bases(self, word: str) -> Iterator[str]:
        """What the word may be a plural or a diminutive of."""
        for ending, bases in self._endings:
            if word.endswith(ending):
                stem = word[: -len(ending)]
                yield from (stem + base for base in bases if len(stem + base[1:]) >= _SHORTEST_STEM)

    def _sound(self, word: str) -> str:
        """Return a phonetic key, which a word shares with its spelling by ear: "aniyo" and "anillo"."""
        for letters, sound in self._sounds:
            if letters.search(word):
                word = letters.sub(sound, word)
        return "".join(letter for letter, _ in groupby(word))

    def trait_stem(self, word: str) -> str:
        """An adjective without the ending that agrees with its noun."""
        stems = [word.removesuffix(ending) for ending in self._trait_endings]
        return min((stem for stem in stems if len(stem) >= _SHORTEST_STEM), key=len, default=word)
