from threading import Event

import numpy as np
import pytest

from learner.features.paper.vectors import Link
from learner.learners.paper.base_learners.growing import Splitter
from learner.learners.paper.heartbeat import with_pulse
from learner.learners.paper.learner import training_set
from learner.rules.paper.decision_list import Condition
from tests.learner.learners.paper import examples as ex


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    columns = {"n": random.poisson(1, 400), "kind": random.choice(list("aaabc"), 400), "m": random.normal(size=400)}
    return ex.table(columns, [1] * 7 + [2] * 60 + [0] * 333)


def test_every_slot_is_replicated_to_about_the_size_of_the_commonest(table):
    assert np.bincount(table.labels, table.copies).tolist() == [333, 7 * 47, 60 * 5]


def test_the_null_slot_stays_the_largest():
    table = ex.table({"n": range(10)}, [1] * 7 + [0] * 3)
    assert np.bincount(table.labels, table.copies).tolist() == [9, 7]


@pytest.mark.parametrize("rows", [np.arange(0), np.arange(5, 12), np.arange(0, 400, 2)])
def test_a_histogram_counts_what_each_condition_covers(table, rows):
    [histogram], bins = table.histogram(rows, table.copies), table.bins
    at_most = bins.at_most(histogram)
    for place in range(bins.size - 1):
        assert histogram[place] == table.copies[rows][table.meets([table.equal(0, place)])[rows]].sum()
        if place >= bins.first_number and bins.features[place] == bins.features[place + 1]:
            below, _ = table.cut(0, place, place + 1)
            assert at_most[place - bins.first_number] == table.copies[rows][table.meets([below])[rows]].sum()


def test_each_copy_prunes_in_one_of_three_turns(table):
    splitter = Splitter(table)
    splits = [splitter.split() for _ in range(3)]
    assert (sum(pruning.copies for _, pruning in splits) == table.copies).all()
    for growing, pruning in splits:
        assert (growing.copies + pruning.copies == table.copies).all()
        assert np.abs(np.bincount(table.labels, pruning.copies) - [111, 109.67, 100]).max() < 1


def test_a_datasets_table_has_each_node_with_its_slot_and_its_neighbours():
    table = training_set(ex.country_site(), (Link("parent", 0),), ex.Listener())
    assert table.slots == (None, "Record", "country", "code")
    assert np.bincount(table.labels)[1:].tolist() == [10, 10, 10]
    assert set(table.labels[table.meets([Condition(1, "tag", "=", "li")])]) == {0, 2, 3}


def test_a_silent_call_is_accompanied_by_pulses():
    pulsed = Event()
    assert with_pulse(lambda: pulsed.wait(60), pulsed.set)
    with pytest.raises(ZeroDivisionError):
        with_pulse(lambda: 1 / 0, pulsed.set)
