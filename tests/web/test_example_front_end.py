"""examples/front-end, on an origin of its own."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.support.paths import ROOT
from tests.support.table import Table, new_pack, ok, questions

FILES = sorted((ROOT / "examples" / "front-end").iterdir())


@pytest.fixture
def site(sqlite_server, tmp_path):
    for file in FILES:
        (tmp_path / file.name).write_text(file.read_text().replace("http://127.0.0.1:8000", sqlite_server.url))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_it_is_under_forty_lines_with_its_page():
    assert sum(len(file.read_text().splitlines()) for file in FILES) < 40


def test_it_joins_and_plays_a_quiz_through_a_refresh_and_into_a_rematch(devices, sqlite_server, site):
    options = {"questions": new_pack(sqlite_server, "questions", questions())["id"]}
    table = Table(sqlite_server, "suit-quiz", options=options, seed="example")
    page = devices.new(site)
    title = page.locator("h1")

    def press(label):
        page.get_by_role("button", name=label).first.click()

    page.get_by_label("Name").fill("<b>Ana</b>")
    page.get_by_label("Code").fill("NOSUCH")
    press("Join")
    expect(page.get_by_role("alert")).to_contain_text("code")
    page.get_by_label("Code").fill(table.code)
    press("Join")
    expect(title).to_have_text("Wait")
    ok(table.post("start"))
    press("Go")
    for _ in range(5):
        asked = page.locator("h1", has_text="Question").inner_text()
        expect(page.get_by_role("timer")).not_to_be_empty()
        press("right")
        expect(title).not_to_have_text(asked)
    page.reload()
    with page.expect_response("**/submissions"):
        press("Swap")
    press("Stand")
    press("Go")
    expect(title).to_have_text("1. <b>Ana</b>")
    assert ok(table.get("scores"))["rows"][0]["correct"] == 5
    ok(table.post("rematch"), 201)
    expect(title).to_have_text("Wait")
