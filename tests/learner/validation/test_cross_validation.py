from dataclasses import replace

import pytest

from learner import cross_validate
from learner.validation.cross_validation import TooFewPages
from learner.validation.measures import Counts, shown
from tests.labelled_pages import dataset, detail_page, example, framed, list_page


def counts(validation):
    return {score.slot[-1]: (score.counts.right, score.counts.wrong, score.counts.missed) for score in validation.slots}


def test_only_complete_pages_are_scored():
    page, records = list_page(6)
    result = cross_validate(dataset(list_page(0), list_page(3), example(page, records[:1], complete=False)))
    assert (result.pages, result.folds) == (2, 2)
    assert counts(result) == {"name": (6, 0, 0), "price": (6, 0, 0)}


def test_a_page_is_scored_by_a_rule_that_never_saw_it():
    page, [record] = detail_page(2)
    only_here = (
        replace(page, html=page.html.replace("</main>", "<em>Mauve</em></main>")),
        [record | {"colour": ["Mauve"]}],
    )
    result = cross_validate(dataset(detail_page(0), detail_page(1), only_here))
    assert counts(result)["colour"] == (0, 0, 1)
    assert [(one.page, one.slot, one.missed) for one in result.mistakes] == [("item2.html", ("colour",), ("Mauve",))]
    assert (result.records.right, result.records.wrong) == (2, 1)


def test_copies_of_one_page_are_not_enough_for_a_score():
    page, records = detail_page(0)
    same_address = replace(detail_page(1)[0], url=page.url), detail_page(1)[1]
    same_records = replace(page, html=page.html + "<!-- later -->", url=None), records
    for other in (same_address, same_records, (framed("<h1>Not found</h1>"), [])):
        with pytest.raises(TooFewPages, match="at least 2 different complete pages with records, and there is 1"):
            cross_validate(dataset((page, records), other))


def test_the_only_list_is_scored_by_halves():
    result = cross_validate(dataset(list_page(0, 7)))
    assert (result.pages, result.only_list, result.records.right) == (1, "list0.html", 7)
    assert counts(result) == {"name": (7, 0, 0), "price": (7, 0, 0)}
    assert result.basis.startswith("From one page.")
    with pytest.raises(TooFewPages):
        cross_validate(dataset(list_page(0, 3)))


def test_a_record_is_scored_by_a_rule_that_had_no_label_of_it():
    page, records = list_page(0, 6)
    page = replace(page, html=page.html.replace("$61.40</span>", "$61.40</span><em>Mauve</em>"))
    records = [one | {"section": ["Our range"]} for one in (*records[:5], records[5] | {"colour": ["Mauve"]})]
    result = cross_validate(dataset((page, records), example(page, records, complete=False)))
    assert (counts(result)["colour"], counts(result)["section"]) == ((0, 0, 1), (0, 0, 0))


def test_a_false_record_of_the_only_list_counts_once():
    page, records = list_page(0, 7)
    result = cross_validate(dataset((page, records[:3] + records[4:])))
    assert counts(result)["name"] == (6, 1, 0)


@pytest.mark.parametrize(("details", "pages", "isbn"), [(1, 1, (0, 0, 0)), (2, 3, (2, 0, 0))])
def test_the_only_list_is_not_left_to_a_rule_for_detail_pages(details, pages, isbn):
    result = cross_validate(dataset(list_page(4, 4), *map(detail_page, range(details))))
    assert (result.pages, counts(result)["isbn"], result.records.f1) == (pages, isbn, 1)


def test_measures_never_flatter():
    assert shown(Counts(right=0, wrong=0, missed=3, pages=1).precision) == "undefined"
    assert shown(Counts(right=999, wrong=1, missed=0, pages=1).precision) == "0.99"
    flawless = Counts(right=300, wrong=0, missed=0, pages=3)
    assert flawless.interval(flawless.f1) == pytest.approx((0.3100, 1.0), abs=1e-4)
