"""Maps each typed word to the known words that it may stand for."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

from rapidfuzz import process
from rapidfuzz.distance import OSA

from app.judge.notes.bowl import Bowl
from app.judge.notes.grammar import Role
from app.judge.notes.lexicon import Lexicon
from app.judge.notes.phrases import Word
from app.judge.notes.tokens import Token, TokenType, plain
from app.judge.notes.typos import FREQUENT, RARE, TypoCandidates
from app.judge.words import WordJudge

_SHORTEST_LOOKUP = 3
_LONGEST_WORD = 30
_TWO_TYPOS_FROM = 9
_CACHED_WORDS = 2048


@dataclass(slots=True)
class _Quota:
    """The slow steps that one note has left. Without them, a word is taken as it is written."""

    words: int = 64
    """Different words to look for in the dictionary."""
    searches: int = 24
    """Unknown words to search for typos."""
    comparisons: int = 8
    """Pairs for the general word comparison."""


def _is_typo(typed: str, meant: str, distance: int) -> bool:
    """Is `typed` close enough to be a typo? The shorter a word, the fewer edits leave it recognisable."""
    if distance > 1:
        return len(meant) >= _TWO_TYPOS_FROM and typed[0] == meant[0]
    if min(len(typed), len(meant)) > 3:
        return True
    return len(meant) >= 3 and typed[0] == meant[0] and (set(typed) == set(meant) or len(meant) > len(typed))


def _edges(word: str) -> tuple[str, str]:
    """Return a word's two index keys. A typo keeps its first letter, or else its last two."""
    return f"{word[:1]}-", f"-{word[-2:]}"


def _most_typos(typed: str) -> int:
    return 2 if len(typed) >= _TWO_TYPOS_FROM - 1 else 1


def _typos(typed: str, known: Sequence[str]) -> list[tuple[int, str]]:
    near = process.extract(typed, known, scorer=OSA.distance, score_cutoff=_most_typos(typed), limit=6)
    return [(distance, word) for word, distance, _ in near if _is_typo(typed, word, distance)]


class Speller:
    def __init__(self, lexicon: Lexicon, words: WordJudge) -> None:
        self._lexicon = lexicon
        self._grammar = lexicon.grammar
        self._words = words
        self._known = lexicon.phrases.words
        self._by_edge: dict[tuple[int, str], list[str]] = {}
        for word in self._known:
            for edge in _edges(word):
                self._by_edge.setdefault((len(word), edge), []).append(word)
        self._by_sound = {self._grammar.sound(word): word for word in sorted(self._known) if len(word) > 3}
        self._is_word = lru_cache(_CACHED_WORDS)(self._find_is_word)
        self._lemmas = lru_cache(_CACHED_WORDS)(self._find_lemmas)
        self._built_in_typos = lru_cache(_CACHED_WORDS)(self._find_built_in_typos)

    def read(self, tokens: Iterable[Token], bowl: Bowl) -> list[Word]:
        quota = _Quota()
        seen: dict[tuple[str, str], Word] = {}
        words = []
        pending = deque(tokens)
        while pending:
            token = pending.popleft()
            if not token.plain.isalpha() and (meant := self._lexicon.stands_for(token.plain)):
                words.append(self._sign(token, meant, bowl))
                continue
            if word := seen.get((token.plain, token.spelt)):
                words.append(Word(token, word.role, word.readings, word.in_phrase, word.is_trait))
                continue
            role = self._grammar.role(token)
            readings: tuple[str, ...] = (token.plain,)
            lemmas: tuple[str, ...] = ()
            if role is Role.CONTENT and len(token.plain) <= _LONGEST_WORD and quota.words:
                quota.words -= 1
                own = bowl.spellings.get(token.plain, token.spelt)
                # A missing accent is only haste, but one that was typed is meant.
                if token.spelt != token.plain and self._lexicon.accents_matter(token.spelt, own):
                    readings = ()
                elif token.plain in self._known:
                    lemmas = self._lemmas(token.spelt)
                    readings += self._lemmas_of_known(token, lemmas, bowl)
                elif token.plain in bowl.phrases.words:
                    lemmas = self._lemmas(token.spelt)
                    readings += lemmas
                elif quota.searches:
                    quota.searches -= 1
                    typos = TypoCandidates(token.plain, bowl.typo_words, self._grammar)
                    readings += self._look_up(token, bowl, typos, quota)
                    if len(readings) == 1 and (halves := self._halves(token, bowl)):
                        pending.extendleft(reversed(halves))
                        continue
                    lemmas = tuple(typos.within_name())
            elif role is Role.NEGATION:
                lemmas = self._grammar.negations  # "no tenía pilas" is "sin pilas"
            is_trait = any(self._is_trait(reading, bowl) for reading in readings)
            word = Word(token, role, readings, tuple(dict.fromkeys(readings + lemmas)), is_trait)
            seen[token.plain, token.spelt] = word
            words.append(word)
        return words

    def completed(self, word: Word, bowl: Bowl) -> Word:
        """Complete a note's last word, which the end of the time may have cut short: "green pep", "cepillo de di"."""
        typed = word.token.plain
        endings = tuple(each for each in bowl.words if each.startswith(typed) and each != typed)
        if word.token.type is not TokenType.WORD or not endings or not bowl.phrases.words.isdisjoint(word.readings):
            return word
        is_whole = typed in self._known or typed in self._lexicon.concrete or self._words.frequency(typed) >= FREQUENT
        if is_whole or word.role is not Role.CONTENT or len(typed) < _SHORTEST_LOOKUP or len(endings) > 1:
            return word._replace(in_phrase=word.in_phrase + endings)
        return Word(word.token, word.role, endings, endings, self._is_trait(endings[0], bowl))

    def _sign(self, token: Token, meant: tuple[str, ...], bowl: Bowl) -> Word:
        """Read an emoji or an amount. Its unit may be a thing of the bowl too: "un leu" is also a lion."""
        readings = (token.plain, *meant, *bowl.phrases.words & {token.spelt})
        is_trait = any(self._is_trait(reading, bowl) for reading in readings)
        return Word(token, Role.CONTENT, readings, (*readings, token.spelt or token.plain), is_trait)

    def _is_trait(self, word: str, bowl: Bowl) -> bool:
        return word in self._lexicon.trait_words or bool((own := bowl.phrases.get([word])) and own.traits)

    def _find_lemmas(self, spelt: str) -> tuple[str, ...]:
        found = set(map(plain, self._words.lemmas(spelt)))
        found.update(self._lexicon.bases(spelt, besides=found))
        return tuple(sorted(found - {plain(spelt)}))

    def _find_built_in_typos(self, typed: str) -> list[tuple[int, str]]:
        by_ear = self._by_sound.get(self._grammar.sound(typed))
        lengths = range(len(typed) - _most_typos(typed), len(typed) + _most_typos(typed) + 1)
        alike = [word for key in product(lengths, _edges(typed)) for word in self._by_edge.get(key, ())]
        near = process.extract(typed, alike, scorer=OSA.distance, score_cutoff=_most_typos(typed), limit=None)
        return _typos(typed, sorted({word for word, _, _ in near})) + ([(1, by_ear)] if by_ear else [])

    def _lemmas_of_known(self, token: Token, lemmas: tuple[str, ...], bowl: Bowl) -> tuple[str, ...]:
        """Return the lemmas that a known word may also stand for.

        A known name or trait means itself: "glasses" is not a glass. Other known words may be inflected.
        """
        if token.plain in self._lexicon.trait_words:
            return ()
        if token.plain in self._lexicon.object_words:
            same = tuple(word for word in lemmas if self._lexicon.name_one_object(token.plain, word))
            own_trait = bowl.trait_stems.get(self._grammar.trait_stem(token.plain))
            return (*same, own_trait) if own_trait else same
        if token.plain.endswith(self._grammar.verb_endings):
            return ()
        return tuple(word for word in lemmas if word in bowl.phrases.words or word in self._lexicon.object_words)

    def _look_up(self, token: Token, bowl: Bowl, typos: TypoCandidates, quota: _Quota) -> tuple[str, ...]:
        typed = token.plain
        if len(typed) < _SHORTEST_LOOKUP:
            return ()
        if own_trait := bowl.trait_stems.get(self._grammar.trait_stem(typed)):
            return (own_trait,)
        is_word = self._is_word(token.spelt)
        found = [word for word in self._lemmas(token.spelt) if word in self._known or word in bowl.phrases.words]
        found = found or self._own_relatives(token, bowl, is_word, quota)
        if not found and not is_word:
            found = self._nearest(typed, bowl, typos) or typos.far_away()
        elif not found:
            found = self._meant_by_word(token, typos)
        if is_word and typed.endswith(self._grammar.verb_endings):
            # "Training" names no train.
            return tuple(word for word in found if self._is_trait(word, bowl))
        return tuple(found)

    def _meant_by_word(self, token: Token, typos: TypoCandidates) -> list[str]:
        """Return what a real word may be a typo for.

        An everyday thing is never one. The commoner any other word is, the closer it must be.
        """
        typed = token.plain
        forms = {typed, *self._lemmas(token.spelt)}
        frequency = max(map(self._words.frequency, self._words.lemmas(token.spelt)))
        if not forms.isdisjoint(self._lexicon.concrete) or self._grammar.is_description(typed):
            return []
        if found := typos.by_ear() or typos.swapped():
            return found
        if len(typed) > _SHORTEST_LOOKUP and self._words.frequency(token.spelt) < RARE:
            return typos.one_away()
        return typos.dropped() if frequency < FREQUENT and forms.isdisjoint(self._lexicon.familiar) else []

    def _halves(self, token: Token, bowl: Bowl) -> list[Token]:
        """Split a name and a trait that were typed without the space: "redkey"."""
        typed = token.plain
        if len(typed) != token.end - token.start or self._is_word(token.spelt):
            return []
        for cut in range(_SHORTEST_LOOKUP, len(typed) - _SHORTEST_LOOKUP + 1):
            halves = typed[:cut], typed[cut:]
            known = all(half in self._known or half in bowl.phrases.words for half in halves)
            if known and any(self._is_trait(half, bowl) for half in halves):
                middle = token.start + cut
                return [
                    Token(TokenType.WORD, halves[0], halves[0], token.start, middle),
                    Token(TokenType.WORD, halves[1], halves[1], middle, token.end),
                ]
        return []

    def _find_is_word(self, spelt: str) -> bool:
        """Is this a word, accents aside? "Razon" is "razón", and no typo for "tazón"."""
        return self._words.is_word(spelt) or any(
            self._words.is_word(lemma) and plain(lemma) == plain(spelt) for lemma in self._words.lemmas(spelt)
        )

    def _nearest(self, typed: str, bowl: Bowl, typos: TypoCandidates) -> list[str]:
        near = _typos(typed, bowl.words) + self._built_in_typos(typed) + [(1, word) for word in typos.by_ear()]
        fewest = min((distance for distance, _ in near), default=0)
        return list(dict.fromkeys(word for distance, word in near if distance == fewest))

    def _own_relatives(self, token: Token, bowl: Bowl, is_word: bool, quota: _Quota) -> list[str]:
        """The bowl's word that the general comparison takes for this one. A trait's family counts too."""
        most = 2 if len(token.plain) < 6 else 4
        near = process.extract(token.plain, bowl.words, scorer=OSA.distance, score_cutoff=most, limit=2)
        for word, _, _ in near:
            # A built-in word's forms are listed, so nothing need be guessed about it.
            built_in = word in self._lexicon.trait_words or word in self._lexicon.object_words
            if word[0] == token.plain[0] and not built_in and quota.comparisons:
                quota.comparisons -= 1
                judge = self._words.compare if self._is_trait(word, bowl) else self._words.check_guess
                verdict = judge(token.spelt, bowl.spellings[word])
                # A real word is no typo, but it may be another spelling: "sanitizer" and "sanitiser".
                if verdict.same and (verdict.sure or not is_word or verdict.reason != "misspelling"):
                    return [word]
        return []
