"""Relearns a rule after a site has changed, from known values that still stand on its pages, or their like."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from msgspec import structs

from learner.dataset.annotation import Annotation, Dataset, Example
from learner.dataset.occurrences import occurrences_of
from learner.dataset.ontology import RecordClass
from learner.dataset.page.document import Page
from learner.dataset.record import Record, SlotPath, Value, path_name, pruned, walk
from learner.dataset.record_diff import RecordChange, changes
from learner.dataset.sources import is_url
from learner.errors import RollerError
from learner.feeds.crawling.journal import key_of
from learner.feeds.relinking import relinked
from learner.feeds.rematching import former_template, rematched, usual_slots
from learner.learners.proposing import SlotGuess
from learner.learners.protocol import Options
from learner.learners.training import learn
from learner.progress import Monitor, Stage
from learner.rules.census import with_norms
from learner.rules.links import Links
from learner.rules.rule_set import RuleSet, Template

_EXAMPLES = 10
"""The most pages with the same slots that are learnt from."""
_PROBES = 12
_DISTINCTIVE_LENGTH = 4


class Known(NamedTuple):
    """The records that a page once had: a labelled example, or a page of the last good run. Its HTML is not needed."""

    name: str
    url: str | None
    annotation: Annotation


@dataclass(frozen=True)
class Repair:
    """A new rule that is offered in place of a broken one, with how its records differ."""

    rules: RuleSet
    examples: Dataset
    """The new pages with the known values that were found on them."""
    changes: list[RecordChange]
    """From the old rule's records to the new rule's, on the new pages."""
    lost: list[SlotPath]
    """Slots that the old rule normally found, and that the new one finds on no page of their template."""
    guessed: list[SlotGuess]
    """Slots whose known values have gone, and that were found by their captions and the look of their values."""


def repair(rules: RuleSet, known: Iterable[Known], pages: Sequence[Page], monitor: Monitor | None = None) -> Repair:
    """A new rule, learnt from the known records that are on the pages. The old rule is left as it is."""
    monitor = monitor or Monitor()
    known = [one._replace(annotation=_as_text(one.annotation, rules.ontology.root)) for one in known]
    usable = [one for one in known if one.annotation.records or one.annotation.links]
    labelled = dict(_relabelled(usable, pages, monitor))
    labelled, guessed = rematched(rules, [one.annotation.records for one in usable], labelled, pages)
    if not any(labels.records for labels in labelled.values()):
        raise RollerError(
            "none of the known records is on the new pages, nor any like them; "
            "include the pages of the examples as they are now"
        )
    moved = {key_of(page.name): page.url for page in pages if page.url and is_url(page.name)}
    for page, labels in labelled.items():
        old = former_template(rules, labels.records).links if labels.records else None
        labelled[page] = structs.replace(labels, links=relinked(page, labels.records, labels.links, old, moved))
    dataset = Dataset(tuple(Example(page, labelled.get(page)) for page in pages), rules.ontology)
    learnt = learn(dataset, rules.learner, Options(), learning := _HeldWarnings(monitor))
    templates, conversions = _templates(rules, learnt, monitor), learnt.conversions | rules.conversions
    rendered = rules.rendered or learnt.rendered
    new = replace(learnt, templates=templates, conversions=conversions, rendered=rendered, steps=rules.steps)
    extractions, differences = [], []
    for page in pages:
        monitor.progress(0.9, "Comparing the two rules")
        extractions.append(new.extract(page))
        differences += changes(page.name, rules.extract(page).records, extractions[-1].records)
    new = with_norms(new, extractions)
    successors = {template.name: template for template in new.templates}
    gone = (
        usual_slots(old).keys() - usual_slots(successors.get(old.name, new.templates[0])) for old in rules.templates
    )
    lost = sorted(set[SlotPath]().union(*gone))
    for slot in lost:
        monitor.warn(f"{path_name(slot)}: none of its known values is on the new pages; label it again")
    for one in guessed:
        monitor.warn(f"{one.name}: its known values are gone, so its place is a guess ({one.reason}); look at it")
    for message in learning.warnings:  # mostly about single values, so they come last
        monitor.warn(message)
    return Repair(new, dataset, differences, lost, guessed)


class _HeldWarnings(Stage):
    def __init__(self, whole: Monitor) -> None:
        super().__init__(whole, 0.3, 0.9)
        self.warnings: list[str] = []

    def warn(self, message: str) -> None:
        self.warnings.append(message)


def _as_text(annotation: Annotation, root: RecordClass) -> Annotation:
    """The annotation less what is no label: slots that the ontology lacks, and prices as `extract` writes them."""

    def kept(record: Record, record_class: RecordClass) -> Record:
        slots = {slot.name: slot.record for slot in record_class.slots}
        values = {name: some for name, some in record.values.items() if name in slots and not slots[name]}
        nested = {name: own for name in record.nested if (own := slots.get(name))}
        return Record(values, {name: [kept(one, own) for one in record.nested[name]] for name, own in nested.items()})

    records = tuple(kept(record, root) for record in annotation.records)
    return Annotation(records, annotation.complete, links=annotation.links)


def _relabelled(known: list[Known], pages: Sequence[Page], monitor: Monitor) -> Iterator[tuple[Page, Annotation]]:
    free = list(pages)
    by_address = {key_of(url): page for page in pages for url in (page.name, page.url) if url and is_url(url)}
    uses = Counter(text for one in known for text in {value.text for _, value in walk(one.annotation.records)})
    taken: Counter[frozenset[SlotPath]] = Counter()
    for number, one in enumerate(known):
        monitor.progress(0.3 * number / len(known), f"Looking for the values of {one.name}")
        slots = frozenset(slot for slot, _ in walk(one.annotation.records))
        if taken[slots] >= _EXAMPLES:
            continue
        same = by_address.get(key_of(one.url)) if one.url else None
        page = _page_of(one, free, same, uses)
        if page is not None and (annotation := _still_there(one.annotation, page)):
            free.remove(page)
            taken[slots] += 1
            yield page, annotation


def _page_of(known: Known, pages: list[Page], same: Page | None, uses: Counter[str]) -> Page | None:
    """The page that has most of the values that no other known page had; of equals, the one at the same address."""
    texts = list(dict.fromkeys(value.text for _, value in walk(known.annotation.records)))
    if not texts:
        return same if same in pages else None
    distinctive = [text for text in texts if uses[text] == 1 and len(text) >= _DISTINCTIVE_LENGTH] or texts
    probes = [Value(text) for text in distinctive[:: max(len(distinctive) // _PROBES, 1)]]

    def share(page: Page) -> float:
        return sum(bool(occurrences_of(page, probe)) for probe in probes) / len(probes)

    if same in pages and same and share(same) >= 0.5:
        return same

    # A "related items" box repeats another page's values, but less prominently and not all of them.
    def worth(page: Page) -> tuple[float, bool, int]:
        some = [occurrences_of(page, Value(text)) for text in texts[: 3 * _PROBES]]
        return share(page) + sum(map(bool, some)) / len(some), page.name.endswith(known.name), sum(map(len, some))

    best = max((page for page in pages if share(page) >= 0.5), key=worth, default=None)
    return best or (same if same in pages and same and share(same) else None)


def _still_there(annotation: Annotation, page: Page) -> Annotation | None:
    def kept(record: Record) -> Record | None:
        values = {slot: [Value(value.text) for value in some] for slot, some in record.values.items()}
        nested = {slot: list(filter(None, map(kept, records))) for slot, records in record.nested.items()}
        new = pruned([Record(values, nested)], lambda value: bool(occurrences_of(page, value)))
        # What is left of a record that has gone is values that others have too, such as "In stock".
        own = [value.text for _, value in record.walk() if uses[value.text] == 1]
        left = {value.text for _, value in walk(new)}
        return new[0] if left and 2 * sum(text in left for text in own) >= len(own) else None

    uses = Counter(value.text for _, value in walk(annotation.records))
    records = tuple(filter(None, map(kept, annotation.records)))
    if annotation.records and not records:
        return None
    whole = sum(1 for _ in walk(records)) == uses.total()
    return Annotation(records, annotation.complete and whole, links=annotation.links)


def _templates(old: RuleSet, new: RuleSet, monitor: Monitor) -> tuple[Template, ...]:
    """The new templates, with the old ones of which no page was given and the old links that were not found again."""
    before = {template.name: template for template in old.templates}
    if len(old.templates) == len(new.templates) == 1:
        before = {new.templates[0].name: old.templates[0]}
    templates = []
    for template in new.templates:
        former = before.pop(template.name, None)
        if former and former.links:
            ours, theirs = template.links or Links(), former.links
            links = Links(
                *(new or old for new, old in zip(structs.astuple(ours), structs.astuple(theirs), strict=True))
            )
            if any(
                getattr(theirs, kind) and not getattr(ours, kind)
                for kind in ("next", "detail", "more", "rest", "lists")
            ):
                monitor.warn(
                    f"{template.name} pages: links were kept from the old rule; see that a crawl still follows them"
                )
            template = replace(template, links=links)
        templates.append(template)
    for name in before:
        monitor.warn(f"{name} pages: no known record was found on one, so their part of the rule is unchanged")
    return (*templates, *before.values())
