"""Marks a note, or a guess, against a bowl."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from threading import Lock

from cachetools import LRUCache, cached

from app.engine.judge import Entry, Thing
from app.engine.vocabulary import Vocabulary
from app.judge.notes.assignment import best_pairing
from app.judge.notes.bowl import Bowl
from app.judge.notes.chunks import Chunk, Kind, chunk, copied
from app.judge.notes.copies import Copy
from app.judge.notes.credit import TraitClaim
from app.judge.notes.entries import EntryReader
from app.judge.notes.grammar import Grammar
from app.judge.notes.headings import Heading, take_headings
from app.judge.notes.lexicon import Fit, Lexicon
from app.judge.notes.lines import with_unread_lines
from app.judge.notes.phrases import Word
from app.judge.notes.raw_entry import RawEntry
from app.judge.notes.spelling import Speller
from app.judge.notes.tokens import end_of_tokens
from app.judge.words import WordJudge

_CACHED_BOWL_BYTES = 6 * 1024 * 1024
# How much of a note is read. A full bowl has 24 places.
_MAX_TOKENS = 400
_MAX_NAMES = 96
_MAY_NAME = (Kind.NAME, Kind.NAME_OR_TRAIT, Kind.UNKNOWN)


class NoteMarker:
    def __init__(self, vocabulary: Vocabulary, words: WordJudge) -> None:
        self._lexicon = Lexicon(vocabulary, Grammar(vocabulary.language), words)
        self._speller = Speller(self._lexicon, words)
        self._reader = EntryReader(self._lexicon)
        bowls: LRUCache[object, Bowl] = LRUCache(_CACHED_BOWL_BYTES, getsizeof=_cache_weight)
        self._index = cached(bowls, lock=Lock())(self._build_index)

    def mark(self, text: str, things: Sequence[Thing]) -> tuple[Entry, ...]:
        bowl = self._index(tuple(things))
        places = len(things)
        entries = with_unread_lines(*self._read(text, bowl, may_be_cut=True), text, places)
        options = [self._options(entry, bowl) for entry in entries[:places]]
        # The most points first; then the closest names; then the earliest entries.
        tie_breaks = places * places + 1
        point = tie_breaks * (places * Fit.EXACT + 1)
        pairing = best_pairing(
            [
                {
                    thing: (1 + len(traits)) * point + fit * tie_breaks + places - place
                    for thing, (fit, traits) in named.items()
                }
                for place, named in enumerate(options)
            ]
        )
        return tuple(
            Entry(_excerpt(text, entry), pairing[place], options[place][pairing[place]][1])
            if place in pairing
            else Entry(_excerpt(text, entry))
            for place, entry in enumerate(entries)
        )

    def identify(self, text: str, things: Sequence[Thing]) -> int | None:
        bowl = self._index(tuple(things))
        named = set()
        entries, _ = self._read(text, bowl)
        for entry in entries:
            ranks = {thing: (len(traits), fit) for thing, (fit, traits) in self._options(entry, bowl).items()}
            best = max(ranks.values(), default=None)
            likeliest = [thing for thing, rank in ranks.items() if rank == best]
            if len(likeliest) != 1:
                return None
            named.add(likeliest[0])
        return named.pop() if len(named) == 1 else None

    def _build_index(self, things: tuple[Thing, ...]) -> Bowl:
        return Bowl(things, self._lexicon)

    def _read(self, text: str, bowl: Bowl, *, may_be_cut: bool = False) -> tuple[list[RawEntry], list[Heading]]:
        """Return a note's entries and headings. Whatever lies past the part that is read is one more entry."""
        copies, prose = _copies_and_prose(text, bowl)
        words = self._speller.read(self._lexicon.grammar.tokenise(prose, numbered=bowl.numbered), bowl)
        if may_be_cut and words and words[-1].token.end == len(text):
            words[-1] = self._speller.completed(words[-1], bowl)
        chunks, end = _up_to_most_names(self._chunks(words, copies, bowl), len(prose))
        chunks, headings = take_headings(chunks, text, self._lexicon.grammar)
        entries = self._reader.read(chunks, bowl)
        for heading in headings:
            for entry in [each for each in entries if heading.start <= each.start < heading.end][: heading.most]:
                entry.add_traits(heading.traits)
        if text[end:].strip():
            entries.append(RawEntry(None, end, len(text)))
        return entries, headings

    def _chunks(self, words: Sequence[Word], copies: Sequence[Copy], bowl: Bowl) -> Iterator[Chunk]:
        done = 0
        for copy in copies:
            reached = bisect_left(words, copy.start, key=lambda word: word.token.start)
            yield from chunk(words[done:reached], self._lexicon, bowl)
            yield from copied(copy, bowl)
            done = reached
        yield from chunk(words[done:], self._lexicon, bowl)

    def _options(self, entry: RawEntry, bowl: Bowl) -> dict[int, tuple[Fit, tuple[str, ...]]]:
        """The things that the entry can name, with how well, and the traits that it would earn."""
        things = entry.things()
        claim = TraitClaim(entry.traits, entry.implied, self._lexicon.dimensions)
        has_exact = Fit.EXACT in things.values()
        options = {}
        for thing, fit in things.items():
            traits = claim.earns(bowl.traits[thing], bowl.keys[thing])
            # With a key in the bowl, "key" means the car key only if a trait says so.
            if traits or fit is Fit.EXACT or not has_exact:
                options[thing] = fit, traits
        return options


def _cache_weight(bowl: Bowl) -> int:
    """Return a bowl's size, capped at the cache's, or the largest would be indexed again for every note."""
    return min(bowl.estimated_bytes, _CACHED_BOWL_BYTES)


def _copies_and_prose(text: str, bowl: Bowl) -> tuple[list[Copy], str]:
    """The part of a note that is read: its exact copies, and its text with spaces in their place."""
    copies = bowl.copies.find(text)
    prose = text
    for copy in copies:
        prose = prose[: copy.start] + " " * (copy.end - copy.start) + prose[copy.end :]
    end = end_of_tokens(prose, _MAX_TOKENS)
    return [copy for copy in copies if copy.start < end], prose[:end]


def _up_to_most_names(chunks: Iterable[Chunk], end: int) -> tuple[list[Chunk], int]:
    """The chunks that are read, and where reading stops: at the first name too many, or else at `end`."""
    kept: list[Chunk] = []
    names = 0
    for each in chunks:
        names += each.kind in _MAY_NAME
        if names > _MAX_NAMES:
            return kept, each.start
        kept.append(each)
    return kept, end


def _excerpt(text: str, entry: RawEntry) -> str:
    written = text[entry.start : entry.end]
    if written.count("(") > written.count(")") and text[entry.end : entry.end + 1] == ")":
        written += ")"
    return " ".join(written.split())
