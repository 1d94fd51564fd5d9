"""The twelve scorers of section 3.3, each mapped onto 0..1 from the range that it can have on the test set.

The paper names them and cites Geng and Hamilton's survey of interestingness measures. Below, A is that the rule gives a
node the slot and B that the node is of it. Once mapped, Satisfaction equals Confidence, and Yule's Q the Odds Ratio.
"""

from math import log2, sqrt

from learner.learners.paper.scoring import Confusion


def _between(value: float, worst: float, best: float) -> float:
    return min(max((value - worst) / (best - worst), 0.0), 1.0)


def _unbounded(numerator: float, denominator: float) -> float:
    """A ratio x from 0 to infinity as x / (1 + x). Where it is 0/0, the rule tells nothing, as at x = 1."""
    return numerator / (numerator + denominator) if numerator + denominator else 0.5


def _agreement(counts: Confusion) -> tuple[float, float]:
    """How often the rule is right, and how often it would be by chance."""
    tp, fp, fn, tn = counts
    total = sum(counts)
    return (tp + tn) / total, ((tp + fp) * (tp + fn) + (tn + fn) * (tn + fp)) / total**2


def information_content(counts: Confusion) -> float:
    """-log2 P(B|A): 0 at best, and log2 N at worst for a rule that finds anything."""
    return _between(-log2(confidence(counts)), log2(sum(counts)), 0) if counts.tp else 0.0


def collective_strength(counts: Confusion) -> float:
    """The odds of agreement over the odds of agreement by chance."""
    observed, expected = _agreement(counts)
    return _unbounded(observed * (1 - expected), expected * (1 - observed))


def confidence(counts: Confusion) -> float:
    """P(B|A)."""
    return counts.tp / (counts.tp + counts.fp) if counts.tp else 0.0


def jaccard(counts: Confusion) -> float:
    """P(A and B) / P(A or B)."""
    return counts.tp / (counts.tp + counts.fp + counts.fn)


def kappa(counts: Confusion) -> float:
    """Cohen's: the share of the agreement beyond chance that is reached, from -1 to 1."""
    observed, expected = _agreement(counts)
    return _between((observed - expected) / (1 - expected), -1, 1)


def laplace(counts: Confusion) -> float:
    """(N(AB) + 1) / (N(A) + 2), between its values for the rule that is always wrong and the perfect one."""
    tp, fp, fn, tn = counts
    return _between((tp + 1) / (tp + fp + 2), 1 / (fp + tn + 2), (tp + fn + 1) / (tp + fn + 2))


def leverage(counts: Confusion) -> float:
    """P(AB) - P(A)P(B), within P(B)P(not B) of 0."""
    tp, fp, fn, tn = counts
    bound = (tp + fn) * (fp + tn)
    return _between(tp * sum(counts) - (tp + fp) * (tp + fn), -bound, bound)


def odds_ratio(counts: Confusion) -> float:
    """P(AB)P(not A, not B) / P(A, not B)P(not A, B)."""
    return _unbounded(counts.tp * counts.tn, counts.fp * counts.fn)


def phi(counts: Confusion) -> float:
    """The correlation of A and B, from -1 to 1."""
    tp, fp, fn, tn = counts
    spread = sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
    return _between((tp * tn - fp * fn) / spread if spread else 0, -1, 1)


def satisfaction(counts: Confusion) -> float:
    """(P(not B) - P(not B|A)) / P(not B), from 1 - 1/P(not B) to 1."""
    others = (counts.fp + counts.tn) / sum(counts)
    return _between((others - (1 - confidence(counts))) / others, 1 - 1 / others, 1)


def support(counts: Confusion) -> float:
    """P(AB), at most P(B)."""
    return _between(counts.tp, 0, counts.tp + counts.fn)


def yules_q(counts: Confusion) -> float:
    """(odds ratio - 1) / (odds ratio + 1), from -1 to 1."""
    agreeing, differing = counts.tp * counts.tn, counts.fp * counts.fn
    return _between((agreeing - differing) / (agreeing + differing) if agreeing + differing else 0, -1, 1)
