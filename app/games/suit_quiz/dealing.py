"""Deal each player their questions, and order their options."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from app.content.packs import Question, Questions
from app.engine import Context, Message, PackRef, PlayerId, Scene, Stream
from app.games.suit_quiz.options import SuitQuizOptions
from app.games.suit_quiz.state import Answering, AtResult, Dealt, Done, State, Swapping

OPTIONS = 4
Look = Scene[SuitQuizOptions]


def bank_of(player: PlayerId, scene: Look) -> PackRef:
    return scene.options.bank(scene.roster.seats[player].settings)


def questions_in(bank: PackRef, scene: Look) -> Sequence[Question]:
    return scene.content(bank, Questions).questions


def question_of(dealt: Dealt, player: PlayerId, scene: Look) -> Question | None:
    """Return the question that a player was dealt, or None for a blind pick."""
    return None if dealt.index is None else questions_in(bank_of(player, scene), scene)[dealt.index]


def banks(scene: Look) -> Counter[PackRef]:
    """Return the packs in use, with the number of players that each serves."""
    if scene.options.variant != "questions":
        return Counter()
    return Counter(bank_of(player, scene) for player in scene.roster.players) or Counter([scene.options.bank(None)])


def must_repeat(scene: Look) -> bool:
    return scene.options.pace == "turns" and any(
        players * scene.options.questions_per_turn > scene.outline(bank)["size"]
        for bank, players in banks(scene).items()
    )


def deal(state: State, player: PlayerId, ctx: Context[SuitQuizOptions]) -> tuple[State, tuple[Dealt, ...]]:
    stream, count = ctx.random("options", player), ctx.options.questions_per_turn
    if ctx.options.variant == "random":
        lots = tuple(Dealt(None, tuple(range(OPTIONS)), stream.below(OPTIONS)) for _ in range(count))
        return state, lots
    bank = bank_of(player, ctx)
    questions = questions_in(bank, ctx)
    if ctx.options.pace == "together":
        indexes = ctx.random("order", player).shuffled(_next_questions(len(questions), 0, ctx))
    else:
        asked = state.asked.get(bank.key, 0)
        indexes = _next_questions(len(questions), asked, ctx)
        state = replace(state, asked={**state.asked, bank.key: asked + count})
    shuffle = ctx.options.shuffle_options
    return state, tuple(_with_options(index, questions[index], shuffle, stream) for index in indexes)


def _next_questions(size: int, asked: int, ctx: Context[SuitQuizOptions]) -> list[int]:
    """Draw a turn's questions that nobody has had, while the pack lasts. Then it is shuffled again."""
    count, (round_, start) = ctx.options.questions_per_turn, divmod(asked, size)
    drawn = ctx.random("questions", round_).sample(range(size), start + count)[start:]
    if len(drawn) < count:
        again = ctx.random("questions", round_ + 1).sample(range(size), 2 * count)
        drawn += [index for index in again if index not in drawn]
    return drawn[:count]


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
    return [question for each in dealt if (question := question_of(each, player, scene))]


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
