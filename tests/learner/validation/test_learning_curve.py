import pytest

from learner.dataset.annotation import Annotation, Dataset, Example
from learner.dataset.ontology import Ontology
from learner.dataset.page.document import Page
from learner.dataset.record import Record, Value
from learner.learners.protocol import Options
from learner.progress import Monitor
from learner.validation import cross_validation
from learner.validation import learning_curve as module
from learner.validation.learning_curve import learning_curve


def shop(pages):
    records = [Record({"name": [Value(f"Thing {n}")]}) for n in range(pages)]
    examples = (
        Example(Page(f"<p>Shop<h1>Thing {n}</h1>", name=str(n)), Annotation((one,))) for n, one in enumerate(records)
    )
    return Dataset(tuple(examples), Ontology.describing(records))


def test_no_page_is_scored_by_a_rule_that_learnt_from_it(monkeypatch):
    learn, tried = cross_validation.learn_bare, []

    class Watched:
        def __init__(self, dataset, *arguments):
            self.seen, self.rule = {one.page.html for one in dataset.examples}, learn(dataset, *arguments)

        def extract(self, page):
            tried.append(page.html in self.seen)
            return self.rule.extract(page)

    monkeypatch.setattr(cross_validation, "learn_bare", Watched)
    dataset = shop(4)
    with_copies = Dataset((*dataset.examples, *(Example(one.page) for one in dataset.examples)), dataset.ontology)
    points = learning_curve(with_copies, "roller", Options(), Monitor(), seconds=600)
    assert [(point.pages, point.records.f1) for point in points] == [(1, 1), (2, 1), (3, 1)]
    assert set(tried) == {False}


def test_the_work_does_not_grow_with_the_project():
    points = learning_curve(shop(200), "roller", Options(), Monitor(), seconds=600)
    assert [point.pages for point in points] == [1, 2, 4, 8, 16]
    assert max(point.records.pages for point in points) <= module.SPLITS * module.MAX_TESTING


@pytest.mark.parametrize(("pages", "seconds"), [(1, 600), (2, 600), (9, 0)])
def test_without_pages_or_time_there_is_no_curve(pages, seconds):
    assert learning_curve(shop(pages), "roller", Options(), Monitor(), seconds=seconds) == []
