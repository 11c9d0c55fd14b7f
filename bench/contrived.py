"""Seeded words, notes and bowls that are made to cost the judge as much as the limits on input allow."""

import gc
import random
import time
import timeit
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import product
from operator import itemgetter
from string import ascii_lowercase
from typing import Any, NamedTuple

from app.content import builtin
from app.engine.judge import Thing
from app.engine.text import MAX_LINE, MAX_PROSE
from app.judge.notes.grammar import Grammar

MAX_WORD = 60
EXPANDING = "\ufdfa"
"""One letter, which folds to four words."""
_SEPARATORS = (" ", ", ", "\n", "")
_FINALISTS = 20
_ROUNDS = 4


class Contriver:
    def __init__(self, language: str, seed: int = 1) -> None:
        self._random = pick = random.Random(seed)
        vocabulary = builtin.vocabulary(language)
        common = [word for facts in vocabulary.words for word in facts.associations]
        names = [terms.name for terms in vocabulary.objects]
        traits = [form for terms in vocabulary.traits for form in terms.forms]
        both = sorted(set(traits).intersection(form for terms in vocabulary.objects for form in terms.forms))
        small = [word for phrase in (*names, *traits) for word in phrase.split() if len(word) < 4]
        grammar = Grammar(language)
        self._shaping = [sorted(words) for words in (grammar.all, grammar.another, grammar.plural_verbs, small)]
        self.kinds: dict[str, Callable[[], str]] = {
            "common words": lambda: pick.choice(common),
            "near misses": lambda: self.slip(pick.choice(names + common)),
            "unknown words": lambda: "".join(pick.choices(ascii_lowercase, k=pick.randint(4, 9))),
            "long words": lambda: "".join(pick.choices(common, k=6))[: pick.choice((29, MAX_WORD))],
            "letters": lambda: pick.choice(ascii_lowercase),
            "one letter": lambda: "a",
            "accents": lambda: "".join(pick.choices("aáeéoóăîșñ", k=pick.randint(1, 4))),
            "expanding": lambda: EXPANDING * pick.choice((1, 2, 29)) + pick.choice(ascii_lowercase),
            "emoji": lambda: chr(pick.randrange(0x1F300, 0x1F600)),
            "punctuation": lambda: pick.choice(".,;:-()/*"),
            "digits": lambda: str(pick.randint(1, 30)),
            "names": lambda: pick.choice(names),
            "one name": lambda: both[0],
            "small words": lambda: pick.choice(pick.choice(self._shaping)),
            "traits": lambda: pick.choice(traits),
            "names or traits": lambda: pick.choice(both),
            "headings": lambda: f"{pick.choice(traits)}: {pick.choice(names)}",
            "prose": lambda: pick.choice(pick.choice((names, traits, both, small, small))),
        }

    def slip(self, word: str) -> str:
        place = self._random.randrange(len(word))
        return word[:place] + self._random.choice("aeiosrá") + word[place + self._random.randint(0, 1) :]

    def text(self, piece: Callable[[], str], length: int, separator: str = " ") -> str:
        text = piece()
        while len(text) < length:
            text += separator + piece()
        return text[:length].strip()

    def pairs(self) -> Iterator[tuple[str, str, str]]:
        """A label and two texts: unrelated ones, ones that begin alike, and ones that differ in every word."""
        for (kind, piece), separator, length in product(self.kinds.items(), (" ", ""), (12, 30, MAX_WORD)):
            a, b = (self.text(piece, length, separator) for _ in range(2))
            for other in (b, a[:4] + b[4:], " ".join(map(self.slip, a.split()))[:MAX_WORD]):
                yield kind, a, other

    def bowls(self) -> Iterator[tuple[str, tuple[Thing, ...]]]:
        """A label and 24 things: with short names, and with the longest names, traits and aliases."""
        for kind, piece in self.kinds.items():
            yield f"short {kind}", tuple(self.thing(piece, 6, 6) for _ in range(24))
            yield f"long {kind}", tuple(self.thing(piece, MAX_LINE, MAX_WORD) for _ in range(24))

    def notes(self, bowl: Sequence[Thing], count: int) -> Iterator[tuple[str, str]]:
        """A label and a full note: of the bowl's own words, of `count` other kinds, and of one after the other."""
        pick = self._random
        labels = [label for thing in bowl for label in (thing.name, *thing.traits, *thing.aliases)]
        words = " ".join(labels).split()
        own = {
            "its labels": lambda: pick.choice(labels),
            "its words": lambda: pick.choice(words),
            "its words misspelt": lambda: self.slip(pick.choice(words)),
        }
        for kind, piece in [*own.items(), *pick.sample(list(self.kinds.items()), count)]:
            separator = pick.choice(_SEPARATORS)
            yield kind, self.text(piece, MAX_PROSE, separator)
            opening = self.text(pick.choice(list(own.values())), 300, pick.choice(_SEPARATORS))
            link = pick.choice(pick.choice(self._shaping))
            yield f"its own, then {kind}", f"{opening} {link} {self.text(piece, MAX_PROSE, separator)}"[:MAX_PROSE]

    def thing(self, piece: Callable[[], str], name_length: int, trait_length: int) -> Thing:
        name, *aliases = (self.text(piece, name_length) for _ in range(13))
        return Thing(name, tuple(dict.fromkeys(self.text(piece, trait_length) for _ in range(6))), tuple(aliases))


class Timed(NamedTuple):
    label: str
    work: Callable[[], object]
    prepare: Callable[[], object] = lambda: None


def word_caches() -> list[Any]:
    """Every `lru_cache` of the judges that are loaded."""
    caches = (each for each in gc.get_objects() if type(each) is type(cache(int)))
    return [each for each in caches if (each.__module__ or "").startswith("app.judge")]


def slowest(cases: Iterable[Timed]) -> str:
    """A line on the CPU time of the slowest case, with the word caches empty and no garbage collection.

    The slowest of a first run are run again in turn, and each counts at its fastest, which takes out other load.
    """
    caches = word_caches()

    def cpu_ms(case: Timed) -> float:
        case.prepare()
        for each in caches:
            each.cache_clear()
        return timeit.timeit(case.work, timer=time.process_time, number=1) * 1000

    timed = sorted(((cpu_ms(case), case) for case in cases), key=itemgetter(0), reverse=True)
    finalists = timed[:_FINALISTS]
    for _ in range(_ROUNDS):
        finalists = [(min(ms, cpu_ms(case)), case) for ms, case in finalists]
    ms, case = max(finalists, key=itemgetter(0))
    return f"{ms:.1f} ms at worst ({case.label}), {timed[len(timed) // 2][0]:.1f} ms at the median of {len(timed)}"
