"""The host hears of a session's warnings, even one who never saw its lobby."""

from playwright.sync_api import expect

from tests.support.table import Table, new_pack

TWO_OPTIONS = [{"text": f"Is {number} odd?", "options": ["yes", "no"], "answer": 0} for number in (1, 3, 5, 7, 9)]


def test_a_host_who_arrives_during_play_sees_the_warnings(room):
    pack = new_pack(room.server, "questions", TWO_OPTIONS)
    table = Table(room.server, "suit-quiz", 1, options={"questions": pack["id"], "pace": "together"})

    expect(room.seat(table, "host")("[data-status=playing] .warning")).to_contain_text("fewer than four options")
    pupil = room.seat(table, "p1")
    pupil.at("briefing")
    expect(pupil(".warning")).to_have_count(0)


def test_they_are_in_the_pages_language_and_not_the_browsers(room):
    pack = new_pack(room.server, "questions", TWO_OPTIONS)
    table = Table(room.server, "suit-quiz", 1, options={"questions": pack["id"]}, language="ro")

    expect(room.seat(table, "host", locale="es")(".warning")).to_contain_text("mai puțin de patru variante")
