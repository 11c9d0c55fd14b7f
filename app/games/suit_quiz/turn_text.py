"""A turn of the quiz as plain text. Its phrases are in `text/turns/`."""

from collections.abc import Iterator, Mapping, Sequence

from app.engine import TextTurn, TurnWriter, one_among, quoted
from app.games.suit_quiz import views as v
from app.games.suit_quiz.options import SuitQuizOptions


def _options_of(turn: TextTurn) -> SuitQuizOptions:
    assert isinstance(turn.options, SuitQuizOptions)
    return turn.options


def _picture(question: v.AskedQuestion | v.AnsweredQuestion, turn: TextTurn) -> Iterator[str]:
    if question.image and question.image_alt:
        yield turn.say("now.picture", description=quoted(question.image_alt))
    elif question.image:
        yield turn.say("now.undescribed_picture")


def _question(question: v.AskedQuestion, turn: TextTurn) -> Iterator[str]:
    count = _options_of(turn).questions_per_turn
    yield turn.say("now.question", number=question.number, of=count, text=quoted(question.text))
    yield from _picture(question, turn)
    yield from (f"{index}: {quoted(option)}" for index, option in enumerate(question.options))


def _cards(sample: v.Card, hand: Sequence[v.HandCard], swaps_left: int | None, turn: TextTurn) -> Iterator[str]:
    yield turn.say("now.sample", card=sample.name)
    for position, card in enumerate(hand):
        yield turn.say("now.matches" if card.matches else "now.differs", position=position, card=card.name)
    if swaps_left is not None:
        yield turn.say("now.swaps", swaps=swaps_left)


def _answers(answers: Sequence[v.AnsweredQuestion], turn: TextTurn) -> Iterator[str]:
    for each in answers:
        chosen = turn.say("now.unanswered") if each.chosen is None else quoted(each.options[each.chosen])
        yield turn.say("now.answered", text=quoted(each.text), chosen=chosen, right=quoted(each.options[each.answer]))
        yield from _picture(each, turn)
        if each.explanation:
            yield turn.say("now.explanation", text=quoted(each.explanation))


class SuitQuizWriter(TurnWriter):
    def rules(self, turn: TextTurn) -> Iterator[str]:
        options = _options_of(turn)
        counts = {"questions": options.questions_per_turn, "rate": options.swaps_per_correct, "swaps": options.swaps}
        yield turn.say(f"variant.{options.variant}", **counts)
        yield turn.say("rules.cards")
        yield turn.say("rules.winner" if options.timers.question is None else "rules.timed_winner")

    def situation(self, turn: TextTurn) -> Iterator[str]:
        match view := turn.view:
            case v.BriefingView():
                yield turn.say("now.briefing")
            case v.QuestionView():
                yield from _question(view.question, turn)
            case v.CardsView():
                yield from _cards(view.sample, view.hand, view.swaps_left, turn)
            case v.ResultView() | v.DoneView():
                yield turn.say("now.done")
                yield from _cards(view.sample, view.hand, None, turn)
                yield from _answers(view.answers if isinstance(view, v.ResultView) else (), turn)
            case v.AbsentView():
                yield turn.say("now.absent")
            case v.SuitQuizOverView():
                yield turn.say("now.progress", **dict(view.progress))
            case v.WaitingView():
                yield from self._watched(view, turn)

    def _watched(self, view: v.WaitingView, turn: TextTurn) -> Iterator[str]:
        yield turn.say("now.progress", **dict(view.progress))
        if view.player:
            yield turn.say("now.turn_of", player=view.player)
        if view.question:
            yield from _question(view.question, turn)
        if view.sample and view.hand:
            yield from _cards(view.sample, view.hand, view.swaps_left, turn)
        yield from _answers(view.answers or (), turn)

    def fields(self, action_type: str, turn: TextTurn) -> Mapping[str, str]:
        if isinstance(turn.view, v.QuestionView):
            return {"option": one_among(range(len(turn.view.question.options)))}
        return {}
