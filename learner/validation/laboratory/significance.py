"""The statistical tests of the Roller paper's section 4 and Appendix B. SciPy loads only when one is made."""

from collections.abc import Sequence
from math import exp, inf, lgamma, sqrt
from statistics import fmean

from msgspec import Struct

from learner.validation.laboratory.ranking import deviation

ALPHA = 0.05
MIN_DATASETS = 6
"""With fewer datasets, not even winning on all of them is significant: 2 / 2**5 > ALPHA."""


class RankTest(Struct, frozen=True):
    """A test of whether the variants' ranks differ. Its tuples have an entry for each variant."""

    ranks: tuple[float, ...]
    """The mean rank over the datasets; 1 is best."""
    p_value: float | None = None
    """Iman-Davenport's p-value."""
    adjusted: tuple[float | None, ...] = ()
    """Hommel's p-values against the best ranked variant, which has None. Empty unless `p_value` is significant."""
    untested: str | None = None
    """Why there is no p-value."""


class Correlation(Struct, frozen=True):
    """Kendall's tau with its p-value, or else why it was not tested."""

    tau: float | None = None
    p_value: float | None = None
    untested: str | None = None


def rank_test(rows: Sequence[Sequence[float | None]], *, less_is_better: bool = False) -> RankTest:
    """Ranks the variants and tests the ranks. A row has one dataset's value for each; a missing one ranks last."""
    from scipy.stats import rankdata

    sign = 1 if less_is_better else -1
    ranked = rankdata([[inf if value is None else sign * round(value, 9) for value in row] for row in rows], axis=1)
    ranks = tuple(ranked.mean(axis=0).tolist())
    if len(ranks) < 2:
        return RankTest(ranks, untested="a test needs at least 2 learners")
    if len(rows) < MIN_DATASETS:
        return RankTest(ranks, untested=_too_few(len(rows)))
    # The F distribution only approximates: where the datasets agree, it gives less than the chance that they all do.
    untied = sum(len(set(row)) > 1 for row in ranked.tolist())
    unanimity = exp(-lgamma(len(ranks) + 1) * max(untied - 1, 0))
    p_value = max(iman_davenport(ranks, len(rows))[1], unanimity)
    return RankTest(ranks, p_value, hommel(ranks, len(rows)) if p_value < ALPHA else ())


def iman_davenport(ranks: Sequence[float], datasets: int) -> tuple[float, float]:
    """The statistic and its p-value, from mean ranks. SciPy's Friedman test refuses two variants."""
    from scipy.stats import f

    k = len(ranks)
    friedman = 12 * datasets / (k * (k + 1)) * sum((rank - (k + 1) / 2) ** 2 for rank in ranks)
    room = datasets * (k - 1) - friedman
    statistic = (datasets - 1) * friedman / room if room > 1e-9 else inf
    return statistic, float(f.sf(statistic, k - 1, (k - 1) * (datasets - 1)))


def hommel(ranks: Sequence[float], datasets: int) -> tuple[float | None, ...]:
    """Two-sided p-values of each mean rank against the best, adjusted for their number."""
    from scipy.stats import norm

    k, best = len(ranks), ranks.index(min(ranks))
    error = sqrt(k * (k + 1) / (6 * datasets))
    raw = [2 * norm.sf((rank - ranks[best]) / error) for number, rank in enumerate(ranks) if number != best]
    adjusted = [_largest_simes(own, sorted(raw[:at] + raw[at + 1 :])) for at, own in enumerate(raw)]
    return (*adjusted[:best], None, *adjusted[best:])


def _largest_simes(own: float, others: list[float]) -> float:
    """The largest Simes p-value of a set that holds `own`. For each size, that set has the last of the others."""
    sets = (sorted([own, *others[start:]]) for start in range(len(others) + 1))
    return float(max(min(len(each) * p / place for place, p in enumerate(each, 1)) for each in sets))


def kendall(first: Sequence[float], second: Sequence[float]) -> Correlation:
    if len(first) < MIN_DATASETS:
        return Correlation(untested=_too_few(len(first)))
    if len(set(first)) == 1 or len(set(second)) == 1:
        return Correlation(untested="one of the two is the same on every dataset")
    from scipy.stats import kendalltau

    result = kendalltau(first, second)
    return Correlation(float(result.statistic), float(result.pvalue))


def without_outliers(values: Sequence[float], share: float = ALPHA) -> list[float]:
    """The values less those that Cantelli's inequality marks: at most 1 / (1 + k²) lie k deviations to one side."""
    mean, reach = fmean(values), sqrt(1 / share - 1) * deviation(values)
    return [value for value in values if abs(value - mean) < reach] if reach else list(values)


def _too_few(datasets: int) -> str:
    return f"a test needs at least {MIN_DATASETS} datasets, and there {'is' if datasets == 1 else 'are'} {datasets}"
