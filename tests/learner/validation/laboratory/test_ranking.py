import pytest
from pytest import approx

from learner import RollerError
from learner.validation.laboratory.ranking import Weights, k_ranks, mdr


@pytest.mark.parametrize(("mean", "spread", "printed"), [(25.88, 43.55, 15.38), (90.83, 305.40, 27.01)])
def test_mdr_is_that_of_the_papers_table_5(mean, spread, printed):
    assert mdr(mean, spread) == approx(printed, abs=0.005)


def test_k_by_its_definition():
    first = {"f1": [1.0, 0.9, 0.8], "learning_time": [5, 7, 9], "extraction_time": [1, 2, 3]}
    second = {"f1": [0.6, 0.7, 0.8], "learning_time": [1, 2, 3], "extraction_time": [1, 3, 5]}
    # Normalised, F1: 3/4 ± 1/4 and 1/4 ± 1/4; LT: 1/4 ± 1/4 and 7/8 ± 1/8; ET: 3/4 ± 1/4 and 1/2 ± 1/2.
    expected = [0.7 + 0.1 * 0.25 / 6.125 + 0.2, 0.7 * 0.25 / 2.25 + 0.1 + 0.2 * 0.5 / 2.25]
    assert k_ranks([first, second], Weights()) == approx(expected)


def test_a_flawless_variant_is_first_and_one_that_never_worked_is_last():
    columns = ([1.0, 1.0, 1.0], [0.9, 0.95, 1.0], [0.1, 0.2, 0.3], [1.0], [])
    flawless, good, poor, lucky, failed = k_ranks([{"f1": one} for one in columns], Weights(0, 0, 1, 0, 0))
    assert flawless == 1 > good > max(poor, lucky) > failed == 0


def test_finding_nothing_earns_nothing():
    assert k_ranks([{"f1": [0, 0]}, {"f1": [0, 0]}], Weights()) == [0, 0]


@pytest.mark.parametrize("weights", [{"f1": 0.8}, {"f1": 0.9, "recall": -0.2}, {"f1": float("nan")}])
def test_weights_add_up_to_one(weights):
    with pytest.raises(RollerError, match="add up to 1"):
        Weights(**weights)
