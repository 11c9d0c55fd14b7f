import copy
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema_rs import Draft202012Validator

from app.engine.random import seed_hash
from app.games.registry import GAMES
from app.server.replays import checks
from app.server.replays.verifying import Tampered, Unverifiable, read_replay, verify
from tests.fourth_game import LowestNumber, LowestNumberRow
from tests.support.forks import run_parlour
from tests.support.servers import ThreadServer
from tests.support.table import Table, bearer, new_pack, ok, questions, refused

WORDS = [f"word{letter}{number}" for letter in "abcdefg" for number in range(10)]


@pytest.fixture(scope="module")
def word_game(sqlite_server):
    table = Table(sqlite_server, "one-word", 4, seed="friday", options={"review": False})
    table.play()
    return ok(table.get("replay"))


def resealed(replay):
    """What a forger who knows the format does after a change."""
    for content in replay["content"]:
        content["digest"] = checks.digest(content["pack"])
    replay["checks"] = checks.part_checks(replay)
    check = checks.first_check(replay)
    for move in replay["moves"]:
        move["check"] = check = checks.next_check(check, move)
    return replay


def fault(replay, **options):
    with pytest.raises(Tampered) as caught:
        verify(replay, **options)
    return caught.value


def first(replay, kind):
    return next(move for move in replay["moves"] if move.get("action", {}).get("type") == kind)


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.id)
def test_a_game_with_timeouts_a_pause_and_a_leaver_verifies_and_fits_the_contract(server, game):
    table = Table(server, game.id, [{"name": "Ana"}, {"name": "Bo"}, {"name": "Cai"}, {"name": "Di", "bot": "skilled"}])
    published = table.created["session"]["seed_hash"]
    refused(table.get("replay"), 409, "not_over")
    server.clock.advance(100)
    ok(table.post("pause"))
    ok(table.post("resume"))
    ok(table.call("DELETE", "players/p3"), 204)
    del table.tokens["p3"]
    table.play()

    replay = ok(table.get("replay"))
    assert verify(replay, published_hash=published).replay.status == "finished"
    assert replay["scores"] == ok(table.get("scores"))
    assert {"join", "start", "timeout", "pause", "resume", "leave", "submit"} <= {m["type"] for m in replay["moves"]}
    components = ok(server.http.get("/openapi.json"))["components"]
    Draft202012Validator({"$ref": "#/components/schemas/Replay", "components": components}).validate(replay)


def test_a_lobby_that_was_aborted_verifies(sqlite_server):
    table = Table(sqlite_server, "one-word", 2, start=False)
    ok(table.post("abort"))
    assert verify(ok(table.get("replay", "p1"))).replay.status == "aborted"


@pytest.mark.parametrize(
    ("game", "field", "items"),
    [("one-word", "words", WORDS), ("bowl-memory", "objects", [{"name": word} for word in WORDS])],
)
def test_all_but_the_host_share_a_copy_that_holds_nothing_private_and_verifies(sqlite_server, game, field, items):
    pack = new_pack(sqlite_server, field, items)
    seats = [{"name": name, "external_id": f"pupil-{name}"} for name in ("Ana", "Bo", "Cai")]
    options, metadata = {field: pack["id"], "review": False}, {"class": "year-nine"}
    table = Table(sqlite_server, game, seats, start=False, joining="open", options=options, metadata=metadata)
    watcher = table.join("Gran", "spectator")
    ok(table.call("PATCH", "players/p2", json={"time_factor": 2.5}))
    ok(table.post("start"))
    refused(table.get("replay", "p1"), 409, "not_over")
    table.play()
    ok(
        sqlite_server.http.delete(f"/v1/packs/{pack['id']}", headers=bearer(pack["pack_token"])),
        204,
    )

    hosts, players = table.get("replay"), table.get("replay", "p1")
    for private in (pack["id"], "pupil-", "year-nine", "time_factor"):
        assert private in hosts.text and private not in players.text
    assert players.text == table.get("replay", "p2").text == table.get("replay", watcher).text
    ours, theirs = verify(hosts.json()).replay, verify(players.json()).replay
    assert theirs.options[field] == "custom"
    assert (ours.checks.deal, ours.scores) == (theirs.checks.deal, theirs.scores)


def test_a_quiz_with_a_seats_own_pack_and_extra_time_verifies_and_is_for_the_host_alone(sqlite_server):
    pack = new_pack(sqlite_server, "questions", questions())
    table = Table(sqlite_server, "suit-quiz", 2, start=False)
    ok(table.call("PATCH", "players/p2", json={"time_factor": 2, "settings": {"questions": pack["id"]}}))
    ok(table.post("start"))
    table.play(until=lambda turn: sqlite_server.clock.advance(1))
    refused(table.get("replay", "p1"), 403, "forbidden")
    assert [each.pack_id for each in verify(ok(table.get("replay"))).replay.content] == [None, None, pack["id"]]


@pytest.mark.parametrize(("game", "written"), [("one-word", "lantern"), ("bowl-memory", "a green button")])
def test_a_replay_verifies_after_its_players_are_erased(sqlite_server, game, written):
    table = Table(sqlite_server, game, 3, options={"review": False})
    table.play()
    assert written in json.dumps(ok(table.get("replay"))["moves"])
    for player in table.players:
        ok(table.post("erasures", {"player_id": player}))
    replay = ok(table.get("replay"))
    assert written not in json.dumps(replay["moves"])
    assert {player.name for player in verify(replay).replay.players} == {"[erased]"}


def test_a_game_of_a_match_has_a_replay_for_the_matchs_owner_and_none_for_its_agent(sqlite_server):
    http, players = sqlite_server.http, [{"name": "Mine"}, {"bot": "random"}]
    made = ok(http.post("/v1/matches", json={"game": "bowl-memory", "games": 1, "players": players}), 201)
    agent, match = bearer(made["agents"][0]["token"]), f"/v1/matches/{made['match']['id']}"
    while (turns := ok(http.get(f"{match}/turns?wait=5", headers=agent)))["status"] != "finished":
        for turn in (each["turn"] for each in turns["items"]):
            session = turn["session_id"]
            ok(http.post(f"{match}/skips", json={"session_id": session, "step": turn["step"]}, headers=agent))
    refused(http.get(f"/v1/sessions/{session}/replay", headers=agent), 403, "forbidden")
    replay = ok(http.get(f"/v1/sessions/{session}/replay", headers=bearer(made["match_token"])))
    assert verify(replay).replay.end_reason == "played"


def test_text_that_grows_when_it_is_normalised_never_spoils_a_replay(sqlite_server):
    table = Table(sqlite_server, "one-word", 4)
    table.skip_to("guess")
    reply = table.submit(table.turn()["waiting_for"][0], "guess", word="\u0958" * 60)
    assert reply.status_code in (200, 422)
    ok(table.post("finish"))
    assert verify(ok(table.get("replay"))).replay.end_reason == "host"


def test_a_fourth_game_gets_replays_and_one_that_scores_a_private_setting_keeps_it_private(tmp_path):
    class ScoresTimeFactors(LowestNumber):
        def scores(self, state, viewer, scene, names):
            seats = [scene.roster.seats[player] for player in scene.roster.players]
            rows = [LowestNumberRow(**scene.seat_of(s.id, names), rank=1, points=int(s.time_factor)) for s in seats]
            return self.scores_type(final=scene.over, rows=rows)

    games = [*GAMES, ScoresTimeFactors()]
    with ThreadServer(f"sqlite:///{tmp_path}/parlour.db", games=games) as server:
        table = Table(server, "lowest-number", 2)
        ok(table.call("PATCH", "players/p2", json={"time_factor": 3}))
        table.play(lambda turn: {"type": "bid", "number": 1})
        refused(table.get("replay", "p1"), 403, "forbidden")
        replay = ok(table.get("replay"))
    assert verify(replay, games).replay.scores["rows"][1]["points"] == 3
    with pytest.raises(Unverifiable, match="rules of 'lowest-number'"):
        verify(replay)


CHANGES = {
    "seed": lambda r: r.update(seed="saturday"),
    "content": lambda r: r["content"][0]["pack"]["words"].reverse(),
    "session": lambda r: r.update(seeded=False),
    "options": lambda r: r["options"].update(last_card_penalty=True),
    "players": lambda r: r["players"][0].update(name="Mallory"),
    "move 6": lambda r: first(r, "choose")["action"].update(number=2),  # as legal as the 1 that was played
    "move 7": lambda r: first(r, "clues").update(at="2999-01-01T00:00:00.000Z"),
    "move 8": lambda r: r["moves"].pop(7),
    "move 10": lambda r: first(r, "guess")["verdicts"][0].update(same=True),
    "move 21": lambda r: r.update(moves=r["moves"][:20]),
    "scores": lambda r: r["scores"]["team"].update(score=13),
}


def test_the_first_thing_that_was_tampered_with_is_named(word_game):
    replay = copy.deepcopy(word_game)
    for part, change in reversed(CHANGES.items()):  # each change comes before all those that were already made
        change(replay)
        assert fault(replay).part == part


def test_another_seed_with_a_hash_of_its_own_is_caught(word_game):
    replay = {**word_game, "seed": "saturday", "seed_hash": seed_hash(word_game["salt"], "saturday")}
    assert fault(replay).part == "deal"
    assert "published" in str(fault(resealed(copy.deepcopy(replay)), published_hash=word_game["seed_hash"]))
    assert "salt" in str(fault({**word_game, "salt": word_game["salt"] + "fri", "seed": "day"}))


def test_a_forger_who_recomputes_every_digest_is_still_held_to_the_rules(word_game):
    def forged(change):
        change(replay := copy.deepcopy(word_game))
        return resealed(replay)

    assert str(fault(forged(CHANGES["scores"]))) == "scores: team.score is 13, and the moves give 0"
    assert "breaks the rules" in str(fault(forged(lambda r: first(r, "clues")["action"].update(words=["two words"]))))
    assert "does not have" in str(fault(forged(lambda r: first(r, "clues").update(player_id="p9"))))
    assert "verdict" in str(fault(forged(lambda r: first(r, "guess").update(verdicts=[]))))
    assert "its time" in str(fault(forged(lambda r: first(r, "guess").update(at="2001-01-01T00:00:00.000Z"))))
    # A legal move that changes no score gets past it, as the docs say, and shows in the last check alone.
    assert verify(forged(CHANGES["move 6"])).last_check != verify(word_game).last_check


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 12)):
            yield from places(value[key], (*path, key))


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(data=st.data())
def test_any_one_change_is_refused_with_a_reason_and_none_crashes(word_game, data):
    replay = json.loads(json.dumps(word_game))
    *parents, key = data.draw(st.sampled_from([path for path in places(replay) if path and len(path) < 5]))
    holder = replay
    for parent in parents:
        holder = holder[parent]
    value = data.draw(st.sampled_from(["gone", None, "p2", -7, 1.5, [], {}, [[]], {"type": []}]))
    if value == "gone":
        del holder[key]
    else:
        holder[key] = value
    if replay != word_game:
        with pytest.raises((Tampered, Unverifiable)):
            verify(replay)


def test_a_replay_of_the_first_release_still_verifies_however_it_is_written_out():
    replay = read_replay(Path(__file__).with_name("first_release.json").read_bytes())
    rewritten = json.dumps(replay, indent=2, sort_keys=True).replace(".0,", ",").encode("utf-16")
    assert verify(replay).last_check == verify(read_replay(rewritten)).last_check == replay["moves"][-1]["check"]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "not valid JSON"),
        (b'{"format": 1, "seed"', "not valid JSON"),
        (b"\xff\xd8\xff\xe0", "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b"[]", "a JSON object"),
        (b'{"format": 1}', "session_id: Field required"),
        (b'{"format": 2}', "format 2"),
        (b'{"code": "not_over", "detail": "The game is still on."}', "error reply .not_over"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_gets_a_reason(data, reason):
    with pytest.raises(Unverifiable, match=reason):
        verify(read_replay(data))


@pytest.mark.spawns
def test_the_command_passes_a_true_replay_and_names_the_fault_of_a_false_one(word_game, tmp_path):
    passed = run_parlour("verify", "-", "--seed-hash", word_game["seed_hash"], input=json.dumps(word_game), cold=True)
    assert (passed.returncode, passed.stderr) == (0, "")
    assert "Verified one-word" in passed.stdout and word_game["moves"][-1]["check"] in passed.stdout

    CHANGES["move 6"](replay := copy.deepcopy(word_game))
    (tmp_path / "replay.json").write_text(json.dumps(replay))
    failed = run_parlour("verify", "replay.json", cwd=tmp_path)
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "First fault in move 6: 'choose' by p" in failed.stderr and failed.stderr.count("\n") == 1
    assert "Cannot read nothing.json" in run_parlour("verify", "nothing.json", cwd=tmp_path).stderr
