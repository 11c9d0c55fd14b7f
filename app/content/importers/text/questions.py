"""Reads the questions in a text, of which Aiken is the plainest form: a question, lettered options, `ANSWER: B`."""

import re
from collections.abc import Iterable

from app.content.importers import answers
from app.content.importers.answer_key import AnswerKey, Draft
from app.content.importers.bank import Bank
from app.content.importers.lexicon import own_words
from app.content.importers.options import Option, read_option
from app.content.importers.result import SkippedItem
from app.content.importers.styled import Styled, join
from app.content.importers.text.blocks import READ_AS_HEADING, Block, Grouper
from app.content.importers.text.classifying import classify
from app.content.importers.text.context import asks, in_context
from app.content.importers.text.end_key import apply_keys
from app.content.importers.text.lines import Kind, Line
from app.engine.messages import Message

_TITLE_WORDS = 6
_LAST_LETTER = re.compile(r"(?<=[?:.]) ?[(\[] ?([A-Fa-f]) ?[)\]]$")


class Text:
    """A text, split into its questions."""

    def __init__(self, lines: Iterable[Line]) -> None:
        grouped = Grouper(in_context(classify(lines)))
        self._warnings = grouped.warnings
        self._blocks = apply_keys(grouped.blocks)
        for block in self._blocks:
            _find_bare_options(block)
        self.questions = _questions_among(self._blocks)
        _take_letters_from_texts(self.questions)

    def is_aiken(self) -> bool:
        return all(map(_is_lettered, self.questions))

    def read(self, bank: Bank) -> None:
        drafts = {id(block): _draft(block, bank.language) for block in self.questions}
        key = AnswerKey(list(drafts.values()), bank)
        for message, line in self._warnings:
            bank.warn(message, line)
        for above, block in zip([None, *self._blocks], self._blocks, strict=False):
            follows_question = above is not None and id(above) in drafts and block.number == (above.number or -1) + 1
            if id(block) not in drafts and not follows_question:
                bank.warn(READ_AS_HEADING, block.line)
                continue
            draft = drafts.setdefault(id(block), Draft(block.line, block.text(), []))
            with bank.item(block.line):
                _check(block, draft)
                key.add(draft)


def split_cell(lines: Iterable[Line]) -> Draft | None:
    """Split a table's cell into the text before its options and the options, if it has some in order."""
    grouped = Grouper(in_context(classify(lines)))
    blocks = [block for block in grouped.blocks if len(block.options) > 1]
    if len(blocks) != 1 or _misplaced_option(blocks[0]):
        return None
    notes = [*blocks[0].notes, *(message for message, _ in grouped.warnings)]
    return Draft(blocks[0].line, blocks[0].text(), _options(blocks[0]), notes=notes)


def _questions_among(blocks: list[Block]) -> list[Block]:
    """Tell questions from notes. A list with bullets and no written answer may be either, and the file decides."""
    lists = [block for block in blocks if block.options and not _is_question(block)]
    marked = [block for block in lists if _has_one_marked(block)]
    is_habit = len(marked) > 2 and len(marked) * 2 > len(lists) and any(asks(each.text().text) for each in marked)
    likely = [block for block in lists if _may_be_question(block) or (is_habit and _has_one_marked(block))]
    if forms := {block.label.form if block.label else None for block in blocks if _is_lettered(block)}:
        likely = [block for block in likely if _is_numbered_as(block, forms)]
    chosen = set(map(id, likely))
    return [block for block in blocks if _is_question(block) or id(block) in chosen]


def _has_one_marked(block: Block) -> bool:
    return sum(option.is_marked() for option in _options(block)) == 1


def _take_letters_from_texts(questions: list[Block]) -> None:
    """Read `Which is red? (B)`, where most questions end so, and not all in the same letter."""
    ends = [(each, _LAST_LETTER.search(each.stem[-1].text)) for each in questions if each.stem and _is_lettered(each)]
    found = [(block, end) for block, end in ends if end]
    if len(found) * 2 > len(ends) and len({end[1] for _, end in found}) > 1:
        for block, end in found:
            block.stem[-1] = block.stem[-1].cut(0, end.start())
            block.answers.append(end[1])


def _is_lettered(block: Block) -> bool:
    return bool(block.options) and block.options[0].kind is Kind.OPTION


def _is_numbered_as(block: Block, forms: set[str | None]) -> bool:
    return block.label is not None and block.label.form in forms and not block.label.is_heading


def _is_question(block: Block) -> bool:
    """Has it lettered options or an answer? In notes, a line such as `Solution: use a cache` is no answer."""
    if block.options:
        return _is_lettered(block) or bool(block.answers)
    return any(map(answers.is_short, block.answers)) or bool(block.answers and (block.label or asks(block.text().text)))


def _may_be_question(block: Block) -> bool:
    """Is it a list with boxes or bullets under something that is asked?"""
    if not block.options:
        return False
    text = block.text().text
    options = _options(block)
    has_boxes = all(re.search(r"[(\[☐☒☑]", line.text[: line.start]) for line in block.options)
    is_ticked = sum(option.verdict is True for option in options) == 1
    if has_boxes:
        return "?" in text or (is_ticked and (block.label is not None or text.endswith((".", ":"))))
    if block.label is not None:
        return "?" in text or (asks(text) and (is_ticked or any(each.content.whole_styles() for each in options)))
    return "?" in text and is_ticked


def _find_bare_options(block: Block) -> None:
    """Take the lines under a question for its options, though they have no labels, where the key bears that out."""
    asking = [at for at, line in enumerate(block.stem) if asks(line.text)]
    rest = block.stem[asking[0] + 1 :] if len(asking) == 1 and not block.options else []
    if not 2 <= len(rest) <= 6 or any(line.text.startswith(("```", "|")) or not line.text for line in rest):
        return
    options = list(map(read_option, rest))
    found = [answers.matches(answer, [each.without_star().text for each in options]) for answer in block.answers]
    is_marked = sum(option.is_marked() for option in options) == 1
    is_unlabelled = all(line.kind is Kind.PROSE for line in classify(Line(0, each) for each in rest))
    by_letter = len(rest) == 4 and is_unlabelled and any("letter" in each for each in found)
    if by_letter or any("text" in each for each in found) or (is_marked and len(rest) > 2 and not block.answers):
        block.stem = block.stem[: asking[0] + 1]
        block.options = [Line(block.line, each, kind=Kind.BULLET) for each in rest]


def _options(block: Block) -> list[Option]:
    return [line.as_option() for line in sorted(block.options, key=lambda line: line.place or 0)]


def _misplaced_option(block: Block) -> Line | None:
    """The first option whose letter is taken or leaves a gap. In two columns they run A, C, B, D."""
    ordered = sorted((line for line in block.options if line.place is not None), key=lambda line: line.place or 0)
    return next((line for place, line in enumerate(ordered) if line.place != place), None)


def _without_title(block: Block) -> Styled:
    """A question's text. In `### Question 3: Mars`, above a paragraph that asks, the title could give it away."""
    title, rest = block.stem[0] if block.stem else Styled(""), join(block.stem[1:], "\n").cut(0)
    is_set_apart = block.label is not None and (block.label.is_heading or bool(title.whole_styles()))
    is_title = len(title.text.split()) <= _TITLE_WORDS and not asks(title.text) and not title.text.endswith(".")
    is_named = block.label is not None and block.label.form == "question"
    return rest if is_set_apart and is_named and is_title and asks(rest.text) and not title.media else block.text()


def _draft(block: Block, language: str) -> Draft:
    options, stem = _options(block), _without_title(block)
    form = block.options[0].form if block.options else ""
    if form == "truth":
        for option, topic in zip(options, ("true", "false"), strict=False):
            option.signs |= option.content.whole_styles()
            option.content = Styled(own_words(language, topic)[0])
    # A picture under the options, or beside them, is the question's.
    pictured = [option for option in options if option.content.media]
    if len(pictured) == 1 and pictured[0].text:
        stem = join([stem, Styled("", media=pictured[0].content.media)])
        pictured[0].content = Styled(pictured[0].text, pictured[0].content.spans)
    return Draft(
        block.line,
        stem,
        options,
        block.answers,
        explanation="\n".join(block.explanation),
        tags=block.tags,
        notes=block.notes,
        labels="number" if form == "1" else "letter" if form[:1] in ("a", "A") else None,
    )


def _check(block: Block, draft: Draft) -> None:
    if line := _misplaced_option(block):
        raise SkippedItem(
            "malformed",
            Message(
                "The option on line {option_line} is out of order; letter them A, B, C, D.",
                reason="option_out_of_order",
                option_line=line.number,
            ),
        )
    if block.fault and not block.answers and not any(option.verdict for option in draft.options):
        raise SkippedItem("ambiguous_answer", block.fault)
