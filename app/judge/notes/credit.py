"""Which of a thing's traits an entry earns."""

from collections.abc import Mapping, Sequence

from app.judge.notes.bowl import Trait

_COLOUR, _PATTERN, _PLAIN = "colour", "pattern", "plain"


def earned(
    written: Sequence[frozenset[str]],
    implied: Sequence[frozenset[str]],
    traits: Sequence[Trait],
    own_keys: frozenset[str],
    dimensions: Mapping[str, str],
) -> tuple[str, ...]:
    """Each of `written` and `implied` is one mention: the keys that it can mean."""
    said: set[str] = set()
    wrong: dict[str, int] = {}
    for mention in written:
        if right := mention & own_keys:
            # "Gold" earns yellow or metal, not both.
            said.add(min(right - said or right))
        elif len(kinds := {dimensions[key] for key in mention if key in dimensions}) == 1:
            kind = kinds.pop()
            wrong[kind] = wrong.get(kind, 0) + 1
    if not said and not implied:
        return ()
    said.update(*(mention & own_keys for mention in implied))
    if wrong.get(_COLOUR) == 1 and any(dimensions.get(key) == _PATTERN and key != _PLAIN for key in said):
        # Stripes and dots have a colour of their own.
        del wrong[_COLOUR]
    return tuple(
        trait.text
        for trait in traits
        if trait.parts <= said and not any(dimensions.get(key) in wrong for key in trait.parts | trait.shades)
    )
