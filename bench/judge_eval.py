"""Score the word judge on a folder of labelled pairs, beside two baselines.

The folder holds `pairs-LANG.tsv` and `traps-LANG.tsv`, with the columns language, a, b, same and kind.
"""

import argparse
import csv
import hashlib
import random
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

import Stemmer
from rapidfuzz.distance import OSA

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from app.content import builtin
from app.content.languages import LANGUAGES
from app.engine.judge import Verdict
from app.engine.text import fold
from app.judge.words import WordJudge
from bench.contrived import Contriver, Timed, slowest

DEFAULT_FOLDER = Path(__file__).parent.parent / "tests" / "judge" / "fixtures" / "pairs"
CLUES = Path(__file__).parent / "clues"
COLUMNS = ("language", "a", "b", "same", "kind")
AT_LEAST = {"inflection": 98, "family": 85, "typo": 96}
AT_MOST = {"lookalike": 1.5, "traps": 20}
SURE_TARGET = 99
SHORTEST_WITH_SLIPS = 5


class Pair(NamedTuple):
    language: str
    a: str
    b: str
    same: bool
    kind: str

    @property
    def half(self) -> str:
        return "ab"[hashlib.sha256(f"{self.language}\t{self.a}\t{self.b}".encode()).digest()[0] % 2]


def read_pairs(folder: Path) -> list[Pair]:
    pairs = []
    for path in sorted(folder.glob("*.tsv")):
        with path.open(encoding="utf-8-sig", newline="") as file:
            for line, row in enumerate(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE), 2):
                if not all(row.get(column) for column in COLUMNS) or row["same"] not in ("0", "1"):
                    sys.exit(f"{path}, line {line}: a row needs {', '.join(COLUMNS)}, and same is 0 or 1")
                kind = "traps" if path.name.startswith("traps") else row["kind"]
                pairs.append(Pair(row["language"], row["a"], row["b"], row["same"] == "1", kind))
    return pairs


def same_stem(pair: Pair) -> bool:
    try:
        stemmer = Stemmer.Stemmer(pair.language)
    except KeyError:
        return fold(pair.a) == fold(pair.b)
    return bool(stemmer.stemWord(fold(pair.a)) == stemmer.stemWord(fold(pair.b)))


def one_edit(pair: Pair) -> bool:
    return OSA.distance(fold(pair.a), fold(pair.b)) <= 1


def percent(outcomes: Iterable[bool]) -> str:
    counted = list(outcomes)
    return f"{100 * sum(counted) / len(counted):.1f}" if counted else "-"


def print_row(method: str, language: str, cells: Iterable[object]) -> None:
    print(f"{method:<16}{language:<5}" + "".join(f"{cell:>11}" for cell in cells))


def print_table(pairs: Sequence[Pair], verdicts: dict[Pair, Verdict]) -> None:
    kinds = [*AT_LEAST, *AT_MOST]
    kinds += sorted({pair.kind for pair in pairs} - set(kinds))
    groups: dict[str, list[Pair]] = defaultdict(list)
    for pair in sorted(pairs):
        groups[pair.language].append(pair)
    groups["all"] = list(pairs)
    methods: dict[str, Callable[[Pair], bool]] = {
        "Snowball": same_stem,
        "Edit distance 1": one_edit,
        "Parlour": lambda pair: verdicts[pair].same,
    }
    print("Per cent of pairs cancelled, of verdicts marked sure, and of those that are right\n")
    print_row("", "", [*kinds, "sure", "sure right"])
    for method, cancels in methods.items():
        for language, group in groups.items():
            cells = [percent(cancels(pair) for pair in group if pair.kind == kind) for kind in kinds]
            if method == "Parlour":
                cells.append(percent(verdicts[pair].sure for pair in group))
                cells.append(percent(cancels(pair) == pair.same for pair in group if verdicts[pair].sure))
            print_row(method, language, cells)
        print()
    targets = {kind: f">={n}" for kind, n in AT_LEAST.items()} | {k: f"<={n}" for k, n in AT_MOST.items()}
    print_row("Target", "all", [*(targets.get(kind, "") for kind in kinds), "", f">={SURE_TARGET}"])
    print_row("Pairs", "all", [sum(pair.kind == kind for pair in pairs) for kind in kinds])


def judge_all(pairs: Sequence[Pair]) -> tuple[dict[Pair, Verdict], str]:
    """The verdicts, and a line on their cost. Each pair is judged once, so the caches start cold."""
    verdicts, loads, spent = {}, [], 0.0
    for language in sorted({pair.language for pair in pairs}):
        started = time.process_time()
        judge = WordJudge(language)
        loaded = time.process_time()
        verdicts |= {pair: judge.compare(pair.a, pair.b) for pair in pairs if pair.language == language}
        spent += time.process_time() - loaded
        loads.append(f"{language} {loaded - started:.1f} s")
    return verdicts, f"CPU time: {spent / len(pairs) * 1e6:.0f} µs a pair; loading {', '.join(loads)}"


def with_slips(word: str, count: int, lot: random.Random) -> str:
    """The word with letters dropped, doubled, swapped or replaced by lot, until it is `count` edits away."""
    while True:
        letters = list(word)
        for _ in range(count):
            place = lot.randrange(len(letters) - 1)
            one, other = letters[place : place + 2]
            slips = [[other], [one, one, other], [other, one], [one, lot.choice(ascii_lowercase)]]
            letters[place : place + 2] = lot.choice(slips)
        if OSA.distance(word, typed := "".join(letters)) == count:
            return typed


def ordinary_clues(language: str) -> list[tuple[str, str]]:
    """Each clue of `bench/clues`, with its word."""
    with (CLUES / f"{language}.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return [(row[column], row["word"]) for row in rows for column in ("clue1", "clue2", "clue3")]


def print_deck(language: str) -> None:
    """How many slips of the deck's words are cancelled, and how many fair clues `strict_clues` would cancel."""
    deck, lot = builtin.word_facts(language), random.Random(language)
    judge, without_deck = WordJudge(language, deck), WordJudge(language)
    words = [facts.word for facts in deck if len(facts.word) >= SHORTEST_WITH_SLIPS]
    cells = [percent(judge.compare(with_slips(word, count, lot), word).same for word in words) for count in (1, 2)]
    associations = [(clue, facts.word) for facts in deck for clue in facts.associations]
    for marker, clues in ((judge, ordinary_clues(language)), (without_deck, associations)):
        cells.append(percent(marker.check_clue(*clue).reason == "invented" for clue in clues))
    print_row("Parlour", language, cells)


def print_worst(language: str) -> None:
    """The cost of contrived pairs."""
    judge = WordJudge(language, builtin.vocabulary(language).words)
    pairs = list(Contriver(language).pairs())
    for verdict in (judge.compare, judge.check_guess, judge.check_clue):
        print(f"{language}, {verdict.__name__}: {slowest(Timed(kind, partial(verdict, a, b)) for kind, a, b in pairs)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument("--half", choices=["a", "b"], help="score one half of the pairs, split by hash")
    parser.add_argument("--errors", action="store_true", help="list the pairs that the judge gets wrong")
    parser.add_argument("--worst", action="store_true", help="time contrived pairs instead")
    parser.add_argument("--deck", action="store_true", help="try slips and clues of the built-in decks instead")
    options = parser.parse_args()
    if options.worst:
        for language in LANGUAGES:
            print_worst(language)
        return
    if options.deck:
        print("Per cent of slips cancelled, and of clues flagged as invented\n")
        print_row("", "", ["1 slip", "2 slips", "ordinary", "rarer"])
        for language in LANGUAGES:
            print_deck(language)
        return
    pairs = [pair for pair in read_pairs(options.folder) if options.half in (None, pair.half)]
    if not pairs:
        sys.exit(f"{options.folder}: no pairs found in *.tsv")
    verdicts, cost = judge_all(pairs)
    print_table(pairs, verdicts)
    print(f"\n{cost}")
    if options.errors:
        for pair in sorted(pairs, key=lambda pair: (pair.language, pair.kind)):
            if (verdict := verdicts[pair]).same != pair.same:
                print(pair.language, pair.kind, pair.a, pair.b, verdict.reason, "sure" * verdict.sure)


if __name__ == "__main__":
    main()
