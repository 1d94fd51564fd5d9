"""Small sites and tables for the tests of roller-paper."""

from dataclasses import replace

import numpy as np

from learner.dataset.annotation import Annotation, Dataset, Example
from learner.dataset.ontology import Ontology
from learner.dataset.page.document import Page
from learner.dataset.record import Record, Value
from learner.features.paper.vectors import FeatureColumn, Nodes
from learner.learners.paper.learner import PaperLearner
from learner.learners.paper.table import Bins, Table
from learner.learners.protocol import Options
from learner.progress import Monitor
from learner.utilities.html.snapshot import Rendering

COUNTRIES = [("Spain", "34"), ("France", "33"), ("Italy", "39"), ("Peru", "51"), ("Japan", "81"), ("Chile", "56")]


class Listener(Monitor):
    def __init__(self):
        self.warnings, self.fractions = [], []

    def progress(self, fraction, message):
        self.fractions.append(fraction)

    def warn(self, message):
        if "without rendering features" not in message:
            self.warnings.append(message)


def record(plain):
    slots = {slot: found if isinstance(found, list) else [found] for slot, found in plain.items()}
    return Record(
        {slot: [Value(text) for text in found] for slot, found in slots.items() if isinstance(found[0], str)},
        {slot: [record(one) for one in found] for slot, found in slots.items() if isinstance(found[0], dict)},
    )


def dataset(*pages, **annotation):
    """From (page or HTML, plain records) pairs."""
    examples = tuple(
        Example(page if isinstance(page, Page) else Page(page), Annotation(tuple(map(record, records)), **annotation))
        for page, records in pages
    )
    return Dataset(examples, Ontology.describing(one for example in examples for one in example.annotation.records))


def learnt(examples, monitor=None, **options):
    return PaperLearner(Options(**options)).learn(examples, monitor or Listener())


def extracted(rule, page):
    return [one.plain() for one in rule.extract(page if isinstance(page, Page) else Page(page))]


def as_extracted(records):
    return [record(one).plain() for one in records]


def country_html(countries, legal, *, legal_first=False):
    """The paper's Figure 1: a list of countries and codes, and a legal notice with the same markup."""
    lists = [
        f"<ul class={name}>" + "".join(f"<li><span>{a}</span> <span>{b}</span></li>" for a, b in rows) + "</ul>"
        for name, rows in (("list", countries), ("legal", legal))
    ]
    return "<p>Country codes</p>" + "".join(reversed(lists) if legal_first else lists)


def laid_out(html):
    """With the boxes of the paper's Table 1: a line is 16 high, and the second column begins at 100."""
    page, rows, y = Page(html), [], 0
    for element in page.elements:
        y += 16 * (element.tag == "li")
        rows.append((100.0 * (element.tag == "span" and element.prev is not None), y + 16.0 * (element.tag == "ul")))
    return replace(page, rendering=Rendering(("x", "y"), tuple(rows)))


def country_records(countries):
    return [{"country": country, "code": code} for country, code in countries]


def country_site(page_of=laid_out):
    """On every second page the lists have changed places and contents, so no feature of a node tells them apart."""
    pages = []
    for first, second in ((COUNTRIES[:2], COUNTRIES[2:4]), (COUNTRIES[3:], COUNTRIES[:3])):
        pages.append((page_of(country_html(first, second)), country_records(first)))
        pages.append((page_of(country_html(second, first, legal_first=True)), country_records(second)))
    return dataset(*pages)


class _GivenNodes(Nodes):
    def __init__(self, columns, size):
        super().__init__([])
        self.size = size
        self._columns = {
            name: FeatureColumn.of([values], numeric=np.asarray(values).dtype.kind in "if")
            for name, values in columns.items()
        }


def table(columns, labels, *, rejected=()):
    """A table of plain columns. Label 0 is the null slot, and the others are called "1", "2" and so on."""
    labels = np.asarray(labels, np.intp)
    nodes = _GivenNodes(columns, len(labels))
    return Table(
        nodes,
        (np.arange(len(labels)),),
        bins=Bins(nodes, list(columns)),
        slots=(None, *map(str, range(1, max(labels.max(), 1) + 1))),
        annotation=labels,
        rejected=np.isin(np.arange(len(labels)), rejected),
    )
