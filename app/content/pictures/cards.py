"""Lays out the faces of the Spanish deck from the drawings in `cards/` and the places in `cards.toml`."""

from functools import cache

from app.content.pictures.drawings import document, settings, shapes


@cache
def card_names() -> tuple[str, ...]:
    """List the cards' names, from `oros-1` to `bastos-12`."""
    deck = settings("cards")
    return tuple(f"{suit}-{rank}" for suit in deck["suits"] for rank in deck["ranks"])


def card_svg(name: str) -> bytes | None:
    """Draw the face called, say, `copas-11`, or return None if the deck has no such card."""
    if name not in card_names():
        return None
    suit_key, rank_key = name.split("-")
    deck = settings("cards")
    suit, rank = deck["suits"][suit_key], deck["ranks"][rank_key]
    backdrop = shapes(f"cards/{rank['drawing']}").substitute(suit) if "drawing" in rank else ""
    pip = shapes(f"cards/{suit_key}").substitute(suit)
    pips = "".join(f'<g transform="translate({x} {y}) scale({scale})">{pip}</g>' for x, y, scale in rank[suit["shape"]])
    return document("cards/face").substitute(suit, index=rank["index"], drawing=backdrop + pips).encode()
