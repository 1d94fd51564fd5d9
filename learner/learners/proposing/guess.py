"""The pipeline: finds the columns of unlabelled pages, matches or names them, and learns a rule from them."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, islice
from statistics import fmean
from typing import NamedTuple

from msgspec.structs import replace

from learner.dataset.annotation import Annotation, Dataset, Example, LinkLabels
from learner.dataset.ontology import Datatype, Ontology, RecordClass, Slot
from learner.dataset.page.document import Page
from learner.dataset.page.locator import Locator
from learner.dataset.record import Record, SlotPath, path_name, walk
from learner.errors import RollerError
from learner.learners.factory import DEFAULT
from learner.learners.link_proposals import propose_links
from learner.learners.proposing.cells import Cell, Column, spread
from learner.learners.proposing.choosing import proposed_columns
from learner.learners.proposing.matching import Match, described, match
from learner.learners.proposing.naming import Named, is_rewritten
from learner.learners.proposing.nesting import Blocks
from learner.learners.proposing.split_values import glues_digits
from learner.learners.proposing.tables import Table, by_template, list_tables, main_table, page_table
from learner.learners.proposing.wanted import Wanted, wanted_slots
from learner.learners.protocol import Options
from learner.learners.training import learn
from learner.progress import Monitor, Stage
from learner.rules.rule_set import RuleSet

_TEMPLATES = 4
_LISTS = 5
_TAUGHT_RECORDS = 40
_SAME_SLOT = 0.7
"""The share of its values that a detail page's column must have in common with a slot of the list to be it."""


class SlotGuess(NamedTuple):
    """A slot that was filled, why from that place, and how sure that is."""

    path: SlotPath
    datatype: Datatype
    reason: str
    confidence: float
    """From 0 to 1. It ranks guesses; it is not a score."""

    @property
    def name(self) -> str:
        return path_name(self.path)


@dataclass(frozen=True)
class Guess:
    """Labels that nobody has confirmed."""

    dataset: Dataset
    """The pages in their order. The first few of each template have guessed labels, whose values have locators."""
    slots: tuple[SlotGuess, ...]
    empty: tuple[SlotPath, ...] = ()
    """The slots that were asked for, and that no place fits well enough."""

    def with_examples(self, examples: Iterable[Example]) -> "Guess":
        return Guess(Dataset(tuple(examples), self.dataset.ontology), self.slots, self.empty)


class _Filled(NamedTuple):
    table: Table
    columns: dict[SlotGuess, Column]
    blocks: Mapping[SlotGuess, Blocks] = {}
    """For the slots of repeated nested records, the elements that hold one each."""


class Guesser:
    """Guesses the labels of a site's pages.

    With an ontology, or with the labelled pages of other `sites`, it fills those slots. With neither it proposes slots
    of its own. `aliases` are the slots' other names, and `known` the records of pages that are no longer at hand.
    """

    def __init__(
        self,
        ontology: Ontology | None = None,
        sites: Sequence[Dataset] = (),
        aliases: Mapping[SlotPath, Sequence[str]] | None = None,
        known: Sequence[Sequence[Record]] = (),
    ) -> None:
        if ontology is None and sites:
            ontology = Ontology.describing(one for site in sites for _, said in site.labelled for one in said.records)
        self.slots = wanted_slots(ontology, sites, aliases, known) if ontology else []
        self._ontology = ontology if self.slots else None

    def guess(self, pages: Sequence[Page], monitor: Monitor | None = None) -> Guess:
        groups = by_template(pages)
        # A stray page among many, such as an error page, is no template.
        most = max(map(len, groups), default=0)
        kept = (one for one in groups if one is groups[0] or 5 * len(one) > most or main_table(one).has_records)
        groups = list(islice(kept, _TEMPLATES))
        slots: dict[SlotPath, SlotGuess] = {}
        labels: dict[Page, Annotation] = {}
        for number, group in enumerate(groups):
            (monitor or Monitor()).progress(number / len(groups), "Looking for columns")
            records = [record for one in labels.values() for record in one.records]
            filled = _matched(group, self.slots) if self.slots else _proposed(main_table(group), slots, records)
            slots = slots | {one.path: one for one in filled.columns if one.path not in slots}
            labels |= _annotations(filled)
        return self._guess([Example(page, _with_detail_links(page, labels)) for page in pages], slots)

    def with_details(self, guess: Guess, details: Sequence[Example], records: Sequence[Record]) -> Guess:
        """The guess for a list, with the labels of pages that are each known to show one of its `records`."""
        table, slots = page_table([one.page for one in details]), {one.path: one for one in guess.slots}
        filled = _filled(table, match(described(table), self.slots)) if self.slots else _proposed(table, slots, records)
        listed = {(path, value.text) for path, value in walk(records)}
        columns = {
            slot: column
            for slot, column in filled.columns.items()
            if column.variety  # what is the same on all of them may be the list behind a dialog
            if slot.path not in slots or _share_in(listed, slot, column) >= _SAME_SLOT
        }
        filled = filled._replace(columns=columns)
        slots |= {one.path: one for one in filled.columns if one.path not in slots}
        labels = _annotations(filled)
        labelled = (dataclasses.replace(one, annotation=labels[one.page]) for one in details if one.page in labels)
        return self._guess([*guess.dataset.examples, *labelled], slots)

    def _guess(self, examples: list[Example], slots: dict[SlotPath, SlotGuess]) -> Guess:
        ontology = self._ontology or Ontology(_record_class("Record", list(slots.values())))
        empty = tuple(one.path for one in self.slots if one.path not in slots)
        return Guess(Dataset(tuple(examples), ontology), tuple(slots.values()), empty)


def _record_class(name: str, slots: Sequence[SlotGuess]) -> RecordClass:
    def slot(own: str) -> Slot:
        found = [one._replace(path=one.path[1:]) for one in slots if one.path[0] == own]
        return (
            Slot(own, record=_record_class(own.title(), found)) if found[0].path else Slot(own, None, found[0].datatype)
        )

    return RecordClass(name, tuple(map(slot, dict.fromkeys(one.path[0] for one in slots))))


def guess_labels(
    pages: Sequence[Page],
    ontology: Ontology | None = None,
    sites: Sequence[Dataset] = (),
    *,
    aliases: Mapping[SlotPath, Sequence[str]] | None = None,
    monitor: Monitor | None = None,
) -> Guess:
    """The guess of a `Guesser` for one site's pages."""
    return Guesser(ontology, sites, aliases).guess(pages, monitor)


def learn_guessed(guess: Guess, options: Options | None = None, monitor: Monitor | None = None) -> RuleSet:
    """An ordinary rule, from the default learner."""
    if not guess.slots:
        raise RollerError(
            "no place on these pages fits any of the slots well enough; label a record and use `learn`"
            if guess.empty
            else "these pages have no list, and nothing that varies between them; give more pages, or label a record"
        )
    examples = [
        dataclasses.replace(one, annotation=one.annotation and _taught(one.annotation))
        for one in guess.dataset.examples
    ]
    return learn(
        Dataset(tuple(examples), guess.dataset.ontology),
        DEFAULT,
        options,
        Stage(monitor or Monitor(), 0, 1, quiet=True),
    )


def with_texts(guess: Guess) -> Guess:
    """Adds last slots with the page's own text for those that a guessed datatype rewrites, such as `price_text`."""
    root, texts, misleading = guess.dataset.ontology.root, defaultdict(list), set()
    for page, labels in guess.dataset.labelled:
        for path, value in walk(labels.records):
            texts[path].append(value.text)
            if glues_digits(page, value):
                misleading.add(path)
    twins = {
        slot.name: next(name for name in _spellings(f"{slot.name}_text") if root.slot(name) is None)
        for slot in root.slots
        if is_rewritten(slot.datatype, texts[slot.name,]) and (slot.name,) not in misleading
    }

    def doubled(labels: Annotation) -> Annotation:
        more = ({twins[name]: one.values[name] for name in twins if name in one.values} for one in labels.records)
        return replace(
            labels, records=tuple(Record(a.values | b, a.nested) for a, b in zip(labels.records, more, strict=True))
        )

    slots = [*root.slots, *map(Slot, twins.values())]
    examples = (
        dataclasses.replace(one, annotation=one.annotation and doubled(one.annotation))
        for one in guess.dataset.examples
    )
    return Guess(Dataset(tuple(examples), Ontology(RecordClass(root.name, tuple(slots)))), guess.slots)


def _taught(labels: Annotation) -> Annotation:
    if len(labels.records) <= _TAUGHT_RECORDS:
        return labels
    return replace(labels, records=tuple(spread(labels.records, _TAUGHT_RECORDS)), complete=False)


def _proposed(table: Table, earlier: Mapping[SlotPath, SlotGuess], records: Sequence[Record]) -> _Filled:
    """A column that repeats a slot of the `earlier` templates' records is that slot. Others get names of their own."""
    values = {(path, value.text) for path, value in walk(records)}
    columns: dict[SlotGuess, Column] = {}
    blocks: dict[SlotGuess, Blocks] = {}
    for one in proposed_columns(table):
        shares = {slot: _share_in(values, slot, one.column) for slot in earlier.values() if not one.blocks}
        same = max((slot for slot in shares if slot not in columns), key=lambda slot: shares[slot], default=None)
        if same is None or shares[same] < _SAME_SLOT or not one.column.variety:
            path = _free_path(one, {slot.path for slot in (*columns, *earlier.values())})
            same = SlotGuess(path, one.datatype, one.reason, one.confidence)
        columns[same] = one.column
        if one.blocks:
            blocks[same] = one.blocks
    return _Filled(table, columns, blocks)


def _free_path(column: Named, taken: set[SlotPath]) -> SlotPath:
    """A path for the column that no other slot has, and no nested record."""
    above = (next(name for name in _spellings(column.blocks.name) if (name,) not in taken),) if column.blocks else ()
    used = taken | {path[:-1] for path in taken}
    return next((*above, name) for name in _spellings(column.name) if (*above, name) not in used)


def _share_in(values: set[tuple[SlotPath, str]], slot: SlotGuess, column: Column) -> float:
    return fmean((slot.path, text) in values for text in column.texts)


def _spellings(name: str) -> Iterator[str]:
    return (f"{name}_{number}" if number > 1 else name for number in count(1))


def _matched(pages: list[Page], slots: list[Wanted]) -> _Filled:
    """The table that fills the slots best, of those that have records as the examples have them."""
    in_lists = set[bool]().union(*(one.in_lists for one in slots))
    if in_lists == {False}:
        tables = [page_table(pages)]
    elif in_lists == {True}:
        lists = list(islice(list_tables(pages), _LISTS))
        tables = [one for one in lists if one.prominence > (0.02 if one.has_records else 0.5)]
        # A list that has the main list's rows and more has taken the lines between them for records.
        tables = [one for one in tables if not set(lists[0].rows) < set(one.rows)]
        if (len(pages) > 1 or not tables) and not (main := main_table(pages)).is_list:
            tables.append(main)
    else:
        tables = [main := main_table(pages), *[page_table(pages)] * (main.is_list and len(pages) == 1)]
    matches = {table: match(described(table), slots) for table in tables}
    # Any menu has some words, so another table needs more than those to be taken before the main one.
    least = min(2, sum(bool(one.seen) and one.seen[0].kind == "text" for one in slots))
    tables = [tables[0], *(one for one in tables[1:] if sum(map(_is_telling, matches[one])) >= least)]
    table = max(tables, key=lambda one: _worth(one, matches[one]) * (1 if one is tables[0] or one.is_list else 0.7))
    return _filled(table, matches[table])


def _filled(table: Table, matches: list[Match]) -> _Filled:
    slots = (SlotGuess(one.wanted.path, one.wanted.slot.datatype, one.reason, one.confidence) for one in matches)
    return _Filled(table, dict(zip(slots, (one.column for one in matches), strict=True)))


def _is_telling(one: Match) -> bool:
    """Whether the match shows that its table is the right one. Any list has a heading above it, and some link."""
    return one.column.form != "heading" if one.column.kind == "text" else one.evidence.get("file", 0) > 1


def _worth(table: Table, matches: list[Match]) -> float:
    """How well the table fills the slots. A link counts for little unless it leads to a file as the known ones do."""
    amounts = (
        3 + min(one.score, 5) if one.column.kind == "text" else 1 + one.evidence.get("file", 0) for one in matches
    )
    return sum(amounts) * float(table.prominence**0.4)


def _annotations(filled: _Filled) -> dict[Page, Annotation]:
    records: dict[Page, list[Record]] = {}
    for number, row in enumerate(filled.table.rows):
        if cells := [(slot, cell) for slot, one in filled.columns.items() for cell in one.by_row.get(number, ())]:
            records.setdefault(row.page, []).append(_record(cells, filled.blocks))
    return {page: Annotation(tuple(some), links=_links(page, some)) for page, some in records.items()}


def _record(cells: list[tuple[SlotGuess, Cell]], blocks: Mapping[SlotGuess, Blocks]) -> Record:
    """One row's record. It has a nested record for each block or, where no blocks are known, a single one."""
    placed = [((blocks[slot].around(cell) if slot in blocks else 0), slot, cell) for slot, cell in cells]
    made: dict[tuple[SlotPath, int], Record] = {((), 0): Record({}, {})}
    for block, slot, cell in sorted((one for one in placed if one[0] is not None), key=lambda one: one[0] or 0):
        owner = made[(), 0]
        for depth, name in enumerate(slot.path[:-1], 1):
            if (key := (slot.path[:depth], block or 0)) not in made:
                made[key] = Record({}, {})
                owner.nested.setdefault(name, []).append(made[key])
            owner = made[key]
        owner.values.setdefault(slot.path[-1], []).append(cell.value())
    return made[(), 0]


def _links(page: Page, records: list[Record]) -> LinkLabels | None:
    """How a list goes on, and its total. A page without an address cannot be crawled from."""
    if len(records) < 2 or not page.url:
        return None
    found = propose_links(page, records)
    links = LinkLabels(found.next, more=None if found.next else found.more, total=found.total)
    return links if links != LinkLabels() else None


def _with_detail_links(page: Page, labels: Mapping[Page, Annotation]) -> Annotation | None:
    """A list's labels, with its links to those of the other pages that have one record."""
    details = {other.url for other, one in labels.items() if other.url and len(one.records) == 1}
    if (own := labels.get(page)) is None or len(own.records) < 2 or not details:
        return own
    clicks = (one for one in propose_links(page, own.records).detail if isinstance(one, Locator))
    detail = tuple(one for one in clicks if page.resolve(one.quote) in details)
    return replace(own, links=replace(own.links or LinkLabels(), detail=detail)) if detail else own
