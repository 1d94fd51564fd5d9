"""From examples to a rule set, with any learner: what comes before and after the learning itself."""

from collections import Counter, defaultdict
from dataclasses import replace

from learner.dataset.annotation import Annotation, Dataset, Example
from learner.dataset.occurrences import places_of
from learner.dataset.ontology import RecordClass
from learner.dataset.page import Page
from learner.dataset.record import Record, SlotPath, path_name, walk
from learner.dataset.text import squeezed
from learner.errors import RollerError
from learner.learners.factory import DEFAULT, create_learner
from learner.learners.profiling import learn_profile
from learner.learners.protocol import Monitor, Options, Stage
from learner.learners.templates import Labelled, by_template
from learner.rules.census import with_norms
from learner.rules.profile import Profile
from learner.rules.rule_set import RuleSet, Template

_NAMED = 3
"""Values that one warning quotes."""
_UNLABELLED = 20
"""Unlabelled pages that a template learns from. More tell nothing new about what is template."""


class NothingToLearn(RollerError):
    pass


def learn(
    dataset: Dataset, learner: str = DEFAULT, options: Options | None = None, monitor: Monitor | None = None
) -> RuleSet:
    """Learns a rule for each template among the labelled pages. Warnings go to `monitor`, or else to the log."""
    options, monitor = options or Options(), monitor or Monitor()
    technique = create_learner(learner, options)
    groups = by_template(usable_pages(dataset, Stage(monitor, 0, 0.1)))
    profiles = [learn_profile(group) for group in groups]
    templates: list[Template] = []
    for number, (group, profile) in enumerate(zip(groups, profiles, strict=True)):
        examples = [Example(*one) for one in group]
        for example in dataset.examples:
            wanted = not example.annotation.records if example.annotation else len(examples) < len(group) + _UNLABELLED
            if wanted and _is_nearest(profile, profiles, example.page):
                examples.append(example)
        stage = Stage(monitor, 0.1 + 0.8 * number / len(groups), 0.1 + 0.8 * (number + 1) / len(groups))
        rule = technique.learn(Dataset(tuple(examples), dataset.ontology), stage)
        templates.append(Template(_template_name(group, templates), profile, rule))
    rules = RuleSet(learner, dataset.ontology, tuple(templates), any(page.rendered for page, _ in dataset.labelled))
    for page, annotation in dataset.labelled:
        monitor.progress(0.9, "Checking the rule on its examples")
        _report_differences(page, annotation, rules.extract(page).records, monitor)
    if any(annotation.links for _, annotation in dataset.labelled):
        from learner.learners.linking import with_links

        rules = with_links(rules, dataset, monitor)
    rules = _with_conversions(rules, dataset, options.locale, monitor)
    seen = [*(page for page, _ in dataset.labelled), *dataset.unlabelled[:_UNLABELLED]]
    return with_norms(rules, map(rules.extract, seen))


def _is_nearest(profile: Profile, profiles: list[Profile], page: Page) -> bool:
    own = profile.likeness(page)
    return own >= 0.6 and all(own >= other.likeness(page) for other in profiles if other is not profile)


def usable_pages(dataset: Dataset, monitor: Monitor) -> list[Labelled]:
    """The pages on which a labelled value stands. Each value that does not is named in a warning."""
    usable = []
    for number, (page, annotation) in enumerate(dataset.labelled):
        monitor.progress(number / len(dataset.labelled), f"Reading {page.name}")
        _check_slots(page, annotation.records, dataset.ontology.root)
        values = list(walk(annotation.records))
        lost = [(slot, value.text) for slot, value in values if not places_of(page, value)]
        for slot, texts in _by_slot(lost).items():
            monitor.warn(f"{page.name}: {path_name(slot)}: not found on the page: {_quoted(texts)}")
        if len(lost) < len(values):
            usable.append((page, annotation))
    if not any(walk(record for _, annotation in dataset.labelled for record in annotation.records)):
        raise NothingToLearn("there is nothing to learn from: no page has a labelled value")
    if not usable:
        raise NothingToLearn("there is nothing to learn from: none of the labelled values is on its page")
    return usable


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


def _template_name(group: list[Labelled], earlier: list[Template]) -> str:
    name = "list" if any(len(annotation.records) > 1 for _, annotation in group) else "detail"
    namesakes = sum(template.name.startswith(name) for template in earlier)
    return f"{name} {namesakes + 1}" if namesakes else name


def _report_differences(page: Page, annotation: Annotation, records: list[Record], monitor: Monitor) -> None:
    """A rule reproduces its examples, or the user hears which ones it does not."""
    labelled = [(slot, value) for slot, value in walk(annotation.records) if places_of(page, value)]
    spare = Counter((slot, squeezed(value.text)) for slot, value in walk(records))
    missed = []
    for slot, value in labelled:
        forms = [(slot, text) for text in (squeezed(value.text), places_of(page, value)[0].text)]
        if found := next((form for form in forms if spare[form] > 0), None):
            spare[found] -= 1
        else:
            missed.append((slot, value.text))
    for slot, texts in _by_slot(missed).items():
        monitor.warn(
            f"{page.name}: {path_name(slot)}: the rule misses {_quoted(texts)}; "
            "no condition that the learner can state holds for it and leaves the unlabelled places out"
        )
    if annotation.complete:
        extra = [(slot, value.text) for slot, value in walk(records) if spare[slot, squeezed(value.text)] > 0]
        for slot, texts in _by_slot(extra).items():
            monitor.warn(
                f"{page.name}: {path_name(slot)}: the rule also finds {_quoted(texts)}; "
                "nothing was found that tells this from the labelled values"
            )
        if not missed and not extra and len(records) != sum(any(record.walk()) for record in annotation.records):
            monitor.warn(
                f"{page.name}: the rule groups the values into {len(records)} records, not {len(annotation.records)}; "
                "no boundary was found that parts them as labelled"
            )


def _by_slot(values: list[tuple[SlotPath, str]]) -> dict[SlotPath, list[str]]:
    grouped = defaultdict(list)
    for slot, text in values:
        grouped[slot].append(text)
    return grouped


def _quoted(texts: list[str]) -> str:
    named = ", ".join(repr(text if len(text) <= 60 else text[:59] + "…") for text in texts[:_NAMED])
    return f"{named} and {len(texts) - _NAMED} more" if len(texts) > _NAMED else named


def _with_conversions(rules: RuleSet, dataset: Dataset, locale: str | None, monitor: Monitor) -> RuleSet:
    """Decides how each typed slot is read, from its values on all the pages at hand."""
    datatypes = {path: slot.datatype for path, slot in dataset.ontology.root.attributes() if slot.datatype != "text"}
    if not datatypes:
        return rules
    from learner.dataset.datatypes import decide

    samples: dict[SlotPath, list[tuple[str, Page]]] = {slot: [] for slot in datatypes}
    for page in [*(page for page, _ in dataset.labelled), *dataset.unlabelled[: 10 * _UNLABELLED]]:
        monitor.progress(0.95, "Deciding how to read numbers and dates")
        for slot, value in walk(rules.extract(page).records):
            if slot in samples:
                samples[slot].append((value.text, page))
    conversions = {}
    for slot, datatype in datatypes.items():
        conversions[slot], warnings = decide(datatype, samples[slot], locale=locale)
        for warning in warnings:
            monitor.warn(f"{path_name(slot)}: {warning}")
    return replace(rules, conversions=conversions)
