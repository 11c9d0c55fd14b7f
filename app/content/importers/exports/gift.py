"""Reads GIFT: `::title::question {=right ~wrong}`, with blank lines between questions."""

import re
from collections.abc import Iterator
from itertools import pairwise

from app.content.importers import formulas, markup
from app.content.importers.bank import Bank, Extras
from app.content.importers.decoding import filled_lines
from app.content.importers.exports.moodle_xml import category_tags
from app.content.importers.limits import MAX_MARKUP_CHARACTERS
from app.content.importers.result import SkippedItem, other_type
from app.engine.messages import Message

GAP = "_____"
_ABSURD_OPTIONS = 30
# An escape, or a formula or code between its delimiters. A `$` that is a price opens or closes nothing.
_PROTECTED = re.compile(
    r"(?P<formula>\$\$[^$]++\$\$|\$(?![\s~=#}])[^$\n]++(?<![\s~={])\$(?!\d)"
    r"|\\\((?:[^\\]|\\[^()])*+\\\)|\\\[(?:[^\\]|\\[^\[\]])*+\\\])"
    r"|(?P<code>```(?:[^`]|`(?!``))*+```|`[^`\n]++`)|&#\w{1,7};|\\[\\:#={}~n]"
)
_ESCAPE = re.compile(r"\\([\\:#={}~n])")
_ESCAPE_IN_FORMULA = re.compile(r"\\([\\:#={}~]|n(?![a-z]))")
_ESCAPE_IN_RAW_FORMULA = re.compile(r"\\([:#=~])")
_FORMAT = re.compile(r"\s*+\[(html|moodle|plain|markdown)\]")
_WEIGHT = re.compile(r"\s*+%(-?\d{1,3}(?:[.,]\d{1,20})?)%")
_MARK = re.compile(r"[=~]")
_LEADING_MARK = re.compile(r"^[^\S\n]*+([=~])", re.MULTILINE)
_FEEDBACK = re.compile(r"#[^#\n]*+")
_TEXT_ON_OWN_LINE = re.compile(r"(?<=\s)=(?=\s)|(?<=\S)=|~(?= ?\d)")
_TEXT_AMONG_OPTIONS = re.compile(r"(?<=\s)=(?=\s)")
_ANSWERS = re.compile(r"(?<!\\)\{\s*+(?:[=~#]|(?:T|F|TRUE|FALSE)\s*+[#}])")
_SIGNS = re.compile(rf"{_ANSWERS.pattern}|^::|^\$CATEGORY:", re.MULTILINE)
_TAG = re.compile(r"\[tag:([^\[\]]++)\]")
_TRUTHS = {"T": True, "TRUE": True, "F": False, "FALSE": False}
_SHARP = re.compile(r"\b[A-G]#\s*+$")


def format_score(sample: str) -> int:
    """How many signs of this format the text shows."""
    return len(_SIGNS.findall(sample))


def read(text: str, bank: Bank) -> None:
    bank.markup_quota.spend(sum(map(text.count, "~=$`\\&")))
    for line, block, tags in _blocks(text):
        with bank.item(line):
            _add(block, tags, bank)


def _blocks(text: str) -> Iterator[tuple[int, str, list[str]]]:
    """Each question's line, text and tags. Stray blank lines inside one, and none between two, are forgiven."""
    category: list[str] = []
    tags: list[str] = []
    lines: list[str] = []
    first = previous = depth = 0
    fenced = answered = False
    for number, line in filled_lines(text):
        start = line.lstrip()
        after_blank, previous = number > previous + 1, number
        is_comment = not fenced and start.startswith(("//", "$CATEGORY:"))
        if start.startswith("::") and (answered or after_blank):
            ends = True
        elif depth > 0 and start[0] in "=~#}":
            ends = False
        elif after_blank:
            ends = answered or not (fenced or start[0] == "{")
        else:
            ends = answered and depth <= 0 and bool(_SIGNS.search(start))
        if lines and ends:
            yield first, "\n".join(lines), [*category, *tags]
            lines, tags, depth, fenced, answered = [], [], 0, False, False
        if is_comment:
            category = category_tags(start.partition(":")[2]) if start[0] == "$" else category
            tags += _TAG.findall(start[:1000])
            continue
        first = first if lines else number
        lines.append(line)
        fenced ^= line.count("```") % 2 == 1
        if not fenced:
            masked = _masked(line[:MAX_MARKUP_CHARACTERS])
            answered |= bool(_ANSWERS.search(masked)) or (depth > 0 and start[0] in "=~#")
            depth += masked.count("{") - masked.count("}")
    if lines:
        yield first, "\n".join(lines), [*category, *tags]


def _is_literal(found: re.Match[str]) -> bool:
    """Is a match really a formula or code, and not two stray delimiters around the answers' own syntax?"""
    bare = _ESCAPE.sub("", found.group())
    if bare.startswith("```"):
        return True
    return bare.count("{") == bare.count("}") and not re.search(r"\s~|\{[=~]|\n\s*+=", bare)


def _masked(text: str) -> str:
    """The text at the same length, with everything that is not GIFT syntax blanked."""

    def blank(found: re.Match[str]) -> str:
        if found.lastgroup and not _is_literal(found):
            return _ESCAPE.sub("__", found.group())
        return "_" * len(found.group())

    return _PROTECTED.sub(blank, text)


def _unescaped(text: str) -> str:
    def plain(escape: re.Match[str]) -> str:
        return "\n" if escape.group(1) == "n" else escape.group(1)

    def restore(found: re.Match[str]) -> str:
        if found.lastgroup != "formula":
            return _ESCAPE.sub(plain, found.group())
        # Whoever left braces unescaped wrote LaTeX as it is, and `\neq` is never a line break.
        raw = "{" in _ESCAPE.sub("", found.group())
        return (_ESCAPE_IN_RAW_FORMULA if raw else _ESCAPE_IN_FORMULA).sub(plain, found.group())

    return _PROTECTED.sub(restore, text)


def _with_format(text: str, inherited: str) -> tuple[str, str]:
    found = _FORMAT.match(text)
    return (_unescaped(text[found.end() :]), found.group(1)) if found else (_unescaped(text), inherited)


def _split(block: str) -> tuple[str, str]:
    """Return a question's text, with a gap where its answers were, and what stands between the braces."""
    if len(block) > MAX_MARKUP_CHARACTERS:
        raise SkippedItem("too_long", Message("The question is too long; shorten it.", reason="question_too_long"))
    block, title = block.strip(), ""
    masked = _masked(block)
    if masked.startswith("::"):
        end = _ESCAPE.sub("__", block).find("::", 2)
        if end < 0:
            raise SkippedItem(
                "malformed", Message("The title is not closed; end it with two colons.", reason="gift_title_open")
            )
        title, block = block[2:end], block[end + 2 :]
        masked = _masked(block)
    opening, closing = masked.find("{"), masked.find("}")
    if opening < 0 and closing < 0:
        raise SkippedItem(
            "other_type",
            Message(
                "This text has no answers in braces. If it belongs to the next question, remove the blank line.",
                reason="gift_no_answers",
            ),
        )
    if masked.count("{") != 1 or masked.count("}") != 1 or closing < opening:
        raise SkippedItem(
            "malformed",
            Message(
                "The question needs one pair of braces around its answers; write any other as \\{{ or \\}}.",
                reason="gift_braces",
            ),
        )
    before, after = block[:opening], block[closing + 1 :]
    has_gap = bool(after.strip()) and not after.lstrip().startswith("//")
    return (before + GAP + after if has_gap else before).strip() or title, block[opening + 1 : closing]


def _add(block: str, tags: list[str], bank: Bank) -> None:
    text, between = _split(block)
    inside = _masked(between).partition("####")[0]
    source, style = _with_format(text, "moodle")
    stem = markup.render(source, style, bank)

    def extras(feedback: str) -> Extras:
        general = between[len(inside) + len("####") :].strip()
        return Extras(stem.media, markup.feedback_text(*_with_format(general or feedback, style), bank), tags)

    if (is_true := _TRUTHS.get(inside.partition("#")[0].strip().upper())) is not None:
        # The first feedback is for a wrong answer, and the second for a right one.
        return bank.add_statement(stem.text, is_true, extras("".join(between[: len(inside)].split("#")[2:3])))
    _refuse_other_types(inside.strip())
    options, right, feedback = _options(between, inside, style, bank)
    if formulas.has_dollar_formulas([stem.text, *options]):
        bank.note(
            Message(
                "A formula between single $ signs is shown as typed; put it between \\( and \\), or between $$.",
                reason="single_dollar_formula",
            )
        )
    return bank.add(stem.text, options, right, extras(feedback))


def _options(between: str, inside: str, style: str, bank: Bank) -> tuple[list[str], list[int], str]:
    """Return the options, the right ones' places and their feedback. `inside` is `between`, masked."""
    if inside.count("~") > _ABSURD_OPTIONS:
        raise SkippedItem(
            "too_many_options",
            Message("The question has dozens of options; keep six at most.", reason="dozens_of_options"),
        )
    options: list[str] = []
    right, feedback = [], ""
    for start, end in pairwise([*_option_starts(inside, bank), len(inside)]):
        written = between[start:end]
        if _SHARP.search(written):
            bank.note(
                Message(
                    "A # starts feedback and was dropped; write \\# to keep it in an option.",
                    reason="gift_feedback_dropped",
                )
            )
        written = written[: len(inside[start:end].partition("#")[0])]
        weight = _WEIGHT.match(written, 1)
        if float(weight.group(1).replace(",", ".")) >= 100 if weight else written[0] == "=":
            right.append(len(options))
            feedback = between[start + len(written) + 1 : end]
        option = _with_format(written[weight.end() if weight else 1 :], style)
        options.append(markup.option_text(markup.render(*option, bank), bank))
    if len(right) > 1 or (not right and len(re.findall(r"~\s*+%[1-9]", inside)) > 1):
        raise SkippedItem(
            "several_answers",
            Message(
                "Several options are marked as right; keep one, and write any other = as \\=.",
                reason="gift_several_right",
            ),
        )
    return options, right, feedback


def _refuse_other_types(inside: str) -> None:
    if not inside:
        raise other_type("essay")
    if inside.startswith("#"):
        raise other_type("numerical")
    if inside[0] not in "=~" and "~" in inside:
        raise SkippedItem(
            "malformed",
            Message(
                "The first option has no mark; start it with = if right or ~ if wrong.", reason="gift_option_unmarked"
            ),
        )
    if "~" not in inside:
        raise other_type("matching" if "->" in inside else "short answer")


def _option_starts(inside: str, bank: Bank) -> list[int]:
    """Return where each option starts.

    Where options stand one on a line, a mark in the middle of one is probably a missed escape. So is the `=` of an
    equation in feedback.
    """
    leading = [mark.start(1) for mark in _LEADING_MARK.finditer(inside)]
    if len(leading) > 1 or not re.search(r"~\s", inside):
        as_text = _TEXT_ON_OWN_LINE if len(leading) > 1 else _TEXT_AMONG_OPTIONS
        inside = _FEEDBACK.sub(lambda feedback: as_text.sub("_", feedback.group()), inside)
    every = [mark.start() for mark in _MARK.finditer(inside)]
    if len(leading) < 2 or leading == every:
        return every
    if any(inside[at] == "~" for at in set(every).difference(leading)):
        bank.note(
            Message(
                "A ~ in the middle of a line started a new option; write \\~ to keep it as text.",
                reason="gift_tilde_in_line",
            )
        )
        return every
    if not any(inside[at] == "=" for at in leading):
        raise SkippedItem(
            "ambiguous_answer",
            Message(
                "The only = is in the middle of a line; start the right option's line with =, and write others as \\=.",
                reason="gift_right_mark_in_line",
            ),
        )
    bank.note(Message("An = in the middle of a line was kept as text; check the options.", reason="gift_equals_kept"))
    return leading
