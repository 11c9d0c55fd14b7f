"""Plays and reads through openapi-python-client's client."""

import json
import sys
from importlib import import_module
from io import BytesIO
from pathlib import Path

import httpx
from parlour_api import AuthenticatedClient, models
from parlour_api.api.host import start_session
from parlour_api.api.packs import import_pack
from parlour_api.api.play import get_turn, submit
from parlour_api.api.sessions import create_session
from parlour_api.types import File


def answer(view):
    match view:
        case models.PickView():
            return models.Take("take", [each.id for each in view.table[: view.needed]])
        case models.RecallView():
            return models.WriteNote("note", "a button")
        case models.OwnerHideView():
            return models.Hide("hide", view.bowl[0].id)
        case models.GuessMissingView():
            return models.GuessObject("guess", "key")
        case models.ChooseView():
            return models.Choose("choose", view.numbers[-1])
        case models.WriterCluesView():
            return models.Clues("clues", ["300", "400"][: view.clues_needed])
        case models.GuessView():
            return models.Pass("pass")
        case models.QuestionView():
            return models.AnswerQuestion("answer", 1)
        case models.CardsView():
            return models.Stand("stand")
    return models.Ready("ready")


def play(url, host, request):
    seat = create_session.sync(client=host, body=request).seats[0]
    start_session.sync(seat.session_id, client=host)
    me = AuthenticatedClient(url, seat.token)
    turn = get_turn.sync(seat.session_id, client=me)
    while turn.status == "playing":
        if turn.actions:
            reply = submit.sync(seat.session_id, client=me, body=models.Submission(turn.step, answer(turn.view)))
            if not isinstance(reply, models.Problem):
                turn = reply
                continue
            assert reply.status == 409, reply  # a lost race
        turn = get_turn.sync(seat.session_id, client=me, after=turn.cursor, wait=25)


def play_all(url, key):
    host = AuthenticatedClient(url, key)
    rows = "".join(f"Which is {n}?,{n},x,y,z,A\n" for n in range(5))
    pack = import_pack.sync(client=host, body=File(BytesIO(f"question,a,b,c,d,answer\n{rows}".encode())))
    players = [models.PlayerCreate("Me"), *(models.PlayerCreate(name, bot="skilled") for name in ("Ana", "Bruno"))]
    memory = models.BowlMemoryOptions(review=False)
    quiz = models.SuitQuizOptions(pace=models.SuitQuizOptionsPace.TOGETHER, questions=pack.id)
    play(url, host, models.BowlMemorySessionCreate("bowl-memory", players=players, options=memory))
    play(url, host, models.OneWordSessionCreate("one-word", players=players))
    play(url, host, models.SuitQuizSessionCreate("suit-quiz", players=players, options=quiz))


def decode(shape, body):
    if hasattr(models, shape):
        return getattr(models, shape).from_dict(body)
    # A union has no class here, and is read by the route that returns it.
    (route,) = Path(__file__).parent.glob(f"parlour_api/api/*/get_{shape.lower()}.py")
    module = import_module(f"parlour_api.api.{route.parent.name}.{route.stem}")
    return module._parse_response(client=None, response=httpx.Response(200, json=body))


def read(path):
    for case in json.loads(Path(path).read_text()):
        model, classes = decode(case["shape"], case["body"]), []
        if case["shape"] == "Turn":
            parts = [model] if isinstance(model, models.UnknownTurn) else [model, model.view]
            classes = [type(each).__name__ for each in parts]
        print(json.dumps({"body": model.to_dict(), "classes": classes}))


{"play": play_all, "read": read}[sys.argv[1]](*sys.argv[2:])
