import re
from math import prod
from xml.etree.ElementTree import fromstring

import pytest

from app.content.languages import DATA
from app.content.object_kinds import dimensions, kinds
from app.content.pictures import card_names, card_svg, object_names, object_svg
from app.games.bowl_memory.supply import object_picture
from app.games.suit_quiz.deck import card_picture

SVG = "{http://www.w3.org/2000/svg}"
PLAIN_ELEMENTS = {
    "svg",
    "defs",
    "g",
    "path",
    "rect",
    "circle",
    "ellipse",
    "pattern",
    "linearGradient",
    "stop",
}
SUITS = ("oros", "copas", "espadas", "bastos")
RANKS = (1, 2, 3, 4, 5, 6, 7, 10, 11, 12)


@pytest.fixture(scope="module")
def pictures():
    objects = {name: object_svg(name) for key in kinds() for name in object_names(key)}
    return objects | {name: card_svg(name) for name in card_names()}


def stem(address):
    return address.rpartition("/")[2].removesuffix(".svg")


def test_the_catalogue_fills_a_full_table_and_has_the_classic_objects():
    assert len(kinds()) >= 150
    classics = {"matchbox", "ping-pong-ball", "key", "paper-clip", "toy", "button", "eraser", "cork"}
    assert classics <= kinds().keys()


def test_each_object_has_two_or_three_dimensions_of_known_traits():
    for key, choices in kinds().items():
        assert re.fullmatch(r"[a-z]+(-[a-z]+)*", key)
        assert len(choices) in (2, 3), key
        assert prod(map(len, choices.values())) >= 4, key
        assert not {"pattern", "material"} <= choices.keys(), f"{key}: one surface cannot show both"
        for dimension, traits in choices.items():
            assert set(traits) <= set(dimensions()[dimension]), key


def test_there_is_one_drawing_an_object():
    assert {path.stem for path in (DATA / "pictures" / "objects").iterdir()} == kinds().keys()


def test_every_picture_is_plain_self_contained_svg(pictures):
    for name, picture in pictures.items():
        root = fromstring(picture)
        assert root.tag == f"{SVG}svg" and root.get("viewBox"), name
        assert not "".join(root.itertext()).strip(), name
        assert b"$" not in picture, name
        for element in root.iter():
            assert element.tag.removeprefix(SVG) in PLAIN_ELEMENTS, name
            assert not any(re.search("^on|style|href", attribute) for attribute in element.attrib), name
        paints = {f"#{element.get('id')}" for element in root.iter() if element.get("id")}
        assert set(re.findall(r"url\((.*?)\)", picture.decode())) == paints, name


def test_no_two_pictures_are_alike(pictures):
    assert len(set(pictures.values())) == len(pictures)


def test_no_picture_gives_away_the_name_of_its_object():
    for key in kinds():
        assert not re.search(rf"\b{key}\b", object_svg(next(object_names(key))).decode()), key


@pytest.mark.parametrize("colour", ["red", "green", "blue"])
def test_an_object_is_painted_in_its_colour(colour):
    _, _, _, drawing = fromstring(object_svg(f"button_{colour}_large"))
    channels = dict(zip(("red", "green", "blue"), bytes.fromhex(drawing[0].get("fill")[1:]), strict=True))
    assert max(channels, key=channels.get) == colour


def test_small_is_far_smaller_than_large_on_the_same_mat():
    def mat_and_scale(size):
        _, _, mat, drawing = fromstring(object_svg(f"key_red_{size}"))
        return mat.attrib, float(re.search(r"scale\((.*?)\)", drawing.get("transform"))[1])

    (small_mat, small), (large_mat, large) = mat_and_scale("small"), mat_and_scale("large")
    assert small_mat == large_mat
    assert small < 0.6 * large


def test_the_addresses_in_a_game_lead_to_pictures():
    assert object_svg(stem(object_picture("button", ["green", "small"])))
    assert card_names() == tuple(stem(card_picture(suit, rank)) for suit in SUITS for rank in RANKS)


@pytest.mark.parametrize("suit", SUITS)
def test_a_card_has_its_number_of_pips_and_the_frame_of_its_suit(suit):
    for rank in RANKS:
        frame, drawing, *_ = fromstring(card_svg(f"{suit}-{rank}"))[1]
        pips = [group for group in drawing if "scale" in group.get("transform", "")]
        assert len(pips) == (rank if rank < 10 else 1)
        breaks_at_top_and_bottom = frame.get("d").count("m")
        assert breaks_at_top_and_bottom == 2 * SUITS.index(suit)


@pytest.mark.parametrize(
    "name",
    [
        "",
        "_",
        "button",
        "button_green",
        "button_small_green",
        "button_green_small_striped",
        "button_green_small.svg",
        "Button_green_small",
        "banana_blue_small",
        "unicorn_green_small",
        "../tile",
        "oros",
        "oros-8",
        "oros-01",
        "oros-13",
        "hearts-1",
        "face-1",
    ],
)
def test_a_bad_name_has_no_picture(name):
    assert object_svg(name) is None
    assert card_svg(name) is None
