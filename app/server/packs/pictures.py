"""Decode a user's picture and write it again, upright, at a bounded size and without metadata.

It takes seconds at worst, so the server runs it in its process pool.
"""

import hashlib
import io
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

from PIL import Image, ImageOps, ImageSequence

from app.engine.errors import InvalidRequest, Refusal, TooLarge

FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
MAX_PIXELS = 50_000_000
MAX_FRAMES = 300
MAX_SIDE = 1600
_MAX_PNG_BYTES = 512 * 1024  # a larger one is a photograph, which a class should not have to load losslessly
_QUALITY = 85


class Picture(NamedTuple):
    data: bytes
    media_type: str
    digest: str


def rewrite_all(files: Sequence[bytes]) -> list[Picture | Refusal]:
    """Give each file's picture, or the reason why it has none."""
    results: list[Picture | Refusal] = []
    for file in files:
        try:
            results.append(rewrite(file))
        except Refusal as refusal:
            results.append(refusal)
    return results


def rewrite(file: bytes) -> Picture:
    """Raises `TooLarge` before any pixel is decoded, or `InvalidRequest`."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(file), formats=FORMATS) as image:
            moves = image.format != "MPO" and getattr(image, "is_animated", False)  # MPO is a camera's JPEG
            return _animation(image) if moves else _still(image)
    except Refusal:
        raise
    except (Image.DecompressionBombError, MemoryError):
        raise _too_many_pixels() from None
    except Exception:  # Pillow's decoders raise many kinds
        raise InvalidRequest(
            "This is not a picture, or it is damaged. Save it as PNG, JPEG, GIF or WebP.", reason="not_a_picture"
        ) from None


def _too_many_pixels() -> TooLarge:
    return TooLarge(
        "A picture may have {limit} pixels, in all its frames together. Make it smaller.",
        reason="picture_too_many_pixels",
        limit=MAX_PIXELS,
    )


def _still(image: Image.Image) -> Picture:
    if image.width * image.height > MAX_PIXELS:
        raise _too_many_pixels()
    image.draft(None, (MAX_SIDE, MAX_SIDE))  # a large JPEG is decoded at a fraction of its size
    ImageOps.exif_transpose(image, in_place=True)
    pixels = _bare_pixels(image)
    if image.format in ("JPEG", "MPO"):
        return _written(pixels, "jpeg", quality=_QUALITY)
    if image.format != "WEBP" and len((png := _written(pixels, "png", compress_level=3)).data) <= _MAX_PNG_BYTES:
        return png
    return _written(pixels, "webp", quality=_QUALITY, method=2)


def _animation(image: Any) -> Picture:
    if image.n_frames > MAX_FRAMES:
        raise TooLarge(
            "An animation may have {limit} frames. Shorten it.", reason="picture_too_many_frames", limit=MAX_FRAMES
        )
    frames, durations_ms = [], []
    for frame in ImageSequence.Iterator(image):
        if frame.width * frame.height * image.n_frames > MAX_PIXELS:  # a GIF's frames may grow
            raise _too_many_pixels()
        frames.append(_bare_pixels(frame))
        durations_ms.append(round(frame.info.get("duration") or 100))
    timing = {"duration": durations_ms, "loop": image.info.get("loop", 1)}
    return _written(frames[0], "webp", save_all=True, append_images=frames[1:], quality=_QUALITY, method=0, **timing)


def _bare_pixels(image: Image.Image) -> Image.Image:
    """Copy the pixels alone, in a mode that every format takes, within `MAX_SIDE`."""
    if image.mode.startswith("I"):  # 16 bits of grey, which `convert` would clip to white
        image = image.point(lambda grey: grey / 256)
    pixels = image.convert("RGBA" if image.has_transparency_data else "RGB")
    pixels.thumbnail((MAX_SIDE, MAX_SIDE), Image.Resampling.HAMMING)
    pixels.info.clear()
    return pixels


def _written(pixels: Image.Image, format: str, **options: Any) -> Picture:
    pixels.save(file := io.BytesIO(), format, **options)
    return Picture(data := file.getvalue(), f"image/{format}", hashlib.sha256(data).hexdigest())
