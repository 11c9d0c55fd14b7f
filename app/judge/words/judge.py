"""The verdicts on clues and guesses."""

from collections.abc import Sequence

import simplemma
from rapidfuzz.distance import OSA

from app.engine.judge import ClueVerdict, Verdict
from app.engine.text import fold
from app.engine.vocabulary import WordFacts


class WordJudge:
    def __init__(self, language: str, words: Sequence[WordFacts] = ()) -> None:
        self.language = language
        self._facts = {fold(facts.word): facts for facts in words}
        self.is_word("a")

    def is_word(self, token: str) -> bool:
        return bool(token) and simplemma.is_known(fold(token), self.language)

    def lemmas(self, token: str) -> frozenset[str]:
        token = fold(token)
        return frozenset({token, fold(simplemma.lemmatize(token, self.language))} if token else ())

    def compare(self, a: str, b: str) -> Verdict:
        a, b = fold(a), fold(b)
        if a == b:
            return Verdict(same=True, sure=True, reason="identical")
        if self.lemmas(a) & self.lemmas(b):
            return Verdict(same=True, sure=True, reason="inflection")
        if self.is_word(a) != self.is_word(b) and OSA.distance(a, b) == 1:
            return Verdict(same=True, sure=False, reason="misspelling")
        return Verdict(same=False, sure=False, reason="different")

    def check_guess(self, guess: str, word: str) -> Verdict:
        return self.compare(guess, word)

    def check_clue(self, clue: str, word: str) -> ClueVerdict:
        verdict = self.compare(clue, word)
        if verdict.reason == "identical":
            return ClueVerdict(invalid=True, sure=True, reason="the_word")
        if verdict.same:
            return ClueVerdict(invalid=True, sure=verdict.sure, reason="word_family")
        return ClueVerdict(invalid=False, sure=True)
