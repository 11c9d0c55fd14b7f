"""Decides which option is right, in a file that a person laid out. Where there is doubt, it decides nothing.

A question's key may be written out, ticked or shown by a style. Every sign that it has must name the same option, and
one that could mean something else counts only where the rest of the file bears it out.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from app.content.importers import answers, formulas
from app.content.importers.answers import MatchKind
from app.content.importers.bank import Bank, Extras
from app.content.importers.lexicon import flat, key, own_words
from app.content.importers.markup import option_text
from app.content.importers.options import LETTERS, STAR, Option
from app.content.importers.result import SkippedItem, excerpt, other_type, several_answers
from app.content.importers.styled import Styled
from app.engine.messages import Message

_COUNTED_FROM_ONE = Message(
    "The answer 1 was taken to mean the first option. If this file counts from 0, write the answers as letters.",
    reason="options_from_one",
)


@dataclass
class Draft:
    """A question as it was written."""

    line: int
    stem: Styled
    options: list[Option]
    answers: list[str] = field(default_factory=list)
    """Each answer that is written for it, under it, in its row or in a key at the end."""
    explanation: str = ""
    tags: Sequence[str] = ()
    labels: MatchKind | None = None
    """How the file labels its options, if it does. An answer that can be such a label is one."""
    notes: Sequence[Message] = ()
    """Doubts about how it was read, which become warnings if it is kept."""

    def texts(self) -> list[str]:
        return [option.text for option in self.options]

    def is_statement(self) -> bool:
        return not any(option.text or option.content.media for option in self.options)


class AnswerKey:
    """The habits of one file's answers, by which each of its questions is read."""

    def __init__(self, drafts: Sequence[Draft], bank: Bank) -> None:
        self._bank = bank
        written = [(answer, each.texts()) for each in drafts if not each.is_statement() for answer in each.answers]
        every = [answers.matches(*each) for each in written]
        self._kinds = Counter(kind for found in every if len(found) == 1 for kind in found)
        has_zero = any(answer == "0" and answer not in options for answer, options in written)
        reaches_last = any(
            found.get("number") == len(options) - 1 and "text" not in found
            for found, (_, options) in zip(every, written, strict=True)
        )
        self._counts_from_zero = has_zero and not reaches_last
        self._counts_from_one = reaches_last and not has_zero
        self._key_styles = _key_styles(drafts)
        letters = {key(answer) for each in drafts if each.is_statement() for answer in each.answers}
        self._letters_are_truths = letters.isdisjoint("bcde") and ("a" not in letters or self._a_is_true(letters))

    def _a_is_true(self, letters: set[str]) -> bool:
        return "f" in letters and "A" in own_words(self._bank.language, "true_letter")

    def add(self, draft: Draft) -> None:
        """Put a question in the bank, or raise `SkippedItem`."""
        for message in draft.notes:
            self._bank.note(message)
        if draft.is_statement():
            return self._add_statement(draft)
        complete = draft.stem.text and sum(bool(each.text or each.content.media) for each in draft.options) > 1
        is_starred = STAR in self._key_styles and len(_having(STAR, draft.options)) == 1
        contents = [
            each.without_star() if is_starred and STAR in each.signs else each.content for each in draft.options
        ]
        options = [option_text(Styled(each.text, media=each.media), self._bank) for each in contents]
        right = [self._right(draft, options)] if complete else []
        remarks = [answers.remark(answer, options) for answer in draft.answers]
        explanation = draft.explanation or max([*remarks, *(draft.options[at].remark for at in right), ""], key=len)
        stem, explanation, *options = formulas.with_our_delimiters([draft.stem.stressed(), explanation, *options])
        return self._bank.add(stem, options, right, Extras(draft.stem.media, explanation, draft.tags))

    def _add_statement(self, draft: Draft) -> None:
        if not draft.answers:
            raise SkippedItem(
                "too_few_options",
                Message("No options follow this text; start each on its own line, from A).", reason="aiken_no_options"),
            )
        truths = set(map(self._truth, draft.answers))
        if None in truths:
            if answers.starts_with_letter(draft.answers[0]):
                return self._bank.add(draft.stem.text, [], [])
            raise other_type("written answer")
        if len(truths) > 1:
            raise _disagreement()
        explanation = draft.explanation or answers.truth_remark(draft.answers[0])
        stem, explanation = formulas.with_our_delimiters([draft.stem.stressed(), explanation])
        return self._bank.add_statement(stem, True in truths, Extras(draft.stem.media, explanation, draft.tags))

    def _truth(self, answer: str) -> bool | None:
        """Read a statement's answer. A lone F is an option's letter in a file whose options were not found."""
        if len(key(answer)) == 1 or answers.starts_with_letter(answer):
            if not self._letters_are_truths:
                return None
            if key(answer) == "a":
                return True
        return answers.truth(answer)

    def _right(self, draft: Draft, options: list[str]) -> int:
        named = self._written(draft, options) | _ticked(draft.options)
        styled = [_having(style, draft.options) for style in self._key_styles]
        if not named and any(len(having) > 1 for having in styled):
            raise several_answers()
        by_style = {having[0] for having in styled if len(having) == 1}
        if by_style and not named:
            self._bank.note(
                Message(
                    "The right option was taken to be the one in bold, in colour or otherwise set apart; check it.",
                    reason="answer_from_style",
                )
            )
        named |= by_style
        if not named:
            raise SkippedItem(
                "no_answer",
                Message("The question has no ANSWER line; add one such as ANSWER: B.", reason="aiken_no_answer")
                if draft.labels == "letter"
                else answers.no_match_error("", options).reason,
            )
        crossed = {at for at, option in enumerate(draft.options) if option.verdict is False}
        if len(named) > 1 or (named <= crossed and len(crossed) < len(options)):
            raise _disagreement()
        return named.pop()

    def _written(self, draft: Draft, options: list[str]) -> set[int]:
        """The options that the written answers name. Beside one that does, mere words are a remark."""
        found = [(answer, answers.matches(answer, options)) for answer in draft.answers]
        for answer, matches in found:
            is_label = answers.starts_with_letter(answer) or answers.names_several(answer, len(options))
            if not matches and (is_label or not any(others for _, others in found)):
                raise answers.no_match_error(answer, options)
        return {self._one_of(matches, answer, draft) for answer, matches in found if matches}

    def _one_of(self, matches: dict[MatchKind, int], answer: str, draft: Draft) -> int:
        # A teacher may label the options, or borrow a layout that answers by number, and still answer with texts.
        by_text = self._kinds["text"] > (self._kinds["letter"] if draft.labels == "letter" else 0)
        if draft.labels in matches and not by_text:
            matches = {draft.labels: matches[draft.labels]}
        if "number" in matches and self._counts_from_zero:
            raise SkippedItem(
                "ambiguous_answer",
                Message(
                    "This file seems to number options from 0; write the answers as letters.",
                    reason="options_from_zero",
                ),
            )
        if [*matches] == ["number"] and self._may_be_text(answer, draft):
            raise answers.no_match_error(answer, draft.texts())
        is_bare_number = [*matches] == ["number"] and draft.labels != "number" and answers.is_numeral(answer)
        if is_bare_number and not self._counts_from_one:
            self._bank.warn(_COUNTED_FROM_ONE)
        if len(set(matches.values())) == 1:
            return next(iter(matches.values()))
        return self._as_other_answers(answer, matches)

    def _may_be_text(self, answer: str, draft: Draft) -> bool:
        """Among the options 5, 6 and `7 cm`, is the answer 3 a slip or a shorthand, and not the third of them?"""
        has_numbers = any(flat(text)[:1].isdecimal() for text in draft.texts())
        by_text = draft.labels == "letter" or self._kinds["text"] > self._kinds["number"]
        return has_numbers and by_text and answers.is_numeral(answer)

    def _as_other_answers(self, answer: str, matches: dict[MatchKind, int]) -> int:
        """Read an answer that is one option's label and another's text as the file's other rows do, or skip it."""
        label: MatchKind = "letter" if "letter" in matches else "number"
        usual = self._kinds.keys() & matches.keys()
        if len(usual) == 1:
            (way,) = usual
            self._bank.note(
                Message(
                    "The answer could be an option's {label} or an option's text. "
                    "It was read as an option's {read_as}, as in the other rows; check it.",
                    reason="answer_read_as_others",
                    label=label,
                    read_as=way,
                )
            )
            return matches[way]
        by_label, by_text = (
            str(index + 1) if label == "letter" else LETTERS[index].upper()
            for index in (matches[label], matches["text"])
        )
        raise SkippedItem(
            "ambiguous_answer",
            Message(
                'The answer "{answer}" is ambiguous: '
                "it is one option's {label} and another's text. "
                "Write {by_label} if you mean the {label}, or {by_text} if you mean the text.",
                reason="answer_ambiguous",
                answer=excerpt(answer),
                label=label,
                by_label=by_label,
                by_text=by_text,
            ),
        )


def _disagreement() -> SkippedItem:
    return SkippedItem(
        "ambiguous_answer",
        Message(
            "The question's answers or marks name different options; keep only the right one.",
            reason="answers_disagree",
        ),
    )


def _ticked(options: Sequence[Option]) -> set[int]:
    """The option with a tick. Ticks on all of them are bullets."""
    ticked = {at for at, option in enumerate(options) if option.verdict}
    if 1 < len(ticked) < len(options):
        raise several_answers()
    return ticked if len(ticked) == 1 else set()


def _signs(option: Option) -> set[str]:
    return option.signs | option.content.whole_styles()


def _having(style: str, options: Sequence[Option]) -> list[int]:
    """The options that a style sets apart: it is on the whole of each, and on no part of the others."""
    filled = {at: option for at, option in enumerate(options) if option.text}
    having = [at for at, option in filled.items() if style in _signs(option)]
    others = [option for at, option in filled.items() if at not in having]
    is_on_others = any(
        style in each.content.styles() or (style == STAR and set("*<") & set(each.text)) for each in others
    )
    return having if others and not is_on_others else []


def _key_styles(drafts: Sequence[Draft]) -> set[str]:
    """The styles that mark right options in this file. Each mostly sets one option apart, and most questions have one.

    Questions with a key of another kind count only if all have one, since a file may change its habit halfway.
    """
    choices = [each for each in drafts if not each.is_statement()]
    keyless = [each for each in choices if not each.answers and not any(option.verdict for option in each.options)]
    apart = [
        {style: len(_having(style, each.options)) for style in set().union(*map(_signs, each.options))}
        for each in keyless or choices
    ]
    balance: Counter[str] = Counter()
    for counts in apart:
        balance.update({style: 1 if count == 1 else -1 for style, count in counts.items() if count})
    styles = {style for style, lead in balance.items() if lead > 0}
    # Italics also mark titles and foreign words, so one question cannot bear them out.
    styles -= {"italic"} if balance["italic"] * 2 <= max(len(apart), 2) else set()
    marked = sum(any(counts.get(style) for style in styles) for counts in apart)
    return styles if marked * 2 > len(apart) else set()
