"""The changes of records, laid out as the rows of a table."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from annotator.models import RuleVersion
from annotator.reporting.cells import as_text
from annotator.schema import Schema
from annotator.views.live_rule import ResultColumn, columns_of
from learner.dataset.ontology import RecordClass
from learner.dataset.ontology import Slot as Described
from learner.dataset.record import SlotPath
from learner.dataset.record_diff import Plain


class RecordCell(NamedTuple):
    """A slot's values in a record and, only where they have changed, the `former` ones."""

    values: list[str]
    former: list[str] | None = None


class RecordLine(NamedTuple):
    """A record as a row of the table."""

    page: str
    cells: list[RecordCell]
    kind: str = ""
    history: str = ""
    """The query by which the history screen finds it."""


class ChangeTable:
    """The maker of rows in the columns of a run's inputs, and then of a rule version."""

    def __init__(self, version: RuleVersion, inputs: Sequence[str] = ()) -> None:
        root = version.rule.ontology.root
        self._root = replace(root, slots=(*map(Described, inputs), *root.slots))
        self.columns = [ResultColumn((name,), name, None) for name in inputs]
        self.columns += columns_of(version, Schema(version.project))

    def row(self, page: str, before: Plain | None, after: Plain | None, kind: str = "") -> RecordLine:
        old, new = self._texts(before), self._texts(before if after is None else after)
        cells = [
            RecordCell(new[one.path], old[one.path] if before is not None and old[one.path] != new[one.path] else None)
            for one in self.columns
        ]
        return RecordLine(page, cells, kind)

    def _texts(self, record: Plain | None) -> dict[SlotPath, list[str]]:
        texts: dict[SlotPath, list[str]] = defaultdict(list)

        def gather(values: dict[str, list[Any]], described: RecordClass, prefix: SlotPath) -> None:
            for slot in described.slots:
                for value in values.get(slot.name, ()):
                    if slot.record:
                        gather(value, slot.record, (*prefix, slot.name))
                    else:
                        texts[*prefix, slot.name].append(as_text(value))

        gather(record or {}, self._root, ())
        return texts
