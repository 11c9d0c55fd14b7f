"""Which clues are cancelled, and why."""

from collections.abc import Sequence
from itertools import combinations

from app.engine import Judge, PlayerId
from app.games.one_word.state import Clue, Reason

BEYOND_APPEAL: tuple[Reason, ...] = ("the_word", "identical")


def judged(
    written: Sequence[tuple[PlayerId, str]], word: str, judge: Judge, *, strict: bool = False
) -> tuple[Clue, ...]:
    """Cancel every invalid clue, and all clues that are the same as another. `strict` cancels invented ones too."""
    faults: list[list[tuple[Reason, bool]]] = [[] for _ in written]
    flags = [judge.check_clue(clue, word) for _, clue in written]
    for index, flag in enumerate(flags):
        if flag.reason and (flag.invalid or strict):
            faults[index].append((flag.reason, flag.sure))
    for first, second in combinations(range(len(written)), 2):
        verdict = judge.compare(written[first][1], written[second][1])
        if verdict.same and verdict.reason != "different":
            faults[first].append((verdict.reason, verdict.sure))
            faults[second].append((verdict.reason, verdict.sure))

    clues = []
    for (player, clue), found, flag in zip(written, faults, flags, strict=True):
        if found:
            reason, sure = max(found, key=lambda fault: (fault[0] in BEYOND_APPEAL, fault[1]))
            clues.append(Clue(player, clue, True, reason, sure))
        else:
            clues.append(Clue(player, clue, False, flag.reason, flag.sure))
    return tuple(clues)


def clue_id(index: int) -> str:
    return f"c{index + 1}"
