"""A host and several players play each game to the end in Chromium, with a refresh and a restart on the way."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.servers import ThreadServer
from tests.web.screens import MARKUP, Room


@pytest.fixture
def room(devices, tmp_path):
    room = Room(devices, ThreadServer(f"sqlite:///{tmp_path}/parlour.db"))
    yield room
    room.server.stop()
    assert room.outside_the_contract() == []


def restart(room, meanwhile):
    old = room.server
    old.stop()
    meanwhile()
    room.server = ThreadServer(old.database_url, clock=old.clock, port=int(old.url.rpartition(":")[2]))


def objects_on(screen, count):
    """Each as its name and its traits."""
    expect(screen(".object")).to_have_count(count)
    return [", ".join(filter(str.strip, text.splitlines())) for text in screen(".object").all_inner_texts()]


def test_bowl_memory(room):
    room.language = "es"
    host = room.set_up("bowl-memory")
    room.open_table(host)
    expect(host.button("host.start")).to_be_disabled()
    ana, bo = room.join("Ana"), room.join("Bo")
    host.press("host.start")

    ana.at("pick")("button.object").first.click()
    ana.says("1 de 12")
    expect(bo.at("pick")(".object.taken")).to_have_count(1)
    ana.audit().press("pick.handful")
    expect(bo(".object.taken")).to_have_count(12)
    bo.press("pick.handful")

    bowls = [objects_on(bo.at("show"), 12)]
    assert objects_on(host.at("show").audit(), 12) == bowls[0]
    expect(bo(".object img").first).to_have_js_property("complete", True)
    assert bo(".object img").first.evaluate("picture => picture.naturalWidth") > 0
    bo.press("show.ready")
    note = f"{bowls[0][0]}\nzzz<b>zzz"
    bo("textarea").fill(note)
    bo.says("recall.saved")
    bo.page.reload()
    expect(bo("textarea")).to_have_value(note)
    expect(host.at("recall")(".object")).to_have_count(0)
    bo.audit()
    room.server.clock.advance(60)  # the timer seals the draft

    bowls.append(objects_on(ana.at("show"), 12))
    ana.press("show.ready")
    ana("textarea").fill("")
    ana.press("recall.seal")
    restart(room, meanwhile=lambda: (ana("dialog button.danger").click(), ana.says("reconnecting")))

    points = 1 + bowls[0][0].count(",")
    expect(host.at("review")(".points")).to_have_text(f"{points} puntos")
    host.audit()("button.entry", has_text="zzz<b>zzz").click()
    host.field("amend.object").select_option(label=bowls[0][1])
    host.press("save")
    expect(bo.at("review")(".people li", has_text="Bo")).to_contain_text(str(points + 1))
    host.press("review.confirm")

    for owner, guesser, bowl in ((ana, bo, bowls[0]), (bo, ana, bowls[1])):
        owner.at("owner_hide")("button.object").first.click()
        expect(host.at("hide")(".object")).to_have_count(0)
        owner.press("hide.confirm")
        [missing] = set(bowl) - set(objects_on(guesser.at("show_rest"), 11))
        guesser.press("show.ready")
        guesser.field("missing.label").fill(missing if guesser is bo else "hipopótamo")
        guesser.press("send")
    host.at("final_review").audit()("button.entry", has_text="hipopótamo").click()
    expect(ana.at("final_review")(".mark.right")).to_have_count(2)
    host.press("review.confirm")

    for screen in (host, ana, bo):
        screen.says("¡Gana Bo!")
    assert host.audit()("tbody td").all_inner_texts() == list(map(str, [1, points + 1, 10, points + 11, 2, 0, 10, 10]))


def test_one_word(room):
    room.language = "it"
    host = room.set_up("one-word")
    room.open_table(host)
    phones = {name: room.join(name) for name in ("Ada", "Bruno", "Carla")}
    host.press("host.start")

    def deal():
        """The guesser, the writers and the word."""
        guesser = phones[host.at("choose")("h1").inner_text().split()[0]]
        writers = [each for each in phones.values() if each is not guesser]
        word = writers[0].at("writer_choose")(".word-card li").nth(2).inner_text().removeprefix("3").strip()
        guesser.page.get_by_role("button", name="3", exact=True).press("Enter")
        return guesser, writers, word

    def write(writer, first, second):
        expect(writer("[name=first]")).to_be_focused()
        writer("[name=first]").fill(first)
        writer("[name=second]").fill(second)
        writer("[name=second]").press("Enter")

    def say(guesser, word):
        guesser.field("word.your_guess").fill(word)
        guesser.field("word.your_guess").press("Enter")

    guesser, (first, second), word = deal()
    write(first.at("writer_clues").audit(), "due parole", "1492")
    first.says("word.one_only")
    first("[name=first]").fill("ornitorinco")
    write(second, "ornitorinchi", "<b>7</b>")
    second.says("word.written")
    expect(first("[name=first]")).to_have_value("ornitorinco")  # another's move loses nothing that is typed
    first.press("send")
    expect(first.at("writer_review")(".cancelled")).to_have_count(2)
    expect(first.audit()(".cancelled").first).to_contain_text("un altro indizio")
    for blind in (guesser, host):
        assert not re.search(rf"ornitorinc|\b{word}\b", blind.at("easels_hidden")("main").inner_text())
    host.audit()
    second(".cancelled", has_text="ornitorinchi").locator("button").click()
    first.says("reason.restored")
    first.press("word.agree")
    second.press("word.agree")
    guesser.at("guess").page.reload()
    expect(guesser(".board")).to_have_count(3)
    assert set(guesser.audit()(".board").all_inner_texts()) == {"1492", "ornitorinchi", "<b>7</b>"}
    say(guesser, word)
    host.says("outcome.right")
    host.audit().press("host.skip")

    guesser, writers, word = deal()
    host.at("easels_hidden")
    restart(room, meanwhile=lambda: write(writers[0], "1", "22"))
    write(writers[1], "333", "4444")
    host.says("word.comparing")
    host.press("host.skip")
    say(guesser, "ornitorinco")
    for writer in writers:
        writer.press("word.accept")
    host.says("outcome.right")
    host.press("host.skip")

    for _ in range(6):  # each wrong guess loses two of the eleven cards that are left
        guesser = phones[host.at("choose")("h1").inner_text().split()[0]]
        for phase in ("word.writing", "word.comparing", "word.no_clues"):
            host.press("host.skip")
            host.says(phase)
        say(guesser, "ornitorinco")
        host.at("reveal").press("host.skip")
    for screen in (host, *phones.values()):
        expect(screen(".team-score")).to_have_text("2 / 13")
    guesser.audit()


def test_suit_quiz_from_a_file(room):
    room.language = "ro"
    host = room.set_up("suit-quiz")
    markup = "<svg onload=alert(1)>"  # In a file, an <img> is a picture.
    rows = [f"{markup} {n}?,right {n},no {n}a,no {n}b,no {n}c,A" for n in range(10)]
    file = "\n".join(["question,a,b,c,d,answer", *rows, "Unanswered?,w,x,y,z,"]).encode()
    host("[type=file]").set_input_files({"name": "quiz.csv", "mimeType": "text/csv", "buffer": file})
    host.says("Gata de joc: 10")
    host.says(f"Rândul 12: {host.words['skipped.no_answer']}")
    expect(host(".choices .right")).to_have_count(0)
    host.field("upload.show_answers").check()
    expect(host(".choices .right")).to_have_text([f"right {n}" for n in range(10)])
    host(".more-options summary").click()
    host.field("option.swaps_per_correct").fill("2")
    room.open_table(host.audit())
    ilinca, mihai = room.join("Ilinca"), room.join(MARKUP)
    host.audit().press("host.start")

    def answer(phone, number, text):
        phone.says(f"Întrebarea {number} din 5")
        phone("button.option", has_text=text).first.click()

    ilinca.press("quiz.ready")
    expect(host("h1")).to_contain_text(markup)
    expect(mihai("h1")).to_have_text(host("h1").inner_text())
    expect(mihai("button.option")).to_have_count(0)
    answer(ilinca.at("question").audit(), 1, "right")
    ilinca.says("Întrebarea 2 din 5")
    ilinca.page.reload()
    answer(ilinca, 2, "right")
    ilinca.says("Întrebarea 3 din 5")
    restart(room, meanwhile=lambda: answer(ilinca, 3, "right"))
    answer(ilinca, 4, "no")
    answer(ilinca, 5, "right")
    ilinca.says("încă 8 schimburi")
    ilinca.audit()("button.card:not(.matches)").first.click()
    ilinca.says("încă 7 schimburi")
    ilinca.press("quiz.stand")
    expect(ilinca.at("result")(".answer-key .mark.right")).to_have_count(4)
    suit = ilinca(".sample img").get_attribute("alt").split()[-1]
    hand = ilinca(".hand .card").all()
    assert 0 < ilinca(".match").count() < 5
    assert [card.locator(".match").count() for card in hand] == [
        card.locator("img").get_attribute("alt").endswith(suit) for card in hand
    ]
    expect(host(".answer-key li")).to_have_count(5)
    host.audit()
    ilinca.press("continue")

    mihai.press("quiz.ready")
    for number in range(1, 6):
        answer(mihai, number, "no")
    mihai.press("continue")
    expect(host.at("over")("tbody tr", has_text=MARKUP).locator("td").nth(2)).to_have_text("0")
    expect(host("tbody tr", has_text="Ilinca").locator("td").nth(2)).to_have_text("4")
    host.press("records.results")
    name, content = host.download("CSV")
    assert (name.endswith(".csv"), b"Ilinca" in content) == (True, True)
    host.press("close")

    host.press("host.rematch")
    host("dialog button.danger").click()
    ilinca.at("lobby").page.reload()
    host.at("lobby").press("host.start")
    ilinca.at("briefing")
