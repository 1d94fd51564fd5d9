from dataclasses import replace

import pytest

from learner.dataset.annotation import Rejection
from learner.dataset.ontology import Ontology, RecordClass, Slot
from learner.dataset.page.document import Page
from learner.dataset.page.locator import locate
from learner.errors import RollerError
from learner.learners.training import learn
from learner.progress import Monitor
from learner.rules.rule_file import decode_rule, encode_rule
from learner.utilities.html.snapshot import Rendering
from tests.learner.learners.paper import examples as ex

NAMES = ["Kettle", "Desk lamp", "Rug", "Oak chair", "Vase", "Wall clock", "Sofa", "Tea pot", "Mirror", "Stool"]
PRODUCTS = [{"name": name, "price": f"${7 * at + 3}"} for at, name in enumerate(NAMES)]


def shop(products, item="<div class=item><h2>{name}</h2><span class=price>{price}</span></div>"):
    return f"<h1>Shop</h1><main>{''.join(item.format(**one) for one in products)}</main><p>Goodbye</p>"


def check(page_of, records):
    """Learns from two thirds of the records, on two pages, and expects the rest from a third."""
    third = len(records) // 3
    parts = records[:third], records[third : 2 * third], records[2 * third :]
    listener = ex.Listener()
    rule = ex.learnt(ex.dataset(*((page_of(part), part) for part in parts[:2])), listener)
    assert ex.extracted(rule, page_of(parts[2])) == ex.as_extracted(parts[2])
    assert listener.warnings == []
    assert listener.fractions == sorted(listener.fractions)
    return rule


def test_records_in_elements():
    assert check(shop, PRODUCTS).records.grouping == "node"


def test_records_that_are_runs_of_siblings():
    assert check(lambda part: shop(part, "<dt>{name}</dt><dd>{price}</dd>"), PRODUCTS).records.grouping == "run"


def test_text_nodes_are_nodes():
    check(lambda part: shop(part, "<p class=item><a>{name}</a><b>Price:</b> {price}</p>"), PRODUCTS)


def test_a_record_that_lacks_a_value_takes_none_from_the_next():
    def page_of(part):
        prices = [f"<span class=price>{one['price']}</span>" if "price" in one else "" for one in part]
        return "".join(f"<div class=item><h2>{o['name']}</h2>{p}</div>" for o, p in zip(part, prices, strict=True))

    check(page_of, [one if at % 3 else {"name": one["name"]} for at, one in enumerate(PRODUCTS)])


def test_nested_records():
    def page_of(part):
        offers = ["".join(f"<li><b>{o['seller']}</b><i>{o['price']}</i></li>" for o in one["offer"]) for one in part]
        return "".join(f"<div><h2>{one['name']}</h2><ul>{o}</ul></div>" for one, o in zip(part, offers, strict=True))

    offers = [
        [{"seller": f"Shop {at}{'abc'[n]}", "price": f"${at}{n}.50"} for n in range(1 + at % 3)] for at in range(9)
    ]
    check(page_of, [{"name": name, "offer": offer} for name, offer in zip(NAMES, offers, strict=False)])


def test_a_heading_serves_the_records_below_it():
    def page_of(part):
        heading = "<h3>{room}</h3>"
        item = "<div class=item><h2>{name}</h2><span>{price}</span></div>"
        return "".join(((heading if at % 2 == 0 else "") + item).format(**one) for at, one in enumerate(part))

    names = [*NAMES, "Bed", "Shelf"]
    check(page_of, [{"room": f"Room {'ABCDEF'[at // 2]}", "name": n, "price": f"${at}9"} for at, n in enumerate(names)])


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        ("<div><h2>{name}</h2><span>Only {price} today</span></div>", "only a part of a node's text"),
        ("<div data-price='{price}'><h2>{name}</h2></div>", "in an attribute"),
    ],
)
def test_a_value_without_a_node_is_named_and_never_extracted(item, cause):
    listener = ex.Listener()
    rule = ex.learnt(ex.dataset((shop(PRODUCTS[:5], item), PRODUCTS[:5])), listener)
    [warning] = listener.warnings
    assert f"price: '$3' is {cause}" in warning
    assert ex.extracted(rule, shop(PRODUCTS[5:], item)) == [{"name": [name]} for name in NAMES[5:]]


def test_a_value_that_is_part_of_the_title_is_taken_from_its_own_node():
    def page(at):
        return f"<title>Buy {NAMES[at]} now</title><div class=build{at}><h1>{NAMES[at]}</h1></div>"

    rule = ex.learnt(ex.dataset(*((page(at), [{"name": NAMES[at]}]) for at in range(3))))
    assert ex.extracted(rule, page(5)) == [{"name": [NAMES[5]]}]


def test_examples_of_which_nothing_can_be_expressed_give_a_rule_that_finds_nothing():
    page = Page(shop(PRODUCTS, "<p>{name} for {price}</p>"))
    rules = decode_rule(encode_rule(learn(ex.dataset((page, PRODUCTS)), "roller-paper", monitor=ex.Listener())))
    assert rules.extract(page).records == []


@pytest.mark.parametrize("labelled", [1, 2])
def test_an_incomplete_page_does_not_make_its_other_records_negative(labelled):
    page = shop(PRODUCTS, "<div class=item><span class=name>{name}</span><span class=price>{price}</span></div>")
    rule = ex.learnt(ex.dataset((page, PRODUCTS[:labelled]), complete=False))
    assert ex.extracted(rule, page) == ex.as_extracted(PRODUCTS)


def test_a_rejected_node_is_not_extracted():
    page = Page("".join(f"<h2 class={'advert' if name == 'Vase' else 'name'}>{name}</h2>" for name in NAMES))
    page = Page(page.html + "<p class=advert>Sale</p><p class=name>Us</p>" * 2)
    labelled = (page, [{"name": name} for name in NAMES[:2]])
    assert {"name": ["Vase"]} in ex.extracted(ex.learnt(ex.dataset(labelled, complete=False)), page)
    rejected = (Rejection(("name",), locate(page, page.tree.css_first("h2.advert"))),)
    rule = ex.learnt(ex.dataset(labelled, complete=False, rejected=rejected))
    assert ex.extracted(rule, page) == [{"name": [name]} for name in NAMES if name != "Vase"]


@pytest.mark.parametrize(("many", "authors"), [(None, ["Ann", "Bo"]), (True, ["Ann", "Bo"]), (False, None)])
def test_the_ontology_decides_whether_a_slot_may_have_a_second_value(many, authors):
    def book(title, *names):
        return f"<h1>{title}</h1><p>{''.join(f'<a class=author>{name}</a>' for name in names)}</p>"

    examples = ex.dataset(*((book(t, a), [{"title": t, "author": a}]) for t, a in (("Emma", "Jo"), ("Kim", "Ruth"))))
    ontology = Ontology(RecordClass("Book", (Slot("title"), Slot("author", many=many))))
    [found] = ex.extracted(ex.learnt(replace(examples, ontology=ontology)), book("Dune", "Ann", "Bo"))
    assert (found["title"], found.get("author")) == (["Dune"], authors)


def test_without_chromium_learning_goes_on_and_says_so(caplog):
    rule = ex.learnt(ex.dataset((shop(PRODUCTS), PRODUCTS)), Monitor())
    assert "without rendering features" in caplog.text
    assert "Chromium was not found" in caplog.text
    assert not rule.needs_browser


def test_a_rule_needs_a_browser_only_if_it_tests_the_rendering():
    def coloured(red):
        page = Page("<p>Sale</p>" * 4)
        rows = tuple(("red" if number == red + 3 else "black",) for number in range(len(page.elements)))
        return replace(page, rendering=Rendering(("color",), rows))

    examples = ex.dataset(*((coloured(red), [{"offer": "Sale"}]) for red in (0, 1, 2, 3)))
    for red, (page, annotation) in enumerate(examples.labelled):
        values = annotation.records[0].values["offer"]
        values[0] = type(values[0])("Sale", locator=locate(page, page.elements[red + 3]))
    rule = ex.learnt(examples)
    assert rule.needs_browser
    with pytest.raises(RollerError, match=r"plain\.html: the rule cannot be run: Chromium was not found"):
        rule.extract(Page("<p>Sale</p>", name="plain.html"))
    assert not ex.learnt(ex.dataset((ex.laid_out(shop(PRODUCTS)), PRODUCTS))).needs_browser


def test_the_same_examples_give_the_same_file():
    first, second = (encode_rule(learn(ex.country_site(), "roller-paper", monitor=ex.Listener())) for _ in range(2))
    assert first == second == encode_rule(decode_rule(first))


def test_values_say_where_they_came_from():
    page = Page(shop(PRODUCTS))
    rules = learn(ex.dataset((page, PRODUCTS)), "roller-paper", monitor=ex.Listener())
    [value] = rules.extract(page).located(page).records[1].values["name"]
    assert (value.locator.xpath, value.confidence) == ("/html/body[1]/main[1]/div[2]/h2[1]", round(11 / 12, 3))
    [name] = [one for one in rules.templates[0].rule.explain() if one.slot == ("name",)]
    assert [(clause.role, clause.conditions) for clause in name.clauses] == [(value.rule, ('node.tag = "h2"',))]


@pytest.mark.parametrize(("option", "choices"), [("base_learner", "jrip"), ("scorer", "kappa")])
def test_an_unknown_variation_lists_the_choices(option, choices):
    with pytest.raises(RollerError, match=f"'best'; choose from .*{choices}"):
        ex.learnt(ex.country_site(), **{option: "best"})


def test_a_package_can_add_a_feature_a_base_learner_and_a_scorer(tmp_path, monkeypatch):
    from learner.features.paper.catalogue import FEATURES
    from learner.learners.paper.base_learners import BASE_LEARNERS
    from learner.learners.paper.scoring import SCORERS

    (tmp_path / "extras_for_roller.py").write_text(
        "from learner.features.paper.protocol import Attributive\n"
        "from learner.rules.paper.decision_list import Condition, DecisionList, Line\n"
        "heading = Attributive(lambda view: [tag == 'h2' for tag in view.outline.tags])\n"
        "def headings(table):\n"
        "    assert 'isHeading' in table.bins.names\n"
        "    return DecisionList((Line(slot=table.slots[1], conditions=(Condition(0, 'isHeading', '=', True),)),))\n"
        "def recall(counts):\n"
        "    return counts.tp / (counts.tp + counts.fn)\n"
    )
    (info := tmp_path / "extras-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: extras\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[roller.features]\nisHeading = extras_for_roller:heading\n"
        "[roller.base_learners]\nheadings = extras_for_roller:headings\n"
        "[roller.scorers]\nrecall = extras_for_roller:recall\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    for registry in (FEATURES, BASE_LEARNERS, SCORERS):
        monkeypatch.setattr(registry, "__dict__", {k: v for k, v in vars(registry).items() if k != "_offered"})
    names = [{"name": name} for name in NAMES]
    rule = ex.learnt(ex.dataset((shop(PRODUCTS[:3]), names[:3])), base_learner="headings", scorer="recall")
    assert ex.extracted(rule, shop(PRODUCTS)) == ex.as_extracted(names)
