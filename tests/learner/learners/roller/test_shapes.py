"""Each invented site is learnt from three whole pages, or from a few records, and eight other pages must be right."""

import pytest

from learner import Annotation, Dataset, Example, Ontology, learn
from learner.rules.rule_file import decode_rule, encode_rule
from tests.invented_sites import BEGUN_LISTS, SITES, page_of


def check(examples, name):
    ontology = Ontology.describing(record for one in examples for record in one.annotation.records)
    rule = decode_rule(encode_rule(learn(Dataset(tuple(examples), ontology))))
    for number in range(3, 11):
        page, records = page_of(name, number, new=True)
        found = rule.extract(page).located(page).records
        assert [record.plain() for record in found] == [record.plain() for record in records]
        assert all(value.locator.element(page) for record in found for _, value in record.walk())


@pytest.mark.parametrize("name", SITES)
def test_three_whole_pages(name, caplog):
    pages = (page_of(name, number, new=False) for number in range(3))
    check([Example(page, Annotation(records)) for page, records in pages], name)
    assert caplog.messages == []


@pytest.mark.parametrize("labelled", [2, 3])
@pytest.mark.parametrize("name", BEGUN_LISTS)
def test_the_first_records_of_one_page(name, labelled, caplog):
    page, records = page_of(name, 0, new=False)
    check([Example(page, Annotation(records[:labelled], complete=False))], name)
    assert caplog.messages == []
