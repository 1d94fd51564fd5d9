from dataclasses import astuple

import pyhornedowl
import pytest
import rustdl
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from pyhornedowl.profile import check_profile
from pyoxigraph import RdfFormat, parse, serialize
from rdflib import RDF, Graph, Namespace

from learner.dataset.annotation import Annotation, Dataset, Example, Rejection
from learner.dataset.ontology import Ontology, RecordClass, Slot
from learner.dataset.page.document import Page
from learner.dataset.page.locator import locate
from learner.dataset.persistence import load_dataset, load_results, save_dataset, save_results
from learner.dataset.pinning import pinned
from learner.dataset.record import Extraction, FoundAt, Record, Value
from learner.dataset.text_view import TextLocator, TextLocators
from learner.errors import RollerError
from learner.utilities.html.snapshot import Rendering

OFFER = RecordClass("Offer", (Slot("price", datatype="price"),))
SHOP = Ontology(
    RecordClass("Product", (Slot("name"), Slot("tag"), Slot("offer", record=OFFER))), "https://s.example/t#"
)
HTML = "<meta charset=gbk>\r\n<h1>Café</h1><i>b</i><i>a</i><i>b</i><p>only $9</p><p>only $8</p>"


def contents(dataset):
    return dataset.ontology, [(astuple(one.page), one.annotation) for one in dataset.examples]


@pytest.fixture
def dataset():
    page = Page(HTML, "https://s.example/1", "one", True, Rendering(("x", "color"), ((1.5, "red"), None)))
    offers = [Record({"price": [Value("$9")]}), Record({"price": [Value("$8")]})]
    record = Record({"name": [Value("Café")], "tag": list(map(Value, "bab"))}, {"offer": offers})
    rejected = (Rejection(("name",), locate(page, page.tree.css_first("p"), "only")),)
    labelled = pinned(Dataset((Example(page, Annotation((record,), False, rejected, (("tag",),))),), SHOP))
    others = [Annotation(), Annotation((Record({"tag": []}, {"offer": []}), Record())), None]
    return Dataset((*labelled.examples, *(Example(Page(""), one) for one in others)), SHOP)


@pytest.fixture
def saved(dataset, tmp_path):
    save_dataset(dataset, tmp_path / "set.ttl")
    return tmp_path / "set.ttl"


def test_a_dataset_comes_back_whole(dataset, saved):
    assert contents(load_dataset(saved)) == contents(dataset)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_survives_another_tool_and_editor(dataset, saved, encoding):
    lines = serialize(parse(path=saved), format=RdfFormat.N_TRIPLES).decode().splitlines()
    saved.write_bytes("\r\n".join(sorted(lines)).encode(encoding))
    assert contents(load_dataset(saved)) == contents(dataset)


@settings(derandomize=True, max_examples=40, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.text())
@example('\x00\r\n"""\\ \ud800 <<( \uffff')
def test_any_text_comes_back(tmp_path, text):
    record = Record({"name": [Value(text)]})
    dataset = Dataset((Example(Page(text, text, text), Annotation((record,))),), SHOP)
    save_dataset(dataset, tmp_path / "set.ttl")
    assert contents(load_dataset(tmp_path / "set.ttl")) == contents(dataset)


def test_records_are_individuals_and_every_annotation_has_both_locators(dataset, saved):
    graph, ours, theirs = Graph().parse(saved), Namespace("urn:roller:datasets:"), Namespace(SHOP.namespace)
    (product,) = graph.subjects(theirs.name, None)
    assert (product, RDF.type, theirs.Product) in graph
    assert [graph.value(offer, RDF.type) is not None for offer in graph.objects(product, theirs.offer)] == [True, True]
    annotations = list(graph.subjects(RDF.type, ours.Annotation))
    assert len(annotations) == 6
    for annotation in annotations:
        text, tree = graph.value(annotation, ours.textLocator), graph.value(annotation, ours.treeLocator)
        locator = TextLocator(int(graph.value(text, ours.offset)), int(graph.value(text, ours.length)))
        assert TextLocators(dataset.examples[0].page).text(locator) == str(graph.value(tree, ours.quote))


def test_the_file_is_consistent_owl_2_dl(saved, tmp_path):
    xml = serialize(parse(path=saved), format=RdfFormat.RDF_XML)
    assert not check_profile(pyhornedowl.open_ontology_from_string(xml.decode(), "rdf"), "DL").violations
    (tmp_path / "set.rdf").write_bytes(xml)
    assert rustdl.is_consistent(str(tmp_path / "set.rdf"))


def test_result_sets_come_back_with_locators(tmp_path):
    page = Page(HTML)
    source = FoundAt(page.tree.css_first("p"), None, "only ", "$9")
    price = Value("$9", 0.1 + 0.2, "first", source, typed={"amount": 9, "currency": "$"})
    record = Record({"name": [Value("x", problem="why")]}, {"offer": [Record({"price": [price]})]})
    results = [Extraction("a", "u", [record], template="list"), Extraction("b", fits=False), Extraction("c", error="e")]
    save_results([(page, one) for one in results], SHOP, tmp_path / "results.ttl")
    assert load_results(tmp_path / "results.ttl") == ([one.located(page) for one in results], SHOP)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: "", "0 individuals"),
        (lambda text: text[: len(text) // 2] + '"', "damaged"),
        (lambda text: text.replace("position> 1", "position> 7"), "without a gap"),
        (lambda text: text.replace("datasets:xpath", "datasets:path"), "damaged"),
        (lambda text: text + "<urn:a> <urn:b> <<( <urn:a> <urn:b> <urn:c> )>> .", "triple term"),
    ],
)
def test_a_damaged_file_is_refused(saved, damage, cause):
    saved.write_text(damage(saved.read_text("utf-8")), "utf-8")
    with pytest.raises(RollerError, match=f"set.ttl.*{cause}"):
        load_dataset(saved)


def test_a_failed_save_keeps_the_old_file(saved):
    before = saved.read_bytes()
    with pytest.raises(RollerError, match="no slot 'colour'"):
        save_dataset(Dataset((Example(Page(""), Annotation((Record({"colour": []}),))),), SHOP), saved)
    assert saved.read_bytes() == before
