"""Pictures to upload."""

import io

from PIL import Image

from tests.support.table import bearer, ok


def saved(image, format="PNG", **options):
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def drawing(colour="red", size=(40, 30), format="PNG", **options):
    return saved(Image.new("RGB", size, colour), format, **options)


def upload(server, file=None, key=None):
    """Gives the picture's url."""
    return ok(server.http.post("/v1/media", content=file or drawing(), headers=bearer(key)), 201)["url"]
