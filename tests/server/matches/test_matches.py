"""Creating a match, its deals and seats, its standings and export, and who may see them."""

from statistics import fmean, stdev

import pytest
from sqlalchemy import text

from app.games.registry import GAMES
from app.server.matches.estimates import student_t
from tests.fourth_game import LowestNumber
from tests.server.matches.batch import AGENT, RANDOM, SKILLED, Batch, request, row
from tests.server.site.test_contract import validator
from tests.support.servers import ThreadServer, eventually
from tests.support.table import bearer, fresh_key, legal_move, ok, refused

WORDS = {"kind": "words", "language": "en", "title": "Mine", "words": [f"word{n}" for n in range(65)]}


def count(server, table, where="1 = 1"):
    return server.transaction(lambda connection: connection.scalar(text(f"SELECT count(*) FROM {table} WHERE {where}")))


def first_cards(match):
    cards = {}
    for move in match.moves("submit", views=True):
        if "card" in move["view"]:
            cards.setdefault(move["game_number"], tuple(move["view"]["card"]))
    return list(cards.values())


def test_standings_follow_from_the_exported_games_and_repeat_byte_for_byte(server):
    match, again = (Batch(server, "suit-quiz", [RANDOM, SKILLED], 30, options={"variant": "cards"}) for _ in range(2))
    standings = match.standings()
    again.standings()
    assert match.get("standings").content == again.get("standings").content

    ends = match.moves("end")
    assert [end["game_number"] for end in ends] == list(range(1, 31))
    games = [{each["name"]: each for each in end["scores"]["rows"]} for end in ends]
    skilled, random = standings["players"]
    scores = [game["skilled"]["matches"] for game in games]
    margin = 2.0452 * stdev(scores) / 30**0.5
    expected = {"mean": fmean(scores), "low": fmean(scores) - margin, "high": fmean(scores) + margin}
    assert skilled["score"] == pytest.approx(expected, abs=0.001)
    assert skilled["wins"] == random["losses"] == sum(game["random"]["rank"] == 2 for game in games)
    assert skilled["draws"] == random["draws"] == 30 - skilled["wins"] - skilled["losses"]
    assert skilled["rating"]["mu"] > 25 > random["rating"]["mu"]
    assert [game["skilled"]["player_id"] for game in games] == ["p2", "p1"] * 15


@pytest.mark.parametrize(("degrees", "value"), [(1, 12.706), (9, 2.262), (10, 2.228), (30, 2.042), (1000, 1.962)])
def test_the_interval_uses_students_t(degrees, value):
    assert round(student_t(degrees), 3) == value


def test_a_seed_deals_the_same_to_every_line_up_and_no_deal_twice(sqlite_server):
    matches = [
        Batch(sqlite_server, games=3),
        Batch(sqlite_server, players=[RANDOM] * 3, games=3),
        Batch(sqlite_server, games=3, seed="another"),
        Batch(sqlite_server, players=[SKILLED, SKILLED, RANDOM], games=6, repeat_deals=True),
    ]
    standings = [match.standings() for match in matches]
    skilled, random, other, repeated = map(first_cards, matches)
    assert skilled == random
    assert len({*skilled, *other}) == 6
    assert repeated == [skilled[0]] * 3 + [skilled[1]] * 3
    assert standings[0]["team"]["mean"] > standings[1]["team"]["mean"]
    assert (row(standings[0], "skilled (3)")["rating"], row(standings[0], "skilled")["wins"]) == (None, None)

    scores = [end["scores"]["team"]["score"] for end in matches[3].moves("end")]
    margin = 12.7062 * stdev([fmean(scores[:3]), fmean(scores[3:])]) / 2**0.5  # two deals, and not six games
    assert standings[3]["team"]["high"] == pytest.approx(fmean(scores) + margin, abs=0.001)


def test_the_export_holds_every_move_and_can_be_paged(sqlite_server):
    match = Batch(sqlite_server, "bowl-memory", [SKILLED, RANDOM], 7)
    validator("MatchStandings").validate(match.standings())
    validator("MatchCreated").validate(match.created)
    moves = match.moves()
    assert moves == match.moves(limit=6) + match.moves(after=6)
    assert match.moves(after=7) == []
    replay = ok(match.get(f"/v1/sessions/{moves[0]['session_id']}/replay"))
    played = [(move["seq"], move["action"]) for move in replay["moves"] if move["type"] == "submit"]
    assert [(move["seq"], move["action"]) for move in match.moves("submit", limit=1)] == played
    lines = validator("MatchMove")
    assert [line for line in match.moves(limit=1, views=True) if not lines.is_valid(line)] == []


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"players": [SKILLED] * 2}, "players: one-word needs 3 to 12 players, and the line-up has 2"),
        ({"players": [SKILLED, SKILLED, {"bot": "wise"}]}, "players.2.bot: one-word has these bots: random, skilled"),
        ({"games": 10_001}, "games: must be 10000 or fewer"),
        ({"games": 4, "repeat_deals": True}, "games: must be a multiple of 3"),
        ({"options": {"timers": {"guess": 5}}}, "options.timers: cannot be set"),
        ({"options": {"review": True}}, "options.review: cannot be set"),
        ({"options": {"colour": 1}}, "options.colour: is not a known field"),
        ({"game": "chess"}, "game: must be one of"),
    ],
)
def test_a_bad_request_names_its_field(sqlite_server, change, says):
    response = sqlite_server.http.post("/v1/matches", json=request(**change))
    assert says in refused(response, 422, "invalid_request")["detail"]


def test_a_table_that_cannot_be_dealt_is_refused_at_once(sqlite_server):
    objects = [{"name": f"thing{n}", "traits": []} for n in range(24)]
    pack = {"kind": "objects", "language": "en", "title": "Few", "objects": objects}
    options = {"objects": ok(sqlite_server.http.post("/v1/packs", json=pack), 201)["id"]}
    response = sqlite_server.http.post("/v1/matches", json=request("bowl-memory", options=options))
    refused(response, 409, "not_enough_objects")


def test_a_game_that_would_stay_open_is_finished(sqlite_server):
    assert Batch(sqlite_server, "suit-quiz", [SKILLED], options={"keep_open": True}).standings()["finished"] == 2


def test_only_the_owner_learns_the_seed_and_only_its_key_sees_a_match(server):
    key, other = server.new_key(), server.new_key()
    match = Batch(server, "suit-quiz", [AGENT], key=key, seed="the-secret")
    match.tokens.update(key=key, other=other, forged="match_forged")
    session = f"/v1/sessions/{match.turn()['session_id']}"
    match.play()
    for route in ("", "standings", "moves", f"{session}/replay"):
        assert match.get(route, "key").status_code == match.get(route).status_code == 200
        refused(match.get(route, 0), 403, "forbidden")
        refused(match.get(route, "other"), 404, "not_found")
        refused(match.get(route, "forged"), 401, "unauthenticated")
    seen = match.get(session, 0).text + match.get(f"{session}/events", 0).text
    assert "the-secret" not in seen
    assert match.moves("end")[0]["seed"] not in seen
    refused(match.get("turns"), 403, "forbidden")
    refused(match.call("DELETE", who=0), 403, "forbidden")
    refused(match.call("DELETE", who="other"), 404, "not_found")
    assert [each["id"] for each in ok(match.get("/v1/matches", "key"))["items"]] == [match.id]
    assert ok(match.get("/v1/matches", "other"))["items"] == []


def test_a_retry_gives_the_same_tokens_which_the_database_does_not_hold(server):
    pack = ok(server.http.post("/v1/packs", json=WORDS), 201)
    body, headers = request(players=[AGENT] * 3, options={"words": pack["id"]}), fresh_key()
    made = ok(server.http.post("/v1/matches", json=body, headers=headers), 201)
    assert [each["name"] for each in made["agents"]] == ["Mine", "Mine (2)", "Mine (3)"]
    ok(server.http.delete(f"/v1/packs/{pack['id']}", headers=bearer(pack["pack_token"])), 204)
    assert ok(server.http.post("/v1/matches", json=body, headers=headers), 201) == made
    stored = server.transaction(
        lambda c: str(c.execute(text("SELECT terms FROM matches UNION SELECT reply FROM receipts")).all())
    )
    assert made["match_token"] not in stored
    assert made["agents"][0]["token"] not in stored


def test_deleting_a_running_match_takes_its_games(server):
    match = Batch(server, "suit-quiz", [AGENT], 9, parallel=3)
    turn = match.turn()
    assert count(server, "sessions", f"match_id = '{match.id}'") == 3
    ok(match.call("DELETE"), 204)
    refused(match.get(), 404, "not_found")
    refused(match.get("turns", 0), 404, "not_found")
    refused(match.submit(turn, {"type": "ready"}), 404, "not_found")
    for table in ("sessions", "match_games", "match_contents"):
        assert count(server, table, f"match_id = '{match.id}'") == 0


def test_a_match_outlives_a_restart_and_its_pack_and_is_purged_in_time(new_database):
    url = new_database()
    with ThreadServer(url) as first:
        pack = ok(first.http.post("/v1/packs", json=WORDS), 201)
        match = Batch(first, players=[AGENT, RANDOM, RANDOM], options={"words": pack["id"]})
        ok(first.http.delete(f"/v1/packs/{pack['id']}", headers=bearer(pack["pack_token"])), 204)
    with ThreadServer(url, clock=first.clock) as match.server:
        ok(match.submit(turn := match.turn(), legal_move(turn)))
    with ThreadServer(url, clock=first.clock) as match.server:
        assert row(match.play())["played"] == 2
        assert {word for card in first_cards(match) for word in card} <= set(WORDS["words"])
        first.clock.advance(91 * 86_400)
        eventually(lambda: count(match.server, "matches") == 0)
        assert [count(match.server, table) for table in ("sessions", "match_games", "contents")] == [0, 0, 0]


def test_two_nodes_play_each_game_of_a_new_kind_once(new_database):
    url, games = new_database(), (*GAMES, LowestNumber())
    with ThreadServer(url, games=games) as one, ThreadServer(url, games=games, clock=one.clock) as other:
        alone = Batch(one, "lowest-number", [AGENT, RANDOM], 12, parallel=3).play(
            lambda _: {"type": "bid", "number": 2}
        )
        match = Batch(one, "lowest-number", [AGENT, RANDOM], 12, parallel=3)
        while items := match.turns()["items"]:
            match.server = other if match.server is one else one
            for item in items:
                ok(match.submit(item["turn"], {"type": "bid", "number": 2}))
        assert match.standings() == alone
        assert row(alone)["wins"] > row(alone)["losses"]
        assert count(one, "sessions", f"match_id = '{match.id}'") == 12
