"""Pictures: what is stored of an upload, what is refused, and how long one is kept."""

import io
import os
import struct
import zlib

import pytest
from PIL import Image, PngImagePlugin

from app.server.packs.pictures import MAX_FRAMES, MAX_PIXELS, MAX_SIDE
from app.server.packs.service import MediaService
from tests.support.pictures import drawing, saved, upload
from tests.support.servers import ThreadServer
from tests.support.table import Table, bearer, fresh_key, new_pack, ok, questions, refused

HOUR = 3600


def stored(server, file):
    response = server.http.get(upload(server, file))
    image = Image.open(io.BytesIO(response.content))
    assert response.headers["content-type"] == Image.MIME[image.format]
    return image, response.content


def claiming_to_be(width, height):
    """A small PNG whose header names another size."""
    file = drawing()
    header = b"IHDR" + struct.pack(">II", width, height) + file[24:29]
    return file[:12] + header + struct.pack(">I", zlib.crc32(header)) + file[33:]


def animation(frames, size=(8, 8)):
    first, *rest = (Image.new("RGB", size, (n % 2 * 255, 0, 0)) for n in range(frames))
    return saved(first, "GIF", save_all=True, append_images=rest, duration=70, loop=0, comment=b"Jupiter")


@pytest.mark.parametrize("format", ["PNG", "JPEG", "GIF", "WEBP"])
def test_a_picture_is_served_to_anyone_without_its_metadata(sqlite_server, format):
    (exif := Image.Exif())[0x010E] = "Jupiter"
    (text := PngImagePlugin.PngInfo()).add_text("Title", "Jupiter")
    file = drawing("blue", format=format, exif=exif, pnginfo=text, comment=b"Jupiter", xmp=b"Jupiter") + b"Jupiter"
    image, data = stored(sqlite_server, file)
    assert (image.size, b"Jupiter" in data) == ((40, 30), False)
    assert image.convert("RGB").getpixel((5, 5)) == pytest.approx((0, 0, 255), abs=4)


def test_a_photograph_is_turned_upright_and_made_smaller(sqlite_server):
    (exif := Image.Exif())[0x0112] = 6
    assert stored(sqlite_server, drawing(size=(4000, 2000), format="JPEG", exif=exif))[0].size == (800, MAX_SIDE)
    noise = saved(Image.frombytes("RGB", (600, 600), os.urandom(3 * 600 * 600)))
    assert len(stored(sqlite_server, noise)[1]) < len(noise) / 2


def test_transparency_deep_grey_print_colours_and_movement_are_kept(sqlite_server):
    for image, format, pixel in [
        (Image.new("RGBA", (9, 9), (1, 2, 3, 4)), "PNG", (1, 2, 3, 4)),
        (Image.new("I;16", (9, 9), 0x8000), "PNG", (128, 128, 128)),
        (Image.new("CMYK", (9, 9), (255, 0, 0, 0)), "JPEG", (0, 255, 255)),
    ]:
        assert stored(sqlite_server, saved(image, format))[0].getpixel((4, 4)) == pytest.approx(pixel, abs=2)
    moving, data = stored(sqlite_server, animation(3))
    assert (moving.n_frames, b"Jupiter" in data) == (3, False)


@pytest.mark.parametrize(
    ("file", "status", "reason", "limit"),
    [
        (b"", 422, "not_a_picture", None),
        (b'<svg xmlns="http://www.w3.org/2000/svg"/>', 422, "not_a_picture", None),
        (drawing(format="BMP"), 422, "not_a_picture", None),
        (drawing(size=(400, 400))[:200], 422, "not_a_picture", None),
        (claiming_to_be(8000, 8000), 413, "picture_too_many_pixels", MAX_PIXELS),
        (claiming_to_be(90_000, 90_000), 413, "picture_too_many_pixels", MAX_PIXELS),
        (animation(MAX_FRAMES + 1), 413, "picture_too_many_frames", MAX_FRAMES),
        (bytes(10 * 2**20 + 1), 413, "body_too_large", 10 * 2**20),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_a_refusal_names_its_limit(sqlite_server, file, status, reason, limit):
    response = sqlite_server.http.post("/v1/media", content=file)
    problem = refused(response, status, "too_large" if limit else "invalid_request")
    assert (problem["reason"], problem["params"].get("limit")) == (reason, limit)


def test_a_key_stores_a_picture_once_under_an_id_that_tells_nothing(server):
    ours, theirs = server.new_key(), server.new_key()
    url = upload(server, key=ours)
    assert upload(server, key=theirs) != url
    form = {"files": {"file": ("jupiter.png", drawing())}, "headers": bearer(ours) | fresh_key()}
    assert [ok(server.http.post("/v1/media", **form), 201) for _ in range(2)] == [{"url": url}] * 2
    refused(server.http.get(url[:-1]), 404, "not_found")


def test_many_are_stored_at_once_and_a_bad_one_stops_no_other(server):
    files = [*(drawing((n, 0, 0)) for n in range(25)), b"text", bytes(10 * 2**20 + 1), drawing((0, 0, 0))]
    *urls, text, huge, again = server.run(server.service(MediaService).store(files, None))
    assert [Image.open(io.BytesIO(server.http.get(url).content)).getpixel((0, 0))[0] for url in urls] == [*range(25)]
    assert (text.reason, huge.reason, again) == ("not_a_picture", "picture_too_large", urls[0])


def test_pictures_count_towards_a_key_s_storage(tmp_path):
    with ThreadServer(f"sqlite:///{tmp_path}/parlour.db", max_stored_megabytes_per_key=1) as server:
        key, noise = server.new_key(), lambda: saved(Image.frombytes("RGB", (380, 380), os.urandom(3 * 380 * 380)))
        sent = [server.http.post("/v1/media", content=noise(), headers=bearer(key)).status_code for _ in range(3)]
        assert sent == [201, 201, 409]


def test_a_picture_is_purged_a_day_after_its_last_use(new_database):
    with ThreadServer(new_database(), rate_limits="off") as server:

        def kept_after(hours):
            server.clock.advance(hours * HOUR)
            server.run(server.service(MediaService).purge())
            return {name for name, url in urls.items() if server.http.get(url).status_code == 200}

        urls = {name: upload(server, drawing(name)) for name in ("red", "green", "blue")}
        quiz = new_pack(server, "questions", [each | {"image": urls["red"]} for each in questions()])
        things = new_pack(server, "objects", [{"name": "leaf", "image": server.url + urls["green"]}])
        table = Table(server, "suit-quiz", 1, options={"questions": quiz["id"]})
        ok(server.http.delete(f"/v1/packs/{quiz['id']}", headers=bearer(quiz["pack_token"])), 204)
        assert kept_after(23) == {"red", "green", "blue"}
        assert kept_after(2) == {"red", "green"}
        ok(server.http.delete(f"/v1/packs/{things['id']}", headers=bearer(things["pack_token"])), 204)
        assert kept_after(0) == kept_after(23) == {"red", "green"}
        assert kept_after(2) == {"red"}
        ok(table.call("DELETE"), 204)
        assert (kept_after(0), kept_after(25)) == ({"red"}, set())


def test_a_session_keeps_the_picture_of_an_object_that_a_player_brings(new_database):
    with ThreadServer(new_database(), rate_limits="off") as server:

        def status_after(hours):
            server.clock.advance(hours * HOUR)
            server.run(server.service(MediaService).purge())
            return server.http.get(url).status_code

        url = upload(server, drawing())
        table = Table(server, "bowl-memory", 2, options={"objects": "own"})
        table.move(table.players[0], "bring", objects=[{"name": "leaf", "image": url}, {"name": "cup"}])
        ok(table.post("finish"))
        assert status_after(25) == 200
        ok(table.call("DELETE"), 204)
        assert (status_after(0), status_after(25)) == (200, 404)
