"""My games, and what the host of one table can do for those who come late or must go."""

from playwright.sync_api import expect

from tests.support.browser import PROJECTOR
from tests.support.lesson import Lesson
from tests.support.table import Table, bearer, ok


def go_to_my_games(host):
    host.press("menu")
    host.press("home")
    host.press("games.title")
    return host.at("my-games")


def test_the_game_before_a_rematch_stays_in_reach_until_the_server_drops_it(room):
    host = room.set_up("suit-quiz")
    room.open_table(host)
    for key in ("bot.skilled", "host.start"):
        host.press(key)
    host.press("host.rematch")
    host.press("host.rematch")
    go_to_my_games(host.at("lobby"))
    expect(host(".hosted")).to_have_count(2)
    finished = host.audit()(".hosted", has_text="Finished")
    finished.locator("button", has_text="link").click()
    host("dialog summary").click()
    link = host.audit()("input[readonly]").input_value()

    elsewhere = room.open(link.removeprefix(room.server.url), PROJECTOR)
    elsewhere.press("records.results")
    assert b"Pip" in elsewhere.download("CSV")[1]
    assert "seat_" not in elsewhere.page.evaluate("JSON.stringify(localStorage)")  # a link leaves nothing behind
    elsewhere.press("records.delete")
    elsewhere.press("records.delete")
    elsewhere.says("join.title")
    host.page.reload()
    expect(host(".hosted")).to_contain_text(["Not started"])
    expect(host(".hosted")).to_have_count(1)

    assert "seat_" in host.page.evaluate("JSON.stringify(localStorage)")
    host.field("games.shared").check()
    assert "seat_" not in host.page.evaluate("JSON.stringify(localStorage)")
    host(".hosted button", has_text="Open").click()
    host.at("lobby")


def test_a_host_who_plays_too_comes_back_to_their_seat_on_a_shared_computer(room):
    host = room.set_up("suit-quiz")
    host.field("games.shared").check()
    room.open_table(host)
    host.press("host.play")
    host.field("join.name").fill("Mum")
    host.press("join.play")
    host.press("host.start")
    go_to_my_games(host.at("briefing"))
    host(".hosted button", has_text="Open").click()
    host.at("briefing")
    assert "seat_" not in host.page.evaluate("JSON.stringify(localStorage)")


def test_a_key_finds_its_games_and_lessons_on_any_computer(room):
    key = room.server.new_key()
    for _ in range(15):
        ok(room.server.http.post("/v1/sessions", json={"game": "one-word"}, headers=bearer(key)), 201)
    room.server.clock.advance(1)
    Lesson(room.server, "one-word", 10, key=key, title="Year 5")
    host = room.open()
    for pressed in ("games.title", "games.by_key"):
        host.press(pressed)
    host("[name=key]").fill(key)
    host.press("continue")
    expect(host(".hosted")).to_have_count(15)
    host.audit().press("games.more")
    expect(host(".hosted")).to_have_count(16)  # the lesson's tables are not listed apart
    host(".hosted", has_text="Year 5").locator("button").click()
    host.at("lesson-playing").audit()(".table-card button", has_text="Open").first.click()
    host.at("choose")
    assert key not in host.page.evaluate("JSON.stringify([history.state, localStorage])")


def test_latecomers_watchers_absentees_and_a_removed_winner(room):
    table = Table(
        room.server, "suit-quiz", 2, start=False, joining="open", options={"pace": "together", "keep_open": True}
    )
    ok(table.call("PATCH", "players/p2", json={"name": "Rude"}))
    host, absent = room.seat(table, "host"), room.seat(table, "p1")
    with host.page.expect_response(lambda response: response.request.method == "PATCH"):
        host.press("host.start")
    table.join("Late")
    table.join("Gran", "spectator")
    gran = room.seat(table, "s1").at("waiting")
    table.skip("p1")
    table.skip("p1")
    absent.at("absent")
    table.move("p2", "ready")
    while table.turn("p2")["actions"]:
        table.skip("p2")

    host.press("players")
    for name, presses in [
        ("Player 1", ["person.readmit"]),
        ("Gran", ["person.promote"]),
        ("Rude", ["person.remove"] * 2),
    ]:
        host(".roster button", has_text=name).click()
        for key in presses:
            host.press(key)
        expect(host("dialog")).to_have_count(1)
    absent.at("briefing")
    gran.at("briefing")
    host.press("close")
    ok(table.post("finish"))
    for screen in (host, gran):
        screen.says("end.finished")
        expect(screen("main .dots")).to_have_count(0)
        expect(screen("body")).not_to_contain_text("Rude")
