"""A question's picture, formulas and explanation, on a phone, the projector and the printed page."""

from playwright.sync_api import expect

from tests.support.pictures import drawing, upload
from tests.support.table import Table, new_pack
from tests.web.screens import MARKUP

IS_MATHEMATICS = "all => all.map((each) => each instanceof MathMLElement)"
HAS_LOADED = "image => image.decode().then(() => image.naturalWidth)"


def test_a_question_shows_its_picture_and_formulas_and_then_its_explanation(room, tmp_path):
    question = {
        "text": r"Pens cost $5 and $6. What is \(\frac{5}{6}\) of the square? " + MARKUP,
        "options": [r"$$\sqrt{x}$$", r"\(\begin{cases}1&x\\2&y\end{cases}\)", r"\(\frac{1\)"],
        "answer": 0,
        "keep_order": True,
        "image": upload(room.server, drawing(size=(1200, 900))),
        "image_alt": "A red square",
        "explanation": r"Since \(x^2\) is its area. " + MARKUP,
    }
    options = {"questions": new_pack(room.server, "questions", [question])["id"], "questions_per_turn": 1}
    table = Table(room.server, "suit-quiz", 1, options=options)
    table.move("p1", "ready")
    phone, host = room.seat(table, "p1"), room.seat(table, "host")
    for screen in (phone, host):
        expect(screen("h1 mfrac, .answers :is(msqrt, mtable)")).to_have_count(3)
        assert screen("math, math *").evaluate_all(IS_MATHEMATICS).count(False) == 0
        for text in ("$5 and $6", MARKUP, r"\(\frac{1\)", "Question 1 of 1"):
            screen.says(text)
        assert screen.page.get_by_alt_text("A red square").evaluate(HAS_LOADED) == 1200
        expect(screen.audit()(".explanation")).to_have_count(0)
    phone("button.option").nth(1).click()
    expect(phone.at("result")(".explanation msup")).to_be_visible()
    phone.audit()
    assert all(url.startswith(room.server.url) for _, url in room.requests)

    (saved := tmp_path / "results.html").write_bytes(table.get("results", format="html").content)
    page = room.devices.new(saved.as_uri())
    expect(page.locator("#questions :is(mfrac, msqrt, msup, mtable)")).to_have_count(4)
    expect(page.locator("#questions")).to_contain_text(MARKUP)
    assert page.locator("img").evaluate(HAS_LOADED) == 1200


def test_a_short_list_shows_only_the_numbers_that_its_cards_have(room):
    options = {"words": new_pack(room.server, "words", [f"word{n}" for n in range(13)])["id"], "cards": 6}
    table = Table(room.server, "one-word", 3, options=options)
    for who in table.players:
        expect(room.seat(table, who)(".numeral")).to_have_count(2)
