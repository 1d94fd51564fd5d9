import pytest

from learner.dataset.annotation import Annotation
from learner.dataset.page.document import Page
from learner.dataset.record import Record, Value
from learner.validation.cross_validation import score
from learner.validation.measures import Counts, weighted_mean


def record(offers=(), **slots):
    return Record({slot: [Value(text)] for slot, text in slots.items()}, {"offer": list(offers)})


def scored(*pages, slots=(("name",), ("note",))):
    return score([(Page(""), Annotation(tuple(wanted)), found) for wanted, found in pages], list(slots))


def test_measures_worked_out_from_their_definitions():
    wanted = [record(name="a", note="x"), record(name="b", note="y"), *(record(name=name) for name in "cde")]
    found = [record(name="a", note="x"), record(name="b"), record(name="c", note="z"), *wanted[3:]]
    result = scored((wanted, found))
    name, note = (one.counts for one in result.slots)
    assert (note.right, note.wrong, note.missed, note.vacancies, note.true_negatives) == (1, 1, 1, 3, 2)
    assert (note.specificity, note.accuracy) == (2 / 3, 3 / 5)
    assert (name.specificity, name.accuracy) == (None, 1)
    assert result.mean("recall") == pytest.approx((5 * 1 + 2 * 0.5 + 5 * 0.6) / 12)


def test_extracting_nothing_earns_no_accuracy():
    result = scored(([record(name="a", note="x")], []))
    assert result.mean("accuracy") == 0
    assert result.mean("precision") is None


def test_a_page_without_records_is_a_vacancy():
    result = scored(([], []), ([], [record(name="a")]))
    assert (result.records.true_negatives, result.records.specificity) == (1, 0.5)


def test_a_nested_class_is_scored_by_whole_records():
    offer = record(seller="s", price="1")
    wanted = [record([offer, record(seller="t", price="2")], name="a"), record(name="b")]
    found = [record([offer, record(seller="t")], name="a"), record(name="b")]
    (offers,) = scored((wanted, found), slots=[("name",), ("offer", "seller"), ("offer", "price")]).nested
    assert (offers.slot, offers.counts) == (("offer",), Counts(1, 1, 1, pages=1, vacancies=1, true_negatives=0))


def test_a_slot_with_only_wrong_values_lowers_the_mean():
    assert weighted_mean([Counts(right=3), Counts(wrong=1)], "precision") == 0.75
