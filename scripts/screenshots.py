"""Write the README's pictures into docs/images/, from real games in Chromium: `python -m scripts.screenshots`."""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from tests.support.browser import PROJECTOR, Devices, chromium
from tests.support.lesson import Lesson
from tests.support.servers import ThreadServer
from tests.support.table import Table, legal_move

IMAGES = Path(__file__).parent.parent / "docs/images"
PHONE = {"width": 360, "height": PROJECTOR["height"]}
GAP, WIDTH = 24, 1248
NAMES = ("Ana", "Mihai", "Giulia", "Tom", "Lucía")
CLASSMATES = "Omar Elena Luca Sofía Radu Emma Pablo Ioana Marco Aisha Noah Chiara Andrei Carmen Leo Irina Hugo Mei Sam"


def seats(count):
    return [{"name": name} for name in NAMES[:count]]


def lobby(server):
    table = Table(server, "suit-quiz", joining="open")
    players = [table.join(name) for name in NAMES]
    return table, players[0], ".chips li"


def bowl_memory(server):
    table = Table(server, "bowl-memory", seats(4), seed="picture", options={"pick": False})
    table.move("p3", "ready")
    return table, "p2", ".object"


def one_word(server):
    table = Table(server, "one-word", seats(5), seed="picture")
    guesser = table.turn()["view"]["guesser"]
    writers = [each for each in table.players if each != guesser]
    card = table.turn(writers[0])["view"]["card"]
    assert "cat" in card, f"The deck has changed. Write clues for one of {card}."
    table.move(guesser, "choose", number=card.index("cat") + 1)
    for writer, clue in zip(writers, ("whiskers", "purr", "purring", "mouse"), strict=True):
        table.move(writer, "clues", words=[clue])
    table.skip()
    table.move(guesser, "guess", word="cat")
    return table, writers[0], ".easel"


def suit_quiz(server):
    options = {"variant": "cards", "swaps": 20}
    table = Table(server, "suit-quiz", seats(4), seed="picture", language="es", options=options)
    table.play(until=lambda turn: turn["view"]["player"] == "p3")
    table.move("p3", "ready")
    while sum(matches := [card["matches"] for card in table.turn("p3")["view"]["hand"]]) < 2:
        table.move("p3", "swap", position=matches.index(False))
    return table, "p3", ".hand"


def lesson(server):
    pupils = [{"name": name} for name in (*NAMES, *CLASSMATES.split())]
    hosted = Lesson(server, "one-word", pupils, title="Year 6", table_size=4)
    for moves, table in zip((1, 2, 0, 3, 5, 2), hosted.tables(), strict=True):
        for pupil in table.players:
            table.turn(pupil)  # so that they are here
        for _ in range(moves):
            awaited = table.turn()["waiting_for"][0]
            table.move(awaited, **legal_move(table.turn(awaited)))
    return hosted, hosted.tables()[0].turn()["waiting_for"][0], ".table-card, main input"


def photograph(devices, url, size, awaited):
    page = devices.new(url, size)
    expect(page.locator(awaited).first).to_be_visible()
    page.wait_for_load_state("load")
    page.evaluate("Promise.all([...document.images].map((image) => image.decode()))")
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def side_by_side(projector, phone):
    sheet = Image.new("RGB", (projector.width + GAP + phone.width, projector.height), "white")
    sheet.paste(projector, (0, 0))
    sheet.paste(phone, (projector.width + GAP, 0))
    sheet = sheet.resize((WIDTH, round(sheet.height * WIDTH / sheet.width)), Image.Resampling.LANCZOS)
    return sheet.quantize(256, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)


def main():
    IMAGES.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as folder,
        ThreadServer(f"sqlite:///{folder}/parlour.db", rate_limits="off") as server,
        chromium() as browser,
    ):
        devices = Devices(browser)
        for scene in (lobby, bowl_memory, one_word, suit_quiz, lesson):
            table, player, awaited = scene(server)
            views = [
                photograph(devices, f"{server.url}/play#token={table.tokens[who]}", size, awaited)
                for who, size in (("host", PROJECTOR), (player, PHONE))
            ]
            path = IMAGES / f"{scene.__name__.replace('_', '-')}.png"
            side_by_side(*views).save(path, optimize=True)
            print(f"{path.name}: {path.stat().st_size // 1024} KB")
            devices.close()


if __name__ == "__main__":
    main()
