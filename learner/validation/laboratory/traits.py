"""What a dataset's pages are like, to see whether a learner's results depend on it."""

from statistics import fmean

from lxml import etree

from learner.dataset.annotation import Dataset
from learner.validation.laboratory.runs import Traits


def traits_of(dataset: Dataset) -> Traits:
    bodies = [page.html.encode() for page, annotation in dataset.labelled if annotation.complete]
    return Traits(fmean(map(len, bodies)) / 1024, fmean(map(_markup_errors, bodies)))


def _markup_errors(body: bytes) -> int:
    """As libxml2 reports them. The paper asks JTidy."""
    parser = etree.HTMLParser(encoding="utf-8")
    etree.fromstring(body, parser)
    return len(parser.error_log)
