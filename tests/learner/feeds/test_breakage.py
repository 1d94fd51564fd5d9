import json
import re

import pytest

from benchmarks import breakage, shop
from learner import Annotation, Dataset, Example, Extraction, Ontology, Page, Record, Value, load_rule, save_rule
from learner.commands.dispatch import COMMANDS, run
from learner.dataset.examples.loading import load_examples
from learner.dataset.record_diff import changes
from learner.feeds.checking import check
from learner.feeds.repairing import Known, repair
from learner.rules.findings import Findings
from tests.changing_shop import redesigned
from tests.small_shop import Listener, shop_rule


def record(**slots):
    return Record({slot: [Value(text) for text in texts] for slot, texts in slots.items()})


def details(change=lambda html: html, numbers=range(1, 13)):
    return [Page(change(shop.detail_page(n)), f"http://shop.example/item/{n}", f"{n}.html") for n in numbers]


def relabelled(html):
    html = html.replace("<dt>Code</dt><dd>", "<dt>Item no.</dt><dd class=no>")
    return re.sub(r"(<dl class='facts'>)(.*?</dd>)(.*?</dd>)", r"\1\3\2", html)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    save_rule(shop_rule(folder), folder / "rule.json")
    return folder


@pytest.fixture(scope="module")
def rules(folder):
    return load_rule(folder / "rule.json")


def test_the_trial_on_the_invented_shop():
    examples = [Example(page, Annotation((record(**shop.product(n)),))) for n, page in enumerate(details(), 1)]
    site = Dataset(tuple(examples), Ontology.describing(examples[0].annotation.records))
    breakage.try_site("shop", site, [Page(shop.list_page(1, 2))], 0, results := breakage.Results())
    assert results.alarms.pop("unchanged") == [False]
    assert len(results.alarms["field deleted"]) >= 3 and all(map(all, results.alarms.values()))
    assert results.f1["rebuilt"][0] < results.f1["repaired"][0] == 1


@pytest.mark.parametrize(("having", "kinds"), [(1, ["missing"]), (2, ["missing"]), (5, [])])
def test_a_slot_of_three_examples_may_be_optional_but_not_nearly_gone(rules, having, kinds):
    without = details(lambda html: re.sub(r"<dt>Maker.*?</dd>", "", html), range(having, 10))
    pages = [*details(numbers=range(having)), *without]
    assert [alarm.kind for alarm in check(rules, map(rules.extract, pages)).alarms] == kinds


@pytest.mark.parametrize(
    ("pattern", "replacement", "slot", "kind"),
    [
        (r"<dt>Maker.*?</dd>", "", "maker", "missing"),
        (r"<b>\$([\d.]+)", r"<b>only \1 left", "price", "shape"),
        (r"SKU-\d+", "SKU-0000000", "code", "constant"),
        (r"<b>(.*?)</b>", r"\1", "price", "spare"),
    ],
)
def test_an_alarm_names_the_slot_and_pages(rules, pattern, replacement, slot, kind):
    pages = details(lambda html: re.sub(pattern, replacement, html))
    (alarm,) = check(rules, map(rules.extract, pages)).alarms
    assert (alarm.slot, alarm.kind, alarm.pages) == ((slot,), kind, ("1.html", "2.html", "3.html"))
    assert alarm.message.startswith(f"{slot} on detail pages: ")


@pytest.mark.parametrize("confidence", ["-0.05", "0"])
def test_a_slot_that_was_never_sure_is_no_alarm(folder, tmp_path, confidence):
    unsure = re.sub(r'("confidence": ?)[\d.]+', rf"\g<1>{confidence}", (folder / "rule.json").read_text())
    (tmp_path / "rule.json").write_text(unsure)
    rules = load_rule(tmp_path / "rule.json")
    assert check(rules, map(rules.extract, details())).alarms == ()


def test_samples_are_pages_that_show_the_fault(rules):
    pages = details(numbers=range(5)) + details(lambda html: html.replace("Maker", "Sold by"), range(5, 40))
    (alarm,) = check(rules, map(rules.extract, pages)).alarms
    assert alarm.pages == ("5.html", "6.html", "7.html")


def test_a_few_odd_pages_are_no_alarm_but_no_pages_are(rules):
    pages = [*details(), *details(lambda html: html.replace("Maker", "Sold by"), [20]), Page("<p>Are you a robot?")]
    assert not check(rules, map(rules.extract, pages)).broken
    assert check(rules, []).broken and check(rules, [Extraction("p", error="gone")]).broken
    strays = [rules.extract(page) for page in details() + [Page("<p>About us")] * 20]
    assert check(rules, strays).broken and not check(rules, strays, strays=True).broken


def test_check_then_repair_then_check(folder, tmp_path, capsys):
    for page in details(relabelled):
        (tmp_path / page.name).write_text(page.html)
    old, new, examples = str(folder / "rule.json"), str(tmp_path / "new.json"), str(folder / "examples.jsonl")
    before = (folder / "rule.json").read_bytes()
    assert run(COMMANDS, ["check", old, str(tmp_path)]) == 3
    assert re.search(r"^code on detail pages: .*\n  see .*1\.html", capsys.readouterr().out)
    assert run(COMMANDS, ["repair", old, examples, str(tmp_path), "-o", old]) == 1
    assert run(COMMANDS, ["repair", old, examples, str(tmp_path), "-o", new, "--json"]) == 0
    changed = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [change["after"] for change in changed] == [shop.product(number) for number in range(1, 13)]
    assert run(COMMANDS, ["check", new, str(tmp_path)]) == 0
    assert (folder / "rule.json").read_bytes() == before
    assert [template.links for template in load_rule(new).templates if template.name == "list"] == [
        load_rule(old).templates[0].links
    ]


def dearer(html):
    return re.sub(r"\$(\d+)", lambda price: f"${int(price[1]) + 1000}", html)


def known_products(numbers=(1, 2, 3)):
    return [Known("?", None, Annotation((record(**shop.product(n)),))) for n in numbers]


def test_repair_finds_a_slot_whose_values_have_all_changed_and_says_so(rules):
    result = repair(rules, known_products(), details(lambda html: dearer(redesigned(html))), listener := Listener())
    (found,) = result.rules.extract(details(redesigned, [50])[0]).records
    assert found.plain() == shop.product(50)
    assert ([one.name for one in result.guessed], result.lost) == (["price"], [])
    assert any(warning.startswith("price: its known values are gone") for warning in listener.warnings)


@pytest.mark.parametrize(("slot", "pattern"), [("price", r"<b>.*?</b>"), ("maker", r"<dt>Maker.*?</dd>")])
def test_repair_names_a_slot_that_has_left_the_site(rules, slot, pattern):
    result = repair(rules, known_products(), details(lambda html: re.sub(pattern, "", html)), listener := Listener())
    (found,) = result.rules.extract(details(numbers=[50])[0]).records
    assert found.plain() == {name: values for name, values in shop.product(50).items() if name != slot}
    assert result.lost == [(slot,)] and f"{slot}: none of its known values" in " ".join(listener.warnings)


def test_repair_does_without_any_known_record(rules):
    result = repair(rules, known_products(), details(redesigned, range(100, 108)), Listener())
    assert [one.plain() for one in result.rules.extract(details(redesigned, [50])[0]).records] == [shop.product(50)]


def test_repair_refuses_pages_that_have_no_such_records(folder, tmp_path, capsys):
    for name in ("Access denied", "Are you a robot?", "Back soon"):
        (tmp_path / f"{name[:4]}.html").write_text(f"<title>{name}</title><h1>{name}</h1><p>Reference {len(name)}")
    words = [str(folder / "rule.json"), str(folder / "examples.jsonl"), str(tmp_path), "-o", str(tmp_path / "new.json")]
    assert run(COMMANDS, ["repair", *words]) == 1
    assert "none of the known records" in capsys.readouterr().err and not (tmp_path / "new.json").exists()


@pytest.mark.parametrize("onward", ["Onward", "Next"])
def test_repair_finds_the_links_when_the_addresses_have_moved(folder, rules, onward):
    def moved(path, html):
        html = re.sub(r"/(item|old)/", "/goods/", dearer(redesigned(html))).replace("/list/", "/shelf/")
        new = path.replace("/item/", "/goods/").replace("/list/", "/shelf/")
        return Page(html.replace("Onward", onward), f"http://shop.example{new}", f"http://shop.example{path}")

    lists = [moved(f"/list/{n}", shop.list_page(n, 3)) for n in (1, 2)]
    pages = [lists[0], *(moved(f"/item/{n}", shop.detail_page(n)) for n in range(1, 6))]
    known = [Known(page.name, page.url, labels) for page, labels in load_examples(folder / "examples.jsonl").labelled]
    new = repair(rules, known, pages, listener := Listener()).rules
    found = Findings(new, lists[1])
    assert found.template.links.next_page(lists[1]) == "http://shop.example/shelf/3"
    assert list(found.details) == [f"http://shop.example/goods/{n}" for n in shop.numbers_on(2)]
    assert [one.plain()["price"] for one in found.records] == [
        [dearer(shop.product(n)["price"][0])] for n in shop.numbers_on(2)
    ]
    assert [warning.partition(":")[0] for warning in listener.warnings] == ["price"]


def test_changes_pair_records_that_share_a_value():
    before = [record(name=["A"], price=["1"]), record(name=["B"]), record(name=["C"])]
    after = [record(name=["C"]), record(name=["D"]), record(name=["A"], price=["2"])]
    assert [(one.before, one.after) for one in changes("p", before, after)] == [
        (before[0].plain(), after[2].plain()),
        ({"name": ["B"]}, None),
        (None, {"name": ["D"]}),
    ]
