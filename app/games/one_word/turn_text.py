"""A turn of the word game as plain text. Its phrases are in `text/turns/`."""

import json
from collections.abc import Iterable, Iterator, Mapping

from app.engine import TextTurn, TurnWriter, one_among, quoted
from app.games.one_word import views as v
from app.games.one_word.options import OneWordOptions


def _clues(clues: Iterable[v.Clue], turn: TextTurn) -> str:
    def one(clue: v.Clue) -> str:
        is_cancelled = isinstance(clue, v.PastClue) and clue.cancelled
        return turn.say("clue.cancelled" if is_cancelled else "clue.stands", word=quoted(clue.word), by=clue.player_id)

    return ", ".join(map(one, clues)) or turn.say("clue.none")


def _result(played: v.PastTurn | v.RevealView, turn: TextTurn) -> str:
    outcome = turn.say(f"outcome.{played.outcome}", guesser=played.guesser, guess=quoted(played.guess or ""))
    return turn.say("now.result", word=quoted(played.word), clues=_clues(played.clues, turn), outcome=outcome)


class OneWordWriter(TurnWriter):
    def rules(self, turn: TextTurn) -> Iterator[str]:
        options = turn.options
        assert isinstance(options, OneWordOptions)
        topics = {
            "team": True,
            "card": True,
            "one_word": True,
            "same": True,
            "invalid": True,
            "strict_clues": options.strict_clues,
            "ask_another": options.ask_another,
            "review": options.review,
            "points": True,
            "last_card_penalty": options.last_card_penalty,
        }
        return (turn.say(f"rules.{topic}", cards=options.cards) for topic, applies in topics.items() if applies)

    def situation(self, turn: TextTurn) -> Iterator[str]:
        view = turn.view
        assert isinstance(view, v._TableView)
        if view.history:
            yield turn.say("now.history")
            yield from (f"- {_result(played, turn)}" for played in view.history)
        if isinstance(view, v.OneWordOverView):
            yield turn.say("now.final", score=view.score)
            return
        yield turn.say("now.score", score=view.score, left=view.cards_left)
        yield turn.say("now.you_guess" if view.guesser == turn.player_id else "now.guesser", guesser=view.guesser)
        yield from self._phase(view, turn)

    def _phase(self, view: v._TableView, turn: TextTurn) -> Iterator[str]:
        if isinstance(view, v.WriterCluesView | v.WriterReviewView | v.WriterGuessView):
            yield turn.say("now.word", word=quoted(view.word))
        match view:
            case v.ChooseView():
                yield turn.say("now.choosing")
            case v.WriterChooseView(card=card):
                yield turn.say("now.choosing")
                yield turn.say("now.card", words=", ".join(f"{n} {quoted(word)}" for n, word in enumerate(card, 1)))
            case v.EaselsHiddenView():
                yield turn.say("now.writing")
            case v.WriterCluesView(own_clues=own) if own:
                yield turn.say("now.own_clues", clues=", ".join(map(quoted, own)))
            case v.WriterCluesView():
                yield turn.say("now.two_clues" if view.clues_needed == 2 else "now.one_clue")
            case v.WriterReviewView(clues=clues):
                yield turn.say("now.reviewing")
                for clue in clues:
                    yield f"- {clue.id}: {_clues([clue], turn)} {turn.say('clue.locked') * clue.locked}".rstrip()
            case v.GuessView(clues=left) | v.WriterGuessView(clues=left):
                yield turn.say("now.clues_left", clues=_clues(left, turn))
            case v.RevealView():
                yield _result(view, turn)

    def fields(self, action_type: str, turn: TextTurn) -> Mapping[str, str]:
        match action_type, turn.view:
            case "choose", v.ChooseView(numbers=numbers):
                return {"number": one_among(numbers)}
            case "clues", v.WriterCluesView(clues_needed=needed):
                return {"words": json.dumps(["…"] * needed, ensure_ascii=False)}
            case "rule", v.WriterReviewView(clues=clues):
                return {"clue_id": one_among(clue.id for clue in clues)}
        return {}
