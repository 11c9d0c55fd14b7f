"""What else people call a player's object whose name has several words."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from app.judge.notes.grammar import Grammar, Role
from app.judge.notes.lexicon import Fit, Lexicon
from app.judge.notes.phrases import essential
from app.judge.notes.tokens import Token

Phrase = Sequence[str]


def other_names(name: str, tokens: Sequence[Token], lexicon: Lexicon, is_listed: bool) -> list[tuple[Phrase, Fit]]:
    grammar = lexicon.grammar
    phrase = essential(tokens, grammar)
    without_modifiers = tuple(word for word in phrase if word not in grammar.modifiers)  # a toy cow is a cow
    same = [without_modifiers, *_singulars(phrase, grammar)]
    loose = [*_shorter(tokens, lexicon, is_listed), *_brand(name, tokens, grammar)]
    fits = [(each, Fit.SYNONYM) for each in same if each != phrase] + [(each, Fit.LOOSE) for each in loose]
    return [(each, fit) for each, fit in fits if any(each)]


def _singulars(phrase: Phrase, grammar: Grammar) -> list[Phrase]:
    """Return a plural name in the singular. An adjective after the head word may agree: "notas adhesivas"."""
    head = 0 if grammar.head_first else len(phrase) - 1
    after = phrase[head + 1 :]
    rests = [after, *((base, *after[1:]) for word in after[:1] for base in grammar.bases(word))]
    return [(*phrase[:head], base, *rest) for base in grammar.bases(phrase[head]) for rest in rests]


def without_origin(name: str, tokens: Sequence[Token], grammar: Grammar) -> Phrase:
    """Return a name without its place of origin.

    A "magnet from Venice" is any magnet, but a "jar of Nutella" is not any jar.
    """
    for place, (link, word) in enumerate(pairwise(tokens)):
        if grammar.role(link) is Role.LINK and name[word.start : word.end].istitle() and not name.istitle():
            phrase = essential(tokens[:place], grammar)
            return phrase if grammar.portions.isdisjoint(phrase) else ()
    return ()


def _brand(name: str, tokens: Sequence[Token], grammar: Grammar) -> list[Phrase]:
    """Return the brand in a name. A "tin of Nivea" is also "nivea". Capitals tell nothing where every word has one."""
    content = [token for token in tokens if grammar.role(token) is Role.CONTENT]
    capitalised = [token for token in content if name[token.start].isupper()]
    brand = [token.plain for token in capitalised if token.start]
    return [brand, ["".join(brand)]] if len(capitalised) < len(content) else []


def _shorter(tokens: Sequence[Token], lexicon: Lexicon, is_listed: bool) -> Iterator[Phrase]:
    """Yield a name's short forms.

    An "old house key" is also "house key" and "key"; a "bag of marbles" is also "marbles".
    """
    grammar = lexicon.grammar
    groups: list[list[str]] = [[]]
    for token in tokens:
        role = grammar.role(token)
        if role in (Role.LINK, Role.WITH) and groups[-1]:
            groups.append([])
        elif role is Role.CONTENT:
            groups[-1].append(token.plain)
    main = [word for word in groups[0] if word not in lexicon.trait_words or word in lexicon.object_words]
    if not main or (not grammar.head_first and main[-1] != groups[0][-1]):
        return  # a "tea light" is neither tea nor, in a note, "light"
    head = main[0 if grammar.head_first else -1]
    rest = [word for group in groups[1:] for word in group]
    yield from ([head], main, main + rest[:3], main + rest[:1], main[:2] if grammar.head_first else main[-2:])
    contents = rest or [word for word in main if word != head]
    # With no link, a listed name is a thing in its own right: a "pencil pot" is no "pencil".
    if head in grammar.portions and (rest or not (is_listed and lexicon.phrases.get(contents))):
        yield from (contents, ["".join(contents)])
