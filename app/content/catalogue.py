"""The built-in objects in one language: what they are called, and every way to write them."""

import re
from functools import cache
from itertools import product
from typing import NamedTuple

from app.content import object_kinds
from app.content.languages import read_rows, split_list
from app.content.packs import Catalogue, CatalogueObject, CatalogueTrait
from app.engine.vocabulary import ObjectTerms, TraitTerms

_ENDINGS = re.compile(r"\(([^()]*)\)")


class _ObjectRow(NamedTuple):
    name: str
    gender: str
    forms: tuple[str, ...]


class _TraitRow(NamedTuple):
    dimension: str
    by_gender: dict[str, str]
    forms: tuple[str, ...]


def _spell_out(cell: str) -> tuple[str, ...]:
    """Expand the forms in a cell, where `roj(o/a)` stands for `rojo, roja`."""
    forms: list[str] = []
    for item in split_list(cell):
        parts = [part.split("/") for part in _ENDINGS.split(item)]
        forms.extend(map("".join, product(*parts)))
    return tuple(forms)


@cache
def _objects(language: str) -> dict[str, _ObjectRow]:
    return {
        key: _ObjectRow(name, gender, tuple(dict.fromkeys(_spell_out(forms) + _spell_out(synonyms))))
        for key, name, gender, forms, synonyms in read_rows(language, "objects.txt")
    }


@cache
def _traits(language: str) -> dict[str, _TraitRow]:
    """Read a language's traits. The first row lists the genders, in the order of each trait's agreeing forms."""
    (_, header), *rows = read_rows(language, "traits.txt")
    columns = [column.split() for column in split_list(header)]
    traits = {}
    for key, dimension, cell, synonyms in rows:
        agreeing = _spell_out(cell)
        if len(agreeing) not in (1, len(columns)):
            raise ValueError(f"{language}/traits.txt: {key} needs one form, or one for each of {header}")
        by_gender = {
            gender: agreeing[place % len(agreeing)] for place, genders in enumerate(columns) for gender in genders
        }
        traits[key] = _TraitRow(dimension, by_gender, tuple(dict.fromkeys(agreeing + _spell_out(synonyms))))
    return traits


@cache
def catalogue(language: str) -> Catalogue:
    """Return the objects that are dealt, each with its traits written to agree with its name."""
    objects, traits = _objects(language), _traits(language)
    return Catalogue(
        objects=[
            CatalogueObject(
                key=key,
                name=objects[key].name,
                choices=[
                    [CatalogueTrait(key=each, text=traits[each].by_gender[objects[key].gender]) for each in keys]
                    for keys in choices.values()
                ],
            )
            for key, choices in object_kinds.kinds().items()
        ]
    )


@cache
def object_terms(language: str) -> tuple[ObjectTerms, ...]:
    """Return every object that the judge knows: those that are dealt, and others that players often bring."""
    dealt = object_kinds.kinds()
    return tuple(ObjectTerms(key, row.name, row.forms, key in dealt) for key, row in _objects(language).items())


@cache
def trait_terms(language: str) -> tuple[TraitTerms, ...]:
    """Return every trait that the judge knows, with its agreeing forms first."""
    return tuple(TraitTerms(key, row.dimension, row.forms) for key, row in _traits(language).items())
