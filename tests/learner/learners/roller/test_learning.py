import re
from dataclasses import replace

import pytest
from msgspec.structs import replace as changed

from learner import Annotation, Example, Monitor, Ontology, Options, Page, Record, RecordClass, RollerError, Slot, learn
from learner.dataset.annotation import Rejection
from learner.dataset.page.locator import locate
from learner.dataset.record import Value, walk
from learner.rules.slots.slot_rule import UNLIKE
from tests.labelled_pages import GOODS, Warnings, dataset, detail_page, example, framed, list_page, plain


def rebuilt(page):
    html = re.sub(r'class="(\w+)"', lambda match: f'class="x{match[1][::-1]}"', page.html)
    return replace(page, html=html.replace("<nav>", "<div><h2>Welcome</h2><span>$1.00</span></div><div><nav>"))


def at(page, selector, index=0):
    return locate(page, page.tree.css(selector)[index])


@pytest.mark.parametrize("labelled", [[0], [1], [5], [0, 1], [1, 2], [0, 4]])
def test_a_record_or_two_of_one_page_are_enough(labelled):
    page, records = list_page(0, 6)
    rule = learn(dataset(example(page, [records[at] for at in labelled], complete=False)))
    assert plain(rule, page) == records
    assert plain(rule, list_page(6, 4)[0]) == list_page(6, 4)[1]


def test_a_record_labelled_in_part_is_no_evidence_against_its_other_values():
    page, records = list_page(0, 5)
    rule = learn(dataset(example(page, [records[0], {"name": records[1]["name"]}], complete=False)))
    assert plain(rule, page) == records


@pytest.mark.parametrize(("whole", "codes"), [((), ["A7", "B7"]), ((("code",),), ["A7"])])
def test_a_slot_that_is_whole_on_an_unfinished_page_takes_no_further_values(whole, codes):
    def page(n):
        return Page(f"<h1>Thing {n}</h1><ul><li>A{n}<li>B{n}</ul>", f"{n}.html")

    examples = [example(page(n), [{"name": [f"Thing {n}"], "code": [f"A{n}"]}], complete=False) for n in (1, 2)]
    rule = learn(dataset(*(replace(one, annotation=changed(one.annotation, whole=whole)) for one in examples)))
    assert plain(rule, page(7)) == [{"name": ["Thing 7"], "code": codes}]


def test_a_label_in_capitals_is_found_though_its_word_stands_elsewhere_as_it_was_written():
    def page(n, label="Date:", more=""):
        facts = [(f"Fact {k}:", f"{k}{n}") for k in range(30)]
        facts.insert(5 * n, (label, f"May {n}"))
        return Page(f"<p>{more}</p><dl>" + "".join(f"<dt>{a}<dd>{b}" for a, b in facts), f"{n}.html")

    rule = learn(dataset(*(example(page(n), [{"date": [f"May {n}"]}]) for n in (1, 2, 3))))
    assert plain(rule, page(4, "DATE:", "Date of birth is not asked for")) == [{"date": ["May 4"]}]


def test_one_row_of_a_table_of_facts_is_not_taken_for_a_list():
    page, [record] = detail_page(0)
    rule = learn(dataset(example(page, [{"isbn": record["isbn"]}], complete=False)))
    assert plain(rule, detail_page(1)[0]) == [{"isbn": ["978001"]}]


def test_unlabelled_pages_tell_a_label_from_data():
    def page(maker, size):
        return framed(
            f"<h1>Lamp</h1><div><p><b>{maker}</b> <span>{size}</span></p><p><span>1 kg</span></p></div>", maker
        )

    labelled = page("Ashby", "30 cm"), [{"size": ["30 cm"]}]
    rule = learn(dataset(labelled, page("Brook", "12 cm"), page("Colne", "19 cm")))
    [way] = rule.templates[0].rule.top.slots[0].first
    assert "Ashby" not in [condition.value for condition in way.selector.conditions]
    assert plain(rule, page("Dyer", "44 cm")) == [{"size": ["44 cm"]}]


def test_a_click_settles_which_of_two_equal_texts_is_meant():
    def page(listed, sale):
        return framed(f'<p class="list">{listed}</p><p class="sale">{sale}</p><p>Delivery is free</p>')

    for selector, wanted in ((".list", "$9"), (".sale", "$7")):
        clicked = page("$5", "$5")
        record = Record({"price": [Value("$5", locator=at(clicked, selector))]})
        rule = learn(dataset(Example(clicked, Annotation((record,)))))
        assert plain(rule, page("$9", "$7")) == [{"price": [wanted]}]


def test_a_record_goes_only_when_its_values_are_all_rejected():
    page, records = list_page(0, 5)
    advert = '<li class="card"><h3>Buy now</h3><span class="cost">$0.99</span><small>Sponsored</small></li>'
    page = replace(page, html=page.html.replace("</ul>", advert + "</ul>"))
    assert len(plain(learn(dataset(example(page, records[:2], complete=False))), page)) == 6
    rejected = Rejection(("price",), at(page, ".cost", 5)), Rejection(("name",), at(page, "h3", 5))
    one, both = (learn(dataset(example(page, records[:2], complete=False, rejected=rejected[:n]))) for n in (1, 2))
    assert plain(one, page) == [*records, {"name": ["Buy now"]}]
    assert plain(both, page) == records


def test_what_is_labelled_as_one_slot_is_not_suggested_for_another():
    def section(title, names):
        return f"<div><h2>{title}</h2><table>{''.join(f'<tr><td><a>{name}</a><td>5%' for name in names)}</table></div>"

    best, worst = ["Ash", "Beech", "Cedar"], ["Dogwood", "Elm", "Fir"]
    page = framed(f"<h1>Oak</h1>{section('Grows well with', best)}{section('Grows badly with', worst)}")
    rule = learn(dataset(example(page, [{"name": ["Oak"], "best": best[:2], "worst": worst[:2]}], complete=False)))
    assert plain(rule, page) == [{"name": ["Oak"], "best": best, "worst": worst}]


def test_one_click_on_a_row_of_links_suggests_the_others():
    def page(*genres):
        links = " | ".join(f"<a href='/genre/{genre}'>{genre}</a>" for genre in genres)
        return framed(
            f"<h1>Heat</h1><div><h4>Genres:</h4>{links}</div><div><h4>Country:</h4><a href='/in/Peru'>Peru</a></div>"
        )

    first = page("Crime", "Thriller")
    rule = learn(
        dataset(
            example(first, [{"name": ["Heat"], "genre": ["Crime"]}], complete=False),
            page("War", "Drama"),
            page("A", "B"),
        )
    )
    assert plain(rule, first) == [{"name": ["Heat"], "genre": ["Crime", "Thriller"]}]


def test_a_slot_marked_absent_teaches_on_a_page_that_is_not_complete():
    first = framed('<h1>Lamp</h1><p class="note"><em>Handmade</em></p>')
    second = framed('<h1>Easel</h1><p class="note warning"><em>Sold out</em></p>')
    labelled = first, [{"name": ["Lamp"], "note": ["Handmade"]}]
    silent, told = (
        example(second, [{"name": ["Easel"]}], complete=False, absent=absent) for absent in ((), (("note",),))
    )
    assert plain(learn(dataset(labelled, silent)), second) == [{"name": ["Easel"], "note": ["Sold out"]}]
    assert plain(learn(dataset(labelled, told)), second) == [{"name": ["Easel"]}]


@pytest.mark.parametrize("make", [detail_page, lambda number: list_page(3 * number)])
def test_the_spare_answers_after_a_rebuild_and_says_so(make):
    rule = learn(dataset(*map(make, range(3))))
    page, records = make(3)
    before, after = (list(walk(rule.extract(one).records)) for one in (page, rebuilt(page)))
    assert plain(rule, rebuilt(page)) == records
    assert {value.rule for _, value in before} == {"first"}
    for (_, old), (_, new) in zip(before, after, strict=True):
        assert 0 < new.confidence <= old.confidence < 1
        assert new.rule == "first" or new.confidence < old.confidence


def test_a_renamed_label_is_survived_by_the_class():
    rule = learn(dataset(*map(detail_page, range(3))))
    page, records = detail_page(4)
    page = replace(page, html=page.html.replace(">Price<", ">You pay<"))
    [record] = rule.extract(page).records
    assert record.plain() == records[0]
    assert record.values["price"][0].rule == "spare"


def test_an_absent_slot_is_not_filled_from_its_neighbour():
    rule = learn(dataset(*map(detail_page, range(3))))
    page, _ = detail_page(4)
    page = replace(page, html=re.sub("<tr><th>ISBN.*?</tr>", "", page.html))
    assert plain(rule, page) == [{"name": [GOODS[4][0]], "price": [GOODS[4][1]]}]


def test_lists_and_details_get_a_template_each_and_other_pages_none():
    rule = learn(dataset(list_page(0), detail_page(0), list_page(3), detail_page(1)))
    for (page, records), name in ((list_page(6), "list"), (detail_page(7), "detail")):
        assert (rule.extract(page).template, plain(rule, page)) == (name, records)
    foreign = Page(
        "<h1>Weather</h1><ul><li><h3>Monday</h3><span>Rain</span></li><li><h3>Friday</h3><span>Sun</span></ul>"
    )
    for page in (framed("<h1>Page not found</h1><p>Sorry</p>"), foreign):
        assert not rule.extract(page).fits
        assert plain(rule, page) == []


@pytest.mark.parametrize(("many", "wanted"), [(None, ["Ann", "Bo"]), (True, ["Ann", "Bo"]), (False, ["Ann"])])
def test_the_ontology_may_settle_one_or_many(many, wanted):
    def page(*names):
        return framed(f"<h1>Book</h1><p>By: {', '.join(f'<a href=/by/{name}>{name}</a>' for name in names)}</p>")

    examples = dataset((page("Cy"), [{"by": ["Cy"]}]), (page("Di"), [{"by": ["Di"]}]))
    rule = learn(replace(examples, ontology=Ontology(RecordClass("Book", (Slot("by", many=many),)))))
    assert plain(rule, page("Ann", "Bo")) == [{"by": wanted}]


def test_links_are_absolute_unless_the_examples_wrote_them_as_they_stand():
    def page(number):
        return framed(f"<h1>Lamp</h1><p>Manual: <a href='files/{number}.pdf'>read it</a></p>", f"a/{number}.html")

    for start in ("", "https://shop.example/a/"):
        rule = learn(dataset(*((page(n), [{"manual": [f"{start}files/{n}.pdf"]}]) for n in (1, 2))))
        assert plain(rule, page(3)) == [{"manual": [f"{start}files/3.pdf"]}]


def test_typed_slots_are_converted_and_what_does_not_convert_is_flagged():
    examples = dataset(*map(detail_page, range(3)))
    slots = tuple(
        changed(slot, datatype="price") if slot.name == "price" else slot for slot in examples.ontology.root.slots
    )
    rule = learn(replace(examples, ontology=Ontology(RecordClass("Item", slots))))
    page, _ = detail_page(3)
    assert plain(rule, page)[0]["price"] == [{"amount": 33.1, "currency": "$"}]
    [record] = rule.extract(replace(page, html=page.html.replace("$33.10", "Ask us"))).records
    assert record.plain()["price"] == ["Ask us"]
    assert record.values["price"][0].problem


def test_a_value_that_is_not_on_its_page_is_named_and_the_rest_is_learnt():
    page, [record] = detail_page(0)
    warnings = Warnings()
    rule = learn(dataset((page, [record | {"colour": ["mauve"]}]), detail_page(1)), monitor=warnings)
    assert warnings.messages == ["item0.html: colour: not found on the page: 'mauve'"]
    assert plain(rule, page) == [record]


def test_a_mistyped_value_teaches_nothing_against_its_place():
    page, [record] = detail_page(0)
    warnings = Warnings()
    rule = learn(dataset((page, [record | {"name": ["Ambr Ketle"]}]), *map(detail_page, (1, 2))), monitor=warnings)
    assert warnings.messages == ["item0.html: name: not found on the page: 'Ambr Ketle'"]
    assert plain(rule, page) == [record]


@pytest.mark.parametrize("typo", [{"name": ["Birch Lmp"]}, {"name": ["Birch Lmp"], "price": ["$7,52"]}])
def test_a_mistyped_record_stays_in_its_list(typo):
    page, records = list_page(0, 5)
    warnings = Warnings()
    rule = learn(dataset((page, [records[0], records[1] | typo, *records[2:]])), monitor=warnings)
    assert all("not found on the page" in message for message in warnings.messages)
    assert plain(rule, page) == records


def test_a_value_of_another_kind_is_flagged_and_a_column_of_them_withheld():
    def page(*rows):
        return framed("<table>" + "".join(f"<tr><td>{first}<td>{second}" for first, second in rows) + "</table>")

    rule = learn(dataset((page(*GOODS[:4]), [{"name": [name], "price": [price]} for name, price in GOODS[:4]])))
    records = rule.extract(page(*GOODS[4:7], ("Oak Stool", "Ask us"))).records
    assert [(value.text, value.problem) for _, value in walk(records) if value.problem] == [("Ask us", UNLIKE)]
    assert plain(rule, page(*((price, name) for name, price in GOODS[4:8]))) == []


def test_labels_that_no_rule_can_reproduce_are_named():
    main = "<ul><li>Oak</li><li>Elm</li></ul>"
    warnings = Warnings()
    learn(dataset((framed(main, "a"), [{"wood": ["Oak"]}]), (framed(main, "b"), [{"wood": ["Elm"]}])), monitor=warnings)
    assert any(re.match(r"[ab]: wood: the rule (misses|also finds) '(Oak|Elm)'; no", one) for one in warnings.messages)


def test_what_cannot_be_learnt_from_is_refused_with_its_cause():
    page, records = detail_page(0)
    with pytest.raises(RollerError, match="none of the labelled values is on its page"):
        learn(dataset((page, [{"name": ["Zebra"]}])), monitor=Warnings())
    with pytest.raises(RollerError, match="no page has a labelled value"):
        learn(dataset(page))
    with pytest.raises(RollerError, match="Item has no slot 'isbn', only name"):
        learn(replace(dataset((page, records)), ontology=Ontology(RecordClass("Item", (Slot("name"),)))))
    with pytest.raises(RollerError, match="belong to the learner roller-paper"):
        learn(dataset((page, records)), options=Options(scorer="kappa"))


def test_raising_from_the_monitor_cancels():
    class Cancelling(Monitor):
        def progress(self, fraction, message):
            if message.startswith("Learning"):
                raise InterruptedError

    with pytest.raises(InterruptedError):
        learn(dataset(detail_page(0)), monitor=Cancelling())


def test_a_long_list_is_learnt_from_a_sample_and_reproduced_whole():
    rows = [{"name": [f"Part {number * 7919 % 10007}"], "stock": [str(number % 9)]} for number in range(2000)]
    page = framed("<table>" + "".join("<tr><td>{name[0]}<td>{stock[0]}".format(**row) for row in rows) + "</table>")
    assert plain(learn(dataset((page, rows))), page) == rows
