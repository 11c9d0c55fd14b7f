"""What generated clients are given to read: real replies, the contract's examples, and a later server's replies."""

from app.server.site.openapi.schemas import name_of, operations, successes
from tests.server.site.test_contract import DOCUMENT, SCHEMAS
from tests.support.table import Table, legal_move, ok

# Between them, these show every view kind.
TABLES = [
    ("one-word", 4, {"ask_another": True, "review": True}),
    ("bowl-memory", 2, {"objects": "own", "review": True}),
    ("bowl-memory", 2, {"pick": True}),
    ("suit-quiz", 2, {}),
    ("suit-quiz", 2, {"pace": "together", "keep_open": True}),
    ("suit-quiz", 1, {"variant": "cards"}),
    ("suit-quiz", 1, {"variant": "random"}),
]


def members(union, schemas=SCHEMAS):
    """The names of a union's known members, by their tags."""
    mapping = schemas[union]["discriminator"]["mapping"]
    return {tag: name_of({"$ref": ref}) for tag, ref in mapping.items() if tag != schemas[union].get("x-fallback")}


def view_kinds(schemas=SCHEMAS):
    """The name of every view, by its game and kind."""
    return {
        (game, kind): view
        for game, turn in members("Turn", schemas).items()
        for kind, view in members(name_of(schemas[turn]["properties"]["view"]), schemas).items()
    }


def play_and_watch(table):
    """Play a table from its lobby to its end, and return each turn that anyone was shown."""
    turns = []

    def watch():
        turns.extend(table.turn(who) for who in table.tokens)

    def move(turn):
        watch()
        if "ask_another" in turn["actions"] and not any(each["view"]["kind"] == "easels_hidden" for each in turns):
            return {"type": "ask_another"}
        return {"type": "stand"} if "stand" in turn["actions"] else legal_move(turn)

    for command in ("start", "pause", "resume"):
        watch()
        ok(table.post(command))
    if table.created["session"]["options"].get(
        "keep_open"
    ):  # one pupil plays and one is absent, until the host ends it
        while (turn := table.turn("p1"))["actions"]:
            table.move("p1", **move(turn))
        while table.turn("p2")["actions"]:
            table.skip("p2")
        watch()
        ok(table.post("finish"))
    table.play(move)
    watch()
    return turns


def record(server):
    """Return replies of whole games, as pairs of a schema's name and a body."""
    replies = []
    for game, players, options in TABLES:
        table = Table(server, game, players, options=options, start=False, seed="recorded")
        replies += [("Turn", turn) for turn in play_and_watch(table)]
        routes = {"Session": "", "Scores": "scores", "EventPage": "events", "Replay": "replay"}
        replies += [(shape, ok(table.get(route))) for shape, route in routes.items()]
    return replies


def examples():
    """The example of every JSON reply that the contract has."""
    names = {name_of(body) for route in operations(DOCUMENT, "paths") for _, body in successes(route)} | {"Problem"}
    return [(name, SCHEMAS[name]["examples"][0]) for name in sorted(names)]


def actions():
    """An example of every action, by its schema's name."""
    names = [name_of(each) for each in SCHEMAS["GameAction"]["oneOf"]]
    return {name: SCHEMAS[name]["examples"][0] for name in names}


def later_turns():
    """Turns that this contract does not know, each by what is new in it."""
    turn = SCHEMAS["OneWordTurn"]["examples"][0]
    view = {"kind": "vote", "choices": ["a", "b"]}
    changes = {
        "field": {"streak": 3, "you": turn["you"] | {"colour": "red"}, "view": turn["view"] | {"hint": "x"}},
        "action": {"actions": ["choose", "vote"]},
        "status": {"status": "suspended"},
        "view kind": {"view": view},
        "game": {"game": "charades", "view": view, "actions": ["vote"], "status": "suspended", "streak": 3},
    }
    return {new: turn | change for new, change in changes.items()}


def later_session():
    session = SCHEMAS["SuitQuizSession"]["examples"][0]
    return session | {"end_reason": "fire_drill", "options": session["options"] | {"pace": "relay", "hints": 2}}
