import pytest
from parsel import Selector

from learner import learn
from tests.labelled_pages import dataset, detail_page, framed, list_page


def first_clauses(rule):
    return {".".join(one.slot): one.clauses[0] for one in rule.templates[0].rule.explain()}


def test_a_rule_reads_as_a_sentence_and_as_conditions():
    clause = first_clauses(learn(dataset(*map(detail_page, range(3)))))["isbn"]
    assert clause.sentence == "the text of the table cell after the label “ISBN”"
    assert clause.conditions == ("node.tag = td", "node.listed_after = 'ISBN'")


def test_a_cut_is_put_in_words_and_gets_no_selector():
    pages = [
        (framed(f"<h1>Ann</h1><address>{town} - since 19{n}0</address>"), [{"town": [town]}])
        for n, town in enumerate(["Ely", "Bury St Edmunds"])
    ]
    clause = first_clauses(learn(dataset(*pages)))["town"]
    assert clause.sentence.endswith("of that, the part from its start to just before “-” (the last time)")
    assert (clause.css, clause.xpath) == (None, None)


def test_selectors_work_in_scrapy_on_a_page_that_was_not_learnt_from():
    clauses = first_clauses(learn(dataset(*map(detail_page, range(3)))))
    page, [record] = detail_page(5)
    assert {slot: Selector(page.html).xpath(clause.xpath).getall() for slot, clause in clauses.items()} == record


@pytest.mark.parametrize("language", ["css", "xpath"])
def test_selectors_of_a_list_are_relative_to_its_records(language):
    clauses = {
        slot: getattr(one, language) for slot, one in first_clauses(learn(dataset(list_page(0), list_page(3)))).items()
    }
    page, records = list_page(6)
    found = [
        {slot: getattr(node, language)(clauses[slot]).getall() for slot in ("name", "price")}
        for node in getattr(Selector(page.html), language)(clauses[""])
    ]
    assert found == records


def test_no_selector_is_given_where_it_would_read_other_text():
    pages = [
        (framed(f"<h1>{name}<span hidden>x</span> Lamp</h1>"), [{"name": [f"{name} Lamp"]}]) for name in ("Oak", "Elm")
    ]
    clause = first_clauses(learn(dataset(*pages)))["name"]
    assert (clause.css, clause.xpath) == (None, None)
