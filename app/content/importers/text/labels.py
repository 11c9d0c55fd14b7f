"""The labels that start a line, as patterns for `flat` text: in small letters, without accents."""

import re

from app.content.importers.lexicon import any_of, verbose
from app.content.importers.options import BOX

_DECORATION = r"""[^\w¿¡"'`$\\<(\[]{0,6}+"""
"""Emoji, stars and the like, before a label."""
_BULLET = r"(?:[-*+–•◦▪■●·]\s++|[•◦▪●]|[🔘🔹🔸⚪🔵]\s*+)"

# Options

BULLET = re.compile(rf"{_BULLET}?{BOX}|{_BULLET}")
LETTERED_OPTION = verbose(rf"""
    (?: {_BULLET} | [*+=>→➡] \ufe0f? [ ]? | x[ ] )?   # a bullet, or a sign that may mark the right option
    (?: {BOX} \s*+ )?
    (?: {any_of("option")} [ ] )?                     # Option A:
    [(\[]? (?P<letter> [a-j] )
    (?P<mark>
        [ ]? \) \.? -? | \] | \.- | \.\)              # a)   a).   [a]   a.-   a.)
      | \. (?! [a-z]\. )                              # a.   but not a.m.
      | [:/] (?=\s) | \s? [-–—] (?=\s) | \t           # a:   a/   a -
    )
""")
NUMBERED_OPTION = re.compile(rf"{_BULLET}?{any_of('option')} ?(?P<number>[1-9]) ?[:.)]")
FIRST_OPTION = re.compile(r"\W{0,4}[aA][.)]")
"""A quick sign of a question, by which a file with too many is refused early. For text as it was written."""
INNER_LETTER = re.compile(r"(?<=[\s;,?:])[*✅]?\(?([A-Ha-h])(\)|\.(?=\s))")
"""The letter of a further option inside a line. For text as it was written."""

# Questions

_NAMED_NUMBER = rf"""
    (?P<word> {any_of("question", "question_label", "answer", "right")} ) \.? [ ]?
    (?: n[or.º°]{{1,2}} [ ]? | \# )?                  # Domanda n. 3
    (?P<named> \d{{1,4}} )
    (?: (?: / | [ ](?:of|de|di|din)[ ] ) \d++ )?      # Question 3 of 10
    (?: [ ]? \( [^()]{{1,30}} \) )?                   # Question 3 (2 points)
    (?: [ ]? (?: \.- | [.):–—-] ) (?!\d) | $          # It ends in a mark, or with the line,
      | (?= \s+[¿¡] ) | (?= \s.*\? )                  # or something is asked after it.
    )
"""
_BARE_NUMBER = r"""
    \(? (?: \d{1,2} \. (?= \d{1,3} [.)] \s ) )?       # the section of 2.3.
    (?P<bare> \d{1,4} )
    (?P<mark>
        \ufe0f? \u20e3                                # the keycap emoji
      | [º°ª]? (?:
            [ ]? \.- | \.? \) -? | [ ]? [.:] (?!\d)   # 3.-   3)   3.   but not 3.5
          | \s? [-–—→] (?= \s+\D | [^\W\d]{2} | [¿¡] )  # 3 - Which   but not 3 - 1
          | \t | (?= [ ][¿¡] )
        )
    )
"""
NUMBERED_QUESTION = verbose(rf"{_DECORATION} (?: {_NAMED_NUMBER} | {_BARE_NUMBER} )")
QUESTION = re.compile(rf"{_DECORATION}{any_of('question', 'question_label')} ?:(?!:)")

# Answers

_ANSWER_WORDS = rf"(?:{any_of('article')}[ ])?{any_of('answer', 'right', 'answer_label')}"
ANSWER = verbose(rf"""
    \W{{0,8}}? {_ANSWER_WORDS} (?: \(s\) )? (?! [\w'’] ) \.? \s*+
    (?: (?P<sure> (?: {any_of("is")} [ ]? )? [:=] | $ )   # Answer:   The answer is:
      | {any_of("is")} \s | / | [-–—→] >?                 # These may also start a sentence of another kind.
    )?
    [\s:]*+
""")
OTHER_ANSWER = re.compile(rf"\W{{0,8}}+(?:\w++ ){{0,2}}?{any_of('answer', 'right')}(?: \w++){{0,3}}: *+")
"""`Your answer:`, which is no key and no part of an option either."""
POINTED_ANSWER = re.compile(r"(?:[-=]>|[→⇒➡👉✅✔✓]\ufe0f?)\s*+")
LATE_ANSWER = re.compile(rf"(?<=\s)[(\[]?(?:[✅✔→]\ufe0f? ?)?{_ANSWER_WORDS} ?:\s*+(?=\S)")
"""`(Answer: B)` after a question or an option, on its line."""
KEY_HEADING = verbose(rf"""
    (?: \W*+ \w++ \W++ ){{0,3}}? \W*+                 # up to three words
    {any_of("key_heading")} \b
    (?: [^\w?:]++ \w++ ){{0,4}} [^\w?]*+              # and up to four more, which ask nothing
""")

# The rest


def _label(topic: str) -> re.Pattern[str]:
    return re.compile(rf"\W{{0,8}}?{any_of(topic)}\s*+(?::|$|[-–—]\s)")


EXPLANATION, TOPIC, ASIDE = _label("explanation"), _label("tags"), _label("aside")
