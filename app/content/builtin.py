"""The built-in content of each language, read from its data files."""

from functools import cache

from app.content import catalogue, related_words
from app.content.languages import read_rows, split_list
from app.content.packs import Content, Phrases, Question, Questions, Words
from app.content.wording import wording
from app.engine.vocabulary import Vocabulary, WordFacts


@cache
def word_facts(language: str) -> tuple[WordFacts, ...]:
    return tuple(WordFacts(word, *map(split_list, lists)) for word, *lists in read_rows(language, "words.txt"))


def words(language: str) -> Words:
    return Words(words=[facts.word for facts in word_facts(language)])


@cache
def questions(language: str) -> Questions:
    """Read the built-in questions. Each right option is moved from first place, for sessions that do not shuffle."""
    dealt = []
    for number, (text, right, *wrong) in enumerate(read_rows(language, "questions.txt")):
        place = sum(text.encode(), number) % (len(wrong) + 1)
        dealt.append(Question(text=text, options=[*wrong[:place], right, *wrong[place:]], answer=place))
    return Questions(questions=dealt)


@cache
def phrases(language: str) -> Phrases:
    return Phrases(topics=wording("phrases", language))


@cache
def vocabulary(language: str) -> Vocabulary:
    return Vocabulary(
        language,
        word_facts(language),
        catalogue.object_terms(language),
        catalogue.trait_terms(language),
        related_words.wider_words(language),
        related_words.vectors(language),
    )


def content(kind: str, language: str) -> Content:
    """Return the built-in pack of a kind."""
    match kind:
        case "words":
            return words(language)
        case "questions":
            return questions(language)
        case "catalogue":
            return catalogue.catalogue(language)
        case "phrases":
            return phrases(language)
    raise LookupError(f"There is no built-in content of the kind {kind!r}.")
