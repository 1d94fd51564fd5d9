"""Annotations and datasets: the user's labels, and the pages that they are on."""

from dataclasses import dataclass

from msgspec import Struct

from learner.dataset.browsing.steps import Step
from learner.dataset.ontology import Ontology
from learner.dataset.page.document import Page
from learner.dataset.page.locator import Locator
from learner.dataset.record import Record, SlotPath


class Rejection(Struct, frozen=True, forbid_unknown_fields=True):
    """A negative example: a location that the user has said is not a value of the slot."""

    slot: SlotPath
    locator: Locator


Click = Locator | str
"""A link or a button: its locator, its address or its text."""


class LinkLabels(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The links and buttons by which a page leads to more records."""

    next: Click | None = None
    detail: tuple[Click, ...] = ()
    """The links or buttons from some of its records to their details. One is enough."""
    more: Click | None = None
    """A "load more" button."""
    scroll: bool = False
    """Whether scrolling shows more records."""
    lists: tuple[Click, ...] = ()
    """One or two of the links to further lists, such as categories."""
    total: Click | None = None
    """The number of records that the list has, as the page writes it."""


class Annotation(Struct, frozen=True, omit_defaults=True):
    """A page's labels. A value with a locator means that location, and one without is searched for by its text."""

    records: tuple[Record, ...] = ()
    complete: bool = True
    """Whether these are all the page's records, with all their values. Only complete pages are scored."""
    rejected: tuple[Rejection, ...] = ()
    absent: tuple[SlotPath, ...] = ()
    """The slots that have no value anywhere on the page. A complete page needs none listed."""
    links: LinkLabels | None = None
    whole: tuple[SlotPath, ...] = ()
    """On a page that is not complete, the slots that have all their values labelled. It then has all its records."""

    def has_all(self, slot: SlotPath) -> bool:
        """Whether all of a slot's values or nested records are labelled. The empty path stands for the records."""
        return self.complete or any(one[: len(slot)] == slot for one in self.whole)


@dataclass(frozen=True)
class Example:
    """A page with its labels. An unlabelled page has None, and helps to tell template from data."""

    page: Page
    annotation: Annotation | None = None
    site: str | None = None
    """The name of the page's site, where its address does not tell."""
    steps: tuple[Step, ...] = ()
    """What was done on the page's address to get it."""


@dataclass(frozen=True)
class Dataset:
    """The input of a learner: example pages, and the ontology of their records."""

    examples: tuple[Example, ...]
    ontology: Ontology

    @property
    def labelled(self) -> list[tuple[Page, Annotation]]:
        return [(example.page, example.annotation) for example in self.examples if example.annotation is not None]

    @property
    def unlabelled(self) -> list[Page]:
        return [example.page for example in self.examples if example.annotation is None]

    def by_site(self) -> list["Dataset"]:
        """A dataset for each site: the examples that name it or, if they name none, have its host."""
        sites: dict[str, list[Example]] = {}
        for example in self.examples:
            sites.setdefault(example.site or "".join((example.page.url or "").split("/")[2:3]), []).append(example)
        return [Dataset(tuple(examples), self.ontology) for examples in sites.values()]
