import json

import pytest

from benchmarks import shop
from learner import Annotation, Dataset, Example, Ontology, Page, Record, Value, learn, load_examples, save_rule
from learner.commands.dispatch import COMMANDS, run
from learner.dataset.annotation import LinkLabels
from learner.dataset.examples.json_lines import decode_lines, encode_examples
from learner.learners.link_proposals import propose_links
from learner.rules.links import Links
from learner.rules.rule_file import decode_rule, encode_rule
from tests.small_shop import Crawled, Listener, SmallShop, shop_rule

SITE = "http://shop.example"


def names(numbers):
    return tuple(Record({"name": [Value(shop.product(number)["name"][0])]}) for number in numbers)


def listing(number, pager="", rows=shop.list_rows):
    return Page(f"<main><ul>{rows(shop.numbers_on(number))}</ul><nav>{pager}</nav></main>", f"{SITE}/list/{number}")


def taught(page, labels, records=None, monitor=None):
    annotation = Annotation(records or names(shop.numbers_on(1)), records is None, links=labels)
    dataset = Dataset((Example(page, annotation),), Ontology.describing(annotation.records))
    return decode_rule(encode_rule(learn(dataset, monitor=monitor)))


def worded(number):
    back = f"<li><a href={number - 1}>Back</a>" if number > 1 else ""
    return f"<ul>{back}{f'<li><a href={number + 1}><span>On</span></a>' if number < 4 else ''}</ul>"


def numbered(number):
    return "".join(f"<b>{one}</b>" if one == number else f"<a href={one}>{one}</a>" for one in range(1, 5))


def pictured(number):
    return "".join(
        f"<a href={number + by}><img alt={alt}></a>" for by, alt in ((-1, "l"), (1, "r")) if 0 < number + by < 5
    )


@pytest.mark.parametrize("pager", [worded, numbered, pictured])
def test_one_click_on_the_first_page_finds_every_next_page(pager):
    links = taught(listing(1, pager(1)), LinkLabels(next="2")).templates[0].links
    found = [links.next_page(listing(number, pager(number))) for number in (1, 2, 3, 4)]
    assert found == [f"{SITE}/list/2", f"{SITE}/list/3", f"{SITE}/list/4", None]


def test_rel_next_needs_no_teaching():
    assert Links().next_page(listing(1, "<a rel='nofollow NEXT' href='?p=2#top'>x</a>")) == f"{SITE}/list/1?p=2"
    assert Links().next_page(listing(1, "<a rel=next href='javascript:go()'>x</a>")) is None


def apart(numbers):
    """The link stands beside the name, and some records have none."""
    return "".join(
        f"<li class=row><a class=brand href=/brand/{n}>Brand</a><h3>{shop.product(n)['name'][0]}</h3>"
        + (f"<p><a class=go href=/item/{n}>Details</a></p>" if n % 5 != 4 else "")
        for n in numbers
    )


@pytest.mark.parametrize("labelled", [None, names([0, 1]), names([1]), names([5, 6])])
def test_each_record_gets_its_own_link_or_none(labelled):
    rules, page = taught(listing(1, rows=apart), LinkLabels(detail=("/item/1",)), labelled), listing(2, rows=apart)
    records = rules.extract(page).records
    numbers = [int(record.values["name"][0].text.split()[-1]) for record in records]
    assert len(numbers) > 15
    found = rules.templates[0].links.detail_pages(page, records)
    assert found == [f"{SITE}/item/{n}" if n % 5 != 4 else None for n in numbers]


def test_proposed_links_can_be_taught_and_survive_the_examples_file(tmp_path):
    page = listing(1, "<a href=2>Next »</a><button>Show more</button>")
    labels = propose_links(page, names(shop.numbers_on(1)))
    assert (labels.next.quote, labels.more.quote, labels.detail[1].quote) == ("2", "Show more", "/item/1")
    assert labels == propose_links(page) and len(labels.detail) == shop.PER_PAGE
    [line] = decode_lines(encode_examples([Example(page, Annotation(links=labels))]), "e.jsonl")
    assert line.annotation.links == labels
    rules, other = taught(page, labels), listing(2)
    assert rules.templates[0].links.detail_pages(other, rules.extract(other).records)[1] == f"{SITE}/item/20"


def test_a_link_that_is_not_there_is_named():
    taught(listing(1), LinkLabels(next="Forward"), monitor=(listener := Listener()))
    assert listener.warnings == ["page: there is no link or button at 'Forward'"]


def test_a_list_with_links_and_no_values_leads_to_records(tmp_path):
    examples = shop.write_examples(tmp_path, SITE)
    first, *rest = examples.read_text().splitlines()
    line = {key: value for key, value in json.loads(first).items() if key != "records"}
    examples.write_text("\n".join([json.dumps(line), *rest]))
    with SmallShop() as site:
        crawled = Crawled(learn(load_examples(examples)), [f"{site.url}/list/1"], tmp_path / "state")
    assert crawled.records == [shop.product(number) for number in range(38)]


def test_explain_shows_the_links(tmp_path, capsys):
    save_rule(shop_rule(tmp_path), tmp_path / "rule.json")
    run(COMMANDS, ["explain", str(tmp_path / "rule.json")])
    printed = capsys.readouterr().out
    assert '(next page)\n    says: "onward"' in printed and "(detail page)\n    first: the address" in printed


def test_a_records_tags_are_not_proposed_as_its_detail_link():
    def tagged(numbers):
        return "".join(f"<li>Quote {n} <a href=/t/a{n}>first tag</a> <a href=/t/b{n}>second tag</a>" for n in numbers)

    assert propose_links(listing(1, rows=tagged)).detail == ()
