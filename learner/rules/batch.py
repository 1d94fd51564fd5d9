"""Runs a rule over many pages, in order and in flat memory."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from learner.dataset.page.document import Page
from learner.dataset.record import Extraction
from learner.dataset.sources import Sources, Unreadable
from learner.errors import RollerError
from learner.rules.rule_set import RuleSet


def extract_all(rules: RuleSet, locations: Sequence[str], *, located: bool = False) -> Iterator[Extraction]:
    with Sources(locations, render=rules.rendered or rules.needs_browser) as sources:
        for location in locations:
            for page in sources.read(location):
                yield extract_one(rules, page, located=located)


def detached(extraction: Extraction) -> Extraction:
    """The same with no tie to the page's tree, so that it can be stored or sent."""
    records = [record.mapped(lambda _, value: replace(value, source=None)) for record in extraction.records]
    return replace(extraction, records=records)


def extract_one(rules: RuleSet, page: Page | Unreadable, *, located: bool) -> Extraction:
    if isinstance(page, Unreadable):
        return Extraction(page.name, error=page.cause)
    try:
        extraction = rules.extract(page)
    except RollerError as error:
        return Extraction(page.name, page.url, error=str(error))
    return extraction.located(page) if located else extraction
