"""Paints an object's drawing with the traits that it was dealt. `look.toml` lists the placeholders."""

from collections.abc import Iterator
from itertools import product

from app.content.object_kinds import kinds
from app.content.pictures.drawings import document, settings, shapes

DEFAULT_MATERIAL = "plastic"
# The paints that any drawing may refer to by id, and the material of each.
FIXED_PAINTS = {"steel": "metal", "wood": "wood"}


def object_names(key: str) -> Iterator[str]:
    """List the name of each picture of one object."""
    return ("_".join((key, *traits)) for traits in product(*kinds()[key].values()))


def object_svg(name: str) -> bytes | None:
    """Draw the picture called, say, `button_green_small`, or return None if no object is dealt so."""
    key, *dealt = name.split("_")
    choices = kinds().get(key)
    if choices is None or len(dealt) != len(choices):
        return None
    traits = dict(zip(choices, dealt, strict=True))
    if any(trait not in choices[dimension] for dimension, trait in traits.items()):
        return None
    return _paint(key, traits).encode()


def _paint(key: str, traits: dict[str, str]) -> str:
    look = settings("look")
    material = traits.get("material", DEFAULT_MATERIAL)
    colours = look["colours"][traits["colour"]] if "colour" in traits else look["materials"][material]
    paints = {name: (made_of, look["materials"][made_of]) for name, made_of in FIXED_PAINTS.items()}
    body = bare = colours["colour"]
    if surface := traits.get("pattern") or traits.get("material"):
        paints["body"] = (surface, colours)
        body = "url(#body)"
    if material != DEFAULT_MATERIAL:
        paints["bare"] = (material, look["materials"][material])
        bare = "url(#bare)"
    drawing = shapes(f"objects/{key}").substitute(colours, body=body, bare=bare, ink=look["ink"])
    used_paints = "".join(
        shapes(f"paints/{paint}").substitute(palette, id=name)
        for name, (paint, palette) in paints.items()
        if f"url(#{name})" in drawing
    )
    size = look["sizes"][traits.get("size", "unsized")]
    return document("tile").substitute(size, paints=used_paints, drawing=drawing, ink=look["ink"])
