"""Each technique on invented sites: page(number) gives the HTML and its true records."""

from random import Random

import pytest

import learner
from learner import Annotation, Dataset, Example, Monitor, Ontology, Options, Page, Record, RollerError, Value
from learner.dataset.annotation import Rejection
from learner.dataset.page.locator import locate
from learner.dataset.record import walk
from learner.learners.transducers.skeleton import create_skeleton
from learner.rules.rule_file import decode_rule, encode_rule

TECHNIQUES = ["nlr", "softmealy", "fivatech", "iepad"]
every_technique = pytest.mark.parametrize("technique", TECHNIQUES)


def word(random):
    return "".join(random.choices("abcdefghilmnoprstu", k=random.randint(5, 9))).title()


def optional_and_repeated(random):
    records, html = [], ""
    for number in range(random.randint(4, 6)):
        name, note, tags = word(random), word(random), [word(random) for _ in range(1 + number % 3)]
        records.append({"name": [name], "tag": tags} | ({"note": [note]} if number % 2 else {}))
        html += f"<li><h3>{name}</h3>{f'<em>{note}</em>' * (number % 2)}<p>{''.join(f'<u>{t}</u>' for t in tags)}</li>"
    return f"<ul>{html}</ul>", records


def parts_of_a_text(random):
    rows = [(f"{word(random)} {word(random)}", word(random), str(random.randint(1900, 2000))) for _ in range(4)]
    html = "".join(f"<p>{name} (of {town}), since {year}</p>" for name, town, year in rows)
    return f"<div>{html}</div>", [{"name": [name], "town": [town], "year": [year]} for name, town, year in rows]


def nested(random):
    records, html = [], ""
    for number in range(3):
        offers = [{"seller": [word(random)], "price": [f"${random.randint(100, 999)}"]} for _ in range(1 + number)]
        records.append({"name": [word(random)], "offer": offers})
        rows = "".join(f"<dt>{offer['seller'][0]}<dd>{offer['price'][0]}" for offer in offers)
        html += f"<section><h2>{records[-1]['name'][0]}</h2><dl>{rows}</dl></section>"
    return html, records


def shared_heading(random):
    records, html = [], ""
    for _ in range(2):
        heading, names = word(random), [word(random) for _ in range(3)]
        records += [{"group": [heading], "name": [name]} for name in names]
        html += f"<h2>{heading}</h2><ul>{''.join(f'<li>{name}' for name in names)}</ul>"
    return html, records


def links(random):
    names = [word(random) for _ in range(4)]
    html = "".join(f"<p><a class=item href='/{name[::-1]}'>{name}</a></p>" for name in names)
    return html, [{"name": [name], "link": [f"https://shop.example/{name[::-1]}"]} for name in names]


def lookalikes_before_and_after(random):
    def items(count):
        names = [word(random) for _ in range(count)]
        return names, "".join(f"<li><b>{name}</b></li>" for name in names)

    names, html = items(random.randint(3, 5))
    html = f"<ol>{items(3)[1]}</ol><h2>Results</h2><ol>{html}</ol><h2>See also</h2><ol>{items(3)[1]}</ol>"
    return html, [{"name": [name]} for name in names]


def varying_filler(random):
    """What tells the value apart lies beyond a text that varies, so no literal delimiter exists."""
    name = word(random)
    rows = [f"<tr><th>{label}<td>{word(random)}<td>{word(random)}" for label in ("Maker", "Seller")]
    rows.insert(random.randint(0, 2), f"<tr><th>Model<td>{word(random)}<td>{name}")
    return f"<table>{''.join(rows)}</table>", [{"name": [name]}]


def value_in_several_places(random):
    name, price = word(random), f"${random.randint(100, 999)}"
    places = [f"<p class=crumb>{name}</p>" * random.randint(0, 1), f"<img alt={name}>" * random.randint(0, 1)]
    return f"{''.join(places)}<div><h1>{name}</h1><b>{price}</b></div>", [{"name": [name], "price": [price]}]


def record(plain):
    texts = {slot: list(map(Value, values)) for slot, values in plain.items() if isinstance(values[0], str)}
    return Record(texts, {slot: list(map(record, values)) for slot, values in plain.items() if slot not in texts})


def page_of(site, number):
    html, records = site(Random(number))
    frame = f"<title>Shop</title><nav><a href=/>Home</a></nav><main>{html}</main><footer>Bye</footer>"
    return Page(frame, "https://shop.example/list", f"{number}.html"), records


def dataset_of(site, pages=4, first=None):
    examples = []
    for number in range(pages):
        page, records = page_of(site, number)
        examples.append(Example(page, Annotation(tuple(map(record, records[:first])), complete=first is None)))
    return Dataset(tuple(examples), Ontology.describing(r for one in examples for r in one.annotation.records))


def plain(rule, page):
    return [one.plain() for one in rule.extract(page).records]


@every_technique
@pytest.mark.parametrize(
    "site",
    [
        optional_and_repeated,
        parts_of_a_text,
        nested,
        shared_heading,
        links,
        lookalikes_before_and_after,
        value_in_several_places,
    ],
)
def test_a_saved_rule_extracts_unseen_pages(technique, site):
    rule = decode_rule(encode_rule(learner.learn(dataset_of(site), technique)))
    for number in range(10, 14):
        page, records = page_of(site, number)
        assert plain(rule, page) == records


@every_technique
def test_only_literal_delimiters_fail_on_a_varying_context(technique):
    rule = learner.learn(dataset_of(varying_filler, 6), technique)
    for page, records in (page_of(varying_filler, number) for number in range(10, 14)):
        assert plain(rule, page) == ([] if technique == "nlr" else records)


@every_technique
def test_two_labelled_records_find_the_rest(technique):
    page, records = page_of(parts_of_a_text, 10)
    assert plain(learner.learn(dataset_of(parts_of_a_text, 2, first=2), technique), page) == records


@every_technique
def test_a_context_that_repeats_itself_is_learnt_from_an_incomplete_page(technique):
    def wrapped(random):
        names = [word(random) for _ in range(4)]
        return "".join(f"<li>{'<span>' * 9}{name}{'</span>' * 9}" for name in names), [{"name": [n]} for n in names]

    page, records = page_of(wrapped, 10)
    assert plain(learner.learn(dataset_of(wrapped, 2, first=2), technique), page) == records


@every_technique
def test_a_missing_value_costs_only_itself(technique):
    page, records = page_of(nested, 10)
    seller = records[1]["offer"][0].pop("seller")[0]
    changed = Page(page.html.replace(f"<dt>{seller}", "<dt>"))
    assert plain(learner.learn(dataset_of(nested), technique), changed) == records


@every_technique
def test_a_rejected_place_is_not_extracted(technique):
    def section(kind, names):
        wrappers = "".join(f"<div class=level{depth}>" for depth in range(8))
        return "".join(f"<div class={kind}>{wrappers}<span>{name}</span>{'</div>' * 9}" for name in names)

    page = Page(section("hit", ["Ann", "Bo", "Cy"]) + section("advert", ["Buy"]))
    labels = (record({"name": ["Ann"]}), record({"name": ["Bo"]}))
    rejected = (Rejection(("name",), locate(page, page.tree.css("span")[-1])),)
    for refusals, names in (((), "Ann Bo Cy Buy"), (rejected, "Ann Bo Cy")):
        dataset = Dataset((Example(page, Annotation(labels, False, refusals)),), Ontology.describing(labels))
        assert plain(learner.learn(dataset, technique), page) == [{"name": [name]} for name in names.split()]


@every_technique
def test_values_say_where_they_came_from(technique):
    rule, (page, _) = learner.learn(dataset_of(parts_of_a_text), technique), page_of(parts_of_a_text, 10)
    roles = {one.slot: {clause.role for clause in one.clauses} for one in rule.templates[0].rule.explain()}
    values = list(walk(rule.extract(page).located(page).records))
    assert len(values) == 12
    for slot, value in values:
        assert value.locator.quote == value.text and value.locator.element(page)
        assert 0.5 < value.confidence < 1 and value.rule in roles[slot]


@every_technique
def test_learning_is_repeatable_and_can_be_cancelled(technique):
    assert len({encode_rule(learner.learn(dataset_of(nested), technique)) for _ in range(2)}) == 1

    class Cancelling(Monitor):
        def progress(self, fraction, message):
            if message == "Learning the transitions":
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        learner.learn(dataset_of(nested), technique, monitor=Cancelling())


@every_technique
@pytest.mark.parametrize("options", [Options(base_learner="jrip"), Options(scorer="kappa")])
def test_the_other_paper_s_options_are_refused(technique, options):
    with pytest.raises(RollerError, match="no base learner or scorer"):
        learner.learn(dataset_of(links), technique, options)


@pytest.mark.parametrize(
    ("site", "expected"),
    [
        (optional_and_repeated, "^>name0 name>note1 name>tag1 note>tag1 tag>tag1 tag>name0 tag>$0"),
        (nested, "^>name0 name>seller1 seller>price2 price>seller1 price>name0 price>$0"),
    ],
)
def test_the_skeleton_has_optional_repeated_and_nested_slots(site, expected):
    skeleton = create_skeleton(dataset_of(site))
    names = dict(enumerate(state.slot[-1] for state in skeleton.states))
    found = {f"{names.get(t.source, '^')}>{names.get(t.target, '$')}{t.keeps}" for t in skeleton.transitions}
    assert found == set(expected.split())
