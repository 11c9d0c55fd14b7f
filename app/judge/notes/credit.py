"""Which of a thing's traits an entry earns."""

from collections.abc import Mapping, Sequence

from app.judge.notes.bowl import Trait
from app.judge.notes.lexicon import COLOUR, PATTERN

_PLAIN = "plain"
_USUAL_PATTERN_COLOURS = frozenset({"white", "black"})


class TraitClaim:
    """The traits of one entry. Each mention is the set of keys that its words can mean."""

    def __init__(
        self, written: Sequence[frozenset[str]], implied: Sequence[frozenset[str]], dimensions: Mapping[str, str]
    ) -> None:
        self._dimensions = dimensions
        self._implied = frozenset[str]().union(*implied)
        self._mentions = {mention: self._dimension(mention) for mention in written}

    def _dimension(self, mention: frozenset[str]) -> str | None:
        kinds = {self._dimensions[key] for key in mention if key in self._dimensions}
        # "Gold" may be a metal, but beside another colour it is still a second guess.
        return COLOUR if COLOUR in kinds else min(kinds, default=None)

    def earns(self, traits: Sequence[Trait], own_keys: frozenset[str]) -> tuple[str, ...]:
        said: set[str] = set()
        wrong: dict[str, list[frozenset[str]]] = {}
        for mention, dimension in self._mentions.items():
            if right := mention & own_keys:
                # "Gold" earns yellow or metal, not both.
                said.add(min(right - said or right, key=lambda key: (self._dimensions.get(key) != COLOUR, key)))
            elif dimension:
                wrong.setdefault(dimension, []).append(mention)
        said |= self._implied & own_keys
        if not said:
            return ()
        if self._is_colour_of_pattern(wrong.get(COLOUR, []), own_keys):
            del wrong[COLOUR]
        return tuple(
            trait.text
            for trait in traits
            if trait.parts & said and not any(self._dimensions.get(key) in wrong for key in trait.parts | trait.shades)
        )

    def _is_colour_of_pattern(self, colours: Sequence[frozenset[str]], own_keys: frozenset[str]) -> bool:
        """Is the one wrong colour that of the thing's pattern? Stripes and dots have a colour of their own."""
        return (
            len(colours) == 1
            and any(self._dimensions.get(key) == PATTERN and key != _PLAIN for key in own_keys)
            and (PATTERN in self._mentions.values() or bool(colours[0] & _USUAL_PATTERN_COLOURS))
        )
