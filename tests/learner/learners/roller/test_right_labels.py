"""Seeded properties of pages that are labelled in part: a right label does no harm, and what is learnt loads."""

import random
from collections import Counter

import pytest

from learner import Annotation, Dataset, Example, Ontology, Record, learn
from learner.dataset.pinning import pinned
from learner.dataset.record import Value, walk
from learner.learners.training import learn_bare
from learner.rules.rule_file import decode_rule, encode_rule
from tests.invented_sites import SITES, page_of
from tests.labelled_pages import GOODS, Warnings, dataset, example, framed, plain

CLICKS = 8
NEED_A_WHOLE_PAGE = {"records_in_columns", "replies_within_comments"}
"""One labelled record does not show where these records end, so a further label may still lower a score."""


def only(records, kept, as_label):
    for record in records:
        values = {slot: [as_label(one) for one in some if id(one) in kept] for slot, some in record.values.items()}
        nested = {slot: list(only(some, kept, as_label)) for slot, some in record.nested.items()}
        part = Record(*({slot: some for slot, some in kind.items() if some} for kind in (values, nested)))
        if part.values or part.nested:
            yield part


def labellings(name, seed, start, as_label=lambda value: value):
    """The datasets on the way from `start` as right labels are added at random, and the site's pages."""
    pages = [one for number in range(8) if (one := page_of(name, number, new=False))[1]]
    dice = random.Random(f"{name}/{seed}")
    dice.shuffle(pages)
    ontology = Ontology.describing(record for _, records in pages for record in records)
    truth = pinned(Dataset(tuple(Example(page, Annotation(records)) for page, records in pages[:3]), ontology)).examples
    complete, begun = truth[: start == "page"], truth[start == "page" :]
    fullest = max(begun[0].annotation.records, key=lambda record: len({slot for slot, _ in record.walk()}))
    kept = {id(value) for _, value in fullest.walk()} if start == "record" else set()
    clicks = [id(value) for one in begun for _, value in walk(one.annotation.records) if id(value) not in kept]
    dice.shuffle(clicks)
    datasets = []
    for click in [None] * (start != "nothing") + clicks[:CLICKS]:
        kept.add(click)
        parts = ((one.page, tuple(only(one.annotation.records, kept, as_label))) for one in begun)
        partial = [Example(page, Annotation(records, complete=False) if records else None) for page, records in parts]
        datasets.append(Dataset((*complete, *partial, Example(pages[3][0])), ontology))
    return datasets, pages


def f1_by_slot(rule, pages):
    right, total = Counter(), Counter()
    for page, records in pages:
        both = rule.extract(page).records, records
        found, wanted = (Counter((slot, value.text) for slot, value in walk(some)) for some in both)
        right.update(slot for slot, _ in (found & wanted).elements())
        total.update(slot for slot, _ in (found + wanted).elements())
    return {slot: 2 * right[slot] / count for slot, count in total.items()}


@pytest.mark.parametrize(
    ("name", "start"),
    [(name, "page") for name in SITES] + [(name, "record") for name in SITES if name not in NEED_A_WHOLE_PAGE],
)
def test_a_right_label_lowers_no_slots_f1(name, start):
    datasets, pages = labellings(name, int(start == "record"), start)
    best = {}
    for clicks, labels in enumerate(datasets):
        scores = f1_by_slot(learn_bare(labels, monitor=Warnings()), pages)
        assert {slot: (old, scores[slot]) for slot, old in best.items() if scores[slot] < old} == {}, clicks
        best = {slot: score for slot, score in scores.items() if score}
    assert best


@pytest.mark.parametrize("name", SITES)
def test_whatever_is_learnt_loads(name):
    clicked, typed = labellings(name, 0, "nothing")[0], labellings(name, 1, "nothing", lambda one: Value(one.text))[0]
    for labels in clicked[::2] + typed[::2]:
        rule = learn(labels, monitor=Warnings())
        assert decode_rule(encode_rule(rule)) == rule


def test_a_slot_that_is_labelled_at_several_places_in_json_is_learnt():
    clicked = labellings("nested_records_in_json_ld", 0, "nothing")[0]
    typed = labellings("nested_records_in_json_ld", 1, "nothing", lambda one: Value(one.text))[0]
    for labels in clicked[1::2] + typed[1::2]:
        assert learn(labels, monitor=Warnings()).extract(labels.labelled[0][0]).records


def book(number, *, subtitle=False, leaves=False):
    title, author = GOODS[number][0], f"{GOODS[-number - 1][0]}son"
    record = {"title": [title], "author": [author]}
    record |= {"subtitle": [f"A Life in {number + 2} Rooms"]} if subtitle else {}
    record |= {"leaves": [f"{300 + number}"]} if leaves else {}
    second = f"<h2>{record['subtitle'][0]}</h2>" if subtitle else ""
    fact = f"<dt>Size<dd itemprop=numberOfLeaves>{300 + number}" if leaves else f"<dt>ISBN<dd itemprop=isbn>9{number}1"
    head = f"<h1 itemprop=name>{title}</h1>{second}<h2>by <a class=author>{author}</a></h2>"
    return framed(f"<div class=book>{head}<dl>{fact}</dl></div>", f"book{number}.html"), [record]


def test_a_slot_that_most_begun_pages_lack_is_not_filled_from_a_neighbour():
    books = [book(0, subtitle=True), book(1, leaves=True), book(2, subtitle=True), book(3), book(4)]
    rule = learn(dataset(*(example(*one, complete=False) for one in books)), monitor=Warnings())
    for page, records in (book(5), book(6, leaves=True), book(7, subtitle=True)):
        assert plain(rule, page) == records
