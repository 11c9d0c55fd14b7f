"""The pictures that a file holds, and the reasons why one cannot be used."""

import base64
import binascii
import re
from collections.abc import Callable
from typing import NamedTuple

from app.engine.messages import Message


class Picture(NamedTuple):
    """A picture's bytes as the file has them. Nothing here decodes them."""

    data: bytes
    alt: str = ""


Media = Picture | Message
"""Something in a question that is not text: a picture, or the reason why it cannot be shown."""
Files = Callable[[str], bytes | None]
"""Gives the bytes that an address names, if the file holds them."""

SOUND_OR_VIDEO = Message(
    "This question needs a sound, a video or a drawing; rewrite it so that text and one picture are enough.",
    reason="needs_media",
)
ELSEWHERE = Message(
    "This question has a picture that the file does not hold. Put the picture itself in the file, or add the "
    "question and its picture to the pack afterwards.",
    reason="picture_not_in_file",
)
UNREADABLE_FORMULA = Message(
    "A formula cannot be read; type it as LaTeX, between \\( and \\).", reason="formula_unreadable"
)
_DATA_ADDRESS = r"data\\?:image/[\w.+-]{1,20};base64,((?:[A-Za-z0-9+/]|%2[BF]){40,}+(?:\\?=|%3D){0,2})"
_INLINE = re.compile(rf"""(?:(?<=src=["'])|(?<=src=&quot;)|(?<=src="")|(?<=src\\=")|(?<=\]\()){_DATA_ADDRESS}""")


def no_files(_address: str) -> None:
    return None


def from_base64(text: str) -> bytes | None:
    try:
        return base64.b64decode(text.replace("%2B", "+").replace("%2F", "/").replace("%3D", "=") + "==")
    except (binascii.Error, ValueError):
        return None


class InlinePictures:
    """Pictures that are written out in `data:` addresses. They are lifted out first, so that texts stay short."""

    def __init__(self) -> None:
        self._encoded: dict[str, str] = {}

    def lift(self, text: str) -> str:
        """Return the text with a short address in place of each."""

        def shorten(found: re.Match[str]) -> str:
            address = f"inline-picture-{len(self._encoded)}"
            self._encoded[address] = found.group(1)
            return address

        return _INLINE.sub(shorten, text) if ";base64," in text else text

    def find(self, address: str, alt: str, files: Files = no_files) -> Media:
        """Return the picture at an address, from among these or the other `files`."""
        data = from_base64(self._encoded[address]) if address in self._encoded else files(address)
        return Picture(data, alt) if data else ELSEWHERE
