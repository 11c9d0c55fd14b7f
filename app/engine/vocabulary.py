"""What the built-in content knows about a language. It is handed to the judge and to the bots."""

from app.engine.model import Record


class WordFacts(Record, frozen=True):
    """A built-in word. `associations` are valid one-word clues, the most obvious first."""

    word: str
    translations: tuple[str, ...] = ()
    homophones: tuple[str, ...] = ()
    family: tuple[str, ...] = ()
    associations: tuple[str, ...] = ()


class ObjectTerms(Record, frozen=True):
    """A built-in object's name, and every other way to write it: plurals and synonyms."""

    key: str
    name: str
    forms: tuple[str, ...] = ()
    dealt: bool = True
    """False for one that is known only because players may bring it."""


class TraitTerms(Record, frozen=True):
    """Every way to write a trait. Two traits of one `dimension` (colour, size...) contradict each other."""

    key: str
    dimension: str
    forms: tuple[str, ...] = ()


class WordVectors(Record, frozen=True):
    """Words, and a row of `bits` of one width for each. The more two rows agree, the more their words go together."""

    words: tuple[str, ...] = ()
    bits: bytes = b""


class Vocabulary(Record, frozen=True):
    """What house bots know of a language's words and objects."""

    language: str
    words: tuple[WordFacts, ...] = ()
    objects: tuple[ObjectTerms, ...] = ()
    traits: tuple[TraitTerms, ...] = ()
    wider_words: tuple[WordFacts, ...] = ()
    """Common words, in the deck or not, with their associations alone. Those have not been checked by the judge."""
    vectors: WordVectors = WordVectors()
