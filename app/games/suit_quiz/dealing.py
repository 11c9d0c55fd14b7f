"""Deal each player five questions, and order their options."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from app.content.packs import Question, Questions
from app.engine import Context, Message, PackRef, PlayerId, Scene, Stream
from app.games.suit_quiz.options import QUESTIONS_A_TURN, SuitQuizOptions
from app.games.suit_quiz.state import Answering, AtResult, Dealt, Done, State, Swapping

OPTIONS = 4
Look = Scene[SuitQuizOptions]


def bank_of(player: PlayerId, scene: Look) -> PackRef:
    return scene.options.bank(scene.roster.seats[player].settings)


def questions_in(bank: PackRef, scene: Look) -> Sequence[Question]:
    return scene.content(bank, Questions).questions


def banks(scene: Look) -> Counter[PackRef]:
    """Return the packs in use, with the number of players that each serves."""
    if scene.options.variant != "questions":
        return Counter()
    return Counter(bank_of(player, scene) for player in scene.roster.players) or Counter([scene.options.bank(None)])


def must_repeat(scene: Look) -> bool:
    return scene.options.pace == "turns" and any(
        players * QUESTIONS_A_TURN > scene.outline(bank)["size"] for bank, players in banks(scene).items()
    )


def deal(state: State, player: PlayerId, ctx: Context[SuitQuizOptions]) -> tuple[State, tuple[Dealt, ...]]:
    stream = ctx.random("options", player)
    if ctx.options.variant == "random":
        lots = tuple(Dealt(None, tuple(range(OPTIONS)), stream.below(OPTIONS)) for _ in range(QUESTIONS_A_TURN))
        return state, lots
    bank = bank_of(player, ctx)
    questions = questions_in(bank, ctx)
    if ctx.options.pace == "together":
        indexes = ctx.random("order", player).shuffled(_next_five(len(questions), 0, ctx))
    else:
        asked = state.asked.get(bank.key, 0)
        indexes = _next_five(len(questions), asked, ctx)
        state = replace(state, asked={**state.asked, bank.key: asked + QUESTIONS_A_TURN})
    shuffle = ctx.options.shuffle_options
    return state, tuple(_with_options(index, questions[index], shuffle, stream) for index in indexes)


def _next_five(size: int, asked: int, ctx: Context[SuitQuizOptions]) -> list[int]:
    """Draw five questions that nobody has had, while the pack lasts. Then it is shuffled again."""
    round_, start = divmod(asked, size)
    five = ctx.random("questions", round_).sample(range(size), start + QUESTIONS_A_TURN)[start:]
    if len(five) < QUESTIONS_A_TURN:
        again = ctx.random("questions", round_ + 1).sample(range(size), 2 * QUESTIONS_A_TURN)
        five += [index for index in again if index not in five]
    return five[:QUESTIONS_A_TURN]


def _with_options(index: int, question: Question, shuffle: bool, stream: Stream) -> Dealt:
    """Deal a question with its right option and up to three others."""
    wrong = [option for option in range(len(question.options)) if option != question.answer]
    options = sorted([question.answer, *stream.sample(wrong, OPTIONS - 1)])
    if shuffle and not question.keep_order:
        options = stream.shuffled(options)
    return Dealt(index, tuple(options), options.index(question.answer))


def dealt_to(state: State, player: PlayerId, scene: Look) -> list[Question]:
    stage = state.parts[player].stage
    dealt = stage.sheet.questions if isinstance(stage, Answering | Swapping | AtResult | Done) else ()
    return [questions_in(bank_of(player, scene), scene)[each.index] for each in dealt if each.index is not None]


def warnings(scene: Look) -> list[Message]:
    found = []
    if must_repeat(scene):
        found.append(
            Message(
                "There are too few questions for everyone, so some will repeat, and watchers will see none.",
                reason="questions_repeat",
            )
        )
    short = sum(scene.outline(bank)["short"] for bank in banks(scene))
    if short:
        found.append(
            Message(
                "Questions with fewer than four options are played as they are. There are {count}.",
                reason="short_questions",
                count=short,
            )
        )
    return found
