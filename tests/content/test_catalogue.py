import pytest

from app.content import object_kinds
from app.content.catalogue import catalogue, object_terms, trait_terms
from app.content.languages import LANGUAGES, read_rows
from app.content.packs import PackObject
from app.engine.text import fold


def dealt(language, key):
    return next(each for each in catalogue(language).objects if each.key == key)


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_object_has_its_choices_in_the_order_of_its_dimensions(language):
    found = {
        each.key: [tuple(trait.key for trait in traits) for traits in each.choices]
        for each in catalogue(language).objects
    }
    assert found == {key: list(choices.values()) for key, choices in object_kinds.kinds().items()}
    assert len(found) >= 150


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_key_or_name_is_listed_twice(language):
    objects = list(read_rows(language, "objects.txt"))
    traits = list(read_rows(language, "traits.txt"))
    assert len({row[0] for row in objects}) == len({fold(row[1]) for row in objects}) == len(objects)
    assert len({row[0] for row in traits}) == len(traits)


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_object_has_a_gender_that_the_traits_agree_with(language):
    genders = next(read_rows(language, "traits.txt"))[1].replace(",", " ").split()
    assert [row[0] for row in read_rows(language, "objects.txt") if row[2] not in genders] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_traits_have_the_dimensions_of_the_catalogue(language):
    listed = {(terms.key, terms.dimension) for terms in trait_terms(language)}
    assert listed >= {(key, name) for name, keys in object_kinds.dimensions().items() for key in keys}


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_form_is_spelt_out(language):
    forms = [form for terms in (*object_terms(language), *trait_terms(language)) for form in terms.forms]
    assert [form for form in forms if not form or set(form) & set("()/|")] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_dealt_object_is_valid_in_a_pack_and_its_choices_read_differently(language):
    for each in catalogue(language).objects:
        assert PackObject(name=each.name, traits=[traits[0].text for traits in each.choices]).name == each.name
        texts = [trait.text for traits in each.choices for trait in traits]
        assert len(set(texts)) == len(texts)


@pytest.mark.parametrize(
    ("language", "key", "name", "texts"),
    [
        ("ro", "key", "cheie", {"mică", "roșie"}),
        ("ro", "cork", "dop", {"alb", "de plastic"}),
        ("ro", "sunglasses", "ochelari de soare", {"albaștri", "mari"}),
        ("ro", "headphones", "căști", {"albastre", "mici"}),
        ("es", "scissors", "tijeras", {"rojas", "pequeñas", "azules"}),
        ("es", "button", "botón", {"rojo", "pequeño"}),
        ("it", "scissors", "forbici", {"bianche", "grandi"}),
        ("en", "spoon", "spoon", {"wooden", "small"}),
    ],
)
def test_traits_agree_with_the_name(language, key, name, texts):
    found = dealt(language, key)
    assert found.name == name
    assert texts <= {trait.text for traits in found.choices for trait in traits}
