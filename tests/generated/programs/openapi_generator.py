"""Plays and reads through the client of openapi-generator's `python`."""

import json
import sys
import uuid
from contextlib import suppress
from pathlib import Path

import parlour_api as api
from parlour_api.exceptions import ConflictException


def answer(view):
    match view:
        case api.PickView(table=table, needed=needed):
            return api.Take(type="take", object_ids=[each.id for each in table[:needed]])
        case api.RecallView():
            return api.WriteNote(type="note", text="a key")
        case api.OwnerHideView(bowl=bowl):
            return api.Hide(type="hide", object_id=bowl[0].id)
        case api.GuessMissingView():
            return api.GuessObject(type="guess", text="button")
        case api.ChooseView(numbers=numbers):
            return api.Choose(type="choose", number=numbers[0])
        case api.WriterCluesView(clues_needed=needed):
            return api.Clues(type="clues", words=["100", "200"][:needed])
        case api.GuessView():
            return api.GuessWord(type="guess", word="lantern")
        case api.QuestionView():
            return api.AnswerQuestion(type="answer", option=0)
        case api.CardsView():
            return api.Stand(type="stand")
    return api.Ready(type="ready")


def connect(url, token):
    return api.ApiClient(api.Configuration(host=url, access_token=token))


def play(url, host, request):
    seat = api.SessionsApi(host).create_session(api.SessionCreate(request)).seats[0]
    api.HostApi(host).start_session(seat.session_id)
    me = api.PlayApi(connect(url, seat.token))
    turn = me.get_turn(seat.session_id).actual_instance
    while turn.status == "playing":
        if turn.actions:
            submission = api.Submission(step=turn.step, action=api.GameAction(answer(turn.view.actual_instance)))
            with suppress(ConflictException):  # a lost race
                turn = me.submit(seat.session_id, submission, str(uuid.uuid4())).actual_instance
                continue
        turn = me.get_turn(seat.session_id, after=turn.cursor, wait=25).actual_instance


def play_all(url, key):
    host = connect(url, key)
    rows = "".join(f"Which is {n}?,{n},x,y,z,A\n" for n in range(5))
    pack = api.PacksApi(host).import_pack(f"question,a,b,c,d,answer\n{rows}".encode())
    assert b"<svg" in api.PicturesApi(host).get_card_picture("oros-1")
    players = [api.PlayerCreate(name="Me"), *(api.PlayerCreate(name=name, bot="skilled") for name in ("Ana", "Bruno"))]
    memory, quiz = api.BowlMemoryOptions(review=False), api.SuitQuizOptions(pace="together", questions=pack.id)
    play(url, host, api.BowlMemorySessionCreate(game="bowl-memory", players=players, options=memory))
    play(url, host, api.OneWordSessionCreate(game="one-word", players=players))
    play(url, host, api.SuitQuizSessionCreate(game="suit-quiz", players=players, options=quiz))


def read(path):
    for case in json.loads(Path(path).read_text()):
        model, classes = getattr(api, case["shape"]).from_dict(case["body"]), []
        if isinstance(model, api.Turn):
            turn = model.actual_instance
            parts = [turn] if isinstance(turn, api.UnknownTurn) else [turn, turn.view.actual_instance]
            classes = [type(each).__name__ for each in parts]
        print(json.dumps({"body": api.ApiClient().sanitize_for_serialization(model), "classes": classes}))


{"play": play_all, "read": read}[sys.argv[1]](*sys.argv[2:])
