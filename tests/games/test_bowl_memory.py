"""The memory game's rules, in the order of play."""

import pytest

from app.content.packs import Objects, PackObject, identity
from app.engine import commands as c
from app.engine.context import Event
from app.engine.seats import HOST
from app.games.bowl_memory.game import BowlMemory
from tests.games.table import Play, refused

GAME = BowlMemory()
ANAS = [
    ("button", "green", "small"),
    ("button", "red"),
    ("cork", "white", "plastic"),
    ("key", "brass"),
    *[(name,) for name in ("coin", "marble", "pencil", "eraser", "spoon", "candle", "feather", "ring")],
]
BENS = [(name, "blue") for name in "comb whistle battery nail screw thimble shell stamp fork bell leaf sock".split()]  # noqa: SIM905


def objects(*things):
    return [{"name": name, "traits": traits} for name, *traits in things]


def id_of(name, among):
    return next(each.id for each in among if each.name == name)


def two_known_bowls(**options):
    """p1 holds ANAS and p2 holds BENS, and the first bowl is on show."""
    play = Play(GAME, 2, objects="own", **options)
    play.move("p1", "bring", objects=objects(*ANAS))
    play.move("p2", "bring", objects=objects(*BENS))
    play.move("p1", "take", object_ids=[each.id for each in play.view().table if each.traits != ("blue",)])
    play.move("p2", "take", object_ids=[each.id for each in play.view().table])
    return play


def at_the_review(of_anas_bowl, of_bens_bowl="", **options):
    play = two_known_bowls(**options)
    for writer, text in (("p2", of_anas_bowl), ("p1", of_bens_bowl)):
        play.move(writer, "ready")
        play.move(writer, "note", text=text)
    return play


def bens_note(play):
    return next(note for note in play.view().notes if note.player_id == "p2")


def hide_and_guess(play, owner, hidden, guesser, text):
    name, *traits = hidden
    chosen = next(each for each in play.view(owner).bowl if each.name == name and set(traits) <= set(each.traits))
    play.move(owner, "hide", object_id=chosen.id)
    play.move(guesser, "ready")
    play.move(guesser, "guess", text=text)


# Filling the bowls


@pytest.mark.parametrize(("players", "each", "names"), [(2, 12, 24), (8, 12, 96), (12, 24, 100)])
def test_the_table_holds_each_players_number_of_objects_all_different(players, each, names):
    table = Play(GAME, players, objects_per_player=each).view().table
    assert len({identity(item.name, item.traits) for item in table}) == len(table) == players * each
    assert len({item.name for item in table}) >= names
    assert all(item.image and item.traits for item in table)


def test_a_pack_supplies_the_table_unless_it_is_too_small():
    packs = {"mine": Objects(objects=[PackObject(**each) for each in objects(*ANAS, *BENS)])}
    table = Play(GAME, 2, objects="mine", packs=packs).view().table
    assert {(each.name, *each.traits) for each in table} == {*ANAS, *BENS}
    with refused("not_enough_objects", "needs 36 objects, and there are 24"):
        Play(GAME, 3, objects="mine", packs=packs)


def test_players_bring_their_number_of_objects_and_none_twice():
    play = Play(GAME, 2, objects="own")
    play.move("p1", "bring", objects=objects(*ANAS[:2]))
    with refused("duplicate_object"):
        play.move("p2", "bring", objects=objects(("comb",), ("Button", "SMALL", "green")))
    with refused("duplicate_object"):
        play.move("p2", "bring", objects=objects(("comb",), ("comb",)))
    with refused("invalid_move", "10 more"):
        play.move("p1", "bring", objects=objects(*BENS))
    assert (len(play.view().table), play.view("p1").needed, play.view("p2").needed) == (2, 10, 12)


def test_the_catalogue_makes_up_for_what_was_not_brought():
    play = Play(GAME, 2, objects="own")
    play.move("p1", "bring", objects=objects(*ANAS[:4]))
    play.wait(300)
    assert play.phase == "pick"
    assert sorted(each.image is None for each in play.view().table) == [False] * 20 + [True] * 4


def test_grabbing_is_first_come_first_served():
    play = Play(GAME, 2)
    ids = [each.id for each in play.view().table]
    play.move("p1", "take", object_ids=ids[:2])
    with refused("object_taken"):
        play.move("p2", "take", object_ids=[ids[5], ids[1]])
    for wrong in (ids[2:15], [ids[3], ids[3]], ["nothing"]):
        with refused("invalid_move"):
            play.move("p2", "take", object_ids=wrong)
    assert [each.id for each in play.view("p1").bowl] == ids[:2]
    assert play.view("p2").bowl == play.view(HOST).bowl == []
    assert [each.id for each in play.view().table] == ids[2:]


def test_what_is_not_grabbed_in_time_is_dealt():
    play = Play(GAME, 2)
    grabbed = play.view().table[0]
    play.move("p1", "take", object_ids=[grabbed.id])
    play.wait(30)
    assert (play.phase, play.view().owner, len(play.view().objects)) == ("show", "p1", 12)
    assert grabbed in play.view().objects


def test_the_phases_follow_each_other_on_their_timers():
    play, phases = Play(GAME, 2, objects="own"), []
    while not play.table.over:
        phases.append((play.phase, getattr(play.view(), "owner", None), play.seconds_left()))
        play.wait(play.seconds_left())
    assert phases == [
        ("gather", None, 300),
        ("pick", None, 30),
        *[(phase, owner, 60) for owner in ("p1", "p2") for phase in ("show", "recall")],
        ("review", None, 120),
        *[(p, owner, s) for owner in ("p1", "p2") for p, s in (("hide", 30), ("show_rest", 60), ("guess", 60))],
        ("final_review", None, 120),
    ]
    assert play.rows("rank", "total") == [("p1", 1, 0), ("p2", 1, 0)]


def test_picking_and_the_reviews_can_be_left_out():
    play = Play(GAME, 2, pick=False, review=False)
    play.wait(3600)
    phases = [event.phase for event in play.events if event.phase]
    assert phases == ["show", "recall"] * 2 + ["hide", "show_rest", "guess"] * 2


# Round 1


@pytest.mark.parametrize(
    ("note", "points"),
    [
        ("coin", 1),
        ("white cork, plastic", 3),
        ("small green button\nred button; brass key / coin and marble", 3 + 2 + 2 + 1 + 1),
        ("blue cork", 1),  # a wrong trait costs nothing
        ("comb, sock, coin", 1),  # nor does a wrong entry
        ("coin, coin, coins", 1),  # an object counts once
        ("white black yellow cork", 1),  # traits that contradict each other earn nothing
        ("\n".join(name for name, _ in BENS) + "\ncoin", 0),  # only the first twelve entries count
        ("", 0),
    ],
)
def test_a_note_earns_a_point_an_object_and_a_point_a_trait(note, points):
    play = at_the_review(note)
    assert bens_note(play).points == sum(entry.points for entry in bens_note(play).entries) == points
    assert dict(play.rows("round1")) == {"p1": 0, "p2": points}


def test_nobody_plays_on_their_own_bowl():
    play = two_known_bowls()
    assert play.view("p1") == play.view("p2") == play.view(HOST)
    assert play.turn().waiting_for == ("p2",)
    play.move("p2", "ready")
    with refused("not_your_move"):
        play.move("p1", "note", text="coin")


def test_the_draft_with_the_highest_revision_is_sealed_when_time_runs_out():
    play = two_known_bowls()
    play.move("p2", "ready")
    for revision, text in ((1, "coin"), (3, "coin, ring, spoon"), (2, "coin, ring")):
        assert play.move("p2", "note", text=text, final=False, revision=revision) == []
    assert (play.view("p2").draft, play.view("p1").draft) == ("coin, ring, spoon", None)
    play.wait(60 + 60 + 60)
    assert bens_note(play).points == 3


def test_a_sealed_note_is_hidden_from_its_writer_too_and_no_mark_shows_before_the_review():
    play = Play(GAME, 3, pick=False)
    name = play.view().objects[0].name
    play.all_ready()
    play.move("p2", "note", text=name, final=False)
    play.move("p2", "note", text=name)
    assert play.view("p2").draft is None
    with refused("not_your_move"):
        play.move("p2", "note", text="more")
    assert dict(play.rows("total"))["p2"] == 0
    play.skip_to("review")
    assert (dict(play.rows("total"))["p2"], play.view().winners) == (1, ["p2"])


def test_the_referee_amends_an_entry_and_the_log_says_by_how_much():
    play = at_the_review("thingummy, coin")
    vague, coin = bens_note(play).entries
    cork = id_of("cork", play.view().bowls[0].objects)
    events = play.move(HOST, "amend", entry_id=vague.id, object_id=cork, traits=["White"])
    assert Event("mark_amended", "p2", points=2) in events
    assert Event("mark_amended", "p2", points=-1) in play.move(HOST, "amend", entry_id=coin.id, object_id=None)
    play.move(HOST, "amend", entry_id=coin.id, object_id=cork, traits=["white", "plastic"])
    assert dict(play.rows("round1"))["p2"] == 3  # the cork, and that it is white, count once
    comb = id_of("comb", play.view().bowls[1].objects)
    for wrong in ({"object_id": comb}, {"traits": ["red"]}, {"entry_id": "nothing"}):
        with refused("invalid_move"):
            play.move(HOST, "amend", **{"entry_id": coin.id, "object_id": cork} | wrong)


def test_the_host_may_delegate_the_refereeing_and_gets_it_back_when_that_person_leaves():
    play = at_the_review("coin")
    with refused("not_your_move"):
        play.move("p1", "ready")
    spectator = play.join("spectator")
    play.do(c.Delegate(spectator))
    assert (play.turn(spectator).actions, play.turn(HOST).actions) == (("amend", "ready"), ())
    with refused("forbidden"):
        play.move(HOST, "ready")
    play.leave(spectator)
    assert play.turn().waiting_for == (HOST,)
    play.skip(HOST)
    assert play.phase == "hide"


# Round 2


def test_only_the_owner_sees_the_bowl_and_the_rest_is_shown_in_a_new_order():
    play = Play(GAME, 2, pick=False)
    first_shown = play.view().objects
    play.skip_to("hide")
    assert (play.view("p1").kind, play.view("p2").kind, play.view(HOST).kind) == ("owner_hide", "hide", "hide")
    with refused("invalid_move"):
        play.move("p1", "hide", object_id="nothing")
    play.move("p1", "hide", object_id=first_shown[0].id)
    assert set(play.view().objects) == set(first_shown[1:])
    assert play.view().objects != first_shown[1:]


@pytest.mark.parametrize(
    ("hidden", "guess", "points"),
    [
        (["cork"], "the cork", 10),
        (["cork"], "key", 0),
        (["cork"], "cork, key", 0),  # a guess that names several is wrong
        (["button", "red"], "red button", 10),
        (["button", "red"], "button", 0),  # there are two
        (["button", "red"], "green button", 0),
    ],
)
def test_naming_the_missing_object_earns_ten(hidden, guess, points):
    play = at_the_review("")
    play.move(HOST, "ready")
    hide_and_guess(play, "p1", hidden, "p2", guess)
    assert dict(play.rows("round2"))["p2"] == 0
    play.skip_to("final_review")
    assert dict(play.rows("round2"))["p2"] == points


def test_a_whole_game_with_its_scores():
    play = at_the_review("white plastic cork, brass key, coin", "blue comb, bell")
    assert play.view().winners == ["p2"]
    play.move(HOST, "ready")
    hide_and_guess(play, "p1", ["ring"], "p2", "spoon")
    hide_and_guess(play, "p2", ["sock"], "p1", "thing for a foot")
    assert [(each.owner, each.object.name) for each in play.view().hidden] == [("p1", "ring"), ("p2", "sock")]
    anas = next(guess for guess in play.view().guesses if guess.player_id == "p1")
    assert Event("mark_amended", "p1", points=10) in play.move(HOST, "amend_guess", guess_id=anas.id, right=True)
    play.move(HOST, "ready")
    assert (play.status, play.view().winners) == ("finished", ["p1"])
    assert play.rows("rank", "round1", "round2", "total") == [("p1", 1, 3, 10, 13), ("p2", 2, 6, 0, 6)]
    grades = [(seat.grade, seat.out_of) for seat in play.results().seats.values()]
    assert grades == [(13, 12 + 12 + 10), (6, 12 + 6 + 10)]


# Interruptions


def test_a_leavers_bowl_is_still_played_and_their_row_stays():
    play = Play(GAME, 3, pick=False)
    play.leave("p3")
    while not play.table.over:
        player = play.table.awaited()[0]
        play.bot_move(player, "skilled")
    assert {row.player_id: row.left for row in play.scores().rows} == {"p1": False, "p2": False, "p3": True}
    answers = {answer.column: answer for answer in play.results().seats["p1"].answers}
    assert answers["round1.p3"].points > 0
    assert answers["round2.p3"].given


def test_with_one_player_left_the_game_is_aborted_and_sealed_notes_count():
    play = two_known_bowls()
    play.move("p2", "ready")
    play.move("p2", "note", text="brass key")
    play.leave("p1")
    assert (play.status, play.rows("total", "left")) == ("aborted", [("p2", 2, False), ("p1", 0, True)])


def test_a_pause_covers_the_review_in_the_results_too():
    play = at_the_review("coin")
    assert play.results().seats["p2"].answers[0].given == "coin"
    play.do(c.Pause())
    assert (play.view().kind, play.results().seats["p2"].answers) == ("paused", [])


def test_an_object_is_taken_back_by_whoever_brought_it_until_they_are_ready():
    play = Play(GAME, 2, objects="own", objects_per_player=4, take_back=True)
    play.move("p1", "bring", objects=objects(*ANAS[:3]))
    first, *kept = play.view("p1").own_ids
    play.move("p2", "bring", objects=objects(BENS[0]))
    with refused("invalid_move", "only an object that you brought"):
        play.move("p2", "take_back", object_id=first)
    with refused("not_your_move"):
        play.move("p1", "ready")
    play.move("p1", "take_back", object_id=first)
    assert (play.view("p1").own_ids, play.view("p1").needed) == (tuple(kept), 2)
    play.move("p1", "bring", objects=objects(ANAS[0], ANAS[3]))
    play.move("p1", "take_back", object_id=id_of("key", play.view().table))  # the last one too
    play.move("p1", "bring", objects=objects(ANAS[4]))
    play.move("p1", "ready")
    play.wait(300)
    table = play.view().table
    assert (play.view().kind, len({each.id for each in table})) == ("pick", 8)
    assert {"button", "cork", "coin", "comb"} <= {each.name for each in table}


def test_a_draft_keeps_its_last_line_break():
    play = two_known_bowls()
    play.move("p2", "ready")
    play.move("p2", "note", text=" coin\r\n\n ", final=False, revision=1)
    assert play.view("p2").draft == "coin\n"


def test_the_referee_splits_a_line_and_adds_an_object_and_no_id_changes():
    play = at_the_review("coin\n🙂zzz qqq\nring", referee_tools=True)
    bowl = play.view().bowls[0].objects
    play.move(HOST, "split_entry", entry_id="p2.p1.2", at=4, object_id=id_of("cork", bowl), traits=["white"])
    play.move(HOST, "add_entry", note_id="p2.p1", object_id=id_of("key", bowl), traits=["brass"])
    play.move(HOST, "add_entry", note_id="p2.p1", object_id=id_of("coin", bowl))  # it still scores once
    assert [(each.id[-1], each.text, each.points) for each in bens_note(play).entries] == [
        ("1", "coin", 1),
        ("2", "🙂zzz", 0),
        ("4", "qqq", 2),
        ("3", "ring", 1),
        ("5", "", 2),
        ("6", "", 0),
    ]
    assert play.results().seats["p2"].answers[0].given == "coin; 🙂zzz; qqq; ring"
    with refused("invalid_move", "no note"):
        play.move(HOST, "add_entry", note_id="p2.p2", object_id=None)


def test_the_referee_extends_a_review_that_has_a_timer():
    play = at_the_review("coin", referee_tools=True)
    step = play.step()
    play.wait(100)
    play.move(HOST, "extend")
    play.wait(139)
    assert play.step() == step
    play.wait(1)
    assert play.view().kind == "hide"
    for options in ({}, {"referee_tools": True, "timers": {"review": None}}):
        with refused("not_your_move"):
            at_the_review("coin", **options).move(HOST, "extend")
