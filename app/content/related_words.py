"""Which words go together, beyond the deck: a table of associations in every language, and each language's vectors."""

from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from app.content.languages import DATA, read_rows, split_list
from app.engine.vocabulary import WordFacts, WordVectors

_END_OF_WORDS = b"\n\n"


class Idea(NamedTuple):
    """A line of the table: each language's words for one idea, and its associations in English."""

    words: dict[str, tuple[str, ...]]
    associations: tuple[str, ...]


@cache
def ideas() -> dict[str, Idea]:
    """Read the table. Each idea is named by its English word."""
    languages, *rows = read_rows(".", "associations.txt")
    return {
        words[0]: Idea(dict(zip(languages, map(split_list, words), strict=True)), split_list(associations))
        for *words, associations in rows
    }


def _said_in(language: str, english: str) -> tuple[str, ...]:
    if idea := ideas().get(english):
        return idea.words.get(language, ())
    return (english,) if language == "en" else ()


def wider_words(language: str) -> tuple[WordFacts, ...]:
    """Give the table in one language. A word with two meanings gets the associations of both."""
    found: dict[str, list[str]] = defaultdict(list)
    for idea in ideas().values():
        for word in idea.words.get(language, ()):
            found[word] += [clue for each in idea.associations for clue in _said_in(language, each) if clue != word]
    return tuple(WordFacts(word, associations=tuple(dict.fromkeys(clues))) for word, clues in found.items())


def _vectors_file(language: str) -> Path:
    return DATA / language / "vectors.bin"


def vectors(language: str) -> WordVectors:
    """Read a language's vectors: a word a line, a blank line, and then the rows of bits. A new language has none."""
    if not (file := _vectors_file(language)).exists():
        return WordVectors()
    words, _, bits = file.read_bytes().partition(_END_OF_WORDS)
    return WordVectors(tuple(words.decode().split("\n")), bits)


def write_vectors(language: str, made: WordVectors) -> None:
    _vectors_file(language).write_bytes("\n".join(made.words).encode() + _END_OF_WORDS + made.bits)
