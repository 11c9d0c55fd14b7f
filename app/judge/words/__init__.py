"""The word judge, which decides whether two words are the same."""

from app.judge.words.judge import WordJudge

__all__ = ["WordJudge"]
