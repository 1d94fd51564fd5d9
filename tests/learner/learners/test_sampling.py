import pytest

from learner import Page, cross_validate, learn
from learner.dataset.annotation import Rejection
from learner.dataset.page.locator import locate
from learner.feeds.checking import check
from learner.learners import sampling
from learner.learners.roller.learner import RollerLearner
from learner.rules.rule_file import encode_rule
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


def kettle(number, *, badge, labelled):
    page = framed(f"<h1>Kettle {number}</h1>" + f'<p class="badge">Save {number}</p>' * badge, f"{number}.html")
    return page, [{"name": [f"Kettle {number}"]} | ({"badge": [f"Save {number}"]} if labelled else {})]


def test_carelessly_labelled_pages_do_not_leave_a_worse_rule_than_was_scored(monkeypatch):
    monkeypatch.setattr(sampling, "MAX_PAGES", 4)
    pages = [kettle(number, badge=True, labelled=number < 14) for number in range(20)]
    rule = learn(dataset(*pages), monitor=Warnings())
    assert [plain(rule, page) for page, _ in pages[:14]] == [records for _, records in pages[:14]]


def test_a_rare_slot_in_the_sample_raises_no_alarm_on_the_examples_themselves(monkeypatch):
    monkeypatch.setattr(sampling, "MAX_PAGES", 20)
    pages = [kettle(number, badge=number < 10, labelled=number < 10) for number in range(80)]
    rule = learn(dataset(*pages))
    assert check(rule, (rule.extract(page) for page, _ in pages)).alarms == ()


def test_a_rejection_outside_the_sample_is_heeded():
    advert = '<li class="card advert"><h3>Win a cruise</h3><span class="cost">$0.00</span></li>'
    page = Page(list_page(8)[0].html.replace("</ul>", f"{advert}</ul>"), name="advert.html")
    refused = zip(("name", "price"), page.tree.css(".advert > *"), strict=True)
    rejected = tuple(Rejection((slot,), locate(page, node)) for slot, node in refused)
    partly = example(page, list_page(8)[1], complete=False, rejected=rejected)
    given = dataset(list_page(0), list_page(3), example(*list_page(5), complete=False), partly)
    assert page in [one for one, _ in sampling.sampled(given)[1]]
    assert plain(learn(given), page) == list_page(8)[1]


def test_the_same_pages_give_the_same_rule():
    first, second = (encode_rule(learn(dataset(*map(list_page, range(8))))) for _ in range(2))
    assert first == second
