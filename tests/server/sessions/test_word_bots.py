"""What the word game's house bots are told of a pack, and what the lobby says of that."""

import pytest

from app.content import builtin
from app.engine import Bot
from app.games.one_word.game import OneWord
from tests.support.lesson import Lesson
from tests.support.table import Table, new_pack, ok

REAL = list(builtin.words("en").words[:200])
INVENTED = [f"zq{n}xv" for n in range(40)]
PEOPLE = [{"name": "Ana"}, {"name": "Ben"}]
BOT = {"name": "Bot", "bot": "skilled"}


@pytest.fixture
def told(monkeypatch):
    """The packs that each move of a skilled bot is handed."""
    packs, skilled = [], OneWord.bots["skilled"]

    def play(turn):
        packs.append([pack.words for pack in turn.packs])
        return skilled.play(turn)

    monkeypatch.setitem(OneWord.bots, "skilled", Bot(skilled.description, play))
    return packs


def own(server, words, **options):
    return {"words": new_pack(server, "words", words)["id"], **options}


def dealt_from(table):
    return next(each["pack"]["words"] for each in ok(table.get("replay"))["content"] if "words" in each["pack"])


def reasons(described):
    return [each["reason"] for each in described["warning_details"]]


def test_at_a_lessons_table_a_bot_knows_the_whole_pack_and_not_the_share(sqlite_server, told):
    table = Lesson(sqlite_server, "one-word", 2, options=own(sqlite_server, REAL, cards=2)).table_of("p1")
    table.play()
    assert told
    assert all(packs == [REAL] for packs in told)
    assert len(dealt_from(table)) == 10


def test_in_a_rematch_a_bot_knows_the_whole_pack_and_not_the_share(sqlite_server, told):
    table = Table(sqlite_server, "one-word", [*PEOPLE, BOT], options=own(sqlite_server, REAL, cards=2))
    table.play()
    rematch = Table.existing(sqlite_server, ok(table.post("rematch"), 201)["id"], table.tokens)
    told.clear()
    ok(rematch.post("start"))
    rematch.play()
    assert told
    assert all(packs == [REAL] for packs in told)
    assert len(dealt_from(rematch)) < len(REAL)


def test_with_the_built_in_deck_a_bot_is_handed_no_share_of_it(sqlite_server, told):
    Lesson(sqlite_server, "one-word", 2, options={"cards": 1}).table_of("p1").play()
    assert told
    assert not any(told)


def test_the_lobby_warns_of_an_unknown_pack_once_a_bot_is_seated(sqlite_server):
    table = Table(sqlite_server, "one-word", PEOPLE, start=False, options=own(sqlite_server, REAL[:10] + INVENTED))
    assert reasons(ok(table.get())) == []
    ok(table.post("players", BOT), 201)
    assert reasons(ok(table.get(who="p1"))) == ["pack_unknown_to_bots"]
    spanish = ok(table.call("GET", headers={"Accept-Language": "es"}))
    assert "solo conocen cerca del 20% de" in spanish["warnings"][0]


@pytest.mark.parametrize(("language", "warned"), [("en", False), ("ro", True)])
def test_a_pack_is_known_in_its_own_language(sqlite_server, language, warned):
    seats, options = [*PEOPLE, BOT], own(sqlite_server, REAL)
    table = Table(sqlite_server, "one-word", seats, start=False, options=options, language=language)
    assert reasons(ok(table.get())) == ["pack_unknown_to_bots"] * warned


@pytest.mark.parametrize(("pupils", "start", "warned"), [(3, False, True), (3, True, False), (2, True, True)])
def test_a_lesson_warns_unless_it_has_started_without_bots(sqlite_server, pupils, start, warned):
    lesson = Lesson(sqlite_server, "one-word", pupils, start=start, options=own(sqlite_server, INVENTED))
    assert ("pack_unknown_to_bots" in reasons(lesson.read())) == warned
