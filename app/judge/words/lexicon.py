"""Which words a language has, and how common they are: simplemma's dictionary and wordfreq's list."""

import gzip
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from importlib.metadata import distribution
from pathlib import Path

from msgspec import Raw, msgpack
from simplemma.strategies.dictionaries import LOW_MEMORY_DICTIONARY_FACTORY

from app.engine.text import fold
from app.judge.words.letters import bare

CACHE_SIZE = 2048

# Frequencies are on the Zipf scale: 3 is once in a million words, and each step is ten times as often.
RAREST = 2.0
COMMON = 3.0


def _load_dictionary(language: str) -> Mapping[str, str]:
    try:
        return LOW_MEMORY_DICTIONARY_FACTORY.get_dictionary(language)
    except ValueError:
        return {}


def _frequency_bands(language: str) -> list[Raw]:
    """Give wordfreq's list as a band of words for each centibel, the most common first, and not yet decoded.

    Its own reader would cost 12 MB to import, and as much again in each language for rare words that are never used.
    """
    folder = Path(str(distribution("wordfreq").locate_file("wordfreq/data")))
    for size in ("large", "small"):
        if (path := folder / f"{size}_{language}.msgpack.gz").exists():
            _header, *bands = msgpack.decode(gzip.decompress(path.read_bytes()), type=list[Raw])
            return bands
    return []


def _load_frequencies(language: str) -> dict[str, float]:
    frequencies: dict[str, float] = {}
    for centibels, band in enumerate(_frequency_bands(language)):
        if (zipf := 9 - centibels / 100) < RAREST:
            break
        frequencies.update(dict.fromkeys(msgpack.decode(band), zipf))
    return frequencies


def shared_words(languages: Sequence[str]) -> set[str]:
    """Return the words that all these languages use, without accents. Most are names, brands and learned words."""
    lists = [set(map(bare, _load_frequencies(language))) for language in languages]
    return set.intersection(*lists) if lists else set()


class Lexicon:
    """Looks up folded words. `extra` words count as dictionary words, whatever the dictionary says."""

    def __init__(self, language: str, extra: Iterable[str] = ()) -> None:
        self._dictionary = _load_dictionary(language)
        self._frequencies = _load_frequencies(language)
        self._extra = frozenset(extra)
        for word in sorted(self._extra):
            self._frequencies.setdefault(word, RAREST)
        self._accented: dict[str, tuple[str, ...]] = {}
        for word in self._frequencies:
            if (plain := bare(word)) != word:
                self._accented[plain] = (*self._accented.get(plain, ()), word)
        self.lemma = lru_cache(maxsize=CACHE_SIZE * 2)(self._lemma)
        self.is_name = lru_cache(maxsize=CACHE_SIZE)(self._is_name)

    def _lemma(self, word: str) -> str | None:
        """The dictionary's one lemma for the word; None if it lacks the word."""
        if word.isalpha() and (lemma := self._dictionary.get(word)):
            return fold(lemma)
        return word if word in self._extra else None

    def _is_name(self, word: str) -> bool:
        return word.isalpha() and word.capitalize() in self._dictionary

    def has_entry(self, text: str) -> bool:
        """Is the text listed just as it is? Unlike `lemma`, this finds entries with hyphens."""
        return text in self._extra or self.in_dictionary(text)

    def in_dictionary(self, text: str) -> bool:
        return bool(text) and text in self._dictionary

    def frequency(self, word: str) -> float:
        """Return the word's Zipf frequency, or 0 if it is rarer than `RAREST`."""
        return self._frequencies.get(word, 0.0)

    def in_use(self, word: str) -> bool:
        """Is the word in both the frequency list and the dictionary? Together they rule out typos and curiosities."""
        return word in self._frequencies and self.lemma(word) is not None

    def with_accents(self, word: str) -> list[str]:
        """The words in use that differ from this one in accents alone, the most common first."""
        plain = bare(word)
        return [other for other in (*self._accented.get(plain, ()), plain) if self.in_use(other)]
