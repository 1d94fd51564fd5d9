"""Columns that are matched to slots: from other sites' labels, and from an ontology alone."""

import json

import pytest

from learner import Annotation, Dataset, Example, Ontology, Page, RecordClass, Slot, load_rule
from learner.commands.dispatch import COMMANDS, run
from learner.dataset.examples.json_lines import record_from
from learner.learners.proposing import guess_labels, learn_guessed

WORDS = ["Amber", "Birch", "Cedar", "Dune", "Elder", "Fern", "Gorse", "Heath", "Ivy", "Juniper", "Kelp", "Larch"]


def book(n):
    return {
        "title": [f"The {WORDS[n]} of the {WORDS[-n - 1]} Road"],
        "author": [f"{WORDS[(n + k) % 12][0]}. {WORDS[(n * 5 + k) % 12]}son" for k in range(1 + n % 2)],
        "isbn": [f"97800000{n:02}{n * 37:03}"],
        "published": [f"{n + 1} March 20{n:02}"],
    }


def old_page(n):
    title, _, isbn, published = (values[0] for values in book(n).values())
    authors = ", ".join(f"<a href=/a>{name}</a>" for name in book(n)["author"])
    facts = f"<p><b>Authors:</b> {authors}<p><b>ISBN-13:</b> {isbn}<p><b>Published:</b> {published}"
    return f"<title>{title}</title><h1>{title}</h1>{facts}"


def new_page(n, without=()):
    title, _, isbn, published = (values[0] for values in book(n).values())
    authors = "".join(f"<li>{name}" for name in book(n)["author"])
    facts = {"ISBN-10": isbn[3:], "ISBN-13": isbn, "Translator": f"Z. {WORDS[n]}ova", "Release": published}
    rows = "".join(f"<tr><th>{name}<td>{value}" for name, value in facts.items() if name not in without)
    return (
        f"<title>{title} | Shelf</title><h3>Also read</h3><a href=/b>{book(n - 3)['title'][0]}</a>"
        f"<main><h1>{title}</h1><div><h4>Author:</h4><ul>{authors}</ul></div><table>{rows}</table></main>"
    )


def site(*pairs):
    examples = tuple(Example(Page(html), Annotation(tuple(map(record_from, records)))) for html, records in pairs)
    return Dataset(examples, Ontology.describing(examples[0].annotation.records))


def records(rule, html):
    return [record.plain() for record in rule.extract(Page(html)).records]


BOOKS = site(*((old_page(n), [book(n)]) for n in range(3)))


@pytest.mark.parametrize("numbers", [[5], range(4, 9)], ids=["one page", "five pages"])
def test_labels_carry_over_to_another_sites_detail_pages(numbers):
    guess = guess_labels([Page(new_page(n)) for n in numbers], sites=[BOOKS])
    assert records(learn_guessed(guess), new_page(11)) == [book(11)]
    assert "its label is “ISBN-13”" in guess.slots[2].reason and guess.slots[2].confidence > 0.8


def test_a_slot_that_the_site_lacks_is_left_empty():
    guess = guess_labels([Page(new_page(n, without=["Release"])) for n in range(4, 9)], sites=[BOOKS])
    assert guess.empty == (("published",),)


def rows(numbers, *dates):
    return [[book(n)["title"][0], *(f"2020-0{month}-{10 + n}" for month in dates), f"B-{n}07"] for n in numbers]


def listing(header, body):
    cells = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in body)
    return f"<table><tr>{''.join(f'<th>{name}' for name in header)}{cells}</table>"


def list_site(date_header):
    body = rows(range(5), 1)
    labels = [dict(zip(("work", "due", "mark"), row, strict=True)) for row in body]
    return site((listing(["Work", date_header, "Mark"], body), labels))


def test_of_two_like_columns_none_is_taken_until_a_further_site_tells_them_apart():
    page = Page(listing(["Item", "Lent", "Return by", "Shelf"], rows(range(6, 12), 3, 4)))
    assert guess_labels([page], sites=[list_site("Deadline")]).empty == (("due",),)
    guess = guess_labels([page], sites=[list_site("Deadline"), list_site("Return date")])
    first = guess.dataset.labelled[0][1].records[0].plain()
    assert first == {"work": book(6)["title"], "due": ["2020-04-16"], "mark": ["B-607"]}


def test_a_slot_is_found_in_the_part_of_each_row_that_is_folded_away():
    def page(numbers):
        panel = "<div hidden><p><b>Deadline:</b> <i>{}</i></p><p><b>State:</b> <i>Lent</i></p></div>"
        return listing(["Work", "Mark"], [[work, mark + panel.format(due)] for work, due, mark in rows(numbers, 3)])

    rule = learn_guessed(guess_labels([Page(page(range(6, 11)))], sites=[list_site("Deadline")]))
    assert records(rule, page([11, 2]))[0] == {"work": book(11)["title"], "due": ["2020-03-21"], "mark": ["B-1107"]}


def test_a_value_with_an_element_of_its_own_is_not_cut_from_its_line():
    names = ["Alder Ltd.", "Birch and Sons", "Cedar Inc.", "Dune Works", "Elm Brothers", "Fern Trading"]
    old = "".join(f"<li><a href=/{n}>Grove number {name}</a>" for n, name in enumerate(names))
    source = site((f"<ul>{old}</ul>", [{"firm": f"Grove number {name}"} for name in names]))
    names = [*names, "Gorse Mills", "Heath Stores"]
    new = [[f"<a href=/{n}>13-{n}04</a>. <span>{name}</span>", n] for n, name in enumerate(names)]
    found = guess_labels([Page(listing(["Firm", "Staff"], new))], sites=[source]).dataset.labelled[0][1].records
    assert [record.plain()["firm"][0] for record in found] == names


def test_a_menu_fills_no_slot_that_the_main_list_lacks():
    main = listing(["Due", "Mark"], [row[1:] for row in rows(range(6, 12), 3)])
    aside = "".join(f"<li>The {name} of the Long Road, and of the Way Back<br>Go</li>" for name in WORDS[:8])
    old = [row[:2] for row in rows(range(5), 1)]
    source = site((listing(["", ""], old), [{"work": work, "due": due} for work, due in old]))
    guess = guess_labels([Page(f"{main}<ul>{aside}</ul>")], sites=[source])
    assert guess.empty == (("work",),)


def test_figures_that_one_site_writes_as_one_text_are_found_apart_on_another():
    def page(n, size):
        return f"<title>{book(n)['title'][0]}</title><h1>{book(n)['title'][0]}</h1><dl>{size}</dl>"

    size = "{} by {}".format
    old = site(*((page(n, f"<dt>Size<dd>{size(20 + n, 30 + n)}"), [{"size": size(20 + n, 30 + n)}]) for n in range(3)))
    new = [Page(page(n, f"<dt>Size across<dd>{21 + n}<dt>Size along<dd>{27 + n}")) for n in range(4, 9)]
    assert guess_labels(new, sites=[old]).dataset.labelled[0][1].records[0].plain() == {"size": ["25", "31"]}


def test_an_ontology_alone_is_matched_by_names_labels_and_datatypes():
    slots = Slot("a", "https://schema.org/title"), Slot("mark"), Slot("day", datatype="date"), Slot("weight")
    page = Page(listing(["Title", "Wann", "Signatur"], rows(range(6), 1)))
    guess = guess_labels([page], Ontology(RecordClass("Book", slots)), aliases={("mark",): ["Signatur"]})
    first = guess.dataset.labelled[0][1].records[0].plain()
    assert (first, guess.empty) == ({"a": book(0)["title"], "mark": ["B-007"], "day": ["2020-01-10"]}, (("weight",),))


def test_the_commands_explain_their_guesses_and_write_no_rule_without_one(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for n in range(3):
        (tmp_path / f"old{n}.html").write_text(old_page(n))
        (tmp_path / f"new{n}.html").write_text(new_page(n + 4, without=["Release"]))
    lines = (json.dumps({"page": f"old{n}.html", "site": "old", "records": [book(n)]}) for n in range(3))
    (tmp_path / "examples.jsonl").write_text("\n".join(lines))
    assert run(COMMANDS, ["adapt", "examples.jsonl", "new*.html", "-o", "rule.json"]) == 0
    said = capsys.readouterr().out
    assert "its label is “ISBN-13”" in said and "Left empty, as no place fits well enough: published" in said
    assert records(load_rule("rule.json"), new_page(9))[0]["author"] == book(9)["author"]

    (tmp_path / "books.ttl").write_text(
        "@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> ."
        "<urn:b:Book> a owl:Class . <urn:b:p1> a owl:DatatypeProperty; rdfs:domain <urn:b:Book>;"
        ' rdfs:label "helper"@en, "Translator"@nl .'
    )
    assert run(COMMANDS, ["propose", "new*.html", "--ontology", "books.ttl", "-o", "rule.json"]) == 0
    assert [list(one.values()) for one in records(load_rule("rule.json"), new_page(9))] == [[["Z. Juniperova"]]]

    (tmp_path / "empty.html").write_text("<p>Nothing here")
    assert run(COMMANDS, ["propose", "empty.html", "-o", "none.json"]) == 1
    assert "no list" in capsys.readouterr().err and not (tmp_path / "none.json").exists()
    assert run(COMMANDS, ["propose", "new0.html", "-o", "new0.html"]) == 1
