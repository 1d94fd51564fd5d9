from itertools import product
from math import log2, sqrt

import pytest

from learner.learners.paper.scoring import SCORERS, Confusion

# Of 100 nodes the rule takes 40 and the slot has 50; they share 30. Agreement is 0.7, and 0.5 by chance.
COUNTS = Confusion(tp=30, fp=10, fn=20, tn=40)
WORKED_OUT = {
    "information-content": 1 - log2(4 / 3) / log2(100),
    "collective-strength": (7 / 3) / (1 + 7 / 3),
    "confidence": 0.75,
    "jaccard": 0.5,
    "kappa": (0.4 + 1) / 2,
    "laplace": (31 / 42 - 1 / 52) / (51 / 52 - 1 / 52),
    "leverage": (0.1 + 0.25) / 0.5,
    "odds-ratio": 6 / 7,
    "phi": (0.1 / sqrt(0.4 * 0.6 * 0.5 * 0.5) + 1) / 2,
    "satisfaction": (0.5 + 1) / 2,
    "support": 0.3 / 0.5,
    "yules-q": (5 / 7 + 1) / 2,
}
# Of 100 nodes the rule takes 20 and the slot has 10; they share 8. Agreement is 0.86, and 0.74 by chance.
SKEWED = Confusion(tp=8, fp=12, fn=2, tn=78)
WORKED_OUT_SKEWED = {
    "collective-strength": 1 / (1 + (0.74 / 0.86) * (0.14 / 0.26)),
    "kappa": (0.12 / 0.26 + 1) / 2,
    "laplace": (9 / 22 - 1 / 92) / (11 / 12 - 1 / 92),
    "leverage": (0.06 + 0.09) / 0.18,
    "phi": (0.06 / 0.12 + 1) / 2,
    "satisfaction": (1 / 3 + 1 / 9) / (1 + 1 / 9),
}


@pytest.mark.parametrize("name", list(SCORERS))
def test_a_value_from_the_definition(name):
    assert SCORERS[name](COUNTS) == pytest.approx(WORKED_OUT[name])


@pytest.mark.parametrize("name", WORKED_OUT_SKEWED)
def test_a_value_for_a_rare_slot(name):
    assert SCORERS[name](SKEWED) == pytest.approx(WORKED_OUT_SKEWED[name])


@pytest.mark.parametrize("name", list(SCORERS))
def test_scores_run_from_0_to_1(name):
    scorer = SCORERS[name]
    for counts in map(Confusion._make, product((0, 1, 5, 900), repeat=4)):
        if counts.tp + counts.fn and counts.fp + counts.tn:
            assert 0 <= scorer(counts) <= 1
    assert scorer(Confusion(7, 0, 0, 993)) == pytest.approx(1, abs=1e-13)
    assert scorer(Confusion(0, 50, 50, 0)) == 0
    assert scorer(Confusion(0, 0, 7, 993)) < 0.9
