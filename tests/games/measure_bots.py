"""The bots' figures in docs/developing/accuracy.md: `python -m tests.games.measure_bots`."""

from statistics import mean, stdev

from app.games.bowl_memory.game import BowlMemory
from app.games.one_word.game import OneWord
from app.games.suit_quiz.game import SuitQuiz
from tests.games.table import Play


def team_scores(bot, language, seeds):
    games = (Play(OneWord(), 4, language=language, seed=str(seed), review=False) for seed in seeds)
    return [play.play_out(*[bot] * 4).scores().team.score for play in games]


def duels(game, seeds):
    """The figures of `skilled` and of `random` in each game. They take the first seat in turn."""
    for seed in seeds:
        order = 1 if seed % 2 else -1
        play = Play(game, 2, seed=str(seed), **game.match_options).play_out(*["skilled", "random"][::order])
        yield [figure for _, figure in sorted(play.rows(game.measure))][::order]


def summary(figures):
    return f"{mean(figures):.2f} ± {1.96 * stdev(figures) / len(figures) ** 0.5:.2f} (n = {len(figures)})"


if __name__ == "__main__":
    for bot, language in [*(("skilled", each) for each in ("en", "es", "it", "ro")), ("random", "en")]:
        print("one-word", bot, language, summary(team_scores(bot, language, range(1000, 1200))))
    for game, count in ((BowlMemory(), 200), (SuitQuiz(), 2000)):
        skilled, random = zip(*duels(game, range(1000, 1000 + count)), strict=True)
        lead = [first - second for first, second in zip(skilled, random, strict=True)]
        print(game.id, "skilled", summary(skilled), "random", summary(random), "lead", summary(lead))
