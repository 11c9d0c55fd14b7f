"""A language's rules and word tables, read from `app/judge/data/<language>/`. Every file is optional."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import msgspec

from app.engine.text import fold
from app.judge.words.letters import bare, letter_runs

DATA = Path(__file__).parent.parent / "data"

Links = Mapping[str, tuple[str, ...]]


class _Rules(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The contents of `rules.toml`. docs/developing/judge.md explains each key."""

    articles: str = ""
    small_words: str = ""
    inflections: tuple[str, ...] = ()
    short_inflections: tuple[str, ...] = ()
    weak_inflections: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()
    long_stem_suffixes: tuple[str, ...] = ()
    stem_changes: tuple[tuple[str, str], ...] = ()
    impossible_joins: tuple[str, ...] = ()
    prefixes: str = ""
    compound_starts: str = ""
    free_compounds: bool = False
    accents_optional: bool = False
    loans_from: str = ""
    confusions: tuple[tuple[str, str], ...] = ()
    by_ear: tuple[tuple[str, str], ...] = ()
    other_sounds: tuple[tuple[str, str], ...] = ()
    sounds: tuple[tuple[str, str], ...] = ()


class Endings:
    """Rules such as `ation > ate e -`: what may replace an ending, where `-` is nothing."""

    def __init__(self, rules: Iterable[str], shortest_stem: int) -> None:
        self._shortest_stem = shortest_stem
        self._replacements: dict[str, list[str]] = defaultdict(list)
        for rule in rules:
            endings, arrow, replacements = rule.partition(">")
            if not arrow:
                raise ValueError(f"the rule {rule!r} needs the form 'endings > replacements'")
            for ending in endings.split():
                self._replacements[ending] += [new.strip("-") for new in replacements.split()]
        self._longest = max(map(len, self._replacements), default=0)

    def __bool__(self) -> bool:
        return bool(self._replacements)

    def cuts(self, word: str) -> Iterator[tuple[str, str, list[str]]]:
        """Each stem and ending that the word splits into, with the ending's replacements."""
        for cut in range(max(self._shortest_stem, len(word) - self._longest), len(word)):
            if replacements := self._replacements.get(word[cut:]):
                yield word[:cut], word[cut:], replacements


class Rewrites:
    """Regular expressions, each with its replacement."""

    def __init__(self, rules: Iterable[tuple[str, str]]) -> None:
        self._rules = [(re.compile(pattern), replacement) for pattern, replacement in rules]

    def apply_all(self, word: str) -> str:
        for pattern, replacement in self._rules:
            if pattern.search(word):
                word = pattern.sub(replacement, word)
        return word

    def apply_each(self, word: str) -> list[str]:
        return [pattern.sub(new, word, 1) for pattern, new in self._rules if pattern.search(word)]


class Tables:
    def __init__(self, language: str) -> None:
        self._folder = DATA / language
        rules = msgspec.convert(tomllib.loads(self._read("rules.toml")), _Rules)
        self.articles = frozenset(rules.articles.split())
        self.small_words = self.articles | frozenset(rules.small_words.split())
        self.inflections = Endings(rules.inflections, shortest_stem=3)
        self.short_inflections = Endings(rules.short_inflections, shortest_stem=1)
        self.weak_inflections = Endings(rules.weak_inflections, shortest_stem=3)
        self.suffixes = Endings(rules.suffixes, shortest_stem=3)
        self.long_stem_suffixes = Endings(rules.long_stem_suffixes, shortest_stem=5)
        self.stem_changes = Rewrites(rules.stem_changes)
        self.impossible_joins = [re.compile(pattern) for pattern in rules.impossible_joins]
        self.prefixes = tuple(rules.prefixes.split())
        self.compound_starts = frozenset(rules.compound_starts.split())
        self.free_compounds = rules.free_compounds
        self.accents_optional = rules.accents_optional
        self.loans_from = tuple(rules.loans_from.split())
        self.confusions = Rewrites(rules.confusions)
        self.by_ear = Rewrites(rules.by_ear)
        self.other_sounds = Rewrites(rules.other_sounds)
        self.sounds = Rewrites(rules.sounds)

        self.roots = frozenset(word for group in self._groups("roots.txt") for word in group)
        self.hyphenated = frozenset(
            bare("".join(letter_runs(word))) for group in self._groups("hyphenated.txt") for word in group
        )
        self.lemmas = self._heads("forms.txt")
        self.headwords = frozenset(head for heads in self.lemmas.values() for head in heads)
        self.bases = self._heads("families.txt")
        self.false_friends = self._companions("false_friends.txt")
        self.spellings = self._companions("spellings.txt")
        self.clippings = self._heads("clippings.txt")
        self.homophones = self._companions("homophones.txt")

    def words(self) -> Iterator[str]:
        """Every word that a table links to another."""
        for links in (self.lemmas, self.bases, self.false_friends, self.spellings, self.homophones):
            for word, linked in links.items():
                yield from (word, *linked)

    def _read(self, name: str) -> str:
        path = self._folder / name
        return path.read_text(encoding="utf-8-sig") if path.is_file() else ""

    def _groups(self, name: str) -> Iterator[list[str]]:
        """Groups of words. A comma or the end of a line ends a group."""
        for line in fold(self._read(name)).splitlines():
            yield from filter(None, map(str.split, line.partition("#")[0].split(",")))

    def _heads(self, name: str) -> Links:
        """For each word, the first word of its groups."""
        links: dict[str, tuple[str, ...]] = {}
        for head, *members in self._groups(name):
            for member in members:
                links[member] = (*links.get(member, ()), head)
        return links

    def _companions(self, name: str) -> Links:
        """For each word, the other words of its groups."""
        links: dict[str, tuple[str, ...]] = {}
        for group in self._groups(name):
            for word in group:
                links[word] = (*links.get(word, ()), *(other for other in group if other != word))
        return links
