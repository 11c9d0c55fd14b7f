"""Ids for the questions that have none.

One is made from its question's wording, so the built-in bank and the packs of release 1.0, which store no ids, give
the same ones every time.
"""

import hashlib
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from app.content.packs import Question


def _wording(question: "Question") -> str:
    return "\0".join((question.text, *sorted(question.options)))


def question_id(question: "Question") -> str:
    """Give a question's id, also where none is stored."""
    return question.id or "q_" + hashlib.blake2b(_wording(question).encode(), digest_size=6).hexdigest()


# From the closest likeness to the loosest.
_LIKENESSES: tuple[Callable[["Question"], Hashable], ...] = (
    lambda question: (_wording(question), question.image),
    lambda question: (question.text, question.image),
)


def question_ids(questions: Sequence["Question"], earlier: Sequence["Question"] = ()) -> list[str]:
    """Give each question's id: its own, or that of the `earlier` one that it plainly is, or else a new one."""
    ids = [each.id for each in questions]
    for likeness in _LIKENESSES if earlier else ():
        _inherit(ids, questions, earlier, likeness)
    taken, repeats = {*ids, *(each.id for each in earlier)}, Counter[str]()

    def new_id(question: "Question") -> str:
        stem = found = question_id(question)
        while found in taken:
            repeats[stem] += 1
            found = f"{stem}-{repeats[stem] + 1}"
        taken.add(found)
        return found

    return [given or new_id(question) for given, question in zip(ids, questions, strict=True)]


def _inherit(
    ids: list[str | None],
    questions: Sequence["Question"],
    earlier: Sequence["Question"],
    likeness: Callable[["Question"], Hashable],
) -> None:
    """Fill the gaps in `ids` from earlier questions that are alike, and that no other has claimed."""
    claimed = set(ids)
    free: dict[Hashable, list[str | None]] = {}
    for each in reversed(earlier):
        if each.id not in claimed:
            free.setdefault(likeness(each), []).append(each.id)
    for place, question in enumerate(questions):
        if ids[place] is None and (alike := free.get(likeness(question))):
            ids[place] = alike.pop()
