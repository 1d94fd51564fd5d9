import pytest

from annotator.labelling import sampling
from annotator.labelling.edits import Accept, AddLabel, RemoveLabel
from annotator.labelling.places import Place
from annotator.schema import Schema
from annotator.services.pages.store import document_of
from annotator.services.rules import datasets
from annotator.services.studio import annotations, drafts
from annotator.services.studio.annotations import HistoryMove
from annotator.services.studio.suggestions import find_values
from learner.learners.sampling import memory_of


@pytest.fixture(autouse=True)
def short_is_long(monkeypatch):
    monkeypatch.setattr(sampling, "LONG", 10)
    monkeypatch.setattr(sampling, "_FIRST", 4)


def shelf(word):
    items = (f"<li class='item{' advert' * (n == 20)}'><b>{word} {n}.</b><i>${n}.</i>" for n in range(30))
    return f"<h1>Our goods</h1><ul class=shelf>{''.join(items)}</ul>"


def found(page):
    return find_values(page.page, Schema(page.project), drafts.DraftMonitor(bool)).values


@pytest.fixture
def accepted(labeller):
    page = labeller(shelf("Pot"))
    page.click("name", "Pot 7.")
    page.click("price", "$7.")
    values = found(page)
    annotations.edit(page.page, 2, [Accept(frozenset(range(len(values))))], found=values)
    assert len(page.records) == 30
    return page


def test_a_part_keeps_the_first_records_and_the_users_own_and_is_not_complete(accepted):
    accepted.complete()
    part = sampling.sample_of(accepted.labels).annotation(Schema(accepted.project))
    assert [one.plain()["price"] for one in part.records] == [[f"${n}."] for n in (0, 1, 2, 3, 7)]
    assert not part.complete


def test_what_was_left_out_of_a_long_list_is_not_suggested_on_the_next(accepted, labeller):
    accepted.edit([RemoveLabel(accepted.label(text).id) for text in ("Pot 20.", "$20.")])
    accepted.complete()
    assert len(found(labeller(shelf("Mug"), "next.html"))) == 2 * 29


def test_large_labels_keep_a_shorter_history(accepted, monkeypatch):
    monkeypatch.setattr(annotations, "HISTORY_BYTES", 1)
    monkeypatch.setattr(annotations, "LEAST_HISTORY", 1)
    first = accepted.labels.labels[0]
    stored = accepted.edit([AddLabel(first.slot, Place(first.locator.node))])
    assert stored.steps.count() == 2
    assert not annotations.can_undo(accepted.edit(HistoryMove(-1)))


def test_fewer_unlabelled_pages_are_taken_where_they_are_large(labeller, project, monkeypatch):
    pages = [labeller(shelf(word), word).page for word in "ABCDEFGH"]
    monkeypatch.setattr(datasets, "UNLABELLED_BYTES", 2.5 * memory_of(document_of(pages[0])))
    assert [one.name for one in datasets.dataset_of(project.first_site).unlabelled] == ["A", "E"]
