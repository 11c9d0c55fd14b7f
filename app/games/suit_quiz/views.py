"""What each caller sees. Nothing says which answers were right until the turn is over."""

from collections import Counter
from functools import lru_cache
from typing import Any, Literal

from app.content.packs import Phrases
from app.engine import HOST, Model, PlayerId, example
from app.games.suit_quiz import deck
from app.games.suit_quiz import state as s
from app.games.suit_quiz.dealing import Look, question_of
from app.games.suit_quiz.options import PHRASES


class Card(Model):
    """A card of the Spanish deck."""

    model_config = example(name="ace of coins", image="/v1/pictures/cards/oros-1.svg")

    suit: deck.Suit
    rank: int
    """1 to 7, or 10 to 12."""
    name: str
    """In the session's language."""
    image: str


class HandCard(Card):
    """A card in the hand."""

    model_config = example(matches=True)

    matches: bool
    """Whether it is of the sample's suit."""


class _ShownQuestion(Model):
    model_config = example(
        text="Which planet is the largest?", options=["Venus", "Mars", "Jupiter", "Saturn"], image=None, image_alt=None
    )

    text: str
    """Here and in the options, a formula is LaTeX between `\\(` and `\\)`, or between two `$$`."""
    options: list[str]
    image: str | None = None
    """The address of its picture, which needs no token."""
    image_alt: str | None = None


class AskedQuestion(_ShownQuestion):
    """A question, with its options as they were dealt."""

    number: int
    """From 1 to the option `questions_per_turn`."""


class AnsweredQuestion(_ShownQuestion):
    """A question of a finished turn. `chosen` and `answer` index the options as they were dealt."""

    model_config = example(chosen=2, answer=2, explanation="It is eleven times as wide as the Earth.")

    chosen: int | None
    answer: int
    explanation: str | None = None


class Progress(Model):
    """How far the class is."""

    model_config = example(seated=20, done=12)

    seated: int
    playing: int
    done: int
    absent: int


class WaitingView(Model):
    """What a watcher sees: the class's progress, and as much of the present turn as may be shown."""

    model_config = example(player="p2", stage="question", sample=None, hand=None, swaps_left=None, answers=None)

    kind: Literal["waiting"] = "waiting"
    progress: Progress
    player: PlayerId | None = None
    """Whose turn it is, where players take turns."""
    stage: str | None = None
    """The phase that they are in."""
    question: AskedQuestion | None = None
    sample: Card | None = None
    hand: list[HandCard] | None = None
    swaps_left: int | None = None
    answers: list[AnsweredQuestion] | None = None


class BriefingView(Model):
    """The player is called. No question shows before they are ready."""

    model_config = example(player="p2")

    kind: Literal["briefing"] = "briefing"
    player: PlayerId


class QuestionView(Model):
    """One of the player's questions."""

    kind: Literal["question"] = "question"
    question: AskedQuestion


class _HandView(Model):
    sample: Card
    hand: list[HandCard]


class CardsView(_HandView):
    """Swap cards to match the suit of the sample."""

    kind: Literal["cards"] = "cards"
    swaps_left: int


class ResultView(_HandView):
    """The player's turn is over, and the right answers are shown. It is also their view after the end."""

    kind: Literal["result"] = "result"
    answers: list[AnsweredQuestion]


class DoneView(_HandView):
    """This player is done, while others may still face the same questions."""

    kind: Literal["done"] = "done"


class AbsentView(Model):
    """This player missed their turn, while others play on."""

    kind: Literal["absent"] = "absent"


class SuitQuizOverView(Model):
    """The game has ended, and this caller did not play."""

    kind: Literal["over"] = "over"
    progress: Progress


VIEWS = (
    WaitingView,
    BriefingView,
    QuestionView,
    CardsView,
    ResultView,
    DoneView,
    AbsentView,
    SuitQuizOverView,
)


def _card(card: int, scene: Look) -> dict[str, Any]:
    topics, suit, rank = scene.content(PHRASES, Phrases).topics, deck.suit(card), deck.rank(card)
    name = (
        topics["cards"]["name"].replace("{rank}", topics["ranks"][str(rank)]).replace("{suit}", topics["suits"][suit])
    )
    return {"suit": suit, "rank": rank, "name": name, "image": deck.card_picture(suit, rank)}


def _hand(hand: s.Hand, scene: Look) -> dict[str, Any]:
    wanted = deck.suit(hand.sample)
    return {
        "sample": Card(**_card(hand.sample, scene)),
        "hand": [HandCard(**_card(card, scene), matches=deck.suit(card) == wanted) for card in hand.cards],
    }


def wording(dealt: s.Dealt, player: PlayerId, scene: Look) -> tuple[str, list[str]]:
    """Return a dealt question's text and options."""
    if (question := question_of(dealt, player, scene)) is None:
        return scene.content(PHRASES, Phrases).topics["lots"]["question"], list("ABCD")
    return question.text, [question.options[option] for option in dealt.options]


def _shown(dealt: s.Dealt, player: PlayerId, scene: Look) -> dict[str, Any]:
    (text, options), question = wording(dealt, player, scene), question_of(dealt, player, scene)
    picture = {"image": question.image, "image_alt": question.image_alt} if question else {}
    return {"text": text, "options": options, **picture}


def _asked(sheet: s.Sheet, player: PlayerId, scene: Look) -> AskedQuestion:
    answered = len(sheet.chosen)
    return AskedQuestion(**_shown(sheet.questions[answered], player, scene), number=answered + 1)


def _answers(sheet: s.Sheet, player: PlayerId, scene: Look) -> list[AnsweredQuestion]:
    answers: list[AnsweredQuestion] = []
    if scene.hides_answers:
        return answers
    for dealt, chosen in zip(sheet.questions, sheet.chosen, strict=True):
        explanation = question.explanation if (question := question_of(dealt, player, scene)) else None
        shown = _shown(dealt, player, scene)
        answers.append(AnsweredQuestion(**shown, chosen=chosen, answer=dealt.answer, explanation=explanation))
    return answers


class _Same:
    """A cache key that stands for one state object, since a state with dicts in it has no hash."""

    def __init__(self, state: s.State, scene: Look) -> None:
        self.state = state
        self.players = scene.roster.players

    def __hash__(self) -> int:
        return id(self.state)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.state is self.state and other.players is self.players


@lru_cache(maxsize=16)  # 300 watchers of one move would each count 300 turns
def _progress(same: _Same) -> Progress:
    stages = Counter([type(same.state.parts[player].stage) for player in same.players])
    return Progress(
        seated=stages.total(),
        playing=stages[s.Answering] + stages[s.Swapping],
        done=stages[s.AtResult] + stages[s.Done],
        absent=stages[s.Absent],
    )


def _progress_for(state: s.State, viewer: PlayerId, scene: Look) -> Progress:
    """Count a private result as still being played, since whoever reaches it with no swap had no answer right."""
    progress = _progress(_Same(state, scene))
    is_at_result = state.line and isinstance(state.parts[state.line[0]].stage, s.AtResult)
    if is_at_result and viewer != HOST and scene.options.scoreboard == "private":
        return progress.model_copy(update={"playing": progress.playing + 1, "done": progress.done - 1})
    return progress


def view(state: s.State, viewer: PlayerId, scene: Look) -> Model:
    together = scene.options.pace == "together"
    match state.parts[viewer].stage if viewer in state.parts else None:
        case s.Called():
            return BriefingView(player=viewer)
        case s.Answering(sheet):
            return QuestionView(question=_asked(sheet, viewer, scene))
        case s.Swapping(_, hand):
            return CardsView(**_hand(hand, scene), swaps_left=hand.swaps_left)
        case s.AtResult(sheet, hand):
            return ResultView(**_hand(hand, scene), answers=_answers(sheet, viewer, scene))
        case s.Done(sheet, hand) if scene.over and not scene.hides_answers:
            return ResultView(**_hand(hand, scene), answers=_answers(sheet, viewer, scene))
        case s.Done(_, hand) if together or scene.hides_answers:
            return DoneView(**_hand(hand, scene))
        case s.Absent() if together and not scene.over:
            return AbsentView()
    if scene.over:
        return SuitQuizOverView(progress=_progress(_Same(state, scene)))
    return WaitingView(progress=_progress_for(state, viewer, scene), **_watched(state, scene))


def _watched(state: s.State, scene: Look) -> dict[str, Any]:
    """Return what watchers see of a turn: no question that may come to them, and no private result."""
    if not state.line:
        return {}
    player = state.line[0]
    stage = state.parts[player].stage
    if isinstance(stage, s.Swapping | s.AtResult) and scene.options.scoreboard == "private":
        return {"player": player}
    shown: dict[str, Any] = {"player": player, "stage": stage.name}
    match stage:
        case s.Answering(sheet) if not state.repeats:
            shown.update(question=_asked(sheet, player, scene))
        case s.Swapping(_, hand):
            shown.update(_hand(hand, scene), swaps_left=hand.swaps_left)
        case s.AtResult(sheet, hand):
            shown.update(_hand(hand, scene), answers=None if state.repeats else _answers(sheet, player, scene))
    return shown
