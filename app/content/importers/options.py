"""An option, apart from whatever says that it is right or wrong: a tick, a box, "(correct)", a star or a style."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from app.content.importers.lexicon import any_of, flat, verbose
from app.content.importers.styled import Styled

LETTERS = "abcdefghij"
STAR = "star"
_TICK = "[✅✔✓☑🗸🗹🟢\uf0fc\uf0fe]\ufe0f?"
_CROSS = "[❌✗✘✖❎🚫\uf0fb]\ufe0f?"
_ARROW = "(?:<-{1,9}|<={2,9}|[←⬅👈]\ufe0f?)"
_VERDICT = rf"(?:(?P<right>(?:{any_of('article')}[ ])?{any_of('marked_right')})|(?P<wrong>{any_of('marked_wrong')}))"
_TICKED_BOX = r"[☒◉👉]|(?:\[[ ]?[xX*✓✔][ ]?\]|\([ ]?[xX*✓✔][ ]?\))(?=\s|$)"
_EMPTY_BOX = r"[☐□○◯⬜]|\[[ ]?\](?=\s|$)|\([ ]\)"
BOX = rf"(?:(?P<right>{_TICK}|{_TICKED_BOX})|{_CROSS}|{_EMPTY_BOX})"
"""A box or tick before an option. Its group `right` matches where it is ticked."""
_LEADING = [re.compile(BOX), re.compile(rf"[(\[]{_VERDICT}[)\]]:?")]
_VERDICT_IN_BRACKETS = verbose(rf"""
    [(\[] [¡ ]? (?: {_TICK} [ ]? )? {_VERDICT}
    (?: [.!]? [ ]? (?: {_TICK} [ ]? )? [)\]]    # (correct)
      | \s? [:,.!–—-]                           # (correct: its dust is red)
    )
""")
_VERDICT_POINTED_AT = verbose(rf"""
    (?: (?<=\s) (?: [-–—#→] | // | --?> | => ) | {_ARROW} | \t ) [ ]?
    ¡? {_VERDICT} (?: $ | [:,.!] | [ ]? {_TICK} )
""")
_TICK_OR_CROSS = re.compile(rf"[(\[]?(?:(?P<right>{_TICK}|(?<=\s)(?:√|{_ARROW})$)|{_CROSS})[)\]]?")
_TRAILING = [_VERDICT_IN_BRACKETS, _VERDICT_POINTED_AT, _TICK_OR_CROSS]
"""What follows one of these is a remark on the option."""
_HINT = re.compile(rf"(?<=\s)(?:[(\[](?:ok|{any_of('true', 'false', 'praise')})[)\]]|[👍🎯💯⭐]\ufe0f?)$")
_SHOUTED = re.compile(rf"(?<=\s){_VERDICT}[.!]?$")
_STARRED = verbose(r"""
    ^ (?: \*{1,3} | [⭐★] ) [ ]? (?= [^*]+ $ )                                           # *Mars   but not *Mars*
  | \s? (?: \*{1,3} | \(\*\) | [⭐★] | (?<=\s) (?: \([xX]\) | \[[xX]\] | X ) ) $         # Mars*   Mars (x)
""")
_PLAIN = re.compile(r"[\w ,.'’]*+(?<![A-ZĂ])(?<![A-ZĂ]\.)")
"""Most options, which can have no mark."""
_TAGGED = re.compile(r"<(b|strong|u|mark)>([^<>]++)</\1>")
_LETTERED = re.compile(r"\(?([A-Ja-j])(\)|\.-?(?=\s)|:(?=\s))\s*+(?=\S)")


@dataclass
class Option:
    content: Styled
    verdict: bool | None = None
    """Whether a mark that can mean nothing else calls it right or wrong."""
    remark: str = ""
    signs: set[str] = field(default_factory=set)
    """What else may set it apart, beside the styles of its text: a star, or its letter's style or bullet."""

    @property
    def text(self) -> str:
        return self.content.text

    def is_marked(self) -> bool:
        """Has it any sign that could make it the right one?"""
        return bool(self.verdict or self.signs or self.content.whole_styles())

    def without_star(self) -> Styled:
        """Its content without a star or an HTML tag, either of which may also be a part of its text."""
        if tagged := _TAGGED.fullmatch(self.text):
            return self.content.cut(*tagged.span(2))
        found = _STARRED.search(self.text)
        if not found:
            return self.content
        return self.content.cut(0, found.start()) if found.start() else self.content.cut(found.end())


def read_option(content: Styled) -> Option:
    """Take an option's marks off it. A mark with no other text is the option itself."""
    option = Option(content.cut(0))
    if _PLAIN.fullmatch(option.text):
        return option
    for pattern in _LEADING:
        found = pattern.match(flat(option.text))
        if found and (rest := option.content.cut(found.end())).text:
            option.content, option.verdict = rest, bool(found["right"])
    for pattern in _TRAILING:
        if (found := pattern.search(flat(option.text), 1)) and _has_text(option.text[: found.start()], found):
            option.remark = option.text[found.end() :].strip(" \t.:,!-–—)]") or option.remark
            kept = option.text[: found.start()].rstrip(" \t-–—→")
            option.content, option.verdict = option.content.cut(0, len(kept) or None), bool(found["right"])
    found = _SHOUTED.search(flat(option.text))
    if found and option.text[found.start() :].isupper() and not option.text[: found.start()].isupper():
        option.content, option.verdict = option.content.cut(0, found.start()), bool(found["right"])
    if option.without_star().text not in ("", option.text):
        option.signs.add(STAR)
    return option


def _has_text(before: str, mark: re.Match[str]) -> bool:
    """Is there an option before a mark? In `✓ ✓ ✗` or `(✓, ✗)` the marks are the option."""
    return any(map(str.isalnum, before)) or (mark.end() == len(mark.string) and before.endswith(" "))


def without_hints(options: Sequence[str], right: int) -> list[str]:
    """Drop what may be text elsewhere but here points at the right option: its `(OK)`, or `(T)` or `(F)` on each."""
    found = [_HINT.search(flat(option), 1) for option in options]
    is_alone = found[right] and not any(
        each.endswith((")", "]")) or found[at] for at, each in enumerate(options) if at != right
    )
    cut = [option[: hint.start()].rstrip() if hint else option for option, hint in zip(options, found, strict=True)]
    return cut if (is_alone or all(found)) and len(set(cut)) == len(set(options)) else [*options]


def own_letters(texts: Sequence[str]) -> list[tuple[int, int]] | None:
    """If the options carry their own letters, as in `B) Mars`, give each one's place and the length of its letter."""
    found = [_LETTERED.match(text) for text in texts]
    letters = [(LETTERS.index(each[1].lower()), each.end()) for each in found if each]
    if sorted(place for place, _ in letters) != list(range(len(texts))):
        return None
    # "A. Smith" and "B. Jones" may be names.
    return letters if len(texts) > 2 or all(each and each[2] == ")" for each in found) else None
