from math import erfc, sqrt
from random import Random

from pytest import approx
from scipy.stats import friedmanchisquare

from learner.validation.laboratory.significance import hommel, iman_davenport, kendall, rank_test, without_outliers


def test_iman_davenport_by_its_definition():
    test = rank_test([[0.9, 0.8, 0.7]] * 4 + [[0.8, 0.9, 0.7], [0.9, 0.7, 0.8]])
    assert test.ranks == approx((7 / 6, 2, 17 / 6))
    # Friedman's statistic is 25/3, so F = 125/11; with 2 and 10 degrees of freedom, p = (1 + F/5)^-5.
    assert iman_davenport(test.ranks, 6)[0] == approx(125 / 11)
    assert test.p_value == approx((11 / 36) ** 5)


def test_iman_davenport_agrees_with_scipys_friedman():
    random = Random(1)
    rows = [[random.random() + column / 9 for column in range(5)] for _ in range(20)]
    friedman = friedmanchisquare(*zip(*rows, strict=True)).statistic
    assert iman_davenport(rank_test(rows).ranks, 20)[0] == approx(19 * friedman / (80 - friedman))


def test_hommel_by_its_definition():
    ranks, error = (2.7, 1.9, 2.75, 2.8), sqrt(20 / 180)
    high, middle, low = (erfc((rank - 1.9) / error / sqrt(2)) for rank in (2.7, 2.75, 2.8))
    # A hypothesis gets the largest Simes p-value among the sets that hold it.
    every = min(3 * low, 1.5 * middle, high)
    expected = (max(high, every), None, max(min(2 * middle, high), every), max(min(2 * low, high), every))
    assert hommel(ranks, 30) == approx(expected)
    assert expected[3] < 3 * low


def test_agreeing_datasets_give_no_less_than_the_chance_of_that():
    assert rank_test([[1, 0]] * 6).p_value == approx(1 / 32)
    five_wins = rank_test([[1, 0]] * 5 + [[1, 1]])
    assert five_wins.p_value == approx(1 / 16) and not five_wins.adjusted
    assert rank_test([[1, 1]] * 6).p_value == 1


def test_a_missing_value_ranks_last_and_ties_share():
    assert rank_test([[None, 0.0, 0.0]]).ranks == (3, 1.5, 1.5)
    assert rank_test([[None, 9.0, 1.0]], less_is_better=True).ranks == (3, 2, 1)


def test_too_few_datasets_give_no_p_value():
    for test in (rank_test([[1, 0]] * 5), kendall(range(5), range(5))):
        assert test.p_value is None and "at least 6 datasets, and there are 5" in test.untested
    assert kendall([1] * 6, range(6)).tau is None


def test_kendall_by_its_definition():
    # One pair of 15 is swapped; 6 of the 720 orders have at most one such pair.
    correlation = kendall([1, 2, 3, 4, 5, 6], [2, 1, 3, 4, 5, 6])
    assert (correlation.tau, correlation.p_value) == approx((13 / 15, 12 / 720))


def test_cantelli_cuts_at_the_papers_4_36_deviations():
    # One odd value among n lies (n - 1) / sqrt(n) deviations out: 4.25 for 20, and 4.364 for 21.
    assert len(without_outliers([1.0] * 19 + [50.0])) == 20
    assert without_outliers([1.0] * 20 + [50.0]) == [1.0] * 20
    assert without_outliers([2.0, 2.0]) == [2.0, 2.0]
