"""Each invented site is learnt from three whole pages, or from a few records, and eight other pages must be right."""

import pytest

from learner import Annotation, Dataset, Example, Ontology, Page, learn
from learner.dataset.examples.json_lines import record_from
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


@pytest.mark.parametrize("labelled", [2, 6])
@pytest.mark.parametrize(("cell", "end"), [("<div class=p-2><span>{}</span></div>", ""), ("{}<br>", "<br>")])
def test_records_of_like_siblings_that_only_their_count_tells_apart(cell, end, labelled):
    words = ["Alder", "Birch", "Cedar", "Dune", "Elm", "Fern", "Gorse", "Heath", "Iris", "Kelp", "Larch"]

    def page(numbers):
        rows = [{"name": [words[n]], "maker": [f"{words[n - 3]}s"], "town": [f"{words[n - 5]}ton"]} for n in numbers]
        cells = "".join("".join(cell.format(*value) for value in row.values()) + end for row in rows)
        return Page(f"<h1>Kettles</h1><div class=grid>{cells}</div>"), rows

    first, rows = page(range(6))
    labels = Annotation(tuple(map(record_from, rows[:labelled])), complete=labelled == 6)
    rule = learn(Dataset((Example(first, labels),), Ontology.describing(labels.records)))
    for other, true in map(page, [[9], range(4, 11)]):
        assert [record.plain() for record in decode_rule(encode_rule(rule)).extract(other).records] == true
