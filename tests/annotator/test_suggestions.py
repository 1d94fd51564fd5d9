import msgspec
import pytest

from annotator.labelling.edits import Accept, AddLabel, Reject, SetAbsent, SetLink, SetScroll, SetTotal, ShareLabel
from annotator.labelling.places import Place
from annotator.labelling.suggested import FoundValue, suggestions
from annotator.schema import Schema
from annotator.services.ontology.slots import add_slots
from annotator.services.pages.store import document_of, store_page
from annotator.services.rules.datasets import dataset_of
from annotator.services.rules.learning import start_learning
from annotator.services.studio import annotations, drafts, next_page
from annotator.services.studio.suggestions import (
    adopt_columns,
    find_values,
    monitor_until_edited,
    proposed_columns,
    proposed_links,
)
from learner.errors import RollerError
from learner.learners.training import learn
from learner.rules.rule_file import decode_rule
from learner.utilities.html.snapshot import Snapshot


def shelf(*names, price="<b class=price>${}</b>"):
    items = (f"<li><h2><a href=/{name}>{name}</a></h2>{price.format(len(name))}</li>" for name in names)
    return f"<h1>Shop</h1><ul class=shelf>{''.join(items)}</ul><a href=/2>Next</a><button>Load more</button>"


def watch(page):
    return monitor_until_edited(annotations.annotation_of(page.page))


def found(page):
    return find_values(page.page, Schema(page.project), watch(page)).values


def suggested(page, values=None):
    offered = suggestions(values or found(page), page.labels, Schema(page.project), document_of(page.page))
    return [one.label.locator.quote for one in offered]


def accept(page, values, numbers=None):
    change = Accept(frozenset(range(len(values)) if numbers is None else numbers), as_shown=numbers is None)
    annotations.edit(page.page, annotations.annotation_of(page.page).revision, [change], found=values)


def node(page, selector, at=0):
    document = document_of(page.page)
    return document.number(document.tree.css(selector)[at])


def slot(page, name):
    return add_slots(page.project, name)[0].pk


@pytest.fixture
def first(labeller):
    page = labeller(shelf("Pot", "Whisk", "Kettle"))
    page.click("name", "Pot")
    page.click("price", "$3")
    page.click("name", "Whisk")
    return page


def test_the_rest_is_suggested_but_is_no_truth_until_accepted(first, labeller):
    other = labeller(shelf("Lamp", "Bookend"), "other.html")
    assert suggested(first) == ["$5", "Kettle", "$6"]
    assert suggested(other) == ["Lamp", "$4", "Bookend", "$7"]
    assert [len(one.records) for _, one in dataset_of(first.project.first_site).labelled] == [2]
    accept(first, found(first))
    assert first.records == [{"name": [name], "price": [f"${len(name)}"]} for name in ("Pot", "Whisk", "Kettle")]
    assert not first.labels.arranged
    assert not first.annotation.complete
    assert suggested(first) == []


def test_suggestions_accepted_one_by_one_from_one_showing_meet_in_their_records(first):
    values = found(first)
    for number in (5, 3, 4, 4):
        accept(first, values, [number])
    assert first.records[1:] == [{"name": ["Whisk"], "price": ["$5"]}, {"name": ["Kettle"], "price": ["$6"]}]


def test_the_rules_records_are_taken_only_with_the_whole_page(first):
    lumped = tuple(msgspec.structs.replace(one, records=(1,)) for one in found(first))
    accept(first, lumped, [4])
    assert (first.records[2], first.labels.arranged) == ({"name": ["Kettle"]}, False)
    accept(first, lumped)
    assert (first.records[0], first.labels.arranged) == ({"name": ["Pot"], "price": ["$3", "$5", "$6"]}, True)


def test_a_heading_that_records_share_is_accepted_into_each(labeller):
    page = labeller("<h1>Tools</h1><p>Saw</p><p>Axe</p>")
    page.click("kind", "Tools")
    page.click("name", "Saw")
    places = [("kind", "h1", 0, 1), ("name", "p", 0, 1), ("kind", "h1", 0, 2), ("name", "p", 1, 2)]
    accept(
        page,
        tuple(
            FoundValue(slot(page, name), node(page, tag, at), None, None, (row,), 1) for name, tag, at, row in places
        ),
    )
    assert page.records == [{"kind": ["Tools"], "name": ["Saw"]}, {"kind": ["Tools"], "name": ["Axe"]}]


def test_nested_suggestions_are_accepted_as_they_were_labelled_by_hand(demo):
    schema, page = Schema(demo), demo.pages.get(url__endswith="morning-ferry")
    truth = annotations.labels_of(annotations.annotation_of(page)).annotation(schema).records
    annotations.edit(page, 1, annotations.HistoryMove(-1))
    values = find_values(page, schema, drafts.DraftMonitor(bool)).values
    annotations.edit(page, 2, [Accept(frozenset({len(values) - 1}))], found=values)
    stored = annotations.edit(page, 3, [Accept(frozenset(range(len(values))))], found=values)
    assert [one.plain() for one in annotations.labels_of(stored).annotation(schema).records] == [truth[0].plain()]
    assert len(truth[0].nested["review"]) > 1


def test_a_label_on_the_element_around_a_suggestion_settles_it(first):
    values = found(first)
    first.edit([AddLabel(slot(first, "name"), Place(node(first, "h2", 2)))])
    assert suggested(first, values) == ["$5", "$6"]
    first.edit([AddLabel(slot(first, "name"), Place(node(first, "a", 2)))])
    assert first.records[2] == {"name": ["Kettle"]}


def test_a_part_of_a_text_and_a_child_with_the_same_words_are_two_values(labeller):
    page = labeller("<p>red, <i>red</i></p>")
    page.edit(
        [AddLabel(slot(page, "colour"), place) for place in (Place(node(page, "p"), "red"), Place(node(page, "i")))]
    )
    assert len(page.labels.labels) == 2
    page.edit([AddLabel(slot(page, "colour"), Place(node(page, "p"), "red", before=4))])
    assert [one.locator.span for one in page.labels.labels] == [(0, 3), (5, 8)]


def test_a_rejection_teaches_other_pages_and_a_label_takes_it_back(labeller):
    advert = "<li class=advert><h2><a href=/ad>Win</a></h2><b class=price>$0</b></li></ul>"
    page, other = (
        labeller(shelf(*names).replace("</ul>", advert), names[0]) for names in (("Pot", "Whisk"), ("Lamp", "Bookend"))
    )
    for name, text in (("name", "Pot"), ("price", "$3"), ("name", "Whisk")):
        page.click(name, text)
    assert "Win" in suggested(other)
    page.edit(
        [
            Reject(slot(page, "name"), Place(node(page, ".advert a"))),
            Reject(slot(page, "price"), Place(node(page, ".advert b"))),
        ]
    )
    assert suggested(other) == ["Lamp", "$4", "Bookend", "$7"]
    page.click("name", "Win")
    assert [one.slot for one in page.annotation.rejected] == [("price",)]


def test_an_absent_slot_loses_its_labels_and_suggestions(first):
    values = found(first)
    first.edit([SetAbsent(slot(first, "price"), True)])
    assert first.annotation.absent == (("price",),)
    assert first.records == [{"name": ["Pot"]}, {"name": ["Whisk"]}]
    assert suggested(first, values) == ["Kettle"]


def test_relearning_is_dropped_once_the_labels_have_changed(first):
    stale = watch(first)
    first.click("price", "$5")
    with pytest.raises(drafts.Dropped):
        find_values(first.page, Schema(first.project), stale)
    assert suggested(first) == ["Kettle", "$6"]


def test_a_draft_learns_from_a_few_pages_of_the_open_pages_template(first, labeller):
    for number in range(10):
        labeller(f"<dl class=film><dt>Film {number}</dt></dl>", f"film{number}").click("name", f"Film {number}")
        labeller(shelf(f"Cup {number}"), f"cup{number}").click("name", f"Cup {number}")
        labeller(shelf(f"Mug {number}"), f"mug{number}")
    page = first.project.pages.get(name="cup9")
    training = drafts.training_pages_for(page, Schema(first.project))
    assert [one.name for one in training.labelled] == ["cup9", "page.html", "cup0", "cup1", "cup2", "cup3"]
    assert [one.name for one in training.unlabelled] == [f"mug{number}" for number in range(5)]


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        (shelf("Rake", "Hose", price=""), "Nothing found for price"),
        ("<table class=spec><tr><th>Weight<td>2 kg</table>", "No page with this layout is labelled yet"),
    ],
)
def test_the_page_that_would_teach_most_is_proposed(first, labeller, html, reason):
    labeller(shelf("Lamp", "Bookend"), "plain")
    odd = labeller(html, "odd")
    advice = next_page.most_instructive(first.page, Schema(first.project))
    assert (advice.page, advice.reason) == (odd.page, reason)


def test_a_page_on_which_rules_disagree_is_proposed(first, labeller):
    advert = "<li class=advert><h2><a href=/ad>Win</a></h2><b class=price>$0</b></li></ul>"
    labeller(shelf("Lamp", "Bookend"), "plain")
    taught, odd = (labeller(shelf(name, "Jug").replace("</ul>", advert), name) for name in ("Cup", "Mug"))
    for name, text in (("name", "Cup"), ("price", "$3"), ("name", "Jug")):
        taught.click(name, text)
    taught.edit([AddLabel(slot(taught, "price"), Place(node(taught, "b", 1)))])
    taught.complete()
    advice = next_page.most_instructive(first.page, Schema(first.project))
    assert (advice.page, advice.reason) == (odd.page, "Rules disagree on name and price")


def test_a_page_is_proposed_on_which_the_two_places_of_a_value_differ(labeller):
    pages = [
        labeller(f"<h1>{name}{remark}</h1><table><caption>{name}</caption><tr><td>Sturdy</table>", name)
        for name, remark in (("Pot", ""), ("Jug", ""), ("Iron", " (tool)"))
    ]
    pages[0].edit([AddLabel(add_slots(pages[0].project, "name")[0].pk, Place(node(pages[0], "h1", 0)))])
    pages[0].complete()
    advice = next_page.most_instructive(pages[0].page, Schema(pages[0].project))
    assert (advice.page, advice.reason) == (pages[2].page, "Two places may differ on name")


def test_the_demo_has_lists_and_single_records(demo):
    assert [(one.name, len(one.pages)) for one in next_page.groups_of(demo.pages.first(), Schema(demo))] == [
        ("Lists", 4),
        ("Single records", 8),
    ]


def test_proposed_columns_become_slots_and_labels_or_nothing_does(labeller):
    page = labeller(shelf("Pot", "Whisk", "Kettle"))
    columns = {next(iter(one.cells[0])).quote: number for number, one in enumerate(proposed_columns(page.page))}
    for revision, name in ((0, " "), (0, "a, b"), (7, "cost")):
        with pytest.raises(RollerError):
            adopt_columns(page.page, revision, {columns["Pot"]: "name", columns["$3"]: name})
    assert not page.project.slots.exists()
    adopt_columns(page.page, 0, {columns["Pot"]: "name", columns["$3"]: "offer.cost"})
    assert page.records[2] == {"name": ["Kettle"], "offer": [{"cost": ["$6"]}]}
    assert page.project.slots.get(name="cost").datatype == "price"


def test_proposed_reviews_become_nested_records(labeller):
    def product(name, *people):
        reviews = (f"<div class=review><i class=author>{who}</i><p>{name} suits {who}</p></div>" for who in people)
        facts = f"<dl><dt>Code<dd>{name[0]}-1<dt>Maker<dd>{people[0]} and Sons<dt>Town<dd>{people[1]}wick</dl>"
        return f"<title>{name}</title><h1>{name}</h1>{facts}<div>{''.join(reviews)}</div>"

    page = labeller(product("Pot", "Ann", "Bo"))
    for number, html in enumerate([product("Whisk", "Cy", "Di", "Ed"), product("Jar", "Flo", "Gus")]):
        store_page(page.page.site, f"other{number}.html", Snapshot(html))
    names = {number: one.guess.name for number, one in enumerate(proposed_columns(page.page))}
    adopt_columns(page.page, 0, names)
    assert page.records[0]["review"] == [{"author": [who], "text": [f"Pot suits {who}"]} for who in ("Ann", "Bo")]


def test_a_new_slot_whose_name_says_enough_is_guessed_into_the_records(labeller):
    rows = "".join(f"<tr><td>{name}<td>{town}" for name, town in (("Ka", "Ely"), ("Lala", "Rye"), ("Mumu", "Diss")))
    page = labeller(f"<table><tr><th>Firm<th>Town{rows}</table>")
    page.click("name", "Ka")
    page.click("name", "Lala")
    add_slots(page.project, "town, colour")
    assert suggested(page) == ["Mumu", "Ely", "Rye", "Diss"]
    assert page.records == [{"name": ["Ka"]}, {"name": ["Lala"]}]
    accept(page, found(page))
    assert page.records[2] == {"name": ["Mumu"], "town": ["Diss"]}


def test_a_new_site_is_guessed_from_another_and_its_rule_has_no_score(first, work):
    accept(first, found(first))
    site = first.project.sites.create(name="Other")
    rows = "".join(f"<tr><td>${len(name)}<td><a href=/{name}>{name}</a>" for name in ("Pot", "Ladle", "Kettle", "Jar"))
    page = store_page(site, "other.html", Snapshot(f"<table>{rows}</table>"))
    offer = find_values(page, Schema(first.project), drafts.DraftMonitor(bool))
    assert (len(offer.values), len(offer.reasons)) == (8, 2)
    start_learning(site)
    assert work().state == "done"
    site.refresh_from_db()
    assert (site.live_rule.guessed, bool(site.live_rule.scores)) == (True, False)
    records = decode_rule(site.live_rule.body, "rule").extract(document_of(page)).records
    assert records[1].plain() == {"name": ["Ladle"], "price": ["$5"]}


@pytest.mark.parametrize(("rows", "scrolls"), [(4, False), (2001, True)])
def test_scrolling_is_proposed_for_a_grid_that_announces_more_rows(labeller, rows, scrolls):
    cells = "".join(f"<tr><td>{name}<td>${len(name)}" for name in ("Pot", "Whisk", "Kettle"))
    page = labeller(f"<table aria-rowcount={rows}><tr><th>Name<th>Price{cells}</table>")
    assert proposed_links(page.page, Schema(page.project), watch(page)).scroll is scrolls


def test_taught_links_reach_the_rule(first):
    clicks = {"next": node(first, "body > a"), "detail": node(first, "h2"), "more": node(first, "button")}
    first.edit([*(SetLink(kind, (at,)) for kind, at in clicks.items()), SetScroll(True)])
    rule, document = learn(dataset_of(first.project.first_site)), document_of(first.page)
    links = rule.templates[0].links
    assert links.next_page(document) == "/2"
    assert links.detail_pages(document, rule.extract(document).records) == ["/Pot", "/Whisk", "/Kettle"]
    assert (links.more.labels, links.scroll) == (("load more",), True)
    with pytest.raises(RollerError, match="not a link"):
        first.edit([SetLink("lists", (node(first, "h1"),))])
    with pytest.raises(RollerError, match="no number"):
        first.edit([SetTotal(Place(node(first, "h1")))])


@pytest.mark.parametrize("values", [[[0, 1, None, None, [1], 1]], [["x"]], "node", "span", "depth"])
def test_suggestions_that_do_not_fit_the_page_label_nothing(first, signed_in, values):
    price, at = slot(first, "price"), node(first, "b", 2)
    made = {
        "node": FoundValue(price, 999, None, None, (1,), 1),
        "span": FoundValue(price, at, None, (50, 60), (1,), 1),
        "depth": FoundValue(price, at, None, None, (), 1),
    }
    values = msgspec.to_builtins([made[values]]) if isinstance(values, str) else values
    edit = {"id": "1", "revision": 3, "changes": [{"type": "Accept", "found": [0]}], "found": values}
    answer = signed_in.post(f"/projects/{first.project.pk}/label/{first.page.pk}/save", edit, "application/json")
    assert len(answer.json()["labels"]) == 3


def test_a_heading_is_one_label_and_one_suggestion_for_all_the_records(labeller):
    page = labeller(shelf("Ka", "Lala", "Mumumu").replace("Shop", "Fiction"))
    for name, text in ("shelf", "Fiction"), ("name", "Ka"), ("price", "$2"), ("name", "Lala"), ("price", "$4"):
        page.click(name, text)
    assert suggested(page) == ["Mumumu", "$6"]
    accept(page, found(page))
    assert [record["shelf"] for record in page.records] == [["Fiction"]] * 3
    other = labeller(shelf("Nu", "Oxo").replace("Shop", "History"), "other.html")
    assert suggested(other) == ["History", "Nu", "$2", "Oxo", "$3"]
    accept(other, found(other))
    assert [record["shelf"] for record in other.records] == [["History"]] * 2
    other.edit([ShareLabel(other.label("History").id, False)])
    assert [record.get("shelf") for record in other.records] == [["History"], None]
    other.edit([ShareLabel(other.label("History").id, True)])
    assert [record["shelf"] for record in other.records] == [["History"]] * 2
