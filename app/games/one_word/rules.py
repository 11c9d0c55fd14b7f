"""The rules of the word game, in the order of a turn."""

import re

from msgspec.structs import replace

from app.content.packs import Words
from app.engine import Context, Event, InvalidMove, PlayerId, Scene
from app.games.one_word import cancelling
from app.games.one_word.options import OneWordOptions
from app.games.one_word.state import (
    WORDS_A_CARD,
    Card,
    Choosing,
    Ended,
    Guessing,
    Outcome,
    Phase,
    Played,
    Revealing,
    Reviewing,
    State,
    Writing,
)

Look = Scene[OneWordOptions]
Ctx = Context[OneWordOptions]
# A hyphen, an apostrophe or a slash can be part of one word (AC/DC), and a comma part of one number.
# The Braille blank and the Hangul fillers look like spaces, though Unicode does not count them as such.
_SEVERAL_WORDS = re.compile(r"[\s\u2800\u3164\uffa0]|[^\W\d_][,;_|][^\W\d_]")


def is_one_word(text: str) -> bool:
    return not _SEVERAL_WORDS.search(text)


def writers(state: State, scene: Scene[OneWordOptions]) -> tuple[PlayerId, ...]:
    return tuple([player for player in scene.roster.active if player != state.guesser])


def open_numbers(state: State) -> list[int]:
    return [number for number in range(1, len(state.card) + 1) if number != state.refused_number]


def _open(state: State, phase: Phase, ctx: Ctx) -> State:
    return replace(state, phase=phase, steps=state.steps + 1, since=ctx.now)


def _cards(count: int, ctx: Ctx) -> tuple[Card, ...]:
    """Deal cards from the top of the shuffled deck, as far as it holds whole cards. A short list makes thin ones."""
    deck = ctx.content(ctx.options.deck, Words).words
    width = min(WORDS_A_CARD, len(deck) // ctx.options.cards)
    return tuple(zip(*[iter(ctx.random("deck").sample(deck, count * width))] * width, strict=False))


def words_shown(state: State, ctx: Ctx) -> list[str]:
    """List the words of the cards that have been played, all of which their writers saw."""
    played = {each.word for each in state.history}
    dealt = _cards(ctx.options.cards + state.spare_cards, ctx)
    return [word for card in dealt if not played.isdisjoint(card) for word in card]


def setup(ctx: Ctx) -> State:
    """Draw the cards, and the first guesser by lot."""
    first, *pile = _cards(ctx.options.cards, ctx)
    guesser = ctx.random("first guesser").choice(ctx.roster.active)
    return _start_turn(State(Choosing(), tuple(pile), guesser), guesser, first, ctx)


def _start_turn(state: State, guesser: PlayerId, card: Card, ctx: Ctx) -> State:
    """Start a guesser's turn. With three players, each writer gives two clues."""
    needed = 2 if len(ctx.roster.active) == 3 else 1
    state = replace(state, guesser=guesser, card=card, clues_needed=needed, refused_number=None)
    return _open(state, Choosing(), ctx)


def _next_guesser(state: State, ctx: Ctx) -> PlayerId:
    seats = ctx.roster.players
    after = seats.index(state.guesser) + 1
    return next(player for player in seats[after:] + seats[:after] if player in ctx.roster.active)


def choose(state: State, number: int, ctx: Ctx) -> State:
    if number > len(state.card):
        raise InvalidMove(
            "The numbers on this card go up to {last}.",
            field="action.number",
            reason="no_such_word",
            last=len(state.card),
        )
    if number == state.refused_number:
        raise InvalidMove(
            "A writer does not know word {number}. Choose another.",
            field="action.number",
            reason="word_vetoed",
            number=number,
        )
    return _open(state, Writing(number), ctx)


def write(state: State, phase: Writing, writer: PlayerId, words: list[str], ctx: Ctx) -> State:
    if len(words) > state.clues_needed or (len(words) < state.clues_needed and not ctx.options.partial_clues):
        raise InvalidMove(
            "This turn takes {count} from each writer.",
            field="action.words",
            reason="clue_count",
            count=state.clues_needed,
        )
    if not all(map(is_one_word, words)):
        raise InvalidMove("A clue is one word.", field="action.words", reason="clue_not_one_word")
    return put_down(state, phase, writer, tuple(words), ctx)


def put_down(state: State, phase: Writing, writer: PlayerId, words: tuple[str, ...], ctx: Ctx) -> State:
    phase = replace(phase, written={**phase.written, writer: words})
    return _compare_once_all_written(replace(state, phase=phase), phase, ctx)


def _compare_once_all_written(state: State, phase: Writing, ctx: Ctx) -> State:
    if any(writer not in phase.written for writer in writers(state, ctx)):
        return state
    # In seat order, so that nothing hangs on who was quicker.
    written = [(player, word) for player in ctx.roster.players for word in phase.written.get(player, ())]
    clues = cancelling.judged(written, state.card[phase.number - 1], ctx.judge, strict=ctx.options.strict_clues)
    return _open(state, (Reviewing if ctx.options.review else Guessing)(phase.number, clues), ctx)


def ask_another(state: State, phase: Writing, ctx: Ctx) -> State:
    """Drop the clues so far, and send the guesser back for another number."""
    return _open(replace(state, refused_number=phase.number), Choosing(), ctx)


def overrule(state: State, phase: Reviewing, clue_id: str, cancelled: bool) -> State:
    ids = [cancelling.clue_id(index) for index in range(len(phase.clues))]
    if clue_id not in ids:
        raise InvalidMove(
            "There is no clue {clue_id!r} in this turn.", field="action.clue_id", reason="no_such_clue", clue_id=clue_id
        )
    index = ids.index(clue_id)
    clue = phase.clues[index]
    if clue.cancelled == cancelled:
        return state
    if clue.reason in cancelling.BEYOND_APPEAL:
        raise InvalidMove(
            "Identical clues, and the word itself, stay cancelled.",
            field="action.clue_id",
            reason="clue_stays_cancelled",
        )
    clue = replace(clue, cancelled=cancelled, overruled=not clue.overruled)
    return replace(state, phase=replace(phase, clues=(*phase.clues[:index], clue, *phase.clues[index + 1 :])))


def guess(state: State, phase: Guessing, word: str | None, ctx: Ctx) -> State:
    """Judge the one guess. None is a pass."""
    secret = state.card[phase.number - 1]
    outcome: Outcome = "pass"
    if word is not None:
        outcome = "right" if ctx.judge.check_guess(word, secret).same else "wrong"
    played = Played(state.guesser, secret, phase.clues, word, outcome)
    return _open(state, Revealing(played), ctx) if ctx.options.review else _next_turn(state, played, ctx)


def _electorate(state: State, scene: Scene[OneWordOptions]) -> tuple[PlayerId, ...]:
    present = writers(state, scene)
    if scene.rules_version < 2:  # version 1 counts the house bots too, though they never vote
        return present
    people = [writer for writer in present if writer not in scene.roster.bots]
    if not people and scene.options.accept_own_guess:
        return tuple([player for player in scene.roster.active if player not in scene.roster.bots])
    return tuple(people)


def may_accept(state: State, phase: Revealing, player: PlayerId, scene: Scene[OneWordOptions]) -> bool:
    has_a_vote = player != state.guesser or player in _electorate(state, scene)
    return has_a_vote and phase.played.outcome == "wrong" and player not in phase.accepted_by


def votes_needed(state: State, scene: Scene[OneWordOptions]) -> int | None:
    """Return how many votes make a wrong guess right: more than half of the people who may vote, if any."""
    electorate = _electorate(state, scene)
    return len(electorate) // 2 + 1 if electorate else None


def accept(state: State, phase: Revealing, voters: tuple[PlayerId, ...], ctx: Ctx) -> State:
    """Count the votes to accept a guess."""
    phase = replace(phase, accepted_by=voters)
    needed = votes_needed(state, ctx)
    if needed and sum(writer in voters for writer in _electorate(state, ctx)) >= needed:
        phase = replace(phase, played=replace(phase.played, outcome="right"))
    return replace(state, phase=phase)


def ready(state: State, phase: Reviewing | Revealing, player: PlayerId, ctx: Ctx) -> State:
    phase = replace(phase, ready=(*phase.ready, player))
    return _go_on_once_all_ready(replace(state, phase=phase), phase, ctx)


def not_ready(state: State, phase: Reviewing | Revealing, scene: Scene[OneWordOptions]) -> tuple[PlayerId, ...]:
    done = (state.guesser, *phase.ready) if isinstance(phase, Reviewing) else phase.ready
    return tuple([player for player in scene.roster.active if player not in done])


def _go_on_once_all_ready(state: State, phase: Reviewing | Revealing, ctx: Ctx) -> State:
    if not_ready(state, phase, ctx):
        return state
    if isinstance(phase, Reviewing):
        return _open(state, Guessing(phase.number, phase.clues), ctx)
    return _next_turn(state, phase.played, ctx)


def _count(state: State, played: Played, ctx: Ctx) -> State:
    """Score a turn. Right wins the card. Wrong loses it and the top of the pile. A pass loses it alone."""
    score, pile = state.score, state.pile
    if played.outcome == "right":
        score += 1
    elif played.outcome == "wrong" and pile:
        pile = pile[1:]
    elif played.outcome == "wrong" and ctx.options.last_card_penalty:
        score = max(0, score - 1)
    ctx.events.append(Event("card_played", played.guesser, outcome=played.outcome))
    return replace(state, score=score, pile=pile, history=(*state.history, played))


def _next_turn(state: State, played: Played, ctx: Ctx) -> State:
    state = _count(state, played, ctx)
    if not state.pile:
        return _open(state, Ended(), ctx)
    return _start_turn(replace(state, pile=state.pile[1:]), _next_guesser(state, ctx), state.pile[0], ctx)


def remove(state: State, player: PlayerId, ctx: Ctx) -> State:
    """Go on without a leaver. If the guesser leaves before guessing, the next gets a fresh card, at no cost."""
    phase = state.phase
    if isinstance(phase, Revealing):
        state = accept(state, phase, phase.accepted_by, ctx)
    elif player == state.guesser:
        state = replace(state, spare_cards=state.spare_cards + 1)
        return _start_turn(state, _next_guesser(state, ctx), _fresh_card(state, ctx), ctx)
    match state.phase:
        case Writing() as writing:
            return _compare_once_all_written(state, writing, ctx)
        case Reviewing() | Revealing() as waiting:
            return _go_on_once_all_ready(state, waiting, ctx)
    return state


def _fresh_card(state: State, ctx: Ctx) -> Card:
    wanted = ctx.options.cards + state.spare_cards
    if len(cards := _cards(wanted, ctx)) == wanted:
        return cards[-1]
    # A small pack leaves no card in the box, so one is made of words that have not been played, and
    # if possible will not be.
    spent = {*state.card, *(played.word for played in state.history)}
    deck = ctx.content(ctx.options.deck, Words).words
    unplayed = [word for word in deck if word not in spent] or [word for word in deck if word not in state.card]
    to_come = {word for card in state.pile for word in card}
    mixed = ctx.random("spare card", state.spare_cards).shuffled(unplayed or deck)
    return tuple(sorted(mixed, key=to_come.__contains__)[: len(state.card)])


def finish(state: State, ctx: Ctx) -> State:
    """End the game early. A guess that has been revealed counts."""
    if isinstance(state.phase, Revealing):
        state = _count(state, state.phase.played, ctx)
    return _open(state, Ended(), ctx)
