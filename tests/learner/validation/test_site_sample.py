from math import comb

import pytest

from learner.validation.measures import Counts
from learner.validation.site_sample import estimate, slot_estimate


@pytest.mark.parametrize("pages", [1, 5, 20, 50])
def test_the_interval_holds_any_share_of_failing_pages_95_times_in_100(pages):
    found = [estimate([(30, 30)] * good + [(0, 30)] * (pages - good)) for good in range(pages + 1)]
    for share in (step / 500 for step in range(501)):
        held = (good for good, one in enumerate(found) if one.low - 1e-9 <= share <= one.high + 1e-9)
        assert sum(comb(pages, good) * share**good * (1 - share) ** (pages - good) for good in held) >= 0.945


def test_pages_narrow_the_interval_and_values_do_not():
    assert estimate([(1, 1)] * 5).low == estimate([(100, 100)] * 5).low < estimate([(1, 1)] * 10).low
    assert estimate([(1000, 1000), *[(1, 1)] * 9]).low < estimate([(1, 1)] * 2).low


def test_a_skipped_page_may_be_all_wrong_or_all_right():
    precision, recall = slot_estimate([Counts(8), Counts(4)], [0, 4], is_all=True)
    assert (precision, recall) == ((12, 16, 0.75, 1), (12, 28, 12 / 28, 1))
    assert slot_estimate([Counts()]) == (None, None)
