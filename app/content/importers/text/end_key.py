"""Finds the keys that stand after their questions, and gives each question its entry."""

from collections.abc import Iterator
from itertools import groupby

from app.content.importers import answers
from app.content.importers.text.blocks import Block
from app.content.importers.text.key_lines import UNNUMBERED
from app.engine.messages import Message

Run = list[Block]
"""Blocks that are numbered together: no number comes twice."""
_UNMATCHED = Message(
    "The numbers in the answer key do not match the questions' own; number both from 1 to the end, or write the "
    "answer under each question.",
    reason="key_does_not_match",
)


def apply_keys(blocks: list[Block]) -> list[Block]:
    """Return the blocks that are not entries of a key, with the answers of those that are."""
    kept: list[Block] = []
    unkeyed: list[Block] = []
    for is_entry, group in groupby(_with_entries_marked(blocks), key=lambda pair: pair[0]):
        stretch = [block for _, block in group]
        if is_entry:
            # A key is for the questions since the last one, unless a heading or a note merely split it.
            unkeyed = _apply(stretch, unkeyed)
        else:
            kept += stretch
            unkeyed += stretch
    return kept


def _with_entries_marked(blocks: list[Block]) -> Iterator[tuple[bool, Block]]:
    numbers: set[int | None] = set()
    for block in blocks:
        answer = _answer_of(block)
        is_bare = answers.starts_with_letter(answer) or (answers.truth(answer) is not None and not _states(block))
        if block.number is None or _is_question(block):
            is_entry = False
        elif block.is_in_key:
            is_entry = is_bare or not _states(block) or answers.truth(answer) is None
        else:
            is_entry = is_bare and (block.number in numbers or (None in numbers and not _states(block)))
        if not is_entry:
            numbers.add(block.number)
        yield is_entry, block


def _is_question(block: Block) -> bool:
    return len(block.options) > 1 and not answers.starts_with_letter(block.text().text)


def _states(block: Block) -> bool:
    """Does it have a text of its own as well as an answer?"""
    return bool(block.answers and block.text().text)


def _answer_of(entry: Block) -> str:
    if entry.answers:
        return entry.answers[0]
    lines = entry.text().text.split("\n") if entry.text().text else [line.text for line in entry.options] or [""]
    # An entry may repeat its question, with the answer below.
    return next((line.lstrip("-• ") for line in lines[:2] if answers.starts_with_letter(line.lstrip("-• "))), lines[0])


def _runs(blocks: list[Block]) -> list[Run]:
    runs: list[Run] = []
    seen: set[int | None] = set()
    for block in blocks:
        if block.number is not None:
            if not runs or block.number in seen:
                runs.append([])
                seen = set()
            runs[-1].append(block)
            seen.add(block.number)
    return runs


def _apply(entries: list[Block], blocks: list[Block]) -> list[Block]:
    """Pair each run of entries with a run of questions, and return the blocks that a later key may be for."""
    # A numbered list inside an entry's explanation has another look than the entries.
    keys = _runs([each for each in entries if _look(each) == _look(entries[0]) or answers.is_short(_answer_of(each))])
    runs = [run for run in _runs(blocks) if any(_takes(key, run) for key in keys)]
    choices = [block for block in blocks if len(block.options) > 1]
    if _look(entries[0]) == (UNNUMBERED, False):
        pairs = list(zip(entries, choices, strict=True)) if _fits_by_count(entries, choices) else []
    elif len({block.number for block in choices}) == 1 and len(keys) == 1 and len(keys[0]) == len(choices) > 1:
        pairs = list(zip(sorted(keys[0], key=lambda entry: entry.number or 0), choices, strict=True))
    elif paired := _paired(keys, runs):
        numbered = [(key, {block.number: block for block in run}) for key, run in paired]
        pairs = [(entry, run[entry.number]) for key, run in numbered for entry in key if entry.number in run]
    else:
        pairs = []
    is_trusted = bool(pairs) and not any(_contradicts(entry, block) for entry, block in pairs)
    if not is_trusted:
        pairs = [(entry, block) for entry, block in pairs if block.answers]
        for block in choices:
            block.fault = _UNMATCHED
    for entry, block in pairs:
        answer = _answer_of(entry)
        block.answers += [answer, *entry.answers[1:]]
        said = [] if entry.answers else entry.text().text.partition(answer)[2].split("\n")
        block.explanation = block.explanation or [line for line in [*said, *entry.explanation] if line]
    answered = {id(block) for _, block in pairs}
    last = max((at for at, block in enumerate(blocks) if id(block) in answered), default=len(blocks))
    return blocks[last + 1 :]


def _fits_by_count(entries: list[Block], choices: list[Block]) -> bool:
    """A key without numbers needs one letter for each question, none of which is missing or has its own answer."""
    numbers = [block.number for block in choices]
    is_whole = len(set(numbers)) == 1 or numbers == list(range(1, len(numbers) + 1))
    return len(entries) == len(choices) and is_whole and not any(block.answers for block in choices)


def _contradicts(entry: Block, block: Block) -> bool:
    """Does an entry name another option than the question's own answer? Then the key may be for something else."""
    options = (
        [line.body.text for line in sorted(block.options, key=lambda line: line.place or 0)] if block.answers else []
    )
    named = [set(answers.matches(each, options).values()) for each in (_answer_of(entry), *block.answers[:1])]
    return len(named) == 2 and all(named) and named[0].isdisjoint(named[1])


def _look(block: Block) -> tuple[str, bool] | None:
    return (block.label.form, block.label.is_heading) if block.label else None


def _takes(key: Run, run: Run) -> bool:
    """Could a key be for a run? Letters are for questions with options, so a numbered list in notes takes none."""
    has_options = any(len(block.options) > 1 and _asks_to_choose(block) for block in run)
    truths = all(answers.truth(answer) is not None or answer.upper() == "A" for answer in map(_answer_of, key))
    return has_options or truths


def _asks_to_choose(block: Block) -> bool:
    return block.options[0].place is not None or "?" in block.text().text


def _paired(keys: list[Run], runs: list[Run]) -> list[tuple[Run, Run]]:
    """Pair keys and runs in order. Where they differ in number, each key needs the one run with just its numbers."""
    for candidates in (runs, [run for run in runs if not all(block.answers for block in run)]):
        if len(keys) == len(candidates):
            pairs = list(zip(keys, candidates, strict=True))
            if all(_takes(key, run) and _is_in_step(key, run) for key, run in pairs):
                return pairs
    fitting = [[run for run in runs if _takes(key, run) and _numbers(run) == _numbers(key)] for key in keys]
    is_clear = all(len(each) == 1 for each in fitting) and len({id(each[0]) for each in fitting}) == len(keys)
    return [(key, each[0]) for key, each in zip(keys, fitting, strict=True)] if is_clear else []


def _is_in_step(key: Run, run: Run) -> bool:
    """A key may lack an entry. One with entries to spare was written for other numbers, before a question was cut."""
    return max(_numbers(key)) <= max(_numbers(run)) and min(_numbers(key)) >= min(_numbers(run))


def _numbers(run: Run) -> set[int]:
    return {block.number for block in run if block.number is not None}
