"""What a player meets at the table: typing against the clock, the referee's tools, true hints, and their language."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.table import Table, ok
from tests.web.screens import Screen

LONG_NAMES = ["Maximiliano Fernández de la Concepción", "Konstantinopoulopoulos", "Bo"]
# The names that are cut short, or broken inside a word.
SPOILT_NAMES = """() => [...document.querySelectorAll("main bdi")].filter((name) => {
  const words = [...name.textContent.matchAll(/\\S+/g)].map(({ 0: word, index }) => {
    const range = new Range();
    range.setStart(name.firstChild, index);
    range.setEnd(name.firstChild, index + word.length);
    return new Set([...range.getClientRects()].map((part) => part.top)).size;
  });
  return name.scrollWidth > name.clientWidth + 1 || words.some((lines) => lines > 1);
}).map((name) => name.textContent)"""
TAP_AT = (
    """(button, value) => button.dispatchEvent(Object.defineProperty(new Event("click"), "timeStamp", { value }))"""
)


def run_down(table, *screens, leaving):
    """Move the server's clock to some seconds before the deadline. A page learns the time when it connects."""
    turn = table.turn()
    left = datetime.fromisoformat(turn["deadline"]) - datetime.fromisoformat(turn["server_time"])
    table.server.clock.advance(left.total_seconds() - leaving)
    for screen in screens:
        screen.page.evaluate("dispatchEvent(new Event('online'))")


def writers_of(table):
    return [each for each in table.tokens if each not in ("host", table.turn()["view"]["guesser"])]


def test_what_is_typed_counts_or_is_kept_and_the_word_games_hints_are_true(room):
    table = Table(room.server, "one-word", 3, options={"partial_clues": True, "cards": 3})
    table.skip_to("clues")
    first, second = writers_of(table)
    writer, guesser = room.seat(table, first), room.seat(table, table.turn()["view"]["guesser"])
    writer.says("Two different clues")
    writer("[name=first]").fill("platypus")
    writer.page.reload()
    expect(writer("[name=first]")).to_have_value("platypus")
    table.move(second, "clues", words=["platypuses", "1492"])
    run_down(table, writer, leaving=1)
    expect(writer.at("writer_review")(".cancelled")).to_have_count(2)  # one clue of two was sent by the clock

    for moment in (1000, 1200):  # two taps 200 ms apart, however long the reply takes
        writer(".easel:has-text('platypuses') button").evaluate(TAP_AT, moment)
        expect(writer(".cancelled")).to_have_count(1)
    expect(writer("main.busy")).to_have_count(0)
    assert [clue["cancelled"] for clue in table.turn(first)["view"]["clues"]].count(True) == 1

    table.skip()
    guesser.field("word.your_guess").fill("zzzz")
    run_down(table, guesser, leaving=1)
    for text in ("said “zzzz”", "0 of 2", "word.lost.pile", "1 in the pile"):
        writer.says(text)
    writer.audit().press("menu")
    writer.press("leave")
    writer.says("leave.ends")

    table.skip_to("guess")
    last = {first: writer}.get(who := table.turn()["view"]["guesser"]) or room.seat(table, who)
    last.page.reload()
    last.says("word.guess.last")
    last.field("word.your_guess").fill("almost")
    table.skip()
    last.says("before this was sent: “almost”")


def test_a_note_outlasts_a_lost_network_and_the_referee_has_time_and_tools(room):
    options = {"referee_tools": True, "captions": False, "pick": False, "objects_per_player": 4}
    table = Table(room.server, "bowl-memory", 3, options=options)
    bowl = table.turn()["view"]["objects"]
    phone, host = room.seat(table, "p2"), room.seat(table, "host")
    expect(phone.at("show")(".object > img + .unseen")).to_have_count(4)
    phone.audit().press("show.ready")
    table.move("p3", "ready")
    phone.says("Only your first 4 count")
    phone.press("recall.seal")
    phone.says("recall.empty")
    phone.press("cancel")
    phone.page.context.set_offline(True)
    phone("textarea").fill("xxx yyy\n")
    phone.page.goto("about:blank")
    phone.page.context.set_offline(False)
    phone.page.goto(f"{room.server.url}/play")
    expect(phone("textarea")).to_have_value("xxx yyy\n")
    phone.says("recall.saved")
    table.skip_to("review")

    host.at("review").press("review.extend")
    expect(host("count-down")).to_have_text(re.compile(r"^(3:\d\d|4:00)$"))
    host("button.entry").click()
    host.field("amend.split").select_option(label="xxx | yyy")
    host.page.get_by_label("“yyy” names").select_option(bowl[0]["id"])
    run_down(table, host, leaving=8)
    expect(host("dialog count-down")).to_have_text(re.compile(r"^[12]:\d\d$"))  # the open amendment extended it
    host.audit().press("save")
    host("section.marked", has_text="Player 2").get_by_text(host.words["amend.add"]).click()
    host("dialog select").select_option(bowl[1]["id"])
    host.press("save")
    expect(phone(".marked").first.locator(".entry")).to_have_text(
        [re.compile(each) for each in ("xxx", "yyy.*1", "referee.*1")]
    )
    phone.audit()

    table.skip_to("guess")
    for who in ("p2", "p3"):
        table.move(who, "guess", text="zzz")
    table.skip_to("final_review")
    host.at("final_review").page.evaluate("document.querySelectorAll('button.entry').forEach((line) => line.click())")
    expect(phone(".mark.right")).to_have_count(2)


def test_objects_are_brought_with_other_names_and_taken_back_in_spanish(room):
    room.language = "es"
    options = {"objects": "own", "take_back": True, "objects_per_player": 4}
    table = Table(room.server, "bowl-memory", 2, options=options, language="es")
    phone = room.seat(table, "p1")
    phone.press("gather.bring")
    assert phone("[name=name]").evaluate("box => box.validationMessage") == phone.words["invalid.missing"]
    phone("[name=name]").fill("corcho")
    phone("[name=aliases]").fill("tapón")
    for traits, outcome in (
        ("a, b, c, d, e, f, g", "6 rasgos como máximo"),
        ("x" * 61, "pasa de 60 letras"),
        ("a\x07", "Lo que has escrito: no"),
        ("blanco, Blanco", "por traer: 3"),
    ):
        phone("[name=traits]").fill(traits)
        phone.press("gather.bring")
        phone.says(outcome)
    table.move("p1", "bring", objects=[{"name": name} for name in ("llave", "dedal", "vela")])
    phone.says("gather.check")
    phone.audit().page.get_by_label("Retirar: vela").click()
    phone("[name=name]").fill("anillo")
    phone.press("gather.bring")
    phone.press("gather.done")
    phone.says("wait.others")
    assert [each["name"] for each in table.turn()["view"]["table"]] == ["corcho", "llave", "dedal", "anillo"]


def test_a_host_plays_on_one_phone_and_a_player_returns_to_their_seat_and_moves_on(room):
    host = room.set_up("suit-quiz")
    host.page.set_viewport_size(PHONE)
    host("summary").click()
    host.field("option.variant").select_option("cards")
    host.says("There are no questions")
    host.field("option.variant").select_option("questions")
    host.field("option.questions_per_turn").fill("1")
    room.open_table(host)
    host.press("host.play")
    host.field("join.name").fill("Mum")
    host.audit().press("join.play")
    host.says("1 player")

    ana = room.join("Ana")
    ana.says("Answer one question.")
    ana.page.go_back()
    ana.field("join.name").fill("ana")
    ana.press("join.play")
    ana.audit().press("join.return")
    ana.says("You are in, Ana!")

    host.press("host.start")
    host.press("quiz.ready")
    host.at("question").press("host.pause")
    host.says("paused.hint")
    host.page.reload()
    host.press("host.resume")
    host.at("question").audit()("button.option").first.click()
    host.press("host.end")
    host.press("host.finish")
    expect(host(".own-grade")).to_have_text(re.compile("Your grade: [01] of 1"))
    ana.says("end.stay")
    host.press("host.rematch")
    host("dialog button.danger").click()
    host.press("host.start")
    host.at("briefing").press("host.end")
    host.press("host.finish")
    ana.audit().press("end.next")
    expect(ana.field("join.code")).to_be_focused()
    expect(ana.field("join.name")).to_have_value("Ana")


def test_long_names_a_leaver_extra_time_and_the_printed_time_on_the_projector(room):
    table = Table(room.server, "one-word", [{"name": name} for name in [*LONG_NAMES, "Cy", "Di"]], start=False)
    host = room.seat(table, "host", timezone_id="Asia/Kolkata")
    assert host.at("lobby").page.evaluate(SPOILT_NAMES) == []
    ok(table.post("start"))
    table.skip_to("clues")
    assert host.at("easels_hidden").page.evaluate(SPOILT_NAMES) == []
    staying, *_, leaver = writers_of(table)
    phone = room.seat(table, table.turn()["view"]["guesser"])
    expect(phone(".easel")).to_have_count(4)
    ok(table.call("PATCH", f"players/{staying}", json={"time_factor": 1.25}))
    ok(table.call("DELETE", f"players/{leaver}"), 204)
    expect(phone(".easel")).to_have_count(3)
    host.press("players")
    host(".roster button").first.click()
    host.says("× 1.25")
    host.page.reload()
    ok(table.post("finish"))
    assert host.at("over").page.evaluate(SPOILT_NAMES) == []
    host.press("records.results")
    ended = datetime.fromisoformat(ok(table.get(""))["ended_at"]).astimezone(ZoneInfo("Asia/Kolkata"))
    assert f"{ended:%H:%M} IST".encode() in host.download("records.page")[1]


def test_eight_pages_in_view_in_one_browser_all_play(room):
    table = Table(room.server, "suit-quiz", 8, options={"pace": "together"}, start=False)
    pages = [room.seat(table, "p1").at("lobby")]
    for seat in table.created["seats"][1:]:
        page = pages[0].page.context.new_page()
        page.goto(seat["play_url"])
        pages.append(Screen(page).at("lobby"))
    assert not any(each.page.evaluate("document.hidden") for each in pages)
    ok(table.post("start"))
    for each in (pages[0], pages[-1]):
        each.press("quiz.ready")
        each.at("question")
