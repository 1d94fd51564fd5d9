import pytest

from learner import cross_validate, learn
from learner.learners import sampling
from learner.learners.roller.learner import RollerLearner
from tests.labelled_pages import Warnings, dataset, example, framed, list_page, plain


@pytest.fixture(autouse=True)
def few_pages(monkeypatch):
    monkeypatch.setattr(sampling, "MAX_PAGES", 2)


def test_pages_on_which_the_samples_rule_is_wrong_are_learnt_from_too():
    table = framed("<table><tr><td>Oak Oar<td>$3.10<tr><td>Elm Peg<td>$4.20</table>", "odd.html")
    odd = table, [{"name": ["Oak Oar"], "price": ["$3.10"]}, {"name": ["Elm Peg"], "price": ["$4.20"]}]
    given, heard = dataset(*map(list_page, range(8)), odd), Warnings()
    assert table in [page for page, _ in sampling.sampled(given)[1]]
    assert plain(learn(given, monitor=heard), table) == odd[1]
    assert heard.messages == []


def test_a_page_that_is_not_learnt_from_is_still_checked(monkeypatch):
    monkeypatch.setattr(sampling, "MORE_PAGES", 0)
    page, records = list_page(8)
    given, heard = (
        dataset(
            *map(list_page, range(8)), (page, [records[0] | {"name": [*records[0]["name"], "Nowhere"]}, *records[1:]])
        ),
        Warnings(),
    )
    assert page in [one for one, _ in sampling.sampled(given)[1]]
    learn(given, monitor=heard)
    assert heard.messages == ["list8.html: name: not found on the page: 'Nowhere'"]


def test_a_rare_kind_of_annotation_is_in_the_sample():
    given = dataset(*map(list_page, range(8)), example(*list_page(8), complete=False))
    assert [one.complete for _, one in sampling.sampled(given)[0].labelled] == [True, False]


def test_every_page_is_scored_and_none_stays_parsed():
    given = dataset(*map(list_page, range(6)))
    learn(given)
    scores = cross_validate(given, folds=2)
    assert (scores.pages, scores.records.f1) == (6, 1)
    assert not any("tree" in vars(page) for page, _ in given.labelled)


def test_a_slot_that_the_learner_cannot_express_gets_no_warning_for_each_page(monkeypatch):
    def without_prices(self, given, monitor, original=RollerLearner.learn):
        monitor.leave_out(("price",))
        page, records = list_page(0)
        return original(self, dataset((page, [{"name": one["name"]} for one in records])), monitor)

    monkeypatch.setattr(RollerLearner, "learn", without_prices)
    learn(dataset(list_page(0), list_page(3)), monitor=(heard := Warnings()))
    assert heard.messages == []
