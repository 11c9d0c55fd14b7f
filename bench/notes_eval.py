"""Marks labelled notes, and prints how often the judge agrees with the labels.

    python bench/notes_eval.py [--misses] [FOLDER ...]
    python bench/notes_eval.py --worst

A folder holds a file for each language, such as `en.txt`, with three kinds of line:

    = button: green, small | key (latchkey): red     a bowl, with an alias in brackets
    > green button\\nkey => 1a 2                      a note: thing 1 with its first trait, and thing 2
    ? the key => 2                                   a guess; "-" stands for nothing
"""

import argparse
import re
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from itertools import count
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from app.content import builtin
from app.content.languages import LANGUAGES, split_list
from app.engine.judge import Thing
from app.engine.text import MAX_LINE
from app.judge.language import LanguageJudge
from bench.contrived import Contriver, Timed, slowest

FIXTURES = Path(__file__).parent.parent / "tests" / "judge" / "fixtures" / "notes"


class Case(NamedTuple):
    bowl: tuple[Thing, ...]
    is_guess: bool
    text: str
    points: frozenset[str]
    """Such as "2" for the second thing, and "2a" for its first trait."""


@cache
def judge(language: str) -> LanguageJudge:
    return LanguageJudge(builtin.vocabulary(language))


def read_bowl(line: str) -> tuple[Thing, ...]:
    things = []
    for item in line.split("|"):
        names, _, traits = item.partition(":")
        name, _, aliases = names.partition("(")
        things.append(Thing(name.strip(), split_list(traits), split_list(aliases.strip().rstrip(")"))))
    return tuple(things)


def read_points(label: str) -> frozenset[str]:
    marks = re.findall(r"(\d+)([a-z]*)", label)
    return frozenset(number + letter for number, letters in marks for letter in ("", *letters))


def read_cases(file: Path) -> Iterator[Case]:
    bowl: tuple[Thing, ...] = ()
    for line in file.read_text(encoding="utf-8").splitlines():
        if line.startswith("="):
            bowl = read_bowl(line[1:])
        elif line.startswith((">", "?")):
            text, _, label = line[1:].rpartition("=>")
            yield Case(bowl, line[0] == "?", text.strip().replace("\\n", "\n"), read_points(label))


def points_given(marker: LanguageJudge, case: Case) -> frozenset[str]:
    if case.is_guess:
        thing = marker.identify(case.text, case.bowl)
        return frozenset() if thing is None else frozenset([str(thing + 1)])
    points = set()
    for entry in marker.mark_note(case.text, case.bowl):
        if entry.thing is not None:
            letters = [ascii_lowercase[case.bowl[entry.thing].traits.index(each)] for each in entry.traits]
            points |= {f"{entry.thing + 1}{letter}" for letter in ("", *letters)}
    return frozenset(points)


def tally(file: Path, milliseconds: list[float], show_misses: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    marker = judge(file.stem)
    for case in read_cases(file):
        started = time.perf_counter()
        given = points_given(marker, case)
        kind = "guesses" if case.is_guess else "notes"
        counts[kind] += 1
        counts[f"exact {kind}"] += given == case.points
        if not case.is_guess:
            milliseconds.append((time.perf_counter() - started) * 1000)
            counts.update(given=len(given), false=len(given - case.points))
            counts.update(due=len(case.points), missed=len(case.points - given))
        if show_misses and given != case.points:
            print(f"{case.text!r}: false {sorted(given - case.points)}, missed {sorted(case.points - given)}")
    return counts


def row(name: str, counts: Counter[str]) -> str:
    shares = [("exact notes", "notes"), ("false", "given"), ("missed", "due"), ("exact guesses", "guesses")]
    cells = [f"{counts[a]}/{counts[b]} {counts[a] / max(counts[b], 1):6.1%}" for a, b in shares]
    return f"{name:14}" + "".join(f"{cell:>20}" for cell in cells)


def print_worst(language: str) -> None:
    """The cost of contrived notes, guesses and bowls."""
    marker, contriver = judge(language), Contriver(language)
    serials = count()

    def first_note(bowl: tuple[Thing, ...]) -> None:
        marker.mark_note("qqqq", (Thing(f"thing {next(serials)}"), *bowl[1:]))

    notes, guesses, bowls = [], [], []
    for kind_of_bowl, bowl in contriver.bowls():
        bowls.append(Timed(kind_of_bowl, partial(first_note, bowl)))
        index = partial(marker.mark_note, "qqqq", bowl)
        for kind, text in contriver.notes(bowl, 1):
            label = f"{kind}; bowl of {kind_of_bowl}"
            notes.append(Timed(label, partial(marker.mark_note, text, bowl), index))
            guesses.append(Timed(label, partial(marker.identify, text[:MAX_LINE], bowl), index))
    for name, cases in (("note", notes), ("guess", guesses), ("new bowl", bowls)):
        print(f"{language}, a {name}: {slowest(cases)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path, default=sorted(FIXTURES.iterdir()))
    parser.add_argument("--misses", action="store_true", help="print each case that differs from its label")
    parser.add_argument("--worst", action="store_true", help="time contrived notes and bowls instead")
    arguments = parser.parse_args()
    if arguments.worst:
        for language in LANGUAGES:
            print_worst(language)
        return
    for folder in arguments.folders:
        milliseconds: list[float] = []
        files = sorted(folder.glob("*.txt"))
        if not files:
            parser.error(f"{folder} holds no file such as en.txt")
        tallies = {file.stem: tally(file, milliseconds, arguments.misses) for file in files}
        titles = ("notes exact", "false points", "missed points", "guesses right")
        print(f"{folder.name:14}" + "".join(f"{title:>20}" for title in titles))
        for name, counts in [*tallies.items(), ("all", sum(tallies.values(), Counter()))]:
            print(row(name, counts))
        if milliseconds:
            print(f"A note: median {statistics.median(milliseconds):.2f} ms, most {max(milliseconds):.1f} ms\n")


if __name__ == "__main__":
    main()
