"""Are two words the same?"""

from app.judge.words.judge import WordJudge

__all__ = ["WordJudge"]
