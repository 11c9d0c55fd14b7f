"""Recognises clues that are no word: made-up words, and sentences written without spaces."""

import re

from app.engine.text import fold
from app.judge.words.comparison import Comparison
from app.judge.words.letters import bare, letter_runs, split_words
from app.judge.words.lexicon import Lexicon, shared_words
from app.judge.words.spelling import Spelling
from app.judge.words.tables import Tables

_LONGEST_ACRONYM = 6
# Fewer letters than this beside a digit or a symbol are a code that people use: R2D2, mp3, AT&T.
_SHORTEST_BESIDE_A_SYMBOL = 4
# Two joined words are a compound as often as not, and no list holds all of those.
_WORDS_IN_A_SENTENCE = 3
_APOSTROPHE = re.compile("[’‘`ʼ]")


class Invention:
    """Tells whether a clue is made up. Numbers, symbols and acronyms are not."""

    def __init__(self, lexicon: Lexicon, spelling: Spelling, comparison: Comparison, tables: Tables) -> None:
        self._lexicon = lexicon
        self._spelling = spelling
        self._comparison = comparison
        self._tables = tables
        self._loans = shared_words(tables.loans_from)

    def is_invented(self, clue: str) -> bool:
        runs = letter_runs(clue)
        if (clue.isupper() and len(clue) <= _LONGEST_ACRONYM) or self._is_set_phrase(clue, "".join(runs)):
            return False
        words = {run for run in runs if len(run) > 1 or run in self._tables.small_words}
        if len(words) >= _WORDS_IN_A_SENTENCE:
            return True
        if len(runs) > _LONGEST_ACRONYM:
            return len(set(runs)) > _WORDS_IN_A_SENTENCE
        alone = split_words(clue)
        return not all(self.is_attested(run) for run in words if run in alone or len(run) >= _SHORTEST_BESIDE_A_SYMBOL)

    def is_attested(self, word: str) -> bool:
        """Does any list hold this folded word, or a word that it is a form of?"""
        if self._lexicon.frequency(word) or self._spelling.is_word(word) or bare(word) in self._loans:
            return True
        return len(self._comparison.lemmas(word)) > 1

    def _is_set_phrase(self, clue: str, letters: str) -> bool:
        """Is it known as a whole, as merry-go-round is?"""
        if self._lexicon.has_entry(_APOSTROPHE.sub("'", fold(clue))) or self._lexicon.frequency(letters):
            return True
        return not self._tables.hyphenated.isdisjoint((bare(letters), bare(letters).removesuffix("s")))
