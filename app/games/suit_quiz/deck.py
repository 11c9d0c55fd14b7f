"""The Spanish deck of 40. A card is a number from 0 to 39."""

from typing import Literal

Suit = Literal["oros", "copas", "espadas", "bastos"]
SUITS: tuple[Suit, ...] = ("oros", "copas", "espadas", "bastos")
RANKS = (1, 2, 3, 4, 5, 6, 7, 10, 11, 12)
DECK = range(len(SUITS) * len(RANKS))
HAND = 5
MAX_SWAPS = len(DECK) - HAND - 1  # the cards that are left after the sample and the hand


def suit(card: int) -> Suit:
    return SUITS[card // len(RANKS)]


def rank(card: int) -> int:
    return RANKS[card % len(RANKS)]


def card_picture(suit: str, rank: int) -> str:
    """Return the address of a card's face."""
    return f"/v1/pictures/cards/{suit}-{rank}.svg"
