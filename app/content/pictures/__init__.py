"""SVG pictures of the built-in objects and of the Spanish cards."""

from app.content.pictures.cards import card_names, card_svg
from app.content.pictures.objects import object_names, object_svg

__all__ = ["card_names", "card_svg", "object_names", "object_svg"]
