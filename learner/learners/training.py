"""From examples to a rule set, with any learner: sorting pages by template, learning, checking and typing values."""

from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import chain

from msgspec import structs

from learner.dataset.annotation import Annotation, Dataset, Example
from learner.dataset.occurrences import occurrences_of
from learner.dataset.ontology import RecordClass
from learner.dataset.page.document import Page
from learner.dataset.record import Extraction, Record, SlotPath, Value, path_name, walk
from learner.errors import RollerError
from learner.learners.clicks import parts_of
from learner.learners.factory import DEFAULT, create_learner
from learner.learners.mistakes import count_mistakes, report_differences, report_lost
from learner.learners.protocol import Options
from learner.learners.sampling import is_large, sampled, texts_found, unparsed
from learner.learners.template_profiles import learn_profile
from learner.learners.templates import Labelled, by_template
from learner.progress import Monitor, Stage
from learner.rules.census import with_norms
from learner.rules.profile import Profile
from learner.rules.rule_set import Part, RuleSet, Template
from learner.rules.slots.rule import SlotsRule

_UNLABELLED = 20
"""Unlabelled pages that a template learns from. More tell nothing new about what is template."""

_CHECKING = "Checking the rule on its examples"


class NothingToLearn(RollerError):
    """No labelled value is on its page."""


class _LeftOutSlots(Stage):
    def __init__(self, whole: Monitor) -> None:
        super().__init__(whole, 0, 0.9)
        self.left_out: set[SlotPath] = set()

    def leave_out(self, slot: SlotPath) -> None:
        self.left_out.add(slot)


def learn(
    dataset: Dataset, learner: str = DEFAULT, options: Options | None = None, monitor: Monitor | None = None
) -> RuleSet:
    """Learns a rule for each template among the labelled pages. Warnings go to `monitor`, or else to the log."""
    options, monitor = options or Options(), monitor or Monitor()
    learning, whole, others = _LeftOutSlots(monitor), dataset, list[Labelled]()
    if is_large(whole):
        dataset, others = sampled(whole, _hard_pages(whole, learner, options, monitor))
    taught = _templates(dataset, learner, options, learning)
    rules = _rule_set(whole, learner, [_with_selectors(*one) for one in taught])
    found: dict[Page, Extraction] = {}
    parts = {page: one.part for one, own in taught for page, labels in own.labelled if labels.records}
    for page, annotation in dataset.labelled:
        monitor.progress(0.9, _CHECKING)
        found[page] = rules.extract(page, parts.get(page))
        report_differences(page, annotation, found[page].records, learning.left_out, monitor)
    if any(annotation.links for _, annotation in dataset.labelled):
        from learner.learners.linking import with_links

        rules = with_links(rules, dataset, parts, monitor)
    found |= {page: rules.extract(page) for page in dataset.unlabelled[:_UNLABELLED]}
    rules = _with_conversions(rules, dataset, found, options.locale, monitor)
    typed = (structs.replace(one, records=rules.typed(one.records, page)) for page, one in found.items())
    # A sample has more than its share of the rare kinds of page, so the norms are counted on all pages.
    return with_norms(rules, chain(typed, _checked_extractions(others, rules, learning.left_out, monitor)))


def learn_bare(
    dataset: Dataset, learner: str = DEFAULT, options: Options | None = None, monitor: Monitor | None = None
) -> RuleSet:
    """A rule to score or to suggest with: it is not checked, and has no links, datatypes, selectors or norms."""
    taught = _templates(sampled(dataset)[0], learner, options or Options(), monitor or Monitor())
    return _rule_set(dataset, learner, [template for template, _ in taught])


def _hard_pages(dataset: Dataset, learner: str, options: Options, monitor: Monitor) -> list[Labelled]:
    """The pages outside the sample on which its rule is wrong, unless learning from them too gives a worse rule.

    They may be the ones that were labelled carelessly. Scores are those of the sample's rule, and would then flatter.
    """
    for page, annotation in dataset.labelled:
        _check_slots(page, annotation.records, dataset.ontology.root)
    quiet = Stage(monitor, 0, 0, quiet=True)

    def mistakes_with(further: list[Labelled]) -> dict[Page, int]:
        templates = [template for template, _ in _templates(sampled(dataset, further)[0], learner, options, quiet)]
        rules, mistakes = _rule_set(dataset, learner, templates), {}
        for page, annotation in dataset.labelled:
            quiet.progress(0, _CHECKING)
            mistakes[page] = count_mistakes(annotation, texts_found(rules, page))
        return mistakes

    before = mistakes_with([])
    hard = [(page, annotation) for page, annotation in sampled(dataset)[1] if before[page]]
    return hard if hard and sum(mistakes_with(hard).values()) <= sum(before.values()) else []


def _checked_extractions(
    pages: list[Labelled], rules: RuleSet, left_out: Container[SlotPath], monitor: Monitor
) -> Iterator[Extraction]:
    """What the rule finds on pages that it was not learnt from, with a warning wherever the labels say otherwise."""
    for page, annotation in pages:
        monitor.progress(0.95, _CHECKING)
        extraction = rules.extract(copy := unparsed(page))
        if count_mistakes(annotation, extraction.records):
            _is_usable(copy, annotation, monitor)
            report_differences(copy, annotation, extraction.records, left_out, monitor)
        yield extraction


def _templates(dataset: Dataset, learner: str, options: Options, monitor: Monitor) -> list[tuple[Template, Dataset]]:
    """A template for each group of pages, with the examples that it was learnt from."""
    technique = create_learner(learner, options)
    usable, parts = usable_pages(dataset, Stage(monitor, 0, 0.1)), parts_of(dataset.labelled)
    kinds = (None, *dict.fromkeys(parts.values()))
    groups = [group for kind in kinds for group in by_template([one for one in usable if parts.get(one[0]) == kind])]
    profiles = [learn_profile(group) for group in groups]
    taught: list[tuple[Template, Dataset]] = []
    for number, (group, profile) in enumerate(zip(groups, profiles, strict=True)):
        examples = [Example(*one) for one in group]
        for example in dataset.examples:
            wanted = not example.annotation.records if example.annotation else len(examples) < len(group) + _UNLABELLED
            if wanted and _is_nearest(profile, profiles, example.page):
                examples.append(example)
        stage = Stage(monitor, 0.1 + 0.9 * number / len(groups), 0.1 + 0.9 * (number + 1) / len(groups))
        own, part = Dataset(tuple(examples), dataset.ontology), parts.get(group[0][0], "page")
        name = _template_name(group, part, [one for one, _ in taught])
        taught.append((Template(name, profile, technique.learn(own, stage), part=part), own))
    # Of templates that a page is equally like, the first is tried first: the one that others' pages are least like.
    return sorted(taught, key=lambda one: sum(_is_as_like(one[0], other, own) for other, own in taught))


def _is_as_like(template: Template, other: Template, examples: Dataset) -> bool:
    pages = [page for page, annotation in examples.labelled if annotation.records][:3] if other is not template else []
    return template.part == other.part and any(template.profile.likeness(one) == 1 for one in pages)


def _rule_set(dataset: Dataset, learner: str, templates: list[Template]) -> RuleSet:
    return RuleSet(learner, dataset.ontology, tuple(templates), any(page.rendered for page, _ in dataset.labelled))


def _with_selectors(template: Template, dataset: Dataset) -> Template:
    if not isinstance(template.rule, SlotsRule):
        return template
    from learner.learners.roller.scrapy_selectors import with_selectors

    return replace(template, rule=with_selectors(template.rule, [page for page, _ in dataset.labelled]))


def _is_nearest(profile: Profile, profiles: list[Profile], page: Page) -> bool:
    own = profile.likeness(page)
    return own >= 0.6 and all(own >= other.likeness(page) for other in profiles if other is not profile)


def usable_pages(dataset: Dataset, monitor: Monitor) -> list[Labelled]:
    """The pages on which a labelled value stands. Each value that does not is named in a warning."""
    usable, labelled, large = [], dataset.labelled, is_large(dataset)
    for number, (page, annotation) in enumerate(labelled):
        monitor.progress(number / len(labelled), f"Reading {page.name}")
        _check_slots(page, annotation.records, dataset.ontology.root)
        if _is_usable(unparsed(page) if large else page, annotation, monitor):
            usable.append((page, annotation))
    if not any(walk(record for _, annotation in dataset.labelled for record in annotation.records)):
        raise NothingToLearn("there is nothing to learn from: no page has a labelled value")
    if not usable:
        raise NothingToLearn("there is nothing to learn from: none of the labelled values is on its page")
    return usable


def _is_usable(page: Page, annotation: Annotation, monitor: Monitor) -> bool:
    values = list(walk(annotation.records))
    lost = [(slot, value.text) for slot, value in values if not occurrences_of(page, value)]
    report_lost(page, lost, monitor)
    return len(lost) < len(values)


def _check_slots(page: Page, records: tuple[Record, ...] | list[Record], record_class: RecordClass) -> None:
    for record in records:
        for name in (*record.values, *record.nested):
            slot = record_class.slot(name)
            if slot is None:
                known = ", ".join(slot.name for slot in record_class.slots)
                raise RollerError(f"{page.name}: the ontology's {record_class.name} has no slot {name!r}, only {known}")
            if (slot.record is None) == (name in record.nested):
                holds = "text" if slot.record is None else "nested records"
                raise RollerError(f"{page.name}: in the ontology, slot {name!r} holds {holds}, but not in the examples")
            if slot.record:
                _check_slots(page, record.nested[name], slot.record)


def _template_name(group: list[Labelled], part: Part, earlier: list[Template]) -> str:
    name = "list" if any(len(annotation.records) > 1 for _, annotation in group) else "detail"
    name = name if part == "page" else part
    namesakes = sum(template.name.startswith(name) for template in earlier)
    return f"{name} {namesakes + 1}" if namesakes else name


def _with_conversions(
    rules: RuleSet, dataset: Dataset, found: dict[Page, Extraction], locale: str | None, monitor: Monitor
) -> RuleSet:
    """Decides how each typed slot is read, from its values on all the pages at hand."""
    datatypes = {path: slot.datatype for path, slot in dataset.ontology.root.attributes() if slot.datatype != "text"}
    if not datatypes:
        return rules
    from learner.dataset.datatypes import decide

    samples: dict[SlotPath, list[tuple[Value, Page]]] = {slot: [] for slot in datatypes}
    for page in [*(page for page, _ in dataset.labelled), *dataset.unlabelled[: 10 * _UNLABELLED]]:
        monitor.progress(0.95, "Deciding how to read numbers and dates")
        for slot, value in walk((found.get(page) or rules.extract(page)).records):
            if slot in samples:
                samples[slot].append((value, page))
    conversions = {}
    for slot, datatype in datatypes.items():
        conversions[slot], warnings = decide(datatype, samples[slot], locale=locale)
        for warning in warnings:
            monitor.warn(f"{path_name(slot)}: {warning}")
    return replace(rules, conversions=conversions)
