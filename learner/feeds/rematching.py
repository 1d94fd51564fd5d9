"""Finds the slots whose known values have gone from a site's new pages, by matching its columns to them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from learner.dataset.annotation import Annotation
from learner.dataset.page.document import Page
from learner.dataset.record import Record, SlotPath, walk
from learner.learners.proposing import Guesser, SlotGuess
from learner.rules.rule_set import RuleSet, Template
from learner.rules.slots.rule import SlotsRule

_SURE = 0.6
"""A slot may have left the site, so a match must be surer than for a new site."""
_CAPTIONS = frozenset({"after", "listed after", "before", "begins", "column", "class", "id"})


def usual_slots(template: Template) -> dict[SlotPath, float]:
    """The slots that the template normally finds, each with the share of the records that have it."""
    norms = template.norms
    return {one.slot: one.filled / norms.records for one in norms.slots} if norms else {}


def former_template(rules: RuleSet, records: Sequence[Record]) -> Template:
    """The template that gave records like these."""
    slots = {slot for slot, _ in walk(records)}

    def likeness(template: Template) -> tuple[bool, int]:
        is_list = bool(template.norms and template.norms.most > 1)
        return bool(slots & usual_slots(template).keys()) and is_list == (len(records) > 1), -len(
            slots ^ usual_slots(template).keys()
        )

    return max(rules.templates, key=likeness)


def rematched(
    rules: RuleSet, known: Sequence[Sequence[Record]], labelled: Mapping[Page, Annotation], pages: Sequence[Page]
) -> tuple[dict[Page, Annotation], list[SlotGuess]]:
    """The labels, with guessed ones for the slots and templates that have none, and the slots that were guessed."""
    groups = defaultdict(list)
    for page, labels in labelled.items():
        if labels.records:
            groups[former_template(rules, labels.records).name].append(page)
    stale = {one.name: _stale(one, [labelled[page] for page in groups[one.name]]) for one in rules.templates}
    others = [page for page in pages if page not in labelled]
    if not any(slots and (groups[name] or others) for name, slots in stale.items()):
        return dict(labelled), []
    guess = Guesser(rules.ontology, aliases=_captions(rules), known=known).guess([*labelled, *others])
    sure = {one.path: one for one in guess.slots if one.confidence >= _SURE}
    result, used = dict(labelled), set[SlotPath]()
    for page, guessed in guess.dataset.labelled:
        own = labelled.get(page)
        template = former_template(rules, own.records if own and own.records else guessed.records)
        slots = stale[template.name] & sure.keys() & {slot for slot, _ in walk(guessed.records) if len(slot) == 1}
        if own and own.records:
            result[page] = replace(own, records=tuple(_completed(own.records, guessed.records, slots)), complete=False)
        elif not groups[template.name] and 2 * len(slots) > len(stale[template.name]) and _is_broken(rules, page):
            records = (
                Record({slot: one.values[slot] for (slot,) in slots if slot in one.values}) for one in guessed.records
            )
            result[page] = Annotation(
                tuple(one for one in records if one.values), False, links=own.links if own else None
            )
        else:
            continue
        used |= slots
    return result, [one for path, one in sure.items() if path in used]


def _stale(template: Template, labelled: list[Annotation]) -> set[SlotPath]:
    """The slots that far fewer records have than usual. What is left of one may be other records' values by chance."""
    records = [record for one in labelled for record in one.records]
    filled = Counter(slot for record in records for slot in {slot for slot, _ in record.walk()})
    return {slot for slot, share in usual_slots(template).items() if filled[slot] <= 0.4 * share * len(records)}


def _is_broken(rules: RuleSet, page: Page) -> bool:
    """Whether the old rule misses something there that it nearly always found."""
    extraction = rules.extract(page)
    expected = {slot for slot, share in usual_slots(rules.template_of(extraction)).items() if share > 0.9}
    return not extraction.fits or not expected <= {slot for slot, _ in walk(extraction.records)}


def _completed(known: Sequence[Record], guessed: Sequence[Record], slots: set[SlotPath]) -> Iterator[Record]:
    """Each known record, with the `slots` from the one guessed record that has its other values."""
    holders = defaultdict(set)
    for number, record in enumerate(guessed):
        for slot, value in record.walk():
            holders[slot, value.text].add(number)
    for record in known:
        values = {slot: some for slot, some in record.values.items() if (slot,) not in slots}
        owners = {min(some) for slot, value in Record(values).walk() if len(some := holders[slot, value.text]) == 1}
        owners = {0} if len(known) == len(guessed) == 1 else owners
        if len(owners) == 1:
            values |= {slot: some for slot, some in guessed[owners.pop()].values.items() if (slot,) in slots}
        yield Record(values, record.nested)


def _captions(rules: RuleSet) -> dict[SlotPath, list[str]]:
    """The labels, headers and class names by which the old rule knew each slot."""
    captions: dict[SlotPath, list[str]] = defaultdict(list)
    for rule in (one.rule for one in rules.templates if isinstance(one.rule, SlotsRule)):
        for slot in rule.top.slots:
            conditions = (one for way in (*slot.first, *slot.spare) for one in way.selector.conditions)
            own = (one for one in conditions if one.feature in _CAPTIONS and not one.negated)
            captions[slot.slot,] += [one.value for one in own if one.feature not in ("class", "id") or not one.up]
    return captions
