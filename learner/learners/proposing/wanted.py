"""The slots to fill, each with its names and with what its values were like on other sites."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from msgspec.structs import replace

from learner.dataset.annotation import Annotation, Dataset
from learner.dataset.ontology import Ontology, Slot
from learner.dataset.owl.vocabulary import local_name
from learner.dataset.page.document import Page
from learner.dataset.page.outline import outline_of
from learner.dataset.pinning import PinnedLabel, pin
from learner.dataset.record import Record, SlotPath
from learner.learners.proposing.captions import Captions
from learner.learners.proposing.cells import Cell, Kind, spread
from learner.learners.proposing.descriptions import Description, describe, describe_texts
from learner.learners.proposing.text_kinds import FIGURE, address_kind, usual_kind

_Item = TypeVar("_Item")
_PIECES = 3
_PAGES = 10
_RECORDS = 24
"""The most pages of a site, and records of a page, that are described."""


@dataclass(eq=False)
class Wanted:
    """A slot that is looked for."""

    path: SlotPath
    slot: Slot
    names: list[str]
    seen: list[Description] = field(default_factory=list)
    """One for each site that has the slot."""
    in_lists: set[bool] = field(default_factory=set)
    """Whether it was seen in lists, on pages of one record, or both."""


def wanted_slots(
    ontology: Ontology,
    sites: Sequence[Dataset] = (),
    aliases: Mapping[SlotPath, Sequence[str]] | None = None,
    known: Sequence[Sequence[Record]] = (),
) -> list[Wanted]:
    """`known` has the records of pages that are no longer at hand."""
    wanted = {}
    for path, slot in ontology.root.attributes():
        names = [slot.name, *(aliases or {}).get(path, ()), *([local_name(slot.iri)] if slot.iri else [])]
        wanted[path] = Wanted(path, slot, list(dict.fromkeys(names)))
    for site in sites:
        for path, description in _labelled(site.labelled):
            if path in wanted:
                wanted[path].seen.append(description)
    texts: dict[SlotPath, list[list[str]]] = defaultdict(list)
    for record in (record for records in known for record in records):
        for path, values in _by_slot((path, value.text) for path, value in record.walk()).items():
            texts[path].append(values)
    for path in texts.keys() & wanted.keys():
        wanted[path].seen.append(describe_texts(texts[path], address_kind([row[0] for row in texts[path]])))
    for records in [*known, *(annotation.records for site in sites for _, annotation in site.labelled)]:
        for path in {path for record in records[:_RECORDS] for path, _ in record.walk()} & wanted.keys():
            wanted[path].in_lists.add(len(records) > 1)
    return list(wanted.values())


def _labelled(labelled: list[tuple[Page, Annotation]]) -> Iterator[tuple[SlotPath, Description]]:
    filled = spread([one for one in labelled if one[1].records], _PAGES)
    sample = [(page, replace(labels, records=labels.records[:_RECORDS], complete=False)) for page, labels in filled]
    rows: dict[SlotPath, list[list[Cell]]] = defaultdict(list)
    for (page, _), records in zip(sample, pin(sample), strict=True):
        for record in records:
            for path, labels in _by_slot(record.walk()).items():
                rows[path].append([_cell(len(rows[path]), page, label) for label in labels])
    captions = Captions()
    for path, some in rows.items():
        first = some[0][0]
        kind: Kind = address_kind([row[0].text for row in some]) if first.attribute else "text"
        pieces = [describe([[cell] for cell in one], kind, captions) for one in _pieces(some) if kind == "text"]
        yield path, dataclasses.replace(describe(some, kind, captions), pieces=pieces)


def _pieces(rows: list[list[Cell]]) -> list[list[Cell]]:
    """The first figure of each row, the second and so on, if all rows have as many: in one value, or one in each."""
    figures = [[cell.part(*one.span()) for cell in row for one in FIGURE.finditer(cell.text)] for row in rows]
    is_steady = len(rows) > 1 and len(set(map(len, figures))) == 1 and 1 < len(figures[0]) <= _PIECES
    if not is_steady or usual_kind([row[0].text for row in rows])[0] == "date":
        return []
    return [list(some) for some in zip(*figures, strict=True)]


def _cell(row: int, page: Page, label: PinnedLabel) -> Cell:
    at = label.chosen
    whole = " ".join((outline_of(page).nodes[at.first].text_content or "").split()) if not at.attribute else ""
    offsets = [offset for offset, character in enumerate(whole) if character != " "]
    before = whole[: offsets[at.start]] if at.start < len(offsets) else ""
    cell = Cell(row, page, at.first, at.last, label.value.text, at.attribute, before)
    return cell.part(1) if cell.text[0] == ":" and cell.text[1:] else cell


def _by_slot(pairs: Iterable[tuple[SlotPath, _Item]]) -> dict[SlotPath, list[_Item]]:
    grouped = defaultdict(list)
    for path, item in pairs:
        grouped[path].append(item)
    return grouped
