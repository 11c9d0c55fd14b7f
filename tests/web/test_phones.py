"""What phones do that a desktop does not, as far as Chromium can show it."""

from playwright.sync_api import expect

from tests.support.table import Table

LOCK = """(hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


def test_a_read_that_died_in_a_locked_phone_does_not_hold_up_the_next(room):
    table = Table(room.server, "suit-quiz", 1)
    page = (phone := room.seat(table, "p1").at("briefing")).page
    # One read is never answered and never times out, so only a new one can bring the pause.
    page.evaluate("""() => {
      const real = fetch;
      window.fetch = (url, options) => {
        if (window.stalled || !url.endsWith("/turn")) return real(url, options);
        window.stalled = true;
        return new Promise(() => {});
      };
    }""")
    while not page.evaluate("window.stalled"):
        page.evaluate(LOCK, False)
    page.evaluate(LOCK, True)
    host = room.seat(table, "host")
    host.press("host.pause")
    host.says("paused.title")

    page.evaluate(LOCK, False)
    phone.says("paused.title")
    host.press("host.resume")
    expect(phone.button("quiz.ready")).to_be_visible()


def test_the_keyboard_leaves_codes_and_names_alone_and_the_page_does_not_zoom(room):
    phone = room.open("/play")
    for key in ("join.code", "join.name"):
        expect(phone.field(key)).to_have_attribute("autocorrect", "off")
    for control in phone("input, select").all():
        assert control.evaluate("element => parseFloat(getComputedStyle(element).fontSize)") >= 16
    expect(phone(".too-old")).to_have_count(0)
