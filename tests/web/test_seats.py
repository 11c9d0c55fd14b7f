"""Getting a seat and keeping it, whatever the phone or the network does."""

import pytest
from playwright.sync_api import expect

from tests.fourth_game import LowestNumber
from tests.support.servers import ThreadServer
from tests.support.table import Table, new_pack, ok
from tests.web.screens import Room, Screen

HIDE = """(hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


def test_joining_by_keyboard_with_a_wrong_code_and_a_taken_name(room):
    table = Table(room.server, "one-word", [{"name": "Ana"}], start=False, joining="open", language="es")
    phone = room.open("/play?code=NOSUCH")
    keys = phone.page.keyboard
    expect(phone.field("join.name")).to_be_focused()
    keys.type("ana\n")
    phone.says("join.no_such_code")
    phone.audit()
    keys.press("Shift+Tab")
    keys.type(f"{table.code.lower()}\n")
    phone.says("error.name_taken")
    keys.press("Tab")
    keys.type("Bo\n")
    expect(phone("h1")).to_have_text("¡Ya estás dentro, Bo!")  # the session's language
    expect(phone.audit()("h1")).to_be_focused()

    again = Screen(phone.page.context.new_page())  # as after closing the tab
    again.page.goto(room.server.url)
    again("button", has_text="(Bo)").click()
    again.says("¡Ya estás dentro, Bo!")


def test_two_tabs_are_two_players_and_no_token_stays_in_the_address(room):
    table = Table(room.server, "one-word", 3, start=False)
    first = room.seat(table, "p1").at("lobby")
    second = Screen(first.page.context.new_page(), "it")
    second.page.goto(f"{room.server.url}/play#token={table.tokens['p2']}&lang=it")
    for tab, greeting in ((second.at("lobby"), "Ci sei, Player 2!"), (first, "You are in, Player 1!")):
        assert tab.page.url == f"{room.server.url}/play"
        tab.page.reload()
        tab.says(greeting)


def test_a_frame_without_storage_or_a_secure_context_keeps_its_seat(room):
    table = Table(room.server, "suit-quiz", 1)
    page = room.devices.new()
    page.add_init_script("""
      delete Crypto.prototype.randomUUID;
      for (const area of ["localStorage", "sessionStorage"])
        Object.defineProperty(window, area, { get() { throw new DOMException("denied", "SecurityError"); } });
    """)
    page.goto(f"{room.server.url.replace('127.0.0.1', 'localhost')}/v1/games")  # another site, on the same server
    page.set_content(f'<iframe width=380 height=700 src="{table.created["seats"][0]["play_url"]}"></iframe>')
    frame = Screen(page.frames[1])
    frame.press("quiz.ready")
    frame.at("question")
    with frame.page.expect_navigation():
        frame.page.evaluate("location.reload()")
    assert frame.at("question").page.url == f"{room.server.url}/play"


def test_a_move_whose_reply_is_lost_is_sent_again_with_its_key(room):
    table = Table(room.server, "suit-quiz", 1)
    table.move("p1", "ready")
    phone, keys = room.seat(table, "p1"), []

    def lose_the_first_reply(route):
        keys.append(route.request.headers["idempotency-key"])
        reply = route.fetch()
        route.abort() if len(keys) == 1 else route.fulfill(response=reply)

    phone.at("question").page.route("**/submissions", lose_the_first_reply)
    with phone.page.expect_response("**/submissions") as retry:
        phone("button.option").first.dblclick()
    assert (retry.value.status, len(keys), len(set(keys))) == (200, 2, 1)
    assert table.turn("p1")["view"]["question"]["number"] == 2
    expect(phone(".offline")).to_be_empty()


def test_a_move_that_waits_for_the_network_survives_a_refresh(room):
    table = Table(room.server, "suit-quiz", 1)
    phone = room.seat(table, "p1").at("briefing")
    phone.page.route("**/submissions", lambda route: route.abort())
    phone.press("quiz.ready")
    phone.says("reconnecting")
    phone.page.reload()
    phone.at("briefing").page.unroute("**/submissions")
    phone.at("question")


def test_a_late_reply_neither_holds_up_the_next_move_nor_takes_the_screen_back(room):
    table = Table(room.server, "suit-quiz", 1)
    phone, held = room.seat(table, "p1").at("briefing"), []
    phone.page.route("**/submissions", lambda route: held.append((route, route.fetch())), times=1)
    phone.press("quiz.ready")
    phone.at("question")("button.option").first.click()
    phone.says("Question 2 of 5")
    while not held:
        phone.page.evaluate("0")  # Playwright runs a route's handler only inside its own calls
    route, reply = held[0]
    route.fulfill(response=reply)
    expect(phone("main.busy")).to_have_count(0)
    assert "Question 2 of 5" in phone("main").inner_text()


def test_a_locked_phone_catches_up_and_counts_by_the_servers_clock(room):
    table = Table(room.server, "suit-quiz", 1, options={"timers": {"question": 36_000}})
    phone = room.seat(table, "p1").at("briefing")
    phone.page.evaluate(HIDE, True)
    table.move("p1", "ready")
    room.server.clock.advance(7200)  # so the phone's own clock is two hours behind
    phone.page.evaluate(HIDE, False)
    expect(phone.at("question")("count-down")).to_have_text("8 h")


def test_a_note_survives_a_pause_and_is_saved_when_the_phone_locks(room):
    table = Table(room.server, "bowl-memory", 2)
    table.skip_to("recall")
    phone = room.seat(table, "p2")
    phone("textarea").fill("thimble")
    ok(table.post("pause"))
    phone.says("paused.hint")
    ok(table.post("resume"))
    expect(phone("textarea")).to_have_value("thimble")
    phone.says("recall.saved")
    phone("textarea").fill("thimble, key")
    with phone.page.expect_response("**/submissions"):
        phone.page.evaluate(HIDE, True)
    assert table.turn("p2")["view"]["draft"] == "thimble, key"


def test_the_referees_list_of_a_bowl_does_not_outlast_the_review(room):
    table = Table(room.server, "bowl-memory", 2)
    ok(table.call("PATCH", json={"referee": "p2"}))
    table.play(until=lambda turn: turn["phase"] == "review")
    referee = room.seat(table, "p2")
    referee("button.entry").first.click()
    expect(referee.audit()("dialog option")).to_have_count(13)
    table.skip()
    expect(referee.at("hide")("dialog, option")).to_have_count(0)


def test_play_goes_on_where_a_proxy_breaks_the_stream(room):
    table = Table(room.server, "suit-quiz", 1, start=False)
    phone = room.open()
    phone.page.route("**/turn/stream*", lambda route: route.abort())
    phone.page.goto(table.created["seats"][0]["play_url"])
    phone.at("lobby")
    ok(table.post("start"))
    phone.at("briefing")


def test_a_picture_on_another_host_is_blocked_and_the_name_stands(room):
    elsewhere = f"{room.server.url.replace('127.0.0.1', 'localhost')}/play/icon.svg"
    objects = [{"name": f"thing {n}", "traits": ["old"], "image": elsewhere} for n in range(24)]
    table = Table(room.server, "bowl-memory", 2, options={"objects": new_pack(room.server, "objects", objects)["id"]})
    phone = room.seat(table, "p1")
    expect(phone(".object:has(.no-picture)", has_text="thing")).to_have_count(24)
    assert all("img-src" in error for error in room.devices.errors)
    room.devices.errors.clear()


def test_players_bring_their_own_objects(room):
    table = Table(room.server, "bowl-memory", 2, options={"objects": "own"})
    phone = room.seat(table, "p1")
    for outcome in ("Still to bring: 11", "error.duplicate_object"):
        phone("[name=name]").fill("cork")
        phone("[name=traits]").fill("white, plastic")
        phone.press("gather.bring")
        phone.says(outcome)
    assert [each["traits"] for each in table.turn()["view"]["table"]] == [["white", "plastic"]]


@pytest.fixture
def fourth_game_room(devices, tmp_path):
    with ThreadServer(f"sqlite:///{tmp_path}/parlour.db", games=[LowestNumber()]) as server:
        yield Room(devices, server)


def test_a_game_that_the_client_has_never_met_can_be_hosted_and_played(fourth_game_room):
    room = fourth_game_room
    host = room.set_up("lowest-number")
    host("summary").click()
    host("[name=rounds]").fill("1")
    room.open_table(host)
    phones = [room.join("Ana"), room.join("Bo")]
    host.press("host.start")
    for phone, number in zip(phones, "27", strict=True):
        phone("[name=number]").fill(number)
        phone("[name=number]").press("Enter")
    host.says("Ana wins!")
