"""Means with confidence intervals."""

from collections import defaultdict
from collections.abc import Sequence
from math import fsum, sqrt
from statistics import NormalDist

from app.contract.matches import MatchEstimate

_Z = NormalDist().inv_cdf(0.975)
_SMALL_T = (12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469, 2.3646, 2.3060, 2.2622)


def rounded(value: float) -> float:
    """Round short of the digits in which platforms differ, and never to -0.0."""
    return round(value, 3) + 0.0


def student_t(degrees: int) -> float:
    """The 97.5th percentile. Past the table, the Cornish-Fisher expansion is right to four decimals."""
    if degrees <= len(_SMALL_T):
        return _SMALL_T[degrees - 1]
    terms = (
        (_Z**3 + _Z) / 4,
        (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
        (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
        (79 * _Z**9 + 776 * _Z**7 + 1482 * _Z**5 - 1920 * _Z**3 - 945 * _Z) / 92160,
    )
    return _Z + fsum(term / degrees**power for power, term in enumerate(terms, start=1))


def estimate(scores: Sequence[tuple[int, float]]) -> MatchEstimate | None:
    """Estimate the mean of (deal, score) pairs. The error is clustered by deal, whose games are not independent."""
    if not scores:
        return None
    mean = fsum(score for _, score in scores) / len(scores)
    residuals: dict[int, float] = defaultdict(float)
    for deal, score in scores:
        residuals[deal] += score - mean
    if (deals := len(residuals)) < 2:
        return MatchEstimate(mean=rounded(mean), low=None, high=None)
    error = sqrt(deals / (deals - 1) * fsum(each * each for each in residuals.values())) / len(scores)
    margin = student_t(deals - 1) * error
    return MatchEstimate(mean=rounded(mean), low=rounded(mean - margin), high=rounded(mean + margin))
