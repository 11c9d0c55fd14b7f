"""Means and shares, with confidence intervals."""

from collections import defaultdict
from collections.abc import Sequence
from math import fsum, sqrt
from statistics import NormalDist
from typing import NamedTuple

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


class Sample(NamedTuple):
    """One player's count in one game."""

    deal: int
    amount: float
    out_of: float = 1


def _wilson(share: float, size: float, quantile: float) -> tuple[float, float]:
    pull = quantile**2 / size
    centre = (share + pull / 2) / (1 + pull)
    margin = sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return centre - margin, centre + margin


def estimate_ratio(samples: Sequence[Sample], *, is_share: bool = False) -> MatchEstimate | None:
    """Estimate the amounts over the chances. The error is clustered by deal, whose counts are not independent.

    A share gets Wilson's interval, for as many independent chances as would have that error. So it stays within
    0 and 1, and has a width even where every chance came out the same.
    """
    if not (chances := fsum(each.out_of for each in samples)):
        return None
    mean = fsum(each.amount for each in samples) / chances
    residuals: dict[int, float] = defaultdict(float)
    for deal, amount, out_of in samples:
        residuals[deal] += amount - mean * out_of
    if (deals := len(residuals)) < 2:
        return MatchEstimate(mean=rounded(mean), low=None, high=None)
    error = sqrt(deals / (deals - 1) * fsum(each * each for each in residuals.values())) / chances
    quantile = student_t(deals - 1)
    if is_share:
        spread = mean * (1 - mean)
        low, high = _wilson(mean, min(chances, spread / error**2) if spread and error else chances, quantile)
    else:
        low, high = mean - quantile * error, mean + quantile * error
    return MatchEstimate(mean=rounded(mean), low=rounded(low), high=rounded(high))


def estimate(scores: Sequence[tuple[int, float]]) -> MatchEstimate | None:
    """Estimate the mean of (deal, score) pairs."""
    return estimate_ratio([Sample(*each) for each in scores])
