"""Score the word game's skilled bot on the clues of bench/clues, which were written apart from its data.

It prints totals alone, so that the `test` rows stay unread. Tune with `--split tune`.
"""

import argparse
import csv
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import mean
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from app.content import builtin
from app.content.languages import LANGUAGES
from app.content.packs import Words
from app.engine import BotTurn, Stream, fold
from app.engine.testing import Play
from app.games.one_word.game import OneWord
from app.games.one_word.views import Clue, GuessView

CLUES = Path(__file__).parent / "clues"
OUTCOMES = ("right", "wrong", "passed")
GAMES_PER_LIST = 25


class Case(NamedTuple):
    word: str
    clues: tuple[str, ...]
    pack: Words | None  # None for the built-in deck


def read_cases(language: str, split: str) -> list[Case]:
    lists = defaultdict(list)
    with (CLUES / f"{language}.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            if row["split"] == split:
                lists[row["list"]].append(row)
    cases = []
    for name, rows in lists.items():
        pack = None if name == "deck" else Words(words=[row["word"] for row in rows])
        cases += [Case(row["word"], (row["clue1"], row["clue2"], row["clue3"]), pack) for row in rows]
    return cases


def guess(language: str, clues: Iterable[str], pack: Words | None = None) -> str | None:
    """Give the skilled bot's guess on the first card of a game, when no word is ruled out yet. None is a pass."""
    shown = [Clue(player_id="p2", word=clue) for clue in clues]
    view = GuessView(guesser="p1", cards_left=12, score=0, clues_needed=1, history=(), clues=shown)
    turn = BotTurn("p1", ("guess", "pass"), view, Stream(""), builtin.vocabulary(language), {}, (pack,) if pack else ())
    return getattr(OneWord.bots["skilled"].play(turn), "word", None)


def outcomes(language: str, cases: Iterable[Case]) -> Counter[str]:
    guesses = ((guess(language, case.clues, case.pack), case.word) for case in cases)
    return Counter("passed" if said is None else "right" if said == word else "wrong" for said, word in guesses)


def team_score(language: str, pack: Words, seed: int) -> int:
    """Play a game of four skilled bots."""
    play = Play(OneWord(), 4, language=language, seed=str(seed), packs={"own": pack}, words="own", review=False)
    return play.play_out(*["skilled"] * 4).scores().team.score


def milliseconds_per_guess(language: str, cases: Sequence[Case]) -> float:
    started = time.process_time()
    outcomes(language, cases)
    return 1000 * (time.process_time() - started) / len(cases)


def report(language: str, split: str) -> None:
    cases, vocabulary = read_cases(language, split), builtin.vocabulary(language)
    own = [case for case in cases if case.pack]
    listed = {facts.word for facts in (*vocabulary.words, *vocabulary.wider_words) if facts.associations}
    groups = {
        "deck": [case for case in cases if not case.pack],
        "own lists": own,
        "  unlisted words": [case for case in own if fold(case.word) not in listed],
    }
    for name, group in groups.items():
        counts = outcomes(language, group)
        shares = "".join(f"{counts[each] / max(1, len(group)):8.0%}" for each in OUTCOMES)
        print(f"{language}  {name:17}{len(group):6}{shares}")
    packs = {id(case.pack): case.pack for case in own}.values()
    scores = [team_score(language, pack, seed) for pack in packs for seed in range(GAMES_PER_LIST)]
    print(f"{language}  four bots win {mean(scores):.1f} of 13 cards on the own lists, in {len(scores)} games")
    common = Words(words=list(vocabulary.vectors.words[:5000]))
    largest = [case._replace(pack=common) for case in cases]
    usual_ms, largest_ms = milliseconds_per_guess(language, cases), milliseconds_per_guess(language, largest)
    print(f"{language}  a guess takes {usual_ms:.2f} ms of CPU, and {largest_ms:.2f} ms with a pack of 5,000 words\n")


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the word game's skilled bot.")
    parser.add_argument("--split", choices=("test", "tune"), default="test")
    split = parser.parse_args().split
    print(f"{'Guesser, ' + split + ' rows':21}{'words':>6}" + "".join(f"{each:>8}" for each in OUTCOMES))
    for language in LANGUAGES:
        if (CLUES / f"{language}.tsv").exists():
            report(language, split)


if __name__ == "__main__":
    main()
